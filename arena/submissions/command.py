"""`arena unpack`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.output import note, warn
from arena.wording import counted, few

if TYPE_CHECKING:
    from arena.submissions.class_folder import Outcome


@click.command("unpack")
@click.argument("file", metavar="FILE.zip", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder of submissions to make, or to add to.",
)
@click.option("--only-new", is_flag=True, help="Add new students only, and ignore resubmissions.")
@click.option(
    "--replace",
    multiple=True,
    metavar="BOT",
    help="Replace this bot with the downloaded version, even if arena would otherwise keep the "
    "old one. You can repeat the option.",
)
def command(file: Path, out: Path, only_new: bool, replace: tuple[str, ...]) -> None:
    """Unpack a course site's download into bots and a roster.

    Give a ZIP from Canvas, Moodle, Blackboard or Gradescope, or any ZIP that has a folder or a ZIP
    for each student. arena writes the folder DIR/STUDENT for each student, with a bot.py or a
    Makefile, and DIR/roster.csv. It runs and builds none of the students' code.

    You can unpack a later download into the same DIR. A resubmission replaces the earlier version,
    unless you have edited that student's folder. The earlier version moves to DIR/.replaced.

    \b
    Examples:
      arena unpack submissions.zip --out class
      arena unpack later.zip --out class --only-new
    """
    from arena.submissions.class_folder import ROSTER, Change, unpack

    done = unpack(file, out, only_new, [Path(bot).name for bot in replace])
    outcomes = done.outcomes
    counts = {
        "added": sum(outcome.change is Change.ADDED for outcome in outcomes),
        "replaced": sum(outcome.change is Change.REPLACED for outcome in outcomes),
        "held back": sum(outcome.change.holds_back for outcome in outcomes),
        "unchanged": sum(outcome.change is Change.UNCHANGED for outcome in outcomes),
    }
    tally = ", ".join(f"{number:,} {what}" for what, number in counts.items() if number)
    click.echo(f"{counted(len(outcomes), 'submission')} from {done.site}: {tally}")
    is_first = counts["added"] == len(outcomes) and not done.absent
    for outcome in outcomes:
        if words := _told(outcome, is_first):
            click.echo(f"  {outcome.entry.bot}: {'; '.join(words)}")
    if done.absent:
        click.echo(f"Not in this download, and left as they are: {few(done.absent)}")
    for warning in done.warnings:
        warn(warning)
    if counts["held back"]:
        note("To use the downloaded version of a bot that was held back, add --replace BOT.")
    note(f"The roster is {out / ROSTER}. In a tournament file, the bots are {out / '*'}/")


def _told(outcome: "Outcome", is_first: bool) -> list[str]:
    """What there is to say of one submission. That it was added is no news the first time."""
    change, entry = outcome.change, outcome.entry
    if change.holds_back:
        return [f"held back, as {change.value}", *outcome.notes]
    if not change.writes:
        return []
    words = [
        "" if is_first else change.value,
        f"the earlier version is in {outcome.moved_to}" if outcome.moved_to else "",
        "late" if entry.late else "",
        entry.problem,
        *outcome.notes,
    ]
    return [word for word in words if word]
