from dataclasses import replace
from math import isfinite

import numpy as np
import pytest

from arena.report.report import build_report
from arena.stats.duel import elo_difference
from arena.stats.fairness import expected_score
from arena.store.writer import write_store
from tests.leagues import league, match, score, sprt_of

SPRT = {"elo0": 0, "elo1": 200, "alpha": 0.05, "beta": 0.05}


@pytest.mark.parametrize(
    ("counts", "elo", "margin"),
    [
        ([96, 111, 136], 40.70, 30.43),
        ([34, 54, 63, 64, 75], 55.58, 27.65),
        ([332, 433, 498, 333, 334], -8.64, 10.33),
    ],
)
def test_elo_and_margin_are_those_of_fastchess(counts, elo, margin):
    assert elo_difference(counts)[:2] == pytest.approx((elo, margin), abs=0.006)


@pytest.mark.parametrize("pairs", [1, 2, 1000])
@pytest.mark.parametrize("place", [0, 2, 4])
def test_equal_pairs_give_a_finite_figure_and_a_margin(pairs, place):
    elo, margin, chance = elo_difference([pairs * (n == place) for n in range(5)])
    assert isfinite(elo) and isfinite(margin) and margin > 0
    assert np.sign(elo) == np.sign(chance - 0.5) == np.sign(place - 2)


def test_two_won_pairs_prove_nothing():
    assert elo_difference([0, 0, 0, 0, 2])[2] < 0.975


@pytest.mark.parametrize("pairs", [10, 50])
def test_the_margin_covers_the_true_difference(pairs):
    points = np.random.default_rng(2).binomial(2, expected_score(70), (1000, pairs))
    found = [elo_difference(np.bincount(2 * row, minlength=5).tolist()) for row in points]
    assert 0.90 <= np.mean([abs(elo - 70) < margin for elo, margin, _ in found]) <= 0.98


def duel_of(folder, matches, **settings):
    return build_report([league(folder, matches, **settings)]).duel


def test_the_margin_comes_from_pairs(tmp_path):
    black_always_wins = [match("new", "old"), match("old", "new")] * 50
    paired = duel_of(tmp_path / "paired", black_always_wins)
    unpaired = duel_of(tmp_path / "unpaired", [replace(m, pair=None) for m in black_always_wins])
    assert (paired.first, paired.wins, paired.losses) == ("new", 50, 50)
    assert (paired.pairs, unpaired.pairs) == ((0, 0, 50, 0, 0), ())
    assert paired.margin < unpaired.margin / 3


def test_repeated_pairs_score_but_do_not_narrow_the_margin(tmp_path):
    five = [record for move in "abcde" for record in score("new", "old", 2, moves=(move,))]
    once, often = duel_of(tmp_path / "once", five), duel_of(tmp_path / "often", five * 10)
    assert often.wins == 100 and often.margin
    assert (often.elo, often.margin, often.chance) == (once.elo, once.margin, once.chance)


def test_sprt_stops_at_the_deciding_pair(tmp_path):
    test = sprt_of(league(tmp_path, score("new", "old", 20, 80), sprt=SPRT))
    assert (test["verdict"], test["pairs"]) == ("H1", 8)


def test_sprt_waits_for_a_missing_match(tmp_path):
    league(tmp_path, score("new", "old", 40), sprt=SPRT)
    with write_store(tmp_path) as store:
        store.db.execute("DELETE FROM matches WHERE id = 7")
    test = sprt_of(tmp_path)
    assert (test["verdict"], test["pairs"]) == (None, 3)


@pytest.mark.parametrize(("wins", "scheduled"), [(16, 16), (14, 20_000)])
def test_a_decided_sprt_has_nothing_left_to_play(tmp_path, wins, scheduled):
    tested = league(tmp_path / "x", score("new", "old", wins), sprt=SPRT, name="duel")
    with write_store(tested) as store:
        store.db.execute("INSERT INTO pairs VALUES (10000, 1, 1, 1, 2, 0)")
    other = league(tmp_path / "y", score("new", "old", 2), name="duel")
    assert build_report([tested], game="swarm").summary.scheduled == scheduled
    merged = build_report([tested, other])
    assert (merged.summary.scheduled, merged.summary.verdict) == (scheduled + 2, ())
    assert merged.title == f"{tested} + {other}"
