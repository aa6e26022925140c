"""A bot gets its secrets, and nothing that is stored, exported or shown holds them."""

from pathlib import Path

import pytest

from arena.players.secrets import Mask, masked_params, masked_spec
from tests.processes import play, records, write, write_tournament
from tests.toys import PYTHON_ENGINE, enter, run

slow = pytest.mark.slow

SECRET = "sk-MARKER123"
KEYED = f"./ada.py(api_key={SECRET})"
QUICK = ["--size", 3, "--time", "20s", "--workers", 1]
BOT = """import os
from arena import Bot
class Ada(Bot):
    def __init__(self, api_key="", service=None, depth: int = 1):
        self.key = api_key or (service and service["logins"][0]["password"]) or os.environ["URL"]
        assert self.key.endswith("123")
        {start}
    def choose_move(self, state, clock):
        self.info(value=0.5)
        {move}
        return state.random_move(self.rng)
"""
GIVEN = {
    "env": {"env": {"URL": SECRET}},
    "parameter": {"params": {"api_key": SECRET}},
    "nested": {"params": {"service": {"logins": [{"password": SECRET}]}}},
}
CRASH = "print(self.key); raise OSError('401 for /move?key=' + self.key)"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ARENA_LADDER", raising=False)


def write_bot(move="print(self.key)", start="pass"):
    Path("ada.py").write_text(BOT.format(start=start, move=move))


def leaks(*commands):
    files = (path for path in Path("results").rglob("*") if path.is_file())
    found = [str(path) for path in files if b"MARKER" in bytes(path) + path.read_bytes()]
    return found + [text for done in commands if "MARKER" in (text := done.stdout + done.stderr)]


@pytest.mark.parametrize(
    ("spec", "masked"),
    [
        (KEYED, "./ada.py(api_key=[hidden])"),
        ("ada(AuthToken='a b c d', depth=3)", "ada(AuthToken=[hidden], depth=3)"),
        (f"cmd:./wren --token {SECRET} -v", "cmd:./wren --token [hidden] -v"),
        (f"cmd:./wren --api-key={SECRET}", "cmd:./wren --api-key=[hidden]"),
        (f"ada(api_key_openai={SECRET})", "ada(api_key_openai=[hidden])"),
        (f"ada(url='https://h/x?key={SECRET}&n=2')", "ada(url='https://h/x?key=[hidden]&n=2')"),
        (f"cmd:./wren db://me:{SECRET}@h", "cmd:./wren db://me:[hidden]@h"),
        ('cmd:./wren --password "two words"', 'cmd:./wren --password "[hidden]"'),
        ("ada(keys=[k-1111, k-2222], depth=3)", "ada(keys=[hidden], depth=3)"),
        (f"ada(openaikey={SECRET}, dbpwd=hunter)", "ada(openaikey=[hidden], dbpwd=[hidden])"),
        (f"cmd:env HFTOKEN={SECRET} ./wren", "cmd:env HFTOKEN=[hidden] ./wren"),
        (f"cmd:./wren --openaikey2 {SECRET}", "cmd:./wren --openaikey2 [hidden]"),
        ("ada(sort_key=distance)", "ada(sort_key=distance)"),
        ("ada(monkey=business, max_tokens=4096)", "ada(monkey=business, max_tokens=4096)"),
    ],
)
def test_a_spec_keeps_all_but_its_secrets(spec, masked):
    assert masked_spec(spec) == masked


def test_parameters_are_masked_at_any_depth():
    masked = {"service": {"logins": [{"password": "[hidden]"}]}}
    assert masked_params(GIVEN["nested"]["params"]) == masked
    assert masked_params({"url": f"h?token={SECRET}"}) == {"url": "h?token=[hidden]"}


@pytest.mark.parametrize("text", ["sk/MARKER+123", "sk%2FMARKER%2B123", "sk/MARKER+", "MARKER+123"])
def test_a_secret_is_found_in_a_url_and_where_it_was_cut(text):
    assert Mask(["sk/MARKER+123"])(f"<{text}>") == "<[hidden]>"


@pytest.mark.parametrize("given", GIVEN)
def test_a_crash_is_stored_without_the_secret(tmp_path, given):
    write_bot(CRASH)
    write_tournament(tmp_path, bots=[{"use": "./ada.py", **GIVEN[given]}, "random"])
    for record in records(play(tmp_path, workers=1).folder):
        assert "401 for /move?key=[hidden]" in record.detail
    assert leaks() == []


def test_an_engines_flag_is_not_stored(tmp_path):
    plan = "import sys; print(sys.argv, file=sys.stderr); number = sys.argv[2][-1]"
    entry = {"name": "ada", "command": f"python3 wren.py --token {SECRET}"}
    enter(tmp_path, [entry, "./five.py"], {"wren.py": PYTHON_ENGINE, "plan.py": plan})
    assert [sorted(record.moves) for record in records(run(tmp_path))] == [["3", "5"]] * 2
    assert leaks() == []


@slow
@pytest.mark.parametrize("given", ["env", "parameter"])
@pytest.mark.parametrize("move", [CRASH, "self.info(note=self.key)", "return self.key"])
def test_no_page_export_or_terminal_has_it(arena, tmp_path, given, move):
    write_bot(move)
    write_tournament(tmp_path, bots=[{"use": "./ada.py", **GIVEN[given]}, "random"])
    ran = arena("run", "cup.yaml", "--workers", 1)
    export = arena("export", "results/cup", "--notes")
    assert "[hidden]" in export.stdout
    assert "AttributeError" not in export.stdout
    assert leaks(ran, export, arena("replay", "results/cup", 1, "--out", "results/1.html")) == []


@slow
@pytest.mark.parametrize("given", GIVEN)
def test_a_failed_start_is_told_without_it(arena, tmp_path, given):
    write_bot(start=CRASH)
    write_tournament(tmp_path, bots=[{"use": "./ada.py", **GIVEN[given]}, "random", "greedy"])
    refused = arena("run", "cup.yaml", "--workers", 1, status=2)
    assert "key=[hidden]" in refused.stderr
    assert leaks(refused, arena("run", "cup.yaml", "--workers", 1, "--skip-broken")) == []


@slow
@pytest.mark.parametrize(
    "words",
    [
        ["duel", KEYED, "random", "--matches", 2],
        ["tune", KEYED, "depth=1..3", "--matches", 20],
        ["tune", "mcts(iterations=2)", "exploration=1..2", "--against", KEYED, "--matches", 20],
        ["balance", "swarm", "--by", KEYED, "--matches", 2],
    ],
    ids=["duel", "tune", "against", "balance"],
)
def test_a_command_that_is_given_it_in_a_spec_resumes_without_storing_it(arena, words):
    write_bot()
    words = [*words, *QUICK, "--out", "results/out"]
    assert leaks(arena(*words), arena(*words)) == []
    assert {record.end for record in records(Path("results/out"))} == {"rules"}


@slow
def test_check_and_analyse_do_not_show_it(arena):
    write_bot()
    arena("duel", "random", "greedy", "--matches", 2, *QUICK, "--out", "results/out")
    judged = arena("analyse", "results/out", 1, "--by", KEYED, "--workers", 1)
    write_bot(CRASH)
    assert leaks(judged, arena("check", KEYED, "--game", "swarm", status=1)) == []


def test_a_ladder_refuses_a_secret_parameter(arena):
    write_bot()
    refused = arena("ladder", "add", KEYED, *QUICK, status=2)
    assert "environment variable" in refused.stderr
    assert leaks(refused) == []


def test_a_ladder_refuses_a_bot_that_reads_a_hidden_file(arena, tmp_path):
    write(tmp_path, {".env": SECRET})
    write_bot(start="open('.env').read()")
    refused = arena("ladder", "add", "./ada.py", *QUICK, env={"URL": SECRET}, status=2)
    assert "reads .env" in refused.stderr
    assert leaks(refused) == []
