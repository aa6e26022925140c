from io import BytesIO
from random import Random
from xml.etree import ElementTree

import pytest
from click import unstyle
from PIL import Image

from arena import Color, load_game
from arena.board.drawing import Label
from arena.board.frames import Kind, Mark, frames_of, last_frame
from arena.board.raster import png
from arena.match.record import End
from arena.replay.files import picture_of
from arena.replay.replay import replay_of
from arena.replay.text import board_text
from arena.wording import one_line, printable
from tests.samples import random_record
from tests.web.support import CAPTURE, RING, TWO_OUTCOMES

SWARM, CILCHEFOR = load_game("swarm"), load_game("cilchefor", 5)


@pytest.mark.parametrize("board", [("swarm(pie=true)", 3), ("swarm", 4), ("cilchefor", 6)])
@pytest.mark.parametrize("seed", range(3))
def test_every_frame_holds_the_states_stones_and_scoring_loops(board, seed):
    game, rng = load_game(*board), Random(seed)
    state = game.new_state()
    while not state.is_over():
        state.push("swap" if state.is_legal("swap") else state.random_move(rng))
    for frame in reversed(frames_of(game, state.history)):
        held = {c: (state.color_at(c), state.height_at(c)) for c in game.cells if state.color_at(c)}
        assert {cell: (s.color, s.number) for cell, s in frame.stones.items()} == held
        for color in Color if game.name == "cilchefor" else ():
            rings = [m.cells for m in frame.effects if m.kind is Kind.LOOP and m.color is color]
            assert len(set().union(*rings)) == int(state.score(color))
            assert all(r[n - 1] in game.neighbors(r[n]) for r in rings for n in range(len(r)))
        if state.history:
            state.pop()


def test_known_frames_are_reused_only_up_to_the_first_move_that_differs():
    known, moves = frames_of(SWARM, CAPTURE), ["c2", "a2", *CAPTURE[2:]]
    frames = frames_of(SWARM, moves, known)
    assert frames == frames_of(SWARM, moves)
    assert frames[1] is known[1]


def test_a_capture_shows_the_singletons_that_merged():
    frame = frames_of(SWARM, CAPTURE)[-1]
    assert frame.cells(Kind.MERGE) == ["c2", "c4"]
    assert "c1  .   *  [X2] *   .  c5" in unstyle(board_text(SWARM, frame))


def test_flips_are_numbered_in_the_order_played():
    frame = frames_of(CILCHEFOR, [*TWO_OUTCOMES, "e4xf4xd4"])[-1]
    flips = [(mark.cells, mark.number) for mark in frame.effects if mark.kind is Kind.FLIP]
    assert flips == [(("f4",), 1), (("d4",), 2)]
    assert frame.note() == "flips f4, d4"


def test_a_swap_marks_the_stone():
    assert frames_of(CILCHEFOR, ["e5", "swap"])[-1].effects == (
        Mark(Kind.PLAYED, ("e5",), Color.WHITE),
    )


def test_a_state_draws_itself_and_is_left_unchanged():
    state = CILCHEFOR.new_state()
    for move in RING:
        state.push(move)
    picture = ElementTree.fromstring(state._repr_svg_())
    assert len(picture.findall("{*}circle")) == len(RING)
    assert set(CILCHEFOR.cells) <= {text.text for text in picture.findall("{*}text")}
    assert state.history == tuple(RING)
    assert last_frame(state) == frames_of(CILCHEFOR, RING)[-1]


def test_a_state_from_a_position_text_draws_its_heights():
    picture = ElementTree.fromstring(SWARM.new_state(".../.F../..b../..../... w")._repr_svg_())
    assert len(picture.findall("{*}circle")) == 8
    assert "6" in [text.text for text in picture.findall("{*}text")]


def test_control_characters_are_spelled_out():
    assert printable("a\x1b[2J\r\x9b\u202e\ud800\r\n\tZoë 李") == (
        "a\\x1b[2J\\r\\x9b\\u202e\\ud800\n\tZoë 李"
    )
    assert one_line("two\nlines and more", 10) == "two lines…"


def test_a_picture_keeps_its_result_and_long_names_apart():
    record = random_record(1, "W" * 90, "李" * 90, end=End.CRASH, winner=Color.WHITE)
    picture = picture_of(replay := replay_of(record), last_frame(replay.state))
    texts = [shape.text for shape in picture.shapes if isinstance(shape, Label)]
    assert "White wins by forfeit: Black crashed" in texts
    image = Image.open(BytesIO(png(picture))).convert("L")
    between_the_names = image.crop((image.width // 2 - 4, 0, image.width // 2 + 4, 60))
    assert between_the_names.getextrema()[0] > 230


def test_names_in_another_script_are_told_apart_in_pixels(caplog):
    replays = [replay_of(random_record(1, name)) for name in "李王"]
    pictures = {png(picture_of(replay, frames_of(replay.game, [])[0])) for replay in replays}
    assert len(pictures) == 2
    assert not caplog.records
