import random
import subprocess
import sys
from math import log

import pytest

from arena.stats.fairness import expected_score
from arena.stats.sprt import Sprt, log_likelihood_ratio


@pytest.mark.parametrize(
    ("counts", "elo0", "elo1", "llr"),
    [
        ([223, 9863, 21279, 10037, 246], 0.5, 2.5, -3.07),
        ([871, 26175, 55983, 26678, 821], 0, 2, -4.98),
    ],
)
def test_the_ratio_is_that_of_fastchess(counts, elo0, elo1, llr):
    assert log_likelihood_ratio(counts, elo0, elo1) == pytest.approx(llr, rel=0.01)


def test_bounds():
    assert Sprt(0, 10, 0.05, 0.05).bounds == pytest.approx((-2.94, 2.94), abs=0.005)
    assert Sprt(0, 10, 0.01, 0.2).bounds == pytest.approx((log(0.2 / 0.99), log(80)))


def decide(test, next_pair):
    while test.verdict is None:
        test.add(next_pair())
    return test


@pytest.mark.parametrize(
    ("pair", "verdict", "pairs"), [(2, "H1", 104), (1, "H0", 101), (0, "H0", 101)]
)
def test_equal_pairs_decide_in_good_time_but_not_at_once(pair, verdict, pairs):
    test = decide(Sprt(0, 10, 0.05, 0.05), lambda: pair)
    assert (test.verdict, test.pairs) == (verdict, pairs)


def test_a_verdict_is_final():
    test = decide(Sprt(0, 200, 0.05, 0.05), lambda: 2)
    before = (test.pairs, test.llr)
    for _ in range(50):
        test.add(0)
    assert (test.pairs, test.llr, test.verdict) == (*before, "H1")


def test_absurd_hypotheses_still_decide():
    assert decide(Sprt(0, 1e9, 0.05, 0.05), lambda: 1).verdict == "H0"


@pytest.mark.parametrize(("elo", "wrong"), [(0, "H1"), (60, "H0")])
@pytest.mark.parametrize("black_bonus", [0, 0.3])
@pytest.mark.slow
def test_error_rates_are_near_alpha_and_beta(elo, wrong, black_bonus):
    rng, share = random.Random(3), expected_score(elo)

    def pair():
        return (rng.random() < share + black_bonus) + (rng.random() < share - black_bonus)

    verdicts = [decide(Sprt(0, 60, 0.05, 0.05), pair).verdict for _ in range(800)]
    print(f"error rate {verdicts.count(wrong) / 800:.3f}")
    assert 0.02 <= verdicts.count(wrong) / 800 <= 0.07


def test_it_imports_nothing_heavy():
    code = "import sys, arena.stats.sprt, arena.report; print({'numpy', 'pandas'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
