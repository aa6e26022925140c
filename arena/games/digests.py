"""The digests of a game's rules, by which a change of them is noticed."""

import hashlib
import json
import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from arena.games import Game
from arena.games.source import digest_of

LENGTH = 12
# A new process, since this one may have imported anything. It notes what loading and playing open.
_TRIAL = """import json, os, pickle, random, sys
sys.path[:], answer, opened = json.loads(sys.argv[1]), os.dup(1), set()
os.dup2(2, 1)
def note(event, given):
    if event == "open" and isinstance(given[0], str) and not given[2] & (os.O_WRONLY | os.O_RDWR):
        opened.add(os.path.abspath(given[0]))
sys.addaudithook(note)
try:
    state, rng = pickle.load(sys.stdin.buffer).new_state(), random.Random(0)
    while not state.is_over() and len(state.history) < 200:
        state.push(state.random_move(rng))
finally:
    opened |= {vars(module).get("__file__") or "" for module in list(sys.modules.values())}
    os.write(answer, json.dumps(sorted(opened)).encode())
    os._exit(0)
"""
_TRIAL_SECONDS = 30


def rules_digests(boards: Iterable[Game]) -> dict[str, dict[str, str]]:
    """Of each file of each game that is not built in, with the versions of its libraries."""
    found: dict[str, dict[str, str]] = {}
    for game in boards:
        digests = {name: _digest(path) for name, path in rules_files(game).items()}
        digests |= file_digests(game.name, digest_of(game))
        digests |= {f"{name}'s version": text for name, text in game._arena_libraries().items()}
        if digests:
            found[game.name] = found.get(game.name, {}) | digests
    return found


def file_digests(game: str, rules: str | None) -> dict[str, str]:
    """A game's own file goes by the game's name, so that it may be renamed."""
    return {f"{game}.py": rules[:LENGTH]} if rules else {}


def changed_rules(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    """Other boards may read other files, so only those that both have are compared."""
    return [name for name in new if old.get(name, new[name]) != new[name]]


def rules_files(game: Game) -> dict[str, Path]:
    """By name: what a plugin game reads in its package and, unless it is installed, beside it."""
    found: dict[str, Path] = {}
    for cls in (*type(game).__mro__, *type(game.new_state()).__mro__):
        name = cls.__module__
        file = getattr(sys.modules.get(name), "__file__", None)
        if name.partition(".")[0] in ("arena", "__main__", *sys.stdlib_module_names) or not file:
            continue
        module = Path(file).absolute()
        depth = name.count(".") + (module.stem == "__init__")
        root = module.parents[depth - 1] if depth else module
        within = root if root.parent.name.endswith("-packages") else root.parent
        paths = (path for path in (module, *_opened(game)) if path.is_relative_to(within))
        named = {str(path.relative_to(root.parent)): path for path in paths if path.is_file()}
        found |= {name: path for name, path in named.items() if _is_own(name)}
    return found


def _is_own(name: str) -> bool:
    others = ("__pycache__/", ".dist-info/", ".egg-info/", "lib/python3.")
    return not name.startswith("arena/") and not any(part in name for part in others)


@cache
def _opened(game: Game) -> list[Path]:
    """Nothing if the rules fail in that process: the matches will show why."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _TRIAL, json.dumps(list(map(os.fspath, sys.path)))],
            input=pickle.dumps(game),
            capture_output=True,
            timeout=_TRIAL_SECONDS,
        )
        return list(map(Path, json.loads(done.stdout)))
    except (subprocess.TimeoutExpired, ValueError, pickle.PicklingError, AttributeError):
        return []


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:LENGTH]
