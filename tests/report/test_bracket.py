import re
from dataclasses import replace
from itertools import combinations

import pytest
from rich.cells import cell_len

from arena.report.bracket import bracket_lines, lay_out
from arena.report.layout import as_text
from arena.report.plots import draw_plots
from arena.report.plotted import plotted
from arena.report.report import build_report
from arena.report.text import in_full
from arena.watch.text import fitted
from arena.watch.watcher import watching
from tests.formats.test_knockout import by_seed, cup, simulate
from tests.processes import play


@pytest.mark.parametrize("count", range(2, 34))
def test_boxes_do_not_overlap_and_each_line_leads_to_its_winner(count):
    bracket = simulate(count, lambda pair: 2 - by_seed(pair))[0].bracket()
    boxes = lay_out(bracket)
    assert len(boxes) == count - 1 + (count > 3)
    assert all(abs(a.y - b.y) >= 1 for a, b in combinations(boxes, 2) if a.column == b.column)
    at = {(box.column, box.y): box for box in boxes}
    leading = [box for box in boxes if box.to]
    assert len(leading) == count - 2
    for box in leading:
        [winner] = (slot.bot for slot in box.slots if slot.won)
        assert at[box.column + 1, box.to[0]].slots[box.to[1]].bot == winner
    stars = "\n".join(bracket_lines(bracket, 76)).count("*")
    assert stars == len(boxes)


@pytest.mark.parametrize("width", [40, 76, 200])
def test_long_names_fit_and_can_be_told_apart(width):
    names = [f"围棋_a_bot_with_a_very_long_name_{n}_and_more" for n in range(32)]
    format = simulate(0, lambda _: 2, bots={name: {} for name in names})[0]
    lines = bracket_lines(format.bracket(), width)
    assert max(map(cell_len, lines)) <= width
    assert len(set(re.findall(r"围\S+", "\n".join(lines)))) == 32


def test_five_bots_in_text():
    bracket = [replace(p, matches=(1, 2)) for p in simulate(5, by_seed)[0].bracket()]
    assert bracket_lines(bracket, 76) == [
        "Quarter-finals  Semi-finals     Final",
        "4 4      2 *┐   1 1      2 *┐",
        "5 5      0  ┴── 4 4      0  ┴── 1 1      2 *",
        "                             ┌─ 2 2      0",
        "                2 2      2 *┬┘",
        "                3 3      0  ┘",
        "",
        "                                Third place",
        "                                4 4      0",
        "                                3 3      2 *",
    ]


def test_every_view_draws_it_and_says_what_decided_rank(tmp_path):
    cup(tmp_path, "ab", games=[{"name": "swarm", "sizes": [3, 4]}])
    folder = play(tmp_path, workers=1).folder
    report = build_report([folder])
    text = " ".join(as_text(in_full(report)).split())
    overall, board = text.split("swarm-3: ")
    assert "Final 1 a" in overall and "Ranked by order of finish;" in overall
    assert "Vs next" not in overall and "Elo difference" not in overall
    assert "as the order of finish is for all boards together" in board and "Vs next" in board
    assert dict(draw_plots(plotted(report)))["bracket"].startswith(b"\x89PNG")
    with watching(folder) as watcher:
        assert "Final" in fitted(watcher.refresh(), 80, 24)
