"""A match's analysis as data for the replay page."""

from typing import Any

from arena.analysis.verdicts import Analysis, Verdict, chance_of
from arena.games import Game, traits_of
from arena.games.square import grid_for
from arena.results.replays import Replay
from arena.views.board.drawing import STONE_RADIUS, Disc, Label, Shape, centre
from arena.views.board.svg import shapes_svg
from arena.views.replay.verdicts import SYMBOLS, verdict_text
from arena.wording import printable

BETTER, BADGE_TEXT = "#0b7a3e", "#ffffff"
_RING = STONE_RADIUS + 2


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
