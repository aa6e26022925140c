from arena.stats.standings import opponents_points

POINTS = [3, 1.5, 0, 2]  # the last bot has had only a bye
BOTS, OPPONENTS = [0, 1, 0, 1, 1, 2], [1, 0, 1, 0, 2, 1]


def test_buchholz_counts_an_opponent_once_for_each_pairing():
    assert opponents_points(POINTS, BOTS, OPPONENTS, 1).tolist() == [3, 6, 1.5, 0]


def test_before_the_first_round_all_are_level():
    assert opponents_points([0, 0], [], [], 1).tolist() == [0, 0]


def test_sonneborn_berger_weighs_opponents_by_the_score_against_them():
    scored = [1, 0, 0.5, 0.5, 1, 0]
    assert opponents_points(POINTS, BOTS, OPPONENTS, scored).tolist() == [2.25, 1.5, 0, 0]
