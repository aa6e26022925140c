"""Reading one results folder, or several as if they were one."""

import os
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from arena.errors import ArenaError, InputError
from arena.formats import summarize
from arena.formats.summary import Summary
from arena.games import Game
from arena.games.digests import changed_rules
from arena.players.makeup import ENTRY, Makeup
from arena.players.secrets import masked_params, masked_spec
from arena.players.upgrades import blurred, same_entries
from arena.stats.summaries import CAUSES
from arena.store.database import DATABASE, explained
from arena.store.frames import read_matches
from arena.store.reader import Board, Bye, Store, open_store
from arena.store.redo import set_aside_ids
from arena.store.selection import select_boards


@dataclass(frozen=True)
class FolderFacts:
    """What one folder holds besides its matches."""

    folder: Path
    change_marks: list[str]  # of the store's files, from before they were read
    settings: dict[str, Any]
    versions: dict[str, str] | None
    skipped: dict[str, str]
    blurred: list[str]  # bots that an earlier release let change under one fingerprint
    clocks: dict[str, str]  # each bot's time control
    oversubscribed: dict[str, int] | None  # the workers and cores of a run that had too few
    set_aside: dict[int, bool]  # by id: whether it has been played again
    bots: dict[int, str]
    boards: dict[int, Board]
    fingerprints: dict[str, set[str]]
    byes: list[Bye]
    played: int


@dataclass(frozen=True)
class Merged:
    sources: list[FolderFacts]  # the different folders
    summaries: list[Summary]  # one for each
    boards: list[Board]  # those selected
    matches: pd.DataFrame  # on those boards


def read_folders(
    folders: Sequence[Path],
    game: str | None = None,
    size: int | None = None,
    copy_of: Path | None = None,
) -> Merged:
    with ExitStack() as stack:
        stores: dict[Path, Store] = {}
        sources = []
        for folder in folders:
            file = os.path.realpath(folder if folder.is_file() else folder / DATABASE)
            marks = change_marks([Path(file), Path(f"{file}-wal")])
            store = stack.enter_context(open_store(folder))
            if stores.setdefault(store.folder.resolve(), store) is store:
                sources.append(_describe(store, marks))
        if len(sources) > 1:
            _refuse_unlike_bots(sources, [store.makeups() for store in stores.values()])
        _refuse_unlike_rules(sources)
        known = {board.label: board for source in sources for board in source.boards.values()}
        boards = select_boards(known.values(), game, size)
        bots = list(dict.fromkeys(name for source in sources for name in source.bots.values()))
        frames = [
            _named_matches(store, source, bots, boards)
            for store, source in zip(stores.values(), sources, strict=True)
        ]
        matches = pd.concat(frames, ignore_index=True).astype({"first_move": "category"})
        origins = np.repeat(range(len(frames)), [len(frame) for frame in frames])
        names = pd.Index(str(source.folder) for source in sources)
        matches["folder"] = pd.Categorical.from_codes(origins, names)
        repeats = _repeats(matches)
        matches["mirror"] = _mirrors(matches, sources) & ~repeats
        matches["repeat"] = repeats | matches["mirror"]
        summaries = []
        for number, store in enumerate(stores.values()):
            with explained(store.folder):
                own = matches[origins == number] if len(stores) > 1 else matches
                summaries.append(summarize(Store(copy_of or store.folder, store.db), own))
    return Merged(sources, summaries, boards, matches)


def change_marks(paths: Iterable[Path]) -> list[str]:
    """Any write alters them. An empty file counts as none, as a reader may leave an empty log."""
    marks = []
    for path in paths:
        with suppress(OSError):
            if (now := path.stat()).st_size:
                marks.append(f"{path} {now.st_size} {now.st_mtime_ns} {now.st_ctime_ns}")
    return marks


def loaded_game(board: Board) -> Game | None:
    try:
        return board.stored_game()
    except ArenaError:  # its plugin is not installed here, or its file is not trusted
        return None


def _seen_before(matches: pd.DataFrame) -> "pd.Series[bool]":
    """The rule of store/repeats.py, for a whole frame at once."""
    setting = ["board", "black", "white", "end", "winner"]
    return matches.duplicated([*setting, "digest"]) | matches.duplicated([*setting, "continuation"])


def _repeats(matches: pd.DataFrame) -> "pd.Series[bool]":
    """Early forfeits look alike by nature, so one is a repeat only if its whole pair is."""
    seen = _seen_before(matches)
    played = ~matches["end"].isin(CAUSES)
    if (seen & ~played).any():
        pairs = seen.groupby([matches["folder"], matches["pair"]], observed=True, dropna=False)
        seen &= played | (pairs.transform("all") & matches["pair"].notna())
    return seen


def aliases_in(sources: Sequence[FolderFacts]) -> list[list[str]]:
    """The names of each program, with its parameters, that played under several."""
    programs = {
        name: (
            frozenset(prints),
            source.clocks.get(name),
            source.settings.get("bots", {}).get(name, {}).get("env_check"),
        )
        for source in sources
        for name, prints in source.fingerprints.items()
    }
    names: dict[object, list[str]] = {}
    for name, program in programs.items():
        names.setdefault(program, []).append(name)
    return [sorted(found) for found in names.values() if len(found) > 1]


def _mirrors(matches: pd.DataFrame, sources: Sequence[FolderFacts]) -> "pd.Series[bool]":
    """The matches that repeat one that the same programs played under other names."""
    if not (aliases := aliases_in(sources)):
        return pd.Series(False, matches.index)
    bots = list(matches["black"].cat.categories)
    first = {name: bots.index(names[0]) for names in aliases for name in names}
    programs = np.array([first.get(name, number) for number, name in enumerate(bots)])
    sides = {color: programs[matches[color].cat.codes] for color in ("black", "white")}
    seen = _seen_before(matches.assign(**sides))
    return seen & ~matches["end"].isin(CAUSES)


def _describe(store: Store, marks: list[str]) -> FolderFacts:
    with explained(store.folder):
        settings = {"name": store.folder.name} | (store.meta("settings") or {})
        entered: Any = settings.get("bots", {})
        for entry in entered.values():  # a store of format 1 or 2 holds them as they were given
            entry |= {"params": masked_params(entry["params"])} if "params" in entry else {}
            entry |= {"use": masked_spec(entry["use"])} if "use" in entry else {}
        fingerprints, byes = store.fingerprints(), store.byes()
        never_played = {*settings.get("withdrawn", ())} - {*fingerprints, *(b.bot for b in byes)}
        return FolderFacts(
            folder=store.folder,
            change_marks=marks,
            settings=settings,
            versions=store.meta("versions"),
            skipped=store.meta("skipped") or {},
            blurred=blurred(store.meta, entered),
            clocks=store.meta("clocks") or {name: bot.get("time") for name, bot in entered.items()},
            oversubscribed=store.meta("oversubscribed"),
            set_aside=set_aside_ids(store),
            bots={key: name for key, name in store.bots().items() if name not in never_played},
            boards=store.boards(),
            fingerprints=fingerprints,
            byes=byes,
            played=store.played(),
        )


def _named_matches(
    store: Store, source: FolderFacts, bots: list[str], boards: list[Board]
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


def _refuse_unlike_rules(sources: Sequence[FolderFacts]) -> None:
    first_seen: dict[str, FolderFacts] = {}
    for source in sources:
        for game, digests in source.settings.get("rules", {}).items():
            other = first_seen.setdefault(game, source)
            if changed_rules(other.settings["rules"][game], digests):
                raise InputError(
                    f"the rules of {game} in {other.folder} are not those in {source.folder}, so "
                    "their matches cannot be rated together. Report the folders one at a time"
                )


def _refuse_unlike_bots(
    sources: Sequence[FolderFacts], makeups: Sequence[dict[str, Makeup]]
) -> None:
    for (one, mine), (other, theirs) in combinations(zip(sources, makeups, strict=True), 2):
        for name in (name for name in one.bots.values() if name in other.bots.values()):
            if how := _unlike(name, (one, other), (mine.get(name), theirs.get(name))):
                raise InputError(
                    f"the bot {name!r} in {one.folder} is not the {name!r} in {other.folder}: "
                    f"{how}, so they cannot share a rating. Report the folders one at a time, or "
                    "enter each version under a name of its own"
                )


def _unlike(name: str, sources: Sequence[FolderFacts], makeups: Sequence[Makeup | None]) -> str:
    """How two folders' bots of one name differ, if they do.

    Their fingerprints may differ only because one has read a file that the other never needed.
    """
    prints = [source.fingerprints.get(name) for source in sources]
    clocks = [source.clocks.get(name) for source in sources]
    if all(clocks) and clocks[0] != clocks[1]:
        return f"its clock is {clocks[0]} in one and {clocks[1]} in the other"
    if not all(prints):
        return ""
    entries = [source.settings.get("bots", {}).get(name, {}) for source in sources]
    mine, theirs = makeups
    if prints != [{entry.get("fingerprint")} for entry in entries]:  # imported, or mixed
        same = prints[0] == prints[1]
    elif mine and theirs:
        if files := mine.conflicts(theirs) | theirs.conflicts(mine):
            return f"{'its own file' if ENTRY in files else min(files)} differs"
        same = mine.launch == theirs.launch
    else:
        same = same_entries(entries[bool(mine)], entries[not mine], mine or theirs)
    return "" if same else "their files, parameters or `env` differ"
