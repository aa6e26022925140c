from pathlib import Path
from typing import Any

import click

from arena.cli import options as shared


@click.command("tune")
@click.argument("bot", shell_complete=shared.complete_bot)
@click.argument("ranges", metavar="NAME=LOW..HIGH[:log]...", nargs=-1, required=True)
@shared.bot_option("--against", "Tune against this rival.  [default: the settings play each other]")
@click.option(
    "--matches",
    type=click.IntRange(20, 1_000_000),
    callback=shared.require_even,
    default=2000,
    show_default=True,
    metavar="N",
    help="How many matches to play. It must be even. The last fifth of them check the result.",
)
@shared.game_option
@shared.size_option
@shared.time_option
@shared.openings_option
@shared.run_options
def command(
    bot: str,
    ranges: tuple[str, ...],
    against: str | None,
    matches: int,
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
    """Find better parameters for a bot, and measure the gain.

    The search starts from the bot's current values. At the end, the best settings play new matches
    against the starting ones, to measure the gain.

    A parameter that you set in BOT's brackets stays fixed. If you also give it a range, the search
    starts from that value.

    \b
    Examples:
      arena tune ./my_bot.py c=0.1..3:log depth=1..6 prune=false..true
      arena tune 'mcts(iterations=100)' exploration=0.1..5:log --against greedy
    """
    from arena.cli.runner import new_folder, probe_bot, run_and_report
    from arena.tournament.run import Options
    from arena.tuning.settings import load_bots, read_ranges, with_search

    typed = read_ranges(ranges)
    folder, options = out or new_folder("tune"), Options(**flags)
    keys = {"games": [{"name": game, "size": size}], "time": time, "seed": seed, "sandbox": sandbox}
    config = load_bots(bot, against, keys | {"openings": openings})
    declared = probe_bot(config, config.entrants[0], bot, folder)
    config = with_search(config, declared, typed, matches)
    if against is not None:
        probe_bot(config, config.entrants[-1], against, folder)
    run_and_report(config, folder, options, form, named=bool(out))
