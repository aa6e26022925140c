import codecs
import re
import textwrap
from pathlib import Path

import pytest

from arena.config.reader import load_config
from arena.errors import InputError
from arena.tournament.plan import Plan

CLEAN = """\
name: cup
seed: 7
format: round-robin
time: 100ms
games:
  - {name: swarm, sizes: [3]}
  - {name: cilchefor, sizes: [5, 6, 7], pie: false}
bots:
  - random
  - {name: a, use: mcts, params: {iterations: 1000}}
  - {name: b, use: mcts, params: {iterations: 1000}}
"""
MERGED = """\
  - &base {name: a, use: mcts, params: {iterations: 1000}}
  - {<<: *base, name: b}
"""
BOT = "from arena_bots.greedy import Greedy\nclass Mine(Greedy): pass\n"


def load(tmp_path, text):
    path = tmp_path / "cup.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return Plan.of(load_config(path))


@pytest.mark.parametrize(
    "text",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", " \t \n"),
        CLEAN.replace(" ", "\xa0"),
        "---\n" + textwrap.indent(CLEAN, "  ").rstrip(),
        CLEAN[: CLEAN.index("  - {name: a")] + MERGED,
        CLEAN + "rounds:\nlimits:\n",
        CLEAN.replace("name: cup", "name: null") + "rounds: null\nsprt: null\n",
        *(
            CLEAN.replace(old, new)
            for old, news in {
                "round-robin": ["round_robin", "Round Robin", "ROUNDROBIN"],
                "swarm": ["Swarm"],
                "random": ["RANDOM"],
                "use: mcts": ["use: MCTS"],
                "sizes: [3]": ["sizes: 3", "size: 3", "sizes: ['3']"],
                "[5, 6, 7]": ["5-7", "[5, 6-7]", "'5, 6, 7'"],
                "{name: swarm, sizes: [3]}": ["swarm", "swarm-3"],
                "seed: 7": ["seed: '7'", "seed: 7.0"],
                "100ms": ["0.1", "100 ms", "0.1s", "'0.1'", "100MS"],
                "1000": ["1e3", "1_000"],
                "pie: false": ["pie: no", "pie: 'False'"],
                "use: mcts, params: {iterations: 1000}": ["use: 'mcts(iterations=1e3)'"],
            }.items()
            for new in news
        ),
    ],
    ids=lambda _: "",
)
def test_other_ways_of_writing_it_mean_the_same(tmp_path, text):
    assert text != CLEAN
    assert load(tmp_path, text).settings() == load(tmp_path, CLEAN).settings()


def test_a_quoted_parameter_is_the_same_bot(tmp_path):
    quoted, plain = (
        load(tmp_path, CLEAN.replace("1000", n)).entrants[1] for n in ("'1000'", "1000")
    )
    assert quoted.fingerprint == plain.fingerprint


def test_names_stay_as_they_are_written(tmp_path):
    names = ["no", "007", "Zoë 李", "null", "1e3", "\U0001f469\u200d\U0001f52c"]
    bots = "".join(f"  - {{name: {name}, use: random}}\n" for name in names)
    assert load(tmp_path, f"games: [swarm]\nbots:\n{bots}").names == names


def test_an_accent_is_the_same_however_it_is_stored(tmp_path):
    assert load(tmp_path, CLEAN.replace("name: b", "name: Zoe\u0308")).names[-1] == "Zo\xeb"


def test_defaults(tmp_path):
    plan = load(tmp_path, "games: [cilchefor]\nbots: [random, greedy, mcts]")
    config = plan.config
    assert (config.name, config.seed, plan.format().matches, str(config.boards[0])) == (
        "cup",
        0,
        6,
        "cilchefor-7",
    )
    assert (str(config.entrants[0].time), config.limits.memory) == ("1s", 2 << 30)


@pytest.mark.parametrize(("bots", "rounds"), [(2, 1), (8, 3), (9, 4)])
def test_a_swiss_has_log2_rounds(bots, rounds):
    field = [{"name": number, "use": "random"} for number in range(bots)]
    config = load_config({"games": "swarm", "bots": field, "format": "swiss"})
    assert Plan.of(config).format().rounds == rounds


def test_patterns_are_relative_to_the_file_and_named_by_stem_or_folder(tmp_path):
    folder = tmp_path / "my class [2]"
    for path in ("in box/bo b.py", "in box/al.PY", "in box/__init__.py", "teams/red (1)/bot.py"):
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(BOT)
    config = load(folder, "games: [swarm]\nbots: [./in box/*.py, teams/*/bot.py]")
    assert config.names == ["al", "bo b", "red (1)"]
    assert not any(side.program.problem for side in config.entrants)


def test_a_submission_called_bot_does_not_claim_the_shared_folder(tmp_path):
    for name in ("al.py", "bot.py"):
        (tmp_path / name).write_text(BOT)
    al, bot = (side for side in load(tmp_path, "games: [swarm]\nbots: [./*.py]").entrants)
    assert (al.program.problem, bot.program.files) == ("", ())
    assert "rename bot.py" in bot.program.problem


BOMB = "a: &a [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"{b}: &{b} [{', '.join([f'*{a}'] * 9)}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)
MERGE_BOMB = "a: &a {x: 1}\n" + "".join(
    f"{b}: &{b} {{<<: [{', '.join([f'*{a}'] * 30)}]}}\n"
    for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (CLEAN + "round: 2", 12, "unknown key 'round'; did you mean 'rounds'?"),
        (CLEAN + "limits:\n  memroy: 1GB", 13, "did you mean 'memory'?"),
        (CLEAN.replace("name: b, use", "name: b, uses"), 11, "did you mean 'use'?"),
        (CLEAN + "memory: 1GB", 12, "belongs under limits"),
        (CLEAN + "seed: 8", 12, "seed is given twice (first on line 2)"),
        (CLEAN.replace("  - random", "\t- random"), 9, "tab"),
        (f"```yaml\n{CLEAN}```", 1, "Markdown"),
        (CLEAN.replace("100ms", "1:10"), 4, "'1:10' is not a time"),
        (CLEAN.replace("100ms", "0"), 4, "too short"),
        (CLEAN.replace("100ms", "-1s"), 4, "not a time"),
        (CLEAN.replace("[3]", "[3, 5]"), 6, "swarm has no size 5; its sizes are 3, 4"),
        (CLEAN.replace("[3]", "[3, 3]"), 6, "swarm-3 is listed twice"),
        (CLEAN.replace("sizes: [3]", "sizs: 3"), 6, "did you mean 'sizes'?"),
        (CLEAN.replace("swarm", "swam"), 6, "did you mean 'swarm'?"),
        (CLEAN.replace("pie: false", "pie: 3"), 7, "expected true or false"),
        (CLEAN.replace("round-robin", "swis"), 3, "did you mean 'swiss'?"),
        (CLEAN.replace("random", "randm"), 9, "did you mean 'random'?"),
        (CLEAN.replace("random", "./none/*.py"), 9, "no file matches"),
        (CLEAN.replace("random", "*.py"), 9, "needs ./ before it"),
        (
            CLEAN.replace("name: b", "name: a"),
            11,
            "two bots are called 'a' (the other is on line 10)",
        ),
        (CLEAN.replace("name: b", 'name: "\\e[2J"'), 11, "must be printable"),
        (CLEAN.replace("random", "{name: c}"), 9, "needs either `use`"),
        (CLEAN.replace("random", "{command: [ls], params: {seed: 1}}"), 9, "arena sets that"),
        (CLEAN.replace("random", '{command: [ls], params: {a: "1\\nquit"}}'), 9, "on one line"),
        ("games: [swarm]\nbots: [random]", 2, "at least two bots"),
        ("games: [swarm]\nbots: [mcts(iterations=1, exploration=2)]", 2, "quote the spec"),
        ("games: []\nbots: [random, mcts]", 1, "at least one game"),
        ("games: [swarm]", 1, "the key 'bots' is missing"),
        (CLEAN + "matches_per_pairing: 3", 12, "must be even"),
        (CLEAN + "rounds: 0", 12, "greater than or equal to 1"),
        (CLEAN + "rounds: 1e9", 12, "more than the limit of 10,000,000"),
        (CLEAN + "openings:\n- a1\n- a1 a1", 14, "move 2: a1 is occupied"),
        (CLEAN + "openings: aut", 12, "did you mean 'auto'?"),
        (CLEAN + "limits: {memory: 2000}", 12, "write it like 500MB"),
        (CLEAN + "sprt: {}", 12, "exactly two bots"),
        (CLEAN + "rating: {sigma: 0}", 12, "sigma: should be greater"),
        *((CLEAN.replace("cup", name), 1, "results folder") for name in ("..", "../x", "/tmp/x")),
        ("", 1, "the file is empty"),
        ("# only this\n", 1, "the file is empty"),
        ("- swarm", 1, "expected a mapping"),
        (CLEAN[:-10], 11, "expected ',' or '}'"),
        (CLEAN.replace("cup", "café").encode("cp1252"), 1, "save the file as UTF-8"),
        (CLEAN + "\x07", 12, "control character"),
        (BOMB, 1, "aliases expanded"),
        (MERGE_BOMB, 1, "aliases expanded"),
        ("a: &a [*a]", 1, "nested more than 20 deep"),
        ("[" * 5000, 1, "nested more than 20 deep"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and "\n" not in value else "",
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, line, cause):
    with pytest.raises(InputError, match=rf"cup\.yaml, line {line}: .*{re.escape(cause)}"):
        load(tmp_path, text)


def test_a_huge_or_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="limit of 1 MB"):
        load(tmp_path, CLEAN + "#" * 2**20)
    with pytest.raises(InputError, match=r"did you mean .*cup\.yaml"):
        load_config(tmp_path / "cup.yml")


def test_the_command_exits_2_and_writes_nothing(arena, tmp_path):
    (tmp_path / "cup.yaml").write_text(
        CLEAN.replace(
            "{name: b, use: mcts, params: {iterations",
            "{name: b, use: mcts, params: {\n      iteration",
        )
    )
    said = arena("run", "cup.yaml", status=2).stderr
    assert "cup.yaml, line 12: b has no parameter 'iteration'; did you mean 'iterations'?" in said
    assert not list(tmp_path.glob("results/*"))


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[2].glob("tournaments/**/*.yaml")))
def test_the_shipped_files_load(path):
    assert not any(side.program.problem for side in load_config(path).entrants)
