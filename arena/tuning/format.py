"""A search for a bot's best parameters, and then a check of them on new matches."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from random import Random
from typing import TYPE_CHECKING, Any

from arena.formats.base import AdaptiveFormat, BadSetting, Settings, Status
from arena.formats.summary import Summary
from arena.seeds import derive
from arena.specs import write_scalar
from arena.store.reader import Bye
from arena.store.schedule import Pair, Result, Transcript
from arena.tuning.settings import BEST, MINUS, PLUS, RIVAL, START, SearchSpace, write_range
from arena.tuning.spsa import Spsa, SpsaStep, Values
from arena.wording import few

if TYPE_CHECKING:
    import pandas as pd

CHECK_SHARE = 0.2  # of the matches
PATH_POINTS = 200
AT_ONCE = 8  # pairs, since each addition to the schedule costs a commit


class Tuning(AdaptiveFormat[SearchSpace]):
    """A step of the search is a pair of `plus` against `minus`, or of each against `rival`.

    The last pairs of the budget are `best` against `start`. If a larger budget has room for more
    steps, the search goes on from where it stopped, and a new check replaces the old.
    """

    name, title = "tuning", "Tuning"
    batch = 24

    def __init__(
        self, settings: Settings[SearchSpace], earlier: Settings[SearchSpace] | None = None
    ) -> None:
        super().__init__(settings, earlier)
        self.search = settings.own
        self.spsa = Spsa(self.search.ranges, self.search.start)
        self._step_pairs = 2 if RIVAL in self.field else 1
        self._seen = 0
        self._half_step: Result | None = None
        self._checked: Values | None = None  # the settings of `best`, once its check has a result

    @classmethod
    def read_own(cls, stored: Mapping[str, Any]) -> SearchSpace:
        if "tuning" not in stored:
            raise BadSetting(
                "format",
                "a tournament file cannot ask for tuning; run: arena tune BOT NAME=LOW..HIGH",
            )
        return SearchSpace.from_settings(stored["tuning"])

    @property
    def best(self) -> Values:
        return self._checked or self.spsa.best

    @property
    def matches(self) -> int:
        return self.search.matches

    def next_pairs(self, pending: Sequence[Pair]) -> Iterator[Pair]:
        number, total = self._seen + len(pending), self.matches // 2
        room = total - ceil(CHECK_SHARE * total) - number
        searching = sum(pair.first != BEST for pair in pending)
        if room >= self._step_pairs:
            step = self.spsa.steps + (searching + bool(self._half_step)) // self._step_pairs
            for more in range(min(room, AT_ONCE) // self._step_pairs):
                yield from self._step(step + more, number + more * self._step_pairs)
        elif not searching:  # else `best` is not known yet
            best = _params(pending[-1], BEST) if pending else self.best
            params = {BEST: dict(best), START: self.search.start}
            for nth in range(number, min(number + AT_ONCE, total)):
                yield Pair(1, self.boards[0], BEST, START, nth, opening=nth, params=params)

    def add(self, result: Result | Bye) -> None:
        if isinstance(result, Result):
            self.take(result)

    def take(self, result: Result) -> SpsaStep | None:
        """Like `add`. Returns the step that this result completes, if it does."""
        self._seen, pair = result.id, result.pair
        self._checked = _params(pair, BEST) if pair.first == BEST else None
        if pair.second == MINUS:
            step = SpsaStep(_params(pair, PLUS), _params(pair, MINUS), result.points - 1)
        elif plus := self._half_step:
            step = SpsaStep(
                _params(plus.pair, PLUS), _params(pair, MINUS), plus.points - result.points
            )
            self._half_step = None
        else:
            self._half_step = result if pair.first == PLUS else None
            return None
        self.spsa.add(step)
        return step

    def status(self) -> Status:
        values = [f"{name}={write_scalar(value)}" for name, value in self.best.items()]
        checking = self._checked and 2 * self._seen < self.matches
        return Status((f"{'checking' if checking else 'best'} {few(values, 4)}",))

    def conflicts(self, earlier: Settings[SearchSpace]) -> Iterator[str]:
        was, now = earlier.own, self.search
        if now.matches < was.matches:
            yield f"--matches: was {was.matches}, now {now.matches}; it can only be raised"
        if RIVAL in self.field and RIVAL not in earlier.entries:
            yield "--against: was not given"
        old, new = ({each.name: write_range(each) for each in s.ranges} for s in (was, now))
        for name in old | new:
            starts = [write_scalar(search.start.get(name)) for search in (was, now)]
            if old.get(name) != new.get(name):
                yield f"{name}: was {old.get(name, 'not tuned')}, now {new.get(name, 'not tuned')}"
            elif starts[0] != starts[1]:
                yield f"the start of {name}: was {starts[0]}, now {starts[1]}"

    def summary(self, transcript: Transcript, matches: pd.DataFrame) -> Summary:
        from arena.tuning.summary import History, findings_of, summarize

        repeated = matches.groupby("pair")["repeat"].all()
        history = History(self.search, [(0, self.best)], set(repeated.index[repeated]))
        every = ceil(self.matches / 2 / PATH_POINTS)
        for result in transcript.results:
            history.add(result, step := self.take(result))
            if step and self.spsa.steps % every == 0:
                history.path.append((2 * result.id, self.best))
        history.path.append((2 * len(history.pairs), self.best))
        findings = findings_of(history, self.best, self.spsa)
        summary = super().summary(transcript, matches)
        return summarize(summary, history, findings, self.settings.entries, transcript, matches)

    def _step(self, step: int, number: int) -> Iterator[Pair]:
        """Each step and each pair of the check has an opening of its own: that of its number."""
        plus, minus = self.spsa.propose(step, Random(derive(self.settings.seed, "step", step)))
        board, sides = self.boards[0], {PLUS: dict(plus), MINUS: dict(minus)}
        if RIVAL not in self.field:
            yield Pair(1, board, PLUS, MINUS, number, opening=number, params=sides)
            return
        for side, values in sides.items():
            yield Pair(1, board, side, RIVAL, number, opening=number, params={side: values})


def _params(pair: Pair, side: str) -> Values:
    assert pair.params is not None
    return pair.params[side]
