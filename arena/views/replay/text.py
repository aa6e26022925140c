"""A replay as text for the terminal."""

from click import style

from arena.games import Color, HexGame
from arena.match.record import Record
from arena.views.board.frames import Frame, score_text
from arena.views.board.text import LETTER, board_text
from arena.views.plain import harmless, one_line
from arena.views.replay.model import Replay

TAIL_LINES = 200


def transcript(replay: Replay, upto: int) -> str:
    """Every move up to number `upto`, the position there, and how the match ended."""
    width = min(24, max(map(len, replay.moves[:upto]), default=0))
    moves = "\n".join(_move_line(replay, number, width) for number in range(1, upto + 1))
    return _paragraphs(_heading(replay), moves, _position(replay, upto), aftermath(replay))


def screen(replay: Replay, number: int) -> str:
    """One position, with the move that led to it."""
    last = len(replay.frames) - 1
    step = f"Move {number} of {last}"
    if number:
        step += f": {move_text(replay.frames[number])}  {replay.time_of(number)}".rstrip()
    outcome = style(replay.result(), bold=True) if number == last else ""
    lines = (_heading(replay), _position(replay, number), step, outcome)
    return "\n".join(filter(None, lines))


def move_text(frame: Frame) -> str:
    note = frame.note()
    return f"{frame.mover} {one_line(frame.move)}" + (f" ({note})" if note else "")


def scores_text(replay: Replay, frame: Frame) -> str:
    letters = LETTER if isinstance(replay.game, HexGame) else {color: color for color in Color}
    return "    ".join(
        f"{letters[color]} {replay.name(color, 30)}: {one_line(score_text(frame.score[color]))}"
        for color in Color
    )


def aftermath(replay: Replay) -> str:
    """The result, what the bots printed, and all that is known of a forfeit."""
    parts = [style(replay.result(), bold=True)]
    if record := replay.record:
        if record.detail:
            parts[0] += f"\n{'Cause' if replay.forfeited else 'Note'}: {one_line(record.detail)}"
        if replay.forfeited:
            parts[0] += f"\nPosition: {one_line(final_position(replay), 5000)}"
        for color, text in output_tails(record).items():
            quoted = "\n".join(f"  | {line}" for line in text.split("\n"))
            parts.append(f"Output of {replay.name(color)} ({color}):\n{quoted}")
    if replay.debug_command:
        parts.append(f"To debug it in this position:\n  {harmless(replay.debug_command)}")
    return _paragraphs(*parts)


def final_position(replay: Replay) -> str:
    state = replay.game.new_state()
    for move in replay.moves:
        state.push(move)
    return state.position()


def output_tails(record: Record) -> dict[Color, str]:
    """The loser's comes last, where a traceback is seen first."""
    tails = {}
    for color in sorted(Color, key=lambda color: color != record.winner):
        if text := record.output.get(color, "").rstrip():
            lines = harmless(text).split("\n")
            cut = [f"({len(lines) - TAIL_LINES:,} earlier lines)"] * (len(lines) > TAIL_LINES)
            tails[color] = "\n".join(cut + lines[-TAIL_LINES:])
    return tails


def _heading(replay: Replay) -> str:
    return f"{style(replay.title(), bold=True)}, {replay.subtitle()}"


def _position(replay: Replay, number: int) -> str:
    frame = replay.frames[number]
    return f"{board_text(replay.game, frame)}\n{scores_text(replay, frame)}"


def _move_line(replay: Replay, number: int, width: int) -> str:
    frame = replay.frames[number]
    move = f"{number:>4}. {frame.mover}  {one_line(frame.move):<{width}}"
    time = f"  {replay.time_of(number):>7}" if any(replay.seconds) or replay.record else ""
    return f"{move}{time}  {frame.note()}".rstrip()


def _paragraphs(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))
