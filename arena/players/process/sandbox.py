"""Running a bot under bubblewrap, where it sees only what it needs and can change nothing."""

import json
import os
import shutil
import site
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from arena.errors import ArenaError
from arena.origin import data_folder
from arena.players.entrant import Limits
from arena.players.failure import BotFailure, End
from arena.players.folders import PACKAGE_FOLDERS
from arena.players.process.build import build, has_product
from arena.players.program import Program, bot_environment
from arena.players.recipe import Build, builds_folder
from arena.players.runtimes import interpreters_on, package_of, runtime_of, rustup_home, search_path

TEMP_BYTES = 256 << 20
MAX_TASKS = 1024  # processes and their threads
_WITHOUT = "If you trust every bot with all your files, add --no-sandbox instead."
_SYSTEM = ["usr", "bin", "sbin", "lib", "lib32", "lib64"]
_ETC = ["ld.so.cache", "alternatives", "localtime", "java*"]
_SETTINGS = ("LANG", "LC_", "TZ", "PYTHONHASHSEED", "PYTHONBREAKPOINT", "ARENA_PURE_PYTHON")
_ISOLATION = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
_USER = "bot"  # the sandbox has no /etc/passwd, so `getpass.getuser` needs the environment
# Each is used if it works: the first needs bubblewrap 0.7, the second 0.8, and neither is
# allowed when it is setuid.
_SIZE = ["--size", str(TEMP_BYTES)]
_NO_NAMESPACES = ["--unshare-user", "--disable-userns"]
# A bot's `env` passes bubblewrap under other names, or LD_LIBRARY_PATH could run the bot's code
# outside. It is not given as --setenv, because anyone can read a command line.
_WRAPPED = "ARENA_ENV_"
_UNWRAP = f"""import os, signal, sys
for name in [name for name in os.environ if name.startswith({_WRAPPED!r})]:
    os.environ[name.removeprefix({_WRAPPED!r})] = os.environ.pop(name)
for ignored in signal.SIGPIPE, signal.SIGXFSZ:
    signal.signal(ignored, signal.SIG_DFL)
os.execv(sys.argv[1], sys.argv[1:])"""
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_CONTAINERS = {
    Path("/.dockerenv"): "Docker forbids it by default. Start the container as a user other than "
    "root, with --security-opt seccomp=unconfined --security-opt apparmor=unconfined "
    "--security-opt systempaths=unconfined (see docs/sandbox.md)",
    Path("/run/.containerenv"): "Podman forbids it by default. Start the container with "
    "--security-opt unmask=ALL (see docs/sandbox.md)",
}


def prepared(
    limits: Limits,
    programs: Sequence[Program],
    *private: Path,
    note: Callable[[str], None] | None = None,
) -> Limits:
    """Get ready to run these programs: build those that have a Makefile, and make sure of the
    sandbox if any is to be confined. It is told what no bot may see: these folders, the working
    directory and each other's code.

    Raises `MissingToolchain`, and `BotFailure` if the only program does not build. Among several,
    such a one is a bot that cannot start."""
    if any(map(limits.confines, programs)):
        require_sandbox()
        rivals = (each.files[0] for each in programs if (each.source or each.recipe) and each.files)
        ours = Path.cwd(), data_folder(), builds_folder()
        hidden = [*limits.hidden, *map(Path.absolute, private), *ours, *rivals]
        limits = replace(limits, hidden=tuple(dict.fromkeys(hidden)))
    if made := [program for program in programs if program.needs_build]:
        builds = _build_all(made, limits, note)
        if len(programs) == 1 and builds[0].problem:
            raise BotFailure(End.CRASH, f"{made[0].use} {builds[0].problem}")
    return limits


def _build_all(
    programs: list[Program], limits: Limits, note: Callable[[str], None] | None
) -> list[Build]:
    from multiprocessing.pool import ThreadPool

    from loky import cpu_count  # slow to import

    new = [p for p in programs if p.recipe and not has_product(p.recipe, limits.confines(p))]

    def build_one(program: Program) -> Build:
        if note and program in new:
            note(f"Building {program.use} ({new.index(program) + 1} of {len(new)})")
        return built(program, limits, again=True)

    with ThreadPool(min(len(programs), cpu_count())) as threads:
        return threads.map(build_one, programs, chunksize=1)


def build_problem(program: Program, limits: Limits) -> str:
    """Why it does not build, to follow its name. Empty if it does, or has nothing to build."""
    return built(program, limits).problem if program.needs_build else ""


def built(program: Program, limits: Limits, again: bool = False) -> Build:
    """A program that is confined is built confined, and can then write only its copy."""

    def confinement(argv: list[str], copy: Path) -> tuple[list[str], dict[str, str]]:
        runtimes = _runtimes(program)
        sandbox = _sandbox([copy], runtimes, list(limits.hidden), copy, writable=True)
        environment = _variables(bot_environment(), program, runtimes)
        return [*sandbox, *_task_limit(), *argv], environment

    return build(program, confinement if limits.confines(program) else None, again)


def require_sandbox() -> None:
    """Refuse to go on unless a sandbox really starts here."""
    argv = [*_sandbox([], [], [], Path("/")), sys.executable, "-I", "-S", "-c", ""]
    trial = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if trial.returncode:
        cause = f"the sandbox cannot start, because bubblewrap fails here: {trial.stderr.strip()}"
        raise ArenaError("\n".join([cause, *_remedies(), _WITHOUT]))


def _remedies() -> Iterator[str]:
    yield from (remedy for mark, remedy in _CONTAINERS.items() if mark.exists())
    if _APPARMOR.exists() and _APPARMOR.read_text().strip() == "1":
        yield (
            "AppArmor restricts user namespaces here, as on Ubuntu 24.04. Give bwrap a profile "
            "that allows them (see docs/sandbox.md), or lift the rule for everyone: "
            f"sudo sysctl kernel.{_APPARMOR.name}=0"
        )


def confine(
    argv: list[str], environment: dict[str, str], program: Program, limits: Limits
) -> tuple[list[str], dict[str, str]]:
    """The command and the environment that run `argv` in a sandbox."""
    if recipe := program.recipe:
        built(program, limits)
        own, copy = recipe.copy(confined=False), recipe.copy(confined=True)
        argv = [word.replace(str(own), str(copy)) for word in argv]
        files = (path for path in program.files if path not in (recipe.folder, recipe.place))
        program = replace(program, folder=copy, files=(copy, *files))
    # A link inside one of its folders comes with that folder, and could not be mounted on.
    shown = [
        f for f in program.files if not f.is_symlink() or set(f.parents).isdisjoint(program.files)
    ]
    hidden = [other for other in (*limits.hidden, *program.ignored) if other not in program.files]
    if variables := program.variables():
        argv = [sys.executable, "-I", "-S", "-c", _UNWRAP, *argv]
    runtimes = _runtimes(program)
    wrapped = {_WRAPPED + name: value for name, value in variables}
    sandbox = _sandbox(shown, runtimes, hidden, program.folder)
    return [*sandbox, *_task_limit(), *argv], _variables(environment, program, runtimes) | wrapped


def _runtimes(program: Program) -> list[Path]:
    """What an engine may run on: its own environment, and the interpreters that a shell finds."""
    if not program.command:
        return []
    executables = [*interpreters_on(search_path(program))]
    if not program.recipe:  # what a build has made must not choose what the sandbox shows
        executables.insert(0, Path(program.command[0]))
        with suppress(OSError, IndexError), executables[0].open("rb") as file:
            if (line := file.readline(256)).startswith(b"#!"):
                executables.append(program.folder / os.fsdecode(line[2:].split()[0]))
        for folder in filter(Path.is_dir, program.files):
            executables += [mark.parent / "bin/python" for mark in folder.glob("*/pyvenv.cfg")]
    parts = [part for each in executables for part in runtime_of(each)]
    return parts + [part.with_name("bin") for part in parts if part.name == "lib"]


def _variables(
    environment: dict[str, str], program: Program, runtimes: list[Path]
) -> dict[str, str]:
    kept = {
        name: value
        for name, value in environment.items()
        if name.startswith(_SETTINGS) or name.endswith(("_NUM_THREADS", "_MAXIMUM_THREADS"))
        if name not in dict(program.env)
    }
    held = {str(path.parent) for path in runtimes}
    outside = [folder for folder in environment.get("PATH", "").split(":") if folder in held]
    path = [str(Path(sys.executable).parent), *outside, "/usr/local/bin:/usr/bin:/bin"]
    places = {"PATH": ":".join(path), "HOME": "/tmp", "TMPDIR": "/tmp"}
    places |= {"PYTHONUSERBASE": site.getuserbase()}
    places |= {"RUSTUP_HOME": str(rustup_home())} if rustup_home() in runtimes else {}
    return kept | places | {"USER": _USER, "LOGNAME": _USER}


@cache
def _task_limit() -> list[str]:
    """The kernel's own bound, for what is too quick to be counted from outside.

    It is used where the sandbox's tasks are counted apart from the user's others: from Linux 5.14.
    """
    if (prlimit := shutil.which("prlimit", path="/usr/bin:/bin")) is None:
        return []
    argv = [*_sandbox([], [], [], Path("/")), prlimit, "--nproc=3", "/bin/sh", "-c", ": & wait"]
    trial = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True)
    return [] if trial.returncode else [prlimit, f"--nproc={MAX_TASKS}", "--"]


def _bubblewrap() -> str:
    if sys.platform != "linux":
        raise ArenaError(f"the sandbox needs Linux, so use a virtual machine.\n{_WITHOUT}")
    if (program := shutil.which("bwrap")) is None:
        remedy = "the sandbox needs bubblewrap; install it (on Debian: apt install bubblewrap)."
        raise ArenaError(f"{remedy}\n{_WITHOUT}")
    return program


@cache
def _if_allowed(program: str, *options: str) -> list[str]:
    """These options, which go before a --tmpfs, if this bubblewrap can start with them."""
    argv = [program, *_ISOLATION, "--ro-bind", "/", "/", *options, "--tmpfs", "/dev/shm"]
    trial = subprocess.run(
        [*argv, program, "--version"], stdin=subprocess.DEVNULL, capture_output=True
    )
    return [] if trial.returncode else list(options)


def _sandbox(
    files: list[Path],
    runtimes: list[Path],
    hidden: list[Path],
    folder: Path,
    writable: bool = False,
) -> list[str]:
    """It starts in `folder`, which must be among the `files` to be `writable`."""
    program = _bubblewrap()
    common = libraries()
    # An interpreter finds its library by following its links, so they stay links.
    more = {
        path for path in (*runtime_of(Path(sys.executable)), *runtimes) if os.path.lexists(path)
    }
    links = {path for path in more if path.is_symlink() and path not in common}
    # What lies in a folder that is shown comes with it, and a link there cannot be mounted on.
    linked = {f for f in files if f.is_symlink() and any(map(f.is_relative_to, {*common, *more}))}
    shown = {*common, *files} - (linked - set(common))
    shown |= {path for path in more - links if (shown | more).isdisjoint(path.parents)}
    mounts = {path: ["--ro-bind", str(path), str(path)] for path in shown}
    if writable:
        mounts[folder][0] = "--bind"
    for link in (link for link in links if shown.isdisjoint([link, *link.parents])):
        mounts[link] = ["--symlink", os.path.realpath(link), str(link)]
    mounts |= _blanks([*hidden, Path.home()], shown)
    if Path("/tmp") in folder.parents and not any(map(folder.is_relative_to, mounts)):
        mounts[folder] = ["--tmpfs", str(folder)]  # or it could be written, like the rest of /tmp
    argv = [program, *_ISOLATION, *_if_allowed(program, *_NO_NAMESPACES)]
    argv += ["--proc", "/proc", "--dev", "/dev"]
    for temporary in ("/tmp", "/dev/shm"):  # multiprocessing needs the second
        argv += [*_if_allowed(program, *_SIZE), "--tmpfs", temporary]
    for path in sorted(mounts):  # a folder sorts before what is inside it
        argv += mounts[path]
    argv += ["--dir", str(folder), "--chdir", str(folder)]
    blanks = [mount[1] for mount in mounts.values() if mount[0] == "--tmpfs"]
    for sealed in [*blanks, "/proc", "/dev", "/"]:
        argv += ["--remount-ro", sealed]
    return [*argv, "--"]


def _blanks(hidden: list[Path], shown: set[Path]) -> dict[Path, list[str]]:
    """Mounts over what is private but lies inside a folder that is shown, as in /usr/src/app."""
    roots = {root: os.path.realpath(root).rstrip("/") + "/" for root in shown}
    mounts = {}
    for path in map(os.path.realpath, hidden):
        for root in [root for root, real in roots.items() if path.startswith(real)]:
            inside = root / path.removeprefix(roots[root])
            if inside not in shown and inside.exists():
                blank = ["--tmpfs"] if inside.is_dir() else ["--ro-bind", os.devnull]
                mounts[inside] = [*blank, str(inside)]
    return mounts


@cache
def libraries() -> list[Path]:
    """The system, the interpreter and installed packages; never a checkout's root."""
    paths = [Path("/", name) for name in _SYSTEM]
    paths += [path for pattern in _ETC for path in Path("/etc").glob(pattern)]
    for prefix in {sys.prefix, sys.base_prefix, os.path.realpath(sys.base_prefix)}:
        paths += [Path(prefix, name) for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
    paths += map(Path, site.getsitepackages())
    # Also the user's own packages, and those of an environment that this one is layered on.
    paths += [Path(entry) for entry in sys.path if Path(entry).name in PACKAGE_FOLDERS]
    for module in {"arena", "arena_bots", *_editable_modules()}:
        paths += package_of(module)
    return [path for path in paths if path.exists()]


def _editable_modules() -> Iterator[str]:
    """The packages that are installed from a checkout, except bots: those may be rivals."""
    from importlib.metadata import distributions  # a tenth of a worker's start

    for package in distributions():
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        if origin.get("dir_info", {}).get("editable"):
            games = package.entry_points.select(group="arena.games")
            yield from (game.module for game in games)
            if not package.entry_points.select(group="arena.bots"):
                yield from (package.read_text("top_level.txt") or "").split()
                yield package.name.replace("-", "_")
