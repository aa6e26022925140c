"""A run from start to end: check the folder and the bots, extend the schedule, play."""

import platform
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from arena.errors import InputError
from arena.games.native import in_use
from arena.players.fingerprint import fingerprint
from arena.store import schedule as stored
from arena.store.archive import move_aside
from arena.store.writer import WritableStore, locked, write_locked_store
from arena.tournament import changes, preflight
from arena.tournament.changes import Earlier
from arena.tournament.cluster import LOCAL, check_cluster, cluster_pool
from arena.tournament.config import Config
from arena.tournament.local import LocalPool, available_cores
from arena.tournament.loop import Loop, Observer
from arena.tournament.pool import Pool
from arena.tournament.schedule import Schedule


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


def run(config: Config, folder: Path, options: Options, observer: Observer) -> None:
    """Play what `folder` does not hold yet."""
    config = confined(config, folder)
    with ExitStack() as stack:
        stack.enter_context(locked(folder))
        earlier = None if options.fresh else changes.read_earlier(folder)
        config, left_out = continued(config, earlier)
        local = stack.enter_context(LocalPool(options.workers or available_cores()))
        config, skipped = _admit(config, earlier, local, options)
        for name in left_out:
            observer.warn(f"{name} missed the start of this Swiss, and can join only with --fresh")
        for name, problem in skipped.items():
            observer.warn(f"skipping {name}, which {problem}")
        for warning in cautions(config, options):
            observer.warn(warning)
        pool: Pool = local
        if options.cluster and config.matches > (earlier.matches if earlier else 0):
            local.close()
            cluster = cluster_pool(options.cluster, config, options.workers, observer)
            pool = stack.enter_context(cluster)
        if options.fresh and (aside := move_aside(folder)):
            observer.note(f"The old results are now in {aside}.")
        store = stack.enter_context(write_locked_store(folder))
        schedule = _plan(config, store, earlier, left_out | skipped)
        loop = Loop(config, store, observer)
        if loop.finished:
            observer.note(f"Nothing is left to play in {folder}. To play it anew, add --fresh.")
            return
        loop.play(schedule, pool)
        if edited := _edited(config):  # after an interrupt, it is the resume that objects
            with store.transaction():
                store.set_meta("edited", sorted({*edited, *(store.meta("edited") or [])}))


def confined(config: Config, folder: Path | None = None) -> Config:
    """If a sandbox is asked for, make sure of it, and tell it what no bot may see."""
    if not config.limits.sandbox:
        return config
    from arena.players.sandbox import require_sandbox

    require_sandbox()
    private = [config.base, Path.cwd(), *([folder.absolute()] if folder else [])]
    private += [side.entrant.files[0] for side in config.sides if side.entrant.source]
    return replace(config, limits=replace(config.limits, hidden=tuple(dict.fromkeys(private))))


def continued(config: Config, earlier: Earlier | None) -> tuple[Config, dict[str, str]]:
    """Refuse settings that do not fit the earlier runs. Also returns who stays out of a Swiss."""
    if earlier is None:
        return config, {}
    left_out = {}
    if earlier.settings["format"] == "swiss":
        entered = earlier.settings["bots"]
        left_out = {name: why for name, why in earlier.skipped.items() if name not in entered}
        config = preflight.without(config, left_out)
    changes.check_settings(config, earlier)
    return config, left_out


def cautions(config: Config, options: Options) -> list[str]:
    found = []
    if not in_use():
        found.append(
            "the native rules are not in use, so bots search far more slowly (they need a C++ "
            "compiler at install time, and ARENA_PURE_PYTHON unset)"
        )
    if not options.cluster and (options.workers or 0) > (cores := available_cores()):
        found.append(
            f"{options.workers} workers share {cores} cores: bots get less done within their "
            "clocks, and may lose on time"
        )
    if options.cluster == LOCAL and (options.workers or 0) > (cores := available_cores()):
        found.append(f"a cluster plays one match a core, so {cores} at once, not {options.workers}")
    pairs = config.matches_per_pairing // 2 * (1 if config.format == "swiss" else config.rounds)
    if isinstance(config.openings, list) and pairs > len(config.openings):
        found.append(
            f"two bots play {pairs} pairs on a board from {len(config.openings)} listed openings, "
            "so the list is cycled, and deterministic bots will repeat their matches"
        )
    return found


def _admit(
    config: Config, earlier: Earlier | None, pool: LocalPool, options: Options
) -> tuple[Config, dict[str, str]]:
    """The field that will play, and why each of the others cannot."""
    broken = preflight.find_broken(config, pool)
    if broken and not options.skip_broken:
        advice = "Mend them, or add --skip-broken." if len(config.sides) > 2 or earlier else ""
        raise preflight.refusal(broken, advice)
    problems = {name: problem for name, (_, problem) in broken.items()}
    before = earlier.settings if earlier else {"bots": {}}
    stuck = {name: problem for name, problem in problems.items() if name in before["bots"]}
    try:
        config = preflight.without(config, problems.keys() - stuck.keys())
    except InputError as error:
        raise preflight.refusal(broken, f"So {error}.") from None
    config = preflight.forfeiting(config, stuck, before)
    if earlier and not options.allow_changed and (names := changes.changed_bots(config, earlier)):
        raise changes.refuse_changed(names, earlier)
    return config, problems


def _plan(
    config: Config, store: WritableStore, earlier: Earlier | None, skipped: dict[str, str]
) -> Schedule:
    with store.transaction():
        if earlier is None:
            stored.clear(store)
        schedule = Schedule(config, store)
        schedule.extend(earlier.settings if earlier else None)
        store.set_meta("settings", config.settings())
        if earlier:  # a bot that has been mended since keeps the note on its forfeits
            entered = earlier.settings["bots"]
            skipped = {n: why for n, why in earlier.skipped.items() if n in entered} | skipped
        store.set_meta("skipped", skipped)
        store.set_meta("base", str(config.base))
        versions = {
            "arena": version("hexarena"),
            "python": platform.python_version(),
            "rules": "native" if in_use() else "python",
            "platform": f"{platform.system()} {platform.machine()}",
        }
        store.set_meta("versions", versions)
    return schedule


def _edited(config: Config) -> list[str]:
    names = []
    for entrant in (side.entrant for side in config.sides if not side.entrant.problem):
        try:
            same = fingerprint(entrant, [config.path] if config.path else []) == entrant.fingerprint
        except OSError:
            same = False
        if not same:
            names.append(entrant.name)
    return names
