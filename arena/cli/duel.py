from pathlib import Path
from typing import Any

import click

from arena.cli.completion import complete_bot, complete_game
from arena.cli.run import workers_option


@click.command("duel")
@click.argument("bots", metavar="BOT BOT", nargs=2, shell_complete=complete_bot)
@click.option(
    "--game",
    default="swarm",
    show_default=True,
    metavar="G",
    shell_complete=complete_game,
    help="The game.",
)
@click.option("--size", type=int, metavar="N", help="The board size.  [default: the game's]")
@click.option(
    "--matches",
    type=click.IntRange(2),
    metavar="N",
    help="An even number.  [default: 100; with --sprt, at most 20000]",
)
@click.option("--time", default="50ms", show_default=True, metavar="T", help="Or a bank: 5s+50ms.")
@click.option(
    "--sprt",
    type=(float, float),
    metavar="ELO0 ELO1",
    help="Stop once it is clear which is nearer the first bot's lead.",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The results folder; an existing one is resumed.  [default: a new one]",
)
@workers_option
@click.option("--fresh", is_flag=True, help="Move the old results in DIR aside and start again.")
@click.option("--allow-changed", is_flag=True, help="Resume although a bot's code has changed.")
def command(
    bots: tuple[str, str],
    game: str,
    size: int | None,
    matches: int | None,
    time: str,
    sprt: tuple[float, float] | None,
    out: Path | None,
    **flags: Any,
) -> None:
    """Find out which of two bots is stronger.

    A BOT is a registered name, package.module:Class, a .py file, or cmd:./engine.

    \b
    Examples:
      arena duel ./my_bot.py 'mcts(iterations=200)'
      arena duel new.py old.py --game cilchefor --size 5 --sprt 0 30
    """
    import shlex

    from arena.cli.running import run_and_report
    from arena.names import MAX_NAME
    from arena.tournament.loading import load_config
    from arena.tournament.run import Options

    if matches and matches % 2:
        raise click.BadParameter("must be even, so that colours balance", param_hint="--matches")
    first, second = (spec.strip()[-(MAX_NAME - 2) :] for spec in bots)
    names = (first, f"{second}#2" if first == second else second)
    folder = out or new_folder()
    settings: dict[str, Any] = {
        "name": "duel",
        "games": [{"name": game, "size": size}],
        "bots": [{"name": name, "use": spec} for name, spec in zip(names, bots, strict=True)],
        "rounds": matches // 2 if matches else None if sprt else 50,
        "time": time,
        "sprt": sprt and {"elo0": sprt[0], "elo1": sprt[1]},
    }
    options = Options(**flags)
    changes = [] if out else [f"with --out {shlex.quote(str(folder))}"]
    changes += ["without --fresh"] if options.fresh else []
    again = f"run the same command {' and '.join(changes) or 'again'}"
    run_and_report(load_config(settings, "duel"), folder, options, again)


def new_folder() -> Path:
    from itertools import count

    folders = (Path("results", f"duel-{number}") for number in count(1))
    return next(folder for folder in folders if not folder.exists())
