"""The stored schedule: adding to it, its results so far, and what is still to play."""

import json
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

from arena.match.record import Record
from arena.store import repeats
from arena.store.reader import GAME_FILES, Bye, Store
from arena.store.writer import WritableStore

_PAGE = 500
_BLACK_POINTS = {"black": 1.0, "white": 0.0, None: 0.5}
_PAIR = "p.id, p.round, label, f.name, s.name, nth, d.opening, params"
# CROSS JOIN keeps `pairs` as the outer loop, so that rows come in order with no sorting.
_NAMED = """CROSS JOIN boards ON boards.id = p.board CROSS JOIN bots f ON f.id = first
    CROSS JOIN bots s ON s.id = second LEFT JOIN pair_details d ON d.pair = p.id"""


class Pair(NamedTuple):
    """Two matches from one opening, `first` being Black first. A tuple, as millions are made."""

    round: int
    board: str  # its label
    first: str
    second: str
    nth: int  # of these two bots on this board, from 0; it picks the seeds
    opening: int | None = None  # among the board's openings, whoever plays; else by `nth`
    params: dict[str, dict[str, Any]] | None = None  # by bot, over its own


class Played(NamedTuple):
    """What a format may learn of one match."""

    winner: str | None
    end: str
    digest: int
    continuation: int


@dataclass(frozen=True, slots=True)
class Result:
    id: int  # pair n is the matches 2n - 1 and 2n
    pair: Pair
    points: float  # those of `first`
    matches: int = 2  # fewer if a bot withdrew, and none if the pair is void
    marks: tuple[set[Hashable], ...] = ()  # of each match; see repeats.py


@dataclass(frozen=True, slots=True)
class Unplayed:
    pair: Pair
    matches: list[int]


@dataclass(frozen=True, kw_only=True)
class Extent:
    """How far a run has come. All but the last two count matches."""

    scheduled: int
    played: int
    cancelled: int
    played_by_withdrawn: int
    among_the_rest: int  # played or still to play, between bots that have not withdrawn
    last_round: int  # that has been paired
    pairs_in_last_round: int


@dataclass(frozen=True, kw_only=True)
class Transcript:
    """What a format sums up. The pairs and results come in order of id, and only once."""

    folder: Path
    extent: Extent
    pairs: Iterator[Pair]
    results: Iterator[Result]
    detail: Callable[[int], str]  # of the match with this id


def add(store: WritableStore, entries: Iterable[Pair | Bye]) -> list[Bye]:
    """Append to the schedule. Returns the byes among the entries."""
    boards = {board.label: key for key, board in store.boards().items()}
    byes: list[Bye] = []
    details: list[tuple[int, int | None, str | None]] = []

    def rows(number: int) -> Iterator[tuple[int, ...]]:
        for entry in entries:
            if isinstance(entry, Bye):
                byes.append(entry)
                continue
            number += 1
            if entry.params or entry.opening is not None:
                params = json.dumps(entry.params) if entry.params else None
                details.append((number, entry.opening, params))
            bots = store.bot_id(entry.first), store.bot_id(entry.second)
            yield number, entry.round, boards[entry.board], *bots, entry.nth

    db = store.db
    db.executemany("INSERT INTO pairs VALUES (?, ?, ?, ?, ?, ?)", rows(store.scheduled() // 2))
    db.executemany("INSERT INTO pair_details VALUES (?, ?, ?)", details)
    given = [(bye.round, store.bot_id(bye.bot), bye.points) for bye in byes]
    db.executemany("INSERT INTO byes VALUES (?, ?, ?)", given)
    return byes


def clear(store: WritableStore) -> None:
    """Forget a schedule of which nothing was played."""
    for table in ("pair_details", "cancelled", "pairs", "byes", "bots", "boards", "makeups"):
        store.db.execute(f"DELETE FROM {table}")
    store.db.execute("DELETE FROM meta WHERE key = ?", (GAME_FILES,))
    store.read_ids()


def cancel(store: WritableStore, withdrawn: Collection[str], walkovers: bool) -> None:
    """Cancel the unplayed matches of these bots, and of no others.

    With `walkovers` the other bot gets the point, which it keeps if the first comes back.
    """
    store.db.execute("DELETE FROM cancelled WHERE walkover IS NULL")
    if not (bots := _numbers(store, withdrawn)):
        return
    other = (
        f"CASE WHEN first NOT IN ({bots}) THEN first WHEN second NOT IN ({bots}) THEN second END"
    )
    for match in ("2 * id - 1", "2 * id"):
        store.db.execute(f"""
            INSERT OR IGNORE INTO cancelled SELECT {match}, {other if walkovers else "NULL"}
            FROM pairs WHERE (first IN ({bots}) OR second IN ({bots}))
            AND {match} NOT IN (SELECT id FROM matches)
        """)


def extent(store: Store, withdrawn: Collection[str]) -> Extent:
    def number(query: str) -> int:
        return int(store.db.execute(query).fetchone()[0] or 0)

    def having_withdrawn(table: str, one: str, other: str) -> int:
        query = f"SELECT count(*) FROM {table} WHERE {one} IN ({bots}) OR {other} IN ({bots})"
        return number(query) if bots else 0

    bots, scheduled = _numbers(store, withdrawn), store.scheduled()
    for_good = number(f"""
        SELECT count(*) FROM cancelled c CROSS JOIN pairs p ON p.id = (c.id + 1) / 2
        WHERE walkover NOT NULL AND first NOT IN ({bots}) AND second NOT IN ({bots})
    """)
    last_round = number("SELECT max(round) FROM pairs")
    return Extent(
        scheduled=scheduled,
        played=store.played(),
        cancelled=store.cancelled(),
        played_by_withdrawn=having_withdrawn("matches", "black", "white"),
        among_the_rest=scheduled - 2 * having_withdrawn("pairs", "first", "second") - for_good,
        last_round=last_round,
        pairs_in_last_round=number(f"SELECT count(*) FROM pairs WHERE round = {last_round}"),
    )


def transcript(store: Store, withdrawn: Collection[str]) -> Transcript:
    return Transcript(
        folder=store.folder,
        extent=extent(store, withdrawn),
        pairs=pairs(store),
        results=results(store),
        detail=lambda match: store.record(match).detail,
    )


def pairs(store: Store, after: int = 0, limit: int = -1) -> Iterator[Pair]:
    query = f"SELECT {_PAIR} FROM pairs p {_NAMED} WHERE p.id > ? ORDER BY p.id LIMIT ?"
    yield from starmap(_pair, store.db.execute(query, (after, limit)))


def results(store: Store, after: int = 0) -> Iterator[Result]:
    """In order of id, up to the first pair that is not settled."""
    store.find_continuations()
    rows = store.db.execute(f"""
        SELECT {_played("one")}, {_played("two")},
            (SELECT count(*) FROM cancelled WHERE id IN (2 * p.id - 1, 2 * p.id)), {_PAIR}
        FROM pairs p {_NAMED} LEFT JOIN matches one ON one.id = 2 * p.id - 1
        LEFT JOIN matches two ON two.id = 2 * p.id WHERE p.id > {after:d} ORDER BY p.id
    """)
    for row in rows:
        one, two = (Played(*match) if match[1] else None for match in (row[:4], row[4:8]))
        cancelled, number, *pair = row[8:]
        result = result_of(number, _pair(number, *pair), one, two)
        if result.matches + cancelled < 2:
            return
        yield result


def result_of(number: int, pair: Pair, one: Played | None, two: Played | None) -> Result:
    """A match is None if it is not played."""
    points, marks = 0.0, []
    bots = pair.first, pair.second
    for match, sides in ((one, bots), (two, bots[::-1])):
        if match:
            won = _BLACK_POINTS[match.winner]
            points += won if sides is bots else 1 - won
            setting = pair.board, sides, match.end, match.winner
            marks.append(repeats.marks(setting, match.digest, match.continuation))
    return Result(number, pair, points, len(marks), tuple(marks))


def played(store: Store, record: Record) -> Played:
    """As it will read once it is stored."""
    digest, winner = repeats.digest(record), record.winner and record.winner.value
    return Played(winner, record.end.value, digest, store.continuations.of(record) or digest)


def settled(store: Store, after: int) -> dict[int, Played | None]:
    """By id, the settled matches of the pairs after this one. None if it is cancelled."""
    query = f"""SELECT id, {_played("m")} FROM matches m WHERE id > ?1
                UNION ALL SELECT id, NULL, NULL, NULL, NULL FROM cancelled WHERE id > ?1"""
    rows = store.db.execute(query, (2 * after,))
    return {id_: Played(*match) if match[1] else None for id_, *match in rows}


def unplayed(store: WritableStore, ids: range, block: int | None = None) -> Iterator[Unplayed]:
    """The unfinished pairs among these, a page in memory at a time.

    They come in order of id or, given a `block`, so that this many bots at a time meet each of
    the others in turn.
    """
    order = f"round, min(first, second) / {block}, max(first, second), id" if block else "id"
    store.db.execute("CREATE TEMP TABLE IF NOT EXISTS todo (id, one, two)")
    store.db.execute("DELETE FROM todo")
    # A copy, since a query left open during the run would keep the write-ahead log growing.
    store.db.execute(
        f"""INSERT INTO todo SELECT id, {_settled("2 * id - 1")} one, {_settled("2 * id")} two
            FROM pairs WHERE id >= ? AND id < ? AND NOT (one AND two) ORDER BY {order}""",
        (ids.start, ids.stop),
    )
    query = f"""SELECT todo.rowid, one, two, {_PAIR}
                FROM todo CROSS JOIN pairs p USING (id) {_NAMED}
                WHERE todo.rowid > ? ORDER BY todo.rowid LIMIT {_PAGE}"""
    last = 0
    while page := store.db.execute(query, (last,)).fetchall():
        for last, one, two, number, *pair in page:  # noqa: B007 (the next page starts from it)
            matches = ((2 * number - 1, one), (2 * number, two))
            yield Unplayed(_pair(number, *pair), [match for match, done in matches if not done])


def forfeits(store: Store) -> int:
    query = """SELECT count(*) FROM matches WHERE "end" NOT IN ('rules', 'resign')"""
    return int(store.db.execute(query).fetchone()[0])


def _numbers(store: Store, names: Collection[str]) -> str:
    return ", ".join(str(number) for number, name in store.bots().items() if name in names)


def _settled(match: str) -> str:
    return f"({match} IN (SELECT id FROM matches) OR {match} IN (SELECT id FROM cancelled))"


def _played(match: str) -> str:
    """SQL for the fields of `Played`, all null if the match is not stored."""
    return f'{match}.winner, {match}."end", {match}.digest, {repeats.CONTINUATION.format(match)}'


def _pair(_: int, *row: Any) -> Pair:
    *fields, params = row
    return Pair(*[*fields, params and json.loads(params)])
