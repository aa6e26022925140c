"""What a newcomer is told must be what the rules did."""

import pytest

from arena import load_game
from arena.games import traits_of
from arena.games.guide import Guide
from tests.web.support import CAPTURE, PLUGINS, RING

SWARM, CILCHEFOR = traits_of("swarm").guide, traits_of("cilchefor").guide


def after(board, moves, position=None):
    state = load_game(board).new_state(position)
    for move in moves:
        state.push(move)
    return state


@pytest.mark.parametrize("name", ["swarm", "cilchefor"])
def test_the_swap_is_explained_only_where_it_is_allowed(name):
    guide = traits_of(name).guide
    for pie in (False, True):
        state = load_game(name, pie=pie).new_state().child("c3")
        assert ("Swap" in [rule.title for rule in guide.rules(state.game)]) == pie
        assert bool(guide.before_move(state)) == pie
    assert "c3 is now White's" in guide.after_move(state.child("swap"))[0]


def test_a_capture():
    assert not SWARM.before_move(after("swarm", CAPTURE[:3]))
    assert "capture c3: 2 of your" in SWARM.before_move(after("swarm", CAPTURE[:4]))[0]
    assert "Black had to capture: 2 single" in SWARM.after_move(after("swarm", CAPTURE))[0]


@pytest.mark.parametrize(
    ("position", "reason"),
    [
        ("BBB/BBBB/BBBbb/bbbb/bbb w", "The largest group decides: 10 to 9 for Black."),
        ("BBB/BBBB/BBbbb/bbbb/bbB w", "largest group is equal, so the next decides: 1 to 0"),
    ],
)
def test_the_group_that_decides(position, reason):
    assert reason in SWARM.ending(after("swarm", [], position))[1]


def test_loops_passes_and_the_half_point():
    assert CILCHEFOR.after_move(after("cilchefor-5", RING)) == [
        "Black has more stones in loops: the score goes from 0 to 6."
    ]
    full = "/".join("x" * n for n in (5, 6, 7, 8, 9, 8, 7, 6, 5)) + " w - 0"
    state = after("cilchefor-5", [], full)
    assert "must pass" in CILCHEFOR.before_move(state)[0]
    for passer, bonus in (("White", True), ("Black", False)):
        state.push("pass")
        (line,) = CILCHEFOR.after_move(state)
        assert line.startswith(passer) and ("half a point" in line) == bonus
    assert CILCHEFOR.ending(state)[1].endswith("White's half point for passing first decides.")


def test_a_plugin_is_told_by_its_own_docstring():
    toys = {"__name__": "toys"}
    exec(PLUGINS, toys)
    assert Guide().rules(toys["Nim"]())[0].text == "Take one to three of seven sticks."
    assert Guide().rules(toys["Fill"]())[0].text == "fill does not describe its rules."
