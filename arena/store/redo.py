"""Setting matches aside, so that the next run plays them again. Their records are kept."""

import json
from collections.abc import Collection, Iterator

from arena.match.record import Record
from arena.store.reader import VOID, Store
from arena.store.rows import SELECT_RECORDS, read_record, stored_notes, with_notes
from arena.store.writer import WritableStore


def take_out(store: WritableStore, redone: Collection[int], void: Collection[int]) -> list[int]:
    """Set these matches aside, and cancel the `void` ones for good. Returns those it had stored."""
    moved = [match_id for match_id in sorted({*redone, *void}) if _move(store, match_id)]
    store.db.executemany("REPLACE INTO cancelled VALUES (?, 0)", [(match,) for match in void])
    if moved:
        _recount_fingerprints(store)
    return moved


def set_aside_records(store: Store) -> Iterator[Record]:
    """In order of id. A match that was set aside twice comes twice, the earlier first."""
    rows = store.db.execute("SELECT record FROM set_aside ORDER BY id, rowid")
    return (_record(text) for (text,) in rows)


def restore(store: WritableStore, withdrawn: Collection[str]) -> None:
    """Put back the matches of these bots that are set aside, since none can be played again."""
    query = f"""SELECT max(rowid), record FROM set_aside
                WHERE id NOT IN (SELECT id FROM matches) AND id NOT IN {VOID} GROUP BY id"""
    for row, text in store.db.execute(query).fetchall() if withdrawn else ():
        record = _record(text)
        if record.black in withdrawn or record.white in withdrawn:
            store.add([record])
            store.db.execute("DELETE FROM set_aside WHERE rowid = ?", (row,))


def set_aside_ids(store: Store) -> dict[int, bool]:
    """Whether each has been played again. A void one waits for as long as any other does."""
    query = f"SELECT DISTINCT id, id IN (SELECT id FROM matches), id IN {VOID} FROM set_aside"
    rows = sorted(store.db.execute(query))
    all_again = all(again or void for _, again, void in rows)
    return {match_id: all_again if void else bool(again) for match_id, again, void in rows}


def _record(text: str) -> Record:
    *row, notes = json.loads(text)
    return with_notes(read_record(tuple(row)), notes)


def _move(store: WritableStore, match_id: int) -> bool:
    row = store.db.execute(f"{SELECT_RECORDS} WHERE m.id = ?", (match_id,)).fetchone()
    if row is None:
        return False
    kept = json.dumps([*row, stored_notes(store.db, match_id)])
    store.db.execute("INSERT INTO set_aside VALUES (?, ?)", (match_id, kept))
    for table in ("notes", "continuations", "plays", "matches"):
        store.db.execute(f"DELETE FROM {table} WHERE id = ?", (match_id,))
    return True


def _recount_fingerprints(store: WritableStore) -> None:
    """A version whose matches are all set aside is no longer mixed into any rating."""
    store.db.execute("DELETE FROM fingerprints")
    for color in ("black", "white"):
        store.db.execute(f"""
            INSERT OR IGNORE INTO fingerprints
            SELECT DISTINCT {color}, json_extract(play, '$.fingerprint.{color}')
            FROM matches JOIN plays USING (id)
        """)
