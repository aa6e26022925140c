"""A contest's server on loopback, with 500 entrants, 2,000 versions and 200,000 matches.

Run it with `python benchmarks/contest.py`, on idle cores, or name some of the measures: pages,
deadline and verdict. It needs the sandbox. The exit status is 1 if a target is missed.
"""

import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime
from http.client import HTTPConnection
from io import BytesIO
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from time import perf_counter, sleep, time
from typing import Any
from urllib.parse import urlsplit

from watch import random_match
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from arena import load_game
from arena.contest.format import ContestFormat
from arena.contest.registry import DAY, Registry
from arena.contest.settings import Contest
from arena.contest.uploads import receive
from arena.store.reader import open_store
from arena.store.writer import write_store

ARENA = [sys.executable, "-m", "arena"]
SIZE, TIME = 4, "100ms"
VERSIONS, PAIRS = 4, 50  # for each entrant, and for each version as the first of the two
PAGES = ["standings", "standings.json", "own page", "replay"]
IDLE_TARGET, BUSY_TARGET, VERDICT_TARGET = 3, 5, 1.5
IDLE_ROUNDS, READERS, BUSY_SECONDS = 200, 50, 30
UPLOADS, RUSH_SECONDS = 100, 15
VERDICTS = 5
BOT = """\
# {}
from time import process_time

from arena import Bot


class Thinker(Bot):
    def choose_move(self, state, clock):
        until = process_time() + 0.01
        while process_time() < until:
            pass
        return state.random_move(self.rng)
"""
QUICK_BOT = BOT.replace("+ 0.01", "")  # a hundred are checked


class Site:
    """A contest whose past is made up, and whose versions are real bots that passed."""

    def __init__(self, folder: Path, entrants: int) -> None:
        self.file, self.results, self.port = folder / "contest.yaml", folder / "results", 0
        folder.mkdir()
        self.set(matches_per_version=2)
        contest, registry = Contest.read(self.file, self.results), Registry(self.results)
        registry.db.execute("PRAGMA synchronous = OFF")
        registry.set_meta("terms", contest.terms)
        self.tokens = {f"bot{n}": registry.new_token(f"bot{n}") for n in range(entrants)}
        self.bots = list(self.tokens)
        for number in range(1, VERSIONS + 1):
            at = time() - (VERSIONS + 2 - number) * DAY
            for bot in self.bots:
                code = {"bot.py": BOT.format(f"{bot} {number}").encode()}
                registry.settle(receive(contest, registry, bot, code, at), "")
                version = f"{bot}@{number}"
                points = [(bot, f"{version} {n}", at + n, version, 25, 22, 28) for n in range(20)]
                registry.db.executemany("INSERT INTO ratings VALUES (?,?,?,?,?,?,?)", points)
        registry.db.close()
        self.matches = 2 * PAIRS * VERSIONS * entrants
        self._make_up_matches(contest)

    def _make_up_matches(self, contest: Contest) -> None:
        """One real match, copied with other players and winners. None counts as a repeat."""
        rng, count = Random(0), len(self.bots)
        names = [f"{bot}@{number}" for number in range(1, VERSIONS + 1) for bot in self.bots]
        skills = [rng.gauss(0, 1) for _ in names]
        record = random_match(load_game("swarm", SIZE), rng)
        with write_store(self.results) as store, store.transaction():
            format = {"format": ContestFormat.name, "rounds": 1}
            store.set_meta("settings", contest.config.settings([]) | format)
            ids, db = [*map(store.bot_id, names)], store.db
            store.add([replace(record, id=1, pair=1, black=names[0], white=names[1])])
            row, rows = db.execute("SELECT * FROM matches").fetchone(), []
            for pair in range(1, self.matches // 2 + 1):
                first = (pair - 1) // PAIRS
                second = (first - rng.randrange(1, count)) % len(names)  # one of its own time
                for id_, black, white in ((2 * pair - 1, first, second), (2 * pair, second, first)):
                    winner = "black" if rng.gauss(skills[black] - skills[white], 1) > 0 else "white"
                    sides = ids[black], ids[white], winner
                    rows.append((id_, pair, *row[2:4], *sides, *row[7:13], id_, *row[14:]))
            db.executemany(f"REPLACE INTO matches VALUES (?{', ?' * (len(row) - 1)})", rows)
            play = "SELECT play FROM plays WHERE id = 1"
            db.execute(f"INSERT INTO plays SELECT id, ({play}) FROM matches WHERE id > 1")

    def set(self, **settings: Any) -> None:
        settings |= {"games": [{"name": "swarm", "size": SIZE}], "time": TIME}
        (draft := self.file.with_name("draft")).write_text(json.dumps(settings))
        draft.replace(self.file)

    @contextmanager
    def serving(self) -> Iterator[subprocess.Popen[str]]:
        command = [*ARENA, "contest", "serve", self.file, "--out", self.results, "--port", "0"]
        # In its own session, as under systemd, it is scheduled apart from the readers.
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, start_new_session=True
        ) as server:
            try:
                self.port = urlsplit(server.stdout.readline().strip()).port
                yield server
            finally:
                server.terminate()

    def connect(self) -> closing[HTTPConnection]:
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=120))

    def played(self) -> int:
        with open_store(self.results) as store:
            return store.last_id()

    def page_seconds(self, connection: HTTPConnection, page: str, rng: Random) -> float:
        """Until its last byte. It is always sent whole: no reader has it in a cache."""
        paths = ["/", "/standings.json", "/me", f"/matches/{rng.randint(1, self.matches)}"]
        headers = {"Accept-Encoding": "gzip", **self._as(rng.choice(self.bots))}
        started = perf_counter()
        connection.request("GET", paths[PAGES.index(page)], headers=headers)
        body = (answer := connection.getresponse()).read()
        seconds = perf_counter() - started
        assert answer.status == 200, body
        return seconds

    def upload(self, bot: str, code: str) -> dict[str, Any]:
        boundary, body = encode_multipart({"file": FileStorage(BytesIO(code.encode()), "bot.py")})
        kind = {"Content-Type": f'multipart/form-data; boundary="{boundary}"'}
        return self._json("POST", "/submissions", body, kind | self._as(bot))

    def verdict(self, bot: str, upload: dict[str, Any]) -> dict[str, Any]:
        while upload["state"] == "checking":
            sleep(0.1)  # as `arena submit` does
            upload = self._json("GET", f"/submissions/{upload['id']}", None, self._as(bot))
        return upload

    def _as(self, bot: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.tokens[bot]}"}

    def _json(self, method: str, path: str, body: bytes | None, headers: dict[str, str]) -> Any:
        with self.connect() as connection:
            connection.request(method, path, body, headers)
            return json.load(connection.getresponse())


def p95(seconds: list[float]) -> float:
    return quantiles(seconds, n=20)[-1]


def idle(*sites: Site) -> list[dict[str, list[float]]]:
    """One reader, who asks each site in turn."""
    rng, times = Random(1), [defaultdict(list) for _ in sites]
    before = [site.played() for site in sites]
    with sites[0].connect() as first, sites[1].connect() as second:
        for page in PAGES * IDLE_ROUNDS:
            for site, connection, own in zip(sites, (first, second), times, strict=True):
                own[page].append(site.page_seconds(connection, page, rng))
    assert before == [site.played() for site in sites], "it was not idle"
    return times


def make_busy(site: Site, **settings: Any) -> None:
    before = site.played()
    site.set(matches_per_version=100_000, **settings)
    while site.played() < before + 4:
        sleep(0.2)


def busy(site: Site) -> dict[str, list[float]]:
    """Each reader asks for one of the pages about once a second."""
    times = {page: [] for page in PAGES}

    def read(seed: int) -> None:
        rng = Random(seed)
        with site.connect() as connection:
            sleep(rng.random())
            while perf_counter() < end:
                page = rng.choice(PAGES)
                times[page].append(site.page_seconds(connection, page, rng))
                sleep(rng.uniform(0.5, 1.5))

    make_busy(site)
    before, end = site.played(), perf_counter() + BUSY_SECONDS
    with ThreadPoolExecutor(READERS) as threads:
        list(threads.map(read, range(READERS)))
    asked = sum(map(len, times.values()))
    print(f"Busy: {asked:,} pages and {site.played() - before} matches in {BUSY_SECONDS} s")
    return times


def pages(large: Site) -> bool:
    small = Site(large.file.parent.with_name("small"), 10)
    with small.serving():
        times = idle(small, large)
    times.append(busy(large))
    print("95th percentile in ms   10 idle  500 idle  500 busy   ratios")
    met = True
    for page in PAGES:
        few, many, loaded = (1000 * p95(each[page]) for each in times)
        ratios = f"{many / few:.2f} (target {IDLE_TARGET}), {loaded / many:.2f} ({BUSY_TARGET})"
        print(f"{page:21}{few:10.2f}{many:10.2f}{loaded:10.2f}   {ratios}")
        met &= many <= IDLE_TARGET * few and loaded <= BUSY_TARGET * many
    return met


def verdict(site: Site) -> bool:
    """The two take turns. Each waits until the last new version has played."""
    site.set(matches_per_version=2)
    file, checks, verdicts = site.file.with_name("mine.py"), [], []
    check = [*ARENA, "check", file, "--sandbox", "--game", "swarm", "--size", str(SIZE)]
    for bot in site.bots[-VERDICTS:]:
        file.write_text(BOT.format(f"{bot} anew"))
        while site.played() != (sleep(1.5) or site.played()):
            pass
        started = perf_counter()
        subprocess.run([*check, "--time", TIME], check=True, capture_output=True)
        checks.append(perf_counter() - started)
        started = perf_counter()
        assert site.verdict(bot, site.upload(bot, file.read_text()))["state"] == "active"
        verdicts.append(perf_counter() - started)
    ratio = median(verdicts) / median(checks)
    print(f"A verdict takes {median(verdicts):.2f} s, and `arena check` {median(checks):.2f} s")
    print(f"Ratio: {ratio:.2f} (target {VERDICT_TARGET})")
    return ratio <= VERDICT_TARGET


def deadline(site: Site, server: subprocess.Popen[str]) -> bool:
    """The rush comes while the workers are busy, and the server is killed at the deadline."""
    make_busy(site)
    rng, end = Random(2), time() + RUSH_SECONDS + 2
    site.set(matches_per_version=100_000, deadline=datetime.fromtimestamp(end).isoformat())
    moments = {bot: end - 1 - rng.uniform(0, RUSH_SECONDS) for bot in site.bots[:UPLOADS]}

    def send(bot: str) -> tuple[dict[str, Any], float]:
        sleep(max(0, moments[bot] - time()))
        return site.upload(bot, QUICK_BOT.format(bot)), time() - moments[bot]

    with ThreadPoolExecutor(UPLOADS) as threads:
        sent = dict(zip(moments, threads.map(send, moments), strict=True))
    sleep(max(0, end - time()))
    assert "the deadline was" in site.upload(site.bots[0], BOT.format("late"))["problem"]
    server.kill()
    server.wait()
    with site.serving():
        taken = {bot: upload for bot, (upload, _) in sent.items() if "id" in upload}
        passed = [b for b, upload in taken.items() if site.verdict(b, upload)["state"] == "active"]
        waited = time() - end
    entries = site.file.with_name("entries")
    collect = [*ARENA, "contest", "collect", site.file, entries, "--out", site.results]
    subprocess.run(collect, check=True, capture_output=True)
    kept = sum((entries / b / "bot.py").read_text() == QUICK_BOT.format(b) for b in passed)
    slowest = max(seconds for _, seconds in sent.values())
    print(f"Of {UPLOADS} uploads in the last {RUSH_SECONDS + 1} s, {UPLOADS - kept} were lost")
    print(f"The slowest receipt took {slowest:.2f} s, and the last verdict {waited:.0f} s")
    return kept == UPLOADS


def main(names: list[str]) -> int:
    with TemporaryDirectory() as scratch:
        site, met = Site(Path(scratch, "large"), 500), []
        started = perf_counter()
        with site.serving() as server:
            print(f"The large contest starts in {perf_counter() - started:.1f} s")
            if "pages" in names:
                met.append(pages(site))
            if "verdict" in names:
                met.append(verdict(site))
            if "deadline" in names:
                met.append(deadline(site, server))
    return int(not (met and all(met)))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["pages", "verdict", "deadline"]))
