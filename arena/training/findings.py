"""What a training came to: its curve, and a check against `mcts` on matches that chose nothing."""

import shlex
import shutil
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path

from arena.atomic import write_atomically
from arena.config.reader import load_config
from arena.errors import ArenaError
from arena.formats.summary import Chart, Panel
from arena.players.program import FOLDER_BOT
from arena.report.report import build_report
from arena.stats.fairness import score_of
from arena.tournament.loop import RunObserver
from arena.tournament.run import Options, run
from arena.training.trainer import WORK, Learnt
from arena.wording import percent

CURVE = "curve.png"
RIVAL, TIME = "mcts", "30ms"
FEWEST, MOST, PER_MINUTE = 20, 100, 20  # matches of the check, which takes time too


@dataclass(frozen=True)
class FinalCheck:
    score: float
    low: float
    high: float
    matches: int

    def __str__(self) -> str:
        verdict = "This does not show that it is stronger than"
        if self.low > 0.5 or self.high < 0.5:
            verdict = f"It is {'stronger' if self.low > 0.5 else 'weaker'} than"
        return (
            f"Against {RIVAL}, both at {TIME} a move, it scored {percent(self.score)} in "
            f"{self.matches} matches (95% interval: {percent(self.low)} to {percent(self.high)}).\n"
            f"{verdict} {RIVAL}."
        )


def final_check(
    game: str, size: int | None, folder: Path, learnt: Learnt, workers: int, observer: RunObserver
) -> FinalCheck:
    matches = min(max(PER_MINUTE * learnt.seconds / 60, FEWEST), MOST)
    settings = {
        "name": "check",
        "games": [{"name": game, "size": size}],
        "bots": [{"name": "trained", "use": folder.absolute() / FOLDER_BOT}, RIVAL],
        "rounds": int(matches // 2),
        "time": TIME,
        "openings": 2,  # the trained bot would otherwise meet few different positions
        "seed": learnt.matches,
        "limits": {"grace": "10s"},  # in a slow game one step of a search takes longer than a move
    }
    shutil.rmtree(results := folder / WORK / "check", ignore_errors=True)
    run(load_config(settings, "train"), results, Options(workers=workers), observer)
    report = build_report([results])
    if report.overall.standings["forfeits"].any():
        raise ArenaError(
            f"{folder / FOLDER_BOT} is written, but its check has forfeits, and so says nothing of "
            f"its strength. To see them: arena matches {shlex.quote(str(results))}"
        )
    duel = report.duel
    assert duel
    score = score_of(duel.points, duel.matches)
    return FinalCheck(score.value, score.low, score.high, duel.matches)


def draw_curve(learnt: Learnt, folder: Path) -> None:
    from arena.report.plots import house_style, plot_panel

    curve = learnt.curve
    chart = Chart(
        title="Strength without search",
        x_title="Minutes of training",
        y_title="Elo over the untrained bot",
        x=[point.seconds / 60 for point in curve],
        y=[point.elo for point in curve],
        low=[point.elo - point.margin for point in curve],
        high=[point.elo + point.margin for point in curve],
    )
    panel = Panel(name="curve", title="learning curve", charts=[chart])
    with house_style([learnt.board]) as label:
        plot_panel(learnt.board, panel, label).savefig(picture := BytesIO(), format="png")
    write_atomically(folder / CURVE, picture.getvalue())
