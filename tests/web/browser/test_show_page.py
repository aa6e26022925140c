"""A knock-out's show, driven by the keyboard alone."""

import json
import shutil

import pytest
from playwright.sync_api import expect

import arena
from arena.report.export import write_report
from arena.report.report import build_report
from arena.report.show import bracket_of
from arena.store.selection import Selection
from arena.tournament.redo import set_aside
from tests.web.support import PLUGINS

pytestmark = pytest.mark.browser

NAMES = [f"the_unbeatable_monte_carlo_machine_{number}" for number in range(31)]
CLIPPED = """boxes => boxes.filter(box => box.scrollHeight > box.clientHeight + 1
    || parseFloat(getComputedStyle(box).fontSize) < innerHeight / 52).map(box => box.innerText)"""


@pytest.fixture(scope="module")
def cup(tmp_path_factory):
    folder = tmp_path_factory.mktemp("show")
    settings = {
        "name": "Cup",
        "format": "knockout",
        "games": [{"name": "swarm", "sizes": [3]}],
        "bots": [{"name": name, "use": "random"} for name in NAMES],
        "withdrawn": [NAMES[-1]],
    }
    (folder / "cup.yaml").write_text(json.dumps(settings))
    arena.run_tournament(folder / "cup.yaml", out=folder / "cup", workers=1, report=True)
    return folder / "cup"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return page.locator("#stage").inner_text()


def test_each_result_comes_at_its_moment_and_the_podium_last(page, cup):
    bracket = bracket_of(build_report([cup]))
    page.clock.install()
    page.goto((cup / "show.html").as_uri())
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 60"))
    assert sorted(page.locator(".slot .name").all_inner_texts()) == sorted(NAMES)
    assert not page.locator(".points, .out, .taken").count()
    press(page, "Space")  # the bye
    round_ = 1
    for pairing in (pairing for pairing in bracket if pairing.second):
        if pairing.round > round_:
            round_ = pairing.round
            press(page, "Space")
        intro = press(page, "Space")
        assert page.locator(".side .name").all_inner_texts() == [pairing.first, pairing.second]
        assert not page.locator(".points, .won").count()
        if pairing.matches:
            assert "wins" not in press(page, "ArrowRight")
            assert f"{pairing.winner} (" in press(page, "PageDown")
            assert page.locator(".player small").all_inner_texts() == ["Largest group"] * 2
            largest = page.locator(".player .points").all_inner_texts()
            assert all(size.isdigit() and int(size) > 0 for size in largest)
        told = press(page, "Space")
        assert page.locator(".won .name").inner_text() == pairing.winner
        assert ("walkover" in told) == (not pairing.matches)
        if pairing.matches:
            texts = page.locator(".points").all_inner_texts()
            points = [float(text.replace("½", ".5")) for text in texts]
            assert points == [pairing.first_points, pairing.second_points]
        else:
            assert press(page, "PageUp") == intro
            press(page, "Space")
        press(page, "Space")
        risen = [] if pairing is bracket[-2] else [pairing.winner]
        assert page.locator(".risen .name").all_inner_texts() == risen
    press(page, "Space", "Space")
    podium = [bracket[-1].winner, bracket[-1].loser, bracket[-2].winner]
    assert page.locator(".place .name").all_inner_texts() == podium
    assert page.title() == "Cup · arena"


def test_the_presenter_pauses_reloads_skips_and_starts_again(page, cup):
    page.goto((cup / "show.html").as_uri())
    start = press(page)
    assert "Round of 16" in press(page, "s")
    press(page, "Space", "Space")
    address = page.url
    expect(page.locator(".caption")).to_contain_text("plays")
    paused = press(page, "b", "+", "+", "+", "+")
    assert "Paused · Speed 8" in paused
    page.reload()
    page.wait_for_timeout(300)
    assert press(page) == paused
    press(page, "p")
    expect(page.locator(".caption")).to_contain_text("wins")
    assert page.url == address
    assert press(page, "-", "-", "-", "Home") == start


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (1920, 1080)])
def test_long_names_are_whole_and_large(page, cup, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.goto((cup / "show.html").as_uri())
    for key in ["Home", *["Space"] * 6, *"sssss"]:
        press(page, key)
        assert page.locator(".name").count()
        assert page.locator(".name").evaluate_all(CLIPPED) == []


def test_the_show_has_no_path_and_goes_when_a_match_is_redone(cup, tmp_path):
    assert str(cup.parent) not in (cup / "show.html").read_text()
    copy = shutil.copytree(cup, tmp_path / "cup")
    set_aside(copy, [1], Selection())
    assert not (copy / "show.html").exists()
    shutil.copy(cup / "show.html", copy)
    assert write_report(build_report([copy]), copy) == ["report.html"]
    assert not (copy / "show.html").exists()


@pytest.mark.parametrize(("game", "bots"), [("Nim", "abc"), ("Fill", "ab")])
def test_a_small_cup_of_a_game_with_no_board_or_only_draws(page, tmp_path, game, bots):
    (tmp_path / "toys.py").write_text(PLUGINS)
    entrants = [{"name": name, "use": "random"} for name in bots]
    settings = {"format": "knockout", "games": [f"{tmp_path}/toys.py:{game}"], "bots": entrants}
    arena.run_tournament(settings, out=tmp_path / "cup", workers=1)
    assert str(tmp_path) not in (tmp_path / "cup" / "show.html").read_text()
    page.clock.install()
    page.goto((tmp_path / "cup" / "show.html").as_uri())
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 60"))
    press(page, *["Space"] * (len(bots) + 1))
    if game == "Nim":
        assert page.locator(".board pre").inner_text().strip()
    else:
        assert "a wins the final as the higher seed" in press(page, "Space")
    press(page, "s", "s")
    assert sorted(page.locator(".place .name").all_inner_texts()) == list(bots)
