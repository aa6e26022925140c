from dataclasses import replace

import pytest
from playwright.sync_api import expect

from arena.formats.summary import BoardMap, MapCell, Panel
from arena.report.page import report_page
from arena.report.report import build_report
from tests.samples import save_results
from tests.web.support import SCRIPT_TAG, round_robin

pytestmark = pytest.mark.browser


def test_a_panels_map_is_shaded_and_reads_out_its_cells_as_text(page, tmp_path):
    cells = [MapCell("a1", 0, 0, "90", 0.9, SCRIPT_TAG), MapCell(SCRIPT_TAG, 1, 0)]
    panel = Panel(name="found", title="Found", maps=[BoardMap("Map", cells, "White", "Black")])
    report = build_report([save_results(tmp_path / "r", round_robin(["a", "b"], [("swarm", 3)]))])
    summary = replace(report.summary, panels=(panel,), judges_boards=True)
    (tmp_path / "page.html").write_text(report_page(replace(report, summary=summary)))
    page.goto((tmp_path / "page.html").as_uri())

    shaded, blank = page.locator("#found circle").all()
    expect(shaded).not_to_have_css("fill", "none")
    expect(blank).to_have_css("fill", "none")
    first = page.locator("#found g").first
    first.hover()
    expect(page.locator("#found figcaption")).to_have_text(f"a1: {SCRIPT_TAG}")
    first.press("ArrowRight")
    expect(page.locator("#found figcaption")).to_have_text(SCRIPT_TAG)
    expect(page.locator("#balance")).to_be_hidden()
