"""Setting matches aside, so that the next run plays them again. Their records are kept."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.errors import InputError
from arena.match.record import Record
from arena.store.reader import Store, open_store
from arena.store.rows import SELECT_RECORDS, read_record, stored_notes, with_notes
from arena.store.selection import Selection, list_matches
from arena.store.writer import WritableStore, locked, write_locked_store


@dataclass(frozen=True)
class SetAside:
    ids: list[int]
    kept: list[int]  # those of withdrawn bots, which could not be played again


def set_aside(folder: Path, ids: Sequence[int], selection: Selection) -> SetAside:
    """The matches that fit the selection and, if there are any `ids`, are among them."""
    with open_store(folder) as store:  # refuses what is no results folder before one is made
        folder = store.folder
    with locked(folder), write_locked_store(folder) as store, store.transaction():
        if not store.scheduled():
            raise InputError(f"{folder} holds imported matches, which no run can play again")
        for match_id in ids:
            store.record(match_id)
        wanted, withdrawn = set(ids), set(store.meta("settings").get("withdrawn", ()))
        chosen = [m for m in list_matches(store, selection) if not wanted or m.id in wanted]
        done = SetAside(
            [m.id for m in chosen if not withdrawn & {m.black, m.white}],
            [m.id for m in chosen if withdrawn & {m.black, m.white}],
        )
        for match_id in done.ids:
            _move(store, match_id)
        if done.ids:
            _recount_fingerprints(store)
    return done


def set_aside_records(store: Store) -> Iterator[Record]:
    """In order of id. A match that was set aside twice comes twice, the earlier first."""
    rows = store.db.execute("SELECT record FROM set_aside ORDER BY id, rowid")
    return (_record(text) for (text,) in rows)


def restore(store: WritableStore, withdrawn: Collection[str]) -> None:
    """Put back the matches of these bots that are set aside, since none can be played again."""
    query = """SELECT max(rowid), record FROM set_aside
               WHERE id NOT IN (SELECT id FROM matches) GROUP BY id"""
    for row, text in store.db.execute(query).fetchall() if withdrawn else ():
        record = _record(text)
        if record.black in withdrawn or record.white in withdrawn:
            store.add([record])
            store.db.execute("DELETE FROM set_aside WHERE rowid = ?", (row,))


def set_aside_ids(store: Store) -> dict[int, bool]:
    """Whether each has been played again."""
    query = "SELECT DISTINCT id, id IN (SELECT id FROM matches) FROM set_aside ORDER BY id"
    return {match_id: bool(again) for match_id, again in store.db.execute(query)}


def _record(text: str) -> Record:
    *row, notes = json.loads(text)
    return with_notes(read_record(tuple(row)), notes)


def _move(store: WritableStore, match_id: int) -> None:
    row = store.db.execute(f"{SELECT_RECORDS} WHERE m.id = ?", (match_id,)).fetchone()
    kept = json.dumps([*row, stored_notes(store.db, match_id)])
    store.db.execute("INSERT INTO set_aside VALUES (?, ?)", (match_id, kept))
    for table in ("notes", "continuations", "plays", "matches"):
        store.db.execute(f"DELETE FROM {table} WHERE id = ?", (match_id,))


def _recount_fingerprints(store: WritableStore) -> None:
    """A version whose matches are all set aside is no longer mixed into any rating."""
    store.db.execute("DELETE FROM fingerprints")
    for color in ("black", "white"):
        store.db.execute(f"""
            INSERT OR IGNORE INTO fingerprints
            SELECT DISTINCT {color}, json_extract(play, '$.fingerprint.{color}')
            FROM matches JOIN plays USING (id)
        """)
