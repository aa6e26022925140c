import json
import shlex
import signal
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pytest

from arena import load_game
from arena.replay.replay import read_replay
from tests.conftest import needs
from tests.web.support import (
    TWO_OUTCOMES,
    install_plugins,
    on_terminal,
    scripted,
    serving,
    write_bots,
)

FIRST_LEGAL = ["--against", "bots.py:Scripted"]


@pytest.fixture(autouse=True)
def bots(tmp_path):
    write_bots(tmp_path)


def saved(path):
    return json.loads(path.read_text())


def test_a_whole_game_survives_slips_and_is_kept(arena, tmp_path):
    state = load_game("swarm").new_state()
    while not state.is_over():
        state.push(state.legal_moves()[0])
    slips = ["", "q", "z9", "a1 a2", "\x1b[A", "pass", "1", "swap", "李", "rules"]
    typed = [line for move in state.history[1::2] for line in (*slips, f" {move.upper()} ")]
    options = ["--color", "White", "--out", "game.json"]
    shown = arena("play", "swarm", *FIRST_LEGAL, *options, input="\n".join(typed)).stdout
    assert "there is no pass in Swarm" in shown
    assert "\x1b" not in shown
    told = " ".join(shown.split())
    assert "Goal: End with the largest group" in told
    assert "Captures: Your single stones" in told
    assert "You must capture" in told and "had to capture" in told
    assert "The game is over: the board is full" in told
    record = saved(tmp_path / "game.json")
    assert (tuple(record["moves"]), record["winner"]) == (state.history, state.winner())
    assert record["white"] == "Human"
    assert f"({state.winner()}) wins" in arena("replay", "game.json").stdout
    assert "wins" in arena(*shlex.split(shown.splitlines()[-1])[1:]).stdout


def test_outcomes_legal_moves_and_undo(arena, tmp_path):
    typed = ["undo", *TWO_OUTCOMES[::2], "moves", "e4", "7", "1", "undo", "e4", "2", "Exit", "b1"]
    game = ["cilchefor", "--size", 5, "--against", scripted(TWO_OUTCOMES), "--out", "game.json"]
    shown = arena("play", *game, input="\n".join(typed)).stdout
    assert "no move to take back" in shown
    assert "e4xd4xf4 e4xe5" in " ".join(shown.split())
    assert "  1) e4xd4xf4\n  2) e4xe5" in shown
    assert "7. black e4xd4xf4 (flips d4, f4)" in shown
    assert saved(tmp_path / "game.json")["moves"][:-1] == [*TWO_OUTCOMES, "e4xe5"]


def test_the_default_rival_and_a_hint_on_a_terminal(tmp_path):
    with on_terminal(tmp_path, "play", "swarm", "--time", "20ms", "--out", "g.json") as terminal:
        terminal.expect("black> ")
        terminal.type("hint\n")
        terminal.expect("Hint: ")
        hint = terminal.expect("\r\n")
        terminal.expect("black> ")
        terminal.type(f"{hint}\n")
        terminal.expect("2. white")
        terminal.expect("black> ")
        terminal.process.send_signal(signal.SIGTERM)
        terminal.type("\n")
        assert terminal.process.wait(60) == 130
    assert saved(tmp_path / "g.json")["moves"][0] == hint


def test_closing_the_terminal_keeps_the_game_and_an_earlier_one(tmp_path):
    (tmp_path / "g.html").write_text("earlier")
    with on_terminal(tmp_path, "play", "swarm", *FIRST_LEGAL, "--out", "g.html") as terminal:
        terminal.type("c3\n")
        terminal.expect("2. white")
        terminal.expect("black> ")
        assert saved(tmp_path / "g-2.html.json")["moves"] == ["c3", "a1"]  # in case of a kill
        terminal.process.send_signal(signal.SIGHUP)
        terminal.type("\n")
        terminal.expect("Kept in g-2.html")
        assert terminal.process.wait(60) == 130
    assert sorted(path.name for path in tmp_path.glob("g*")) == ["g-2.html", "g.html"]
    assert (tmp_path / "g.html").read_text() == "earlier"
    assert '["c3","black"' in (tmp_path / "g-2.html").read_text()


@needs("bwrap")
def test_a_sandboxed_bot_resigns_and_the_game_is_kept_without_being_asked(arena, tmp_path):
    (tmp_path / "secret").touch()
    (tmp_path / "meek.py").write_text(
        "from pathlib import Path\nfrom arena import Bot\n\n"
        "class Meek(Bot):\n"
        "    def choose_move(self, state, clock):\n"
        f"        return 'a1' if Path({str(tmp_path / 'secret')!r}).exists() else 'resign'\n"
    )
    done = arena("play", "swarm", "--against", "meek.py", "--sandbox", input="c3\n")
    assert "Human (black) wins: meek resigned" in done.stdout
    assert "Kept in results/played/match.json" in done.stderr
    record = read_replay(tmp_path / "results/played/match.json").record
    assert (record.end, record.winner, record.moves) == ("resign", "black", ("c3",))


def test_a_game_that_cannot_be_written_goes_on_and_is_printed(arena, tmp_path):
    (tmp_path / "results").touch()
    done = arena("play", "swarm", *FIRST_LEGAL, input="c3\ne1\n")
    assert "cannot be kept in results/played/match.json" in done.stderr
    assert "--moves 'c3 a1 e1 a2'" in done.stderr


def test_a_bot_that_fails_is_explained_and_the_game_is_kept(arena, tmp_path):
    game = ["swarm", "--against", "bots.py:Crasher", "--out", "game.json"]
    done = arena("play", *game, input="e1\ne3\nc5\n", status=1)
    assert "ZeroDivisionError" in done.stderr
    assert "\x1b" not in done.stderr
    assert len(saved(tmp_path / "game.json")["moves"]) == 5


def test_a_plugin_game_without_a_board(arena, tmp_path):
    env = install_plugins(tmp_path)
    shown = arena("play", "nim", *FIRST_LEGAL, input="3\n3\n", env=env).stdout
    assert "Legal moves: 1 2 3" in shown
    assert "The game: Take one to three of seven sticks." in shown
    assert "Human (black) wins" in shown
    refused = arena("play", "nim", "--out", "game.gif", env=env, status=2)
    assert "no cells on a grid" in refused.stderr
    assert not refused.stdout


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["swam"], "did you mean 'swarm'"),
        (["swarm", "--against", "mtcs"], "did you mean 'mcts'"),
        (["swarm", "--against", "mcts(iterations=0)"], "at least 1"),
        (["swarm", "--time", "soon"], "not a time"),
        (["swarm", "--out", "game.txt"], "must end in"),
        (["swarm", "--port", "8000"], "--port needs --web"),
    ],
)
def test_bad_input_is_refused_before_the_game(arena, args, message):
    done = arena("play", *args, status=2)
    assert message in done.stderr
    assert not done.stdout


def test_a_port_in_use_is_refused_and_can_be_used_again_once_free(arena, tmp_path):
    with serving(tmp_path, "swarm", *FIRST_LEGAL) as (_, address):
        same = ["swarm", *FIRST_LEGAL, "--port", urlsplit(address).port]
        refused = arena("play", *same, "--web", status=2)
        assert f"port {same[-1]}: address already in use" in refused.stderr
    with serving(tmp_path, *same) as (_, again):
        assert again == address


def test_the_server_answers_only_its_own_page_and_keeps_each_game(tmp_path):
    with serving(tmp_path, "swarm", *FIRST_LEGAL, "--out", "game.json") as (process, address):
        own = urlsplit(address)

        def ask(path, body='{"move": "c3"}', **headers):
            connection = HTTPConnection(own.netloc, timeout=60)
            headers = {k.replace("_", "-"): v for k, v in headers.items()}
            headers = {"Content-Type": "application/json"} | headers
            connection.request("POST" if body else "GET", path, body, headers)
            response = connection.getresponse()
            return response.status, response.read()

        sockets = psutil.Process(process.pid).net_connections()
        assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
        assert ask("/", None, Host=f"example.test:{own.port}")[0] == 403
        assert ask("/move", Origin="http://example.test")[0] == 403
        assert ask("/move", Origin=f"http://127.0.0.1:{own.port + 1}")[0] == 403
        assert ask("/move", Origin="null")[0] == 403
        assert ask("/record.json", None, Sec_Fetch_Site="cross-site")[0] == 403
        assert ask("/move", Content_Type="text/plain")[0] == 415
        assert [ask("/move", body)[0] for body in ("{", "[]", '{"move": 3}')] == [400] * 3
        assert json.loads(ask("/record.json", None)[1])["moves"] == []

        assert ask("/move", Origin=f"http://{own.netloc}")[0] == 200
        assert json.loads(ask("/move")[1])["error"] == "it is not your turn"
        assert [ask("/black")[0], ask("/move", '{"move": "a1"}')[0]] == [200, 200]
        ask("/reply")
        bots = psutil.Process(process.pid).children(recursive=True)
        assert bots
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert not psutil.wait_procs(bots, 30)[1]
    assert saved(tmp_path / "game.json")["moves"] == ["c3"]
    assert saved(tmp_path / "game-2.json")["moves"] == ["a1", "a2"]
