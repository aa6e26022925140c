"""A list of moves as people paste it."""

import re
from collections.abc import Iterator

from arena.errors import InputError, quoted
from arena.games import Game, IllegalMoveError, State

_ASIDE = re.compile(r'\{[^{}]*\}|\[\w+\s+"(?:[^"\\]|\\.)*"\s*\]')  # PGN's comments and tags
_NUMBERING = re.compile(r"^\d+[.):…]+")
_NO_MOVE = re.compile(r"\d*|1-0|0-1|1/2-1/2|[-–—*.…]+")  # noqa: RUF001
_GIVING_UP = re.compile(r"\b(?:resign(?:s|ed)?|timeout)\W*(?:1-0|0-1)?\s*$", re.IGNORECASE)


def read_moves(game: Game, text: str) -> list[str]:
    """The legal moves that `text` spells. An error names the first wrong one and its rule."""
    state = game.new_state()
    for word in _GIVING_UP.sub("", _ASIDE.sub(" ", text)).split():
        for typed in _moves_in(word, state):
            try:
                state.push(state.parse_move(typed))
            except IllegalMoveError as error:
                place = f"move {len(state.history) + 1} ({state.turn}), {quoted(typed)}"
                raise InputError(f"{place}: {error}") from None
    return list(state.history)


def _moves_in(word: str, state: State) -> Iterator[str]:
    """Legality is asked first, since a game's own moves may look like numbering."""
    if state.is_legal(word):
        yield word
        return
    for piece in re.split("[,;|]", word):
        typed = _NUMBERING.sub("", piece.strip("[]\"'")).rstrip(".!?")
        typed = typed.replace("\N{MULTIPLICATION SIGN}", "x")
        if not _NO_MOVE.fullmatch(typed) or (typed.isdigit() and _moves_are_numbers(state)):
            yield typed


def _moves_are_numbers(state: State) -> bool:
    return any(move.isdigit() for move in state.game.new_state().legal_moves())
