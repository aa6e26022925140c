"""Balanced openings, and `--openings` on the commands that make up their own tournament."""

import json
from statistics import mean

import pytest

from arena import Color, Game, State, load_game
from arena.config.openings import choose_opening
from arena.games import native
from arena.store.schedule import Pair
from arena.tournament.schedule import Rotation
from tests.processes import play, records, timeless, write_tournament

QUICK = ("--time", "20s", "--workers", 1)


class Odds(State):
    """After Black's number n, Black wins if the next move is below n. Play may also be endless."""

    turn = property(lambda self: [Color.BLACK, Color.WHITE][len(self.history) % 2])

    def legal_moves(self):
        if not self.history:
            return [str(number) for number in range(200)]
        return [] if self.winner() else [str(number) for number in range(0, 200, 10)]

    def apply(self, move):
        pass

    def winner(self):
        if len(self.history) < 2 or self.game.options["endless"]:
            return None
        return Color.BLACK if int(self.history[1]) < int(self.history[0]) else Color.WHITE


class OddsGame(Game):
    name, state_class, default_options = "odds", Odds, {"endless": False}


def openings(game, count, seed=5, kind="balanced"):
    return [choose_opening(kind, game, seed, nth) for nth in range(count)]


def test_the_judge_keeps_the_even_openings_of_any_game():
    def lead(found):
        return mean(abs(int(first) / 200 - 0.5) for (first,) in found)

    assert lead(openings(OddsGame(), 21, kind="auto")[1:]) > 0.2
    assert lead(openings(OddsGame(), 20)) < 0.1


def test_a_game_that_random_play_never_ends_still_gets_an_opening():
    assert len(choose_opening("balanced", OddsGame(endless=True), 5, 0)) == 1


def test_each_pair_and_each_seed_has_its_own():
    game = load_game("swarm")
    assert len(set(openings(game, 60))) == 60
    assert openings(game, 5) != openings(game, 5, seed=6)


@pytest.mark.skipif(not native.is_built(), reason="needs the native rules")
@pytest.mark.parametrize(
    ("board", "numbers"), [("swarm(pie=true)", [0, 900]), ("cilchefor-5", [9])]
)
def test_the_native_and_the_python_rules_choose_alike(board, numbers, monkeypatch):
    found = []
    for pure in "01":
        monkeypatch.setenv("ARENA_PURE_PYTHON", pure)
        found.append([choose_opening("balanced", load_game(board), 5, nth) for nth in numbers])
    assert found[0] == found[1]


def test_a_resumed_run_with_more_workers_has_the_same_records(tmp_path):
    for out, rounds, workers in ("whole", 4, 1), ("resumed", 2, 1), ("resumed", 4, 2):
        write_tournament(tmp_path, openings="balanced", rounds=rounds)
        play(tmp_path, out, workers=workers)
    assert timeless(tmp_path / "whole") == timeless(tmp_path / "resumed")
    starts = {record.moves[: record.opening] for record in records(tmp_path / "whole")}
    assert len(starts - {()}) == 4


def test_pairs_that_a_format_gave_one_opening_share_a_line_of_a_book():
    steps = [Pair(1, "b", side, "rival", n, opening=n) for n in (0, 2, 4) for side in "+-"]
    assert [pair.opening for pair in Rotation(4, []).deal(steps)] == [0, 0, 1, 1, 2, 2]


@pytest.mark.slow
def test_tuning_starts_from_the_given_openings(arena, tmp_path):
    (tmp_path / "book.txt").write_text("a1 b2\nc3 a1\n")
    command = ["tune", "mcts(iterations=2)", "exploration=0.1..2", "--against", "random", *QUICK]
    command += ["--matches", 20, "--out", "out"]
    arena(*command, "--openings", "book.txt")
    starts = [" ".join(record.moves[: record.opening]) for record in records(tmp_path / "out")]
    assert starts[:16] == (["a1 b2"] * 4 + ["c3 a1"] * 4) * 2
    assert "openings: was" in arena(*command, "--openings", "balanced", status=2).stderr


@pytest.mark.slow
def test_the_first_version_fixes_a_ladders_openings(arena, tmp_path):
    book, add = tmp_path / "book.txt", ("ladder", "add", "--out", "out", "--matches", 4, *QUICK)
    book.write_text("a1 z9\n")
    assert "book.txt, line 1" in arena(*add, "random", "--openings", book, status=2).stderr
    assert not (tmp_path / "out").exists()
    book.write_text("a1 b2\nc3\n")
    arena(*add, "random", "--openings", book)
    arena(*add, "random", "--openings", book)
    book.write_text("a1 b2\nc2\n")
    for other in ("auto", book):
        refused = arena(*add, "greedy", "--openings", other, status=2)
        assert "has --openings from a book of 2 lines" in refused.stderr
    book.unlink()
    assert json.loads(arena(*add, "greedy", "--format", "json").stdout)
    starts = [" ".join(record.moves[: record.opening]) for record in records(tmp_path / "out")]
    assert starts == ["a1 b2", "a1 b2", "c3", "c3"]
