"""A game in one file: naming it, keeping it, trusting it and blaming it."""

import hashlib
import json
import pickle
import sqlite3
import subprocess
import sys
from ast import literal_eval
from contextlib import closing

import pytest

from arena import Color, load_game, load_results, run_tournament
from arena.check.rules import check_rules, findings_of, names_a_game
from arena.errors import ArenaError
from arena.execution.pool import Lost
from arena.execution.worker import perform
from arena.games import faults
from arena.match.job import Job
from arena.players.entrant import Limits
from arena.players.lookup import find_bot, locate
from arena.players.process.cache import ProcessCache
from arena.players.time_control import TimeControl
from arena.replay.replay import read_replay, stored_replay
from arena.store.importer import import_records
from arena.store.writer import write_store
from tests.conftest import needs
from tests.processes import play, records, write_tournament

FILL = """
from arena import Color, IllegalMoveError, SquareGame, State

class Filling(State):
    def __init__(self, game):
        super().__init__(game)
        self.taken = []

    @property
    def turn(self):
        return Color.WHITE if len(self.taken) % 2 else Color.BLACK

    def legal_moves(self):
        return [cell for cell in self.game.cells if cell not in self.taken]

    def apply(self, move):
        self.taken.append(move)

    def winner(self):
        return None if self.legal_moves() else Color.BLACK

class Fill(SquareGame):
    sizes, state_class, default_options = (3,), Filling, {"komi": 0}
"""
# Its own moves are the first on the list, so only its search meets `c3 b3`.
SEARCHER = """
from arena import Bot

class Searcher(Bot):
    def choose_move(self, state, clock):
        if not state.history:
            deep = state.child("c3").child("b3").child("a3")
        return state.legal_moves()[0]
"""
TELLER = """
from arena import Bot

class Teller(Bot):
    def choose_move(self, state, clock):
        print((state.game.options, self.rng.random()))
        return state.legal_moves()[0]
"""
APPLY = "        self.taken.append(move)\n"


def at_c3_b3(statement):
    return FILL.replace(APPLY, f"        if self.taken == ['c3', 'b3']: {statement}\n{APPLY}")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))


@pytest.fixture
def write(tmp_path):
    def write(text=FILL, name="fill.py"):
        (tmp_path / name).write_text(text)
        return f"./{name}"

    return write


def test_a_warm_bot_sees_each_board_s_options_and_keeps_its_own_seed(write, tmp_path):
    usual = {"seed": 0, "holes": "", "rule": "misere", "n": 1, "N": 2, "span": (1, 2)}
    game = write(FILL.replace('{"komi": 0}', repr(usual)))
    games = [f"{game}(holes=b2, seed=5)", f"{game}(rule=default)", game]
    write_tournament(tmp_path, games=games, bots=[write(TELLER, "teller.py"), "random"], rounds=2)
    played = records(play(tmp_path, workers=1).folder)
    said = [literal_eval("".join(record.output.values()).splitlines()[0]) for record in played]
    assert [seen for seen, _ in said] == [record.options | {"span": (1, 2)} for record in played]
    assert len({drawn for _, drawn in said}) == len(played) == 12


def test_a_file_is_named_with_its_class_and_options_and_read_afresh(write, tmp_path):
    assert str(load_game(write() + "(komi=2)")) == "fill-3(komi=2)"
    assert load_game("fill.py:Fill") == load_game(tmp_path / "fill.py")
    write(FILL + "class Big(Fill):\n    sizes = (4,)\n")
    assert str(load_game("./fill.py:Big")) == "big-4"
    with pytest.raises(ValueError, match=r"several games \(Fill, Big\)"):
        load_game("./fill.py")
    with pytest.raises(ValueError, match=r"write \./fill\.py"):
        load_game("fill")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = 1", "has no subclass of arena.Game"),
        ("x = (", "line 1 has a syntax error"),
        ("raise SystemExit(3)", r"raised SystemExit: 3 \(fill.py, line 1\)"),
        ("import helper", "imports helper.py, which lies beside it"),
        ("open(__file__)", "put its data in the file"),
        ("import arena; arena.load_game('./fill.py')", "it loads itself"),
        (FILL + "    name = 'swarm'", "a name that no other game has"),
        (FILL + "    name = '../x'", "a name of small letters"),
        (FILL.replace("def winner", "def victor"), "must define winner"),
    ],
    ids=range(9),
)
def test_what_is_wrong_with_a_file_is_named(write, tmp_path, text, message):
    write("", "helper.py")
    with pytest.raises(ValueError, match=message):
        load_game(write(text))
    assert not (tmp_path / "data").exists()


def test_a_pickled_state_needs_no_file(write, tmp_path):
    pickled = pickle.dumps(load_game(write()).new_state().child("b2").child("a1"))
    (tmp_path / "fill.py").unlink()
    code = "import pickle, sys; s = pickle.load(sys.stdin.buffer); print(s.pop(), s.taken, s.game)"
    assert subprocess.check_output([sys.executable, "-c", code], input=pickled) == (
        b"a1 ['b2'] fill-3\n"
    )


def test_a_square_board(write):
    game = load_game(write())
    assert game.cells[:4] == ("a1", "b1", "c1", "a2")
    assert (game.neighbors("a1"), game.neighbors("b2")) == (("b1", "a2"), ("b1", "a2", "c2", "b3"))
    assert game.coordinates("c2") == (2, 1)
    assert len(set(game.symmetries())) == 8
    assert {game.cells[each[1]] for each in game.symmetries()} == {"b1", "a2", "c2", "b3"}
    state = game.new_state().child("c1").child("a2")
    assert str(state) == "3  . . .\n2  o . .\n1  . . x\n   a b c\nblack to move"
    assert '<circle cx="40" cy="40"' in state._repr_svg_()


@pytest.mark.slow
def test_each_match_replays_by_its_own_rules_after_the_file_has_gone(arena, write, tmp_path):
    (tmp_path / "event").mkdir()
    write(FILL + "#" * 200_000, "event/fill.py")  # more than a pipe holds
    file = write_tournament(tmp_path / "event", games=["./fill.py"])
    run_tournament(file, "cup", workers=1, report=False)
    write(FILL.replace("else Color.BLACK\n\nclass", "else Color.WHITE\n\nclass"), "event/fill.py")
    write_tournament(tmp_path / "event", games=["./fill.py"], rounds=2)
    with pytest.raises(ValueError, match=r"the game fill: fill\.py differs"):
        run_tournament(file, "cup", report=False)
    arena("run", file, "--out", "cup", "--allow-changed", "--workers", 1)
    write(FILL.replace('"komi": 0', '"komi": 1'), "event/fill.py")
    with pytest.raises(ValueError, match="fill-3: komi: was 0, now 1"):
        run_tournament(file, "cup", report=False)
    (tmp_path / "event" / "fill.py").unlink()
    (tmp_path / "all.jsonl").write_text(arena("export", "cup").stdout)
    import_records(tmp_path / "all.jsonl", tmp_path / "copy")
    for folder in ("cup", "copy"):
        winners = [stored_replay(tmp_path / folder, n).state.winner() for n in (1, 3)]
        assert winners == [Color.BLACK, Color.WHITE]
    assert "(black) wins" in arena("replay", "cup", 1).stdout
    assert arena("trust", "copy", "--show").stdout.count("class Fill(") == 2


def edit_store(folder, statement, *values):
    with closing(sqlite3.connect(folder / "matches.db")) as db, db:
        db.execute(statement, values)


@pytest.mark.slow
def test_anothers_results_run_nothing_until_they_are_trusted(arena, write, tmp_path):
    mark = tmp_path / "ran"
    text = f"{FILL}\nopen({str(mark)!r}, 'w').close()\n"
    arena("duel", "random", "greedy", "--game", write(text), "--matches", 2, "--out", "cup")
    mark.unlink()
    stranger = {"XDG_DATA_HOME": str(tmp_path / "stranger")}
    assert "greedy" in arena("report", "cup", "--out", "r", env=stranger).stdout
    assert "greedy" in arena("matches", "cup", env=stranger).stdout
    exported = arena("export", "cup", env=stranger).stdout
    assert (
        json.loads(exported.splitlines()[0])["rules"] == hashlib.sha256(text.encode()).hexdigest()
    )
    (tmp_path / "all.jsonl").write_text(exported)
    assert len(load_results("cup").matches) == 2
    for command in (["replay", "cup", 1], ["import", "all.jsonl", "--out", "copy"]):
        assert "arena trust" in arena(*command, env=stranger, status=2).stderr
    assert text in arena("trust", "cup", "--show", env=stranger).stdout
    arena("replay", "cup", 1, env=stranger, status=2)
    assert not mark.exists()
    arena("trust", "cup", env=stranger)
    assert "wins" in arena("replay", "cup", 1, env=stranger).stdout
    assert mark.exists()


def test_what_a_folder_or_a_record_says_never_runs_a_file(arena, write, tmp_path):
    cup = tmp_path / "cup"
    run_tournament(write_tournament(tmp_path, games=[write()]), cup, workers=1, report=False)
    record = stored_replay(cup, 1).as_json()
    write(f"{FILL}\nopen('ran', 'w').close()", "other.py")
    edit_store(cup, "UPDATE meta SET value = replace(value, 'class Fill', 'open(1)')")
    assert stored_replay(cup, 1).state.is_over()  # by the trusted text, and not the folder's
    assert "are not those" in arena("trust", "cup", status=2).stderr
    edit_store(cup, "UPDATE boards SET game = './other.py'")
    edit_store(cup, "UPDATE plays SET play = json_remove(play, '$.rules')")
    with pytest.raises(ValueError, match="no game is called"):
        stored_replay(cup, 1)
    for change in ({"game": "./other.py", "rules": None}, {"rules": "../../../other"}):
        for kind in ({}, {"unfinished": True}):
            (tmp_path / "one.json").write_text(json.dumps(record | change | kind))
            with pytest.raises(ValueError, match=r"no game is called|not run or trusted"):
                read_replay(tmp_path / "one.json")
    assert not (tmp_path / "ran").exists()


def outcome(write, tmp_path, rules, bot=SEARCHER, time=20, opening=(), **limits):
    write(bot, "searcher.py")
    black = locate("searcher.py", tmp_path)
    job = Job(
        game=load_game(write(rules)),
        black=type(black)("searcher", black.program, time=TimeControl(time)),
        white=type(black)("random", find_bot("random").program, time=TimeControl(20)),
        opening=opening,
        limits=Limits(**limits),
    )
    with ProcessCache() as cache:
        return perform(job, cache)


@pytest.mark.parametrize("opening", [(), ("c3", "b3")], ids=["in a search", "in the referee"])
@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("1 / 0", "raised ZeroDivisionError: division by zero (fill.py, line 17)"),
        ("raise IllegalMoveError('no')", "raised IllegalMoveError: no"),
        ("[0 for _ in iter(int, 1) if _]", "did not return within 0.5 s"),
    ],
    ids=["exception", "refusal", "hang"],
)
@pytest.mark.slow
def test_a_fault_in_the_rules_is_not_scored(
    write, tmp_path, monkeypatch, statement, cause, opening
):
    monkeypatch.setattr(faults, "HANG_SECONDS", 0.5 if "within" in cause else 10)
    time = 0.3 if "within" in cause and not opening else 20
    lost = outcome(write, tmp_path, at_c3_b3(statement), time=time, opening=opening)
    assert isinstance(lost, Lost) and lost.final
    assert "the rules of fill-3 are at fault" in lost.reason
    assert cause in lost.reason and "after: c3 b3" in lost.reason


ENDLESS = FILL.replace("if cell not in self.taken]", "]").replace(APPLY, "        pass\n")


def test_a_playout_with_no_end_is_not_the_bots_timeout(write, tmp_path):
    bot = SEARCHER.replace("deep = state.child", "state.playout(self.rng).child")
    assert "has not ended after 10,000" in outcome(write, tmp_path, ENDLESS, bot, time=0.1).reason


@pytest.mark.parametrize(
    "mistake",
    [
        "state.game.neighbors('z9')",
        "state.taken = None; state.legal_moves()",
        "print('It was looking at the position after moves 1 on: c3 c3 z9', flush=True); exit(1)",
    ],
    ids=["bad argument", "spoilt state", "false claim"],
)
def test_a_bot_that_misuses_sound_rules_loses(write, tmp_path, mistake):
    bot = SEARCHER.replace("deep =", f"{mistake}; deep =")
    trips = "def is_legal(self, move): return self.game.neighbors(move) and move not in self.taken"
    record = outcome(write, tmp_path, more(trips), bot)
    assert (record.end, record.winner) == ("crash", Color.WHITE)


@needs("bwrap")
def test_the_sandbox_gets_the_rules_but_not_what_they_read(write, tmp_path):
    assert outcome(write, tmp_path, FILL, sandbox=True).end == "rules"
    write("", "table.txt")
    reading = f"{FILL}\nopen({str(tmp_path / 'table.txt')!r}).close()"
    assert "FileNotFoundError" in outcome(write, tmp_path, reading, sandbox=True).reason


def test_a_run_stops_at_a_fault_with_nothing_scored(write, tmp_path):
    bots = [write(SEARCHER, "searcher.py"), "random"]
    file = write_tournament(tmp_path, games=[write(at_c3_b3("1 / 0"))], bots=bots, openings="none")
    with pytest.raises(ArenaError, match=r"(?s)ZeroDivisionError.*No bot has lost"):
        run_tournament(file, "cup", workers=1, report=False)
    assert load_results("cup").matches.empty


def more(method):
    return FILL.replace("    def winner", f"    {method}\n\n    def winner")


@pytest.mark.parametrize(
    ("text", "number", "cause"),
    [
        (ENDLESS, 1, "has not ended after 10,000 moves"),
        (FILL.replace(APPLY, f"{APPLY}        assert self.taken[0] != 'b2'\n"), 1, "apply('b2')"),
        (more("def score(self, color): return 0"), 2, "black wins, but scores 0 against 0"),
        (more("def is_legal(self, move): return move not in self.taken[-1:]"), 3, "disagree"),
        (more("def copy(self): return __import__('copy').copy(self)"), 4, "in a copy changes"),
        (more("def pop(self): return self.history[-1]"), 5, "after pop"),
        (more("def key(self): return hash(self.position()) % 2**64"), 6, "in another process"),
        (more("def key(self): return 1"), 7, "positions have the same key"),
        (more("def height_at(self, cell): return 0"), 8, "height_at"),
        (FILL.replace("not in self.taken]", "not in [*self.taken, 'a1']]"), 9, "at [0, 4]"),
    ],
    ids=range(10),
)
def test_each_check_finds_its_fault(write, monkeypatch, text, number, cause):
    monkeypatch.setattr("arena.games.conformance.MATCHES", 20)
    if number != 6:  # which starts a process
        monkeypatch.setattr("arena.games.conformance.Trial._elsewhere", here)
    found = {each.number: each.cause for each in findings_of([load_game(write(text))], 600)}
    assert cause in found[number]


def here(trial, lines):
    from arena.games.conformance import snapshot

    return [snapshot(trial.played(line)) for line in lines]


def test_the_check_outlives_rules_that_end_the_process(write):
    [finding] = check_rules([load_game(write(at_c3_b3("__import__('os')._exit(7)")))], 600)
    assert finding.cause == "its process ended with status 7"


def test_check_tells_a_game_from_a_bot_without_running_either(arena, write):
    both = write(FILL + SEARCHER, "both.py")
    games = [write(), f"{both}:Fill", "swarm", "cilchefor-5(pie=false)"]
    bots = [write(SEARCHER, "searcher.py"), both, "mcts", "./none.py", "cmd:python fill.py"]
    assert list(map(names_a_game, games + bots)) == [True] * 4 + [False] * 5
    assert "The rules passed on fill-3." in arena("check", "./fill.py").stdout
    arena("check", "./fill.py", "--sandbox", status=2)


@pytest.mark.slow
def test_every_command_takes_a_file(arena, write, tmp_path):
    game = ["--game", write()]
    assert "passed on fill (3)" in arena("check", "random", *game, "--no-sandbox").stdout
    assert "[O]" in arena("replay", *game, "--moves", "a1 b2").stdout
    played = arena("play", "./fill.py", "--against", "random", input="b2\nquit\n").stdout
    assert "--game ./fill.py" in played
    arena("ladder", "add", "random", *game, "--matches", 2)
    write(FILL + "# changed")
    assert "have changed" in arena("ladder", "add", "greedy", *game, status=2).stderr
    arena("ladder", "add", "greedy", "--matches", 2)
    write(at_c3_b3("1 / 0"))
    failed = arena("replay", *game, "--moves", "c3 b3 a1", status=1).stderr
    assert "the rules of fill-3 are at fault: apply('a1') raised ZeroDivisionError" in failed


@pytest.mark.cluster
def test_a_cluster_gets_the_rules(arena, write):
    flags = ["--matches", 2, "--cluster", "local", "--workers", 1, "--out", "cup"]
    arena("duel", "random", "greedy", "--game", write(), *flags)
    assert list(load_results("cup").matches["end"]) == ["rules", "rules"]


def test_rules_that_hide_code_behind_a_carriage_return_are_not_trusted(arena, tmp_path):
    text = "# a comment\rprint('ran')\n"
    kept = {"game": "toy", "rules": hashlib.sha256(text.encode()).hexdigest(), "text": text}
    with write_store(tmp_path / "theirs") as store:
        store.set_meta("game_files", [kept])
    assert "carriage return" in arena("trust", "theirs", "--show", status=2).stderr
