"""What a registered bot says of itself: `python -m arena.players.host.description module:Class`.

It takes a process of its own, because a broken plugin may hang or exit when it is imported.
"""

import inspect
import json
import os
import subprocess
import sys
from dataclasses import astuple, dataclass
from pkgutil import resolve_name

from arena.players.bot import Bot
from arena.players.failure import explain
from arena.players.host.bot_class import games_of, parameters
from arena.players.host.streams import claim_pipes
from arena.specs import write_scalar

TIMEOUT = 10  # seconds


@dataclass(frozen=True, slots=True)
class Description:
    summary: str
    parameters: str = ""
    games: str = ""


def describe(target: str) -> Description:
    argv = [sys.executable, "-P", "-m", __name__, target]
    try:
        done = subprocess.run(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=TIMEOUT,
        )
        return Description(*json.loads(done.stdout))
    except subprocess.TimeoutExpired:
        return Description(f"Not described: importing it takes over {TIMEOUT} s.")
    except ValueError:
        return Description("Broken: its process dies when it is imported.")


def _inspect(target: str) -> Description:
    try:
        cls = resolve_name(target)
    except BaseException as error:
        return Description(f"Broken: it {explain(error)}.")
    if not (isinstance(cls, type) and issubclass(cls, Bot)):
        return Description(f"Broken: {target} is not a subclass of arena.Bot.")
    listed = [
        p.name if p.default is p.empty else f"{p.name}={write_scalar(p.default)}"
        for p in parameters(cls)
    ]
    summary = inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]
    return Description(summary, ", ".join(listed), ", ".join(games_of(cls) or ()))


if __name__ == "__main__":
    _, replies = claim_pipes()
    replies.write(json.dumps(astuple(_inspect(sys.argv[1]))).encode())
    os._exit(0)
