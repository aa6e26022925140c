"""How many matches `openings: balanced` saves an SPRT, against `auto`.

`python benchmarks/openings.py [BOARD]` takes about three minutes. Two bots that do fixed work play
the same number of pairs under each kind of opening, so the figures are the same on any machine,
apart from the judge's time. The matches that an SPRT needs go as the variance of the pairs' scores
over the squared distance of their mean from one half. The interval is a bootstrap over the pairs.
These bots repeat a pair whose opening transposes into an earlier one, which wastes its matches.

An opening that Black wins with a chance p tells 4p(1 - p) as much as an even one. The champion's
estimates of p for the `auto` openings therefore show the most that any judge could save.

The exit status is 1 if a fifth is surely saved on every board, since an SPRT's default should then
be `balanced`.
"""

import sys
from time import process_time

import numpy as np
from numpy.typing import NDArray

from arena import Bot, Clock, Color, Game, State, load_bot, load_game
from arena.config.openings import choose_opening
from arena.players.notes import take_note

BOARDS = {
    "swarm-3": (load_game("swarm", 3), 4000),
    "cilchefor-5": (load_game("cilchefor", 5), 2000),
}
STRONG, WEAK = "champion(iterations=32, memory=16MB)", "champion(iterations=14, memory=16MB)"
ASSESSOR, ASSESSED = "champion(iterations=1000, memory=16MB)", 200
WORTH_A_DEFAULT = 0.2

Scores = NDArray[np.float64]


def starts(kind: str, game: Game, pairs: int) -> list[State]:
    """Without transpositions, since an SPRT does not count a repeated pair."""
    found = {}
    for nth in range(pairs):
        state = game.new_state()
        for move in choose_opening(kind, game, 0, nth):
            state.push(move)
        found[state.key()] = state
    return list(found.values())


def black_score(start: State, black: Bot, white: Bot) -> float:
    state = start.copy()
    while not state.is_over():
        bot = black if state.turn is Color.BLACK else white
        state.push(bot.choose_move(state, Clock(60)))
    return {Color.BLACK: 1, None: 0.5, Color.WHITE: 0}[state.winner()]


def pair_scores(states: list[State]) -> Scores:
    strong, weak = load_bot(STRONG), load_bot(WEAK)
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


def least_saving(game: Game, pairs: int) -> float:
    print(f"{game}: {STRONG} against {WEAK}")
    samples = []
    for kind in ("auto", "balanced"):
        began = process_time()
        states = starts(kind, game, pairs)
        each = (process_time() - began) / pairs
        samples.append(scores := pair_scores(states))
        p = chances(states)
        print(
            f"  {kind:8} {len(scores):,} pairs, score {scores.mean():.1%}, variance "
            f"{scores.var():.4f}; {each * 1000:.2f} ms to choose an opening; the champion puts "
            f"{np.mean(abs(p - 0.5) <= 0.1):.0%} of them between 40% and 60%, and their "
            f"unevenness costs {1 - np.mean(4 * p * (1 - p)):.1%}",
            flush=True,
        )
    rng, (auto, balanced) = np.random.default_rng(0), samples
    resampled = [
        1 - cost(rng.choice(balanced, len(balanced))) / cost(rng.choice(auto, len(auto)))
        for _ in range(2000)
    ]
    low, high = np.quantile(resampled, [0.025, 0.975])
    saved = 1 - cost(balanced) / cost(auto)
    for what, repeats in ("distinct pairs", 1.0), ("matches", len(auto) / len(balanced)):
        best, least, most = (1 - (1 - each) * repeats for each in (saved, low, high))
        print(f"  balanced saves {best:+.0%} of the {what} (95%: {least:+.0%} to {most:+.0%})")
    return float(least)


if __name__ == "__main__":
    savings = [least_saving(*BOARDS[name]) for name in sys.argv[1:] or BOARDS]
    sys.exit(min(savings) >= WORTH_A_DEFAULT)
