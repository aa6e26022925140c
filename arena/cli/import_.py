"""`arena import`."""

import shlex
from pathlib import Path

import click

from arena.cli.output import note


@click.command("import")
@click.argument("file", type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The results folder to make.",
)
def command(file: Path, out: Path) -> None:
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
