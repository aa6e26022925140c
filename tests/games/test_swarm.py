import pytest

from arena import Color, IllegalMoveError, load_game


def at(position, **options):
    return load_game("swarm", **options).new_state(position)


def test_board_order_and_neighbors():
    game = load_game("swarm")
    assert game.cells[:5] == ("a1", "a2", "a3", "b1", "b2")
    assert game.neighbors("c3") == ("b2", "b3", "c2", "c4", "d2", "d3")
    assert game.neighbors("a1") == ("a2", "b1", "b2")


def test_a_capture_is_compulsory_and_merges_the_attackers():
    state = at(".../.A../.Aa../..../... b")
    assert state.legal_moves() == ["c3"]
    state.push("c3")
    assert state.position() == ".../..../..B../..../... w"
    assert (state.color_at("c3"), state.height_at("c3")) == (Color.BLACK, 2)
    assert (state.color_at("c2"), state.height_at("c2")) == (None, 0)


@pytest.mark.parametrize(
    ("position", "move", "rule"),
    [
        (".../.A../.Aa../..../... b", "a1", "a capture is compulsory: c3"),
        (
            ".../.AA./.Aa../A.../aA. b",
            "a1",
            "the capture with the most attackers is compulsory: c3",
        ),
        (".../.A../.Ab../..../... b", "c3", "a capture takes 3 attackers"),
        (".../.B../.Aa../..../... b", "c3", "a capture takes 2 attackers"),
        (".../.A../...../..../... b", "d2", "d2 is occupied"),
        (".../..../...../..../... b", "a4", "'a4' is not a cell of swarm-3"),
        (".../..../...../..../... b", "pass", "no pass"),
        (".../.A../...../..../... w", "swap", "pie rule, which is off"),
        ("AAA/AAAA/AAAAA/bbbb/bbb w", "a1", "the game is over"),
    ],
)
def test_an_illegal_move_names_its_rule_and_changes_nothing(position, move, rule):
    state = at(position)
    with pytest.raises(IllegalMoveError, match=rule):
        state.push(move)
    assert (state.position(), state.history) == (position, ())


def test_a_full_board_goes_on_while_the_mover_can_capture():
    assert at("AAA/AAAA/AAAAA/bbab/bbb b").legal_moves() == ["b3"]


def test_groups_count_stacks_and_ties_go_to_the_next_group():
    state = at("FFF/ffff/BBBBB/cccc/ddC w")
    assert (state.score(Color.BLACK), state.score(Color.WHITE)) == ((5, 3, 1), (6, 4))
    assert state.winner() is Color.WHITE
    tied = at("ddd/BBBB/ccccc/BBBB/Bdd w")
    assert (tied.score(Color.BLACK), tied.score(Color.WHITE)) == ((5, 4), (5, 3, 2))
    assert tied.winner() is Color.BLACK


def test_the_swap_turns_the_stone_and_is_offered_once():
    state = load_game("swarm", pie=True).new_state()
    state.push("c3")
    assert state.legal_moves()[-1] == "swap"
    state.push("swap")
    assert state.position() == ".../..../..a../..../... b"
    assert "swap" not in state.legal_moves() + state.child("a1").legal_moves()
    assert "swap" not in at(".../..../..B../..../... w", pie=True).legal_moves()


@pytest.mark.parametrize(
    "text", ["", ".../..../...../.... b", ".../..../..G../..../... b", ".../..../...../..../... x"]
)
def test_a_malformed_position_is_refused(text):
    with pytest.raises(ValueError, match="is not a position of swarm-3"):
        at(text)
