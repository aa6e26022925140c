"""`arena analyse`."""

from __future__ import annotations

import json
import shlex
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

import click

from arena.cli.options import bot_option, format_option, moves_options, sandbox_option
from arena.cli.output import note
from arena.cli.replay import given_replay, read_id
from arena.errors import ArenaError, InputError, did_you_mean, quoted
from arena.wording import counted, printable

if TYPE_CHECKING:
    from arena.analysis.summary import Moment
    from arena.games import Game
    from arena.replay.replay import Replay

LIMIT = 5


@click.command("analyse")
@click.argument("source", metavar="[RESULTS [ID]... | RECORD.json]", required=False, type=Path)
@click.argument("ids", metavar="", nargs=-1)
@click.option("--bot", metavar="B", help="Analyse this bot's matches, starting with its losses.")
@click.option(
    "--limit",
    type=click.IntRange(1),
    metavar="N",
    help=f"Analyse at most this many matches.  [default: {LIMIT}, or every ID]",
)
@bot_option("--by", "The bot that judges the moves.  [default: champion where it plays, else mcts]")
@click.option(
    "--time",
    default="100ms",
    show_default=True,
    metavar="T",
    help="How long the judge thinks about each move.",
)
@moves_options
@click.option(
    "--workers",
    type=click.IntRange(1, 4096),
    metavar="N",
    help="How many positions to judge at once.  [default: the available cores]",
)
@click.option(
    "--seed",
    default=0,
    show_default=True,
    metavar="N",
    help="The seed for the judge's random numbers.",
)
@sandbox_option
@format_option
def command(
    source: Path | None,
    ids: tuple[str, ...],
    bot: str | None,
    limit: int | None,
    by: str | None,
    time: str,
    game: str | None,
    size: int | None,
    moves: str | None,
    workers: int | None,
    seed: int,
    sandbox: bool | None,
    form: str,
) -> None:
    """Judge each move, and find where a bot went wrong.

    If you give no ids, arena chooses the matches, starting with the biggest upsets. The analysis is
    saved in RESULTS, where `arena replay` finds it. You can also spell the command `analyze`.

    \b
    Examples:
      arena analyse results/demo --bot greedy
      arena analyse results/demo 17 --time 1s
      arena analyse --game swarm --size 3 --moves "1. c3 c4 2. b3"
    """
    from arena.analysis.judge import LIMITS, Judge
    from arena.analysis.run import analyse
    from arena.analysis.text import analysis_blocks, analysis_json
    from arena.cli.progress import Meter
    from arena.execution.local import available_cores
    from arena.players.built_in import strongest_bot
    from arena.players.lookup import find_bot
    from arena.players.process.sandbox import prepared
    from arena.players.time_control import TimeControl
    from arena.report.layout import as_text
    from arena.store.database import DATABASE

    control = TimeControl.parse(time)
    if control.increment is not None:
        raise InputError(f"--time is for one move, such as 100ms, and not a bank: {quoted(time)}")
    results, can_debug = None, False
    is_record = source and source.is_file() and source.name != DATABASE and not ids
    if source and not is_record and (game, size, moves) == (None, None, None):
        results = source.parent if source.name == DATABASE else source
        replays, can_debug = _stored(source, ids, bot, limit)
    else:
        replays = [given_replay(source, None, game, size, moves)]
    bot = None if bot is None else _player(bot, replays)

    def commands(moment: Moment) -> list[str]:
        replay, at = moment.match.replay, ["--at", str(moment.verdict.number)]
        if results:
            match = [_argument(results), str(moment.match.id)]
        elif source:
            match = [_argument(source)]
        else:
            board = ["--game", str(game), "--size", str(replay.game.size)]
            match = [*board, "--moves", " ".join(replay.moves)]
        names = ["replay", "debug"] if can_debug else ["replay"]
        return [shlex.join(["arena", name, *match, *at]) for name in names]

    def judge_for(board: Game) -> Judge:
        judge = find_bot(by or strongest_bot(board))
        limits = prepared(replace(LIMITS, sandbox=sandbox), [judge.program])
        return Judge(judge, control.seconds, seed, limits)

    with Meter() as meter:
        matches = analyse(replays, judge_for, results, workers or available_cores(), meter)
    if form == "json":
        click.echo(json.dumps(analysis_json(matches, commands), indent=2))
    elif matches:
        click.echo(printable(as_text(analysis_blocks(matches, bot, commands))))
        if results:
            page = shlex.join([_argument(results), str(matches[0].id), "--out", "match.html"])
            note(f"\nFor the graph and the better moves on the board: arena replay {page}")
    if missing := len(replays) - len(matches):
        raise ArenaError(f"the judge failed, and left {counted(missing, 'match')} not analysed")


def _stored(
    folder: Path, ids: tuple[str, ...], bot: str | None, limit: int | None
) -> tuple[list[Replay], bool]:
    """The matches, and whether the folder says where their bots are."""
    from arena.analysis.run import telling_matches
    from arena.replay.replay import stored_replay
    from arena.store.reader import open_store

    with open_store(folder) as store:
        chosen = list(dict.fromkeys(map(read_id, ids)))[:limit]
        chosen = chosen or telling_matches(store, bot, limit or LIMIT)
        can_debug = store.meta("base") is not None
    if not chosen:
        whose = "" if bot is None else f" of {quoted(bot)}"
        raise InputError(f"{folder} has no finished match{whose} with a move to judge")
    return [stored_replay(folder, each) for each in chosen], can_debug


def _player(bot: str, replays: list[Replay]) -> str:
    names = {normalize("NFC", name): name for each in replays for name in each.names.values()}
    if name := names.get(normalize("NFC", bot)):
        return name
    raise InputError(f"{quoted(bot)} played in none of these matches{did_you_mean(bot, names)}")


def _argument(path: Path) -> str:
    """So that it is not taken for an option."""
    return f"./{path}" if str(path).startswith("-") else str(path)
