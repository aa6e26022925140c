"""The figures and the map of docs/swarm-and-cilchefor.md.

`python benchmarks/balance.py [FOLDER]` plays every file in tournaments/balance/ into FOLDER, or
results/, which takes over an hour on two cores. It goes on from what is already there.
"""

import subprocess
import sys
from pathlib import Path

import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import RegularPolygon

from arena import load_game
from arena.balance.settings import alike_first_moves
from arena.report.report import build_report
from arena.stats.fairness import Interval, score_of

ROOT = Path(__file__).absolute().parents[1]
FEWEST = 30  # matches, for a first move to get a score
SHADES = 0.25, 0.75  # the scores at the ends of the map's colours


def played(study: Path, results: Path) -> pd.DataFrame:
    folder = results / study.stem
    command = [sys.executable, "-m", "arena", "run", study, "--out", folder]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    matches = build_report([folder]).matches
    assert (matches["end"] == "rules").all(), f"{study} has forfeits"
    assert not matches.duplicated(["board", "digest"]).any(), f"{study} has repeats"
    return matches.astype({"board": str})


def black_score(matches: pd.DataFrame, among: int = 1) -> Interval:
    return score_of(float((matches["winner"] == "black").sum()), len(matches), among)


def first_move_scores(board: str, matches: pd.DataFrame) -> dict[tuple[str, ...], Interval]:
    """Without the swap, and best first. The intervals of one board hold together."""
    unswapped = matches[~matches["swapped"]]
    groups = {
        tuple(alike): own
        for alike in alike_first_moves(load_game(board))
        if len(own := unswapped[unswapped["first_move"].isin(alike)]) >= FEWEST
    }
    scores = {alike: black_score(own, len(groups)) for alike, own in groups.items()}
    for alike in sorted(scores, key=lambda alike: -scores[alike].value):
        print(f"    {alike[0]:4} {written(scores[alike])} in {len(groups[alike]):,}")
    return scores


def written(score: Interval) -> str:
    return f"{score.value:.1%} ({100 * score.low:.1f} to {100 * score.high:.1f})"


def draw_maps(maps: dict[str, dict[tuple[str, ...], Interval]], path: Path) -> None:
    figure = Figure(figsize=(9, 8.4), layout="constrained")
    figure.suptitle("How often Black wins, in %, after a first move that is not swapped", size=14)
    figure.supxlabel("Blue favours Black, and red White. A grey cell was too seldom played.")
    for axes, (board, scores) in zip(figure.subplots(2, 2).flat, maps.items(), strict=True):
        game = load_game(board)
        of_cell = {cell: score.value for alike, score in scores.items() for cell in alike}
        for cell in game.cells:
            place, colour = game.coordinates(cell), "0.93"
            if cell in of_cell:
                shade = (of_cell[cell] - SHADES[0]) / (SHADES[1] - SHADES[0])
                colour = colormaps["RdBu"](0.15 + 0.7 * min(1, max(0, shade)))
                text = f"{100 * of_cell[cell]:.0f}"
                axes.text(*place, text, ha="center", va="center", size=54 / game.size)
            axes.add_patch(RegularPolygon(place, 6, radius=3**-0.5, fc=colour, ec="0.5", lw=0.5))
        axes.set(title=f"{game.name.title()} {game.size}", aspect="equal")
        axes.autoscale_view()
        axes.set_axis_off()
    figure.savefig(path, dpi=90)


def main(results: Path) -> None:
    maps = {}
    for study in sorted(ROOT.glob("tournaments/balance/*.yaml")):
        print(study.stem)
        for board, own in played(study, results).groupby("board"):
            rest = f"{own['swapped'].mean():.1%} swapped, {own['length'].mean():.0f} moves"
            print(f"  {board:24} {written(black_score(own))} in {len(own):,}; {rest}", flush=True)
            if study.stem.startswith("first-"):  # forced moves come first, and are preferred
                scores = first_move_scores(board, own)
                maps.setdefault(board.partition("(")[0], scores)
    in_order = {board: maps[board] for board in sorted(maps, key=lambda b: (b[0] != "s", b))}
    draw_maps(in_order, ROOT / "docs/images/first-moves.png")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "results"))
