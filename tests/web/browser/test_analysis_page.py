import json

import pytest
from playwright.sync_api import expect

from arena import load_game
from tests.samples import random_record, save_results
from tests.web.browser.conftest import overflow, windows
from tests.web.support import SCRIPT_TAG

pytestmark = pytest.mark.browser


def test_going_from_mistake_to_mistake(arena, page, tmp_path):
    save_results(tmp_path / "cup", [random_record(1, SCRIPT_TAG, "bob", load_game("swarm", 3))])

    def show():
        arena("replay", "cup", 1, "--at", 0, "--out", "match.html")
        page.goto((tmp_path / "match.html").as_uri())

    show()
    expect(page.locator(".analysis")).to_have_count(0)
    done = arena("analyse", "cup", "--by", "mcts(iterations=100)", "--format", "json")
    moves = json.loads(done.stdout)["matches"][0]["moves"]
    marked = [move for move in moves if move["mark"]]
    page.goto("about:blank")
    show()
    expect(page.locator(".analysis .judge").last).to_be_visible()
    expect(page.locator(".analysis circle")).to_have_count(len(marked))
    expect(page.locator(".moves em.blunder")).to_have_count(
        sum(move["mark"] == "blunder" for move in marked)
    )

    def expect_at(move):
        expect(page.locator(".counter")).to_have_text(f"{move['number']} / {len(moves)}")
        expect(page.locator(".judgement")).to_contain_text(f"Better was {move['best']}.")
        expect(page.locator(".better [data-at]")).to_have_attribute("data-at", move["best"])

    page.get_by_role("button", name="Next mistake").click()
    expect_at(marked[0])
    page.keyboard.press("n")
    expect_at(marked[1])
    page.keyboard.press("Home")
    expect(page.locator(".better *")).to_have_count(0)
    page.get_by_label("Whose mistakes").select_option("white")
    page.get_by_role("button", name="Previous").click()
    expect_at([move for move in marked if move["color"] == "white"][-1])


@pytest.fixture
def judged(arena, tmp_path):
    """The verdicts of match 1, which has a page of its own. Match 2 is not analysed."""
    game = load_game("swarm", 3)
    records = [random_record(1, "ada", "bob", game), random_record(2, "bob", "ada", game)]
    save_results(tmp_path / "cup", records)
    done = arena("analyse", "cup", 1, "--by", "mcts(iterations=100)", "--format", "json")
    arena("replay", "cup", 1, "--at", 0, "--out", "match.html")
    moves = json.loads(done.stdout)["matches"][0]["moves"]
    return [move for move in moves if move["color"] != records[0].winner]


def expect_to_fit(page):
    for _ in windows(page):
        for part in (".board > svg", ".controls"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
        assert not overflow(page)


def test_the_board_and_its_controls_fit_the_window(judged, page, tmp_path):
    page.goto((tmp_path / "match.html").as_uri() + "#move=12")
    expect_to_fit(page)


def test_one_click_goes_to_the_decisive_move(judged, page, tmp_path):
    page.goto((tmp_path / "match.html").as_uri())
    page.get_by_role("button", name="Decisive move").click()
    lost = [move for move in judged if move["before"] >= 0.5][-1]
    assert lost["after"] < 0.5
    expect(page.locator(".counter")).to_contain_text(f"{lost['number']} / ")
    expect(page.locator(".judgement")).to_contain_text(f"{lost['color'].title()}'s chance: ")


def test_a_report_has_the_marks_of_the_matchs_own_page(arena, judged, page, tmp_path):
    def seen():
        page.keyboard.press("n")
        expect(page.locator(".better [data-at]")).to_be_visible()
        return [page.locator(part).text_content() for part in (".moves", ".analysis .judgement")]

    page.goto((tmp_path / "match.html").as_uri())
    own = seen()
    arena("report", "cup")
    report = (tmp_path / "cup/report.html").as_uri()
    page.goto(f"{report}#match=1&move=0")
    expect(page.locator(".analysis circle").first).to_be_visible()
    assert seen() == own
    expect_to_fit(page)
    page.goto(f"{report}#match=2")
    expect(page.locator("#replay-title")).to_have_text("bob vs ada")
    expect(page.locator(".analysis")).to_be_hidden()
    expect(page.locator(".moves em, .better")).to_have_count(0)
