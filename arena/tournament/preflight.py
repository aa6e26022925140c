"""Starting every bot once before the first match, and what becomes of those that fail."""

from collections.abc import Mapping
from dataclasses import replace

from arena.errors import ArenaError, InputError
from arena.execution.local import LocalPool
from arena.execution.pool import Feed, Lost
from arena.match.record import Record
from arena.players.entrant import Entrant
from arena.players.process.probe import Probe, ProbeResult
from arena.tournament.loop import RunObserver
from arena.tournament.plan import Plan
from arena.tournament.resume import Earlier, NeedsOption


class CannotStart(InputError):
    """Found in mid-run, by `LazyProbe`."""

    def __init__(self, problems: Mapping[str, str]) -> None:
        super().__init__("\n".join(f"{name} {problem}" for name, problem in problems.items()))
        self.bots = list(problems)


class LazyProbe:
    """Called with each record, it probes the bots of a forfeit, each only once."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._unprobed = {entrant.name: entrant for entrant in plan.entrants}

    def __call__(self, record: Record) -> None:
        names = (record.black, record.white) if record.end.is_forfeit else ()
        if suspects := tuple(self._unprobed.pop(n) for n in names if n in self._unprobed):
            with LocalPool(1) as pool:
                probes = probe_all(replace(self._plan, entrants=suspects), pool)
            if broken := {name: probe.problem for name, probe in probes.items() if probe.problem}:
                raise CannotStart(broken)


def probe_all(
    plan: Plan, pool: LocalPool, observer: RunObserver | None = None, rehearses: bool = False
) -> dict[str, ProbeResult]:
    """By name, in order of entry."""
    probes = (
        [Probe(number, entrant, plan.config.boards, plan.limits, rehearses)]
        for number, entrant in enumerate(plan.entrants)
    )
    feed = Feed(lambda: next(probes, []))
    results = {}
    for outcomes in pool.play(feed.take):
        for outcome in outcomes:
            if not isinstance(outcome, Lost):
                feed.done(outcome.id)
                results[outcome.id] = outcome
            elif not feed.lose(outcome):
                name = plan.entrants[outcome.id].name
                raise ArenaError(f"arena failed while starting {name}: {outcome.reason}")
        if observer:
            observer.probing(len(results), len(plan.entrants))
    return {plan.entrants[n].name: results[n] for n in sorted(results)}


def admit(
    plan: Plan, broken: Mapping[str, ProbeResult], earlier: Earlier | None, skip: bool
) -> Plan:
    """Without the broken bots. Those in the stored schedule stay, and lose what is left."""
    entered = earlier.settings["bots"] if earlier else {}
    skipped_before = earlier.skipped.keys() - entered.keys() if earlier else set()
    if broken.keys() - skipped_before and not skip:
        if len(plan.entrants) > 2 or earlier:
            raise NeedsOption(f"{_refusal(plan, broken)}\nMend them, or add --skip-broken.")
        raise InputError(_refusal(plan, broken))
    try:
        plan = plan.without(broken.keys() - entered.keys())
    except InputError as error:
        raise InputError(f"{_refusal(plan, broken)}\nSo {error}.") from None

    def forfeiting(entrant: Entrant) -> Entrant:
        problem = entrant.program.problem or f"it {broken[entrant.name].problem}"
        was = entered[entrant.name]
        return replace(entrant.with_problem(problem), fingerprint=was["fingerprint"])

    entrants = (forfeiting(e) if e.name in broken else e for e in plan.entrants)
    return replace(plan, entrants=tuple(entrants))


def _refusal(plan: Plan, broken: Mapping[str, ProbeResult]) -> str:
    count = f"{len(broken)} bots" if len(broken) > 1 else "a bot"
    lines = [
        f"  {plan.config.place_of(name, probe.param)}: {name} {probe.problem}"
        for name, probe in broken.items()
    ]
    return "\n".join([f"nothing was played: {count} cannot start", *lines])
