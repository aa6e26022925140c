"""Replays as a report holds them.

Frames are dear to make and to hold. So where a game has a `replay_script`, the report holds only
the moves, and js/report/frames.js makes the frames of the match that is opened. It draws nothing:
it moves copies of patterns, which are marks drawn here on the middle cell.

The scripts repeat what a move does, and a browser test holds them to Python's frames. Without
them, the page of 2,000 matches takes four times as long to make and is over three times as large.
"""

from functools import lru_cache
from pathlib import Path
from typing import Any

from arena.board.drawing import centre
from arena.board.frames import Kind, Mark, frames_of
from arena.games import Color, Game, grid_of, traits_of
from arena.match.record import Record
from arena.replay.public import Public
from arena.replay.replay import Replay
from arena.replay.viewer import SpriteSheet, replay_json
from arena.report.report import Report
from arena.wording import duration


class FramedReplays:
    """The replays of one board, each with all its frames."""

    def __init__(self, game: Game) -> None:
        self.game, self.sheet = game, SpriteSheet(game)

    def replay_of(self, record: Record, public: Public) -> Replay:
        """Loading the game anew, or copying each move's time, would take longer than the moves."""
        state, record = self.game.new_state(), public(record)
        for move in record.moves:
            state.push(move)
        names = {color: record.bot(color) for color in Color}
        return Replay(state, names, record.seconds, record, board=public(str(self.game)))

    def add(self, replay: Replay) -> dict[str, Any]:
        return replay_json(replay, frames_of(self.game, replay.moves), self.sheet)

    def sheet_json(self) -> dict[str, Any]:
        return self.sheet.as_json()


class ScriptedReplays(FramedReplays):
    """The replays of one board, each with its first frame, its moves and their times."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self._grid, self._traits = grid_of(game.size), traits_of(game.name)
        self._start = frames_of(game, ())
        self._middle = game.cells[len(game.cells) // 2]
        self._patterns: dict[str, int] = {}
        self._seen: set[str] = set()  # moves
        self._most_flips = 0
        self._draw(Kind.PLAYED, 0)
        self._draw(Kind.LOOP, 0)
        for height in range(1, self._traits.tallest + 1):
            self._draw(Kind.STONE, height)
        for target in game.neighbors(self._middle):
            self._draw(Kind.MERGE, 0, target)

    def add(self, replay: Replay) -> dict[str, Any]:
        moves, state = replay.moves, replay.state
        for move in set(moves) - self._seen:
            self._seen.add(move)
            while self._most_flips < len(self._traits.flips(move)):
                self._most_flips += 1
                self._draw(Kind.FLIP, self._most_flips)
        opening = replay.record.opening if replay.record else 0
        times = [*map(replay.time_of, range(1, opening + 1)), *map(_time, replay.seconds[opening:])]
        return replay_json(replay, self._start, self.sheet) | {
            "turn": None if replay.ended_early or state.is_over() else state.turn,
            "moves": " ".join(moves),
            "times": ";".join(times),
        }

    def sheet_json(self) -> dict[str, Any]:
        game = self.game
        return super().sheet_json() | {
            "game": game.name,
            "neighbors": {cell: game.neighbors(cell) for cell in game.cells},
            "centres": {c: [round(at, 1) for at in centre(self._grid, c)] for c in game.cells},
            "patterns": self._patterns,
        }

    def _draw(self, kind: Kind, number: int, target: str | None = None) -> None:
        """A pattern goes by its number or, if it has a target, by the way that it points."""
        cells, variant = [self._middle], str(number)
        if target:
            cells.append(target)
            variant = ",".join(str((at > 0) - (at < 0)) for at in centre(self._grid, target))
        for color in Color:
            sprite = self.sheet.number_of(Mark(kind, tuple(cells), color, number))
            self._patterns[f"{kind.name.lower()} {color} {variant}"] = sprite


def replays_of(game: Game) -> FramedReplays:
    return (ScriptedReplays if traits_of(game.name).replay_script else FramedReplays)(game)


def game_scripts(report: Report) -> list[Path]:
    games = (section.board.game for section in report.boards if section.board)
    return sorted({script for game in games if (script := traits_of(game).replay_script)})


@lru_cache(maxsize=1 << 14)
def _time(seconds: float | None) -> str:
    return "" if seconds is None else duration(seconds, ms_decimals=1)
