"""Running totals of matches that come in any order, for the standings of a live view.

A report counts a whole frame at once, which is the quicker way to count once, but takes too long
to repeat after each match of a large run. So only the counting is done twice: both hand their
counts to `stats.standings`, which alone scores and ranks, and a test holds the two tables equal.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from arena.formats.summary import Summary
from arena.stats.ratings.outcomes import Ints, Tally
from arena.stats.ratings.rater import Rater
from arena.stats.standings import Standings, comparable, games_played, standings
from arena.store.reader import Board, Bye
from arena.store.repeats import marks
from arena.watch.mirror import Match


class _Outcome(NamedTuple):
    winner: int  # of a draw, Black
    loser: int
    drawn: bool
    board: int


@dataclass(slots=True)
class _Side:
    """One bot's results against one other."""

    wins: int = 0
    draws: int = 0
    losses: int = 0
    forfeits: int = 0
    pairings: int = 0


class Totals:
    """Adding a match costs the same however many there are. The standings cost what the field does.

    Repeats are as in `sources.py`: a match that was played out is rated once, and a forfeit
    unless all of its pair repeats matches with lower ids.
    """

    def __init__(self, rating: Mapping[str, Any]) -> None:
        """`rating` is that key of the settings."""
        self.played = self.forfeits = 0
        parameters = dict(rating)
        self._rates_forfeits = parameters.pop("forfeits", True)
        self._rater = Rater("trueskill", parameters)
        self._sides: dict[tuple[int, int], _Side] = defaultdict(_Side)
        self._pairings: set[tuple[int, int, int]] = set()
        self._played: set[_Outcome] = set()
        self._rated: Counter[_Outcome] = Counter()
        self._lowest: dict[int, int] = {}  # the id, by mark
        # By id, the matches that are no repeats so far: the pair, and the outcome if played out.
        self._originals: dict[int, tuple[int | None, _Outcome | None]] = {}
        self._originals_in: Counter[int] = Counter()  # by pair
        self._forfeits_in: dict[int, list[_Outcome]] = {}

    def add(self, match: Match) -> None:
        bots = (match.white, match.black) if match.winner == "white" else (match.black, match.white)
        outcome = _Outcome(*bots, match.winner is None, match.board)
        self._score(match, outcome)
        if match.forfeited and self._rates_forfeits:
            if match.pair is not None:
                self._forfeits_in.setdefault(match.pair, []).append(outcome)
            self._rated[outcome] += match.pair is None or self._originals_in[match.pair] > 0
        self._originals[match.id] = match.pair, None if match.forfeited else outcome
        self._count_original(*self._originals[match.id], 1)
        setting = match.board, match.black, match.white, match.end, match.winner
        for mark in map(hash, marks(setting, match.digest, match.continuation)):
            lowest, repeat = sorted((self._lowest.get(mark, match.id), match.id))
            self._lowest[mark] = lowest
            if repeat != lowest and repeat in self._originals:
                self._count_original(*self._originals.pop(repeat), -1)

    def standings(
        self,
        bots: Mapping[int, str],
        boards: Mapping[int, Board],
        byes: Iterable[Bye],
        summary: Summary,
    ) -> Standings:
        """As in a report's `Section`. `bots` and `boards` are by the store's ids."""
        places = {bot: place for place, bot in enumerate(bots)}
        rows = [
            (places[bot], places[other], s.wins, s.draws, s.losses, s.forfeits, s.pairings)
            for (bot, other), s in self._sides.items()
        ]
        columns = ["bot", "opponent", "wins", "draws", "losses", "forfeits", "pairings"]
        sides = pd.DataFrame(np.array(rows, np.int64).reshape(-1, len(columns)), columns=columns)
        for column in ("bot", "opponent"):
            sides[column] = pd.Categorical.from_codes(sides[column], pd.Index(bots.values()))
        sides["points"] = sides["wins"] + sides["draws"] / 2
        names = [board.game for board in boards.values()]
        game_of = {key: names.index(board.game) for key, board in boards.items()}

        def who_played_what(outcomes: Iterable[_Outcome]) -> tuple[int, Ints, Ints, Ints]:
            rows = [(places[o.winner], places[o.loser], game_of[o.board]) for o in outcomes]
            first, second, game = np.array(rows, np.int64).reshape(-1, 3).T
            return len(bots), first, second, game

        outcomes = +self._rated
        counts: Counter[tuple[int, int, bool]] = Counter()
        for outcome in compress(outcomes, comparable(*who_played_what(outcomes))):
            counts[places[outcome.winner], places[outcome.loser], outcome.drawn] += outcomes[
                outcome
            ]
        rated = sorted((*result, count) for result, count in counts.items())
        winner, loser, drawn, count = np.array(rated, np.int64).reshape(-1, 4).T
        tally = Tally(len(bots), winner, loser, drawn > 0, count)
        games = games_played(*who_played_what(self._played))
        fit = self._rater.fit_tally(tally)
        return standings(sides, games, fit, tally.groups, byes, summary.ranked_by, summary.places)

    def _score(self, match: Match, outcome: _Outcome) -> None:
        self.played += 1
        self._played.add(outcome)
        self.forfeits += match.forfeited
        winner = self._sides[outcome.winner, outcome.loser]
        loser = self._sides[outcome.loser, outcome.winner]
        if outcome.drawn:
            winner.draws += 1
            loser.draws += 1
        else:
            winner.wins += 1
            loser.losses += 1
            loser.forfeits += match.forfeited
        pairing = match.round, min(match.black, match.white), max(match.black, match.white)
        if pairing not in self._pairings:
            self._pairings.add(pairing)
            winner.pairings += 1
            loser.pairings += 1

    def _count_original(self, pair: int | None, played: _Outcome | None, change: int) -> None:
        """A pair's forfeits are rated while it has a match that is no repeat."""
        if played:
            self._rated[played] += change
        if pair is None:
            return
        had = self._originals_in[pair] > 0
        self._originals_in[pair] += change
        if had != (self._originals_in[pair] > 0):
            for outcome in self._forfeits_in.get(pair, ()):
                self._rated[outcome] += change
