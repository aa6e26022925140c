"""`arena run` and `arena duel`, which play a tournament from a file or from two bots."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options as shared

if TYPE_CHECKING:
    from arena.config.config import Config
    from arena.tournament.run import Options


@click.command("run")
@click.argument("file", type=click.Path(path_type=Path))
@shared.out_option("The results folder.  [default: results/NAME]")
@shared.workers_option
@shared.fresh_option
@click.option(
    "--dry-run",
    is_flag=True,
    help="Print the number of matches and how long they can take, and play nothing.",
)
@click.option("--skip-broken", is_flag=True, help="Go on without the bots that cannot start.")
@shared.allow_changed_option
@shared.cluster_option
@shared.sandbox_option
def run_command(
    file: Path, out: Path | None, dry_run: bool, sandbox: bool | None, **flags: Any
) -> None:
    """Play a tournament, print the standings and write the report.

    To resume an interrupted run, repeat the command. Matches that are already stored are not played
    again.

    \b
    Example:
      arena run tournament.yaml
    """
    from arena.cli.runner import run_and_report
    from arena.report.seeding import load_tournament
    from arena.tournament.run import Options, default_folder

    config, options = load_tournament(file), Options(**flags)
    if sandbox is not None:
        config = replace(config, limits=replace(config.limits, sandbox=sandbox))
    folder = out or default_folder(config)
    if dry_run:
        describe(config, folder, options)
    else:
        run_and_report(config, folder, options)


def describe(config: Config, folder: Path, options: Options) -> None:
    from arena.cli.output import warn
    from arena.execution.local import available_cores
    from arena.tournament import resume
    from arena.tournament.estimate import run_seconds
    from arena.tournament.plan import Plan
    from arena.tournament.run import run_warnings
    from arena.wording import duration

    plan = Plan.of(config)
    earlier = None if options.fresh else resume.read_earlier(folder)
    plan = resume.continued(plan, earlier)
    missing = [f"{e.name}: {e.program.problem}" for e in plan.entrants if e.program.problem]
    for warning in missing + run_warnings(plan, options):
        warn(warning)
    format, left = plan.format(), resume.matches_left(plan, earlier)
    workers = options.workers or available_cores()
    time = duration(run_seconds(plan, left, workers), rough=True)
    click.echo(f"{config.name}: {format.name}, {len(plan.entrants):,} bots")
    click.echo(f"Rounds:  {format.rounds:,}")
    click.echo(f"Boards:  {', '.join(format.boards)}")
    matches = f"{format.matches:,}"
    if format.tie_breaks:
        matches += f" (and up to {format.tie_breaks:,} in tie-breaks)"
        time += " without tie-breaks"
    click.echo(f"Matches: {matches}" + (f", {left:,} still to play" if earlier else ""))
    click.echo(f"Time:    at most about {time}, playing {workers} at a time")
    click.echo(f"Results: {folder}")


@click.command("duel")
@click.argument("bots", metavar="BOT BOT", nargs=2, shell_complete=shared.complete_bot)
@shared.game_option
@shared.size_option
@click.option(
    "--matches",
    type=click.IntRange(2),
    callback=shared.require_even,
    metavar="N",
    help="How many matches to play. It must be even.  [default: 100; with --sprt, at most 20000]",
)
@shared.time_option
@click.option(
    "--sprt",
    type=(float, float),
    metavar="ELO0 ELO1",
    help="Stop as soon as it is clear whether the first bot's lead is nearer to ELO0 or to ELO1.",
)
@click.option(
    "--exit-code", is_flag=True, help="With --sprt: exit with status 1 unless H1 is accepted."
)
@shared.openings_option
@shared.run_options
def duel_command(
    bots: tuple[str, str],
    game: str,
    size: int | None,
    matches: int | None,
    time: str,
    sprt: tuple[float, float] | None,
    exit_code: bool,
    openings: str,
    seed: int,
    out: Path | None,
    sandbox: bool | None,
    form: str,
    **flags: Any,
) -> None:
    """Find out which of two bots is stronger.

    A BOT is a registered name, package.module:Class, a .py file, or cmd:./engine.

    \b
    Examples:
      arena duel ./my_bot.py 'mcts(iterations=200)'
      arena duel new.py old.py --game cilchefor --size 5 --sprt 0 30
    """
    from arena.cli.runner import new_folder, run_and_report
    from arena.config.reader import load_config
    from arena.players.secrets import masked_spec
    from arena.tournament.run import Options
    from arena.wording import MAX_NAME

    if exit_code and not sprt:
        raise click.UsageError("--exit-code needs a test to pass, such as --sprt 0 10")
    first, second = (masked_spec(spec).strip()[-(MAX_NAME - 2) :] for spec in bots)
    names = (first, f"{second}#2" if first == second else second)
    folder = out or new_folder("duel")
    settings: dict[str, Any] = {
        "name": "duel",
        "games": [{"name": game, "size": size}],
        "bots": [{"name": name, "use": spec} for name, spec in zip(names, bots, strict=True)],
        "rounds": matches // 2 if matches else None if sprt else 50,
        "time": time,
        "openings": openings,
        "seed": seed,
        "sandbox": sandbox,
        "sprt": sprt and {"elo0": sprt[0], "elo1": sprt[1]},
    }
    config = load_config(settings, "duel")
    report = run_and_report(config, folder, Options(**flags), form, named=bool(out))
    if exit_code and report.summary.fields["duel"]["sprt"]["verdict"] != "H1":
        click.get_current_context().exit(1)
