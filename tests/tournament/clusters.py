"""Real `dask scheduler` and `dask worker` processes on 127.0.0.1."""

import json
import os
import subprocess
import sys
import uuid
from contextlib import suppress

import psutil

from tests.processes import marked, wait_until

PRIVATE = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]

# Every Python process of a test loads this, so a look for an outside route is stopped and noted.
LOOPBACK_ONLY = """
import sys

def check(event, args):
    if event in ("socket.connect", "socket.bind") and isinstance(args[1], tuple):
        if args[1][0] not in ("127.0.0.1", "::1"):
            with open({log!r}, "a") as log:
                print(event, args[1], file=log)
            raise OSError("loopback only")

sys.addaudithook(check)
if "scheduler" in sys.orig_argv:
    sys.modules["arena"] = None  # a scheduler must not need it
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.mark, self.started = folder, uuid.uuid4().hex, []
        self.scheduler = self.address = None
        folder.mkdir()
        self.strays = folder / "strays.log"
        self.strays.touch()
        (folder / "sitecustomize.py").write_text(LOOPBACK_ONLY.format(log=str(self.strays)))

    def start_scheduler(self, *options):
        file = self.folder / f"scheduler-{len(self.started)}.json"
        self.scheduler = self._start("scheduler", "--port", 0, "--scheduler-file", file, *options)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def add_worker(self, name, *options, threads=1, files=None, nanny=False):
        """Its bots see its name as $SITE. `files` come first on its Python path."""
        home = self.folder / name
        for path, text in {"empty": "", **(files or {})}.items():
            (home / path).parent.mkdir(parents=True, exist_ok=True)
            (home / path).write_text(text)
        return self._start(
            *("worker", self.address, "--name", name, "--nthreads", threads, *options),
            *("--local-directory", home, "--nanny" if nanny else "--no-nanny"),
            SITE=name,
            PYTHONPATH=f"{home}{os.pathsep}{self.folder}",
        )

    def arena_processes(self):
        """The referees, bots and whatever else the Dask workers have started for arena."""
        found = []
        for process in marked(self.mark):
            with suppress(psutil.Error):
                words = " ".join(process.cmdline())
                if "-m dask" not in words and "multiprocessing" not in words:
                    found.append(process)
        return found

    def close(self):
        for process in self.started:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 9)
            process.wait()

    def _start(self, *args, **variables):
        with (self.folder / f"{args[0]}-{len(self.started)}.log").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "dask", *map(str, args), *PRIVATE],
                cwd=self.folder,
                env=os.environ | {"ARENA_TEST_MARK": self.mark, **variables},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.started.append(process)
        return process
