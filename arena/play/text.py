"""What the terminal says to a person who plays a bot."""

import shlex
import textwrap
from collections.abc import Mapping

from arena.board.frames import last_frame
from arena.games import State
from arena.games.registry import spec_of, unusual_options
from arena.play.human_match import HumanMatch
from arena.replay.replay import Replay
from arena.replay.text import move_text, position_text
from arena.specs import join_spec
from arena.wording import one_line, printable

HELP = "Type a move, or: moves, rules, hint, undo, help, quit."
_SHORT_LIST = 8


def greeting(match: HumanMatch) -> str:
    sides = f"{match.game}: you are {match.color}, against {one_line(match.rival.name)}."
    goal = match.guide.rules(match.game)[0]
    return "\n".join([sides, _wrapped(f"{goal.title}: {goal.text}"), HELP])


def rules(match: HumanMatch) -> str:
    listed = match.guide.rules(match.game)
    return "\n".join(_wrapped(f"{rule.title}: {rule.text}") for rule in listed)


def position(match: HumanMatch) -> str:
    """The board, on which the empty cells that may be played show their names."""
    frame, by_cell = last_frame(match.state), match.moves_by_cell()
    lines = ["", position_text(match.replay(), frame, by_cell)]
    lines += map(_wrapped, match.outlook())
    moves = sum(map(len, by_cell.values()))
    if moves and (moves <= _SHORT_LIST or frame.text):
        lines.append(legal_moves(match.state))
    elif "" in by_cell:
        lines.append(f"You may also play: {one_line(' '.join(by_cell['']))}")
    return "\n".join(lines)


def last_move(match: HumanMatch) -> str:
    state = match.state
    told = [_wrapped(line, "   ") for line in match.guide.after_move(state)]
    return "\n".join([f"{len(state.history)}. {move_text(last_frame(state))}", *told])


def legal_moves(state: State) -> str:
    moves = printable(" ".join(state.legal_moves()))
    return textwrap.fill(f"Legal moves: {moves}", 80, break_long_words=False)


def outcomes(cell: str, numbered: Mapping[str, str]) -> str:
    listed = "".join(f"\n  {number}) {move}" for number, move in numbered.items())
    return f"{cell} has {len(numbered)} outcomes. Type a number or a move:{listed}"


def farewell(replay: Replay) -> str:
    """The result, and a command that holds the whole game."""
    if not replay.moves:
        return replay.result()
    game = replay.game
    unusual = unusual_options(game)
    board = ["--game", join_spec(spec_of(game), unusual), "--size", str(game.size)]
    command = shlex.join(["arena", "replay", *board, "--moves", " ".join(replay.moves)])
    return f"{replay.result()}\nTo see it again:\n  {printable(command)}"


def _wrapped(line: str, indent: str = "") -> str:
    return textwrap.fill(printable(line), 80, initial_indent=indent, subsequent_indent="   ")
