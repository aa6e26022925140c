"""The `name(key=value, ...)` notation that names games and bots, and the types of its values."""

import re
from typing import Any

from arena.errors import InputError, quoted

_CALL = re.compile(
    r"""(?P<name>.*?)\s*\((?P<params>(?:=\s*"[^"]*"|=\s*'[^']*'|\([^()]*\)|[^()])*+)\)""", re.DOTALL
)
PARAM_NAME = r"""\w[^=,()"']*?"""  # an engine's option may be called Bonus[0][1] or Eval.Pawn
_PARAM = re.compile(rf"""\s*({PARAM_NAME})\s*=\s*("[^"]*"|'[^']*'|[^,]*?)\s*(?:,\s*|$)""")
PYTHON_FILE = re.compile(r"(?P<path>.+\.py)(?::(?P<attribute>\w+))?", re.IGNORECASE | re.DOTALL)
_NUMBER = re.compile(r"[-+]?(\d[\d_]{0,30}\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", re.ASCII)
_PLAIN = re.compile(r"[\w./-]+")
_WORDS = {"true": True, "false": False, "null": None}
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def split_spec(spec: str) -> tuple[str, dict[str, Any]]:
    """`'mcts(iterations=500)'` -> `('mcts', {'iterations': 500})`."""
    spec = spec.strip()
    call = _CALL.fullmatch(spec)
    if not call:
        return spec, {}
    params: dict[str, Any] = {}
    rest = call["params"].strip()
    while rest:
        param = _PARAM.match(rest)
        if not param:
            raise InputError(f"in {quoted(spec)}, write parameters as name=value, name=value")
        key, text = param.groups()
        if key in params:
            raise InputError(f"in {quoted(spec)}, {key} is given twice")
        in_quotes = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
        params[key] = text[1:-1] if in_quotes else read_scalar(text)
        rest = rest[param.end() :]
    return call["name"], params


def join_spec(name: str, params: dict[str, Any]) -> str:
    """The reverse of `split_spec`."""
    listed = ", ".join(f"{key}={write_scalar(value)}" for key, value in params.items())
    return f"{name}({listed})" if params else name


def join_bot_spec(use: str, params: dict[str, Any]) -> str:
    """Also quotes any text that would be read back otherwise. A board's label never does."""
    return join_spec(use, {key: _in_quotes(value) for key, value in params.items()})


def _in_quotes(value: Any) -> Any:
    if not isinstance(value, str) or (read_scalar(value) == value and _PLAIN.fullmatch(value)):
        return value
    if '"' in value and "'" in value:
        return value  # no quotes can hold it, so it was read without any
    return f"'{value}'" if '"' in value else f'"{value}"'


def read_scalar(text: str) -> Any:
    """A number, truth value or null if the text spells one (`1e3` is an int), else the text."""
    if _NUMBER.fullmatch(text):
        try:
            if text.lstrip("+-").replace("_", "").isdigit():
                return int(text)
            number = float(text)
        except ValueError:
            return text
        return int(number) if "." not in text and number.is_integer() else number
    return _WORDS.get(text.lower(), text)


def write_scalar(value: object) -> str:
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)


def plain_numbers(value: Any) -> Any:
    """With 1.0 as 1, at any depth."""
    if isinstance(value, dict):
        return {key: plain_numbers(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain_numbers(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def convert(value: Any, kind: type) -> Any:
    """`value` as a bool, int, float or str if it plainly is one; other kinds pass unchanged."""
    if kind is str and isinstance(value, int | float):
        return write_scalar(value)
    if kind is bool:
        if (truth := _TRUTH.get(str(value).strip().lower())) is not None:
            return truth
        raise InputError(f"expected true or false, not {quoted(value)}")
    if kind in (int, float):
        number = read_scalar(value.strip()) if isinstance(value, str) else value
        if type(number) is int or (type(number) is float and (kind is float or number % 1 == 0)):
            return kind(number)
        wanted = "a whole number" if kind is int else "a number"
        raise InputError(f"expected {wanted}, not {quoted(value)}")
    return value
