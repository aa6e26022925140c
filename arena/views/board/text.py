"""A frame for the terminal. Colour only repeats what the letters and brackets say."""

from collections.abc import Collection

from click import style

from arena.games import Color, Game, HexGame
from arena.views.board.frames import Frame, Kind
from arena.views.plain import harmless

LETTER = {Color.BLACK: "X", Color.WHITE: "O"}
_INK = {Color.BLACK: "bright_blue", Color.WHITE: "yellow"}
_WIDTH = 4


def board_text(game: Game, frame: Frame, named: Collection[str] = ()) -> str:
    """`X2` is a black stack of two, `[X]` was just played, `(X)` just flipped, and `*` is where a
    singleton left to merge. Loops are underlined. The empty cells in `named` show their names."""
    if not isinstance(game, HexGame):
        return harmless(frame.text)
    grid, lines = game._grid, []
    for row in reversed(grid.rows):
        cells = grid.names[row.start : row.stop]
        indent = " " * (_WIDTH // 2 * (len(grid.rows) - len(row)))
        shown = "".join(_cell(frame, cell, cell in named) for cell in cells)
        if named:  # names in the margins would look like more cells
            lines.append(f"{style(cells[0][0], dim=True)}  {indent}{shown}".rstrip())
        else:
            first, last = (style(cell, dim=True) for cell in (cells[0], cells[-1]))
            lines.append(f"{indent}{first} {shown}{last}")
    return "\n".join(lines)


def _cell(frame: Frame, cell: str, named: bool) -> str:
    stone = frame.stones.get(cell)
    if not stone:
        symbol = cell if named else "*" if cell in frame.cells(Kind.MERGE) else "."
        return f" {symbol}"[-3:].ljust(_WIDTH)
    kinds = {mark.kind for mark in frame.effects if cell in mark.cells}
    left, right = "[]" if Kind.PLAYED in kinds else "()" if Kind.FLIP in kinds else "  "
    symbol = LETTER[stone.color] + (str(stone.number) if stone.number > 1 else "")
    inked = style(symbol, fg=_INK[stone.color], bold=True, underline=Kind.LOOP in kinds or None)
    return f"{left}{inked}{right}" + " " * (_WIDTH - 2 - len(symbol))
