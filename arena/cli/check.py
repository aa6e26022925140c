from __future__ import annotations

from typing import TYPE_CHECKING

import click

from arena.cli.completion import complete_bot, complete_game
from arena.cli.output import note, warn

if TYPE_CHECKING:
    from arena.games import Game
    from arena.match.findings import Finding

TIMES = ("100ms", "500ms+10ms")


@click.command("check")
@click.argument("target", metavar="BOT|FILE.yaml", shell_complete=complete_bot)
@click.option(
    "--game",
    metavar="G",
    shell_complete=complete_game,
    help="Only this game.  [default: all that the bot plays]",
)
@click.option("--size", type=int, metavar="N", help="Only this board size.  [default: all]")
@click.option("--time", metavar="T", help=f"The clock to keep.  [default: {' and '.join(TIMES)}]")
def command(target: str, game: str | None, size: int | None, time: str | None) -> None:
    """Test a bot or a whole field, and say what to change.

    A BOT is a registered name, package.module:Class, a .py file, or cmd:./engine. The bots of a
    tournament file are tested on its boards, with its clocks and limits. Only a file can ask for
    the sandbox. The exit status is 1 if a check fails.

    \b
    Examples:
      arena check my_bot.py
      arena check 'cmd:./engine --quiet' --game swarm
      arena check tournament.yaml
    """
    if target.lower().endswith((".yaml", ".yml")) and not target.startswith("cmd:"):
        if (game, size, time) != (None, None, None):
            raise click.UsageError("a tournament file sets its own games, sizes and time")
        passed = check_field(target)
    else:
        passed = check_bot(target, game, size, time)
    click.get_current_context().exit(0 if passed else 1)


def check_bot(spec: str, game: str | None, size: int | None, time: str | None) -> bool:
    from arena.match.checkup import Checkup
    from arena.players.entrant import Limits
    from arena.players.finding import find_bot
    from arena.players.fingerprint import neighbors_imported
    from arena.players.timing import TimeControl
    from arena.views.checks import finding_lines, verdict

    entrant = find_bot(spec)
    times = [TimeControl.parse(text) for text in (TIMES if time is None else [time])]
    findings: list[Finding] = []
    for finding in Checkup(entrant, boards(game, size), times, Limits(), exact=False).findings():
        click.echo("\n".join(finding_lines(finding, findings)))
        findings.append(finding)
    click.echo(verdict(entrant.name, findings))
    failed = [finding.title for finding in findings if finding.faults]
    if time is None and "keeps the clock" in failed:
        note("If it will have more time than that, say so with --time.")
    if helpers := neighbors_imported(entrant):
        note(
            f"It imports {helpers[0].name}, which a sandbox would hide. To hand it in, call it "
            "bot.py and put it in a folder of its own with its helpers."
        )
    return not failed


def boards(game: str | None, size: int | None) -> list[Game]:
    from arena import plugins
    from arena.errors import InputError
    from arena.games import load_game

    if game is not None and size is not None:
        return [load_game(game, size)]
    defaults = [] if game is None else [load_game(game)]
    if game is None:
        for name in dict.fromkeys(plugin.name for plugin in plugins.installed("game")):
            try:
                defaults.append(load_game(name))
            except InputError as error:
                warn(str(error))
    found = [
        type(default)(offered, **default.options)
        for default in defaults
        for offered in default.sizes
        if size in (None, offered)
    ]
    if not found:
        raise InputError(f"no game has size {size} (see: arena games)")
    return found


def check_field(file: str) -> bool:
    from multiprocessing.pool import ThreadPool

    from arena.match.checkup import Checkup
    from arena.match.job import Side
    from arena.tournament.loading import load_config
    from arena.tournament.local import available_cores
    from arena.tournament.run import confined
    from arena.views.checks import field_lines

    config = confined(load_config(file))

    def examine(side: Side) -> list[Finding]:
        checkup = Checkup(side.entrant, config.boards, [side.time], config.limits, exact=True)
        return list(checkup.findings())

    note(f"Checking {len(config.sides):,} bots on {', '.join(map(str, config.boards))}")
    failed = 0
    with ThreadPool(available_cores()) as threads:  # unlike an executor's, Ctrl-C ends these
        for name, findings in zip(config.names, threads.imap(examine, config.sides), strict=True):
            click.echo("\n".join(field_lines(name, findings)))
            failed += any(finding.faults for finding in findings)
    click.echo(f"{len(config.sides) - failed:,} of {len(config.sides):,} bots passed.")
    return not failed
