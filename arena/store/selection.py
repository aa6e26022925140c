"""Picking out some of a store's boards and matches."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

from arena.errors import InputError, did_you_mean, quoted
from arena.specs import split_spec
from arena.store.reader import Board, Store

_WINNER = "CASE winner WHEN 'black' THEN black WHEN 'white' THEN white END"
_LOSER = "CASE winner WHEN 'black' THEN white WHEN 'white' THEN black END"


@dataclass(frozen=True)
class Selection:
    """Conditions that must all hold; None is no condition."""

    bot: str | None = None
    winner: str | None = None
    loser: str | None = None
    end: str | None = None
    game: str | None = None
    size: int | None = None


class Listed(NamedTuple):
    id: int
    round: int
    board: str
    black: str
    white: str
    winner: str | None  # a colour
    end: str
    length: int


def select_boards(boards: Iterable[Board], game: str | None, size: int | None) -> list[Board]:
    """`game` is a name, which options may follow, or a board's label. Refuses to select none."""
    boards = list(boards)
    chosen = [board for board in boards if size in (None, board.size) and _is_of(board, game)]
    if not chosen and (game is not None or size is not None):
        asked = [f"game {quoted(game)}"] if game is not None else []
        asked += [f"size {size}"] if size is not None else []
        known = ", ".join(board.label for board in boards) or "none"
        raise InputError(f"the results have no board of {' and '.join(asked)}; they have {known}")
    return chosen


def list_matches(store: Store, selection: Selection) -> Iterator[Listed]:
    """In order of id, one in memory at a time. A name that the store lacks is refused at once."""
    boards, bots = store.boards(), store.bots()
    chosen = select_boards(boards.values(), selection.game, selection.size)
    conditions = [f"board IN ({', '.join(str(k) for k, b in boards.items() if b in chosen)})"]
    for test, name in (
        ("{} IN (black, white)", selection.bot),
        (f"{_WINNER} = {{}}", selection.winner),
        (f"{_LOSER} = {{}}", selection.loser),
    ):
        if name is not None:
            conditions.append(test.format(_bot_id(store, name)))
    rows = store.db.execute(
        'SELECT id, round, board, black, white, winner, "end", length FROM matches '
        f'WHERE {" AND ".join(conditions)} AND "end" = coalesce(?, "end") ORDER BY id',
        (selection.end,),
    )
    return (
        Listed(id_, round_, boards[board].label, bots[black], bots[white], *rest)
        for id_, round_, board, black, white, *rest in rows
    )


def _is_of(board: Board, game: str | None) -> bool:
    if game is None or game.lower() == board.label.lower():
        return True
    name, options = split_spec(game)
    facts = board.options | {"size": board.size}
    return name.lower() == board.game.lower() and options.items() <= facts.items()


def _bot_id(store: Store, name: str) -> int:
    bots = store.bots()
    keys = {known: key for key, known in bots.items()}
    for spelling in (name, normalize("NFC", name), normalize("NFD", name)):
        if spelling in keys:
            return keys[spelling]
    if why := (store.meta("skipped") or {}).get(name):
        raise InputError(f"{quoted(name)} was skipped, and has no matches: it {why}")
    hint = did_you_mean(name, bots.values())
    raise InputError(f"the results have no bot called {quoted(name)}{hint}")
