"""`arena export` and `arena import`, which move records out of and into a results folder."""

import shlex
import sys
from pathlib import Path

import click

from arena.cli.output import note, stop_when_unread


@click.command("export")
@click.argument("results", type=click.Path(path_type=Path))
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "csv", "pgn"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="JSON Lines for `arena import`, CSV for spreadsheets, PGN for Ordo and BayesElo.",
)
@click.option(
    "--set-aside", is_flag=True, help="Print only the matches that `arena redo` set aside."
)
@click.option("--notes", is_flag=True, help="Add what the bots said and printed with each move.")
def export_command(results: Path, form: str, set_aside: bool, notes: bool) -> None:
    """Export the record of every match to standard output.

    The records are printed in order of id.

    \b
    Example:
      arena export results/demo > demo.jsonl
    """
    from arena.store.exporter import export
    from arena.store.reader import open_store
    from arena.store.redo import set_aside_records

    if notes and form != "jsonl":
        raise click.UsageError(f"--notes needs --format jsonl: {form} has no place for them")
    stop_when_unread()
    with open_store(results) as store:
        export(store, form, sys.stdout, set_aside_records(store) if set_aside else None, notes)


@click.command("import")
@click.argument("file", type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The results folder to create.",
)
def import_command(file: Path, out: Path) -> None:
    """Make a results folder from records in JSON Lines.

    Every record is replayed against the rules. If one is wrong, nothing is imported. FILE may
    be - for standard input.

    \b
    Example:
      arena import demo.jsonl --out results/copy
    """
    from arena.store.importer import import_records

    count = import_records(Path("/dev/stdin") if str(file) == "-" else file, out)
    click.echo(f"Imported {count:,} {'match' if count == 1 else 'matches'} into {out}")
    note(f"For the ratings: arena report {shlex.quote(str(out))}")
