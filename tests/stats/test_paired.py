from math import log10

import numpy as np
import pytest
from scipy.special import expit

from arena.ladder.matchmaker import Matchmaker
from arena.report.report import build_report
from arena.stats.ratings.batch import ELO
from arena.stats.ratings.paired import Cycle, Meetings, cycles, rate, unbounded
from tests.leagues import league, score


def meetings(bots, scores):
    """`scores` has, for two bots, how many pairs gave the first 0, 1 and 2 points."""
    rows = [
        (*two, points, 2)
        for two, counts in scores.items()
        for points, count in enumerate(counts)
        for _ in range(count)
    ]
    return Meetings.of(bots, *map(np.array, zip(*rows, strict=True)))


def test_two_bots_get_the_textbook_gap_and_the_margin_of_their_pairs():
    gap = rate(meetings(2, {(0, 1): (90, 420, 490)})).gap(0, 1)
    assert gap.elo == pytest.approx(400 * log10(1400.5 / 600.5))
    assert gap.margin == pytest.approx(1.96 * ELO / (2000 * 0.21) ** 0.5, rel=0.01)
    # The same score, from pairs that scatter half as much and twice as much.
    for counts, variance in (((0, 600, 400), 0.24), ((300, 0, 700), 0.84)):
        other = rate(meetings(2, {(0, 1): counts})).gap(0, 1)
        assert other.margin / gap.margin == pytest.approx((variance / 0.42) ** 0.5, rel=0.01)


def test_a_long_chain_is_not_shrunk_and_its_errors_add_up():
    ratings = rate(meetings(60, {(n + 1, n): (9, 42, 49) for n in range(59)}))
    step, whole = ratings.gap(1, 0), ratings.gap(59, 0)
    assert (whole.elo, whole.margin) == pytest.approx((59 * step.elo, 59**0.5 * step.margin))


def test_sweeps_are_finite_and_named_and_strangers_have_no_gap():
    met = meetings(5, {(0, 1): (5, 5, 5), (2, 1): (0, 0, 50), (3, 4): (1, 1, 1)})
    assert rate(met).gap(2, 1).elo == pytest.approx(400 * log10(100.5 / 0.5))
    assert rate(met).gap(3, 0) is None
    assert unbounded(met, 0) == [2]


@pytest.mark.parametrize("counts", [(0, 0, 1), (0, 0, 2), (0, 30, 1), (20, 50, 30)])
def test_thin_evidence_is_not_clear(counts):
    assert not rate(meetings(2, {(0, 1): counts})).gap(0, 1).is_clear


def test_repeated_pairs_add_nothing(tmp_path):
    once = score("a", "b", 2, 2, moves=("same",))[:2]
    matches = build_report([league(tmp_path, once * 20 + score("a", "b", 0, 4))]).matches
    assert Meetings.in_frame(matches, ["b", "a"]).points.tolist() == [[0, 4], [2, 0]]


def test_the_advised_matches_bring_the_gap_to_2_8_standard_errors():
    more = rate(meetings(2, {(0, 1): (20, 50, 30)})).matches_to_tell(0, 1)
    times = 1 + more / 200
    gap = rate(meetings(2, {(0, 1): [round(n * times) for n in (20, 50, 30)]})).gap(0, 1)
    assert gap.elo / gap.margin * 1.96 == pytest.approx(2.8, rel=0.03)


def test_a_cycle_needs_more_than_chance_and_more_than_an_order():
    win, narrow = (2, 10, 18), (6, 15, 9)
    assert list(cycles(meetings(3, {(1, 0): win, (2, 1): win, (0, 2): win}))) == [Cycle(2, 1, 0)]
    assert not list(cycles(meetings(3, {(1, 0): narrow, (2, 1): narrow, (0, 2): narrow})))
    assert not list(cycles(meetings(3, {(0, 1): win, (2, 1): win, (0, 2): win})))


def test_a_short_sweep_is_not_taken_for_a_level_score():
    assert not list(
        cycles(meetings(3, {(1, 0): (0, 1, 99), (2, 1): (0, 1, 99), (2, 0): (0, 0, 1)}))
    )


def test_matches_go_to_the_doubtful_pair_and_checks_to_a_surprise():
    elo = np.array([0, 400, 410, 900.0])
    matches = 40 * (1 - np.identity(4))
    points = matches * expit((elo[:, None] - elo) / ELO)
    matches[1, 2] = matches[2, 1] = 4
    points[1, 2] = points[2, 1] = 2

    def matchmaker():
        made = Matchmaker(matches, points, 0 * matches, [None, 0, 1, 2], range(4))
        made.aim_at_order()
        return made

    assert set(vars(matchmaker().most_telling(2)).values()) == {1, 2}
    points[0, 3], points[3, 0] = 25, 15
    assert set(vars(matchmaker().check(2, 0)).values()) == {0, 3}
