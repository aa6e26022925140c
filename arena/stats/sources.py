"""Reading one results folder, or several as if they were one."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from arena.errors import InputError
from arena.stats.sprt import Sprt
from arena.store.database import explained
from arena.store.frames import read_matches
from arena.store.reader import Board, Bye, Store, open_store
from arena.store.schedule import pair_scores
from arena.store.selection import select_boards


@dataclass(frozen=True)
class Source:
    """What one folder holds besides its matches."""

    folder: Path
    settings: dict[str, Any]
    versions: dict[str, str] | None
    skipped: dict[str, str]
    edited: list[str]  # bots whose files changed while they played
    bots: dict[int, str]
    boards: dict[int, Board]
    fingerprints: dict[str, set[str]]
    byes: list[Bye]
    played: int
    scheduled: int  # once an SPRT has decided, no more than are played
    sprt: Sprt | None


def read_folders(
    folders: Sequence[Path], game: str | None = None, size: int | None = None
) -> tuple[list[Source], list[Board], pd.DataFrame]:
    """The different folders, their selected boards, and the matches on those."""
    with ExitStack() as stack:
        stores: dict[Path, Store] = {}
        for folder in folders:
            store = stack.enter_context(open_store(folder))
            stores.setdefault(store.folder.resolve(), store)
        sources = [_describe(store) for store in stores.values()]
        _refuse_unlike_bots(sources)
        known = {board.label: board for source in sources for board in source.boards.values()}
        boards = select_boards(known.values(), game, size)
        bots = list(dict.fromkeys(name for source in sources for name in source.bots.values()))
        frames = [
            _named_matches(store, source, bots, boards)
            for store, source in zip(stores.values(), sources, strict=True)
        ]
    matches = pd.concat(frames, ignore_index=True).astype({"first_move": "category"})
    origins = np.repeat(range(len(frames)), [len(frame) for frame in frames])
    matches["folder"] = pd.Categorical.from_codes(origins, pd.Index(str(s.folder) for s in sources))
    matches["repeat"] = _repeats(matches)
    return sources, boards, matches


def _repeats(matches: pd.DataFrame) -> "pd.Series[bool]":
    """Early forfeits look alike by nature, so one is a repeat only if its whole pair is."""
    seen = matches.duplicated(["board", "black", "white", "digest", "end", "winner"])
    by_rules = matches["end"] == "rules"
    if (seen & ~by_rules).any():
        pairs = seen.groupby([matches["folder"], matches["pair"]], observed=True, dropna=False)
        seen &= by_rules | (pairs.transform("all") & matches["pair"].notna())
    return seen


def _describe(store: Store) -> Source:
    with explained(store.folder):
        played, settings = store.played(), store.meta("settings") or {}
        sprt = _replayed(Sprt(**settings["sprt"]), store) if settings.get("sprt") else None
        return Source(
            folder=store.folder,
            settings={"name": store.folder.name, "format": "import"} | settings,
            versions=store.meta("versions"),
            skipped=store.meta("skipped") or {},
            edited=store.meta("edited") or [],
            bots=store.bots(),
            boards=store.boards(),
            fingerprints=store.fingerprints(),
            byes=store.byes(),
            played=played,
            scheduled=played if sprt and sprt.verdict else max(store.scheduled(), played),
            sprt=sprt,
        )


def _replayed(test: Sprt, store: Store) -> Sprt:
    for pair_score in pair_scores(store):
        test.add(pair_score)
    return test


def _named_matches(
    store: Store, source: Source, bots: list[str], boards: list[Board]
) -> pd.DataFrame:
    by_label = {board.label: board for board in boards}
    labels = {key: board.label for key, board in source.boards.items() if board.label in by_label}
    with explained(store.folder):
        matches = read_matches(store, labels)
    games = {key: by_label[label].game for key, label in labels.items()}
    sizes = {key: by_label[label].size for key, label in labels.items()}
    keys = matches["board"]
    return matches.assign(
        board=_named(keys, labels, list(by_label)),
        game=_named(keys, games, list(dict.fromkeys(board.game for board in boards))),
        size=keys.map(sizes).astype("int64"),
        black=_named(matches["black"], source.bots, bots),
        white=_named(matches["white"], source.bots, bots),
    )


def _named(keys: "pd.Series[int]", names: dict[int, str], categories: list[str]) -> Any:
    place = {name: index for index, name in enumerate(categories)}
    codes = keys.map({key: place[name] for key, name in names.items()}).astype("int64")
    return pd.Categorical.from_codes(codes, pd.Index(categories))


def _refuse_unlike_bots(sources: Sequence[Source]) -> None:
    first_seen: dict[str, Source] = {}
    for source in sources:
        for name, prints in source.fingerprints.items():
            other = first_seen.setdefault(name, source)
            if other.fingerprints[name] != prints:
                raise InputError(
                    f"the bot {name!r} in {other.folder} is not the {name!r} in {source.folder}: "
                    "their files or parameters differ, so they cannot share a rating. Report the "
                    "folders one at a time, or enter each version under a name of its own"
                )
