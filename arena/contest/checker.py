"""The process that checks one upload. Its last line is JSON: what `failed`, or is `lacking`."""

import json
import os
import pickle
import sys
from itertools import chain
from threading import Thread

from arena.check.checkup import Checkup
from arena.check.text import cause_lines, detail_lines
from arena.games import Game
from arena.players.entrant import Entrant, Limits
from arena.players.process.build import MissingToolchain
from arena.players.process.sandbox import built


def main() -> None:
    entrant, boards, limits = pickle.load(sys.stdin.buffer)
    Thread(target=_end_with_server, daemon=True).start()
    try:
        answer = {"failed": _first_fault(entrant, boards, limits)}
    except MissingToolchain as error:
        answer = {"lacking": error.tool, "need": error.need}
    print(f"\n{json.dumps(answer)}", flush=True)  # a game's file or a library may have printed too
    os._exit(0)  # nothing may follow it


def _first_fault(entrant: Entrant, boards: tuple[Game, ...], limits: Limits) -> str:
    """The first cause and then, after an empty line, what only the entrant needs to read."""
    if (program := entrant.program).needs_build:
        build = built(program, limits, again=True)
        if build.lacking:  # if that is a lie, only the liar's upload waits
            raise MissingToolchain(program, build.lacking)
        if build.problem:
            return f"It {build.problem}"
    checkup = Checkup(entrant, boards, [entrant.time], limits, exact=True)
    # The first fault is the one to mend, and the later checks would keep everyone waiting.
    if failed := next((finding for finding in checkup.findings() if finding.faults), None):
        told = ([*cause_lines(fault), "", *detail_lines(fault), ""] for fault in failed.faults)
        lines = chain([f"It failed the check that it {failed.title}."], *told)
        return "\n".join(map(str.strip, lines)).strip()
    return ""


def _end_with_server() -> None:
    """However the server ends, this pipe closes."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    main()
