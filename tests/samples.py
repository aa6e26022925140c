"""Records and results folders made without playing a tournament."""

import random
from dataclasses import replace

from arena import Color, load_game
from arena.games.state import plain_score
from arena.match.record import End, Record
from arena.seeds import derive
from arena.store.writer import write_store


def fingerprints(black, white):
    return {"black": f"{derive(black):x}", "white": f"{derive(white):x}"}


def random_record(id=1, black="ann", white="bob", game=None, seed=0, **changes):
    """A legal match of random moves. `changes` replace fields without regard to the rules."""
    game = game or load_game("swarm")
    state, rng = game.new_state(), random.Random(f"{seed} {id}")
    while not state.is_over():
        state.push(state.random_move(rng))
    record = Record(
        id=id,
        pair=(id + 1) // 2,
        round=1,
        game=game.name,
        size=game.size,
        options=game.options,
        black=black,
        white=white,
        seed=seed,
        opening=0,
        time={"black": "100ms", "white": "100ms"},
        fingerprint=fingerprints(black, white),
        moves=state.history,
        seconds=tuple(round(rng.uniform(0.05, 0.1), 4) for _ in state.history),
        winner=state.winner(),
        end=End.RULES,
        score={color.value: plain_score(state.score(color)) for color in Color},
        detail="",
    )
    return replace(record, **changes)


def save_results(folder, records, **settings):
    with write_store(folder) as store, store.transaction():
        store.set_meta("settings", {"name": folder.name, "format": "round-robin", **settings})
        store.add(records)
    return folder
