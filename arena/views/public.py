"""What a page or a picture may hold. People pass them on, so each is made from a `Public` copy of
its data: one without the bots' output, the text of their errors, or local paths."""

import builtins
import re
from collections.abc import Iterable
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from arena.match.record import End, Record
from arena.results.replays import FORFEITS, Replay
from arena.views.paths import distinct_without_paths, without_paths

T = TypeVar("T")

# Arena's own sentences. A bot can word its failure itself, so none has room for free text.
_OWN_WORDS = re.compile(
    r"did not (move|start) within (the )?[\d.]+ s( left in its bank| \(it sent no (ugi|ready)ok\))?"
    r"|exited with status \d+|was killed by (SIG[A-Z0-9]{2,6}|signal \d+)"
    r"|used more than \d+ MB of memory|started more than \d+ processes|resigned"
)
_EXCEPTIONS = {
    r"has a syntax error": "SyntaxError",
    r"imports \S+, which is missing": "ModuleNotFoundError",
    r"uses \w+ without importing it": "NameError",
    r"called sys\.exit": "SystemExit",
}


def public_cause(failure: str, otherwise: str) -> str:
    """Of words that follow a bot's name: "raised KeyError: 'x'" gives "crashed (KeyError)"."""
    if own := _OWN_WORDS.match(failure):
        return own[0]
    raised = re.match(r"raised (\w+)", failure)
    if raised and isinstance(getattr(builtins, raised[1], None), type):  # no name of the bot's
        return f"crashed ({raised[1]})"
    names = (name for words, name in _EXCEPTIONS.items() if re.match(words, failure))
    return next((f"crashed ({name})" for name in names), otherwise)


def public_detail(detail: str, end: End) -> str:
    """Of a record's `detail`, which begins with the loser's colour."""
    color, _, failure = detail.partition(" ")
    if not end.is_forfeit or color not in ("black", "white"):  # as another program may word it
        return FORFEITS.get(end, "")
    return f"{color} {public_cause(failure, FORFEITS[end])}"


class Public:
    """Call it on any data for a copy that may be shown. `names` stay distinct in all its copies."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.labels = distinct_without_paths(names)

    @classmethod
    def of_match(cls, replay: Replay) -> Self:
        return cls(replay.names.values())

    def __call__(self, value: T) -> T:
        return cast(T, self.copy(value))

    def text(self, text: str) -> str:
        if text in self.labels:
            return self.labels[text]
        if "/" in text:
            for name in sorted((n for n in self.labels if n in text), key=len, reverse=True):
                text = text.replace(name, self.labels[name])
        return without_paths(text)

    def copy(self, value: Any) -> Any:
        if type(value) is str:
            return self.text(value)
        if type(value) in (list, tuple, set):
            return type(value)(map(self.copy, value))
        match value:
            case Path():
                return Path(self.text(str(value)))
            case dict():
                return {self.copy(key): self.copy(part) for key, part in value.items()}
            case Record():
                return self._record(value)
            case Replay():
                return self.parts(value, board=self.text(str(value.game)), state=value.state)
        return self.parts(value) if is_dataclass(value) else value

    def parts(self, value: Any, **given: Any) -> Any:
        """A dataclass with the fields that are given, and copies of the others."""
        others = (field.name for field in fields(value) if field.name not in given)
        return replace(value, **given, **{name: self.copy(getattr(value, name)) for name in others})

    def _record(self, record: Record) -> Record:
        """What a bot says with `info` is meant to be shown, and the rules need the rest."""
        return replace(
            record,
            black=self.text(record.black),
            white=self.text(record.white),
            params=self.copy(record.params),
            detail=public_detail(record.detail, record.end),
            output={},
            notes=tuple(replace(n, printed="") if n and n.printed else n for n in record.notes),
        )
