from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.errors import InputError

if TYPE_CHECKING:
    from arena.games.source import Source


@click.command("trust")
@click.argument("path", metavar="RESULTS|SUBMISSION|GAME.py", type=Path)
@click.option(
    "--show", is_flag=True, help="Show what would be allowed to run, without trusting it."
)
def command(path: Path, show: bool) -> None:
    """Allow a stranger's code to run outside the sandbox.

    Trusted code can do anything that you can do on this machine. Until you trust them, submissions
    and the bots in someone else's results run only in the sandbox.

    If a game was written as a file, its code is stored with the results. That code does not run at
    all until you trust it, or run an identical file yourself.

    \b
    Examples:
      arena trust their-results --show
      arena trust their-results
      arena trust class/ada
    """
    from arena.games.source import read_source, trust
    from arena.origin import RESULTS_MARK, VERSION_MARK, data_folder, foreign_folder, trust_folder
    from arena.wording import one_line, printable

    sources: list[Source] = []
    folders, foreign = {}, foreign_folder(path) if path.exists() else None
    if (
        path.name == RESULTS_MARK
        or (path / RESULTS_MARK).exists()
        or not (foreign or path.is_file())
    ):
        folder, bots, sources = _in_results(path)
        versions = (mark.parent for mark in sorted(folder.glob(f"*/*/{VERSION_MARK}")))
        folders = dict.fromkeys(versions, "a version's files")
        folders |= {folder: f"the bots {bots}"} if bots else {}
    elif foreign:
        folders = {foreign: "all that is in it"}
    else:
        sources = [read_source(path)]
    for source in sources:
        name = f"{one_line(source.file)} ({source.digest[:12]})"
        if not show:
            trust(source)
        click.echo(f"# {name}\n{printable(source.text)}" if show else f"Trusted {name}")
    for folder, what in ((f, what) for f, what in folders.items() if foreign_folder(f)):
        if not show:
            trust_folder(folder)
        click.echo(printable(f"{'#' if show else 'Trusted'} {folder}: {what}"))
    if not show:
        click.echo(f"To take back all trust, delete {data_folder() / 'trusted'}")


def _in_results(path: Path) -> tuple[Path, str, list["Source"]]:
    """The folder, the bots that it names, and the games that it holds."""
    from arena.games.source import Source
    from arena.store.reader import open_store

    with open_store(path) as store:
        kept, entries = store.game_files(), (store.meta("settings") or {}).get("bots", {})
    sources = [Source(each.text, f"{each.game}.py") for each in kept]
    if any(source.digest != each.rules for source, each in zip(sources, kept, strict=True)):
        raise InputError(f"the rules in {path} are not those that its matches were played by")
    if any("\r" in source.text for source in sources):  # Python ends a comment there
        raise InputError(f"the rules in {path} hold a carriage return, which could hide code")
    if not sources and not entries:
        raise InputError(
            f"{path} holds no game's file and names no bot, so there is nothing to trust"
        )
    return store.folder, ", ".join(str(entry["use"]) for entry in entries.values()), sources
