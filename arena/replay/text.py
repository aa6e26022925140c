"""A replay as text for the terminal. Colour only repeats what the letters and brackets say."""

from collections.abc import Collection
from textwrap import wrap

from click import style

from arena.board.frames import Frame, Kind, frames_of
from arena.games import Color, Game
from arena.games.square import SquareGrid, grid_for
from arena.labels import short_names
from arena.match.record import Record
from arena.replay.analysis import Analysis, verdict_text
from arena.replay.notes import graph, note_text, printed_lines
from arena.replay.replay import Replay
from arena.wording import one_line, printable, score_text

TAIL_LINES = 200
_LETTER = {Color.BLACK: "X", Color.WHITE: "O"}
_INK = {Color.BLACK: "bright_blue", Color.WHITE: "yellow"}
_WIDTH = 4


def transcript(replay: Replay, upto: int, analysis: Analysis | None = None) -> str:
    """Every move up to number `upto`, the position there, and how the match ended."""
    frames = frames_of(replay.game, replay.moves[:upto])
    width = min(24, max(len(frame.move) for frame in frames))
    moves = "\n".join(_move_line(replay, frame, width, analysis) for frame in frames[1:])
    position = position_text(replay, frames[-1])
    return _paragraphs(
        _heading(replay), moves, position, "\n".join(graph(replay)), result_text(replay)
    )


def screen(
    replay: Replay, frame: Frame, height: int = 100, analysis: Analysis | None = None
) -> str:
    """One position, with the move that led to it and as much of the notes as fits in `height`."""
    number, last = frame.number, len(replay.moves)
    step = f"Move {number} of {last}"
    if number:
        step += f": {move_text(frame)}  {replay.time_of(number)}".rstrip()
    outcome = style(replay.result(), bold=True) if number == last else ""
    top = f"{_heading(replay)}\n{position_text(replay, frame)}".split("\n")
    note, bars = replay.note_of(number), graph(replay, number)
    verdict = [f"  {verdict_text(analysis.moves[number - 1])}"] if analysis and number else []
    # Two rows are kept for the note and the outcome, so that the graph does not come and go.
    if len(top) + len(bars) + 3 + bool(analysis) <= height:
        top += bars
    lines = [*top, step, *verdict]
    lines += wrap(note_text(note), 79, initial_indent="  ", subsequent_indent="  ")
    printed, room = printed_lines(note), height - len(lines) - bool(outcome)
    lines += printed[-room:] if room > 0 else []
    return "\n".join(filter(None, (*lines, outcome)))


def move_text(frame: Frame) -> str:
    note = frame.note()
    return f"{frame.mover} {one_line(frame.move)}" + (f" ({note})" if note else "")


def position_text(replay: Replay, frame: Frame, named: Collection[str] = ()) -> str:
    """The board, and under it the scores."""
    letters = _LETTER if grid_for(replay.game) else {color: color for color in Color}
    labels = short_names(map(replay.name, Color), 30)
    names = {color: labels[replay.name(color)] for color in Color}
    scores = "    ".join(
        f"{letters[color]} {names[color]}: {one_line(score_text(frame.score[color]))}"
        for color in Color
    )
    return f"{board_text(replay.game, frame, named)}\n{scores}"


def board_text(game: Game, frame: Frame, named: Collection[str] = ()) -> str:
    """`X2` is a black stack of two, `[X]` was just played, `(X)` just flipped, and `*` is where a
    singleton left to merge. Loops are underlined. The empty cells in `named` show their names."""
    if (grid := grid_for(game)) is None:
        return printable(frame.text)
    if isinstance(grid, SquareGrid):
        return grid.diagram([_cell(frame, cell, cell in named) for cell in grid.names], _WIDTH)
    lines = []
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


def result_text(replay: Replay) -> str:
    """The result, what the bots printed, and all that is known of a forfeit."""
    parts = [style(replay.result(), bold=True)]
    if record := replay.record:
        if record.detail:
            parts[0] += f"\n{'Cause' if replay.forfeited else 'Note'}: {one_line(record.detail)}"
        if replay.forfeited:
            parts[0] += f"\nPosition: {one_line(replay.state.position(), 5000)}"
        for color, text in output_tails(record).items():
            quoted = "\n".join(f"  | {line}" for line in text.split("\n"))
            parts.append(f"Output of {replay.name(color)} ({color}):\n{quoted}")
    if replay.debug_command:
        parts.append(f"To debug it in this position:\n  {printable(replay.debug_command)}")
    return _paragraphs(*parts)


def output_tails(record: Record) -> dict[Color, str]:
    """The loser's comes last, where a traceback is seen first."""
    tails = {}
    for color in sorted(Color, key=lambda color: color != record.winner):
        if text := record.output.get(color, "").rstrip():
            lines = printable(text).split("\n")
            if len(lines) > TAIL_LINES:
                lines[:-TAIL_LINES] = [f"({len(lines) - TAIL_LINES:,} earlier lines)"]
            tails[color] = "\n".join(lines)
    return tails


def _cell(frame: Frame, cell: str, named: bool) -> str:
    stone = frame.stones.get(cell)
    if not stone:
        symbol = cell if named else "*" if cell in frame.cells(Kind.MERGE) else "."
        return f" {symbol}"[-3:].ljust(_WIDTH)
    kinds = {mark.kind for mark in frame.effects if cell in mark.cells}
    left, right = "[]" if Kind.PLAYED in kinds else "()" if Kind.FLIP in kinds else "  "
    symbol = _LETTER[stone.color] + (str(stone.number) if stone.number > 1 else "")
    inked = style(symbol, fg=_INK[stone.color], bold=True, underline=Kind.LOOP in kinds or None)
    return f"{left}{inked}{right}" + " " * (_WIDTH - 2 - len(symbol))


def _heading(replay: Replay) -> str:
    params = [f"{replay.name(color)} ({color}): {text}" for color, text in replay.params().items()]
    return "\n".join([f"{style(replay.title(), bold=True)}, {replay.subtitle()}", *params])


def _move_line(replay: Replay, frame: Frame, width: int, analysis: Analysis | None) -> str:
    number = frame.number
    move = f"{number:>4}. {frame.mover}  {one_line(frame.move):<{width}}"
    time = f"  {replay.time_of(number):>7}" if any(replay.seconds) or replay.record else ""
    note = replay.note_of(number)
    line = "  ".join(
        filter(None, (move + time, _mark(analysis, frame), note_text(note), frame.note()))
    ).rstrip()
    return "\n".join([line, *printed_lines(note)])


def _mark(analysis: Analysis | None, frame: Frame) -> str:
    verdict = analysis.moves[frame.number - 1] if analysis else None
    return style(verdict_text(verdict), bold=True) if verdict and verdict.mark else ""


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
