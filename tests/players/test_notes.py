import subprocess
from functools import reduce
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena import Clock, load_bot, load_game
from arena.players.lookup import find_bot, locate
from arena.players.notes import MAX_TEXT, InfoLines, Note, read_note, take_note, write_info
from arena.players.process.cache import ProcessCache
from arena.players.process.client import UgiClient
from arena.players.process.pipes import MOVES_PRINTED, NO_ROOM, Output
from arena.players.time_control import TimeControl
from arena_bots.alphabeta import AlphaBeta
from arena_bots.champion import Champion
from arena_bots.mcts import MCTS
from tests.conftest import ARENA
from tests.games.test_native import needs_native
from tests.processes import UNRULY, engine, match

SEARCHERS = [
    (MCTS, {"iterations": 300}),
    (AlphaBeta, {"depth": 3}),
    pytest.param(Champion, {"iterations": 300}, marks=needs_native),
]


def noting(how="plain"):
    return locate("noting.py", UNRULY, {"how": how})


def heard(*lines):
    info = InfoLines()
    info.add(line.encode() if isinstance(line, str) else line for line in lines)
    return info.note()


def test_notes_and_prints_stay_with_their_move_in_a_warm_process_too():
    with ProcessCache() as processes:
        played = [match(noting(), noting(), cache=processes) for _ in range(2)]
    for record in played:
        assert list(record.notes) == [
            Note(n / 1000, (move,), f"move {n}", f"printed {n}\n") if n % 3 else None
            for n, move in enumerate(record.moves, 1)
        ]
        assert record.output["black"].startswith("ready\nprinted 1\nprinted 5\n")


def test_a_match_of_silent_bots_has_no_notes():
    assert match(engine("ponder")).notes == ()


def test_bad_notes_cost_nothing_and_say_what_is_wrong():
    record = match(noting("bad"))
    assert record.end == "rules"
    nan, huge, mistyped, raising, endless, long, broken = record.notes[:14:2]
    assert nan == Note(text="[value must be a number from 0 to 1; got nan] kept")
    assert huge.value is raising.value is endless.value is None
    assert all(word in mistyped.text for word in ("got str", "line must", "got bytes"))
    assert endless.line == ("a1",) * 20
    assert long == Note(text="\U0001f600" * (MAX_TEXT - 1) + "…")
    assert broken.text.startswith("\\ud800\x00\nbestmove z9")


def test_what_is_printed_in_a_move_keeps_its_start_and_end():
    first = match(noting("loud")).notes[0].printed
    assert first.startswith("move 1 x") and first.endswith("x end\n")
    assert "\n[98,988 bytes left out]\n" in first


def test_each_match_has_its_own_room_for_prints():
    output = Output()
    for _ in range(2):
        kept = []
        for _ in range(40):
            output.add_printed(b"x" * 1024)
            kept.append(output.take_note(None).printed)
        assert kept == ["x" * 1024] * (MOVES_PRINTED // 1024) + [NO_ROOM] * 8
        output.take()


@pytest.mark.parametrize(
    ("lines", "note"),
    [
        (["info score cp 0"], Note(0.5)),
        (["info depth 7 score cp 100 nodes 9 pv c3 d4\r"], Note(0.591, ("c3", "d4"), "depth 7")),
        (["info score cp -300 pv c3 nodes 5"], Note(0.2489, ("c3",))),
        (["info score cp -99999999"], Note(0.0001)),
        (["info score mate 3"], Note(1)),
        (["info score mate -2"], Note(0)),
        (["info score mate 0"], Note(0)),
        (["info score cp 900 wdl 500 300 200"], Note(0.65)),
        (["info wdl 1000 0 0"], Note(0.9999)),
        (["info score cp 0 pv a1", "info score cp 500 lowerbound"], Note(0.5, ("a1",))),
        (["info multipv 1 score cp 0", *["info multipv 12 score mate 1"] * 50], Note(0.5)),
        (["info score cp 0", *["info currmove a1"] * 50, "info pv b1"], Note(0.5, ("b1",))),
        (["info string score cp 900", "info string pv  a1"], Note(text="score cp 900\npv  a1")),
        (["info score cp 0 string even"], Note(0.5, text="even")),
        (["info score cp nan", "info score cp", "info wdl 0 0 0", "info wdl 1 -1 1"], Note()),
    ],
)
def test_info_lines(lines, note):
    assert heard(*lines) == note


WORDS = [b"score", b"cp", b"mate", b"wdl", b"pv", b"string", b"depth", b"1", b"-7", b"1e999"]


@given(st.lists(st.sampled_from(WORDS) | st.binary(max_size=9), max_size=12))
def test_any_line_gives_a_note_within_the_limits(words):
    line = b" ".join(words)
    for note in heard(b"info " + line), read_note(line):
        assert note.value is None or 0 <= note.value <= 1
        assert len(note.text.encode().decode()) <= MAX_TEXT


@pytest.mark.parametrize("note", [Note(0.591, ("c3", "d4"), "a\nb"), Note(1), Note(0, ("a1",))])
def test_a_note_survives_being_sent_as_info_lines(note):
    assert heard(*write_info(note)) == note


def test_an_engines_notes_and_prints_stay_with_their_move():
    notes = match(engine("informative")).notes
    assert [note.printed for note in notes[::2]] == [f"move {n}\n" for n in range(0, len(notes), 2)]
    spec = f"cmd:{subprocess.list2cmdline(ARENA)} engine 'mcts(iterations=50)'"
    game = load_game("swarm")
    with UgiClient(find_bot(spec), game, TimeControl(20), 1) as client:
        answer = client.suggest(game.new_state())
    assert (answer.note.line[0], answer.note.text) == (answer.move, "50 playouts")
    assert 0 < answer.note.value < 1


def test_outside_a_match_a_note_is_harmless():
    bot = load_bot("random")
    bot.info(np.float32(0.25), "c3 d4")
    bot.info(value=0.9999999)
    assert (take_note(bot), take_note(bot)) == (Note(0.9999, ("c3", "d4")), None)


@pytest.mark.parametrize(("cls", "params"), SEARCHERS)
def test_a_searcher_gives_the_movers_chance(cls, params):
    proofs, errors = 0, []
    for seed in range(4):
        bot, state, said = cls(**params), load_game("swarm").new_state(), []
        bot.rng = Random(seed)
        while not state.is_over():
            if len(state.history) < 20 or len(state.legal_moves()) == 1:
                state.push(state.random_move(bot.rng))
                continue
            move, note = bot.choose_move(state.copy(), Clock(0)), take_note(bot)
            assert note.line[0] == move
            reduce(
                lambda now, each: now.child(each), note.line, state
            )  # raises unless the line is legal
            said.append((state.turn, note))
            state.push(move)
        late = [(note, abs(note.value - (state.winner() is mover))) for mover, note in said[-4:]]
        assert not any(error for note, error in late if note.claims_result)
        proofs += sum(note.claims_result for note, _ in late)
        errors += [error for _, error in late]
    assert sum(errors) / len(errors) < 0.3
    assert proofs or cls is MCTS
