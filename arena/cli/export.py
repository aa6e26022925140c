"""`arena export`."""

import sys
from pathlib import Path

import click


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
def command(results: Path, form: str) -> None:
    """Print every record, in order of id.

    \b
    Example:
      arena export results/demo > demo.jsonl
    """
    from arena.store.exporting import export
    from arena.store.reader import open_store

    with open_store(results) as store:
        export(store, form, sys.stdout)
