"""Checking that some JSON has the shape of a record."""

import json
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from arena.errors import InputError, did_you_mean, quoted
from arena.games import Color
from arena.match.record import RECORD_FORMAT, End, Record
from arena.names import MAX_NAME, is_name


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
_Texts = Annotated[dict[str, _Text], AfterValidator(_both_colors)]


class _Fields(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    format: Literal[1]
    id: _Number
    pair: _Number | None = None
    round: _Number
    game: _Text
    size: _Whole
    options: dict[str, Any]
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
    return Record(**fields)


def _explain(problem: ErrorDetails) -> str:
    field, *inside = problem["loc"] or ("a field's name",)
    if problem["type"] == "missing":
        return f"the field {field!r} is missing"
    if problem["type"] == "extra_forbidden":
        return (
            f"a record has no field {quoted(field)}{did_you_mean(str(field), _Fields.model_fields)}"
        )
    place = "".join(f" entry {key + 1}" if isinstance(key, int) else f" {key}" for key in inside)
    need = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    given = json.dumps(problem["input"])
    return f"{field}{place} {need}, not {given[:60]}{'...' * (len(given) > 60)}"
