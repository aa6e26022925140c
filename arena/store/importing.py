"""Records from outside: read, checked against the rules, and stored."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from math import isclose
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from arena.errors import InputError, quoted
from arena.games import Color, IllegalMoveError, State
from arena.match.record import End, Record, plain_score
from arena.store.database import DATABASE
from arena.store.json_files import read_values
from arena.store.validation import record_from_json
from arena.store.writer import WritableStore, locked, write_store


def import_records(path: Path, folder: Path) -> int:
    """Make a results folder of the records in a file and return their number: all, or nothing.

    The store is built beside its final place, which it takes only when the last record has passed.
    """
    made = [parent for parent in (folder, *folder.parents) if not parent.exists()]
    try:
        with locked(folder):
            if (folder / DATABASE).exists():
                raise InputError(
                    f"{folder} already holds results; import to a new folder, and rate the two "
                    "together by naming both to `arena report`"
                )
            with TemporaryDirectory(prefix=".import-", dir=folder) as scratch:
                count = _fill(Path(scratch), path, folder.resolve().name)
                Path(scratch, DATABASE).rename(folder / DATABASE)
    except BaseException:
        for empty in made:
            with suppress(OSError):
                empty.rmdir()
        raise
    return count


def read_record_file(path: Path) -> Record:
    """The one record in a JSON file. `verify` checks it against the rules."""
    values = list(islice(read_values(path), 2))
    if not values:
        raise InputError(f"{path} is empty: it holds no record")
    if len(values) > 1:
        raise InputError(
            f"{path} holds more than one record; make a results folder of them with `arena import`"
        )
    with blaming(str(path)):
        return record_from_json(values[0][1])


def verify(record: Record) -> State:
    """Replay a record and return its last state, or say where it breaks the rules."""
    _check_lengths(record)
    if clash := {"name", "size", "self"} & set(record.options):
        raise InputError(f"{record.game} has no option {min(clash)!r}")
    state = record.load_game().new_state()
    for number, move in enumerate(record.moves, 1):
        try:
            state.push(move)
        except IllegalMoveError as error:
            raise IllegalMoveError(f"move {number} ({quoted(move)}) is illegal: {error}") from None
    _check_result(record, state)
    for color in Color:
        given, actual = record.score[color], plain_score(state.score(color))
        if not _same_score(given, actual):
            raise InputError(f"{color}'s score is {quoted(given)}, but the moves give {actual}")
    return state


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Start the message of any `InputError` with the place that caused it."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _fill(folder: Path, path: Path, name: str) -> int:
    with write_store(folder) as store, store.transaction():
        for line, value in read_values(path):
            with blaming(f"{path}, line {line}"):
                _add(store, record_from_json(value))
        if not store.played():
            raise InputError(f"{path} is empty: it holds no record")
        boards = [board.label for board in store.boards().values()]
        store.set_meta("settings", {"name": name, "format": "import", "boards": boards})
        return store.played()


def _add(store: WritableStore, record: Record) -> None:
    if record.black == record.white:
        raise InputError(
            f"black and white are both {record.black!r}; a bot is rated against others"
        )
    if store.db.execute("SELECT 1 FROM matches WHERE id = ?", (record.id,)).fetchone():
        raise InputError(
            f"an earlier record has the id {record.id} too. Import each tournament to a folder of "
            "its own; `arena report` rates several together"
        )
    game = verify(record).game
    store.add([replace(record, game=game.name, options=game.options)])


def _check_lengths(record: Record) -> None:
    moves = len(record.moves)
    if len(record.seconds) != moves:
        raise InputError(f"there are {moves} moves, but seconds has {len(record.seconds)} entries")
    if record.opening > moves:
        raise InputError(f"opening is {record.opening}, but there are only {moves} moves")


def _check_result(record: Record, state: State) -> None:
    if record.end is not End.RULES:
        # A bot may fail at any time, even on the other's turn, so either side may have lost.
        if record.winner is None:
            raise InputError(f"a match that ends by {record.end} has a winner, but this has none")
    elif not state.is_over():
        raise InputError(
            f"end is 'rules', but the game is not over after {len(record.moves)} moves"
        )
    elif record.winner != state.winner():
        actual = f"{state.winner()} wins" if state.winner() else "it is a draw"
        raise InputError(f"winner is {record.winner or 'null'}, but by the rules {actual}")


def _same_score(given: Any, actual: Any) -> bool:
    if isinstance(given, float) and isinstance(actual, int | float):
        return isclose(given, actual)
    return bool(given == actual)
