"""The C++ starter, as `arena new-bot` writes it, against `mcts` at equal time.

Run it with `make bench`. The exit status is 1 if it scores under 75% on either board.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from arena import run_tournament
from arena.players.lookup import engine_spec
from arena.players.starter import write_starter

TIME = "20ms"
MATCHES = 100  # on each board
TARGET = 0.75


def main() -> None:
    missed = False
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_starter("starter", False, folder, "cpp")
        subprocess.run(["make", "--silent"], cwd=folder / "starter", check=True)
        starter = {"name": "starter", "use": engine_spec([str(folder / "starter" / "bot")])}
        for board in ("swarm-3", "swarm-4"):
            cup = {
                "games": [board],
                "bots": [starter, "mcts"],
                "time": TIME,
                "matches_per_pairing": MATCHES,
            }
            matches = run_tournament(cup, folder / board, report=False).matches
            wins = (matches["winner_bot"] == "starter").sum()
            forfeits = (matches["end"] != "rules").sum()
            print(f"{board} at {TIME}: won {wins} of {len(matches)}, with {forfeits} forfeits")
            missed |= wins < TARGET * len(matches)
    sys.exit(int(missed))


if __name__ == "__main__":
    main()
