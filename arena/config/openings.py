"""The moves that a pair of matches starts from: random, balanced, listed, or read from a book."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from random import Random

from arena.config.yaml_file import read_text_file
from arena.errors import InputError, error_prefix, quoted
from arena.games import Color, Game, State
from arena.games.state import MAX_MOVES
from arena.match.move_text import read_moves
from arena.seeds import derive

Openings = str | int | list[list[str]]  # "auto", "balanced", "none", so many moves, or a list

# The playouts that each candidate gets in each heat, after which the less even half drop out.
# The work is fixed and seeded, so that every machine and every resumed run chooses alike.
_HEATS = (16, 16, 32)
CANDIDATES = 2 ** len(_HEATS)


def choose_opening(openings: Openings, game: Game, seed: int, nth: int) -> tuple[str, ...]:
    """The opening of two bots' `nth` pair on a board, from 0. `seed` is theirs for that board."""
    if isinstance(openings, list):
        return spell_opening(game, openings[nth % len(openings)])
    if openings == "none":
        return ()
    if openings == "balanced":
        return _balanced(game, seed, nth).history
    return _numbered(game, seed, nth, openings if isinstance(openings, int) else None).history


def spell_opening(game: Game, typed: Sequence[str]) -> tuple[str, ...]:
    state = game.new_state()
    name = " ".join(typed)
    for number, move in enumerate(typed, 1):
        try:
            state.push(state.parse_move(move))
        except InputError as error:
            raise InputError(
                f"the opening {name!r} fails on {game}: move {number}: {error}"
            ) from None
    if state.is_over():
        raise InputError(f"the opening {name!r} ends the game on {game}")
    return state.history


def _balanced(game: Game, seed: int, nth: int) -> State:
    """The most even of some numbered openings, which are no other pair's candidates.

    The measure is the wins of the side that has fewer, so a dead draw does not count as even.
    """
    rng, first = Random(derive(seed, "judge", nth)), nth * CANDIDATES + 1
    field: list[tuple[State, Counter[Color | None]]] = [
        (_numbered(game, seed, first + place, None), Counter()) for place in range(CANDIDATES)
    ]
    for playouts in _HEATS:
        for state, wins in field:
            if (more := _playouts(state, playouts, rng)) is None:
                return field[0][0]
            wins.update(more)
        field.sort(key=lambda entry: -min(entry[1][color] for color in Color))
        del field[len(field) // 2 :]
    return field[0][0]


def _playouts(start: State, count: int, rng: Random) -> Counter[Color | None] | None:
    """None if one is longer than a match may be. The default `playout` would never give up."""
    if type(start).playout is not State.playout:
        return start.playouts(count, rng)
    wins: Counter[Color | None] = Counter()
    for _ in range(count):
        state = start.copy()
        while state.winner() is None and (moves := state.legal_moves()):
            if len(state.history) >= MAX_MOVES:
                return None
            state.push(rng.choice(moves))
        wins[state.winner()] += 1
    return wins


def _numbered(game: Game, seed: int, number: int, length: int | None) -> State:
    """Read `number` as digits, each of which picks from the shuffled legal moves.

    So different numbers give different openings, with no list of those already used. Without a
    `length` the digits count from 1, which numbers all short openings before any longer one.
    """
    state = game.new_state()
    while number if length is None else len(state.history) < length:
        moves = state.legal_moves()
        number, digit = divmod(number - (length is None), len(moves))
        state.push(moves[_shuffled(len(moves), seed, state.history)[digit]])
        if state.is_over():
            state.pop()  # a tiny game: leave the bots something to play
            break
    return state


@lru_cache(maxsize=1024)  # the pairs of two bots go through the same few positions
def _shuffled(count: int, seed: int, history: tuple[str, ...]) -> Sequence[int]:
    order = list(range(count))
    Random(derive(seed, *history)).shuffle(order)
    return order


def read_book(path: Path, boards: Sequence[Game]) -> list[list[str]]:
    """Each line must be playable on every board. Blank lines and comments are passed over."""
    openings = []
    for number, line in enumerate(read_text_file(path, "an opening book").splitlines(), 1):
        # Files that were joined bring their byte-order marks along.
        text = line.replace("\ufeff", "").replace("\x1a", "").partition("#")[0]
        with error_prefix(f"{path}, line {number}"):
            spellings = [_opening(board, text) for board in boards]
        if spellings[0]:
            openings.append(list(spellings[0]))
    if not openings:
        raise InputError(f"{path} holds no opening; write one opening on each line, such as: a1 b2")
    return openings


def _opening(board: Game, text: str) -> tuple[str, ...]:
    with error_prefix(f"{quoted(text.strip())} fails on {board}"):
        state = read_moves(board, text)
        if state.is_over():
            raise InputError("it ends the game")
    return state.history
