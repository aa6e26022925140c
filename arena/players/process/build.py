"""Running make on a copy of a bot's source, once for each version of it."""

import fcntl
import json
import os
import re
import select
import shlex
import shutil
import socket
import stat
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import mkdtemp

from arena.atomic import write_atomically
from arena.errors import ArenaError, InputError
from arena.players.folders import is_file, is_folder
from arena.players.makeup import Reading, digest_of
from arena.players.process import supervisor, tree
from arena.players.process.journal import Journal
from arena.players.program import Program
from arena.players.recipe import FIRST_DATE, PRODUCT, Build, Recipe, place_of
from arena.wording import printable

MAX_SECONDS = 300
MAX_MEMORY = 2 << 30
MAX_PRINTED = 4 << 20
MAX_WRITTEN = 1 << 30  # besides its source
KEPT_DAYS = 30  # after a build was last used
FAILED = "does not build: "
_TICK = 0.05
_OF_AN_OUTER_MAKE = ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "MAKEFILES", "GNUMAKEFLAGS")
_IN_ENGLISH = {"LANGUAGE": "en", "LC_MESSAGES": "C"}
_ERROR = re.compile(r"(^|\s)\w*error(\[\w+\])?:|undefined (reference|symbol)|\*\*\*", re.I)
_OF_MAKE = re.compile(r"\S*make(\[\d+\])?: ")
_NOT_FOUND = re.compile(r"([^\s:]+): (?:(?:command )?not found|No such file or directory)$", re.I)

# From a command and the folder that it runs in, to the command and environment that confine it.
Confinement = Callable[[list[str], Path], tuple[list[str], dict[str, str]]]


class MissingToolchain(ArenaError):
    """This machine lacks a program that a build runs. It says nothing of the bot."""

    def __init__(self, program: Program, tool: str) -> None:
        self.tool = tool = printable(tool[:100])
        is_hidden = "/" not in tool and shutil.which(tool)
        lack = "the sandbox does not show" if is_hidden else "is not installed"
        self.need = f"needs {tool}, which {lack}"
        self.program = program
        self.remedy = "Install it under /usr" if is_hidden else "Install it"
        super().__init__(f"building {program.use} {self.need}")

    def __str__(self) -> str:
        return f"{super().__str__()}. {self.remedy}."


def has_product(recipe: Recipe, confined: bool) -> bool:
    done = Build.of(copy := recipe.copy(confined))
    return bool(done and not done.problem and is_file(copy / PRODUCT))


def build(program: Program, confinement: Confinement | None, again: bool = False) -> Build:
    """Make sure of its copy. With `again`, one that failed is tried anew: the machine may have
    been busy, or have lacked a library. Raises `MissingToolchain` if make is missing, or a
    program that the user's own Makefile runs. A stranger's can name any, so it fails alone."""
    recipe = program.recipe
    assert recipe
    copy = recipe.copy(confined=confinement is not None)
    with _locked(recipe.place):
        done = Build.of(copy)
        if done and is_file(copy / PRODUCT) and not (again and done.problem):
            return done
        _remove_unused(recipe.place.parent)
        copy.with_suffix(".json").unlink(missing_ok=True)
        _discard(copy)
        try:
            done = _make(program, recipe, copy, confinement)
        except BaseException:
            _discard(copy)
            raise
        if done.problem:
            _leave_problem(copy, done.problem)
        write_atomically(copy.with_suffix(".json"), json.dumps(asdict(done)).encode())
        return done


@contextmanager
def _locked(place: Path) -> Iterator[None]:
    """The kernel lifts it if we are killed."""
    place.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    place.mkdir(exist_ok=True)
    os.utime(place)
    with (place / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _discard(copy: Path) -> None:
    """It is moved first, since a build can nest folders too deeply to be removed."""
    if copy.exists():
        supervisor.remove_folder(str(copy.rename(mkdtemp(dir=copy.parent))))


def _remove_unused(builds: Path) -> None:
    for place in builds.iterdir():
        with suppress(OSError):
            if place.stat().st_mtime < time.time() - KEPT_DAYS * 86_400:
                supervisor.remove_folder(str(place))


def _make(program: Program, recipe: Recipe, copy: Path, confinement: Confinement | None) -> Build:
    if (make := shutil.which("make")) is None:
        raise MissingToolchain(program, "make")
    done = Build(_copy_source(program, recipe, copy), [])
    # With -B, no object file that came with the source is taken to be up to date.
    argv = [make, "-B", "-f", recipe.makefile.name]
    environment = {k: v for k, v in os.environ.items() if k not in _OF_AN_OUTER_MAKE}
    if confinement:
        argv, environment = confinement(["/usr/bin/env", "make", *argv[1:]], copy)
    ended, printed, reading = _run(argv, environment | _IN_ENGLISH, copy, bool(confinement))
    lines = [printable(line.replace(f"{copy}/", "")[:300]) for line in printed.splitlines()]
    if isinstance(ended, str):
        return replace(done, problem=FAILED + ended)
    if ended:
        if tool := _missing_tool(lines, ended):
            lack = MissingToolchain(program, tool)
            if program.stranger or confinement:
                return replace(done, problem=f"{FAILED}it {lack.need}", lacking=lack.tool)
            raise lack
        return replace(done, problem=FAILED + _first_error(lines, ended))
    if confinement:
        _remove_ways_out(copy)
    if not is_file(copy / PRODUCT) or not os.access(copy / PRODUCT, os.X_OK):
        cause = f"the default target of its {recipe.makefile.name} made no executable ./{PRODUCT}"
        return replace(done, problem=FAILED + cause)
    read = list(done.sources) if reading.blind else done.sources_among(reading.read.values())
    return replace(done, read=read)


def _copy_source(program: Program, recipe: Recipe, copy: Path) -> dict[str, str]:
    digests = {}
    copy.mkdir()
    for number, (name, original) in enumerate(program.sources().items()):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(original, copy / name)
        (copy / name).chmod(0o700)  # a ZIP does not say which files are scripts
        os.utime(copy / name, (FIRST_DATE + number,) * 2)
        digests[name] = digest_of(copy / name)
    if place_of(recipe.makefile, digests).name != recipe.place.name:
        raise InputError(f"{program.use} was edited before it could be built; try again")
    return digests


def _run(
    argv: list[str], environment: dict[str, str], copy: Path, confined: bool
) -> tuple[int | str, str, Reading]:
    """Its exit code or the limit that it passed, what it printed, and what it read in the copy.

    As with a bot, a supervisor ends all that it started, also if we are killed.
    """
    watched = Program(use="make", folder=copy, base=copy, files=(copy,), command=(argv[0],))
    control, far_end = socket.socketpair()
    with control, far_end, closing(Journal(watched, "", confined=True)) as journal:
        fd = journal.fd
        if Path(argv[0]).stat().st_mode & stat.S_ISUID:  # observed, it would lose its privileges
            journal.go_blind()
            fd = -1
        temporary, room = mkdtemp(prefix="arena-"), _size(copy) + MAX_WRITTEN
        script = [sys.executable, "-I", "-S", supervisor.__file__]
        with subprocess.Popen(
            [*script, str(far_end.fileno()), str(fd), temporary, *argv],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds={far_end.fileno(), fd} - {-1},
            cwd=copy,
            env=environment | ({} if confined else {"TMPDIR": temporary}),
            start_new_session=True,
        ) as process:
            far_end.close()
            try:
                printed, passed = _watch(process, copy, room)
                said = b"" if passed else control.recv(32)
            finally:
                control.close()
        ended = passed or (int(said) if said else "it ended the process that supervises it")
        return ended, printed.decode(errors="replace"), journal.reading()


def _watch(process: subprocess.Popen[bytes], copy: Path, room: int) -> tuple[bytes, str]:
    """What it has printed by the time that it ends, or that it passes a limit, which is named."""
    assert process.stdout
    printed, started, due, events = b"", time.monotonic(), 0.0, select.poll()
    events.register(fd := process.stdout.fileno(), select.POLLIN)
    while True:
        has_ended = process.poll() is not None
        more = os.read(fd, 1 << 16) if events.poll(_TICK * 1000) else None
        if len(printed := printed + (more or b"")) > MAX_PRINTED:
            return printed, f"it printed more than {MAX_PRINTED >> 20} MB"
        if more == b"":  # as it ends, or earlier if it sends its output elsewhere
            with suppress(subprocess.TimeoutExpired):
                process.wait(_TICK)
        if (seconds := time.monotonic() - started) > MAX_SECONDS:
            return printed, f"it took more than {MAX_SECONDS:g} s"
        if seconds >= due or (has_ended and not more):
            due = seconds + _TICK
            if tree.memory(tree.descendants(process.pid), MAX_MEMORY) > MAX_MEMORY:
                return printed, f"it used more than {MAX_MEMORY >> 20} MB of memory"
            try:
                if _size(copy) > room:
                    return printed, f"it wrote more than {MAX_WRITTEN >> 20} MB"
            except OSError as error:
                return printed, f"it made a folder that cannot be measured ({error.strerror})"
        if has_ended and not more:
            return printed, ""


def _entries(copy: Path) -> Iterator[tuple[Path, os.stat_result]]:
    """All that is in it, without following links."""
    folders = [copy]
    for folder in folders:
        with suppress(FileNotFoundError, NotADirectoryError):  # the build may be removing it
            for path in folder.iterdir():
                yield path, (status := path.lstat())
                folders += [path] if stat.S_ISDIR(status.st_mode) else []


def _size(copy: Path) -> int:
    """Even an empty file takes room."""
    return sum(max(status.st_size, 4096) for _, status in _entries(copy))


def _remove_ways_out(copy: Path) -> None:
    """Outside the sandbox, such a link would lead to the user's files, and a pipe would hang."""
    for path, _ in list(_entries(copy)):
        is_plain = is_file(path) or is_folder(path)  # first, as a long chain overflows `realpath`
        if not is_plain or not Path(os.path.realpath(path)).is_relative_to(copy):
            path.parent.chmod(0o700)
            path.unlink()


def _missing_tool(lines: list[str], code: int) -> str:
    """Make and the shells report status 127 for it. A relative path is the bot's own file, and
    a program of the system, which every build can run, is not missing whatever a Makefile says."""
    ends = [number for number, line in enumerate(lines) if line.endswith("Error 127")]
    before = lines if code == 127 else lines[: ends[0]] if ends else []
    for line in reversed(before[-5:]):
        if found := _NOT_FOUND.search(line):
            tool = found[1].strip("'\u2018\u2019")
            if "/" in tool:
                return tool if tool.startswith("/") else ""
            return "" if shutil.which(tool, path=os.defpath) else tool
    return ""


def _first_error(lines: list[str], code: int) -> str:
    """With the lines around it, which show the place: Node.js gives that first, and others last."""
    lines = [line for line in lines if line.strip()]
    first = next((n for n, line in enumerate(lines) if _ERROR.search(line)), None)
    if first is None:
        shown = lines[-5:]
    elif re.match(r"\S+:\d+|error|.*\*\*\* [^[]", lines[first]):
        rest = lines[first + 1 : first + 5]
        more = (n for n, line in enumerate(rest) if not re.match(r"\s|\d+ +\|", line))
        shown = [lines[first], *rest[: next(more, None)]]
    else:
        shown = lines[max(first - 4, 0) : first + 1]
    shown = [line for line in shown if not _OF_MAKE.match(line)] or shown
    return f"make exited with status {code}" + "".join(f"\n    {line}" for line in shown)


def _leave_problem(copy: Path, problem: str) -> None:
    """In place of the product, so that whatever starts the bot is told why it cannot."""
    _discard(copy)
    copy.mkdir()
    script = f"#!/bin/sh\nprintf '%s\\n' {shlex.quote(f'It {problem}')} >&2\nexit 2\n"
    (copy / PRODUCT).write_text(script, "utf-8")
    (copy / PRODUCT).chmod(0o700)
