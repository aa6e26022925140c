"""A contest's one process. Its main thread plays; others answer requests, check and rate."""

import gc
import logging
import os
import resource
import shutil
import socket
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from secrets import token_hex
from threading import Thread
from time import sleep, time

from flask import Flask
from waitress.server import create_server

from arena.contest.format import ContestFormat
from arena.contest.limits import MAX_UPLOAD
from arena.contest.log import ServerLog, cause_of
from arena.contest.matches import CHALLENGES, BotChanged, Matches
from arena.contest.registry import Registry
from arena.contest.settings import Contest
from arena.contest.site import contest_app
from arena.contest.standings import Scoreboard
from arena.contest.uploads import CODE
from arena.contest.verdicts import Checks
from arena.errors import InputError, quoted
from arena.execution.dask import cluster_pool
from arena.execution.dask.bundles import Setup
from arena.execution.local import LocalPool, available_cores
from arena.execution.pool import NoWorkerFits, Observer
from arena.match.job import Job
from arena.players.process.probe import rehearsed
from arena.store.database import explained
from arena.store.writer import WritableStore, write_store

IDLE_SECONDS = 0.25  # between looks for something to play
RETRY_SECONDS = 3
CLUSTER_BOUTS = 128  # a cluster is sent its bots first, so it gets so many bouts at a time
MAX_CONNECTIONS = 2_000
FILES_PER_CONNECTION = 4  # its socket, a large request, a large answer, and one for other work


@dataclass(frozen=True)
class Serving:
    host: str
    port: int
    workers: int | None
    cluster: str | None


def serve(
    contest: Contest, options: Serving, observer: Observer, announce: Callable[[str], None]
) -> None:
    """Until it is interrupted."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # more would spin on the bots' cores
    sys.setswitchinterval(0.0002)  # a quick page waits this long, at each query, for a slow one
    gc.set_threshold(50_000)  # else every few replays set off a search that stops all threads
    observer = ServerLog(observer)
    stamp, contest = _stamp(contest.path), contest.confined()
    with ExitStack() as stack:
        listener = stack.enter_context(_listener(options))
        registry = Registry(contest.folder)
        rated = stack.enter_context(_store(contest, contest.folder))
        if registry.revision()[0]:
            contest.require_terms(registry.meta("terms"))
        unrated = stack.enter_context(_store(contest, contest.folder / CHALLENGES))
        shutil.rmtree(contest.folder / CODE, ignore_errors=True)  # a power cut may have cut it
        with registry.transaction():
            registry.set_meta("terms", contest.terms)
        scoreboard = Scoreboard(_with_own_bots(contest, registry), registry, observer)
        stack.enter_context(closing(scoreboard)).rate()
        cores = available_cores()
        workers = options.workers or max(1, cores - 1)  # pages and fits would delay the bots
        threads = min(options.workers or cores, cores)
        checks = Checks(lambda: scoreboard.contest, registry, threads, observer)
        matches = Matches(scoreboard, registry, (rated, unrated), observer)
        Thread(target=scoreboard.keep_rating, daemon=True).start()
        _answer(listener, contest_app(scoreboard, registry, checks.wake, observer))
        host, port = listener.getsockname()[:2]
        announce(f"http://{f'[{host}]' if ':' in host else host}:{port}/")
        local = stack.enter_context(LocalPool(workers))

        def play() -> Iterator[None]:
            if options.cluster:
                return _on_cluster(matches, local, options, scoreboard.contest, observer)
            return _on_this_machine(matches, local, checks)

        while True:
            try:
                for _ in _with_pause(play()):
                    if stamp != (stamp := _stamp(contest.path)):
                        _follow_file(scoreboard, registry, observer)
            except Exception as error:  # uploads must still be taken
                observer.warn(f"{cause_of(error)}. Play goes on in {RETRY_SECONDS} s")
                local.close()
                matches.abandon()
                stamp = None if isinstance(error, BotChanged) else stamp
                sleep(RETRY_SECONDS)


def _with_pause(steps: Iterator[None]) -> Iterator[None]:
    yield
    yield from steps
    sleep(IDLE_SECONDS)


def _on_this_machine(matches: Matches, pool: LocalPool, checks: Checks) -> Iterator[None]:
    """Each check that runs has a worker's core, since crowded bots lose on time."""
    waiting: deque[Job] = deque()

    def take() -> Sequence[Job]:
        if pool.busy + checks.running >= pool.size:
            return []
        waiting.extend(() if waiting else matches.next_jobs())
        return [waiting.popleft()] if waiting else []

    yield from matches.play(pool, take)
    while waiting or checks.running:
        sleep(IDLE_SECONDS)
        yield
        yield from matches.play(pool, take)
    pool.close()


def _on_cluster(
    matches: Matches, local: LocalPool, options: Serving, contest: Contest, observer: Observer
) -> Iterator[None]:
    """A bot that a cluster refuses must not stop the others, so then its batch is played here."""
    if not (bouts := list(islice(iter(matches.next_jobs, []), CLUSTER_BOUTS))):
        return
    bots = {bot.name: bot for jobs in bouts for bot in (jobs[0].black, jobs[0].white)}
    config = contest.config
    setup = Setup(tuple(bots.values()), config.boards, contest.limits, config.base, config.path)
    left = iter(bouts)
    try:
        with cluster_pool(options.cluster or "", setup, options.workers, observer) as pool:
            yield from matches.play(pool, lambda: next(left, []))
    except NoWorkerFits as error:
        observer.warn(f"these matches are played on this machine, because {error}")
        left = iter(bouts)
        yield from matches.play(local, lambda: next(left, []))
        local.close()


def _stamp(path: Path) -> int | None:
    return path.stat().st_ctime_ns if path.exists() else 0


def _follow_file(scoreboard: Scoreboard, registry: Registry, observer: Observer) -> None:
    try:
        scoreboard.contest = _with_own_bots(scoreboard.contest.reread().confined(), registry)
        observer.note(f"Read {scoreboard.contest.path} again.")
    except InputError as error:
        observer.warn(f"the earlier settings stay in force. {error}")


def _with_own_bots(contest: Contest, registry: Registry) -> Contest:
    """Start each of the organiser's bots. One that has changed becomes a new version."""
    config, bots = contest.config, []
    invited = {bot.casefold() for bot, is_invited in registry.entrants().items() if is_invited}
    for bot in config.entrants:
        bot, problem = rehearsed(bot, config.boards, contest.limits)
        if bot.name.casefold() in invited:
            problem = "is the name of an entrant; give it another `name`"
        if problem:
            raise InputError(f"{config.place_of(bot.name)}: {bot.name} {problem}")
        bots.append(bot)
    with registry.transaction():
        current = registry.current()
        for bot in bots:
            registry.db.execute("INSERT OR IGNORE INTO entrants VALUES (?, NULL)", (bot.name,))
            digest = f"{bot.fingerprint} at {bot.time}"
            if bot.name not in current or current[bot.name].digest != digest:
                registry.settle(registry.add_upload(bot.name, time(), digest, None), "")
    return replace(contest, config=replace(config, entrants=tuple(bots)))


@contextmanager
def _store(contest: Contest, folder: Path) -> Iterator[WritableStore]:
    """An ordinary results folder, which the other commands can read."""
    with write_store(folder) as store:
        with explained(folder), store.transaction():
            if not store.played():
                format = {"format": ContestFormat.name, "rounds": 1}
                store.set_meta("settings", contest.config.settings([]) | format)
                store.set_meta("id", token_hex(16))
            for color in ("black", "white"):  # for an entrant's own page
                store.db.execute(f"CREATE INDEX IF NOT EXISTS by_{color} ON matches ({color})")
        yield store


def _listener(options: Serving) -> socket.socket:
    family = socket.AF_INET6 if ":" in options.host else socket.AF_INET
    try:
        return socket.create_server((options.host, options.port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower() if (error.errno or 0) > 0 else "no such host"
        place = f"{quoted(options.host)}, port {options.port}"
        raise InputError(f"cannot listen on {place}: {cause}; see --host and --port") from None


def _connections() -> int:
    """Any more wait their turn, and cannot use up the files that uploads and matches need."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = min(hard, MAX_CONNECTIONS * FILES_PER_CONNECTION)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, files), hard))
    return files // FILES_PER_CONNECTION


def _answer(listener: socket.socket, app: Flask) -> None:
    logging.getLogger("waitress").setLevel(logging.CRITICAL)  # it would log the tokens in paths
    server = create_server(
        app,
        sockets=[listener],
        threads=8,
        connection_limit=_connections(),
        asyncore_use_poll=True,
        max_request_body_size=5 * MAX_UPLOAD,  # up to here the refusal is ours, and says why
        trusted_proxy="127.0.0.1",
        trusted_proxy_headers={"x-forwarded-proto"},
        ident="arena",
    )
    Thread(target=server.run, daemon=True).start()
