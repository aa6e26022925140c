"""The process that checks one upload. Its last line says what failed, as a JSON string."""

import json
import os
import pickle
import sys
from threading import Thread

from click import unstyle

from arena.check.checkup import Checkup
from arena.check.text import finding_lines


def main() -> None:
    entrant, boards, limits = pickle.load(sys.stdin.buffer)
    Thread(target=_end_with_server, daemon=True).start()
    checkup = Checkup(entrant, boards, [entrant.time], limits, exact=True)
    text = ""
    # The first fault is the one to mend, and the later checks would keep everyone waiting.
    if failed := next((finding for finding in checkup.findings() if finding.faults), None):
        details = (unstyle(line).strip() for line in finding_lines(failed, [])[1:])
        text = "\n".join([f"It failed the check that it {failed.title}.", *details])
    print(f"\n{json.dumps(text)}", flush=True)  # a game's file or a library may have printed too
    os._exit(0)  # nothing may follow it


def _end_with_server() -> None:
    """However the server ends, this pipe closes."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    main()
