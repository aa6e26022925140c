"""The stored schedule: adding to it, and finding what is still to play."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from arena.store.reader import Store
from arena.store.writer import WritableStore

_PAGE = 500
_BLACK_POINTS = "CASE winner WHEN 'black' THEN 1.0 WHEN 'white' THEN 0.0 ELSE 0.5 END"


class Pair(NamedTuple):
    """A row of the table `pairs`. The board and the bots are ids."""

    round: int
    board: int
    first: int
    second: int
    nth: int


def add_pairs(store: WritableStore, pairs: Iterable[Pair]) -> None:
    query = "INSERT INTO pairs (round, board, first, second, nth) VALUES (?, ?, ?, ?, ?)"
    store.db.executemany(query, pairs)


def add_bye(store: WritableStore, round_: int, bot: int, points: float) -> None:
    store.db.execute("INSERT INTO byes VALUES (?, ?, ?)", (round_, bot, points))


def clear(store: WritableStore) -> None:
    """Forget a schedule of which nothing was played."""
    for table in ("pairs", "byes", "bots", "boards"):
        store.db.execute(f"DELETE FROM {table}")
    store.read_ids()


def last_round(store: Store) -> int:
    return int(store.db.execute("SELECT max(round) FROM pairs").fetchone()[0] or 0)


def unplayed(store: WritableStore, block: int | None = None) -> Iterator[tuple[Pair, list[int]]]:
    """Each unfinished pair with the ids of its missing matches, a page in memory at a time.

    They come in order of id or, given a `block`, so that this many bots at a time meet each of
    the others in turn.
    """
    order = f"round, min(first, second) / {block}, max(first, second), id" if block else "id"
    store.db.execute("DROP TABLE IF EXISTS temp.todo")
    # A copy, since a query left open during the run would keep the write-ahead log growing.
    store.db.execute(f"""
        CREATE TEMP TABLE todo AS
        SELECT *, 2 * id - 1 IN (SELECT id FROM matches) AS one,
                  2 * id IN (SELECT id FROM matches) AS two
        FROM pairs WHERE NOT (one AND two) ORDER BY {order}
    """)
    last = 0
    query = f"SELECT rowid, * FROM todo WHERE rowid > ? ORDER BY rowid LIMIT {_PAGE}"
    while page := store.db.execute(query, (last,)).fetchall():
        for _, pair_id, *pair, one, two in page:
            matches = ((2 * pair_id - 1, one), (2 * pair_id, two))
            yield Pair(*pair), [match for match, played in matches if not played]
        last = page[-1][0]


def forfeits(store: Store) -> int:
    query = """SELECT count(*) FROM matches WHERE "end" != 'rules'"""
    return int(store.db.execute(query).fetchone()[0])


def pair_scores(store: Store) -> Iterator[float]:
    """The first bot's points in each pair in turn, up to the first pair that is not complete."""
    rows = store.db.execute(f"SELECT id, {_BLACK_POINTS} FROM matches ORDER BY id")
    for pair, ((_, as_black), (id_, rival)) in enumerate(zip(rows, rows, strict=False), 1):
        if id_ != 2 * pair:
            return
        yield as_black + 1 - rival


def results(store: Store) -> Iterator[tuple[int, int, float]]:
    """Black, White and Black's points, for each match in order of id."""
    return store.db.execute(f"SELECT black, white, {_BLACK_POINTS} FROM matches ORDER BY id")
