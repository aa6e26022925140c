"""Real bots, matches and runs for tests."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import psutil

from arena import load_game
from arena.config.reader import load_config
from arena.errors import InputError
from arena.match.job import Job
from arena.match.referee import play_match
from arena.players.entrant import Limits
from arena.players.lookup import engine_spec, find_bot, locate
from arena.players.time_control import TimeControl
from arena.store.reader import open_store
from arena.tournament.run import Options, run
from tests.conftest import ARENA

UNRULY = Path(__file__).parent / "unruly"


def unruly(how="", when="move"):
    return locate("unruly.py", UNRULY, {"how": how, "when": when})


def unruly_entry(name, how="", when="move", **more):
    """For the `bots` of a tournament file."""
    params = {"how": how, "when": when}
    return {"name": name, "use": str(UNRULY / "unruly.py"), "params": params, **more}


def engine(manner, **params):
    return locate(engine_spec([sys.executable, "engine.py", manner]), UNRULY, params)


def match(black, white=None, time="20s", cache=None, game="swarm", **limits):
    """Only Black has this `time`; White has plenty."""
    job = Job(
        game=load_game(game),
        black=replace(black, time=TimeControl.parse(time)),
        white=replace(white or find_bot("random"), time=TimeControl(20)),
        limits=Limits(**limits),
    )
    return play_match(job, cache)


def write_tournament(folder, file="cup.yaml", **keys):
    keys = {"games": ["swarm"], "bots": ["random", "greedy"], "time": "20s", **keys}
    (folder / file).write_text(json.dumps(keys, indent=1, ensure_ascii=False))
    return folder / file


def write(folder, files):
    """Those under bin/ can be executed."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o755 if name.startswith("bin/") else 0o644)


def records(folder):
    with open_store(folder) as store:
        return list(store.records())


def timeless(folder):
    """The records without what depends on timing."""
    return [record.as_json() | {"seconds": None, "detail": None} for record in records(folder)]


def played(folder):
    try:
        with open_store(folder) as store:
            return store.played()
    except InputError:
        return 0


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(0.01)


def marked(mark):
    """The live processes that have inherited ARENA_TEST_MARK=mark."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("ARENA_TEST_MARK") == mark and process.pid != os.getpid():
                found.append(process)
    return found


@contextmanager
def running(folder, *args):
    """`arena` in the background, with `.family()` for it and all that it has started."""
    mark = uuid.uuid4().hex
    with subprocess.Popen(
        [*ARENA, *map(str, args)],
        cwd=folder,
        env=os.environ | {"ARENA_TEST_MARK": mark},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        process.family = lambda: marked(mark)
        try:
            yield process
        finally:
            process.kill()


class Outcome:
    """An observer that keeps what a run says."""

    def __init__(self, folder):
        self.folder, self.notes, self.warnings, self.latest = folder, [], [], None
        self.note, self.warn = self.notes.append, self.warnings.append

    def probing(self, done, total):
        self.probed = done, total

    def progress(self, progress):
        self.latest = progress


def play(folder, out="results/cup", **options):
    """Run the folder's cup.yaml with real workers, but without the slow report."""
    outcome = Outcome(folder / out)
    run(load_config(folder / "cup.yaml"), outcome.folder, Options(**options), outcome)
    return outcome
