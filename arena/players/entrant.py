"""A bot as it is entered, and the limits that it plays under."""

import json
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

_THREAD_SETTINGS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Entrant:
    """All that is needed to start a bot. Making one runs none of the bot's code."""

    name: str
    use: str  # its spec as it was written, without the parameters
    params: dict[str, Any] = field(default_factory=dict)
    folder: Path  # its working directory
    files: tuple[Path, ...] = ()  # of a Python bot, the first is its file, folder or package
    fingerprint: str = ""
    source: Path | None = None  # a Python bot has a source file or a module
    module: str = ""
    attribute: str = ""  # its class; in a source file, empty means the only one
    command: tuple[str, ...] = ()  # an engine has a command
    games: tuple[str, ...] | None = None
    problem: str = ""  # why it was not found, in which case it cannot start

    def argv(self) -> list[str]:
        if self.command:
            return list(self.command)
        # -P keeps a stray random.py in the working directory from replacing the real one.
        return [sys.executable, "-P", "-m", "arena.players.host", json.dumps(self.recipe())]

    def recipe(self) -> dict[str, Any]:
        """The arguments of `BotClass`."""
        return {
            "source": str(self.source or ""),
            "module": self.module,
            "attribute": self.attribute,
            "root": str(self.files[0].parent if self.module else ""),
            "params": self.params,
        }


@dataclass(frozen=True, slots=True)
class Limits:
    startup: float = 30.0
    grace: float = 0.1
    memory: int = 2 << 30
    sandbox: bool = False
    hidden: tuple[Path, ...] = ()  # from a sandboxed bot, even inside a folder that it sees


def bot_environment() -> dict[str, str]:
    """Bots share the cores, so each gets one numeric thread unless the user says otherwise."""
    told = any(name in os.environ for name in _THREAD_SETTINGS)
    threads = {} if told else dict.fromkeys(_THREAD_SETTINGS, "1")
    environment = {**os.environ, **threads, "PYTHONHASHSEED": "0", "PYTHONBREAKPOINT": "0"}
    if search_path := environment.get("PYTHONPATH"):  # a bot has another working directory
        folders = (str(Path(entry).absolute()) for entry in search_path.split(os.pathsep))
        environment["PYTHONPATH"] = os.pathsep.join(folders)
    return environment
