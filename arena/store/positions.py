"""The positions in which bots chose a move, as NumPy's npz. docs/learning.md defines the arrays.

An npz is a ZIP of arrays, each with its shape in front. So one pass over the records counts the
rows and one more writes each array, and only one match is in memory at a time.
"""

from collections.abc import Callable, Iterable, Iterator
from types import SimpleNamespace
from typing import Any, BinaryIO, cast
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.lib.format import write_array_header_1_0

from arena.errors import InputError, error_prefix
from arena.games import State
from arena.games.actions import actions_of
from arena.match.record import Record
from arena.wording import few

Records = Callable[[bool], Iterable[Record]]  # the same at every call; with their notes if True


def write_npz(records: Records, out: BinaryIO) -> None:
    """`out` may be a pipe."""

    def played(notes: bool = False) -> Iterator[Record]:
        """A forfeit's result says nothing about its positions."""
        return (r for r in records(notes) if not r.end.is_forfeit and _chosen(r))

    rows, longest, planes = _extent(played())
    arrays: dict[str, tuple[str, tuple[int, ...], Callable[[Record], list[Any]]]] = {
        "planes": ("<f4", planes, lambda record: _planes(record, planes)),
        "move": ("<i4", (), _actions),
        "move_text": (f"<U{longest}", (), _chosen),
        "result": ("<f4", (), _results),
        "value": ("<f4", (), _values),
        "match": ("<i8", (), lambda record: [record.id] * len(_chosen(record))),
    }
    # Without `seek`, which ZipFile would trust even on /dev/null and on a file opened to append.
    stream = cast(BinaryIO, SimpleNamespace(write=out.write, flush=out.flush))
    with ZipFile(stream, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, (dtype, shape, rows_of) in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                header = {"descr": dtype, "fortran_order": False, "shape": (rows, *shape)}
                write_array_header_1_0(file, header)
                for record in played(notes=name == "value"):
                    with error_prefix(f"match {record.id}"):
                        file.write(np.array(rows_of(record), dtype).tobytes())


def _extent(records: Iterable[Record]) -> tuple[int, int, tuple[int, ...]]:
    """The number of rows, the length of the longest move, and the shape of a position's planes."""
    rows, longest, boards = 0, 0, {}
    for record in records:
        moves, game = _chosen(record), record.stored_game()
        rows, longest = rows + len(moves), max(longest, *map(len, moves))
        boards[str(game)] = game
    if not boards:
        raise InputError("there is no position to export: no match was played out or resigned")
    if len(boards) > 1:
        raise InputError(
            f"an npz holds one board, and these matches are on {few(list(boards))}; "
            f"choose one, as in --game '{next(iter(boards))}'"
        )
    [game] = boards.values()
    shape = game.new_state().to_array().shape
    if not game.cells or shape[1:] != (len(game.cells),):
        raise InputError(f"{game} has no planes to export; --format jsonl gives its moves")
    return rows, longest, shape


def _chosen(record: Record) -> list[str]:
    return list(record.moves[record.opening :])


def _positions(record: Record) -> Iterator[State]:
    """One state, as it is before each move that a bot chose."""
    state = record.stored_game().new_state()
    for number, move in enumerate(record.moves):
        if number >= record.opening:
            yield state
        state.push(move)


def _planes(record: Record, shape: tuple[int, ...]) -> list[Any]:
    # Copies, since a game may hand out an array that it goes on changing.
    planes = [np.array(state.to_array()) for state in _positions(record)]
    if other := {each.shape for each in planes} - {shape}:
        raise InputError(f"to_array is shaped {min(other)} here, but {shape} at the start")
    return planes


def _actions(record: Record) -> list[int]:
    actions = actions_of(record.stored_game())
    return [path[0] for move in _chosen(record) for path in actions.paths([move])]


def _results(record: Record) -> list[float]:
    winner = record.winner
    return [0.5 if winner is None else float(state.turn == winner) for state in _positions(record)]


def _values(record: Record) -> list[float]:
    notes = record.notes or [None] * len(record.moves)
    values = (note.value if note else None for note in notes[record.opening :])
    return [np.nan if value is None else value for value in values]
