"""Replays as data for the pages' viewer. The browser knows no rules and draws nothing of its own:
it only shows and hides numbered sprites."""

from collections.abc import Sequence
from typing import Any

from arena.board.drawing import (
    STONE_RADIUS,
    Disc,
    Label,
    Shape,
    centre,
    empty_board,
    mark_shapes,
    stack,
)
from arena.board.frames import Frame, Kind, Mark, frames_of
from arena.board.svg import picture_svg, shapes_svg
from arena.games import Color, Game, traits_of
from arena.games.square import AnyGrid, grid_for
from arena.replay.analysis import SYMBOLS, Analysis, Verdict, chance_of, verdict_text
from arena.replay.notes import notes_json, values_json
from arena.replay.replay import Replay
from arena.replay.text import output_tails
from arena.web.page import render
from arena.wording import one_line, printable, score_text

BETTER, BADGE_TEXT = "#0b7a3e", "#ffffff"
_RING = STONE_RADIUS + 2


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


def analysis_json(replay: Replay, analysis: Analysis) -> dict[str, Any]:
    winner = replay.record.winner if replay.record else replay.state.winner()
    decisive = analysis.decisive(winner.opponent) if winner and not replay.forfeited else None
    return {
        "judge": printable(f"{analysis.judge} at {analysis.time}"),
        "decisive": decisive and decisive.number,
        "steps": _steps(replay.game, analysis),
    }


def _steps(game: Game, analysis: Analysis) -> list[dict[str, Any]]:
    """One for the start and one for each move, with Black's chance there."""
    first = analysis.moves[0]
    start = {"black": _black(first, first.before), "mark": None, "text": "", "better": ""}
    return [start] + [
        {
            "black": _black(verdict, verdict.after),
            "color": verdict.color,
            "proven": verdict.proven,
            "mark": verdict.mark,
            "symbol": SYMBOLS[verdict.mark] if verdict.mark else "",
            "text": verdict_text(verdict),
            "better": _better_svg(game, verdict.best) if verdict.mark and verdict.best else "",
        }
        for verdict in analysis.moves
    ]


def _black(verdict: Verdict, chance: float | None) -> float | None:
    return None if chance is None else chance_of(verdict.color, chance)


def _better_svg(game: Game, move: str) -> str:
    """A ring with a tick on its last cell, and thin ones on its others and on what it flips."""
    traits, grid = traits_of(game.name), grid_for(game)
    if grid is None or not (named := traits.cells_named(game, move)):
        return ""
    cell, others = named[-1], [*named[:-1], *traits.flips(move)]
    x, y = middle = centre(grid, cell)
    badge = (x + 0.75 * _RING, y - 0.75 * _RING)
    shapes: list[Shape] = [
        *(Disc(centre(grid, each), _RING, None, BETTER, 1.5) for each in others),
        Disc(middle, _RING, None, BETTER, 3.5),
        Disc(badge, 6.5, BETTER, BADGE_TEXT),
        Label(badge, "✓", 9, BADGE_TEXT, bold=True),
    ]
    return f'<g data-at="{cell}">{shapes_svg(shapes)}</g>'
