from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options as shared
from arena.cli.output import note

if TYPE_CHECKING:
    from arena.config.config import Config

TRIALS = 3  # matches that must be alike for a bot to count as one that never varies
RANDOM_MOVES = 2  # one for each side


@click.command("balance")
@click.argument(
    "games", metavar="GAME...", nargs=-1, required=True, shell_complete=shared.complete_game
)
@click.option(
    "--size",
    "sizes",
    type=int,
    multiple=True,
    metavar="N",
    help="The board size. Repeat the option to compare several sizes.  [default: the game's]",
)
@shared.bot_option(
    "--by", "The bot that plays at the top level.  [default: champion where it plays, else mcts]"
)
@click.option(
    "--matches",
    type=click.IntRange(2, 100_000),
    callback=shared.require_even,
    metavar="N",
    help="How many matches each level plays against itself. It must be even."
    "  [default: 200, or 100 with no champion]",
)
@click.option(
    "--time",
    metavar="T",
    help="The time control of the top level."
    "  [default: 50ms, or none if it has iterations or a depth]",
)
@shared.run_options
def command(
    games: tuple[str, ...],
    sizes: tuple[int, ...],
    by: str | None,
    matches: int | None,
    time: str | None,
    seed: int,
    out: Path | None,
    sandbox: bool | None,
    form: str,
    **flags: Any,
) -> None:
    """Find out whether a game is fair and whether skill counts.

    Bots of several levels of strength play against themselves, and each level plays the one below
    it. The top level also plays matches from every possible first move. If you give several games
    or sizes, they are compared side by side.

    \b
    Examples:
      arena balance ./trio.py
      arena balance swarm 'swarm(pie=true)' --size 3 --size 4
    """
    from dataclasses import replace

    from arena.balance.settings import load_boards, load_study
    from arena.cli.runner import new_folder, run_and_report
    from arena.tournament.run import Options

    folder, options = out or new_folder("balance"), Options(**flags)
    keys = {"games": load_boards(games, sizes), "seed": seed, "sandbox": sandbox}
    config, study = load_study(by, time, matches, keys)
    if by is not None:
        study = replace(study, random_moves=_random_moves(config, by, folder, options.fresh))
    run_and_report(study.added_to(config), folder, options, form, named=bool(out))


def _random_moves(config: "Config", spec: str, folder: Path, fresh: bool) -> int:
    """Those that the top level needs for its matches to differ. A resumed run keeps its own."""
    from arena.cli.runner import probe_bot
    from arena.match.job import Job
    from arena.match.referee import play_match
    from arena.tournament.plan import Plan
    from arena.tournament.resume import read_earlier

    *_, black, white = config.entrants
    probe_bot(config, black, spec, folder)
    if not fresh and (earlier := read_earlier(folder)) and "balance" in earlier.settings:
        return int(earlier.settings["balance"]["random_moves"])
    if black.program.use in ("random", "mcts"):  # on a tiny board they may agree by chance
        return 0
    limits = Plan(config, config.entrants, config.limits).sandboxed(folder, note).limits
    seen = set()
    for seed in range(TRIALS):
        job = Job(game=config.boards[0], black=black, white=white, seed=seed, limits=limits)
        seen.add((record := play_match(job)).moves)
        if len(seen) > 1 or record.end.is_forfeit:
            return 0
    return RANDOM_MOVES
