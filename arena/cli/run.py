from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from arena.tournament.config import Config
    from arena.tournament.run import Options

workers_option = click.option(
    "--workers",
    type=click.IntRange(1, 4096),
    metavar="N",
    help="Matches to play at once.  [default: the available cores]",
)


@click.command("run")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The results folder.  [default: results/NAME]",
)
@workers_option
@click.option("--fresh", is_flag=True, help="Move the old results aside and start again.")
@click.option("--dry-run", is_flag=True, help="Only say how many matches, and how long.")
@click.option("--skip-broken", is_flag=True, help="Go on without the bots that cannot start.")
@click.option("--allow-changed", is_flag=True, help="Resume although a bot's code has changed.")
@click.option("--cluster", metavar="ADDRESS", help="Play on Dask: tcp://HOST:8786, or local.")
def command(file: Path, out: Path | None, dry_run: bool, **flags: Any) -> None:
    """Play a tournament, print the standings and write the report.

    Only what is still unplayed is played, so the same command resumes an interrupted run.

    \b
    Example:
      arena run tournament.yaml
    """
    from arena.cli.running import run_and_report
    from arena.tournament.loading import load_config
    from arena.tournament.run import Options, default_folder

    config, options = load_config(file), Options(**flags)
    folder = out or default_folder(config)
    if dry_run:
        describe(config, folder, options)
    else:
        again = "run the same command" + (" without --fresh" if options.fresh else " again")
        run_and_report(config, folder, options, again)


def describe(config: Config, folder: Path, options: Options) -> None:
    from arena.cli.output import warn
    from arena.cli.progress import duration
    from arena.tournament.changes import read_earlier
    from arena.tournament.estimate import run_seconds
    from arena.tournament.local import available_cores
    from arena.tournament.run import cautions, continued

    earlier = None if options.fresh else read_earlier(folder)
    config, _ = continued(config, earlier)
    missing = [f"{s.entrant.name}: {s.entrant.problem}" for s in config.sides if s.entrant.problem]
    for warning in missing + cautions(config, options):
        warn(warning)
    left = config.matches - (earlier.matches if earlier else 0)
    if earlier and earlier.decided:
        left = 0
    workers = options.workers or available_cores()
    seconds = run_seconds(config, left, workers)
    click.echo(f"{config.name}: {config.format}, {len(config.sides):,} bots")
    click.echo(f"Rounds:  {config.rounds:,}")
    click.echo(f"Boards:  {', '.join(map(str, config.boards))}")
    click.echo(f"Matches: {config.matches:,}" + (f", {left:,} still to play" if earlier else ""))
    click.echo(f"Time:    at most about {duration(seconds)}, playing {workers} at a time")
    click.echo(f"Results: {folder}")
