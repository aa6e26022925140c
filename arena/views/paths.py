"""Text without the folders of the machine that it was written on."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from arena.names import MAX_NAME

MOST_KEPT = 4  # parts of a path, to tell it from another
_WORD = r"""[^\s/'"`,;:()<>\[\]{}|]+"""
_FOLDER = rf"{_WORD}(?: (?![-~.]|\w*=){_WORD})*"  # it may have spaces, but no next argument
_START = r"(?:(?<![\w./*…])|(?<=\s-\w))"  # a flag may have its path attached: -I/usr/include
_ROOT = rf"(?:file://|~[\w.-]*(?=/)|(?:\./)?\.\.(?=/)|(?<!:)/(?=/)|(?=/{_FOLDER}/))"
_PATH = re.compile(rf"{_START}{_ROOT}(?P<parts>/(?:{_FOLDER}/+)*(?:{_WORD})?)")
_HOME = r"(?:/\.\.)*/(?:home|Users)/[^/]+"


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
