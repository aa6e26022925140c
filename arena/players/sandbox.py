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
from arena.players.entrant import Entrant, Limits
from arena.players.finding import package_of

TEMP_BYTES = 256 << 20
_SYSTEM = ["usr", "bin", "sbin", "lib", "lib32", "lib64"]
_ETC = ["ld.so.cache", "alternatives", "localtime", "java*"]
_PACKAGE_FOLDERS = ("site-packages", "dist-packages")
_SETTINGS = ("LANG", "LC_", "TZ", "PYTHONHASHSEED", "PYTHONBREAKPOINT", "ARENA_PURE_PYTHON")
_ISOLATION = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]


def require_sandbox() -> None:
    """Refuse to go on unless a sandbox really starts here."""
    argv = [*_sandbox([], [], Path("/")), sys.executable, "-I", "-S", "-c", ""]
    trial = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if trial.returncode:
        raise ArenaError(f"sandbox: true, but bubblewrap fails here: {trial.stderr.strip()}")


def confine(
    argv: list[str], environment: dict[str, str], entrant: Entrant, limits: Limits
) -> tuple[list[str], dict[str, str]]:
    """The command and the environment that run `argv` in a sandbox."""
    kept = {
        name: value
        for name, value in environment.items()
        if name.startswith(_SETTINGS) or name.endswith(("_NUM_THREADS", "_MAXIMUM_THREADS"))
    }
    path = f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin"
    rivals = [other for other in limits.hidden if other not in entrant.files]
    command = _sandbox(list(entrant.files), rivals, entrant.folder)
    places = {"PATH": path, "HOME": "/tmp", "TMPDIR": "/tmp", "PYTHONUSERBASE": site.getuserbase()}
    return [*command, *argv], kept | places


def _sandbox(files: list[Path], hidden: list[Path], folder: Path) -> list[str]:
    program = shutil.which("bwrap")
    if program is None:
        raise ArenaError("sandbox: true needs bubblewrap (on Debian: apt install bubblewrap)")
    libraries = _libraries()
    # A link such as .venv/bin/python cannot be mounted on, and is there with its folder anyway.
    links = {f for f in files if f.is_symlink() and any(map(f.is_relative_to, libraries))}
    shown = {*libraries, *files} - (links - set(libraries))
    mounts = {path: ["--ro-bind", str(path), str(path)] for path in shown}
    for path in map(Path, map(os.path.realpath, [*hidden, Path.home()])):
        # Something private may lie inside a folder that is shown, as in /usr/src/app.
        for root in shown:
            if path != root.resolve() and path.is_relative_to(root.resolve()) and path.exists():
                inside = root / path.relative_to(root.resolve())
                if inside not in shown:
                    blank = ["--tmpfs"] if path.is_dir() else ["--ro-bind", os.devnull]
                    mounts[inside] = [*blank, str(inside)]
    argv = [program, *_ISOLATION, "--proc", "/proc", "--dev", "/dev"]
    for temporary in ("/tmp", "/dev/shm"):  # multiprocessing needs the second
        argv += ["--size", str(TEMP_BYTES), "--tmpfs", temporary]
    for path in sorted(mounts):  # a folder sorts before what is inside it
        argv += mounts[path]
    argv += ["--dir", str(folder), "--chdir", str(folder)]
    blanks = [mount[1] for mount in mounts.values() if mount[0] == "--tmpfs"]
    for sealed in [*blanks, "/proc", "/dev", "/"]:
        argv += ["--remount-ro", sealed]
    return [*argv, "--"]


@cache
def _libraries() -> list[Path]:
    """The system, the interpreter and installed packages; never a checkout's root."""
    paths = [Path("/", name) for name in _SYSTEM]
    paths += [path for pattern in _ETC for path in Path("/etc").glob(pattern)]
    for prefix in {sys.prefix, sys.base_prefix, os.path.realpath(sys.base_prefix)}:
        paths += [Path(prefix, name) for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
    paths += map(Path, site.getsitepackages())
    # Also the user's own packages, and those of an environment that this one is layered on.
    paths += [Path(entry) for entry in sys.path if Path(entry).name in _PACKAGE_FOLDERS]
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
