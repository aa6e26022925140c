"""Playing a game that a user wrote, and the play page in windows of every size."""

import json

import pytest
from playwright.sync_api import expect

from tests.games.test_files import APPLY, FILL, SEARCHER, at_c3_b3
from tests.web.browser.conftest import overflow, windows
from tests.web.browser.test_play_page import await_turn, cell
from tests.web.support import TWO_OUTCOMES, scripted, serving, write_bots

pytestmark = pytest.mark.browser

# Each turn has its own moves, in several notations. Black's last one also takes d4.
MARCH = """
import re
from arena import Color, SquareGame, State

TURNS = [
    ["a1-a2", "a1-b2", "b1-b2"], ["d4-d3"],
    ["b2b3q", "b2b3r", "b1c1"], ["d3-d4"],
    ["b3xc4", "b3xc4xd2", "b1-c1"], ["pass"],
    ["b1-b2", "b1-a1"], ["pass"], ["pass"],
]

class Marching(State):
    def __init__(self, game):
        super().__init__(game)
        self.made, self.pieces = 0, {"a1": Color.BLACK, "b1": Color.BLACK, "d4": Color.WHITE}

    @property
    def turn(self):
        return Color.WHITE if self.made % 2 else Color.BLACK

    def legal_moves(self):
        return list(TURNS[self.made]) if self.made < len(TURNS) else []

    def apply(self, move):
        if cells := re.findall("[a-d][1-4]", move):
            self.pieces.pop(cells[0], None)
            self.pieces[cells[-1]] = self.turn
        if move == "b1-a1":
            self.pieces["d4"] = Color.BLACK
        self.made += 1

    def color_at(self, cell):
        return self.pieces.get(cell)

    def winner(self):
        return None if self.legal_moves() else Color.BLACK

class March(SquareGame):
    sizes, state_class = (4,), Marching
"""
FIRST_LEGAL = ["--against", "bots.py:Scripted"]


@pytest.fixture(autouse=True)
def files(tmp_path):
    write_bots(tmp_path)
    (tmp_path / "march.py").write_text(MARCH)


def test_a_piece_is_chosen_and_then_its_target(page, tmp_path):
    with serving(tmp_path, "./march.py", *FIRST_LEGAL) as (_, address):
        page.goto(address)
        buttons, message = page.locator("#choices button"), page.locator("#message")
        cell(page, "c3").click()
        expect(message).to_have_text("No legal move begins at c3.")
        cell(page, "b1").click()
        expect(page.locator(".next")).to_have_count(1)
        cell(page, "a1").click()
        expect(page.locator(".next")).to_have_count(2)
        cell(page, "c3").click()
        expect(message).to_have_text("No legal move goes from a1 to c3.")
        cell(page, "b2").hover()
        expect(page.locator(".stone[data-at=b2]")).to_be_visible()
        cell(page, "b2").click()
        await_turn(page, 1)

        cell(page, "b1").press("Enter")
        page.keyboard.press("Escape")
        expect(page.locator(".chosen")).to_have_count(0)
        cell(page, "b2").press("Enter")
        expect(cell(page, "b2")).to_be_focused()
        cell(page, "b3").press("Enter")
        expect(buttons).to_have_text(["b2b3q", "b2b3r"])
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        await_turn(page, 3)

        cell(page, "b3").click()
        cell(page, "c4").click()
        expect(buttons).to_have_text(["b3xc4", "b3xc4xd2"])
        cell(page, "d2").click()
        await_turn(page, 5)
        played = ["a1-b2", "d4-d3", "b2b3r", "d3-d4", "b3xc4xd2", "pass"]
        expect(page.locator(".moves b")).to_have_text(played)


def test_a_finger_gets_reasons_beside_the_board_and_a_preview_in_any_game(phone, tmp_path):
    phone.set_viewport_size({"width": 360, "height": 600})
    with serving(tmp_path, "./march.py", *FIRST_LEGAL) as (_, address):
        for move in ("a1-b2", "b2b3q", "b3xc4"):
            phone.request.post(f"{address}move", data={"move": move})
            phone.request.post(f"{address}reply", data={})
        phone.goto(address)
        cell(phone, "c3").tap()
        expect(phone.locator("#message")).to_be_in_viewport(ratio=1)
        board, reason = (phone.locator(part).bounding_box() for part in (".board", "#message"))
        assert abs(reason["y"] - board["y"] - board["height"]) < 60
        cell(phone, "b1").tap()
        cell(phone, "a1").tap()
        expect(phone.locator(".caption")).to_contain_text("b1-a1 changes d4")
        expect(phone.locator(".stone.black[data-at=d4]")).to_be_visible()
        expect(phone.locator(".moves li")).to_have_count(6)
        cell(phone, "a1").tap()
        await_turn(phone, 7)


@pytest.mark.parametrize(
    ("anchor", "when", "last", "kept"),
    [
        (APPLY, "self.taken == ['b2', 'a1'] and move == 'c3'", "c3", ["b2", "a1"]),
        ("        return [cell for", "self.taken == ['b2', 'a1', 'c3']", "c3", ["b2", "a1"]),
        (APPLY, "self.taken == ['b2', 'a1', 'c2']", "c2", ["b2", "a1", "c2"]),
    ],
    ids=["the person's move", "the position after it", "the bot's move"],
)
def test_rules_that_raise_are_shown_and_the_match_is_kept(page, tmp_path, anchor, when, last, kept):
    fault = f"        if {when}: raise KeyError('{tmp_path}/x <b>')"
    rules = FILL.replace(anchor, f"{fault}\n{anchor}")
    (tmp_path / "fill.py").write_text(rules)
    rival = ["--against", scripted(["b2", "a1"]), "--out", "game.json"]
    with serving(tmp_path, tmp_path / "fill.py", *rival) as (_, address):
        page.goto(address)
        cell(page, "b2").click()
        await_turn(page, 1)
        cell(page, last).click()
        line = rules.splitlines().index(fault) + 1
        expect(page.locator("#message")).to_contain_text(f"(fill.py, line {line})")
        expect(page.locator("#message")).to_contain_text("raised KeyError: '…/x <b>'")
        assert str(tmp_path) not in page.content()
        page.reload()
        expect(page.locator(".moves b")).to_have_text(kept)
        expect(page.locator("#status")).not_to_contain_text("thinking")
        assert json.loads((tmp_path / "game.json").read_text())["moves"] == kept


def test_a_fault_that_only_the_bots_search_meets_is_not_blamed_on_the_bot(page, tmp_path):
    (tmp_path / "fill.py").write_text(at_c3_b3("1 / 0"))
    (tmp_path / "searcher.py").write_text(SEARCHER)
    rival = ["--against", "searcher.py", "--color", "white"]
    with serving(tmp_path, "./fill.py", *rival) as (_, address):
        page.goto(address)
        expect(page.locator("#message")).to_contain_text("rules are at fault: apply(")
        expect(page.locator("#message")).to_contain_text("division by zero (fill.py, line ")


def test_the_board_never_moves(page, tmp_path):
    game = ["cilchefor", "--size", 5, "--against", scripted(TWO_OUTCOMES)]
    with serving(tmp_path, *game) as (_, address):
        page.goto(address)
        board = page.locator(".board > svg")
        for _ in windows(page):
            page.locator("#black").click()
            expect(page.locator("#black")).to_have_attribute("aria-disabled", "false")
            expect(page.locator(".moves li")).to_have_count(0)
            page.evaluate("scrollTo(0, 0)")
            place = board.bounding_box()
            for number, move in enumerate(TWO_OUTCOMES[::2]):
                cell(page, move).click()
                await_turn(page, 2 * number + 1)
                assert board.bounding_box() == place
            cell(page, "d4").click()
            expect(page.locator("#message")).to_have_text("d4 is occupied")
            expect(page.locator("#message")).to_be_in_viewport(ratio=1)
            assert board.bounding_box() == place
            assert not overflow(page)
