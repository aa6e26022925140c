"""The verdicts that follow from a judge's answers, early in a match where nothing is proven."""

from dataclasses import replace

import pytest

from arena import load_game
from arena.analysis import searches
from arena.analysis.searches import Judging
from arena.analysis.summary import accuracy_for
from arena.match.move_text import read_moves
from arena.replay.analysis import Answer, mark_for
from arena.replay.replay import Replay
from tests.analysis.matches import record_of


@pytest.fixture(autouse=True)
def little_effort(monkeypatch):
    monkeypatch.setattr(searches, "NATIVE_EFFORT", 200)
    monkeypatch.setattr(searches, "PYTHON_EFFORT", 200)


def judged(moves, first, deep=None, best="e2", opening=0, pie=False):
    """`first` and `deep` give Black's chance by the moves so far. Elsewhere it is even."""
    state = read_moves(load_game("swarm", 3, pie=pie), moves)
    judging = Judging(Replay(state, record=replace(record_of(state), opening=opening)), {})
    while wanted := judging.wanted():
        for search in wanted:
            position = judging.state_of(search)
            assert len(position.legal_moves()) > 1
            chances = first | (deep or {}) if search.deep else first
            move = best if position.is_legal(best) else position.legal_moves()[0]
            judging.answers[str(search)] = Answer(
                move, chances.get(" ".join(position.history), 0.5)
            )
    return judging.verdicts()


@pytest.mark.parametrize(
    ("loss", "mark"),
    [(0.049, None), (0.05, "inaccuracy"), (0.3 - 0.2, "mistake"), (0.15, "blunder")],
)
def test_the_marks_of_lichess(loss, mark):
    assert mark_for(loss) == mark


def test_the_accuracy_of_lichess():
    assert [round(accuracy_for(loss), 1) for loss in (0, 0.1, 0.5, 1)] == [100, 63.6, 8.5, 0]


def test_a_confirmed_drop_is_marked_from_the_movers_side():
    black, white = judged("c3 a1", {"c3": 0.38, "c3 a1": 0.7, "c3 e2": 0.38})
    assert (black.before, black.after, black.best, black.mark) == (0.5, 0.38, "e2", "mistake")
    assert (white.before, white.after, white.mark) == (0.62, 0.3, "blunder")
    assert not black.proven


def test_a_drop_that_a_longer_search_does_not_see_is_noise():
    (move,) = judged("c3", {"c3": 0.1}, deep={"c3": 0.48})
    assert (move.after, move.mark) == (0.48, None)


def test_a_move_is_blamed_only_for_being_worse_than_the_best():
    (move,) = judged("c3", {"c3": 0.1, "e2": 0.17})
    assert (move.before, move.after, move.mark) == (0.17, 0.1, "inaccuracy")
    (move,) = judged("c3", {"c3": 0.1, "e2": 0.05})
    assert (move.loss, move.mark) == (0, None)


def test_the_judges_own_move_and_an_opening_move_are_never_marked():
    assert judged("c3", {"c3": 0.1}, best="c3")[0].loss == 0
    assert judged("c3", {"c3": 0.1}, opening=1)[0].loss is None


@pytest.mark.parametrize("moves", ["c3 c4 b3 a1", "c3 c4 b3 a1 c4"])
def test_the_drop_belongs_to_the_move_that_allowed_a_forced_one(moves):
    verdicts = judged(moves, {"c3 c4 b3 a1 c4": 0.9})
    assert verdicts[3].mark == "blunder"
    for forced in verdicts[4:]:
        assert (forced.forced, forced.before, forced.after, forced.loss) == (True, 0.9, 0.9, None)


def test_a_loss_that_comes_into_sight_is_no_blunder_unless_there_was_hope():
    assert judged("c3", {"": 0.2, "e2": 0.2, "c3": 0})[0].mark is None
    assert judged("c3", {"": 0.4, "e2": 0.4, "c3": 0})[0].mark == "blunder"


def test_the_swap_is_a_move_like_any():
    chances = {"": 0.2, "c3": 0.2, "c3 swap": 0.2, "c3 a1": 0.8}
    swapped = judged("c3 swap", chances, pie=True)[1]
    assert (swapped.color, swapped.before, swapped.after, swapped.mark) == ("white", 0.8, 0.8, None)
    declined = judged("c3 a1", chances, best="swap", pie=True)[1]
    assert (declined.mark, declined.best) == ("blunder", "swap")


def test_no_chance_is_made_up_where_the_judge_gives_none():
    first, second = judged("c3 a1", {"c3": None, "c3 a1": 0.9})
    assert (first.after, first.loss, second.before, second.loss) == (None, None, None, None)
