import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.interrupts import interrupt_on_hangup
from arena.cli.options import port_option, sandbox_option, size_option
from arena.cli.output import announce, note, warn
from arena.errors import ArenaError, InputError

if TYPE_CHECKING:
    from arena.play.archive import Archive
    from arena.play.human_match import HumanMatch

COLORS = click.Choice(["black", "white"], case_sensitive=False)


@click.command("play")
@click.argument("name", metavar="GAME")
@size_option
@click.option(
    "--against",
    metavar="BOT",
    help="The bot to play against.  [default: champion where it plays, else mcts]",
)
@click.option(
    "--color",
    type=COLORS,
    default="black",
    help="The colour that you play. Black moves first.  [default: black]",
)
@click.option(
    "--time",
    metavar="T",
    default="1s",
    help="The bot's thinking time.  [default: 1s for each move]",
)
@click.option(
    "--out", metavar="FILE", type=Path, help="Save the match to this file, in any replay format."
)
@click.option("--web", is_flag=True, help="Play in the browser.")
@port_option
@sandbox_option
def command(
    name: str,
    size: int | None,
    against: str | None,
    color: str,
    time: str,
    out: Path | None,
    web: bool,
    port: int | None,
    sandbox: bool | None,
) -> None:
    """Play against a bot, in the terminal or the browser.

    Every match is saved, in results/played unless you give --out. A new match never overwrites an
    earlier one.

    \b
    Example:
      arena play cilchefor --against champion
      arena play swarm --color white --out game.json --web
    """
    from arena.games import Color, load_game
    from arena.play.dialogue import play_in_terminal
    from arena.play.human_match import HumanMatch
    from arena.players.built_in import strongest_bot
    from arena.players.lookup import find_bot
    from arena.players.time_control import TimeControl
    from arena.replay.files import check_target

    if port and not web:
        raise InputError("--port needs --web")
    game, control = load_game(name, size), TimeControl.parse(time)
    if out:
        check_target(out, game)
    rival = find_bot(strongest_bot(game) if against is None else against)
    with (
        keeping(out) as archive,
        HumanMatch(game, Color(color), rival, control, archive, sandbox) as match,
    ):
        if web:
            play_in_browser(match, archive, port)
        else:
            play_in_terminal(match)


@contextmanager
def keeping(out: Path | None) -> Iterator["Archive"]:
    """However the command ends, finish the last match's file and say where each one is."""
    from arena.play.archive import DEFAULT, Archive
    from arena.play.text import farewell

    archive = Archive(out or DEFAULT)
    interrupt_on_hangup()
    try:
        yield archive
    finally:
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # a closing terminal may send several
        archive.finish()
        if archive.kept:
            note(f"Kept in {', '.join(map(str, archive.kept))}")
        for replay in archive.unsaved:
            warn(f"{archive.problem or 'A match could not be kept'}\n{farewell(replay)}")
    if out and archive.unsaved:
        raise ArenaError(f"{out} could not be written")


def play_in_browser(match: "HumanMatch", archive: "Archive", port: int | None) -> None:
    from threading import Lock

    from arena.games import Color
    from arena.play.server import Actions, play_app
    from arena.web.server import listen

    actions: Actions = {
        "move": match.play,
        "reply": lambda _: match.reply(),
        "hint": lambda _: match.hint(),
        "undo": lambda _: match.undo(),
        "black": lambda _: match.restart(Color.BLACK),
        "white": lambda _: match.restart(Color.WHITE),
    }
    lock = Lock()
    server = listen(play_app(match, archive, actions, lock, warn), port)
    announce(f"http://{server.host}:{server.port}/")
    server.serve_forever()  # it returns at Ctrl-C
    lock.acquire(timeout=0.5)  # keeps requests away from the game while it is saved
    raise KeyboardInterrupt
