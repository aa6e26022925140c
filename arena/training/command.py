"""`arena train`."""

import json
import os
import shlex
from dataclasses import asdict
from math import ceil
from pathlib import Path

import click

from arena.cli import options as shared
from arena.wording import counted, duration, printable


@click.command("train")
@click.argument("game", shell_complete=shared.complete_game)
@shared.size_option
@click.option(
    "--minutes",
    type=click.FloatRange(0, 100_000, min_open=True),
    default=10,
    show_default=True,
    metavar="M",
    help="How long to learn, counting what DIR has learnt already.",
)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder for the bot.",
)
@shared.workers_option
@shared.format_option
def command(
    game: str, size: int | None, minutes: float, out: Path, workers: int | None, form: str
) -> None:
    """Learn a game by self-play, and write a bot that plays it.

    The bot is DIR/bot.py. At the end it is checked against mcts. You can stop at any time, and the
    same command goes on from there. To learn more later, raise --minutes.

    \b
    Example:
      arena train ./trio.py --size 4 --minutes 5 --out trio-bot
    """
    from arena.players.program import FOLDER_BOT, thread_limits

    if not minutes > 0:
        raise click.BadParameter("must be a number", param_hint="--minutes")
    os.environ.update(thread_limits(os.environ))  # before NumPy loads: each core has a process
    from arena.cli.progress import Display, Meter
    from arena.execution.local import available_cores
    from arena.games import load_game
    from arena.games.faults import rules_blamed
    from arena.store.lock import locked
    from arena.training.findings import CURVE, draw_curve, final_check
    from arena.training.trainer import Trainer

    board, seconds, workers = load_game(game, size), 60 * minutes, workers or available_cores()
    with locked(out):
        with rules_blamed([board]):
            trainer = Trainer(board, out)
        learnt, before = trainer.learnt, trainer.learnt.seconds
        with Meter() as meter:
            left = duration(max(seconds - before, 0), rough=True)
            again = f", after {counted(learnt.matches, 'match')} before" if before else ""
            meter.begin(f"Learning {board} for {left}{again}", ceil(seconds))
            try:
                shown = len(learnt.curve)
                for _ in trainer.train(seconds, workers):
                    so_far = f"{duration(learnt.seconds, rough=True)}, {learnt.matches:,} matches"
                    if len(learnt.curve) > shown:
                        shown, point = len(learnt.curve), learnt.curve[-1]
                        meter.note(f"{so_far}: {point.elo:+.0f} +/- {point.margin:.0f} Elo")
                    meter.show(learnt.seconds, so_far, interval=max(120, seconds / 5))
            except KeyboardInterrupt:
                raise KeyboardInterrupt("To go on, run the same command again.") from None
        draw_curve(learnt, out)
        with Display("check") as display:
            check = final_check(game, size, out, learnt, workers, display)
    spec = os.path.join(".", out / FOLDER_BOT)  # noqa: PTH118 (a Path would drop the dot)
    if form == "json":
        curve = [asdict(point) for point in learnt.curve]
        facts = {"board": learnt.board, "seconds": learnt.seconds, "matches": learnt.matches}
        click.echo(json.dumps({"spec": spec, **facts, "curve": curve, "check": asdict(check)}))
    else:
        where = f"The bot is {shlex.quote(spec)}, and its learning curve is {out / CURVE}"
        click.echo(printable(f"{check}\n{where}"))
