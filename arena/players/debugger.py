"""Replaying a UGI script to a Python bot, and stopping in pdb at its last turn.

`python -m arena.players.debugger RECIPE SCRIPT`
"""

import json
import pdb
import sys
from pathlib import Path

from arena.players.failure import BotFailure
from arena.players.faults import own_traceback
from arena.players.loading import BotClass
from arena.players.session import Session


def debug(recipe: str, script: Path) -> None:
    *earlier, last = script.read_text().splitlines()
    try:
        session = Session(BotClass(**json.loads(recipe)))
        for line in earlier:
            session.answer(line)
        if last.startswith("go "):
            state = session.state().copy()
            print(f"{state}\n\nStopped in choose_move. n steps, c goes on, Ctrl-C breaks in.")
            move = pdb.Pdb().runcall(session.bot().choose_move, state, session.clock(last))
            print(f"choose_move returned {move!r}"[:200])
    except BotFailure as failure:
        print(f"The bot {failure}")
    except (Exception, SystemExit, KeyboardInterrupt) as error:
        print(own_traceback(error), end="")
        pdb.post_mortem(error.__traceback__)


if __name__ == "__main__":
    debug(sys.argv[1], Path(sys.argv[2]))
