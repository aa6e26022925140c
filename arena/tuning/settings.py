"""What `arena tune` is asked: ranges as they are typed, checked against the bot's parameters."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from math import isfinite
from typing import Any, Literal, Self

from arena.config.config import Config
from arena.errors import InputError, did_you_mean, error_prefix, quoted
from arena.players.entrant import Entrant
from arena.players.parameters import Parameter
from arena.specs import PARAM_NAME, convert, read_scalar, write_scalar
from arena.tuning.spsa import Range, Value

# The entrants. All but the rival are the tuned bot, with the settings that each pair gives them.
PLUS, MINUS, BEST, START, RIVAL = "plus", "minus", "best", "start", "rival"
MAX_RANGES = 50
MAX_BOUND = 10**15
_RANGE = re.compile(
    r"(?P<name>[^=]+)=(?P<low>.+?)(?<!\.)\.\.(?!\.)(?P<high>[^:]+)(:(?P<scale>.*))?"
)
_TYPES: dict[str, type] = {"bool": bool, "int": int, "float": float}


@dataclass(frozen=True)
class SearchSpace:
    """A tuning run's own settings, which the store keeps under `tuning`."""

    ranges: tuple[Range, ...]  # by name, so that the order of typing changes nothing
    start: dict[str, Value]  # the bot's own values, where they are numbers or truth values
    matches: int  # with those of the check

    @classmethod
    def from_settings(cls, kept: Mapping[str, Any]) -> Self:
        return cls(tuple(Range(**each) for each in kept["ranges"]), kept["start"], kept["matches"])

    def settings(self) -> dict[str, Any]:
        return {**asdict(self), "ranges": [asdict(each) for each in self.ranges]}


@dataclass(frozen=True)
class TypedRange:
    """A range whose parameter has not been looked up yet."""

    text: str
    name: str
    low: Value
    high: Value
    log: bool


def read_ranges(texts: Sequence[str]) -> list[TypedRange]:
    if len(texts) > MAX_RANGES:
        raise InputError(f"{len(texts):,} parameters are more than the limit of {MAX_RANGES}")
    ranges = []
    for text in texts:
        with error_prefix(quoted(text)):
            ranges.append(_read_range(text))
    return ranges


def write_range(range_: Range) -> str:
    low, high = (write_scalar(end).removesuffix(".0") for end in (range_.low, range_.high))
    return f"{low}..{high}{':log' if range_.log else ''}"


def load_bots(bot: str, against: str | None, keys: Mapping[str, Any]) -> Config:
    """The entrants, the tuned bot first. `keys` are the rest of a tournament's."""
    from arena.config.reader import load_config  # slow, and a report needs only `SearchSpace`

    bots = [{"name": name, "use": bot} for name in (PLUS, MINUS, BEST, START)]
    bots += [] if against is None else [{"name": RIVAL, "use": against}]
    return load_config({"name": "tune", "format": "tuning", "bots": bots, **keys}, "tune")


def with_search(
    config: Config, declared: Sequence[Parameter], typed: Sequence[TypedRange], matches: int
) -> Config:
    """Each parameter gets its type and its start from the bot's spec, or else from the bot."""
    from arena.config.entrants import check_engine_params

    bot, ranges, start = config.entrants[0], {}, {}
    for each in typed:
        with error_prefix(quoted(each.text)):
            parameter = _look_up(each.name, bot, declared)
            name, own = parameter.name, parameter.default
            if name in ranges:
                raise InputError(f"{name} has a range already")
            ranges[name] = _fitted(each, parameter)
            if bot.program.command:
                check_engine_params(bot.with_params({name: own}), config.boards)
            if isinstance(own, int) or (isinstance(own, float) and isfinite(own)):
                start[name] = convert(own, _TYPES[ranges[name].kind])
    in_order = tuple(ranges[name] for name in sorted(ranges))
    search = SearchSpace(in_order, dict(sorted(start.items())), matches)
    return replace(config, format_options={**config.format_options, "tuning": search.settings()})


def _read_range(text: str) -> TypedRange:
    if len(text) > 200 or not (parts := _RANGE.fullmatch(text.strip())):
        raise InputError(
            "write a range as NAME=LOW..HIGH, such as depth=1..6, c=0.1..3:log or "
            "prune=false..true. A value that stays fixed goes in the bot's spec: 'BOT(depth=2)'"
        )
    low, high = (_read_end(parts[end].strip()) for end in ("low", "high"))
    log = parts["scale"] is not None
    if log and parts["scale"].strip().lower() != "log":
        raise InputError(f"the only scale is :log, not {quoted(':' + parts['scale'])}")
    if isinstance(low, bool) != isinstance(high, bool):
        raise InputError("both ends must be numbers, or they must be false..true")
    if low == high:
        raise InputError("the range holds one value; to fix a parameter, put it in the bot's spec")
    if low > high:
        raise InputError(f"the range is backwards; write {write_scalar(high)}..{write_scalar(low)}")
    if log and low <= 0:
        raise InputError("a log scale cannot reach zero or below; start above 0, or drop :log")
    return TypedRange(text, parts["name"].strip(), low, high, log)


def _read_end(text: str) -> Value:
    value = read_scalar(text)
    if not isinstance(value, int | float):
        hint = "; write decimals with a point" if "," in text else ""
        raise InputError(f"{quoted(text)} is not a number, true or false{hint}")
    if abs(value) > MAX_BOUND:
        raise InputError(f"{text} is beyond the limit of {MAX_BOUND:.0e}")
    return value


def _look_up(name: str, bot: Entrant, declared: Sequence[Parameter]) -> Parameter:
    """With the value that it has in this bot as its default, which is a number or None."""
    engine = bool(bot.program.command)

    def same(other: str) -> bool:
        return other.lower() == name.lower() if engine else other == name

    known = next((each for each in declared if same(each.name)), None)
    given = next(filter(same, bot.params), None)
    if known is None and given is None:
        names = [each.name for each in declared]
        hint = did_you_mean(name, names) or f" (it declares {', '.join(names) or 'none'})"
        raise InputError(f"{bot.program.use} has no parameter {quoted(name)}{hint}")
    known = known or Parameter(name)
    if not re.fullmatch(PARAM_NAME, known.name):
        raise InputError(
            "a spec cannot hold a name with a comma, quote or round bracket, so it cannot be tuned"
        )
    own = known.default if given is None else bot.params[given]
    if isinstance(own, str) and known.kind in _TYPES:
        own = convert(own, _TYPES[known.kind])
    elif isinstance(own, str) and engine:
        own = read_scalar(own)  # UGI has no type for decimals, so engines declare them as text
    if isinstance(own, str) or known.choices or (known.kind == "str" and not engine):
        raise InputError(f"{known.name} is text; only numbers and truth values can be tuned")
    return replace(known, name=given or known.name, default=own)


def _fitted(typed: TypedRange, parameter: Parameter) -> Range:
    kind, name = _kind(typed, parameter), parameter.name
    if kind == "bool" and (typed.low, typed.high) != (False, True):
        raise InputError(f"{name} is a truth value; write {name}=false..true")
    if kind != "bool" and isinstance(typed.low, bool):
        raise InputError(f"{name} is a number, not a truth value")
    if kind == "int" and (typed.low % 1 or typed.high % 1):
        raise InputError(f"{name} is a whole number, so the ends of its range must be too")
    if parameter.low is not None and typed.low < parameter.low:
        raise InputError(f"the engine takes no {name} below {parameter.low}")
    if parameter.high is not None and typed.high > parameter.high:
        raise InputError(f"the engine takes no {name} above {parameter.high}")
    return Range(name, kind, _TYPES[kind](typed.low), _TYPES[kind](typed.high), typed.log)


def _kind(typed: TypedRange, parameter: Parameter) -> Literal["bool", "int", "float"]:
    """As it is declared; else a float if its value or an end of its range has a decimal point."""
    kind, own = parameter.kind, parameter.default
    if kind not in _TYPES:
        if isinstance(typed.low if own is None else own, bool):
            return "bool"
        kind = "float" if float in map(type, (own, typed.low, typed.high)) else "int"
    return "bool" if kind == "bool" else "int" if kind == "int" else "float"
