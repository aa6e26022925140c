import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)

# Chromium calls home by itself. With these it does not try, and no name resolves if it does.
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="package")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.fail("these tests need Chromium on the PATH: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def page(browser):
    """The test fails on any console message, script error, alert, or request to the network."""
    page = browser.new_page(viewport={"width": 1280, "height": 860})
    problems = []

    def check_request(request):
        if not request.url.startswith(("file:", "data:", "http://127.0.0.1:")):
            problems.append(request.url)

    def answer(dialog):
        if dialog.type != "confirm":
            problems.append(dialog.message)
        dialog.accept()

    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", check_request)
    page.on("dialog", answer)
    yield page
    assert page.locator("img").count() == 0
    page.close()
    assert not problems
