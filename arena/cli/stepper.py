"""Stepping through a replay with the keyboard."""

import os
import re
import shutil
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager

import click

from arena.board.frames import frames_of
from arena.cli.output import color_allowed
from arena.replay.analysis import Analysis
from arena.replay.replay import Replay
from arena.replay.text import screen

HELP = "left/right: step   up/down: ten moves   Home/End   q: quit and show bots' output"
FAR = 10**9
STEPS = {
    **dict.fromkeys(["[C", "OC", " ", "\n", "l"], 1),
    **dict.fromkeys(["[D", "OD", "\x7f", "h"], -1),
    **dict.fromkeys(["[B", "OB", "[6~", "j"], 10),
    **dict.fromkeys(["[A", "OA", "[5~", "k"], -10),
    **dict.fromkeys(["[F", "OF", "[4~", "[8~", "G"], FAR),
    **dict.fromkeys(["[H", "OH", "[1~", "[7~", "g"], -FAR),
}
QUIT = ("q", "Q", "\x04")
_KEY = re.compile(r"\x1b(\[[\d;]*[A-Za-z~]|O[A-Z])|([^\x1b])")


def step_through(replay: Replay, number: int, analysis: Analysis | None = None) -> None:
    frames = frames_of(replay.game, replay.moves)
    with _whole_screen():
        _show(screen(replay, frames[number], _height(), analysis))
        for key in _keys():
            if key in QUIT:
                return
            number = max(0, min(len(replay.moves), number + STEPS.get(key, 0)))
            _show(screen(replay, frames[number], _height(), analysis))


def _height() -> int:
    """The rows above the line of help."""
    return shutil.get_terminal_size().lines - 1


def _show(text: str) -> None:
    lines = [*text.split("\n"), click.style(HELP, dim=True)]
    fitting = lines[-shutil.get_terminal_size().lines :]
    if not color_allowed():
        fitting = [click.unstyle(line) for line in fitting]
    # Writing over the last screen, line by line, does not flicker as clearing it would.
    click.echo("\x1b[H" + "\x1b[K\n".join(fitting) + "\x1b[J", nl=False, color=True)


def _keys() -> Iterator[str]:
    """Keys without their leading escape. A held key brings several in one read."""
    while typed := os.read(sys.stdin.fileno(), 4096):
        for sequence, character in _KEY.findall(typed.decode(errors="ignore")):
            yield sequence or character


@contextmanager
def _whole_screen() -> Iterator[None]:
    """Keys at once and unechoed, on the alternate screen, with no cursor and no wrapping."""
    saved = termios.tcgetattr(sys.stdin)
    try:
        tty.setcbreak(sys.stdin, termios.TCSANOW)
        click.echo("\x1b[?1049h\x1b[?25l\x1b[?7l", nl=False, color=True)
        yield
    finally:
        click.echo("\x1b[?7h\x1b[?25h\x1b[?1049l", nl=False, color=True)
        termios.tcsetattr(sys.stdin, termios.TCSANOW, saved)
