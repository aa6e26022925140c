"""Keeping a bot's secrets out of all that is stored, exported or shown."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from os.path import commonprefix
from typing import Any
from urllib.parse import quote, quote_plus

from arena.players.program import Program
from arena.specs import read_scalar

HIDDEN = "[hidden]"
LONG = 8  # characters, from which any value under `env` may be a secret
SHORT = 4  # below this, to look for a value in a text would only garble it
_NAME = re.compile(
    r"(?:api|access|private|auth)_?(?:keys?|token)(?![a-z])|^(?:keys?|token)$"
    r"|(?:credentials?|pwd)$|secret|passw(?:or)?d|passphrase"
)
_LIKELY_NAME = re.compile(r"(?:keys?|token)(?:_?(?:\d+|id|value))?$")
_WORD = re.compile(r"[a-z_]{1,10}")  # as in sort_key=distance
_SETTING = re.compile(r"""(\w[\w .-]*?)(\s*=\s*)("[^"]*"|'[^']*'|\[[^]]*]|[^,)\s]*)""")
_IN_URL = re.compile(r"""[?&]([\w.-]+)=([^&#\s"',)]+)|://[^/:@\s]*:([^/@\s]+)@""")


def is_secret(name: str, value: object) -> bool:
    """By its name: `api_key`, `AuthToken` and `openaikey`, but not `max_tokens`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", "_", name).lower().strip("_")
    is_setting = value is None or isinstance(value, bool | float) or value == ""
    is_setting |= isinstance(value, int) and len(str(value)) < SHORT
    is_likely = _LIKELY_NAME.search(words) and not _WORD.fullmatch(str(value))
    return not is_setting and bool(_NAME.search(words) or is_likely)


def masked_params(params: Any) -> Any:
    if isinstance(params, Mapping):
        return {k: HIDDEN if is_secret(k, v) else masked_params(v) for k, v in params.items()}
    if isinstance(params, str):
        return Mask(list(_in_urls(params)))(params)
    return [masked_params(item) for item in params] if isinstance(params, list) else params


def masked_spec(spec: str) -> str:
    """Of a bot's spec as it was typed, with its parameters or an engine's flags."""

    def masked(setting: re.Match[str]) -> str:
        name, equals, value = setting.groups()
        return name + equals + HIDDEN if is_secret(name, read_scalar(value)) else setting[0]

    words = re.findall(r""""[^"]*"|'[^']*'|\S*[^\s,)]""", spec)
    return Mask(list(_in_command(words)))(_SETTING.sub(masked, spec))


def declared_secrets(program: Program, params: Mapping[str, Any]) -> list[str]:
    """The values among its parameters and arguments that are named as secrets."""
    return [*_in_params(params), *_in_command(program.command)]


class Mask:
    """Call it on a text that a bot may have put a secret in."""

    def __init__(self, secrets: Sequence[str]) -> None:
        spelt = (each for secret in secrets if len(secret) >= SHORT for each in _spellings(secret))
        self._secrets = sorted(set(spelt), key=len, reverse=True)

    @classmethod
    def of(cls, program: Program, params: Mapping[str, Any]) -> "Mask":
        env = (text for name, text in program.env if len(text) >= LONG or is_secret(name, text))
        return cls([*env, *declared_secrets(program, params)])

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        # Long messages and logs are cut, maybe within a secret. Paths begin alike by nature.
        long = [each for each in self._secrets if len(each) > LONG and each[0] != "/"]
        backwards = _without_starts(text, long, HIDDEN)[::-1]
        return _without_starts(backwards, [each[::-1] for each in long], HIDDEN[::-1])[::-1]


def _without_starts(text: str, secrets: Sequence[str], mask: str) -> str:
    """Two keys of one service, or two spellings of a key, begin alike: the longer match goes."""
    for start in dict.fromkeys(secret[:LONG] for secret in secrets):
        rests = [secret[LONG:] for secret in secrets if secret.startswith(start)]
        kept, *parts = text.split(start)
        for part in parts:
            kept += mask + part[max(len(commonprefix([part, rest])) for rest in rests) :]  # noqa: RUF071
        text = kept
    return text


def _spellings(secret: str) -> Iterator[str]:
    """As it stands in a URL, a `repr`, JSON, a line of its own or a message on one line."""
    raw = secret.encode(errors="replace")
    yield from (secret, quote(raw, safe=""), quote(raw), quote_plus(raw), repr(secret)[1:-1])
    yield from (json.dumps(secret)[1:-1], " ".join(secret.split()) or secret)
    yield from (line for line in secret.splitlines() if len(line) >= LONG)


def _in_params(value: Any, is_named: bool = False) -> Iterator[str]:
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from _in_params(item, is_named or is_secret(key, item))
    elif isinstance(value, list):
        for item in value:
            yield from _in_params(item, is_named)
    elif is_named:
        yield str(value)
    elif isinstance(value, str):
        yield from _in_urls(value)


def _in_urls(text: str) -> Iterator[str]:
    """After `?api_key=`, or between `user:` and `@`."""
    for name, value, password in _IN_URL.findall(text):
        if password or is_secret(name, value):
            yield password or value


def _in_command(words: Sequence[str]) -> Iterator[str]:
    """After `--token`, `--token=` or `TOKEN=`."""
    for before, word in pairwise(["", *words]):
        name, _, value = word.partition("=")
        yield from _in_urls(word)
        if "?" not in name and is_secret(name, value):
            yield value
        elif before.startswith("-") and "=" not in before and is_secret(before, word):
            yield word.strip("'\"")
