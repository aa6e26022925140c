import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)

FIREFOX = os.environ.get("BROWSER_TESTS") == "firefox"

# Chromium calls home by itself. With these it does not try, and no name resolves if it does.
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
FIREFOX_OFFLINE = {"network.proxy.type": 0, "network.dns.disabled": True}


@pytest.fixture(scope="module")  # two folders use it, and Playwright cannot be started twice
def browser():
    names = ("firefox-esr", "firefox") if FIREFOX else ("chromium", "chromium-browser")
    path = shutil.which(names[0]) or shutil.which(names[1])
    if not path:
        pytest.fail(f"these tests need a browser on the PATH: apt-get install {names[0]}")
    with sync_playwright() as playwright:
        if FIREFOX:  # this channel drives a stock Firefox, over WebDriver BiDi
            yield playwright.firefox.launch(
                channel="moz-firefox", executable_path=path, firefox_user_prefs=FIREFOX_OFFLINE
            )
        else:
            yield playwright.chromium.launch(executable_path=path, args=OFFLINE)


@pytest.fixture
def page(browser):
    yield from watched(browser.new_page(viewport={"width": 1280, "height": 860}))


@pytest.fixture
def phone(browser):
    if FIREFOX:
        pytest.skip("Playwright cannot make Firefox a touch screen")
    yield from watched(browser.new_page(viewport={"width": 360, "height": 740}, has_touch=True))


def watched(page):
    """The test fails on any console message, script error, alert, or request to the network."""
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


def overflow(page):
    """By how much the page is too wide. Firefox's scroll bar takes some of the window."""
    return page.locator("html").evaluate("root => root.scrollWidth - root.clientWidth")


def windows(page):
    """Give the page a laptop's, a desktop's and a phone's window in turn, light and dark."""
    for width, height in [(1366, 650), (1920, 1080), (360, 740)]:
        page.set_viewport_size({"width": width, "height": height})
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            yield width
