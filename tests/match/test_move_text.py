import pytest

from arena import load_game
from arena.errors import InputError
from arena.match.move_text import read_moves
from tests.web.support import CAPTURE, TWO_OUTCOMES


@pytest.mark.parametrize(
    "text",
    [
        "c2 a1 c4 c3 c3",
        "C2, A1, C4, C3, C3.",
        "c2,a1,c4,c3,c3",
        "1. c2 a1 2. c4 c3 3. c3 Resign 1-0",
        "c2, a1, c4, c3, c3, timeout\n",
        "1. c2 a1 2. c4 c3 3. c3",
        "1.c2 1...a1 2.c4 2... c3 3.c3 *",
        "1) c2; 2) a1; 3) c4; 4) c3!; 5) c3",
        "1\tc2\ta1\r\n2\tc4\tc3\r\n3\tc3\r\n",
        '["c2", "a1", "c4", "c3", "c3"]',
        '[Black "a \\"b\\""]\n\n1. c2 {0.1 s} a1 2. c4 c3 3. c3 1-0',
    ],
)
def test_moves_are_read_however_they_are_pasted(text):
    assert read_moves(load_game("swarm"), text).history == tuple(CAPTURE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1. c2 a1 2. c4 c3 3. E1", r"move 5 \(black\), 'E1': a capture is compulsory: c3"),
        ("c2 z9", r"move 2 \(white\), 'z9': 'z9' is not a cell"),
        ("c2 c2", r"move 2 .* c2 is occupied"),
    ],
)
def test_a_wrong_move_is_named_with_its_number_and_rule(text, message):
    with pytest.raises(InputError, match=message):
        read_moves(load_game("swarm"), text)


def test_a_game_played_on_abstract_plays_implementation():
    pasted = """1. d2, e2  2. d3, c3  3. e2, e1  4. c4, d3  5. d1, c4  6. c2, c5  7. b2, c3
        8. c3, b4  9. a1, a3  10. d4, b2  11. e3, a2  12. d3, a1  13. c1, b2  14. a2, a2
        15. b1, b3  16. b2, d2  17. d2, d1  18. d3, a3  19. c2"""
    state = read_moves(load_game("swarm"), pasted)
    assert (state.position(), state.winner()) == ("aBA/aBAA/AABba/AAaa/bba w", "black")


def test_a_cell_with_several_outcomes_needs_its_flips():
    game, before = load_game("cilchefor", 5), " ".join(TWO_OUTCOMES)
    assert read_moves(game, f"{before} E4\N{MULTIPLICATION SIGN}E5").history[-1] == "e4xe5"
    with pytest.raises(InputError, match=r"move 7 .* 2 outcomes"):
        read_moves(game, f"{before} e4")


PGN = '[Event "cup"]\n[Game "swarm-3(pie=false)"]\n\n{c2 a1 c4\nc3 c3} 1-0\n\n'


def test_an_exported_match_is_read_from_its_comment():
    assert read_moves(load_game("swarm"), PGN).history == tuple(CAPTURE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PGN * 2, "holds 2 matches"),
        (PGN.replace("-3", "-4"), r"is of 'swarm-4\(pie=false\)', not of swarm-3"),
        (PGN.replace("false", "true"), r"is of 'swarm-3\(pie=true\)'"),
        ('[Event "cup"]', "PGN tags, but no moves"),
        ('[FEN "3/4/5/4/3 b"] c3', "starts from a position"),
    ],
)
def test_a_pgn_that_is_not_one_match_on_this_board_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read_moves(load_game("swarm"), text)
