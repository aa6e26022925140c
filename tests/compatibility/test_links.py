"""Links that people have made into report.html and a replay's page."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from tests.compatibility.release import FIXTURES
from tests.web.browser.conftest import browser, page  # noqa: F401 (fixtures)

pytestmark = pytest.mark.browser


@pytest.fixture
def write(printed, tmp_path):
    """Runs a command on copies of the named folders, and gives the path that it wrote."""

    def write(command, names, *args, out="out"):
        folders = [shutil.copytree(FIXTURES / name / "results", tmp_path / name) for name in names]
        printed(command, *folders, *args, "--out", tmp_path / out)
        return tmp_path / out

    return write


def expect_position(shown, name, match, move):
    lines = (FIXTURES / name / "export.jsonl").read_bytes().splitlines()
    record = next(record for record in map(json.loads, lines) if record["id"] == match)
    expect(shown.get_by_text(f"{record['black']} vs {record['white']}").last).to_be_visible()
    expect(shown.get_by_text(f"{move} / {len(record['moves'])}", exact=True)).to_be_visible()


def test_links_to_a_section_and_to_a_position(write, page):  # noqa: F811
    address = (write("report", ["swiss-odd"]) / "report.html").as_uri()
    page.goto(f"{address}#balance")
    expect(page.locator("#balance")).to_be_in_viewport()
    page.goto(f"{address}#match=3&move=7")
    expect_position(page, "swiss-odd", 3, 7)
    page.reload()
    expect_position(page, "swiss-odd", 3, 7)


def test_a_link_into_a_merged_report(write, page):  # noqa: F811
    report = write("report", ["swiss-odd", "sprt"]) / "report.html"
    page.goto(f"{report.as_uri()}#match=2&folder=1&move=4")
    expect_position(page, "sprt", 2, 4)


def test_a_link_into_a_replay(write, page):  # noqa: F811
    page.goto(write("replay", ["sprt"], 1, out="match.html").as_uri() + "#move=5")
    expect_position(page, "sprt", 1, 5)
