"""Choosing the matches that the next run plays again, and those that fall with them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.errors import InputError
from arena.formats import format_in
from arena.formats.base import AdaptiveFormat
from arena.store.reader import Store, open_store
from arena.store.redo import take_out
from arena.store.schedule import pairs
from arena.store.selection import Selection, list_matches
from arena.store.writer import locked, write_locked_store


@dataclass(frozen=True)
class SetAside:
    ids: list[int]
    kept: list[int]  # those of withdrawn bots, which could not be played again


def set_aside(folder: Path, ids: Sequence[int], selection: Selection) -> SetAside:
    """The matches that fit the selection and, if there are any `ids`, are among them.

    The pairs that the format says depend on them become void, and their matches go too.
    """
    with open_store(folder) as store:  # refuses what is no results folder before one is made
        folder = store.folder
    with locked(folder), write_locked_store(folder) as store, store.transaction():
        if not store.scheduled():
            raise InputError(f"{folder} holds imported matches, which no run can play again")
        for match_id in ids:
            store.record(match_id)
        wanted, withdrawn = set(ids), set(store.meta("settings").get("withdrawn", ()))
        chosen = [m for m in list_matches(store, selection) if not wanted or m.id in wanted]
        redone = [m.id for m in chosen if not withdrawn & {m.black, m.white}]
        void = _dependants(store, redone)
        if redone:  # a knock-out's show would announce a winner that may no longer be one
            (store.folder / "show.html").unlink(missing_ok=True)
        kept = [m.id for m in chosen if withdrawn & {m.black, m.white} and m.id not in void]
        return SetAside(take_out(store, redone, void), kept)


def _dependants(store: Store, matches: Sequence[int]) -> set[int]:
    if not matches or not isinstance(format := format_in(store), AdaptiveFormat):
        return set()
    void = format.dependants(list(pairs(store)), {(match + 1) // 2 for match in matches})
    return {match for pair in void for match in (2 * pair - 1, 2 * pair)}
