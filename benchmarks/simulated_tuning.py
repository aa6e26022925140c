"""The real tuning format, with its delays, played by bots whose true strength is known."""

from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from arena.stats.duel import elo_difference
from arena.store.schedule import Pair, Result
from arena.tuning.format import Tuning
from arena.tuning.settings import BEST, MINUS, PLUS, RIVAL, START, SearchSpace
from arena.tuning.spsa import Range, Value
from arena.tuning.summary import History, ParameterFinding, findings_of

CRASH = -10_000.0  # Elo


@dataclass(frozen=True)
class Knob:
    """A parameter, and the Elo that each of its values gives: 0 at best."""

    elo: Callable[[float], float]
    start: Value = 0.5
    range: Range = Range("", "float", 0.0, 1.0)  # noqa: RUF009 (it is frozen)


@dataclass(frozen=True)
class Outcome:
    at_start: float  # Elo below the best that the ranges hold
    left: float
    check: float
    margin: float
    findings: list[ParameterFinding]

    @property
    def covered(self) -> bool:
        return abs(self.check - (self.at_start - self.left)) <= self.margin


def peak(at: float, start: float = 0.5, below: float = 100, above: float = 100) -> Knob:
    """It loses so much Elo at half a range below or above its peak, and as the square."""
    return Knob(lambda x: -4 * (below if x < at else above) * (x - at) ** 2, start)


def simulate(
    knobs: Sequence[Knob],
    matches: int,
    seed: int,
    rival: float | None = None,
    deterministic: bool = False,
) -> Outcome:
    """`rival` is an Elo. Between `deterministic` bots, a pair's opening decides both matches."""
    named = {f"p{number}": knob for number, knob in enumerate(knobs)}
    ranges = tuple(Range(**vars(knob.range) | {"name": name}) for name, knob in named.items())
    search = SearchSpace(ranges, {name: knob.start for name, knob in named.items()}, matches)
    bots = {bot: {} for bot in (PLUS, MINUS, BEST, START, *([] if rival is None else [RIVAL]))}
    format = Tuning(
        Tuning.read({"seed": seed, "boards": ["any"], "bots": bots, "tuning": search.settings()})
    )
    rng = Random(seed)

    def elo(values: dict[str, Value]) -> float:
        return max(CRASH, sum(named[name].elo(value) for name, value in values.items()))

    def play(pair: Pair) -> int:
        sides = pair.params or {}
        lead = elo(sides[pair.first]) - (elo(sides[pair.second]) if len(sides) > 1 else rival or 0)
        chance, luck = 1 / (1 + 10 ** (-lead / 400)), rng.random()
        return (luck < chance) + ((1 - luck if deterministic else rng.random()) < chance)

    history, check = History(search, [(0, format.best)]), Counter[int]()
    pending: deque[Pair] = deque()
    for number in range(1, matches // 2 + 1):
        while len(pending) < format.batch and (more := list(format.next_pairs(list(pending)))):
            pending += more
        pair = pending.popleft()
        result = Result(number, pair, play(pair))
        history.add(result, format.take(result))
        check[int(2 * result.points)] += pair.first == BEST
    measured, margin, _ = elo_difference([check[halves] for halves in range(5)])
    findings = findings_of(history, format.best, format.spsa)
    return Outcome(-elo(search.start), -elo(dict(format.best)), measured, margin, findings)
