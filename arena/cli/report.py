"""`arena report`, and the shorter report that ends a run."""

import atexit
import errno
import gc
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.options import formats_option
from arena.cli.output import note, warn
from arena.stats import METHODS

if TYPE_CHECKING:
    from arena.report.plotted import Painter
    from arena.report.report import Report


@click.command("report")
@click.argument("results", nargs=-1, required=True, type=click.Path(path_type=Path))
@formats_option("table", "json", "csv", "markdown")
@click.option(
    "--method",
    type=click.Choice(METHODS, case_sensitive=False),
    help="How to rate the bots: `trueskill` repeats TrueSkill until the ratings settle, `online`"
    " makes one pass of it, and `elo` gives Elo ratings."
    "  [default: trueskill; for a ladder, its own Elo]",
)
@click.option("--game", metavar="G", help="Count only the matches of this game.")
@click.option("--size", type=int, metavar="N", help="Count only the matches at this board size.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write the report's files here, not in RESULTS.",
)
@click.option(
    "--roster",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE.csv",
    help="Print each row of this CSV file with the results of the bot that its `bot` column "
    "names. Needs --format csv.",
)
def command(
    results: tuple[Path, ...],
    form: str,
    method: str | None,
    game: str | None,
    size: int | None,
    out: Path | None,
    roster: Path | None,
) -> None:
    """Print standings and ratings, and update the report's files.

    If you give several RESULTS folders, their matches are rated together. When you merge folders or
    filter the matches, files are written only if you give --out.

    \b
    Example:
      arena report results/demo
      arena report results/spring results/autumn --method elo --out both
      arena report results/class --format csv --roster class/roster.csv > grades.csv
    """
    if roster and form != "csv":
        raise click.UsageError("--roster needs --format csv")
    _prepare_for_libraries()
    from arena.report.report import build_report

    report = build_report(results, method, game, size)
    with suppress(BrokenPipeError):  # `| head` must not keep the files from being written
        if roster:
            _print_grades(report, roster)
        else:
            _print(report, form)
    _warn(report)
    if out:
        _write(report, out)
    elif len(report.folders) == 1 and game is None and size is None:
        try:
            _write(report, report.folders[0])
        except OSError as error:  # results may well be someone else's, and read-only
            if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
                raise
            warn(f"the report's files were not rewritten ({error}); --out puts them elsewhere")


def publish(folder: Path, form: str = "table") -> "Report":
    """Print the standings of a results folder, and write its report's files."""
    _prepare_for_libraries()
    from arena.cli.painter import forked_painter

    with forked_painter() as paint:
        from arena.report.layout import as_text
        from arena.report.report import build_report
        from arena.report.text import summary

        report = build_report([folder])
        with suppress(BrokenPipeError):
            if form == "table":
                click.echo(as_text(summary(report)))
            else:
                _print(report, form)
        _warn(report)
        _write(report, folder, paint)
    return report


def _prepare_for_libraries() -> None:
    import logging

    # Its threads wait by spinning, which makes a large fit many times slower beside a run.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The libraries' many objects all last, so searching them for garbage, at exit too, is in vain.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Its notes on font and cache folders are nothing that a user of arena need act on.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)


def _print(report: "Report", form: str) -> None:
    from arena.report.export import write_json, write_ratings_csv
    from arena.report.layout import as_markdown, as_text
    from arena.report.text import in_full

    if form == "json":
        write_json(report, sys.stdout)
    elif form == "csv":
        write_ratings_csv(report, sys.stdout)
    else:
        click.echo((as_text if form == "table" else as_markdown)(in_full(report)))
    sys.stdout.flush()


def _print_grades(report: "Report", roster: Path) -> None:
    from arena.report.grades import grade_sheet
    from arena.report.roster import read_roster
    from arena.store.exporter import write_csv

    sheet = grade_sheet(report, read_roster(roster))
    for warning in sheet.warnings:
        warn(warning)
    write_csv(sheet.columns, sheet.rows, sys.stdout)
    sys.stdout.flush()


def _warn(report: "Report") -> None:
    for warning in report.warnings:
        warn(warning)


def _write(report: "Report", folder: Path, paint: "Painter | None" = None) -> None:
    from arena.report.export import write_report

    pages = ", ".join(write_report(report, folder, paint))
    note(f"The report is in {folder}: {pages}, ratings.csv and plots/")
