import pytest
from scipy.stats import binomtest

from arena import Color, load_game
from arena.match.record import End
from arena.stats.balance import FirstMove, Share, balance_of
from arena.stats.report import build_report
from tests.samples import random_record, save_results


@pytest.mark.parametrize(("wins", "decided"), [(0, 1), (7, 10), (50, 50), (4_900, 10_000)])
def test_the_interval_is_wilsons(wins, decided):
    expected = binomtest(wins, decided).proportion_ci(method="wilson")
    assert Share(wins, decided).interval == pytest.approx(tuple(expected), abs=1e-4)


def test_openings_forfeits_and_repeats_are_left_out_where_they_mislead(tmp_path):
    played = [
        ("e5 swap a1", Color.WHITE, {}),
        ("e5 swap a2", Color.BLACK, {}),
        ("e5 swap a2", Color.BLACK, {}),  # a repeat
        ("e5 a1 a3", Color.BLACK, {}),
        ("a1 a2 a3", None, {}),
        ("b1 swap a1 a2", Color.BLACK, {"opening": 1}),
        ("c1 swap", Color.BLACK, {"end": End.CRASH}),
    ]
    game = load_game("cilchefor", 5)
    scores = {Color.BLACK: (6, 0.5), Color.WHITE: (0, 0.5), None: (0, 0)}
    records = [
        random_record(
            id,
            game=game,
            moves=tuple(moves.split()),
            winner=winner,
            score=dict(zip(Color, scores[winner], strict=True)),
            **more,
        )
        for id, (moves, winner, more) in enumerate(played, 1)
    ]
    balance = balance_of(build_report([save_results(tmp_path / "r", records)]).matches)
    counts = (balance.from_start, balance.from_openings, balance.forfeits, balance.repeats)
    assert counts == (4, 1, 1, 1)
    assert balance.black == Share(2, 3)
    assert (balance.swapped, balance.white_after_swap) == (2, Share(1, 2))
    assert balance.white_without_swap == Share(0, 1)
    assert balance.first_moves == (
        FirstMove("e5", 3, 2, Share(2, 3)),
        FirstMove("a1", 1, 0, Share(0, 0)),
    )
    assert balance.lengths == {3: 4, 4: 1}
    assert balance.margins == {-0.5: 1, 0: 1, 5.5: 3}
