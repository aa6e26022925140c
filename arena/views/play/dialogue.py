"""Playing in the terminal: what each typed line does, and the words that answer it."""

import shlex
import textwrap

from arena.errors import ArenaError, did_you_mean
from arena.games import Game
from arena.specs import join_spec
from arena.views.board.text import board_text
from arena.views.plain import harmless, one_line
from arena.views.play.session import Session
from arena.views.replay.text import move_text, scores_text

HELP = "Type a move, or: moves, hint, undo, help, quit."
COMMANDS = ("moves", "hint", "undo", "help", "quit")
_SHORT_LIST = 8


class Dialogue:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._offered: dict[str, str] = {}  # a cell's outcomes, by the number that picks each

    def greeting(self) -> str:
        session = self.session
        rival = one_line(session.rival.name)
        return f"{session.game}: you are {session.color}, against {rival}.\n{HELP}"

    def position(self) -> str:
        """The board, on which the empty cells that may be played show their names."""
        session, frame = self.session, self.session.frames[-1]
        by_cell = session.moves_by_cell()
        lines = ["", board_text(session.game, frame, by_cell), scores_text(session.replay(), frame)]
        moves = [move for group in by_cell.values() for move in group]
        if 0 < len(moves) <= _SHORT_LIST or (moves and frame.text):
            lines.append(self._legal_moves())
        elif "" in by_cell:
            lines.append(f"You may also play: {one_line(' '.join(by_cell['']))}")
        return "\n".join(lines)

    def last_move(self) -> str:
        frames = self.session.frames
        return f"{len(frames) - 1}. {move_text(frames[-1])}"

    def answer(self, line: str) -> str:
        """Act on any line but `quit`. Whatever it holds, the game goes on."""
        typed = line.strip()
        word = typed.lower()
        if word in self._offered:
            typed = self._offered[word]
        try:
            if word in ("", "help", "?"):
                return HELP
            if word == "moves":
                return self._legal_moves()
            if word == "hint":
                return f"Hint: {one_line(self.session.hint())}"
            if word == "undo":
                self.session.undo()
                self._offered = {}
                return "Your last move is taken back."
            return self._move(typed)
        except ArenaError as error:
            return harmless(f"{error}{'' if word in COMMANDS else did_you_mean(word, COMMANDS)}")

    def farewell(self) -> str:
        """The result, and a command that holds the whole game."""
        replay = self.session.replay()
        if not replay.moves:
            return replay.result()
        game = ["--game", _spec(replay.game), "--size", str(replay.game.size)]
        command = shlex.join(["arena", "replay", *game, "--moves", " ".join(replay.moves)])
        return f"{replay.result()}\nTo see it again:\n  {harmless(command)}"

    def _move(self, typed: str) -> str:
        outcomes = self.session.moves_by_cell().get(typed.lower(), [])
        if len(outcomes) > 1:
            self._offered = {str(number): move for number, move in enumerate(outcomes, 1)}
            listed = "".join(f"\n  {number}) {move}" for number, move in self._offered.items())
            return f"{typed.lower()} has {len(outcomes)} outcomes. Type a number or a move:{listed}"
        self.session.play(typed)
        self._offered = {}
        return self.last_move()

    def _legal_moves(self) -> str:
        moves = harmless(" ".join(self.session.state.legal_moves()))
        return textwrap.fill(f"Legal moves: {moves}", 80, break_long_words=False)


def _spec(game: Game) -> str:
    unusual = {k: v for k, v in game.options.items() if v != game.default_options[k]}
    return join_spec(game.name, unusual)
