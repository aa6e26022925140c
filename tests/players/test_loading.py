"""The mistakes of a first bot, each met in a real process."""

import pytest

from arena.players.lookup import find_bot
from tests.processes import match

IMPORT = "from arena import Bot\n"
METHOD = "    def choose_move(self, state, clock):\n        return state.legal_moves()[0]\n"
CLASS = "class Mine(Bot):\n" + METHOD
WORKING = IMPORT + CLASS


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (IMPORT, "has no Bot subclass in mine.py"),
        ("class Mine:\n" + METHOD, "write: class Mine(Bot):"),
        (
            WORKING + CLASS.replace("Mine", "Other"),
            "(Mine, Other); keep one, or choose with mine.py:",
        ),
        (WORKING.replace("choose_move", "chose_move"), "choose_move in Mine (it has chose_move)"),
        (WORKING.replace("choose_move", "chooseMove"), "(it has chooseMove)"),
        (WORKING.replace(", clock", ""), "write: def choose_move(self, state, clock):"),
        (WORKING.replace("clock):", "clock)"), "syntax error in mine.py, line 3: expected ':'"),
        (CLASS, "write: from arena import Bot (mine.py, line 1)"),
        ("import no_such_thing\n" + WORKING, "imports no_such_thing, which is missing: install it"),
        ("from . import utils\n" + WORKING, "write just: import helper"),
        (WORKING.replace("state.legal_moves()[0]", "0"), "returned 0, a number; return the move"),
        (WORKING.replace("[0]", "[:1]"), "a move is one string from state.legal_moves()"),
        (WORKING.replace("return ", ""), "returned None, so choose_move can reach its end"),
        (WORKING.replace("state.legal_moves()[0]", "random.x"), "write: import random (mine.py"),
    ],
    ids=lambda value: "" if "\n" in value else value[:40],
)
def test_a_mistake_gets_a_plain_message(tmp_path, source, message):
    write(tmp_path, {"mine.py": source})
    assert message in match(find_bot("mine.py", tmp_path)).detail


@pytest.mark.parametrize(
    ("spec", "files"),
    [
        ("random.py", {"random.py": "import random\n" + WORKING}),
        ("./ann", {"ann/bot.py": WORKING, "ann/random.py": ""}),
    ],
)
def test_a_file_called_random_is_named(tmp_path, spec, files):
    write(tmp_path, files)
    assert "random.py, which hides the module random" in match(find_bot(spec, tmp_path)).detail


def test_a_neighbor_called_random_harms_nobody_else(tmp_path):
    user = "import random\n" + WORKING.replace(
        "state.legal_moves()[0]", "state.random_move(random)"
    )
    write(tmp_path, {"random.py": "1 / 0", "mine.py": user})
    assert match(find_bot("mine.py", tmp_path), find_bot("random", tmp_path)).end == "rules"


@pytest.mark.parametrize("file", ["bot.py", "mine.py"])
def test_two_bots_each_have_their_own_utils(tmp_path, file):
    user = "import utils\n" + WORKING.replace("[0]", "[utils.PICK]")
    for student, pick in (("ann", 0), ("bo", -1)):
        write(tmp_path / student, {file: user, "utils.py": f"PICK = {pick}"})
    record = match(find_bot(f"ann/{file}", tmp_path), find_bot(f"bo/{file}", tmp_path))
    assert (record.end, record.moves[:2]) == ("rules", ("a1", "e3"))


def test_an_imported_bot_is_no_second_entry(tmp_path):
    source = "from arena_bots.greedy import Greedy\n" + WORKING.replace("(Bot)", "(Greedy)")
    write(tmp_path, {"mine.py": source})
    assert match(find_bot("mine.py", tmp_path)).end == "rules"


POOL = """import functools, multiprocessing
def twice(n): return 2 * n
@functools.cache
def pool(): return multiprocessing.get_context("METHOD").Pool(1)
"""


@pytest.mark.parametrize(
    ("file", "method"), [("doe_bot.v2-1.py", "spawn"), ("wave.py", "forkserver")]
)
def test_a_pool_can_import_the_bot_whatever_its_file_is_called(tmp_path, file, method):
    bot = WORKING.replace("[0]", "[pool().apply(twice, [0])]")
    write(tmp_path, {file: POOL.replace("METHOD", method) + bot})
    assert match(find_bot(file, tmp_path)).end == "rules"
    assert [path.name for path in tmp_path.iterdir()] == [file]


@pytest.mark.parametrize(
    "script",
    [
        "input('Your move?')",
        "import arena; arena.run_tournament({'games': 'swarm', 'bots': [__file__, 'random']})",
    ],
    ids=["input", "tournament"],
)
def test_a_missing_main_guard_gets_a_hint(tmp_path, script):
    write(tmp_path, {"mine.py": WORKING + script})
    assert 'if __name__ == "__main__":' in match(find_bot("mine.py", tmp_path)).detail


@pytest.mark.parametrize("file", ["mine.py", "helper.py"])
def test_utf_16_gets_a_hint(tmp_path, file):
    write(tmp_path, {"mine.py": "import helper\n" + WORKING})
    (tmp_path / file).write_text(WORKING, encoding="utf-16")
    assert f"{file} saved as UTF-16" in match(find_bot("mine.py", tmp_path)).detail
