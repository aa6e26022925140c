"""Names cut to fit, in such a way that they can still be told apart."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from rich.cells import cell_len

_WORD = re.compile(r"[\d.]+|[^\W\d_]+|.", re.DOTALL)


def short_names(names: Iterable[str], width: int) -> dict[str, str]:
    """A different label for each name, at most `width` wide. A name that fits is its own label.

    A label keeps first the words in which its name parts from the others, then its front and
    what leads up to those words: `mcts(it…tion=1.4…`.
    """
    unique = list(dict.fromkeys(names))
    sharing = Counter(name[:end] for name in unique for end in range(len(name) + 1))
    labels = {name: _cut(name, width, sharing) for name in unique}
    uses = Counter(labels.values())
    taken, number = set(uses), 0
    for name in (name for name in unique if labels[name] != name and uses[labels[name]] > 1):
        while labels[name] in taken:  # it differs in more places than there is room for
            number += 1
            labels[name] = f"{_cut(name, width - len(str(number)) - 1, sharing)}#{number}"
        taken.add(labels[name])
    return labels


def _cut(name: str, width: int, sharing: Counter[str]) -> str:
    if cell_len(name) <= width:
        return name
    costs = _costs(name, sharing)
    order = sorted(range(len(name)), key=costs.__getitem__)
    labels = (_keeping(name, set(order[:count])) for count in range(max(width, 0), -1, -1))
    return next((label for label in labels if cell_len(label) <= width), "…")


def _costs(name: str, sharing: Counter[str]) -> list[float]:
    """For each character, how gladly it is given up."""
    costs = [1 + 0.8 * at for at in range(len(name))]
    after_mark = False  # a comma tells a reader nothing, but the word that follows it does
    for word in _WORD.finditer(name):
        start, end = word.span()
        # A number also differs from a longer one, and so does a whole name, by ending.
        last = end + 1 if not name[end : end + 1].isalnum() else end
        forks = [
            at for at in range(start, last) if sharing[name[:at]] > sharing[f"{name}\0"[: at + 1]]
        ]
        forks = [at for at in forks if at < len(name) or sharing[name] > 1]
        if not word[0][-1].isalnum():
            after_mark |= start in forks
        elif after_mark:
            forks, after_mark = [start, *forks], False
        if not forks or not (word[0][-1].isalnum() or forks[0] < end):
            continue
        for at in range(end):
            nearest = min(abs(at - fork) for fork in forks)
            within = nearest * (0.1 if name[at] in "0123456789." else 0.5)
            costs[at] = min(costs[at], within if at >= start else 2 + start - at)
    return costs


def _keeping(name: str, kept: set[int]) -> str:
    """An ellipsis never stands for just one character."""
    parts = []
    for shown, run in groupby(range(len(name)), kept.__contains__):
        text = "".join(name[at] for at in run)
        parts.append(text if shown or cell_len(text) == 1 else "…")
    return "".join(parts)
