"""A run from start to end: check the folder and the bots, extend the schedule, play."""

import os
import platform
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from secrets import token_hex

from arena.config.config import Config
from arena.errors import InputError
from arena.execution.dask import LOCAL, check_cluster, cluster_pool
from arena.execution.dask.bundles import Setup
from arena.execution.local import LocalPool, available_cores
from arena.execution.pool import Pool
from arena.formats.base import RoundByRound
from arena.games.faults import rules_blamed
from arena.games.native import in_use
from arena.origin import is_trusted, results_facts, trust_facts
from arena.store import schedule as stored
from arena.store.redo import restore
from arena.store.writer import WritableStore, locked, move_aside, write_locked_store
from arena.tournament import preflight, resume
from arena.tournament.ledger import ON_A_WORKER
from arena.tournament.loop import RunObserver, play
from arena.tournament.plan import Plan
from arena.tournament.resume import Earlier
from arena.tournament.schedule import Schedule
from arena.wording import few


@dataclass(frozen=True, kw_only=True)
class Options:
    workers: int | None = None
    fresh: bool = False
    skip_broken: bool = False
    allow_changed: bool = False
    cluster: str | None = None

    def __post_init__(self) -> None:
        if self.cluster is not None:
            check_cluster(self.cluster)


def default_folder(config: Config) -> Path:
    return Path("results", config.name)


def run(config: Config, folder: Path, options: Options, observer: RunObserver) -> None:
    """Play what `folder` does not hold yet."""
    plan = Plan.of(config).sandboxed(folder, observer.note)
    with ExitStack() as stack:
        stack.enter_context(rules_blamed(config.boards))
        stack.enter_context(locked(folder))
        earlier = None if options.fresh else resume.read_earlier(folder)
        plan = resume.continued(plan, earlier)
        local = stack.enter_context(LocalPool(options.workers or available_cores()))
        lazy = config.has_started_before
        probes = {} if lazy else preflight.probe_all(plan, local, observer, bool(options.cluster))
        broken = {name: probe for name, probe in probes.items() if probe.problem}
        plan = preflight.admit(plan, broken, earlier, options.skip_broken)
        if earlier and earlier.skipped:
            resume.check_settings(plan, earlier)
        plan = resume.with_readings(plan, {n: p.readings for n, p in probes.items()}, earlier)
        if earlier and not options.allow_changed:
            resume.check_code(plan, earlier)
        skipped = {name: probe.problem for name, probe in broken.items()}
        for name, problem in skipped.items():
            observer.warn(f"skipping {name}, which {problem}")
        for warning in run_warnings(plan, options):
            observer.warn(warning)
        pool: Pool = local
        if options.cluster and resume.matches_left(plan, earlier):
            local.close()
            setup = Setup(plan.entrants, config.boards, plan.limits, config.base, config.path)
            cluster = cluster_pool(options.cluster, setup, options.workers, observer)
            pool = stack.enter_context(cluster)
        if options.fresh and (aside := move_aside(folder)):
            observer.note(f"The old results are now in {aside}.")
        store = stack.enter_context(write_locked_store(folder))
        for warning in _latecomers(plan, earlier, store) if earlier else ():
            observer.warn(warning)
        schedule = begin(plan, store, earlier, skipped)
        schedule.oversubscribed = _oversubscribed(options)
        if schedule.finished:
            observer.note(f"Nothing is left to play in {folder}. To play it anew, add --fresh.")
            return
        try:
            play(schedule, pool, observer, preflight.LazyProbe(plan) if lazy else None)
        except BaseException:
            with suppress(Exception):  # the first error says more, and a resume does the rest
                schedule.ledger.close()
            raise
        if (changed := schedule.ledger.close()) and not schedule.finished:
            raise _stopped(plan, changed)


def _stopped(plan: Plan, changed: dict[str, list[str]]) -> InputError:
    if any(entrant.program.version for entrant in plan.entrants if entrant.name in changed):
        return preflight.CannotStart({n: f"cannot play on: {few(f)}" for n, f in changed.items()})
    if any(file.endswith(ON_A_WORKER) for files in changed.values() for file in files):
        return InputError(
            "".join(f"{name}: {few(files)}\n" for name, files in changed.items())
            + "That match is not scored. List the file under the bot's `files`, or give the bot a "
            "folder of its own, so that it is sent along. A hidden file is never sent: put a "
            "secret under the bot's `env` instead."
        )
    return resume.refusal(plan, changed, "during the run. No match of the new code was stored")


def run_warnings(plan: Plan, options: Options) -> list[str]:
    found = []
    if not in_use():
        found.append(
            "the native rules are not in use, so bots search far more slowly (they need a C++ "
            "compiler at install time, and ARENA_PURE_PYTHON unset)"
        )
    if crowded := _oversubscribed(options):
        found.append(
            f"{crowded['workers']} workers share {crowded['cores']} cores: bots get less done "
            "within their clocks, and may lose on time"
        )
    if options.cluster == LOCAL and (options.workers or 0) > (cores := available_cores()):
        found.append(f"a cluster plays one match a core, so {cores} at once, not {options.workers}")
    format, openings = plan.format(), plan.config.openings
    pairs = format.settings.pairs_per_board * format.meetings
    if isinstance(openings, list) and pairs > len(openings):
        found.append(
            f"two bots play {pairs} pairs on a board from {len(openings)} listed openings, "
            "so the list is cycled, and deterministic bots will repeat their matches"
        )
    return found


def _latecomers(plan: Plan, earlier: Earlier, store: WritableStore) -> Iterator[str]:
    format = plan.format()
    if not isinstance(format, RoundByRound):
        return
    paired = stored.extent(store, format.withdrawn).last_round
    for bot in (bot for bot in format.bots if bot not in earlier.settings["bots"]):
        if paired < format.rounds:
            yield f"{bot} joins in round {paired + 1}, with no points"
        else:
            yield f"{bot} comes after the last round was paired; to let it play, raise `rounds`"


def begin(
    plan: Plan, store: WritableStore, earlier: Earlier | None, skipped: dict[str, str]
) -> Schedule:
    """Store the settings together with the schedule that follows from them."""
    with store.transaction():
        is_own = store.meta("settings") is None or is_trusted(_facts(store))
        if earlier is None:
            stored.clear(store)
        else:
            _renew_fingerprints(plan, store, earlier)
            # A bot that has been mended since keeps the note on its forfeits.
            entered = {*earlier.settings["bots"], *plan.config.withdrawn}
            skipped = {n: why for n, why in earlier.skipped.items() if n in entered} | skipped
        store.set_meta("settings", plan.settings())
        for entrant in (entrant for entrant in plan.entrants if not entrant.program.problem):
            store.set_makeup(entrant.name, entrant.makeup)
        store.set_meta("skipped", skipped)
        # The first finds the bots if the project is moved, the second if only the results are.
        store.set_meta(
            "project", os.path.relpath(plan.config.base.resolve(), store.folder.resolve())
        )
        holds_its_bots = plan.config.base == store.folder.absolute()
        store.set_meta("base", "." if holds_its_bots else str(plan.config.base))
        versions = {
            "arena": version("hexarena"),
            "python": platform.python_version(),
            "rules": "native" if in_use() else "python",
            "platform": f"{platform.system()} {platform.machine()}",
        }
        store.set_meta("versions", versions)
        store.set_meta("id", store.meta("id") or token_hex(16))
        with suppress(OSError):  # then its bots are confined when a later command finds them here
            if is_own:
                trust_facts(_facts(store))
        restore(store, plan.config.withdrawn)
        return Schedule(plan, plan.format(), store)


def _facts(store: WritableStore) -> object:
    return results_facts({key: store.meta(key) for key in ("id", "base", "project", "settings")})


def _renew_fingerprints(plan: Plan, store: WritableStore, earlier: Earlier) -> None:
    """A run may have been killed before it renewed them, and a bot may have just read more."""
    same = {
        e.name: e for e in plan.entrants if e.name not in plan.changed and not e.program.problem
    }
    playing = {entrant.name for entrant in plan.entrants if not entrant.program.problem}
    for name in playing & earlier.makeups.keys() & earlier.settings["bots"].keys():
        makeup = same[name].makeup if name in same else earlier.makeups[name]
        if (was := earlier.settings["bots"][name]["fingerprint"]) != makeup.fingerprint:
            store.renew_fingerprint(name, was, makeup.fingerprint)


def _oversubscribed(options: Options) -> dict[str, int] | None:
    workers, cores = options.workers or 0, available_cores()
    return {"workers": workers, "cores": cores} if workers > cores and not options.cluster else None
