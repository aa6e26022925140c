"""Runs a Markdown page as a reader would, from top to bottom.

What happens to a fenced block depends on the words after its opening fence. Readers see none of
them, so the prose should name a file too.

    ```yaml file=cup.yaml   Written to that path. Any language; a `#!` line makes it executable.
    ```sh                   Run by bash; every command must succeed. Also `bash`.
    ```console              Lines that start with `$ ` are run, each by itself. What is shown under
                            one must be all that it prints; if nothing is shown, anything will do.
    ```python               Run in the page's one Python session, so names carry over.
    ```pycon                A doctest, in the same session.
    ```sh status=2          Must exit with that status (in `console`, the last command must).
    ```sh serve             One command, which runs until the page ends. The page goes on once it
                            has printed a line.
    ```sh skip              Only shown.
    ```text                 Only shown, like every other language. Use it for output that varies.

In expected output, `...` stands for any text and all white space is alike. In every block,
`127.0.0.1:8000` and `--port 8000` stand for a port that is free.

Each page starts in a new folder that holds copies of `tournaments/` and `bots/examples/`. A `cd`
lasts for the rest of the page; shell variables last for their block. `arena`, `python`, `pip` and
`pytest` belong to an environment of the page's own, so it may install packages (offline: use
flit_core as the build backend).

`make docs` runs the README and every page under docs/; `pytest -m docs -k api` runs one.
"""

import doctest
import json
import re
import shlex
import shutil
import socket
import subprocess
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from markdown_it import MarkdownIt

from tests.environment import Environment

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
COPIED = ["tournaments", "bots/examples"]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
# Progress that is printed only if the bots are slow to start.
WHEN_SLOW = re.compile(r"^(.*: checking that \d+ bots start .*|\d+ of \d+ bots checked)\n", re.M)
PORT = re.compile(r"(127\.0\.0\.1:|--port )8000\b")


@dataclass(frozen=True)
class Block:
    line: int
    language: str
    text: str
    file: str = ""
    status: int = 0
    skip: bool = False
    serve: bool = False


def read_blocks(page):
    tokens = MarkdownIt().parse(page.read_text())
    return [_block(page, token) for token in tokens if token.type == "fence"]


def _block(page, fence):
    line, (language, *words) = fence.map[0] + 1, fence.info.split() or [""]
    for word in words:
        is_known = re.fullmatch(r"skip|serve|file=.+|status=\d+", word)
        assert is_known, f"{page}:{line}: what is {word!r}?"
    given = dict(word.partition("=")[::2] for word in words)
    file, status = given.get("file", ""), int(given.get("status", 0))
    return Block(line, language, fence.content, file, status, "skip" in given, "serve" in given)


def run_page(page, scratch):
    """Follow the page in the empty folder `scratch`. Returns the folder that it started in."""
    start = scratch / "reader"
    for name in COPIED:
        if (ROOT / name).exists():
            shutil.copytree(ROOT / name, start / name)
    with Reader(start, scratch) as reader:
        for block in read_blocks(page):
            try:
                reader.follow(block)
            except AssertionError as error:
                raise AssertionError(f"{page}:{block.line}: {error}") from None
    return start


class Reader(ExitStack):
    def __init__(self, cwd, scratch):
        super().__init__()
        self.cwd = cwd
        self.environment = Environment(scratch / "environment")
        self.last_folder = scratch / "cwd"
        self.session = None
        self.server_log = scratch / "server.log"
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.port = listener.getsockname()[1]

    def follow(self, block):
        if block.skip:
            return
        block = replace(block, text=PORT.sub(rf"\g<1>{self.port}", block.text))
        if block.file:
            self.write(self.cwd / block.file, block.text)
        elif block.serve:
            self.serve(block.text)
        elif block.language in ("sh", "bash"):
            self.shell(block.text, block.status)
        elif block.language == "console":
            self.console(block)
        elif block.language in ("python", "pycon"):
            self.python(block)

    def write(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if text.startswith("#!"):
            path.chmod(0o755)

    def shell(self, script, status):
        remember = shlex.quote(f"pwd > {shlex.quote(str(self.last_folder))}")
        printed = self.environment.shell(f"trap {remember} EXIT\n{script}", self.cwd, status)
        self.cwd = Path(self.last_folder.read_text().removesuffix("\n"))
        return printed

    def serve(self, command):
        server = subprocess.Popen(
            ["bash", "-c", f"exec {command}"],
            cwd=self.cwd,
            env=self.environment.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=self.enter_context(self.server_log.open("a")),
        )
        self.enter_context(server)
        self.callback(server.terminate)
        assert server.stdout.readline(), f"{command}ended with:\n{self.server_log.read_text()}"

    def console(self, block):
        steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block.text, re.MULTILINE)
        assert steps, "a console block needs a line that starts with $"
        for number, (command, shown) in enumerate(steps, 1):
            printed = self.shell(command, block.status if number == len(steps) else 0)
            printed = WHEN_SLOW.sub("", printed)
            same = doctest.OutputChecker().check_output(shown, printed, LOOSELY)
            assert same or not shown.strip(), f"{command} printed:\n{printed}\nand not:\n{shown}"

    def python(self, block):
        if self.session is None:
            self.session = subprocess.Popen(
                [self.environment.python, "-P", Path(__file__).with_name("session.py")],
                env=self.environment.variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
            self.enter_context(self.session)
        request = [block.language, block.text, str(self.cwd), LOOSELY]
        print(json.dumps(request), file=self.session.stdin, flush=True)
        problem = json.loads(self.session.stdout.readline() or '"Python exited"')
        assert not problem, problem
