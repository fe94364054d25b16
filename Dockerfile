FROM python:3.11-slim-bookworm AS build
ENV PATH=/opt/kgalign/bin:$PATH PIP_CONSTRAINT=/src/constraints.txt
WORKDIR /src
COPY constraints.txt .
# PyPI's torch brings several GB of CUDA libraries. constraints.txt holds the version.
# hadolint ignore=DL3013
RUN python -m venv /opt/kgalign \
    && pip install --no-cache-dir --index-url https://download.pytorch.org/whl/cpu torch
COPY . .
ARG EXTRAS=s3
# hadolint ignore=DL3013
RUN pip install --no-cache-dir ".[${EXTRAS}]"

FROM python:3.11-slim-bookworm
COPY --from=build /opt/kgalign /opt/kgalign
ENV PATH=/opt/kgalign/bin:$PATH \
    KGALIGN_DATA_DIR=/data \
    NUMBA_CACHE_DIR=/home/kgalign/numba \
    HF_HOME=/data/models
RUN useradd --uid 10001 --create-home kgalign \
    && install -d -o kgalign -g kgalign /data /storage /scratch
USER 10001
WORKDIR /home/kgalign
# Compile the engine now, and not in every new container.
RUN python -c "from kgalign.warming import compile_all; compile_all()"
EXPOSE 8000
CMD ["kgalign", "serve", "--host", "0.0.0.0", "--port", "8000"]
