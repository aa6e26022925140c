"""A list of matches, a line at a time."""

from collections.abc import Iterator

from rich.cells import cell_len

from arena.store.reader import Store
from arena.store.selection import Selection, list_matches
from arena.views.tables.layout import pad


def match_lines(store: Store, selection: Selection) -> Iterator[str]:
    """A header and a line for each match; nothing at all if there is no match."""
    # Widths come from the store, not the matches, so that printing can start at once.
    names = max(map(cell_len, ["Winner", *store.bots().values()]))
    boards = max(map(cell_len, ["Board", *(board.label for board in store.boards().values())]))
    (last,) = store.db.execute("SELECT max(id) FROM matches").fetchone()
    ids = max(len(str(last)), 2)

    def line(id_: object, round_: object, board: str, *bots: str, end: str, moves: object) -> str:
        players = "  ".join(pad(bot, names) for bot in bots)
        return f"{id_:>{ids}}  {round_:>5}  {pad(board, boards)}  {players}  {end:<7}  {moves:>5}\n"

    for index, match in enumerate(list_matches(store, selection)):
        if index == 0:
            yield line("Id", "Round", "Board", "Black", "White", "Winner", end="End", moves="Moves")
        winner = {"black": match.black, "white": match.white, None: "(draw)"}[match.winner]
        players = (match.black, match.white, winner)
        yield line(match.id, match.round, match.board, *players, end=match.end, moves=match.length)
