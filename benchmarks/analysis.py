"""How well the default judge's chances predict who wins.

`python benchmarks/analysis.py [MATCHES]` takes about a minute and a half. Equal bots play from
random openings, and the judge gets 50 ms for one position from each third of every match. It sees
nothing of the moves that followed. The exit status is 1 if it does no better than the baseline,
which always says Black's share of the wins.
"""

import sys
from dataclasses import dataclass
from random import Random
from statistics import fmean

from arena import Clock, Color, Game, State, load_bot, load_game
from arena.analysis.judge import Judge
from arena.analysis.summary import PHASES
from arena.players.built_in import strongest_bot
from arena.players.lookup import find_bot
from arena.players.process.cache import ProcessCache

BOARDS = [load_game("swarm", 3), load_game("cilchefor", 5)]
PLAYERS = ["champion(iterations=200)", "mcts(iterations=50)"]
OPENING = 4
BINS = 5


@dataclass(frozen=True)
class Forecast:
    phase: str
    chance: float  # Black's
    won: bool


def play(game: Game, spec: str, seed: int) -> State:
    state, rng = game.new_state(), Random(seed)
    bots = {color: load_bot(spec, seed=rng.getrandbits(30)) for color in Color}
    while not state.is_over():
        if len(state.history) < OPENING:
            state.push(state.random_move(rng))
        else:
            state.push(bots[state.turn].choose_move(state.copy(), Clock(60)))
    return state


def forecasts(game: Game, spec: str, matches: int) -> list[Forecast]:
    judge, rng, found = Judge(find_bot(strongest_bot(game)), 0.05), Random(0), []
    with ProcessCache() as cache:
        for seed in range(matches):
            end, state = play(game, spec, seed), game.new_state()
            choices: dict[str, list[State]] = {phase: [] for phase in PHASES}
            for played, move in enumerate(end.history):
                if len(state.legal_moves()) > 1:
                    choices[PHASES[len(PHASES) * played // len(end.history)]].append(state)
                state = state.child(move)
            for phase, states in choices.items():
                chance = judge.ask(rng.choice(states), False, cache).black
                assert chance is not None
                found.append(Forecast(phase, chance, end.winner() is Color.BLACK))
    return found


def brier(some: list[Forecast]) -> float:
    return fmean((each.chance - each.won) ** 2 for each in some)


def report(found: list[Forecast]) -> bool:
    share = fmean(each.won for each in found)
    baseline = share * (1 - share)
    thirds = (f"{p} {brier([each for each in found if each.phase == p]):.3f}" for p in PHASES)
    print(f"  Brier score {brier(found):.3f} ({', '.join(thirds)}); baseline {baseline:.3f}")
    for number in range(BINS):
        if some := [each for each in found if min(int(each.chance * BINS), BINS - 1) == number]:
            said, won = fmean(each.chance for each in some), fmean(each.won for each in some)
            print(f"  said {said:4.0%}, won {won:4.0%} of {len(some):3} positions", flush=True)
    return brier(found) < baseline


if __name__ == "__main__":
    matches = int(sys.argv[1]) if sys.argv[1:] else 100
    met = []
    for game in BOARDS:
        for spec in PLAYERS:
            print(f"{game}, {matches} matches of {spec} against itself")
            met.append(report(forecasts(game, spec, matches)))
    sys.exit(not all(met))
