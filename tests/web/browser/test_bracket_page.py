import pytest
from playwright.sync_api import expect

from arena.report.page import report_page
from arena.report.report import build_report
from tests.formats.test_knockout import cup
from tests.processes import play
from tests.web.browser.conftest import overflow, windows
from tests.web.browser.test_watch_page import served

pytestmark = pytest.mark.browser


def test_a_pairing_opens_its_matches_and_the_live_page_has_the_same_bracket(page, tmp_path):
    cup(tmp_path, [*"abc", "<img src=x>", "a_very_long_name_" * 5])
    folder = play(tmp_path, workers=1).folder
    report = build_report([folder])
    (tmp_path / "report.html").write_text(report_page(report))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("button.pairing")).to_have_count(5)
    expect(page.locator(".pairing").first).to_contain_text("<img src=x>")
    shown = page.locator(".slot > :not(bdi)").all_text_contents()  # the seeds and the scores
    for _ in windows(page):
        assert overflow(page) <= 0
    page.locator("button.pairing").first.press("Enter")
    played = next(p for p in report.summary.panels[0].bracket if p.matches)
    expect(page.locator("#list-dialog tbody a")).to_have_text([f"▸ {n}" for n in played.matches])
    with served(folder) as address:
        page.goto(address)
        expect(page.locator("#bracket .slot > :not(bdi)")).to_have_text(shown)
        page.goto("about:blank")
