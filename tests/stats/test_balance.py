from arena import Color, Game, load_game
from arena.match.record import End
from arena.report.report import build_report
from arena.stats.boards import AlikeMoves, FirstMove, Share, balance_of, pool_first_moves
from tests.samples import random_record, save_results


def test_first_moves_are_pooled_by_the_symmetries_that_a_game_gives():
    game = load_game("swarm", 3)
    firsts = [
        FirstMove("c3", 4, 0, Share(1, 4)),
        FirstMove("a1", 3, 1, Share(2, 3)),
        FirstMove("e3", 2, 2, Share(1, 1)),
        FirstMove("wait", 1, 0, Share(0, 1)),
    ]
    assert pool_first_moves(firsts, game.cells, game.symmetries()) == (
        AlikeMoves(("a1", "a3", "c1", "c5", "e1", "e3"), 5, 3, Share(3, 4)),
        AlikeMoves(("c3",), 4, 0, Share(1, 4)),
        AlikeMoves(("wait",), 1, 0, Share(0, 1)),
    )
    alone = pool_first_moves(firsts, game.cells, Game.symmetries(game))
    assert [group.moves for group in alone] == [(first.move,) for first in firsts]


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
