from math import inf

import pandas as pd
import pytest

from arena.balance.findings import fields_of, measure
from arena.balance.settings import Level, Start, Study
from arena.balance.verdict import verdict
from arena.stats.fairness import elo_of, score_of


def test_the_interval_is_wilsons():
    found = score_of(81, 263)
    assert (found.low, found.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    odd = score_of(81.5, 263)
    assert (odd.low, odd.high) == (found.low, score_of(82, 263).high)


def test_a_sweep_has_a_finite_elo_and_no_upper_bound():
    elo = elo_of(score_of(50, 50), 50)
    assert 0 < elo.low < elo.value < elo.high == inf


def series(black, white, wins, losses, draws=0, **columns):
    row = {"board": "g", "black": black, "white": white, "end": "rules", "length": 9, "opening": 0}
    row |= {"swapped": False, "repeat": False, "group": None, **columns}
    winners = ["black"] * wins + ["white"] * losses + [None] * draws
    return [row | {"winner": winner} for winner in winners]


def studied(rows, levels="a", moves=1, swap=False):
    start = Start([[f"m{at}"] for at in range(moves)], swap, {})
    study = Study(tuple(Level(name, name) for name in levels), 100, {"g": start})
    findings = measure(study, pd.DataFrame(rows).assign(digest=range(len(rows))))
    return " ".join(verdict(study, findings)), fields_of(findings)


def self_play(*results):
    return studied(series("a", "a'", *results))[0]


def test_no_advantage_shown_is_not_called_fair():
    text = self_play(55, 45)
    assert "No advantage is shown" in text and "up to 15 points is not ruled out" in text
    assert "within 3 points of even" in self_play(1000, 1000)
    assert "It drew 90%" in self_play(5, 5, 90)


def test_repeats_move_no_figure():
    def played(wins, losses, **columns):
        pairs = [("b", "b'", None), ("b", "a", None), ("b", "b'", 0), ("b", "b'", 1)]
        return [r for *bots, at in pairs for r in series(*bots, wins, losses, group=at, **columns)]

    once = played(10, 10)
    text, fields = studied(once, "ab", 2, swap=True)
    again, more = studied(once + played(19, 0, repeat=True, swapped=True), "ab", 2, swap=True)
    for row in (more["levels"][-1], *more["first_moves"]):
        row["matches"] -= 19
    assert (again, more) == (text, fields) and "Black scores 50% (29% to 71%)" in text


def test_one_lucky_move_among_many_is_not_named():
    def text(moves):
        even = [row for at in range(1, moves) for row in series("a", "a'", 20, 20, group=at)]
        return studied(series("a", "a'", 28, 12, group=0) + even, moves=moves)[0]

    assert "favour Black: m0" in text(2)
    assert "No first move is shown to favour" in text(31)


def test_the_swap_quotes_the_rows_of_the_first_moves():
    rows = series("a", "a'", 30, 10, group=0) + series("a", "a'", 18, 22, group=1, swapped=True)
    text, fields = studied(rows, moves=2, swap=True)
    [swap], (best, even) = fields["swap"], fields["first_moves"]
    assert swap["without"] == {key: best[key] for key in ("moves", "black", "low", "high")}
    assert (even["black"], swap["moves"], swap["high"]) == (0.55, ["m1"], 0.5)
    assert (swap["black"], swap["low"]) == pytest.approx((0.45, 1 - even["high"]))
    assert "The swap is needed" in text and "is 75% (57% to 87%), after m0" in text


def test_steps_that_agree_are_pooled():
    steps = [row for high, low in ("ba", "cb", "dc", "ed") for row in series(high, low, 31, 19)]
    text, fields = studied(steps + series("f", "e", 0, 50), "abcdef")
    assert all(row["elo_low"] < 0 for row in fields["levels"][1:-1])
    assert "Skill counts: over 4 other steps, the higher level scores 62% (55% to 69%)" in text
    assert "Weaker than the level below: f." in text and fields["skill"]["g"]["score"] == 0.62
    mixed = series("b", "a", 31, 19) + series("c", "b", 19, 31)
    assert "do not show that skill counts: over 2 steps" in studied(mixed, "abc")[0]
