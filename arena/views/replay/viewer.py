"""Replays as data for the pages' viewer. The browser knows no rules and draws nothing of its own:
it only shows and hides numbered sprites."""

from collections.abc import Sequence
from typing import Any

from arena.analysis.verdicts import Analysis
from arena.games import Color, Game, traits_of
from arena.games.square import AnyGrid, grid_for
from arena.results.replays import Replay
from arena.views.board.drawing import centre, empty_board, mark_shapes, stack
from arena.views.board.frames import Frame, Kind, Mark, frames_of
from arena.views.board.svg import picture_svg, shapes_svg
from arena.views.replay.analysis import analysis_json
from arena.views.replay.notes import notes_json, values_json
from arena.views.replay.text import output_tails
from arena.views.web import render
from arena.wording import one_line, printable, score_text


class SpriteSheet:
    """An empty board, and the drawing of each mark that its replays have used."""

    def __init__(self, game: Game) -> None:
        self.game, self._grid = game, grid_for(game)
        self.sprites: list[tuple[Kind, str]] = []  # each one's layer and markup
        self._numbers: dict[Mark, int] = {}

    def number_of(self, mark: Mark) -> int:
        if mark not in self._numbers:
            assert self._grid, "only a board has marks"
            self._numbers[mark] = len(self.sprites)
            self.sprites.append((mark.kind, _markup(self._grid, mark)))
        return self._numbers[mark]

    def as_json(self) -> dict[str, Any]:
        game = self.game
        svg = picture_svg(empty_board(self._grid)) if self._grid else None
        return {"svg": svg, "sprites": self.sprites, "scoreMeans": traits_of(game.name).score_label}


def replay_json(replay: Replay, frames: Sequence[Frame], sheet: SpriteSheet) -> dict[str, Any]:
    """To save room, a frame is [move, mover, time, note, both scores, sprites toggled, text]."""
    rows = []
    shown: set[Mark] = set()
    for frame in frames:
        marks = set(frame.marks())
        toggled = [sheet.number_of(mark) for mark in sorted(marks ^ shown)]
        scores = [score_text(frame.score[color]) for color in Color]
        move = [frame.move, frame.mover, replay.time_of(frame.number), frame.note()]
        rows.append([*move, *scores, toggled, printable(frame.text)])
        shown = marks
    return {
        "board": replay.board or str(replay.game),
        "title": replay.title(),
        "subtitle": replay.subtitle(),
        "names": {color: replay.name(color) for color in Color},
        "turn": None if replay.ended_early else frames[-1].turn,
        "result": replay.result(),
        "detail": one_line(replay.record.detail) if replay.record else "",
        "frames": rows,
        **({"params": params} if (params := replay.params()) else {}),
        **({"values": values_json(replay.record)} if replay.record and replay.record.notes else {}),
    }


def replay_page(replay: Replay, start: int, analysis: Analysis | None = None) -> str:
    """One HTML file, which opens after move number `start`."""
    sheet = SpriteSheet(replay.game)
    shown = replay_json(replay, frames_of(replay.game, replay.moves), sheet)
    if replay.record and replay.record.notes:
        shown["notes"] = notes_json(replay.record)
    if analysis and analysis.moves:
        shown["analysis"] = analysis_json(replay, analysis)
    return render(
        "replay.html",
        styles=["viewer", "analysis"],
        scripts=["score-chart", "viewer", "analysis", "replay"],
        data={"replay": shown, "sheet": sheet.as_json(), "start": start},
        replay=replay,
        position=printable(replay.state.position()),
        outputs=output_tails(replay.record) if replay.record else {},
    )


def _markup(grid: AnyGrid, mark: Mark) -> str:
    shapes = shapes_svg(mark_shapes(grid, mark))
    style = ""
    if mark.kind is Kind.FLIP:
        # The style sheet fades the stone's old face away when its turn in the order comes.
        old_face = stack(centre(grid, mark.cells[0]), mark.color.opponent, 1)
        shapes += f'<g class="was">{shapes_svg(old_face)}</g>'
        style = f' style="--order:{mark.number}"'
    kind = f"{mark.kind.name.lower()} {mark.color}"
    return f'<g class="{kind}" data-at="{mark.cells[0]}"{style}>{shapes}</g>'
