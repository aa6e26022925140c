"""The parameters that a bot declares: an engine's `option` lines, or a class's arguments."""

import json
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass
from typing import Any

from arena.errors import InputError, did_you_mean, quoted
from arena.players.failure import BotFailure, End
from arena.specs import convert, plain_numbers, write_scalar

_OPTION = re.compile(r"option name (.+?) type (\S+)(.*)")
_FIELD = re.compile(r" (default|min|max|var)(?= |$)")
_KINDS = {"check": bool, "spin": int}
BUTTON, EMPTY = "button", "<empty>"
_PYTHON = "id parameters "


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    kind: str = ""  # bool, int, float, str or button; empty if none of these is declared
    default: bool | int | float | str | None = None  # None if it has none, or no such value
    low: int | None = None
    high: int | None = None
    choices: tuple[str, ...] = ()


def write_declaration(parameters: Iterable[Parameter]) -> str:
    """A Python bot's line. UGI's own `option` has no floats, and no values of open type."""
    return _PYTHON + json.dumps([astuple(each)[:3] for each in parameters])


def read_declarations(lines: Iterable[str]) -> tuple[Parameter, ...]:
    """From a bot's answer to `ugi`. A line that makes no sense declares nothing."""
    found: list[Parameter] = []
    for line in lines:
        if option := _OPTION.fullmatch(" ".join(line.split())):
            found.append(_read_option(*option.groups()))
        elif line.startswith(_PYTHON):
            try:
                listed = json.loads(line.removeprefix(_PYTHON))
                found = [Parameter(str(name), str(kind), value) for name, kind, value in listed]
            except (ValueError, TypeError, RecursionError):
                continue
    return tuple(found)


def check_options(params: Mapping[str, Any], declared: Iterable[Parameter]) -> None:
    """An engine ignores in silence what it does not know. One that declares nothing gets all."""
    known = {_plain(each.name): each for each in declared}
    for key, value in params.items() if known else ():
        if (option := known.get(_plain(key))) is None:
            names = [each.name for each in known.values()]
            hint = did_you_mean(key, names) or f" (it has {quoted(', '.join(names), 200)})"
            raise BotFailure(End.CRASH, f"has no option {key!r}{hint}", key)
        try:
            _spelt(value, option)
        except InputError as error:
            raise BotFailure(End.CRASH, f"has a bad option {key}: {error}", key) from None


def option_lines(options: Mapping[str, Any], declared: Iterable[Parameter]) -> str:
    """Each name and value as the engine declares it, since most compare them letter by letter."""
    known, lines = {_plain(each.name): each for each in declared}, []
    for key, value in options.items():
        option, text = known.get(_plain(key), Parameter(key)), write_scalar(value)
        with suppress(InputError):  # one of arena's own, which the engine declares otherwise
            text = _spelt(value, option)
        if option.kind != BUTTON:
            lines.append(f"setoption name {option.name} value {text}\n")
        elif text == "true":
            lines.append(f"setoption name {option.name}\n")
    return "".join(lines)


def _plain(name: str) -> str:
    return " ".join(name.lower().split())


def _spelt(value: object, option: Parameter) -> str:
    text = write_scalar(value)
    if option.kind in ("bool", BUTTON):
        return write_scalar(convert(value, bool))
    if option.kind == "int":
        number = convert(value, float if option.default is None else int)
        if option.low is not None and number < option.low:
            raise InputError(f"the least is {option.low}, not {value}")
        if option.high is not None and number > option.high:
            raise InputError(f"the most is {option.high}, not {value}")
        return write_scalar(plain_numbers(number))
    if option.choices:
        if choice := next((c for c in option.choices if _plain(c) == _plain(text)), None):
            return choice
        listed = quoted(", ".join(option.choices), 200)
        raise InputError(f"expected one of {listed}, not {quoted(value)}")
    return text or EMPTY


def _read_option(name: str, widget: str, rest: str) -> Parameter:
    if widget == "string":  # its default is free text
        text = rest.removeprefix(" default").strip()
        return Parameter(name, "str", "" if text == EMPTY else text)
    _, *parts = _FIELD.split(rest)
    if widget == "combo":  # a choice may be called `default`
        default, *choices = (text.strip() for text in rest.removeprefix(" default").split(" var "))
        return Parameter(name, "str", default or None, choices=tuple(choices))
    if widget not in _KINDS:
        return Parameter(name, BUTTON if widget == BUTTON else "")
    fields, kind = dict(zip(parts[::2], parts[1::2], strict=True)), _KINDS[widget]
    default, low, high = (_value(fields.get(key, ""), kind) for key in ("default", "min", "max"))
    return Parameter(name, kind.__name__, default, low, high)


def _value(text: str, kind: type) -> Any:
    try:
        return convert(text, kind)
    except InputError:
        return None
