"""The figures of a balance study. Each is worked out once, here, and views only word it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import isfinite, isnan
from typing import Any

import pandas as pd

from arena.balance.settings import Level, Start, Study
from arena.stats.fairness import Interval, elo_of, score_of
from arena.stats.summaries import CAUSES


@dataclass(frozen=True)
class Sample:
    """Some matches, of which only the distinct ones count."""

    matches: int
    distinct: int
    score: Interval
    draws: float  # a share; NaN if there is no match


@dataclass(frozen=True)
class LevelResult:
    level: Level
    own: Sample  # Black's, in self-play
    length: float
    swaps: float  # the share of matches, or NaN if White had no choice
    step: Interval | None  # its score against the level below
    elo: Interval | None


@dataclass(frozen=True)
class FirstMoveResult:
    moves: list[str]
    forced: Sample
    black: Interval  # if White does not swap
    swapped: Interval  # Black's score if White does

    @property
    def with_swap(self) -> Interval:
        """White takes the better side, so unless the solver says so, Black has a half at most."""
        a, b = self.black, self.swapped
        high = min(a.high, b.high, 1.0 if a.exact else 0.5)
        return Interval(min(a.value, b.value), min(a.low, b.low), high)

    @property
    def swap_it(self) -> bool | None:
        if self.black.exact or self.black.apart_from(self.swapped):
            return self.swapped.value < self.black.value
        return None


@dataclass(frozen=True)
class Findings:
    """Of one board. Forfeits and repeats count in none of its figures."""

    board: str
    start: Start
    levels: list[LevelResult]
    top: LevelResult  # the highest whose self-play starts from the empty board
    skill: Interval  # the higher level's score, over the steps that agree
    first_moves: list[FirstMoveResult]  # the best for Black first, and the unknown last
    forfeits: Counter[str]  # by bot

    @property
    def solved(self) -> bool:
        return self.start.solved is not None

    @property
    def black(self) -> Interval:
        """The headline."""
        solved = self.start.solved
        return self.top.own.score if solved is None else Interval.exactly(solved)

    @property
    def most_even(self) -> FirstMoveResult:
        return min(self.first_moves, key=lambda first: _best_first(first.with_swap))

    @property
    def with_swap(self) -> Interval:
        return self.black if self.solved else self.most_even.with_swap


def measure(study: Study, matches: pd.DataFrame) -> list[Findings]:
    """`matches` are as in `Report`, with the `group` of first moves that each was forced into."""
    points = matches["winner"].astype(object).map({"black": 1.0, "white": 0.0}).fillna(0.5)
    matches = matches.astype({"black": str, "white": str}).assign(points=points.astype(float))
    return [_board(study, board, matches[matches["board"] == board]) for board in study.starts]


def _board(study: Study, board: str, matches: pd.DataFrame) -> Findings:
    """A claim about one of many boards, steps or first moves allows for how many there are."""
    start, boards = study.starts[board], len(study.starts)
    lost = matches[matches["end"].isin(CAUSES)]
    played = _repeats_by_series(matches.drop(index=lost.index))
    free, forced = played[played["group"].isna()], played[played["group"].notna()]
    if start.swap:  # after a swap it is White who has the first move's side
        forced = _turned(forced, forced["swapped"])
    rows = dict(iter(forced.groupby("group")))
    first_moves = [
        _first_move(start, moves, rows.get(at, forced[:0]), boards * len(start.first_moves))
        for at, moves in enumerate(start.first_moves)
    ]
    steps, levels, agreeing = {}, [], [free[:0]]
    for below, level in pairwise(study.levels):
        met = _between(free, level.name, below.name)
        met = _turned(met, met["black"] != level.name)
        steps[level] = _sample(met, boards * (len(study.levels) - 1))
        if steps[level].score.side >= 0:
            agreeing.append(met)
    for level in study.levels:
        own = _between(free, level.name, level.twin)
        levels.append(_level(level, own, steps.get(level), start.swap, boards))
    return Findings(
        board=board,
        start=start,
        levels=levels,
        top=levels[study.levels.index(study.varied)],
        skill=_sample(pd.concat(agreeing), boards).score,
        first_moves=sorted(first_moves, key=lambda first: _best_first(first.black)),
        forfeits=Counter(lost["white"].where(lost["winner"] == "black", lost["black"])),
    )


def _repeats_by_series(matches: pd.DataFrame) -> pd.DataFrame:
    """A line that was played both freely and after a forced first move counts once for each."""
    lines = matches.assign(**{side: matches[side].str.rstrip("'") for side in ("black", "white")})
    line = ["black", "white", "digest"]
    never_new = lines.groupby(line)["repeat"].transform("all")
    return matches.assign(repeat=never_new | lines.duplicated([*line, "group"]))


def _level(
    level: Level, own: pd.DataFrame, step: Sample | None, swap: bool, among: int
) -> LevelResult:
    new = own[~own["repeat"]]
    swaps = new["swapped"][(new["opening"] == 0) & swap].mean()
    elo = elo_of(step.score, step.distinct) if step and step.distinct else None
    return LevelResult(
        level, _sample(own, among), new["length"].mean(), swaps, step.score if step else None, elo
    )


def _first_move(start: Start, moves: list[str], own: pd.DataFrame, among: int) -> FirstMoveResult:
    forced = _sample(own, among)
    solved, *others = (start.solved_moves.get(move) for move in moves)
    if len(own) and ((own["length"] == 1) & (own["end"] == "rules")).all():
        solved, others = [own["points"].mean()] * 2, []  # no bot had a say
    if solved and all(other == solved for other in others):
        return FirstMoveResult(moves, forced, *map(Interval.exactly, map(float, solved)))
    score = forced.score
    other_side = Interval(1 - score.value, 1 - score.high, 1 - score.low)
    return FirstMoveResult(moves, forced, score, other_side)


def _sample(matches: pd.DataFrame, among: int) -> Sample:
    points = matches["points"][~matches["repeat"]]
    score = score_of(float(points.sum()), len(points), among)
    return Sample(len(matches), len(points), score, (points == 0.5).mean())


def _between(matches: pd.DataFrame, *bots: str) -> pd.DataFrame:
    return matches[matches["black"].isin(bots) & matches["white"].isin(bots)]


def _turned(matches: pd.DataFrame, which: "pd.Series[bool]") -> pd.DataFrame:
    return matches.assign(points=matches["points"].mask(which, 1 - matches["points"]))


def _best_first(score: Interval) -> float:
    return 1 if isnan(score.value) else -score.value


def fields_of(findings: Sequence[Findings]) -> dict[str, Any]:
    """docs/balance.md lists the keys."""
    return {
        "levels": [_level_fields(found, each) for found in findings for each in found.levels],
        "first_moves": [
            {
                "board": found.board,
                "moves": each.moves,
                **_sample_fields(each.forced),
                **_score_fields(each.black),
                "favours": {1: "black", -1: "white"}.get(each.black.side),
                "swap": each.swap_it if found.start.swap else None,
            }
            for found in findings
            for each in found.first_moves
        ],
        "solved": {found.board: found.start.solved for found in findings},
        "skill": {found.board: _score_fields(found.skill, "score") for found in findings},
        "swap": [
            {
                "board": found.board,
                "moves": found.most_even.moves,
                **_score_fields(found.with_swap),
                "without": {"moves": best.moves, **_score_fields(best.black)},
            }
            for found in findings
            if found.start.swap
            for best in found.first_moves[:1]
        ],
    }


def _level_fields(found: Findings, result: LevelResult) -> dict[str, Any]:
    elo = result.elo
    ends = map(_known, (elo.value, elo.low, elo.high)) if elo else (None, None, None)
    black = _score_fields(result.own.score)
    return {
        "board": found.board,
        "bot": result.level.spec,
        "name": result.level.name,
        **_sample_fields(result.own),
        **(dict.fromkeys(black) if found.solved else black),
        "length": _known(result.length),
        "swaps": _known(result.swaps),
        **dict(zip(("elo", "elo_low", "elo_high"), ends, strict=True)),
    }


def _sample_fields(sample: Sample) -> dict[str, Any]:
    return {"matches": sample.matches, "distinct": sample.distinct, "draws": _known(sample.draws)}


def _score_fields(score: Interval, name: str = "black") -> dict[str, Any]:
    low, high = (None, None) if score.exact else (score.low, score.high)
    return {name: _known(score.value), "low": low, "high": high}


def _known(value: float) -> float | None:
    return float(value) if isfinite(value) else None
