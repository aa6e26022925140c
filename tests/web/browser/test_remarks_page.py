import pytest
from playwright.sync_api import expect

from arena.report.page import report_page
from arena.report.report import build_report
from tests.report.test_remarks import BOTH, changed
from tests.web.browser.test_watch_page import served

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("width", [1366, 360])
def test_the_report_has_a_remark_in_the_bots_row(browser, tmp_path, scripts, width):
    file = tmp_path / "report.html"
    file.write_text(report_page(build_report([changed(tmp_path / "x", "12", "3")])))
    size = {"width": width, "height": 800}
    with browser.new_page(viewport=size, java_script_enabled=scripts) as page:
        page.goto(file.as_uri())
        row = page.locator("#standings tr").last
        assert row.locator("td").nth(1).inner_text().split("\n") == ["a", BOTH]
        box = row.locator(".remarks").bounding_box()
        assert box["x"] + box["width"] <= width
        assert f"a: {BOTH}" in page.locator(".duel").inner_text()


def test_the_live_page_has_it_too(page, tmp_path):
    with served(changed(tmp_path / "x", "12", "3")) as address:
        page.set_viewport_size({"width": 900, "height": 600})
        page.goto(address)
        row = page.locator("#tables tr", has_text=BOTH)
        expect(row.locator(".name")).to_have_text("a")
        expect(row.get_by_text(BOTH)).to_be_in_viewport()
        page.goto("about:blank")
