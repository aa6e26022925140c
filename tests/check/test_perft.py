import shlex
import sys

import pytest

from arena import load_game
from arena.check import perft
from arena.check.perft import NoAnswer, compare_rules
from arena.players.entrant import Limits
from arena.players.lookup import engine_spec, find_bot
from tests.conftest import ARENA
from tests.processes import UNRULY

SWARM = load_game("swarm", 3)


def spec(manner):
    return engine_spec([sys.executable, str(UNRULY / "counting.py"), manner])


@pytest.fixture
def compare(monkeypatch):
    """With less work than usual, and no deadline that a busy machine could meet."""
    monkeypatch.setattr(perft, "_MAX_DEPTH", 2)
    monkeypatch.setattr(perft, "_MATCHES", 2)
    monkeypatch.setattr(perft, "_RIVALS", 3)
    monkeypatch.setattr(perft, "_DEEPEST", 600)
    monkeypatch.setattr(perft, "_SAMPLING", {1: 600, 2: 600})
    monkeypatch.setattr(perft, "FIRST_ANSWER", 60)
    monkeypatch.setattr(perft, "SHRINKING", 600)
    return lambda spec, game=SWARM: compare_rules(find_bot(spec), game, Limits())


def test_arena_engine_counts_as_the_rules_do(compare):
    assert compare("cmd:" + shlex.join([*ARENA, "engine", "random"])) is None


def test_arena_engine_counts_from_its_position(arena):
    asked = "go perft 3\ngo perft 0\nposition startpos moves c2 c3 c4 a1\ngo perft 1\n"
    said = arena("engine", "random", input=f"{asked}go perft\ngo perft 65\n").stdout
    refusal = "info string perft takes a depth from 0 to 64\nbestmove none\n"
    assert said == "nodes 5814\nnodes 1\nnodes 1\n" + 2 * refusal


@pytest.mark.parametrize(
    ("manner", "game", "length", "message"),
    [
        ("no-swap", "swarm(pie=true)", 1, "'go perft 1' with 18, but the rules give 19"),
        ("optional-captures", "swarm", 4, "'go perft 1' with 16, but the rules give 1"),
        ("stacks", "swarm", 5, "answered 'go perft 1' with"),
        pytest.param(
            "stacks-crash", "swarm", 5, "status 1 at 'go perft 1'", marks=pytest.mark.slow
        ),
    ],
)
def test_a_difference_is_shrunk_to_the_shortest_line(compare, manner, game, length, message):
    found = compare(spec(manner), load_game(game))
    assert len(found.state.history) == length
    assert message in found.message
    assert ("what is a stack?" in found.output) == (manner == "stacks-crash")


def test_the_end_of_the_game_is_a_rule_too(compare):
    found = compare(spec("endless"))
    assert found.state.is_over() and found.message.endswith("with 1, but the rules give 0")


@pytest.mark.parametrize("manner", ["moves", "dies", "thinks"])
def test_an_engine_need_not_know_the_command(compare, monkeypatch, manner):
    monkeypatch.setattr(perft, "FIRST_ANSWER", 0.2 if manner == "thinks" else 6000)
    with pytest.raises(NoAnswer, match=r"^no answer to 'go perft'$"):
        compare(spec(manner))


@pytest.mark.slow
def test_the_check_explains_an_illegal_move_and_excuses_silence(arena):
    board = ["--game", "swarm-3", "--time", "5s", "--no-sandbox"]
    said = " ".join(arena("check", spec("optional-captures"), *board, status=1).stdout.split())
    assert "5. copes with a forced capture FAILED" in said
    last = said.partition("9. counts the legal moves FAILED")[2]
    assert "with 16, but the rules give 1. The legal moves are: " in last
    assert len(last.partition("startpos moves")[2].partition("counting failed")[0].split()) == 4
    said = " ".join(arena("check", spec("thinks"), *board).stdout.split())
    assert "9. counts the legal moves not tested (no answer to 'go perft' in swarm)" in said
