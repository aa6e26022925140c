"""`arena contest` and `arena submit`."""

import json
import re
from pathlib import Path
from time import time
from typing import TextIO, cast

import click

from arena.cli import options as shared
from arena.cli.output import announce, note, warn
from arena.errors import InputError, did_you_mean
from arena.wording import counted, few, printable

PORT = 8000

_file = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
_out = shared.out_option("The contest's folder.  [default: results/NAME]")


class _Log:
    """The server's `Observer`."""

    note = staticmethod(note)
    warn = staticmethod(warn)


@click.group("contest")
def command() -> None:
    """Hold a contest in which entrants upload bots for weeks.

    The roster is a CSV file with a column `name`, and `invite` prints it with a link for each
    entrant. In the contest's file, only `games` is required:

    \b
      games: [swarm]
      time: 1s
      bots: [greedy, mcts]              # your own, as marks to beat
      deadline: 2040-03-01 18:00+01:00
      withdrawn: []                     # entrants who play no more

    \b
    Example:
      arena contest invite contest.yaml roster.csv --url http://127.0.0.1:8000
      arena contest serve contest.yaml
    """


@command.command("invite")
@_file
@click.argument("roster", metavar="ROSTER.csv", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--url", required=True, help="The address at which entrants will reach the server.")
@click.option(
    "--renew",
    multiple=True,
    metavar="BOT",
    help="Give this entrant a new link, and end the old one. You can repeat the option.",
)
@_out
def invite(file: Path, roster: Path, url: str, renew: tuple[str, ...], out: Path | None) -> None:
    """Print the roster with a link for each entrant.

    Each row needs a name or a bot. Save the output in a new file, because arena cannot show a link
    again. To add late entrants, add their rows to that file and give it as the roster; the earlier
    links go on working.
    """
    from arena.contest import organiser
    from arena.contest.registry import Registry
    from arena.contest.settings import Contest
    from arena.report.roster import read_roster
    from arena.store.exporter import write_csv

    if not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", url):
        raise InputError(f"--url takes an address such as http://127.0.0.1:{PORT}, not {url!r}")
    contest, people = Contest.read(file, out), read_roster(roster, named=True)
    done = organiser.invite(contest, Registry(contest.folder), people, url.rstrip("/"), renew)
    with click.open_file("-", "w", encoding="utf-8") as listing:  # it is the next roster
        write_csv(done.columns, done.rows, cast(TextIO, listing))
    note(
        f"Made {counted(done.new, 'new link')}. Keep this list, since arena cannot show a link "
        "again, and send each entrant only their own."
    )
    if done.unknown:
        note(
            f"The link is left empty for {counted(done.unknown, 'entrant')} whom you invited "
            "earlier. Theirs still works; if it is lost, add --renew BOT."
        )


@command.command("serve")
@_file
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    metavar="H",
    help="The address to listen on. The default takes connections from this machine only.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=PORT,
    show_default=True,
    metavar="N",
    help="The port to listen on, or 0 for a free one.",
)
@_out
@click.option(
    "--workers",
    type=click.IntRange(1, 4096),
    metavar="N",
    help="How many matches to play at once.  [default: all cores but one, which serves the pages]",
)
@shared.cluster_option
def serve(
    file: Path, host: str, port: int, out: Path | None, workers: int | None, cluster: str | None
) -> None:
    """Take uploads, play them, and serve the standings.

    It needs the sandbox. You can stop it at any time, and the same command goes on where it was.
    While it runs, it follows your changes to FILE, such as `withdrawn` or a new `deadline`.
    """
    from arena.contest import server
    from arena.contest.settings import Contest
    from arena.execution.dask import check_cluster

    if cluster is not None:
        check_cluster(cluster)
    options = server.Serving(host, port, workers, cluster)
    server.serve(Contest.read(file, out), options, _Log(), announce)


@command.command("status")
@_file
@_out
def status(file: Path, out: Path | None) -> None:
    """List missing, failing and identical entries."""
    from arena.contest import organiser
    from arena.contest.registry import Registry
    from arena.contest.settings import Contest

    contest = Contest.read(file, out)
    registry = Registry(contest.folder, create=False)
    for heading, lines in organiser.status(contest, registry):
        click.echo(printable("\n  ".join([f"{heading}: {len(lines):,}", *lines])))
    entrants = {bot.casefold(): bot for bot in registry.entrants()}
    for bot in (bot for bot in contest.config.withdrawn if bot.casefold() not in entrants):
        warn(f"withdrawn: nobody is called {bot}{did_you_mean(bot, entrants.values())}")


@command.command("collect")
@_file
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@_out
def collect(file: Path, folder: Path, out: Path | None) -> None:
    """Lay out each entry as it stood at the deadline.

    arena writes the folder DIR/BOT for each entrant's last good upload, and DIR/roster.csv, as
    `arena unpack` does.
    """
    from arena.contest import organiser
    from arena.contest.registry import Registry
    from arena.contest.settings import Contest

    contest = Contest.read(file, out)
    entries, unbuilt = organiser.collect(contest, Registry(contest.folder, create=False), folder)
    versions = few([upload.version for upload in entries.values()], 10)
    click.echo(printable(f"Collected {counted(len(entries), 'bot')}{versions and ': '}{versions}"))
    for bot, upload in unbuilt.items():
        warn(f"an upload of {bot} is left out. {upload.problem} Install that, and collect again.")
    if contest.deadline and contest.is_open(time()):
        note(f"Entrants can still upload until {contest.when(contest.deadline.timestamp())}.")
    pattern = f"{folder / '*'}/"
    note(f"The roster is {folder / 'roster.csv'}. In a tournament file, the bots are {pattern}")


@click.command("submit")
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "--to",
    "link",
    required=True,
    envvar="ARENA_CONTEST",
    metavar="LINK",
    help="The link that the organiser sent you.  [default: $ARENA_CONTEST]",
)
@shared.format_option
def submit_command(path: Path, link: str, form: str) -> None:
    """Upload a bot to a contest, and wait for its check.

    PATH is a file, a folder or a ZIP. The exit status is 0 if the bot now plays, 1 if it failed the
    check, and 2 if the upload was refused or the server lacks its compiler.

    \b
    Example:
      arena submit my_bot.py --to https://contest.example.org/join/TOKEN
    """
    from arena.contest.client import Account

    account = Account(link)
    if (upload := account.send(path))["state"] == "checking":
        note("The upload is stored. Waiting for its check...")
    upload = account.verdict(upload)
    if form == "json":
        click.echo(json.dumps({key: upload[key] for key in ("version", "state", "problem")}))
    elif upload["state"] == "active":
        click.echo(printable(f"{upload['version']} is playing. See {account.site}/"))
    else:
        click.echo(printable(f"{path} failed, and changed nothing:\n{upload['problem']}"))
    click.get_current_context().exit(0 if upload["state"] == "active" else 1)
