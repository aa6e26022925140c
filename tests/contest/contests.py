"""A real contest server on loopback, and the requests that entrants make of it."""

import csv
import json
import signal
import subprocess
from http.client import HTTPConnection
from io import BytesIO, StringIO
from time import monotonic, sleep
from typing import NamedTuple
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, ZipFile

from werkzeug.datastructures import FileStorage, MultiDict
from werkzeug.test import encode_multipart

from tests.conftest import ARENA

SETTINGS = {"games": "[swarm]", "time": "2s", "bots": "[random]", "matches_per_version": 4}


def bot(remark="", move="state.random_move(self.rng)", first="pass"):
    return f"""\
# {remark}
from arena import Bot


class Mine(Bot):
    def choose_move(self, state, clock):
        {first}
        return {move}
"""


def zipped(files):
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def eventually(condition, seconds=180):
    deadline = monotonic() + seconds
    while not (found := condition()):
        assert monotonic() < deadline, "it never came true"
        sleep(0.1)
    return found


class Answer(NamedTuple):
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Event:
    """A contest in a folder, with its organiser's commands."""

    def __init__(self, folder, *names, **settings):
        self.folder, self.results = folder, folder / "results/contest"
        self.port, self.process, self.tokens = 0, None, {}
        self.settings = SETTINGS.copy()
        self.change(**settings)
        if names:
            self.invite("name\n" + "\n".join(names))

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        assert "Traceback" not in self.log
        assert not [token for token in self.tokens.values() if token in self.log]

    def change(self, **settings):
        self.settings |= settings
        draft = self.folder / "draft"
        draft.write_text("".join(f"{key}: {value}\n" for key, value in self.settings.items()))
        draft.replace(self.folder / "contest.yaml")

    def command(self, name, *args, status=0, env=None):
        argv = [*ARENA, "contest", name, "contest.yaml", *args]
        done = subprocess.run(argv, cwd=self.folder, capture_output=True, text=True, env=env)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done

    def invite(self, roster, *args):
        (self.folder / "roster.csv").write_text(roster)
        done = self.command("invite", "roster.csv", "--url", "http://127.0.0.1:8000", *args)
        rows = list(csv.DictReader(StringIO(done.stdout)))
        self.tokens |= {row["bot"]: row["link"].rpartition("/")[2] for row in rows if row["link"]}
        return rows

    def start(self, *args, before=()):
        argv = [*before, *ARENA, "contest", "serve", "contest.yaml", "--port", str(self.port)]
        with (self.folder / "server.log").open("a") as log:
            self.process = subprocess.Popen(
                [*argv, *args], cwd=self.folder, stdout=subprocess.PIPE, stderr=log, text=True
            )
        self.url = self.process.stdout.readline().strip()
        assert self.url.startswith("http://127.0.0.1:"), self.log
        self.port = urlsplit(self.url).port
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.stdout.close()
        return self.process.wait(60)

    @property
    def log(self):
        return (self.folder / "server.log").read_text()

    def link(self, name):
        return f"{self.url}join/{self.tokens[name]}"

    def ask(self, path, name=None, body=None, **headers):
        headers = {key.replace("_", "-"): value for key, value in headers.items()}
        headers |= {"Authorization": f"Bearer {self.tokens[name]}"} if name else {}
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request("GET" if body is None else "POST", path, body, headers)
            answer = connection.getresponse()
            return Answer(answer.status, answer.headers, answer.read().decode())
        finally:
            connection.close()

    def post(self, path, name=None, files=(), fields=(), **headers):
        form = MultiDict(fields)
        for file, data in dict(files).items():
            data = data.encode() if isinstance(data, str) else data
            form.add("file", FileStorage(BytesIO(data), file))
        boundary, body = encode_multipart(form)
        kind = f'multipart/form-data; boundary="{boundary}"'
        return self.ask(path, name, body, Content_Type=kind, **headers)

    def send(self, name, files):
        return self.post("/submissions", name, {"a.py": files} if isinstance(files, str) else files)

    def verdict(self, name, upload):
        def settled():
            found = self.ask(f"/submissions/{upload['id']}", name).json
            return found["state"] != "checking" and found

        return eventually(settled)

    def upload(self, name, files):
        answer = self.send(name, files)
        assert answer.status == 202, answer.text
        return self.verdict(name, answer.json)

    def standings(self):
        return {row["bot"]: row for row in self.ask("/standings.json").json["standings"]}

    def rested(self):
        """The standings, once every version has had its matches."""

        def settled():
            rows, owed = self.standings(), self.settings["matches_per_version"]
            return all(row["matches"] >= owed for row in rows.values()) and rows

        return eventually(settled)
