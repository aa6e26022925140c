"""A built-in bot's fingerprint changes when its play does, and only then."""

import hashlib
import subprocess
import sys
from random import Random

import pytest

from arena import Clock, load_game, plugins
from arena.games.swarm import Swarm
from arena.players.built_in import REVISIONS
from arena.players.lookup import find_bot
from arena_bots import champion
from arena_bots.alphabeta import AlphaBeta
from arena_bots.greedy import Greedy
from arena_bots.mcts import MCTS
from arena_bots.random_bot import RandomBot
from tests.games.test_native import needs_native

# A digest of each revision's play. Append to a list, and never change what it holds:
# stored results rely on a revision meaning one way to play.
PLAY = {
    RandomBot: ["396029455c21"],
    Greedy: ["12cedb8f97df"],
    AlphaBeta: ["e0ffbfa2576e"],
    MCTS: ["36157dd5f42c"],
    champion.Champion: ["cabc2e1199f2"],
}
EFFORT = {AlphaBeta: {"depth": 2}, MCTS: {"iterations": 80}, champion.Champion: {"iterations": 300}}
FIRST_FINGERPRINTS = {
    "random": "a5e930c62fc7",
    "greedy": "a3921a287d6a",
    "alphabeta": "b274f7a290f1",
    "mcts": "2979c9c4a404",
    "champion": "830503ab045c",
    "arena_bots.mcts:MCTS": "2979c9c4a404",
    "mcts(iterations=50,exploration=1.5)": "0f35d944174e",
    "champion(iterations=9,memory=1GB)": "196a3eeaa96b",
}


class Unknown(Swarm):
    """A game for which no bot has an evaluation."""

    name = "unknown"


def play_digest(cls, **params):
    """Of seeded matches against itself, with an effort that no clock decides."""
    boards = [load_game("swarm", 3, pie=True), load_game("swarm", 4), load_game("cilchefor", 5)]
    boards.append(load_game("cilchefor", 7) if cls is champion.Champion else Unknown())
    digest = hashlib.sha256()
    for seed, game in enumerate(boards):
        bot, state = cls(**EFFORT.get(cls, {}), **params), game.new_state()
        bot.rng = Random(seed)
        state.push(state.random_move(bot.rng))
        while not state.is_over():
            state.push(bot.choose_move(state.copy(), Clock(0)))
        digest.update(" ".join(state.history).encode())
    return digest.hexdigest()[:12]


@pytest.mark.parametrize(
    "cls", [pytest.param(c, marks=needs_native) if c is champion.Champion else c for c in PLAY]
)
def test_a_bot_plays_as_its_revision_does(cls):
    played = play_digest(cls)
    assert (played, len(PLAY[cls])) == (PLAY[cls][-1], REVISIONS[cls.__module__]), (
        f"if {cls.__name__} is meant to play differently, append {played!r} to its list in PLAY "
        "and raise its revision in arena/players/built_in.py"
    )


def test_a_slightly_different_search_is_noticed():
    assert play_digest(MCTS, exploration=0.72) not in PLAY[MCTS]


@needs_native
def test_one_different_weight_is_noticed(monkeypatch):
    weights = champion._weights()["swarm-4"]
    monkeypatch.setitem(champion._weights(), "swarm-4", weights[:-2] + bytes(2))
    assert play_digest(champion.Champion) not in PLAY[champion.Champion]


def test_every_built_in_bot_has_a_revision():
    modules = {plugin.target.partition(":")[0] for plugin in plugins.installed("bot")}
    built_in = {module for module in modules if module.startswith("arena_bots.")}
    assert built_in == set(REVISIONS) == {cls.__module__ for cls in PLAY}


def test_a_raised_revision_changes_the_fingerprints_of_that_bot_alone(monkeypatch):
    def fingerprints():
        return {spec: find_bot(spec).fingerprint for spec in FIRST_FINGERPRINTS}

    for module in REVISIONS:
        monkeypatch.setitem(REVISIONS, module, 1)
    assert fingerprints() == FIRST_FINGERPRINTS
    monkeypatch.setitem(REVISIONS, "arena_bots.mcts", 2)
    changed = {spec for spec, _ in fingerprints().items() - FIRST_FINGERPRINTS.items()}
    assert changed == {spec for spec in FIRST_FINGERPRINTS if "mcts" in spec}


def test_a_fingerprint_imports_no_bot():
    code = f"""
import sys
from {find_bot.__module__} import find_bot
assert find_bot("champion").fingerprint and "arena_bots" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)
