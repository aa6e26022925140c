"""`arena export --format npz`."""

import os
import pty
import subprocess
import tracemalloc
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest

from arena import Color, load_game
from arena.errors import InputError
from arena.match.record import End
from arena.players.notes import Note
from arena.store.exporter import selected
from arena.store.positions import write_npz
from arena.store.reader import open_store
from tests.conftest import ARENA
from tests.samples import random_record, save_results
from tests.toys import HIGH


def write(folder, out):
    with open_store(folder) as store:
        write_npz(partial(selected, store, None, None, False), out)


def arrays(folder, records):
    write(save_results(folder, records), out := BytesIO())
    return dict(np.load(BytesIO(out.getvalue()), allow_pickle=False))


@pytest.mark.parametrize("board", ["swarm(pie=true)", "cilchefor(size=5)"])
def test_a_row_is_a_position_and_the_move_that_a_bot_chose_there(tmp_path, board):
    game = load_game(board)
    records = [random_record(id, game=game, opening=id - 1) for id in range(1, 5)]
    data, row = arrays(tmp_path, records), 0
    names = [*game.cells, "pass", "swap"]
    for record in records:
        state = game.new_state()
        for number, move in enumerate(record.moves):
            if number >= record.opening:
                assert (data["planes"][row] == state.to_array()).all()
                assert names[data["move"][row]] == move.partition("x")[0]
                assert (data["move_text"][row], data["match"][row]) == (move, record.id)
                assert data["result"][row] == (state.turn is record.winner)
                row += 1
            state.push(move)
    assert {len(array) for array in data.values()} == {row}
    assert np.isnan(data["value"]).all()


def test_values_draws_swaps_resignations_and_forfeits(tmp_path):
    game, moves = load_game("swarm(pie=true)"), ("a1", "swap", "c3", "e3")
    base = random_record(game=game, moves=moves, seconds=(0.1,) * 4, winner=Color.WHITE)
    notes = (None, Note(0.25), Note(text="no value"), Note(0.0))
    records = [
        replace(base, end=End.RESIGN, opening=1, notes=notes),
        replace(base, id=2, end=End.TIMEOUT),
        replace(base, id=3, winner=None, opening=2),
        replace(base, id=4, end=End.RESIGN, opening=4),
    ]
    data = arrays(tmp_path, records)
    assert data["match"].tolist() == [1, 1, 1, 3, 3]
    assert data["move"][0] == len(game.cells) + 1
    assert data["result"].tolist() == [1, 0, 1, 0.5, 0.5]
    np.testing.assert_array_equal(data["value"], [0.25, np.nan, 0, np.nan, np.nan])


def test_what_has_no_positions_to_give_is_refused(tmp_path):
    with pytest.raises(InputError, match="no position to export"):
        arrays(tmp_path / "forfeits", [random_record(end=End.CRASH)])
    with pytest.raises(InputError, match="match 1: a1 is occupied"):
        arrays(tmp_path / "illegal", [random_record(moves=("a1", "a1"), seconds=(0.1, 0.1))])


def test_a_game_without_planes_is_refused(arena, tmp_path):
    (tmp_path / "high.py").write_text(HIGH.format(length=2))
    arena("duel", "random", "random", "--game=high.py", "--matches=2", "--time=20s", "--out=out")
    done = arena("export", "out", "--format", "npz", status=2)
    assert "has no planes" in done.stderr
    assert not done.stdout


def test_one_board_is_chosen_and_goes_through_a_pipe_but_not_to_a_terminal(arena, tmp_path):
    records = [random_record(1), random_record(2, game=load_game("swarm", 4))]
    folder = save_results(tmp_path / "out", records)
    assert "--game 'swarm-3'" in arena("export", folder, "--format", "npz", status=2).stderr
    assert len(arena("export", folder, "--game", "swarm-3").stdout.splitlines()) == 1
    command = [*ARENA, "export", folder, "--format", "npz", "--size", "4"]
    data = np.load(BytesIO(subprocess.run(command, capture_output=True, check=True).stdout))
    assert data["planes"].shape == (len(records[1].moves), 13, 37)
    screen, terminal = pty.openpty()
    refused = subprocess.run(command, stdout=terminal, stderr=subprocess.PIPE, text=True)
    os.close(screen)
    os.close(terminal)
    assert (refused.returncode, "send it to a file" in refused.stderr) == (2, True)


@pytest.mark.slow
def test_memory_does_not_grow_with_the_store(tmp_path):
    def peak(matches):
        record = random_record()
        copies = [replace(record, id=id) for id in range(1, matches + 1)]
        folder = save_results(tmp_path / str(matches), copies)
        with Path(os.devnull).open("wb") as out:
            tracemalloc.start()
            try:
                write(folder, out)
                return tracemalloc.get_traced_memory()[1], matches * len(record.moves)
            finally:
                tracemalloc.stop()

    peak(1)  # for imports and caches
    (small, _), (large, rows) = peak(100), peak(600)
    assert large - small < 2 * rows  # the narrowest array takes 4 bytes a row
