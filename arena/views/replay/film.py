"""Replays as data for the pages. The browser knows no rules and draws nothing of its own: it only
shows and hides the numbered parts of a board."""

from typing import Any

from arena.games import Color, Game, HexGame
from arena.views.board.drawing import centre, empty_board, mark_shapes, stack
from arena.views.board.frames import Kind, Mark, score_text
from arena.views.board.svg import picture_svg, shapes_svg
from arena.views.plain import harmless, one_line
from arena.views.replay.model import Replay

SCORE_MEANS = {"swarm": "Largest group", "cilchefor": "Stones in loops"}


class Stage:
    """An empty board, and each part that the films made on it have used."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.parts: list[tuple[Kind, str]] = []  # each one's layer and markup
        self._numbers: dict[Mark, int] = {}

    def part(self, mark: Mark) -> int:
        if mark not in self._numbers:
            assert isinstance(self.game, HexGame), "only a hexagonal board has marks"
            self._numbers[mark] = len(self.parts)
            self.parts.append((mark.kind, _markup(self.game, mark)))
        return self._numbers[mark]

    def film(self, replay: Replay) -> dict[str, Any]:
        """Each frame is [move, mover, time, note, Black's score, White's, parts toggled, text]."""
        frames = []
        shown: set[Mark] = set()
        for number, frame in enumerate(replay.frames):
            marks = set(frame.marks())
            toggled = [self.part(mark) for mark in sorted(marks ^ shown)]
            scores = [score_text(frame.score[color]) for color in Color]
            move = [frame.move, frame.mover, replay.time_of(number), frame.note()]
            frames.append([*move, *scores, toggled, harmless(frame.text)])
            shown = marks
        return {
            "board": str(self.game),
            "title": replay.title(),
            "subtitle": replay.subtitle(),
            "names": {color: replay.name(color) for color in Color},
            "turn": None if replay.forfeited else replay.frames[-1].turn,
            "result": replay.result(),
            "detail": one_line(replay.record.detail) if replay.record else "",
            "frames": frames,
        }

    def as_json(self) -> dict[str, Any]:
        game = self.game
        svg = picture_svg(empty_board(game._grid)) if isinstance(game, HexGame) else None
        return {"svg": svg, "parts": self.parts, "scoreMeans": SCORE_MEANS.get(game.name, "Score")}


def _markup(game: HexGame, mark: Mark) -> str:
    shapes = shapes_svg(mark_shapes(game._grid, mark))
    style = ""
    if mark.kind is Kind.FLIP:
        # The style sheet fades the stone's old face away when its turn in the order comes.
        old_face = stack(centre(game._grid, mark.cells[0]), mark.color.opponent, 1)
        shapes += f'<g class="was">{shapes_svg(old_face)}</g>'
        style = f' style="--order:{mark.number}"'
    kind = f"{mark.kind.name.lower()} {mark.color}"
    return f'<g class="{kind}" data-at="{mark.cells[0]}"{style}>{shapes}</g>'
