"""A list of matches, a line at a time."""

from collections.abc import Iterable, Iterator

from rich.cells import cell_len

from arena.report.layout import pad
from arena.store.reader import Board
from arena.store.selection import Listed


def match_lines(
    matches: Iterable[Listed], bots: Iterable[str], boards: Iterable[Board], last_id: int | None
) -> Iterator[str]:
    """A header and a line for each match; nothing at all if there is no match.

    The other arguments give the columns' widths, so that printing can start at once.
    """
    names = max(map(cell_len, ["Winner", *bots]))
    labels = max(map(cell_len, ["Board", *(board.label for board in boards)]))
    ids = max(len(str(last_id)), 2)

    def line(id_: object, round_: object, board: str, *bots: str, end: str, moves: object) -> str:
        players = "  ".join(pad(bot, names) for bot in bots)
        return f"{id_:>{ids}}  {round_:>5}  {pad(board, labels)}  {players}  {end:<7}  {moves:>5}\n"

    for index, match in enumerate(matches):
        if index == 0:
            yield line("Id", "Round", "Board", "Black", "White", "Winner", end="End", moves="Moves")
        winner = {"black": match.black, "white": match.white, None: "(draw)"}[match.winner]
        players = (match.black, match.white, winner)
        yield line(match.id, match.round, match.board, *players, end=match.end, moves=match.length)
