"""`arena ladder` and its subcommands."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from arena.cli import options as shared
from arena.errors import InputError, error_prefix

if TYPE_CHECKING:
    from arena.config.openings import Openings
    from arena.games import Game
    from arena.ladder.folder import LadderState, Terms
    from arena.tournament.run import Options

MOST_MATCHES = 10_000_000
ladder_option = shared.out_option(
    "The ladder's folder.  [default: $ARENA_LADDER, or results/ladder]"
)


def matches_option(least: int) -> Callable[[shared.F], shared.F]:
    kind, even = click.IntRange(least, MOST_MATCHES), shared.require_even
    help = "How many matches to play. It must be even.  [default: 200]"
    return click.option("--matches", type=kind, metavar="N", callback=even, help=help)


@click.group("ladder")
def command() -> None:
    """Keep every version of a bot, and see which is best.

    \b
    Example:
      arena ladder add ./my_bot.py --note "wider search"
    """
    from arena.players.program import thread_limits

    # The ladder's own numeric threads would wait by spinning, and take time from the bots.
    os.environ.update(thread_limits(os.environ))


@command.command()
@click.argument("bot", shell_complete=shared.complete_bot)
@click.option(
    "--name",
    metavar="NAME",
    help="The name of the versions, which are called NAME@1, NAME@2 and so on."
    "  [default: the bot's own]",
)
@click.option("--note", default="", metavar="TEXT", help="What is new in this version.")
@matches_option(0)
@shared.game_option
@shared.size_option
@shared.time_option
@shared.openings_option
@shared.seed_option
@ladder_option
@shared.workers_option
@shared.cluster_option
@shared.sandbox_option
@shared.format_option
def add(
    bot: str,
    name: str | None,
    note: str,
    matches: int | None,
    game: str,
    size: int | None,
    time: str,
    openings: str,
    seed: int,
    out: Path | None,
    sandbox: bool | None,
    form: str,
    **flags: Any,
) -> None:
    """Add a version of a bot, play its matches and rate it.

    The ladder keeps a frozen copy of the version. The first version that you add sets the ladder's
    game, size, time, openings and seed.

    \b
    Examples:
      arena ladder add ./my_bot.py --game cilchefor --size 5
      arena ladder add 'mcts(iterations=200)' --matches 50
    """
    from arena.cli.progress import Display
    from arena.ladder import operations
    from arena.ladder.candidate import Candidate
    from arena.ladder.folder import LadderState, claimed
    from arena.tournament.run import Options
    from arena.wording import one_line

    folder, options = _folder(out), Options(**flags)
    with claimed(folder):
        earlier = LadderState.read(folder)
        terms = _terms(earlier, game, size, time, openings, seed)
        state = replace(earlier or LadderState(folder, terms), sandbox=sandbox)
        candidate = Candidate.of(bot, name, terms.board, sandbox)
        planned = operations.add(state, candidate, one_line(note), matches, Display(folder.name))
        if planned is None:
            _show(folder, form)
        else:
            _run(planned, options, form)


@command.command()
@click.argument("version", required=False)
@matches_option(2)
@click.option("--seed", type=int, hidden=True)
@ladder_option
@shared.workers_option
@shared.cluster_option
@shared.sandbox_option
@shared.format_option
def play(
    version: str | None,
    matches: int | None,
    seed: int | None,
    out: Path | None,
    sandbox: bool | None,
    form: str,
    **flags: Any,
) -> None:
    """Play more matches, to make the ratings more certain.

    arena chooses the pairings that tell it the most. If you name a VERSION, it plays in every
    match, and the verdict is about that version.

    \b
    Examples:
      arena ladder play --matches 1000
      arena ladder play my_bot@3
    """
    from arena.cli.progress import Display
    from arena.ladder import operations
    from arena.ladder.folder import claimed
    from arena.tournament.run import Options

    folder, options = _folder(out), Options(**flags)
    with claimed(_existing(folder).folder):
        state = replace(_existing(folder), sandbox=sandbox)
        if seed is not None:
            _require_same(state, "--seed", state.terms.seed, seed)
        _run(operations.play(state, version, matches, Display(folder.name)), options, form)


@command.command()
@click.argument("versions", metavar="VERSION...", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Let a retired version play again.")
@ladder_option
@shared.format_option
def retire(versions: tuple[str, ...], undo: bool, out: Path | None, form: str) -> None:
    """Stop playing a version. Its matches and files stay.

    \b
    Example:
      arena ladder retire my_bot@2
    """
    from arena.cli.report import publish
    from arena.ladder import operations
    from arena.ladder.folder import claimed, save

    folder = _folder(out)
    with claimed(_existing(folder).folder):
        save(operations.retire(_existing(folder), versions, undo).config())
        publish(folder, form)


@command.command()
@ladder_option
@shared.format_option
def show(out: Path | None, form: str) -> None:
    """Print the versions with their Elo, and the latest verdict.

    \b
    Example:
      arena ladder show
    """
    from arena.store.database import DATABASE

    if not ((folder := _folder(out)) / DATABASE).is_file():
        raise _no_ladder(folder)
    _show(folder, form)


def _show(folder: Path, form: str) -> None:
    from arena.cli.output import warn
    from arena.report.export import write_json
    from arena.report.layout import as_text
    from arena.report.report import build_report
    from arena.report.text import summary

    report = build_report([folder])
    if "ladder" not in report.summary.fields:
        raise InputError(f"{folder} holds results, but not a ladder; see them with arena report")
    if form == "json":
        write_json(report, sys.stdout)
    else:
        click.echo(as_text(summary(report)))
    for warning in report.warnings:
        warn(warning)


def _run(state: "LadderState", options: "Options", form: str) -> None:
    from arena.cli.report import publish
    from arena.cli.runner import run_and_report
    from arena.ladder.folder import save
    from arena.ladder.operations import refusal, require_playable
    from arena.tournament.preflight import CannotStart

    config = state.config()
    require_playable(config)
    try:
        if save(config):
            run_and_report(config, state.folder, options, form)
        else:
            publish(state.folder, form)
    except CannotStart as error:
        raise refusal(error, state.folder) from None


def _folder(out: Path | None) -> Path:
    from arena.players.versions import ladder_folder

    return out or ladder_folder()


def _existing(folder: Path) -> "LadderState":
    from arena.ladder.folder import LadderState

    if state := LadderState.read(folder):
        return state
    raise _no_ladder(folder)


def _no_ladder(folder: Path) -> InputError:
    return InputError(
        f"there is no ladder in {folder} yet; start one: arena ladder add BOT\n"
        "If yours is elsewhere, name its folder with --out or in ARENA_LADDER."
    )


def _terms(
    state: "LadderState | None", game: str, size: int | None, time: str, openings: str, seed: int
) -> "Terms":
    """Those of the first version. Later, an option that is given must agree with them."""
    from arena.games import load_game
    from arena.games.source import digest_of
    from arena.ladder.folder import Terms
    from arena.players.time_control import TimeControl

    if state is None:
        board = load_game(game, size)
        return Terms(board, TimeControl.parse(time), seed, _openings(openings, board))
    source, terms = click.get_current_context().get_parameter_source, state.terms
    board = terms.board
    if source("game") is not ParameterSource.DEFAULT:
        asked = load_game(game)
        _require_same(state, "--game", board.name, asked.name)
        if digest_of(asked) != digest_of(board):
            raise InputError(
                f"the rules of {board.name} have changed since the ladder in {state.folder} began. "
                "Leave --game out to go on by the old ones, or start another ladder with --out"
            )
        _require_same(state, "--game", board, load_game(game, size or board.size))
    if size is not None:
        _require_same(state, "--size", board.size, size)
    if source("time") is not ParameterSource.DEFAULT:
        _require_same(state, "--time", terms.time, TimeControl.parse(time))
    if source("seed") is not ParameterSource.DEFAULT:
        _require_same(state, "--seed", terms.seed, seed)
    if source("openings") is not ParameterSource.DEFAULT:
        fixed, given = terms.openings, _openings(openings, board)
        _require_same(state, "--openings", _described(fixed), _described(given))
    return terms


def _openings(text: str, board: "Game") -> "Openings":
    """A book is read at once, and the ladder keeps its lines."""
    from arena.config.fields import read_openings
    from arena.config.openings import read_book

    with error_prefix("--openings"):
        found = read_openings(text)
        return read_book(found.expanduser(), [board]) if isinstance(found, Path) else found


def _described(openings: "Openings") -> str:
    """Two books of one length differ in their digests."""
    from arena.seeds import derive
    from arena.wording import counted

    if not isinstance(openings, list):
        return str(openings)
    digest = derive(*map(" ".join, openings))
    return f"from a book of {counted(len(openings), 'line')} (digest {digest:08x})"


def _require_same(state: "LadderState", option: str, fixed: object, given: object) -> None:
    if given != fixed:
        raise InputError(
            f"the ladder in {state.folder} has {option} {fixed}, not {given}. Its first version "
            "set that, and results are comparable only if it stays the same. "
            "Leave the option out, or start "
            "another ladder with --out"
        )
