PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test lint tools

demo: .venv/installed
	$(BIN)/kgalign demo

test: lint
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# An S3 server and docker-compose for the deployment tests, which skip without them.
tools: .venv/installed
	test -x .venv/tools/bin/weed || \
		micromamba create -qy -p $(CURDIR)/.venv/tools -c conda-forge seaweedfs docker-compose

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(PIP) --editable '.[dev]'
	touch $@
