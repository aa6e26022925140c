import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.output import note

if TYPE_CHECKING:
    from arena.views.play.dialogue import Dialogue
    from arena.views.play.session import Session

COLORS = click.Choice(["black", "white"], case_sensitive=False)


@click.command("play")
@click.argument("name", metavar="GAME")
@click.option("--size", metavar="N", type=int, help="The board's size, if not the default.")
@click.option("--against", metavar="BOT", help="Default: champion; mcts without the native core.")
@click.option("--color", type=COLORS, default="black", help="Yours. Default: black, who begins.")
@click.option("--time", metavar="T", default="1s", help="The bot's time. Default: 1s a move.")
@click.option("--out", metavar="FILE", type=Path, help="Keep the game, as .json, .html or .gif.")
@click.option("--web", is_flag=True, help="Play in the browser.")
def command(
    name: str,
    size: int | None,
    against: str | None,
    color: str,
    time: str,
    out: Path | None,
    web: bool,
) -> None:
    """Play against a bot, in the terminal or the browser.

    \b
    Example:
      arena play cilchefor --against champion
      arena play swarm --color white --out game.json --web
    """
    from arena.games import Color, load_game
    from arena.players.finding import find_bot
    from arena.players.timing import TimeControl
    from arena.views.play.session import Session, strongest_bot
    from arena.views.replay.files import check_target

    game, control = load_game(name, size), TimeControl.parse(time)
    if out:
        check_target(out, game)
    rival = find_bot(strongest_bot(game) if against is None else against)
    with Session(game, Color(color), rival, control, out) as session:
        if web:
            serve(session)
        else:
            converse(session)


def converse(session: "Session") -> None:
    from arena.views.play.dialogue import Dialogue

    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (it gives `input` its editing keys)
    if hasattr(sys.stdin, "reconfigure"):
        sys.stdin.reconfigure(errors="replace")
    dialogue = Dialogue(session)
    click.echo(dialogue.greeting())
    try:
        while True:
            while session.bots_turn:
                session.reply()
                click.echo(dialogue.last_move())
            click.echo(dialogue.position())
            if not session.persons_turn or not take_turn(dialogue):
                break
    finally:
        click.echo(f"\n{dialogue.farewell()}")


def take_turn(dialogue: "Dialogue") -> bool:
    """Answer lines until one is a move. False if the person leaves instead."""
    session = dialogue.session
    while True:
        try:
            line = input(f"{session.color}> ")
        except EOFError:
            return False
        if line.strip().lower() in ("quit", "exit", "resign"):
            return False
        before = len(session.frames)
        click.echo(dialogue.answer(line))
        if len(session.frames) != before:
            return True


def serve(session: "Session") -> None:
    from threading import Lock

    from arena.views.play.server import listen

    lock = Lock()
    server = listen(session, lock)
    address = f"http://{server.host}:{server.port}/"
    click.echo(address)
    note("Open this address in a browser. Ctrl-C stops the server.")
    has_desktop = sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys()
    if has_desktop and sys.stdout.isatty():
        click.launch(address)
    server.serve_forever()  # it returns at Ctrl-C
    lock.acquire(timeout=0.5)  # keeps requests away from the game while it is saved
    raise KeyboardInterrupt
