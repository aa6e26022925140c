import pytest
from playwright.sync_api import expect

from arena import load_game
from tests.samples import random_record, save_results
from tests.web.browser.conftest import overflow
from tests.web.support import CAPTURE, MATHTEXT, RING, SCRIPT_TAG, TWO_OUTCOMES, install_plugins

pytestmark = pytest.mark.browser

RECORD = random_record(1, SCRIPT_TAG, MATHTEXT, load_game("cilchefor", 9))
LAST = len(RECORD.moves)


@pytest.fixture
def show(arena, page, tmp_path):
    def show(*args, at="", env=None):
        arena("replay", *args, "--out", "match.html", env=env)
        page.goto((tmp_path / "match.html").as_uri() + at)

    save_results(tmp_path / "cup", [RECORD])
    return show


def cells(page, selector):
    return page.locator(selector).evaluate_all("parts => parts.map(part => part.dataset.at)")


def expect_move(page, number):
    expect(page.locator(".counter")).to_have_text(f"{number} / {LAST}")
    state = RECORD.stored_game().new_state()
    for move in RECORD.moves[:number]:
        state.push(move)
    for color in ("black", "white"):
        held = {cell for cell in state.game.cells if state.color_at(cell) == color}
        assert set(cells(page, f".stone.{color}")) == held


def test_stepping_by_keyboard_and_mouse(page, show):
    show("cup", 1, at="#move=100")
    expect(page.locator("h1")).to_have_text(f"{SCRIPT_TAG} vs {MATHTEXT}")
    expect_move(page, 100)
    for key, number in [("ArrowRight", 101), ("ArrowLeft", 100), ("End", LAST), ("Home", 0)]:
        page.keyboard.press(key)
        expect_move(page, number)
    page.get_by_label("Forward").click()
    expect_move(page, 1)
    page.locator(".scrub").drag_to(page.locator(".counter"))
    expect_move(page, LAST)
    page.locator(".scrub").fill("150")
    expect_move(page, 150)
    page.keyboard.press("ArrowLeft")
    expect_move(page, 149)
    listed = page.locator(".moves button").nth(41)
    expect(listed).to_contain_text(f"{RECORD.moves[41]}{RECORD.seconds[41] * 1000:.0f} ms")
    listed.click()
    expect_move(page, 42)
    page.wait_for_url("**/match.html#move=42")
    page.reload()
    expect_move(page, 42)
    page.locator(".score-chart .plot").click(position={"x": 2, "y": 40})
    expect_move(page, 0)


def test_the_list_the_focus_and_links(page, show):
    show("cup", 1, at="#move=9999")
    expect(page.locator(".caption")).to_have_text(f"There is no move 9999: the match has {LAST}.")
    listed = page.locator(".moves button")
    expect(listed.last).to_be_in_viewport()
    page.set_viewport_size({"width": 1280, "height": 600})
    expect(listed.last).to_be_in_viewport()

    page.get_by_label("Back").press("Space")
    expect_move(page, LAST - 1)
    expect(page.locator(".moves [tabindex='0']")).to_have_count(1)
    page.get_by_label("Copy a link").press("Tab")
    expect(listed.nth(LAST - 2)).to_be_focused()
    page.keyboard.press("ArrowLeft")
    expect(listed.nth(LAST - 3)).to_be_focused()

    page.get_by_label("Copy a link").click()
    expect(page.locator(".caption")).to_have_text(f"Copied a link to move {LAST - 2}.")
    page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    page.keyboard.press("ControlOrMeta+v")
    link = f"{page.url.partition('#')[0]}#move={LAST - 2}"
    expect(page.locator("textarea")).to_have_value(link)


def test_playing_runs_to_the_end_and_stops(page, show):
    show("cup", 1, "--at", LAST - 3)
    page.keyboard.press("Space")
    expect_move(page, LAST)
    expect(page.get_by_label("Play or pause")).to_have_attribute("aria-pressed", "false")


def test_merges_and_heights(page, show):
    show("--game", "swarm", "--moves", " ".join(CAPTURE))
    assert cells(page, ".merge") == ["c2", "c4"]
    expect(page.locator(".stone[data-at=c3]")).to_have_text("2")


def test_flips_in_order(page, show):
    show("--game", "cilchefor", "--size", 5, "--moves", " ".join([*TWO_OUTCOMES, "e4xf4xd4"]))
    expect(page.locator(".flip[data-at=f4]")).to_have_text("1")
    expect(page.locator(".flip[data-at=d4]")).to_have_text("2")


def test_loops_come_and_go_with_the_score(page, show):
    show("--game", "cilchefor", "--size", 5, "--moves", " ".join(RING))
    for loops, score in [(1, "6"), (0, "0")]:
        expect(page.locator(".loop.black")).to_have_count(loops)
        expect(page.locator(".player.black .score")).to_have_text(score)
        page.keyboard.press("ArrowLeft")


def test_a_game_without_a_board_is_shown_as_text(page, show, tmp_path):
    show("--game", "nim", "--moves", "3 2 1", env=install_plugins(tmp_path))
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".board pre")).to_have_text("start 3 2\nblack to move")


def test_a_chart_fits_a_narrowed_window_before_it_is_drawn_again(page, show):
    show("cup", 1)
    expect(page.locator(".score-chart svg")).to_be_visible()
    page.evaluate("() => { requestAnimationFrame = () => {} }")
    page.set_viewport_size({"width": 300, "height": 740})
    assert not overflow(page)


def test_it_fits_a_phone(page, show):
    page.set_viewport_size({"width": 360, "height": 740})
    show("cup", 1)
    expect_move(page, LAST)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
