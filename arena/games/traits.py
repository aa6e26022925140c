"""How games are drawn and scored, for the parts that know no game by name."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from arena.games.game import Game
from arena.games.grid import grid_of
from arena.games.guide import CilcheforGuide, Guide, SwarmGuide
from arena.games.position import PASS, SWAP


class Traits:
    """What a game says about how it is drawn and scored. This is not part of the public API.

    These defaults hold for any game, and a built-in one has its own. Get them from `traits_of`.
    """

    score_label = "Score"
    margin_unit = "points"
    alternates = False  # no colour ever moves twice in a row, so a record tells who made a move
    merges = False  # a move on an occupied cell captures it, with the stones that then vanish
    has_loops = False  # stones score by lying in `loops`
    has_champion = False  # the built-in champion plays it
    guide = Guide()
    # JavaScript that follows a legal match, so that a report holds only its moves. The game must
    # be hexagonal and alternate. web/js/report/frames.js says what the script provides.
    replay_script: Path | None = None
    tallest = 1  # stack that the script can make

    def cell_of(self, move: str) -> str:
        """The cell that a move is played on. If it is on none, the result names no cell."""
        return move

    def cells_named(self, game: Game, move: str) -> list[str]:
        """The cells that a person points at to make a move, in order: c2 and c3 for c2-c3."""
        names = re.findall(r"[a-z]\d+", self.cell_of(move).lower())
        return [name for name in names if name in game.cells]

    def flips(self, move: str) -> Sequence[str]:
        """The cells whose stones a move turns over, in order."""
        return ()

    def touched_cells(self, game: Game, move: str) -> Sequence[str]:
        """The cells that a move may change."""
        return game.cells

    def loops(self, game: Game, cells: Iterable[str]) -> list[tuple[str, ...]]:
        """The rings that score among one colour's cells, each cell beside the one before."""
        return []


class SwarmTraits(Traits):
    score_label = "Largest group"
    margin_unit = "stacks in the deciding group"
    alternates = merges = has_champion = True
    guide = SwarmGuide()
    replay_script = Path(__file__).with_name("swarm.js")
    tallest = 6

    def touched_cells(self, game: Game, move: str) -> Sequence[str]:
        return game.cells if move == SWAP else (move, *game.neighbors(move))


class CilcheforTraits(Traits):
    alternates = has_loops = has_champion = True
    guide = CilcheforGuide()
    replay_script = Path(__file__).with_name("cilchefor") / "replay.js"

    def cell_of(self, move: str) -> str:
        return move.partition("x")[0]

    def flips(self, move: str) -> Sequence[str]:
        return move.split("x")[1:]

    def touched_cells(self, game: Game, move: str) -> Sequence[str]:
        return game.cells if move in (SWAP, PASS) else move.split("x")

    def loops(self, game: Game, cells: Iterable[str]) -> list[tuple[str, ...]]:
        from arena.games.cilchefor import shapes  # its package imports this module

        grid = grid_of(game.size)
        stones = sum(1 << grid.index[cell] for cell in cells)
        return [shapes.walk(grid, ring) for ring in shapes.loops(grid, stones)]
