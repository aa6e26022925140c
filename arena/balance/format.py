"""A study of a game: self-play at rising levels, each level against the next, and first moves."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import ceil
from random import Random
from typing import TYPE_CHECKING, Any

from arena.balance.settings import Study
from arena.formats.base import BadSetting, FixedFormat, Settings
from arena.formats.summary import Summary
from arena.games import SWAP, Game
from arena.seeds import derive
from arena.store.schedule import Extent, Pair, Transcript

if TYPE_CHECKING:
    import pandas as pd

LEAST_PAIRS = 2  # of a first move


@dataclass(frozen=True)
class Series:
    """The pairs that measure one figure."""

    board: str
    first: str
    second: str
    group: int | None = None  # of the first moves that it is forced to begin with

    @classmethod
    def of(cls, pair: Pair) -> Series:
        return cls(pair.board, pair.first, pair.second, pair.opening)


class BalanceStudy(FixedFormat[Study]):
    """All series advance together, so an unfinished run has some of each, and a longer one adds."""

    name, title = "balance-study", "Balance study"

    @classmethod
    def read_own(cls, stored: Mapping[str, Any]) -> Study:
        if "balance" not in stored:
            raise BadSetting(
                "format", "a tournament file cannot ask for a study; run: arena balance GAME"
            )
        return Study.from_settings(stored["balance"])

    @property
    def study(self) -> Study:
        return self.settings.own

    @cached_property
    def pairs(self) -> dict[Series, int]:
        """How many each series has in the end."""
        levels, own, wanted = self.study.levels, self.study.matches // 2, {}
        for board, start in self.study.starts.items():
            for level in levels:
                wanted[Series(board, level.name, level.twin)] = own
            for below, level in pairwise(levels):
                wanted[Series(board, level.name, below.name)] = ceil(own / 2)
            groups, varied = len(start.first_moves), self.study.varied
            each = max(LEAST_PAIRS, ceil(2 * own / max(groups, 4)))
            for group in range(groups):
                wanted[Series(board, varied.name, varied.twin, group)] = each
        return wanted

    @property
    def matches(self) -> int:
        return 2 * sum(self.pairs.values())

    def parts(self, extent: Extent, scheduled: Iterable[Pair]) -> Iterator[Iterable[Pair]]:
        yield self._after(Counter(map(Series.of, scheduled)))

    def _after(self, scheduled: Counter[Series]) -> Iterator[Pair]:
        due = [
            (number / wanted, number, series)
            for series, wanted in self.pairs.items()
            for number in range(scheduled[series], wanted)
        ]
        for _, number, series in sorted(due, key=lambda each: each[0]):
            # Several series have the same two bots, so each takes its own share of the seeds.
            nth = number * self._stride(series.board)
            nth += 0 if series.group is None else series.group + 1
            yield Pair(1, series.board, series.first, series.second, nth, series.group)

    def opening(self, pair: Pair, game: Game) -> tuple[str, ...]:
        if pair.opening is not None:
            alike = self.study.starts[pair.board].first_moves[pair.opening]
            return (alike[pair.nth // self._stride(pair.board) % len(alike)],)
        if not self.study.random_moves or pair.second != self.study.levels[-1].twin:
            return ()
        state, rng = game.new_state(), Random(derive(self.settings.seed, pair.board, pair.nth))
        for _ in range(self.study.random_moves):
            moves = [move for move in state.legal_moves() if move != SWAP]
            if not moves or (after := state.child(rng.choice(moves))).is_over():
                break
            state = after
        return state.history

    def conflicts(self, earlier: Settings[Study]) -> Iterator[str]:
        was, now = earlier.own, self.study
        if now.matches < was.matches:
            yield f"--matches: was {was.matches}, now {now.matches}; it can only be raised"
        if was.levels[-1].name != now.levels[-1].name:
            yield f"the top level: was {was.levels[-1].spec}, now {now.levels[-1].spec}"
        for board, start in was.starts.items():
            if now.starts.get(board, start) != start:
                yield f"{board}: its rules have changed too much"

    def summary(self, transcript: Transcript, matches: pd.DataFrame) -> Summary:
        from arena.balance.findings import measure
        from arena.balance.summary import summarize

        groups = {id_: pair.opening for id_, pair in enumerate(transcript.pairs, 1)}
        findings = measure(self.study, matches.assign(group=matches["pair"].map(groups)))
        finished = transcript.extent.played >= self.matches
        return summarize(super().summary(transcript, matches), self.study, findings, finished)

    def _stride(self, board: str) -> int:
        return len(self.study.starts[board].first_moves) + 1
