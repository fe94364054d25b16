"""Real Chromium, for the workbench's tests and its benchmark."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.api.servers import MissingServerError

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Whatever is loading is marked busy. Two frames let a change of address or a key press begin that.
IDLE = """async () => {
    for (let calm = 0; calm < 2; calm = document.querySelector("[aria-busy]") ? 0 : calm + 1) {
        await new Promise(requestAnimationFrame);
    }
}"""


@contextmanager
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        raise MissingServerError("chromium is not installed.")
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=path, args=FLAGS) as it,
    ):
        yield it


def settle(page):
    """Wait until the view has loaded and drawn everything."""
    page.locator("[aria-busy]").first.wait_for(state="detached")
    page.evaluate(IDLE)


def visit(page, address):
    page.goto(f"/#/{address}")
    settle(page)
