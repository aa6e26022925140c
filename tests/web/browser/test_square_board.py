import pytest
from playwright.sync_api import expect

from tests.games.test_files import FILL
from tests.web.support import serving

pytestmark = pytest.mark.browser


def test_a_square_is_clicked_where_it_is_drawn(page, tmp_path):
    (tmp_path / "fill.py").write_text(FILL)
    with serving(tmp_path, "./fill.py", "--against", "random") as (_, address):
        page.goto(address)
        name = page.locator("svg text", has_text="c1").first
        name.wait_for()
        box = name.bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.locator('.stone.black[data-at="c1"]')).to_be_visible()
        expect(page.locator(".stone.white")).to_have_count(1)
