"""Running a bot under bubblewrap, where it sees only what it needs and can change nothing."""

import json
import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from importlib.metadata import distributions
from pathlib import Path

from arena.errors import ArenaError
from arena.players.entrant import Limits
from arena.players.folders import PACKAGE_FOLDERS
from arena.players.program import Program
from arena.players.runtimes import package_of

TEMP_BYTES = 256 << 20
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
_CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))


def require_sandbox() -> None:
    """Refuse to go on unless a sandbox really starts here."""
    argv = [*_sandbox([], [], Path("/")), sys.executable, "-I", "-S", "-c", ""]
    trial = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if trial.returncode:
        cause = f"the sandbox cannot start, because bubblewrap fails here: {trial.stderr.strip()}"
        raise ArenaError("\n".join([cause, *_remedies()]))


def _remedies() -> Iterator[str]:
    if any(mark.exists() for mark in _CONTAINER_MARKS):
        yield (
            "Docker forbids it by default. Start the container with --security-opt "
            "seccomp=unconfined --security-opt apparmor=unconfined --security-opt "
            "systempaths=unconfined"
        )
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
    # A link inside one of its folders comes with that folder, and could not be mounted on.
    shown = [
        f for f in program.files if not f.is_symlink() or set(f.parents).isdisjoint(program.files)
    ]
    hidden = [other for other in (*limits.hidden, *program.ignored) if other not in program.files]
    if variables := program.variables():
        argv = [sys.executable, "-I", "-S", "-c", _UNWRAP, *argv]
    wrapped = {_WRAPPED + name: value for name, value in variables}
    return [*_sandbox(shown, hidden, program.folder), *argv], _common(
        environment, program
    ) | wrapped


def sandbox_environment(environment: dict[str, str], program: Program) -> dict[str, str]:
    """The variables that a sandboxed bot sees."""
    return _common(environment, program) | dict(program.env)


def _common(environment: dict[str, str], program: Program) -> dict[str, str]:
    kept = {
        name: value
        for name, value in environment.items()
        if name.startswith(_SETTINGS) or name.endswith(("_NUM_THREADS", "_MAXIMUM_THREADS"))
        if name not in dict(program.env)
    }
    path = f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin"
    places = {"PATH": path, "HOME": "/tmp", "TMPDIR": "/tmp", "PYTHONUSERBASE": site.getuserbase()}
    return kept | places | {"USER": _USER, "LOGNAME": _USER}


def _bubblewrap() -> str:
    if sys.platform != "linux":
        raise ArenaError("the sandbox needs Linux, with bubblewrap; use a virtual machine")
    if (program := shutil.which("bwrap")) is None:
        raise ArenaError("the sandbox needs bubblewrap (on Debian: apt install bubblewrap)")
    return program


@cache
def _if_allowed(program: str, *options: str) -> list[str]:
    """These options, which go before a --tmpfs, if this bubblewrap can start with them."""
    argv = [program, *_ISOLATION, "--ro-bind", "/", "/", *options, "--tmpfs", "/dev/shm"]
    trial = subprocess.run(
        [*argv, program, "--version"], stdin=subprocess.DEVNULL, capture_output=True
    )
    return [] if trial.returncode else list(options)


def _sandbox(files: list[Path], hidden: list[Path], folder: Path) -> list[str]:
    program = _bubblewrap()
    common = libraries()
    # A link such as .venv/bin/python cannot be mounted on, and is there with its folder anyway.
    links = {f for f in files if f.is_symlink() and any(map(f.is_relative_to, common))}
    shown = {*common, *files} - (links - set(common))
    mounts = {path: ["--ro-bind", str(path), str(path)] for path in shown}
    for path in map(Path, map(os.path.realpath, [*hidden, Path.home()])):
        # Something private may lie inside a folder that is shown, as in /usr/src/app.
        for root in shown:
            if path != root.resolve() and path.is_relative_to(root.resolve()) and path.exists():
                inside = root / path.relative_to(root.resolve())
                if inside not in shown:
                    blank = ["--tmpfs"] if path.is_dir() else ["--ro-bind", os.devnull]
                    mounts[inside] = [*blank, str(inside)]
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
    for package in distributions():
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        if origin.get("dir_info", {}).get("editable"):
            games = package.entry_points.select(group="arena.games")
            yield from (game.module for game in games)
            if not package.entry_points.select(group="arena.bots"):
                yield from (package.read_text("top_level.txt") or "").split()
                yield package.name.replace("-", "_")
