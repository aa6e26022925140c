"""How many matches `openings: balanced` saves an SPRT, against `auto`.

`python benchmarks/openings.py [CASE]` takes about six minutes. Two bots that do fixed work play
the same number of pairs under each kind of opening, so the figures are the same on any machine,
apart from the judge's time. The pairs that an SPRT needs go as the variance of their scores over
the squared distance of the mean from one half. The interval is a bootstrap over the pairs.

Where there is a saving, `unjudged` is a control: the first of the judge's candidates, whatever it
is like. An opening that Black wins with a chance p tells 4p(1 - p) as much as an even one, so the
champion's estimates of p show about the most that a judge could save.

The exit status is 1 if a fifth is surely saved in every case, since an SPRT's default should then
be `balanced`.
"""

import sys
from time import process_time
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena import Bot, Clock, Color, Game, State, load_bot, load_game
from arena.config.openings import CANDIDATES, choose_opening
from arena.players.notes import take_note

Scores = NDArray[np.float64]


class Case(NamedTuple):
    game: Game
    bots: tuple[str, str]
    pairs: int
    repeats: bool  # the bots play alike from a transposed opening, and an SPRT skips such a pair


CHAMPIONS = "champion(iterations=32, memory=16MB)", "champion(iterations=14, memory=16MB)"
SAMPLERS = "mcts(iterations=24)", "mcts(iterations=8)"
CASES = {
    "swarm-mcts": Case(load_game("swarm", 3), SAMPLERS, 2500, False),
    "swarm-champion": Case(load_game("swarm", 3), CHAMPIONS, 4000, True),
    "cilchefor-champion": Case(load_game("cilchefor", 5), CHAMPIONS, 2000, True),
}
ASSESSOR, ASSESSED = "champion(iterations=1000, memory=16MB)", 200
WORTH_A_DEFAULT = 0.2


def starts(kind: str, case: Case) -> list[State]:
    found = {}
    for nth in range(case.pairs):
        setting, number = ("auto", nth * CANDIDATES + 1) if kind == "unjudged" else (kind, nth)
        state = case.game.new_state()
        for move in choose_opening(setting, case.game, 0, number):
            state.push(move)
        found[state.key() if case.repeats else nth] = state
    return list(found.values())


def black_score(start: State, black: Bot, white: Bot) -> float:
    state = start.copy()
    while not state.is_over():
        bot = black if state.turn is Color.BLACK else white
        state.push(bot.choose_move(state, Clock(60)))
    return {Color.BLACK: 1, None: 0.5, Color.WHITE: 0}[state.winner()]


def pair_scores(states: list[State], case: Case) -> Scores:
    strong, weak = (load_bot(spec, seed=seed) for seed, spec in enumerate(case.bots))
    return np.array(
        [(black_score(s, strong, weak) + 1 - black_score(s, weak, strong)) / 2 for s in states]
    )


def cost(scores: Scores) -> float:
    """In proportion to the distinct pairs that an SPRT needs."""
    return float(scores.var() / (scores.mean() - 0.5) ** 2)


def chances(states: list[State]) -> Scores:
    """The mover's, in a sample of the positions."""
    bot, values = load_bot(ASSESSOR), []
    for state in states[:: max(1, len(states) // ASSESSED)]:
        bot.choose_move(state.copy(), Clock(60))
        note = take_note(bot)
        assert note is not None
        values.append(note.value)
    return np.array(values)


def measure(kind: str, case: Case) -> Scores:
    began = process_time()
    states = starts(kind, case)
    each = (process_time() - began) / case.pairs
    scores, p = pair_scores(states, case), chances(states)
    print(
        f"  {kind:8} {len(scores):,} distinct pairs, score {scores.mean():.1%}, variance "
        f"{scores.var():.4f}; {each * 1000:.2f} ms to choose an opening; the champion puts "
        f"{np.mean(abs(p - 0.5) <= 0.1):.0%} of them between 40% and 60%, and their "
        f"unevenness costs {1 - np.mean(4 * p * (1 - p)):.1%}",
        flush=True,
    )
    return scores


def least_saving(kind: str, scores: Scores, auto: Scores) -> float:
    """Of the matches played, which include the repeats."""
    rng = np.random.default_rng(0)
    resampled = [
        cost(rng.choice(scores, len(scores))) / cost(rng.choice(auto, len(auto)))
        for _ in range(2000)
    ]
    ratios = np.array([cost(scores) / cost(auto), *np.quantile(resampled, [0.975, 0.025])])
    for what, repeats in ("distinct pairs", 1.0), ("matches", len(auto) / len(scores)):
        saved, least, most = 1 - ratios * repeats
        print(f"  {kind} saves {saved:+.0%} of the {what} (95%: {least:+.0%} to {most:+.0%})")
    return float(least)


if __name__ == "__main__":
    savings = []
    for case in (CASES[name] for name in sys.argv[1:] or CASES):
        print(f"{case.game}: {' against '.join(case.bots)}")
        auto = measure("auto", case)
        savings.append(least_saving("balanced", measure("balanced", case), auto))
        if savings[-1] > 0:
            least_saving("unjudged", measure("unjudged", case), auto)
    sys.exit(min(savings) >= WORTH_A_DEFAULT)
