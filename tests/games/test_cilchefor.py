import pytest

from arena import Color, IllegalMoveError, load_game

GAME = load_game("cilchefor", size=5)
RING = "d4 d5 e4 e6 f4 f5"


def board(black, white, rest="b - 0"):
    symbols = dict.fromkeys(black.split(), "x") | dict.fromkeys(white.split(), "o")
    rows = ["".join(symbols.get(c, ".") for c in GAME.cells if c[0] == row) for row in "ihgfedcba"]
    return GAME.new_state(f"{'/'.join(rows)} {rest}")


def moves_on(state, cell):
    return [move for move in state.legal_moves() if move.split("x")[0] == cell]


@pytest.mark.parametrize(
    ("black", "white", "cell", "moves"),
    [
        ("e4 f4", "", "e5", ""),
        ("e4 f4 e6", "", "e5", "e5"),
        (RING, "", "e5", ""),
        ("", "e5 e6", "e4", "e4"),
        ("e3", "f3", "e4", "e4"),
        ("e2 e3", "e5 e6 e7", "e4", "e4xe5xe6"),
        ("d3 f3 g2", "e5 e6 e7 e8", "e4", "e4xe5xe6xe7"),
        ("e2 e3", "d5 e5 f5 g5", "e4", "e4xe5xd5xf5"),
        ("e3", "d4 e5 f4", "e4", "e4xd4xf4 e4xe5"),
        ("e2", RING, "e3", "e3"),
        ("e2", "d4 d5 d6 d7 e4 e6 e8 f4 f5 f6 f7", "e3", "e3xe4"),
        ("c3", "a2 a3 a4 b2 b4 b5 c2 c4 c5 d3 d4", "b3", "b3"),
    ],
)
def test_worked_examples(black, white, cell, moves):
    assert moves_on(board(black, white), cell) == moves.split()


@pytest.mark.parametrize(
    ("black", "white", "move", "rule"),
    [
        ("e4 f4", "", "e5", "e5 would make a triangle with e4 and f4"),
        ("e4", "e5", "e5", "e5 is occupied"),
        ("e3", "f3", "e4xf3", "f3 cannot flip: it would make a triangle"),
        ("e2 e3", "e5 e6 e7", "e4xe5xe6xe7", "e7 cannot flip: that takes a path of 4 stones"),
        ("e2 e3", "e5 e6 e7", "e4xe5", "flipping is compulsory: after e4xe5, e6 can flip"),
        ("e2 e3", "e5 e6 e7", "e4xe6xe5", "e6 cannot flip: it touches neither"),
        ("e2 e3", "", "e4xe5", "e5 cannot flip: it holds no enemy stone"),
        ("e2", RING, "e3xe4", "last loop"),
        ("e2", "", "pass", "only with nowhere to place"),
        ("e2", "e5", "swap", "only as the second move"),
    ],
)
def test_an_illegal_move_names_its_rule(black, white, move, rule):
    with pytest.raises(IllegalMoveError, match=rule):
        board(black, white).push(move)


def test_every_valid_spelling_is_the_same_move():
    state = board("e2 e3", "d5 e5 f5 g5")
    assert state.child("e4xe5xf5xd5").position() == state.child("e4xe5xd5xf5").position()


def test_parse_move_completes_a_bare_cell_only_if_it_has_one_outcome():
    assert board("e2 e3", "e5 e6 e7").parse_move(" E4 ") == "e4xe5xe6"
    with pytest.raises(IllegalMoveError, match="e4 has 2 outcomes; choose one: e4xd4xf4, e4xe5"):
        board("e3", "d4 e5 f4").parse_move("e4")


def test_loops_score_each_stone_once_and_hold_no_friend():
    wide = "c3 c4 c5 d3 d6 e3 e7 f3 f6 g3 g4 g5"
    assert board(wide, "e5").score(Color.BLACK) == 12
    assert board(wide + " e5", "").score(Color.BLACK) == 0
    assert board("", "d4 d5 d6 d7 e4 e6 e8 f4 f5 f6 f7").score(Color.WHITE) == 11
    assert board("a1 a3 b2 b3", "").score(Color.BLACK) == 0


def test_forced_passes_end_the_game_and_the_first_is_worth_half_a_point():
    state = board(" ".join(GAME.cells[:30]), " ".join(GAME.cells[30:]), "w - 0")
    assert state.legal_moves() == ["pass"]
    state.push("pass")
    assert (state.score(Color.WHITE), state.is_over()) == (0.5, False)
    state.push("pass")
    assert (state.legal_moves(), state.winner()) == ([], Color.WHITE)


def test_passes_without_a_first_passer_are_refused():
    with pytest.raises(ValueError, match="no first passer"):
        board("", "", "b - 1")


def test_the_swap_needs_that_nobody_has_passed():
    assert board("e5", "", "w - 0").child("swap").color_at("e5") is Color.WHITE
    assert "swap" not in board("e5", "", "w w 0").legal_moves()
