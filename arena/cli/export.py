"""`arena export`."""

import sys
from pathlib import Path

import click

from arena.cli.output import stop_when_unread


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
@click.option("--set-aside", is_flag=True, help="Print instead those that `arena redo` took out.")
@click.option("--notes", is_flag=True, help="Add what the bots said and printed with each move.")
def command(results: Path, form: str, set_aside: bool, notes: bool) -> None:
    """Print every record, in order of id.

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
