"""Finding again the bots that played the matches of a results folder."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.players.entrant import Entrant
from arena.players.folders import resolve
from arena.players.lookup import from_entry
from arena.players.upgrades import upgraded
from arena.store.reader import Store


def project_of(store: Store) -> Path | None:
    """The folder that its bots' specs start from. Imported results have none.

    If the results have moved with their project, that is the project where it is now.
    """
    if (stored := store.meta("base")) is None:
        return None
    here, base = store.folder.resolve(), resolve(stored, store.folder.absolute())
    if relative := store.meta("project"):
        near = [(here / relative).resolve()]
    else:  # a store of format 1 or 2
        near = [] if here.is_relative_to(base.resolve()) else list(here.parents)
    if near in ([], [base.resolve()]):
        return base
    entries = store.meta("settings")["bots"].values()
    return max([*near, base], key=lambda place: sum(bool(_found(e, place)) for e in entries))


def changed_since(store: Store) -> list[str]:
    """The bots whose files are here, and are no longer those of their latest version."""
    if (base := project_of(store)) is None:
        return []
    entries, makeups, names = store.meta("settings")["bots"], store.makeups(), []
    for name, entry in entries.items():
        if now := _found(entry, base):
            makeup = makeups.get(name) or upgraded(entry, now.program, now.makeup)
            names += [name] if makeup and makeup.changes(now.program) else []
    return names


def _found(entry: Mapping[str, Any], base: Path) -> Entrant | None:
    try:
        entrant = from_entry(entry, base)
    except InputError:
        return None
    return None if entrant.program.problem else entrant
