from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from arena.cli.options import complete_bot, complete_game
from arena.cli.output import note, warn

if TYPE_CHECKING:
    from arena.check.checkup import Finding
    from arena.games import Game

TIMES = ("100ms", "500ms+10ms")
MAX_SIZES = 4  # of a game under test: its default size, and the first few
RULES_SECONDS = 5.0  # for a game's file, before bots are tested on it


@click.command("check")
@click.argument("target", metavar="BOT|GAME|FILE.yaml", shell_complete=complete_bot)
@click.option(
    "--game",
    metavar="G",
    shell_complete=complete_game,
    help="Test the bot on this game only.  [default: all that the bot plays]",
)
@click.option("--size", type=int, metavar="N", help="Test on this board size only.  [default: all]")
@click.option(
    "--time", metavar="T", help=f"The time limit for the bot.  [default: {' and '.join(TIMES)}]"
)
@click.option(
    "--sandbox/--no-sandbox",
    default=None,
    help="Run the bot only inside the sandbox, or only outside it. By default, a stranger's bot "
    "runs only inside.",
)
def command(
    target: str, game: str | None, size: int | None, time: str | None, sandbox: bool | None
) -> None:
    """Test a bot, a game or a tournament, and say what to change.

    A BOT is a registered name, package.module:Class, a .py file, or cmd:./engine. If you give a
    tournament file, each of its bots is tested with that file's boards, clocks, limits and sandbox.

    A GAME is a registered name or a .py file. For a game, --time says how long to test it, which is
    30s by default.

    The exit status is 1 if a check fails.

    \b
    Examples:
      arena check my_bot.py
      arena check 'cmd:./engine --quiet' --game swarm
      arena check tournament.yaml
      arena check ./trio.py
    """
    from arena.check.rules import names_a_game

    if target.lower().endswith((".yaml", ".yml")) and not target.startswith("cmd:"):
        if (game, size, time) != (None, None, None):
            raise click.UsageError("a tournament file sets its own games, sizes and time")
        passed = check_field(target, sandbox)
    elif names_a_game(target):
        if game is not None or sandbox:
            raise click.UsageError(f"{target} is a game; --game and --sandbox are for bots")
        passed = check_game(target, size, time)
    else:
        passed = check_bot(target, game, size, time, sandbox)
    click.get_current_context().exit(0 if passed else 1)


def check_game(spec: str, size: int | None, time: str | None) -> bool:
    from arena.check.rules import SECONDS, check_rules
    from arena.check.text import rules_lines, rules_verdict
    from arena.games import faults, load_game
    from arena.players.time_control import TimeControl

    seconds = SECONDS if time is None else TimeControl.parse(time).seconds
    with faults.watchdog(faults.HANG_SECONDS), faults.rules_blamed():
        usual = load_game(spec, size)
        chosen = list(dict.fromkeys([usual, *boards(spec, size, MAX_SIZES - 1)]))
    findings = check_rules(chosen, seconds)
    for finding in findings:
        click.echo("\n".join(rules_lines(finding)))
    click.echo(rules_verdict(sorted(chosen, key=lambda board: board.size), findings))
    return not any(finding.cause for finding in findings)


def require_sound(games: Sequence[Game]) -> None:
    """A bot cannot be judged by rules that fail. Installed games are taken as they are."""
    from arena.check.rules import check_rules
    from arena.games.faults import RulesFault
    from arena.games.source import source_of

    if files := [game for game in games if source_of(game)]:
        for finding in check_rules(files, RULES_SECONDS):
            if finding.cause:
                raise RulesFault(finding.board or files[0], finding.cause, finding.moves)


def check_bot(
    spec: str, game: str | None, size: int | None, time: str | None, sandbox: bool | None
) -> bool:
    from arena.check.checkup import Checkup
    from arena.check.text import finding_lines, verdict
    from arena.players.entrant import Limits
    from arena.players.lookup import find_bot
    from arena.players.process.sandbox import prepared
    from arena.players.time_control import TimeControl

    entrant = find_bot(spec)
    times = [TimeControl.parse(text) for text in (TIMES if time is None else [time])]
    findings: list[Finding] = []
    limits = prepared(Limits(sandbox=sandbox), [entrant.program])
    for_sandbox = sandbox is None and not entrant.program.stranger
    require_sound(chosen := boards(game, size))
    checkup = Checkup(entrant, chosen, times, limits, exact=False, for_sandbox=for_sandbox)
    for finding in checkup.findings():
        click.echo("\n".join(finding_lines(finding, findings)))
        findings.append(finding)
    click.echo(verdict(entrant.name, findings))
    failed = [finding.title for finding in findings if finding.faults]
    if time is None and "keeps the clock" in failed:
        note("If the bot will get more time than this, give its real time limit with --time.")
    for warning in (warning for finding in findings for warning in finding.warnings):
        warn(warning)
    return not failed


def boards(game: str | None, size: int | None, most: int | None = None) -> list[Game]:
    from arena import plugins
    from arena.errors import InputError, MissingOption
    from arena.games import load_game

    if game is not None and size is not None:
        return [load_game(game, size)]
    found = []
    if game is not None:
        for offered in list(load_game(game).sizes)[:most]:
            with suppress(InputError):  # a label such as swarm-4 refuses the other sizes
                found.append(load_game(game, offered))
        return found
    for name in dict.fromkeys(plugin.name for plugin in plugins.installed("game")):
        try:
            found += [load_game(name, n) for n in load_game(name).sizes if size in (None, n)]
        except MissingOption:
            continue
        except InputError as error:
            warn(str(error))
    if not found:
        raise InputError(f"no game has size {size} (see: arena games)")
    return found


def check_field(file: str, sandbox: bool | None) -> bool:
    from multiprocessing.pool import ThreadPool

    from arena.check.checkup import Checkup
    from arena.check.text import field_lines
    from arena.execution.local import available_cores
    from arena.players.entrant import Entrant
    from arena.report.seeding import load_tournament
    from arena.tournament.plan import Plan

    plan = Plan.of(load_tournament(file))
    if sandbox is not None:
        plan = replace(plan, limits=replace(plan.limits, sandbox=sandbox))
    plan = plan.sandboxed(None, note)
    require_sound(plan.config.boards)

    def examine(side: Entrant) -> list[Finding]:
        checkup = Checkup(side, plan.config.boards, [side.time], plan.limits, exact=True)
        return list(checkup.findings())

    note(f"Checking {len(plan.entrants):,} bots on {', '.join(map(str, plan.config.boards))}")
    failed = 0
    with ThreadPool(available_cores()) as threads:  # unlike an executor's, Ctrl-C ends these
        for name, findings in zip(plan.names, threads.imap(examine, plan.entrants), strict=True):
            click.echo("\n".join(field_lines(name, findings)))
            failed += any(finding.faults for finding in findings)
    click.echo(f"{len(plan.entrants) - failed:,} of {len(plan.entrants):,} bots passed.")
    return not failed
