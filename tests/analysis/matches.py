"""Matches to analyse."""

from dataclasses import replace

from arena import Color, load_bot, play_match
from arena.games.state import plain_score
from arena.match.record import End, Record


def record_of(state, **fields):
    """An unfinished match is resigned by the side to move."""
    game, over = state.game, state.is_over()
    record = Record(
        id=1,
        pair=None,
        round=1,
        black="ada",
        white="bob",
        seed=0,
        game=game.name,
        size=game.size,
        options=game.options,
        opening=0,
        time=None,
        fingerprint=None,
        detail="",
        moves=state.history,
        seconds=(None,) * len(state.history),
        winner=state.winner() if over else state.turn.opponent,
        end=End.RULES if over else End.RESIGN,
        score={color.value: plain_score(state.score(color)) for color in Color},
    )
    return replace(record, **fields)


def played(game, seed, black="mcts(iterations=20)", white="mcts(iterations=20)"):
    return play_match(load_bot(black), load_bot(white), game, seed=seed, time=20)
