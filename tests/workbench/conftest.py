"""One browser and one service, with a few finished jobs, for all the workbench's tests."""

import os
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.api.servers import MissingServerError
from tests.api.services import Service
from tests.workbench.browser import chromium

PATIENCE_MS = 90_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    with ExitStack() as stack:
        try:
            started = stack.enter_context(chromium())
        except MissingServerError as error:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
        yield started


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("workbench")) as service:
        yield service


@pytest.fixture(scope="package")
def named(served):
    """The example, with its gold."""
    return served.run()["id"]


@pytest.fixture(scope="package")
def unsure(served):
    """The example by structure alone and cut short, which leaves errors and pairs to review."""
    return served.run(config={"names": False, "literals": False, "rounds": 2})["id"]


@pytest.fixture(scope="package")
def neural(served):
    return served.run(config={"method": "gcn-align", "epochs": 3, "dimension": 16})["id"]


@pytest.fixture
def page(browser, served, named):
    """A test fails on any script error, breach of the policy, or request to another site.

    `named` has the engine compiled before a page waits for any job.
    """
    faults = []

    def note(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    with browser.new_context(base_url=served.url) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", note)
        page.on("pageerror", faults.append)
        page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
        yield page
    assert not faults
