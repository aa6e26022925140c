"""What a page or a picture may hold. People pass them on, so each is made from a `Public` copy of
its data: one without the bots' output, the text of their errors, or local paths."""

import builtins
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from arena.match.record import End, Record
from arena.replay.replay import FORFEITS, Replay
from arena.wording import MAX_NAME

T = TypeVar("T")

# Arena's own sentences. A bot can word its failure itself, so none has room for free text.
_OWN_WORDS = re.compile(
    r"did not (move|start) within (the )?[\d.]+ s( left in its bank| \(it sent no (ugi|ready)ok\))?"
    r"|exited with status \d+|was killed by (SIG[A-Z0-9]{2,6}|signal \d+)"
    r"|used more than \d+ MB of memory|started more than \d+ processes|resigned"
    r"|kept waking itself during its rival's turn"
)
_EXCEPTIONS = {
    r"has a syntax error": "SyntaxError",
    r"imports \S+, which is missing": "ModuleNotFoundError",
    r"uses \w+ without importing it": "NameError",
    r"called sys\.exit": "SystemExit",
}
MOST_KEPT = 4  # parts of a path, to tell it from another
_WORD = r"""[^\s/'"`,;:()<>\[\]{}|]+"""
_FOLDER = rf"{_WORD}(?: (?![-~.]|\w*=){_WORD})*"  # it may have spaces, but no next argument
_START = r"(?:(?<![\w./*…])|(?<=\s-\w))"  # a flag may have its path attached: -I/usr/include
_ROOT = rf"(?:file://|~[\w.-]*(?=/)|(?:\./)?\.\.(?=/)|(?<!:)/(?=/)|(?=/{_FOLDER}/))"
_PATH = re.compile(rf"{_START}{_ROOT}(?P<parts>/(?:{_FOLDER}/+)*(?:{_WORD})?)")
_HOME = r"(?:/\.\.)*/(?:home|Users)/[^/]+"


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


def without_paths(text: str, kept: int = 1) -> str:
    """A path from the root, a home or a parent folder is cut to its last parts: `…/bot.py`."""

    def cut(path: re.Match[str]) -> str:
        own = re.sub(rf"^(?:{re.escape(str(Path.home()))}|{_HOME})(?=/|$)", "", path["parts"])
        parts = [part for part in own.split("/") if part not in ("", "..")]
        return "/".join(["…", *parts[-kept:]])

    return _PATH.sub(cut, text) if "/" in text else text


def distinct_without_paths(names: Iterable[str]) -> dict[str, str]:
    """A different label for each name that holds a path, with no more of it than that takes."""
    labels = {name: _label(name, 1) for name in sorted(set(names))}
    for kept in range(2, MOST_KEPT + 1):
        uses = Counter(labels.values())
        for label in (label for label, count in uses.items() if count > 1):
            longer = {name: _label(name, kept) for name in labels if labels[name] == label}
            labels |= longer if len(set(longer.values())) > 1 else {}
    changed = {name: label for name, label in labels.items() if label != name}
    taken = labels.keys() - changed.keys()
    for name, label in changed.items():
        number = 1
        while changed[name] in taken:
            number += 1
            changed[name] = f"{label}#{number}"
        taken.add(changed[name])
    return changed


def _label(name: str, kept: int) -> str:
    # A duel names a bot by the end of a long spec, which may begin in the middle of a path.
    is_cut = len(name) >= MAX_NAME - 2 and re.match(rf"{_FOLDER}/", name)
    return without_paths(f"/{name}" if is_cut else name, kept)
