"""The process that fits the ratings. In a thread, a fit would hold up every page for seconds."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from time import process_time
from typing import Any

from arena.contest.log import cause_of
from arena.errors import ArenaError


class RatingProcess:
    """It starts when it is first needed, and again if it dies. It ends with the server."""

    def __init__(self, folder: Path) -> None:
        self._command = [sys.executable, "-P", "-m", "arena.contest.rater", str(folder)]
        self.seconds = 0.0  # of CPU time that the last fit took
        self._process: subprocess.Popen[bytes] | None = None

    def standings(self, versions: list[str]) -> list[dict[str, Any]]:
        """A report's rows, over the matches between these versions."""
        if not self._process or self._process.poll() is not None:
            self.close()
            pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
            self._process = subprocess.Popen(
                self._command, stdin=pipe, stdout=pipe, stderr=nowhere, process_group=0
            )
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        try:
            requests.write(f"{json.dumps(versions)}\n".encode())
            requests.flush()
            answer: list[dict[str, Any]] | str = json.loads(answers.readline())
            self.seconds = float(answers.readline())
        except (OSError, ValueError):
            self.close()
            answer = "the process that fits them has ended, perhaps for lack of memory"
        if isinstance(answer, str):
            raise ArenaError(answer)
        return answer

    def close(self) -> None:
        if process := self._process:
            with suppress(OSError), process:
                process.kill()


def main(folder: Path) -> None:
    """Answer each line with the rows or the cause of a failure, and then the time that it took."""
    from arena.report.report import standings_among

    os.nice(10)  # pages and bots come first
    for line in sys.stdin:
        started = process_time()
        try:
            answer = standings_among(folder, json.loads(line)).to_json(orient="records")
        except Exception as error:
            answer = json.dumps(cause_of(error))
        print(answer, process_time() - started, sep="\n", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
