import json
import os
import signal
from dataclasses import replace
from itertools import product
from random import Random

import numpy as np
import pytest

from arena import Clock, Color, load_game
from arena.errors import InputError
from arena.training import bot
from arena.training.patterns import new_tables, symmetries_of
from arena.training.self_play import Pupil, choose
from arena.training.trainer import Trainer
from tests.processes import running, wait_until

GAMES = """\
from arena import Color, Game, SquareGame, State

ROWS = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


class Marks(State):
    def __init__(self, game):
        super().__init__(game)
        self.marks, self.won = {}, None

    @property
    def turn(self):
        return Color.WHITE if len(self.marks) % 2 else Color.BLACK

    def legal_moves(self):
        return [] if self.won else [cell for cell in self.game.cells if cell not in self.marks]

    def apply(self, move):
        mover = self.marks[move] = self.turn
        owners = [self.marks.get(cell) for cell in self.game.cells]
        if any(all(owners[cell] == mover for cell in row) for row in self.game.rows):
            self.won = mover

    def winner(self):
        return self.won


class Three(SquareGame):
    sizes, state_class, rows = (3,), Marks, ROWS


class Across(Three):
    rows = ROWS[:3]


class Placeless(Game):
    state_class, rows, cells = Marks, ROWS, tuple("abcdefghi")


class Spread(Three):
    def coordinates(self, cell):
        return tuple(5 * part for part in super().coordinates(cell))


class Endless(Three):
    class state_class(Marks):
        def apply(self, move):
            self.marks = {move: self.turn}


class Faulty(Three):
    class state_class(Marks):
        def apply(self, move):
            assert self.history != ("b2", "a1") or move != "c3", "a slip"
            super().apply(move)
"""


@pytest.fixture
def game(tmp_path):
    (tmp_path / "games.py").write_text(GAMES)
    return lambda name: load_game(f"{tmp_path}/games.py:{name}")


def learn(game, matches):
    tables, rng = new_tables(game), Random(0)
    pupil = Pupil(game, tables, np.zeros_like(tables.weights), symmetries_of(game))
    for _ in range(matches):
        pupil.practise(rng)
    return tables


def test_only_the_symmetries_that_the_rules_keep_are_used(game):
    boards = game("Three"), game("Across"), load_game("swarm")
    assert [len(symmetries_of(board)) for board in boards] == [8, 4, 12]
    assert len(symmetries_of(load_game("openspiel(game=connect_four)"))) == 2


@pytest.mark.parametrize("name", ["Three", "Placeless"])
def test_self_play_learns_to_beat_the_untrained_tables(game, name):
    board, rng = game(name), Random(1)
    tables, blank = learn(board, 500), new_tables(board)
    losses = wins = 0
    for color in [*Color] * 100:  # from the empty board, since a random opening often decides
        state = board.new_state()
        while not state.is_over():
            state, _ = choose(tables if state.turn is color else blank, state, rng)
        wins += state.winner() is color
        losses += state.winner() is color.opponent
    assert wins > 3 * losses and wins > 120


def test_the_search_proves_results_and_reports_them(game, monkeypatch):
    board = game("Three")
    monkeypatch.setattr(bot, "_learnt", lambda: new_tables(board))
    said = []
    monkeypatch.setattr(bot.Learner, "info", lambda _, *notes: said.append(notes))

    def move(moves, **params):
        return bot.Learner(**params).choose_move(board.new_state(f"start {moves}"), Clock(0))

    assert move("a1 b2 c3", iterations=2000) in ("a2", "b1", "b3", "c2") and said[-1][0] == 0.5
    assert move("b2 a2", iterations=2000, temperature=9) != "c2" and said[-1][0] == 1
    assert move("a1 b2 a2", iterations=20) == "a3"
    assert len({move("", iterations=1, temperature=1) for _ in range(30)}) > 1
    with pytest.raises(ValueError, match="trained on three-3, not on across-3"):
        bot.Learner().choose_move(game("Across").new_state(), Clock(1))


def test_it_knows_its_rules_by_their_play_and_not_by_their_text(game, tmp_path, monkeypatch):
    trainer = Trainer(game("Three"), tmp_path)
    trainer._save()
    monkeypatch.setattr(bot, "_learnt", lambda: trainer.tables)
    assert "games = ('three',)" in (tmp_path / "bot.py").read_text()

    def edited(old, new):
        (tmp_path / "edited.py").write_text(GAMES.replace(old, new))
        return load_game(f"{tmp_path}/edited.py:Three")

    reworded = edited("owners", "holders")
    assert bot.Learner(1).choose_move(reworded.new_state(), Clock(1)) in reworded.cells
    assert Trainer(reworded, tmp_path).tables.samples == trainer.tables.samples
    reversed_goal = edited("self.won = mover", "self.won = mover.opponent")
    with pytest.raises(ValueError, match="trained on other rules of three-3"):
        bot.Learner(1).choose_move(reversed_goal.new_state(), Clock(1))
    with pytest.raises(InputError, match="trained on other rules of three-3"):
        Trainer(reversed_goal, tmp_path)


def test_playouts_guide_the_search_and_a_seed_repeats_it(game, monkeypatch):
    board = game("Three")
    blank = new_tables(board)

    def first_moves(playouts):
        monkeypatch.setattr(bot, "_learnt", lambda: replace(blank, playouts=playouts))
        player = bot.Learner(iterations=12)
        player.rng = Random(0)
        return [player.choose_move(board.new_state(), Clock(0)) for _ in range(5)]

    guided = first_moves(64)
    assert guided == first_moves(64) and guided.count("b2") >= 3 and "b2" not in first_moves(0)


def test_playouts_are_not_used_where_they_might_never_end(game):
    assert new_tables(game("Endless")).playouts == 0


def test_a_game_with_no_board_is_refused_and_nothing_is_written(arena, tmp_path):
    said = arena("train", "openspiel(game=nim)", "--out", "bot", status=2).stderr
    assert "no board to learn from" in said and not (tmp_path / "bot").exists()


def test_the_scale_of_the_coordinates_does_not_matter(game):
    assert np.array_equal(new_tables(game("Spread")).factors, new_tables(game("Three")).factors)


def test_cells_with_different_planes_have_different_contents(game):
    planes = np.array(list(product([0, 1], repeat=8)), np.float32).T
    assert len(set(new_tables(game("Three")).contents([planes])[0])) == 256


def test_a_damaged_checkpoint_is_named(game, tmp_path):
    (tmp_path / ".training").mkdir()
    (tmp_path / ".training/checkpoint.npz").write_bytes(bytes(100))
    with pytest.raises(InputError, match=r"checkpoint\.npz is damaged"):
        Trainer(game("Three"), tmp_path)


def test_a_bot_of_the_users_own_is_not_overwritten(game, tmp_path):
    (tmp_path / "bot.py").write_text("mine")
    with pytest.raises(InputError, match=r"bot\.py exists already"):
        Trainer(game("Three"), tmp_path)


@pytest.mark.slow
def test_a_fault_in_the_rules_names_its_line(game, arena):
    said = arena("train", "./games.py:Faulty", "--out", "bot", status=1).stderr
    assert "rules of faulty-3 are at fault" in said and "a slip" in said


@pytest.mark.slow
def test_a_killed_training_goes_on_and_gives_an_ordinary_bot(game, arena, tmp_path):
    with running(tmp_path, "train", "./games.py:Three", "--out", "b", "--minutes", 0.2) as first:
        wait_until((tmp_path / "b/bot.py").exists)
        os.kill(first.pid, signal.SIGKILL)
        wait_until(lambda: not first.family())
    before = Trainer(game("Three"), tmp_path / "b").learnt
    minutes = (before.seconds + 2) / 60
    done = arena(
        "train", "./games.py:Three", "--out", "b", "--minutes", minutes, "--format", "json"
    )
    result = json.loads(done.stdout)
    assert f"after {before.matches:,} match" in done.stderr and result["matches"] > before.matches
    assert result["curve"][1]["matches"] == before.curve[1].matches
    check = result["check"]
    assert check["matches"] == 20 and check["low"] <= check["score"] <= check["high"]
    assert (tmp_path / "b/curve.png").read_bytes().startswith(b"\x89PNG")

    board = ("--game", "./games.py:Three", "--time", "60s")
    spec = f"{result['spec']}(iterations=300)"
    duel = arena(
        "duel",
        spec,
        "random",
        *board,
        "--matches",
        4,
        "--openings",
        "none",
        "--sandbox",
        "--format",
        "json",
    )
    assert json.loads(duel.stdout)["duel"]["losses"] == 0
    assert "three" in arena("duel", "./b/", "random", "--game", "swarm", status=2).stderr
    assert "trained on three-3" in arena("train", "swarm", "--out", "b", status=2).stderr
