import json
import re

import pytest
from playwright.sync_api import expect

from tests.web.browser.conftest import overflow
from tests.web.support import (
    SCRIPT_TAG,
    TWO_OUTCOMES,
    install_plugins,
    scripted,
    serving,
    write_bots,
)

pytestmark = pytest.mark.browser


@pytest.fixture(autouse=True)
def bots(tmp_path):
    write_bots(tmp_path)


def cell(page, name):
    return page.locator(f"[data-cell={name}]")


def await_turn(page, before):
    """Until there are more moves than `before`, and the bot has no more to make."""
    expect(page.locator(".moves li").nth(before)).to_be_attached()
    expect(page.locator("#status")).to_contain_text(re.compile("Your move|over"))


@pytest.mark.parametrize("game", [["swarm"], ["cilchefor", "--size", 5, "--color", "white"]])
def test_a_whole_game_by_clicks(arena, page, tmp_path, game):
    rival = ["--against", "bots.py:Scripted", "--out", "game.json"]
    with serving(tmp_path, *game, *rival) as (_, address):
        page.goto(address)
        status, buttons = page.locator("#status"), page.locator("#choices button")
        expect(status).to_have_text("Your move")
        while status.text_content() == "Your move":
            before = page.locator(".moves li").count()
            (buttons if buttons.count() else page.locator(".legal")).last.click()
            if status.text_content().startswith("Choose"):
                buttons.first.click()
            await_turn(page, before)
        result = page.locator(".result").inner_text()
        with page.expect_download() as download:
            page.get_by_text("Save").click()
        kept = json.loads((tmp_path / "game.json").read_text())
        assert json.loads(download.value.path().read_text()) == kept
        expect(page.locator(".outlook").first).to_contain_text("The game is over: ")
        page.get_by_text("Undo").click()
        expect(status).to_have_text("Your move")
        page.locator("#black").click()
        expect(page.locator(".moves li")).to_have_count(0)
        page.locator(".legal").first.click()
        await_turn(page, 1)
        expect(page.locator("#kept")).to_have_text("Kept in game-2.json")
    assert (" wins on largest group, " if game == ["swarm"] else " wins, ") in result
    assert result.strip() in arena("replay", "game.json").stdout


def test_previews_outcomes_rules_undo_and_a_new_game(page, tmp_path):
    game = ["cilchefor", "--size", 5, "--against", scripted(TWO_OUTCOMES), "--time", "50ms"]
    with serving(tmp_path, *game) as (_, address):
        page.goto(address)
        for number, move in enumerate(TWO_OUTCOMES[::2]):
            cell(page, move).click()
            await_turn(page, 2 * number)
        cell(page, "d4").click()
        expect(page.locator("#message")).to_have_text("d4 is occupied")
        cell(page, "e4").hover()
        expect(page.locator(".flip")).to_have_count(2)
        page.locator("h1").hover()
        expect(page.locator(".flip")).to_have_count(0)
        cell(page, "e4").click()
        expect(page.locator("#choices button")).to_have_text(["e4xd4xf4", "e4xe5"])
        page.get_by_role("button", name="e4xe5").hover()
        expect(page.locator(".flip")).to_have_attribute("data-at", "e5")
        page.get_by_role("button", name="e4xe5").click()
        await_turn(page, 6)
        expect(page.locator(".moves b").nth(6)).to_have_text("e4xe5")
        page.get_by_text("Undo").click()
        expect(page.locator(".moves b")).to_have_text(TWO_OUTCOMES)
        page.get_by_text("Hint").click()
        expect(page.locator(".hinted")).to_have_count(1)
        page.locator("#white").click()
        expect(page.locator("#choices button")).to_have_text(["swap"])


def test_nothing_is_played_by_accident(page, tmp_path):
    game = ["cilchefor", "--size", 5, "--color", "white", "--against", "bots.py:Scripted"]
    with serving(tmp_path, *game) as (_, address):
        page.goto(address)
        moves, undo = page.locator(".moves b"), page.locator("#undo")
        expect(page.locator("#rules dt").first).to_have_text("Goal")
        expect(page.locator(".outlook")).to_contain_text("you may swap")
        place = undo.bounding_box()
        page.get_by_role("button", name="swap").dblclick()
        await_turn(page, 2)
        expect(page.locator("#news")).to_contain_text("the stone on a1 is now White's")
        assert undo.bounding_box() == place
        undo.dblclick()
        expect(page.locator("#choices button")).to_have_text(["swap"])
        expect(moves).to_have_text(["a1"])

        # Another tab moves, and this one has not heard.
        page.request.post(f"{address}move", data={"move": "e5"})
        page.request.post(f"{address}reply", data={})
        cell(page, "i1").click()
        expect(page.locator("#message")).to_contain_text("another tab")
        expect(moves).to_have_text(["a1", "e5", "a2"])

        page.evaluate("() => { confirm = (question) => { asked = question } }")
        page.locator("#black").click()
        assert "Kept in results/played/match.json" in page.evaluate("asked")
        expect(moves).to_have_count(3)


def test_by_keyboard_alone(page, tmp_path):
    game = ["cilchefor", "--size", 5, "--against", scripted(TWO_OUTCOMES)]
    with serving(tmp_path, *game) as (_, address):
        page.goto(address)
        page.get_by_role("link", name="How to play").press("Tab")
        expect(cell(page, "e5")).to_be_focused()
        ways = ["Left Left", "Down Down Down Down Left Left Left", "Up " * 8 + "Left Left"]
        for number, (way, move) in enumerate(zip(ways, TWO_OUTCOMES[::2], strict=True)):
            for arrow in way.split():
                page.keyboard.press(f"Arrow{arrow}")
            page.keyboard.press("Space")
            await_turn(page, 2 * number + 1)
            expect(cell(page, move)).to_be_focused()
            expect(page.locator(".stone")).to_have_count(2 * number + 2)
        for key in ("Enter", "Escape", "Enter", "Tab", "Space"):
            page.keyboard.press(key) if key != "Enter" else cell(page, "e4").press(key)
        await_turn(page, 7)
        expect(page.locator(".moves b").nth(6)).to_have_text("e4xe5")
        expect(cell(page, "e4")).to_be_focused()
        page.locator("#undo").press("Space")
        expect(page.locator(".moves b")).to_have_text(TWO_OUTCOMES)
        expect(page.locator("#undo")).to_be_focused()


def test_a_finger_sees_the_flips_before_they_are_played(phone, tmp_path):
    game = ["cilchefor", "--size", 5, "--against", scripted(TWO_OUTCOMES)]
    with serving(tmp_path, *game) as (_, address):
        phone.goto(address)
        for number, move in enumerate(TWO_OUTCOMES[::2]):
            cell(phone, move).tap()
            await_turn(phone, 2 * number + 1)
        cell(phone, "e4").tap()
        expect(phone.locator(".flip")).to_have_count(2)
        other = phone.get_by_role("button", name="e4xe5")
        other.tap()
        expect(phone.locator(".flip")).to_have_attribute("data-at", "e5")
        expect(phone.locator(".flip")).to_be_in_viewport()
        expect(phone.locator(".moves li")).to_have_count(6)
        other.tap()
        await_turn(phone, 7)
        expect(phone.locator("#news")).to_contain_text("Black's line through e4 flipped e5.")


def test_a_bots_name_stays_text_and_the_page_fits_a_phone(page, tmp_path):
    page.set_viewport_size({"width": 360, "height": 740})
    markup = SCRIPT_TAG
    rival = scripted([markup])
    with serving(tmp_path, "cilchefor", "--size", 9, "--against", rival) as (_, address):
        page.goto(address)
        cell(page, "i9").click()
        await_turn(page, 1)
        expect(page.locator("h1")).to_contain_text(markup)
        expect(page.locator(".player.white")).to_contain_text(markup)
        assert not overflow(page)


def test_a_bot_that_fails_can_be_asked_again(page, tmp_path):
    with serving(tmp_path, "swarm", "--against", "bots.py:CrashesOnce") as (_, address):
        page.goto(address)
        cell(page, "c3").click()
        expect(page.locator("#message")).to_contain_text("crashed (RuntimeError)")
        page.get_by_text("Ask again").click()
        await_turn(page, 1)


def test_a_game_without_a_board_has_a_button_for_each_move(page, tmp_path):
    env = install_plugins(tmp_path)
    with serving(tmp_path, "nim", "--against", "bots.py:Scripted", env=env) as (_, address):
        page.goto(address)
        expect(page.locator("#rules")).to_contain_text("Take one to three of seven sticks.")
        for before in (0, 2):
            page.locator("#choices button", has_text="3").click()
            await_turn(page, before)
        expect(page.locator(".result")).to_contain_text("Human (black) wins")
