"""Rating a frame of matches by one of the methods, at its end or along the way."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from trueskill import TrueSkill

from arena.errors import InputError, did_you_mean
from arena.stats import LADDER_ELO, METHODS
from arena.stats.ratings.batch import fit_elo, fit_trueskill
from arena.stats.ratings.online import OnlineRatings
from arena.stats.ratings.outcomes import Fit, Outcomes, Tally

MAX_BOTS = 4000  # a fit holds a few matrices with a row and a column for each
MOST_CHECKPOINTS, FEWEST_CHECKPOINTS = 50, 8
HISTORY_EFFORT = 10_000_000  # checkpoints times the square of the number of bots

Fits = Callable[[Outcomes, Sequence[int]], Iterator[Fit]]  # a fit for each checkpoint


@dataclass(frozen=True)
class Rater:
    """A method, with the `rating:` settings of a tournament file."""

    method: str
    parameters: Mapping[str, float]

    def __post_init__(self) -> None:
        if self.method not in (*METHODS, LADDER_ELO):
            hint = did_you_mean(self.method, METHODS)
            raise InputError(f"no rating method is called {self.method!r}{hint}")

    def fit(self, outcomes: Outcomes) -> Fit:
        return next(self.fits(outcomes, [len(outcomes)]))

    def fit_tally(self, tally: Tally) -> Fit:
        """Without the order of the matches, which only the method `online` needs."""
        return fit_elo(tally) if self.method == "elo" else fit_trueskill(tally, self._env(tally))

    def history(
        self, outcomes: Outcomes, bots: Sequence[str], fits: Fits | None = None
    ) -> pd.DataFrame:
        """The ratings at evenly spaced checkpoints, of the bots that had played by then."""
        columns = ["matches", "bot", "mu", "low", "high"]
        checkpoints = _checkpoints(outcomes)
        ratings = [(fit.mu, fit.margin) for fit in (fits or self.fits)(outcomes, checkpoints)]
        if not ratings:
            return pd.DataFrame(columns=columns)
        mu, margin = np.concatenate(ratings, axis=1)
        debut = np.full(len(bots), len(outcomes))  # the matches before each bot's first
        for side in (outcomes.winner, outcomes.loser):
            np.minimum.at(debut, side, np.arange(len(outcomes)))
        played = np.repeat(checkpoints, len(bots))
        values = (played, [*bots] * len(checkpoints), mu, mu - margin, mu + margin)
        table = pd.DataFrame(dict(zip(columns, values, strict=True)))
        return table[np.tile(debut, len(checkpoints)) < played].reset_index(drop=True)

    def fits(self, outcomes: Outcomes, checkpoints: Sequence[int]) -> Iterator[Fit]:
        if outcomes.bots > MAX_BOTS:
            raise InputError(
                f"{outcomes.bots:,} bots are too many to rate; {MAX_BOTS:,} is the most"
            )
        online = OnlineRatings(outcomes.bots, self._env(outcomes.tally()))
        spans = pairwise([0, *checkpoints])
        for (start, stop), tally in zip(spans, outcomes.tallies(checkpoints), strict=True):
            fit = self.fit_tally(tally)
            yield online.play(outcomes[start:stop], fit) if self.method == "online" else fit

    def _env(self, tally: Tally) -> TrueSkill:
        draw_probability = int(tally.count[tally.drawn].sum()) / (int(tally.count.sum()) + 1)
        given = {name: value for name, value in self.parameters.items() if value is not None}
        return TrueSkill(**given, tau=0, draw_probability=draw_probability)


def outcomes_of(matches: pd.DataFrame) -> Outcomes:
    """Bots are numbered as in the categories of the columns `black` and `white`."""
    black, white = (matches[side].cat.codes.to_numpy(np.int64) for side in ("black", "white"))
    white_won = (matches["winner"] == "white").to_numpy()
    return Outcomes(
        bots=len(matches["black"].cat.categories),
        winner=np.where(white_won, white, black),
        loser=np.where(white_won, black, white),
        drawn=matches["winner"].isna().to_numpy(),
        repeat=matches["repeat"].to_numpy(bool),
    )


def _checkpoints(outcomes: Outcomes) -> list[int]:
    affordable = max(HISTORY_EFFORT // (outcomes.bots**2 + 1), FEWEST_CHECKPOINTS)
    # Whole pairs, or a game that favours one colour would draw a saw.
    pairs = (len(outcomes) + 1) // 2
    count = min(MOST_CHECKPOINTS, affordable, pairs)
    return [min(2 * (pairs * step // count), len(outcomes)) for step in range(1, count + 1)]
