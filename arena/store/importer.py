"""Records from outside: read, checked against the rules, and stored."""

import json
import shutil
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from math import isclose
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from arena.errors import InputError, did_you_mean, error_prefix, quoted
from arena.games import Color, IllegalMoveError, State
from arena.games.digests import file_digests
from arena.games.state import plain_score
from arena.match.record import RECORD_FORMAT, End, Record
from arena.players.notes import MAX_LINE_MOVES, MAX_PRINTED, MAX_TEXT
from arena.store.database import DATABASE
from arena.store.json_files import read_values
from arena.store.rows import with_notes
from arena.store.writer import WritableStore, locked, write_store
from arena.wording import MAX_NAME, is_name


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
            for killed in folder.glob(".import-*"):
                shutil.rmtree(killed)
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
    with error_prefix(str(path)):
        return record_from_json(values[0][1])


def verify(record: Record) -> State:
    """Replay a record and return its last state, or say where it breaks the rules."""
    _check_lengths(record)
    if clash := {"name", "size", "self"} & set(record.options):
        raise InputError(f"{record.game} has no option {min(clash)!r}")
    state = record.stored_game().new_state()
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


def _fill(folder: Path, path: Path, name: str) -> int:
    with write_store(folder) as store, store.transaction():
        clocks: dict[str, str] = {}
        retimed = set()
        for line, value in read_values(path):
            with error_prefix(f"{path}, line {line}"):
                _add(store, record := record_from_json(value))
            for color, time in (record.time or {}).items():
                if clocks.setdefault(bot := record.bot(Color(color)), time) != time:
                    retimed.add(bot)
        if not store.played():
            raise InputError(f"{path} is empty: it holds no record")
        boards = [board.label for board in store.boards().values()]
        store.set_meta(
            "settings", {"name": name, "format": "import", "boards": boards} | _rules(store)
        )
        store.set_meta("clocks", clocks)
        store.set_meta("edited", sorted(retimed))  # at another clock it is another bot
        return store.played()


def _rules(store: WritableStore) -> dict[str, Any]:
    """What a run would have noted of the games that are files."""
    files = store.game_files()
    latest = {file.game: file_digests(file.game, file.rules) for file in files}
    mixed = {f.game for f in files if file_digests(f.game, f.rules) != latest[f.game]}
    return {"rules": latest, "changed_rules": sorted(mixed)} if files else {}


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


def _bot_name(name: str) -> str:
    if not is_name(name):
        raise ValueError(f"should be a name of 1 to {MAX_NAME} printable characters")
    return name


def _both_colors(values: dict[str, Any]) -> dict[str, Any]:
    if set(values) != set(Color):
        raise ValueError('should have the keys "black" and "white"')
    return {color.value: values[color] for color in Color}


def _whole(value: Any) -> Any:
    """pandas writes 3 as 3.0 in a column with gaps. Beyond 2**53 digits have been lost."""
    exact = isinstance(value, float) and value.is_integer() and abs(value) < 2**53
    return int(value) if exact else value


_Whole = Annotated[int, BeforeValidator(_whole)]
_Name = Annotated[str, AfterValidator(_bot_name)]
_Number = Annotated[int, Field(ge=1, lt=2**62), BeforeValidator(_whole)]
_Text = Annotated[str, Field(min_length=0)]  # the constraint also refuses broken Unicode
_Short = Annotated[str, Field(max_length=MAX_TEXT)]
_Texts = Annotated[dict[str, _Text], AfterValidator(_both_colors)]


class _Note(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    value: Annotated[float, Field(ge=0, le=1)] | None = None
    line: Annotated[list[_Short], Field(max_length=MAX_LINE_MOVES)] = []
    note: _Short = ""
    printed: Annotated[str, Field(max_length=MAX_PRINTED)] = ""


class _Fields(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    format: Literal[1]
    id: _Number
    pair: _Number | None = None
    round: _Number
    game: _Text
    size: _Whole
    options: dict[str, Any]
    rules: _Text | None = None
    black: _Name
    white: _Name
    seed: _Whole
    opening: Annotated[int, Field(ge=0), BeforeValidator(_whole)]
    time: _Texts | None = None
    fingerprint: _Texts | None = None
    moves: list[_Text]
    seconds: list[Annotated[float, Field(ge=0, le=1e9)] | None]
    winner: Annotated[Color, Field(strict=False)] | None
    end: Annotated[End, Field(strict=False)]
    score: Annotated[dict[str, Any], AfterValidator(_both_colors)]
    # Any text at all: it may quote a bot's exception, broken Unicode included.
    detail: Annotated[str, BeforeValidator(lambda text: "" if text is None else text)] = ""
    params: dict[Literal["black", "white"], dict[str, Any]] | None = None
    notes: list[_Note | None] | None = None


def record_from_json(value: Any) -> Record:
    """The reverse of `Record.as_json`. It knows no rules: `verify` does."""
    if not isinstance(value, dict):
        raise InputError(f"a record is a JSON object, not {quoted(value)}")
    if type(version := value.get("format")) is int and version > RECORD_FORMAT:
        raise InputError(
            f"the record has format {version}, and this arena reads up to format {RECORD_FORMAT}; "
            "upgrade arena to read it"
        )
    try:
        fields = dict(_Fields.model_validate(value))
    except ValidationError as error:
        problems = [_explain(problem) for problem in error.errors()]
        more = f"; and {len(problems) - 3} more" if len(problems) > 3 else ""
        raise InputError("; ".join(problems[:3]) + more) from None
    del fields["format"]
    fields.update(moves=tuple(fields["moves"]), seconds=tuple(fields["seconds"]))
    notes = fields.pop("notes") or ()
    if notes and len(notes) != (moves := len(fields["moves"])):
        raise InputError(f"there are {moves} moves, but notes has {len(notes)} entries")
    return with_notes(Record(**fields), (note and dict(note) for note in notes))


def _explain(problem: ErrorDetails) -> str:
    field, *inside = problem["loc"] or ("a field's name",)
    if problem["type"] == "missing":
        return f"the field {field!r} is missing"
    if problem["type"] == "extra_forbidden" and inside:
        return f"a note has no field {quoted(inside[-1])}; it has {', '.join(_Note.model_fields)}"
    if problem["type"] == "extra_forbidden":
        return (
            f"a record has no field {quoted(field)}{did_you_mean(str(field), _Fields.model_fields)}"
        )
    inside = [key for key in inside if key != "[key]"]  # pydantic's mark of a bad key
    place = "".join(f" entry {key + 1}" if isinstance(key, int) else f" {key}" for key in inside)
    need = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if problem["type"] == "model_type":
        need = "should be an object or null"
    given = json.dumps(problem["input"])
    return f"{field}{place} {need}, not {given[:60]}{'...' if len(given) > 60 else ''}"
