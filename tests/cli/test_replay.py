import json
import signal
import termios
from xml.etree import ElementTree

import pytest
from PIL import Image

from arena import load_game
from arena.replay.replay import Replay
from tests.samples import random_record, save_results
from tests.web.support import (
    CAPTURE,
    MATHTEXT,
    SCRIPT_TAG,
    install_plugins,
    on_terminal,
    write_bots,
)

RECORD = random_record(1, SCRIPT_TAG, MATHTEXT, output={"white": "depth 3\n"})
LAST = len(RECORD.moves)
PASTED = ["replay", "--game", "Swarm", "--moves", " ".join(CAPTURE)]


@pytest.fixture(autouse=True)
def results(tmp_path):
    save_results(tmp_path / "cup", [RECORD])


def test_piped_it_lists_every_move_and_what_the_bots_printed(arena):
    shown = arena("replay", "cup", 1).stdout
    moves = [line.split()[2] for line in shown.splitlines() if line[4:5] == "."]
    assert tuple(moves[:LAST]) == RECORD.moves
    assert f"{SCRIPT_TAG} vs {MATHTEXT}" in shown
    assert f"({RECORD.winner}) wins" in shown
    assert "  | depth 3" in shown
    assert "\x1b" not in shown


def test_at_stops_at_that_move(arena):
    shown = arena(*PASTED, "--at", 4).stdout
    assert "c1  .   X  [O]  X   .  c5" in shown
    assert "5. black" not in shown


def test_nothing_heavy_is_imported(arena):
    log = arena("replay", "cup", 1, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"pandas", "matplotlib", "numpy", "PIL", "jinja2", "flask"}


def test_arrow_keys_step_on_a_terminal(tmp_path):
    with on_terminal(tmp_path, "replay", "cup", 1) as terminal:
        terminal.expect(f"Move 0 of {LAST}")
        for keys, number in [
            ("\x1b[C", 1),
            ("\x1bOC\x1b[C\x1b[C", 4),
            ("?\x1b[D", 3),
            ("\x1b[B", 13),
            ("\x1b[F\x1b[C\x1b[D", LAST - 1),
            ("\x1b[H\x1b[D ", 1),
        ]:
            terminal.type(keys)
            terminal.expect(f"Move {number} of {LAST}: ")
            assert RECORD.moves[number - 1] in terminal.expect(" ms")
        terminal.type("q")
        terminal.expect("depth 3")
        assert terminal.process.wait(60) == 0


def test_an_interrupt_restores_the_terminal(tmp_path):
    with on_terminal(tmp_path, "replay", "cup", 1, "--at", 7) as terminal:
        terminal.expect("Move 7 of")
        assert not termios.tcgetattr(terminal.line)[3] & termios.ECHO
        terminal.process.send_signal(signal.SIGINT)
        terminal.expect("\x1b[?25h\x1b[?1049l")
        assert terminal.process.wait(60) == 130
        assert termios.tcgetattr(terminal.line)[3] & termios.ECHO


@pytest.mark.slow
def test_a_forfeit_shows_its_cause_output_position_and_debug_command(arena, tmp_path):
    write_bots(tmp_path)
    (tmp_path / "t.yaml").write_text(
        "games: [swarm]\ntime: 20s\nbots:\n"
        "  - {name: bad, use: 'bots.py:Crasher'}\n  - {name: good, use: 'bots.py:Scripted'}"
    )
    arena("run", "t.yaml", "--workers", 1, "--out", "my run")
    shown = arena("replay", "my run", 1).stdout
    assert "good (white) wins by forfeit: bad crashed" in shown
    assert "Cause: black raised ZeroDivisionError" in shown
    assert "  | Traceback (most recent call last):" in shown
    assert r"thinking \x1b[2J\x07" in shown
    assert "Position: .../..../...../a.../AaA b" in shown
    assert "arena debug 'my run' 1" in shown
    arena("replay", "my run", 1, "--logs", "--out", "m.html")
    page = (tmp_path / "m.html").read_text()
    assert "ZeroDivisionError" in page
    assert "<img" not in page


def test_pictures(arena, tmp_path):
    arena("replay", "cup", 1, "--out", "m.svg", "--at", 3)
    texts = [text.text for text in ElementTree.parse(tmp_path / "m.svg").findall("{*}text")]
    assert {MATHTEXT, f"Move 3: black {RECORD.moves[2]}"} <= set(texts)
    arena(*PASTED, "--out", "m.PNG", "--at", 4)
    arena(*PASTED, "--out", "m.gif")
    with Image.open(tmp_path / "m.PNG") as still, Image.open(tmp_path / "m.gif") as moving:
        assert min(still.getpixel((still.width // 2, still.height // 2))) > 240  # White's c3
        assert moving.n_frames == len(CAPTURE) + 1
        moving.seek(len(CAPTURE))
        below_the_height = (moving.width // 2, moving.height // 2 + 20)
        assert max(moving.convert("RGB").getpixel(below_the_height)) < 60  # now Black's


def test_json_reads_back(arena, tmp_path):
    arena("replay", "cup", 1, "--out", "m.json")
    assert json.loads((tmp_path / "m.json").read_text()) == json.loads(json.dumps(RECORD.as_json()))
    assert arena("replay", "m.json").stdout in arena("replay", "cup", 1).stdout


def test_pasted_games_finished_or_not_read_back_from_json(arena):
    record = random_record(game=load_game("cilchefor", 5, pie=False))
    board = ["--game", "cilchefor(pie=false)", "--size", 5]
    for moves, outcome in [(record.moves, " wins, "), (record.moves[:9], "Unfinished, white to")]:
        arena("replay", *board, "--moves", ", ".join(moves), "--out", "m.json")
        shown = arena("replay", "m.json").stdout
        assert outcome in shown
        assert "cilchefor-5(pie=false)" in shown


@pytest.mark.parametrize(
    ("position", "result"),
    [
        ("BBB/BBBB/BBbbb/bbbb/bbb w", "White wins on largest group, 10 to 9"),
        ("BBB/BBBB/bbbbb/BBBB/bBb w", "Black wins on largest group, 7 to 5"),  # 7-5 and 5-1-1
        ("BBB/BBBB/bbbbb/bBBb/BBB w", "Black wins on largest group, 7 to 7, then 5 to 0"),
    ],
)
def test_a_result_gives_only_the_groups_that_decide(position, result):
    assert Replay(load_game("swarm", 3).new_state(position)).result() == result


def test_a_record_is_checked_against_the_rules(arena, tmp_path):
    save_results(tmp_path / "forged", [random_record(winner=RECORD.winner.opponent)])
    assert "match 1 of forged" in arena("replay", "forged", 1, status=2).stderr
    (tmp_path / "m.json").write_text(json.dumps(RECORD.as_json() | {"moves": ["c3"] * LAST}))
    assert "move 2" in arena("replay", "m.json", status=2).stderr
    (tmp_path / "m.json").write_text(json.dumps(RECORD.as_json())[:200])
    assert "m.json" in arena("replay", "m.json", status=2).stderr
    (tmp_path / "m.json").write_text('{"unfinished": true, "game": "swarm"}')
    assert "'size' is missing" in arena("replay", "m.json", status=2).stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "give RESULTS and ID"),
        (["cup", 1, "--moves", "c3"], "give RESULTS and ID"),
        (["cup"], "which match of cup?"),
        (["cup", 9], "has no match 9"),
        (["cup", "one"], "id is a number"),
        (["nowhere", 1], "not a results folder"),
        (["cup", 1, "--at", 999], f"from 0 to {LAST}"),
        (["cup", 1, "--out", "m.pdf"], "must end in .html"),
        (["cup", 1, "--out", "no/m.svg"], "there is no folder no"),
        (["--game", "swarm", "--moves", "c3 c3"], "move 2 (white), 'c3': c3 is occupied"),
    ],
)
def test_bad_input_is_named(arena, args, message):
    assert message in arena("replay", *args, status=2).stderr


def test_plugin_games_replay_as_text_and_as_pictures_if_hexagonal(arena, tmp_path):
    env = install_plugins(tmp_path)
    nim = ["replay", "--game", "nim", "--moves", "1. 3, 2. 3, 3. 1"]
    assert "Black wins" in arena(*nim, env=env).stdout
    assert "no cells on a grid" in arena(*nim, "--out", "m.png", env=env, status=2).stderr
    fill = ["replay", "--game", "fill", "--moves", "a1 a2 b1 b2 b3 c1 c2"]
    assert "A draw" in arena(*fill, env=env).stdout
    arena(*fill, "--out", "m.svg", env=env)
    assert len(ElementTree.parse(tmp_path / "m.svg").findall("{*}circle")) == 7 + 2


def test_text_that_holds_no_move_is_not_shown_as_an_empty_board(arena):
    done = arena("replay", "--game", "swarm", "--moves", '{"moves": ["c3"]}', status=2)
    assert "--moves holds no move" in done.stderr
