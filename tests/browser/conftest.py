"""The Chromium browser and page fixtures."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM_ARGUMENTS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
LOCAL_URL_PREFIXES = ("http://127.0.0.1:", "data:", "blob:")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    executable_path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not executable_path:
        pytest.skip("The browser tests need Chromium on the PATH, e.g. `apt-get install chromium`.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable_path, args=CHROMIUM_ARGUMENTS)


@pytest.fixture
def page(browser):
    """A phone-sized page. The test fails on a script error, a CSP violation or a request to another host."""
    with browser.new_context(viewport={"width": 360, "height": 700}, reduced_motion="reduce") as context:
        page, errors = context.new_page(), []
        page.on("pageerror", errors.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        page.on("request", lambda request: request.url.startswith(LOCAL_URL_PREFIXES) or errors.append(request.url))
        yield page
    assert errors == []
