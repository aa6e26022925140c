"""The kinds of value in a tournament file, each read from the ways that people write it."""

import json
import re
import shlex
import unicodedata
from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, PlainValidator

from arena.config.yaml_file import Unquoted
from arena.errors import InputError, did_you_mean, quoted
from arena.players.time_control import TimeControl, read_seconds
from arena.specs import convert, read_scalar, write_scalar
from arena.wording import MAX_NAME, is_name

MAX_OPENING = 100
MAX_PARAMS = 30_000  # characters; they travel on the bot's command line
_KINDS_OF_OPENING = ("auto", "balanced", "none")
_BYTES = {"k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}


def listed(value: Any) -> list[Any]:
    """One item need not be in brackets."""
    return list(value) if isinstance(value, list | tuple | range) else [value]


def read_text(value: Any) -> str:
    if isinstance(value, str | int | float | PurePath) and str(value).strip():
        return str(value).strip()
    raise InputError(f"expected text, not {quoted(value)}")


def read_name(value: Any) -> str:
    name = unicodedata.normalize("NFC", read_text(value))  # macOS stores accents apart
    if not is_name(name):
        raise InputError(f"{quoted(name)} must be printable and at most {MAX_NAME} characters long")
    return name


def read_folder_name(value: Any) -> str:
    name = read_name(value)
    if name in (".", "..") or "/" in name or "\\" in name:
        raise InputError(
            f"{name!r} is a path, so it cannot name a results folder; use --out for a path"
        )
    if len(name.encode()) > 200:
        raise InputError(f"{quoted(name)} is too long for the name of a folder")
    return name


def read_sizes(value: Any) -> list[int]:
    sizes: list[int] = []
    for part in (part for item in listed(value) for part in str(item).split(",")):
        if span := re.fullmatch(r"\s*(\d{1,3})\s*(?:-|\u2013|\.\.)\s*(\d{1,3})\s*", part):
            low, high = sorted(map(int, span.groups()))
            sizes += range(low, high + 1)
        else:
            sizes.append(convert(part, int))
    if not sizes:
        raise InputError("list at least one size")
    return sizes


def read_memory(value: Any) -> int:
    found = re.fullmatch(r"(\d{1,9}\.?\d*)\s*([kmgt])i?b?", str(value).strip().lower())
    if not found:
        raise InputError(f"{quoted(value)} is not an amount of memory; write it like 500MB or 2GB")
    return int(float(found[1]) * _BYTES[found[2]])


def read_openings(value: Any) -> str | int | list[list[str]] | Path:
    """A path is that of a book, still to be read."""
    if isinstance(value, list | tuple) and value:
        return [" ".join(map(str, listed(line))).replace(",", " ").split() for line in value]
    word = str(value).strip().lower()
    if word in _KINDS_OF_OPENING:
        return word
    number = read_scalar(word)
    if type(number) is int and 0 <= number <= MAX_OPENING:
        return number or "none"
    if isinstance(value, str | PurePath) and number == word and re.search("[./]", word):
        return Path(value)
    hint = did_you_mean(word, _KINDS_OF_OPENING)
    raise InputError(
        f"expected auto, balanced, none, a number of random moves up to {MAX_OPENING}, a list "
        f"such as [a1 b2, c3] or a file such as ./book.txt, not {quoted(value)}{hint}"
    )


def read_sandbox(value: Any) -> bool | None:
    if str(value).strip().lower() == "auto":
        return None
    try:
        return bool(convert(value, bool))
    except InputError:
        raise InputError(f"expected auto, true or false, not {quoted(value)}") from None


def read_command(value: Any) -> list[str]:
    if isinstance(value, str):
        return shlex.split(value)
    return [word if isinstance(word, str) else read_text(word) for word in listed(value)]


def read_path(value: Any) -> str:
    if "\0" in (path := read_text(value)):
        raise InputError(f"{quoted(path)} is not a path")
    return path


def read_paths(value: Any) -> tuple[str, ...]:
    if not (paths := tuple(map(read_path, listed(value)))):
        raise InputError("list at least one file, folder or pattern")
    return paths


def read_env(value: Any) -> tuple[tuple[str, str], ...]:
    """No message quotes a value, since it may be a secret."""
    if not isinstance(value, Mapping):
        raise InputError("expected a mapping such as {OMP_NUM_THREADS: 2}")
    variables = []
    for name, given in value.items():
        if not re.fullmatch(r"[^\W\d][\w.]*", str(name), re.ASCII):
            raise InputError(
                "write each variable as NAME: value. A name can contain letters, digits and _"
            )
        if not isinstance(given, str | int | float | PurePath | None) or "\0" in str(given):
            raise InputError(f"{name} must be a single string or number")
        variables.append((str(name), "" if given is None else write_scalar(given)))
    if sum(len(name + text) for name, text in variables) > MAX_PARAMS:
        raise InputError(
            f"the variables exceed the limit of {MAX_PARAMS:,} characters; use a file instead"
        )
    return tuple(variables)


def typed(value: Any) -> Any:
    """A value that belongs to no field of ours: unquoted numbers and truth values become such."""
    if isinstance(value, Mapping):
        return {str(key): typed(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [typed(item) for item in value]
    if isinstance(value, Unquoted):
        return read_scalar(str(value))
    if isinstance(value, PurePath):
        return str(value)
    return value.tolist() if hasattr(value, "tolist") else value


def read_params(value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"expected a mapping such as {{depth: 2}}, not {quoted(value)}")
    params: dict[str, Any] = typed(value)
    try:
        size = len(json.dumps(params))
    except TypeError as error:
        raise InputError(f"parameters must be plain values: {error}") from None
    if size > MAX_PARAMS:
        raise InputError(
            f"the parameters exceed the limit of {MAX_PARAMS:,} characters; use a file instead"
        )
    return params


def _reader(read: Callable[[Any], Any], written_as: Any) -> PlainValidator:
    return PlainValidator(read, json_schema_input_type=written_as)


Whole = Annotated[int, BeforeValidator(lambda value: convert(value, int))]
Number = Annotated[float, BeforeValidator(lambda value: convert(value, float))]
Truth = Annotated[bool, BeforeValidator(lambda value: convert(value, bool))]
Sandbox = Annotated[bool | None, _reader(read_sandbox, Literal["auto"] | bool)]
Text = Annotated[str, _reader(read_text, str)]
Name = Annotated[str, _reader(read_name, str | float)]
FolderName = Annotated[str, _reader(read_folder_name, str | float)]
Seconds = Annotated[float, _reader(read_seconds, str | float)]
Time = Annotated[TimeControl, _reader(TimeControl.parse, str | float)]
Memory = Annotated[int, _reader(read_memory, str)]
Sizes = Annotated[list[int], _reader(read_sizes, int | str | list[int | str])]
Command = Annotated[list[str], _reader(read_command, str | list[str | float])]
Params = Annotated[dict[str, Any], _reader(read_params, dict[str, Any])]
Folder = Annotated[str, _reader(read_path, str)]
Paths = Annotated[tuple[str, ...], _reader(read_paths, str | list[str])]
Env = Annotated[
    tuple[tuple[str, str], ...], _reader(read_env, dict[str, str | float | bool | None])
]
Names = Annotated[
    tuple[str, ...],
    _reader(lambda value: tuple(map(read_name, listed(value))), str | float | list[str | float]),
]
GameNames = Annotated[
    tuple[str, ...],
    _reader(
        lambda value: tuple(read_text(name).lower() for name in listed(value)), str | list[str]
    ),
]
Openings = Annotated[
    str | int | list[list[str]] | Path, _reader(read_openings, str | int | list[str | list[str]])
]
