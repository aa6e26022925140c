from pathlib import Path
from typing import Any

import click

from arena.cli import options as shared


@click.command("duel")
@click.argument("bots", metavar="BOT BOT", nargs=2, shell_complete=shared.complete_bot)
@shared.game_option
@shared.size_option
@click.option(
    "--matches",
    type=click.IntRange(2),
    callback=shared.require_even,
    metavar="N",
    help="How many matches to play. It must be even.  [default: 100; with --sprt, at most 20000]",
)
@shared.time_option
@click.option(
    "--sprt",
    type=(float, float),
    metavar="ELO0 ELO1",
    help="Stop as soon as it is clear whether the first bot's lead is nearer to ELO0 or to ELO1.",
)
@click.option(
    "--openings",
    default="auto",
    show_default=True,
    metavar="O",
    help="How matches begin: auto, none, a number of random moves, or a file with one opening on"
    " each line.",
)
@shared.run_options
def command(
    bots: tuple[str, str],
    game: str,
    size: int | None,
    matches: int | None,
    time: str,
    sprt: tuple[float, float] | None,
    openings: str,
    seed: int,
    out: Path | None,
    sandbox: bool | None,
    form: str,
    **flags: Any,
) -> None:
    """Find out which of two bots is stronger.

    A BOT is a registered name, package.module:Class, a .py file, or cmd:./engine.

    \b
    Examples:
      arena duel ./my_bot.py 'mcts(iterations=200)'
      arena duel new.py old.py --game cilchefor --size 5 --sprt 0 30
    """
    from arena.cli.runner import new_folder, run_and_report
    from arena.config.reader import load_config
    from arena.players.secrets import masked_spec
    from arena.tournament.run import Options
    from arena.wording import MAX_NAME

    first, second = (masked_spec(spec).strip()[-(MAX_NAME - 2) :] for spec in bots)
    names = (first, f"{second}#2" if first == second else second)
    folder = out or new_folder("duel")
    settings: dict[str, Any] = {
        "name": "duel",
        "games": [{"name": game, "size": size}],
        "bots": [{"name": name, "use": spec} for name, spec in zip(names, bots, strict=True)],
        "rounds": matches // 2 if matches else None if sprt else 50,
        "time": time,
        "openings": openings,
        "seed": seed,
        "sandbox": sandbox,
        "sprt": sprt and {"elo0": sprt[0], "elo1": sprt[1]},
    }
    run_and_report(load_config(settings, "duel"), folder, Options(**flags), form, named=bool(out))
