"""The slips of a first bot, each met in a real process."""

import pytest

from arena.players.finding import find_bot
from tests.processes import match

IMPORT = "from arena import Bot\n"
METHOD = "    def choose_move(self, state, clock):\n        return state.legal_moves()[0]\n"
CLASS = "class Mine(Bot):\n" + METHOD
SOUND = IMPORT + CLASS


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
            SOUND + CLASS.replace("Mine", "Other"),
            "(Mine, Other); keep one, or choose with mine.py:",
        ),
        (SOUND.replace("choose_move", "chose_move"), "choose_move in Mine (it has chose_move)"),
        (SOUND.replace("choose_move", "chooseMove"), "(it has chooseMove)"),
        (SOUND.replace(", clock", ""), "write: def choose_move(self, state, clock):"),
        (SOUND.replace("clock):", "clock)"), "syntax error in mine.py, line 3: expected ':'"),
        (CLASS, "write: from arena import Bot (mine.py, line 1)"),
        ("import no_such_thing\n" + SOUND, "imports no_such_thing, which is missing: install it"),
        ("from . import utils\n" + SOUND, "write just: import helper"),
        (SOUND.replace("state.legal_moves()[0]", "0"), "returned 0, a number; return the move"),
        (SOUND.replace("[0]", "[:1]"), "a move is one string from state.legal_moves()"),
        (SOUND.replace("return ", ""), "returned None, so a path through choose_move lacks a"),
        (SOUND.replace("state.legal_moves()[0]", "random.x"), "write: import random (mine.py"),
    ],
    ids=lambda value: "" if "\n" in value else value[:40],
)
def test_a_slip_gets_a_plain_message(tmp_path, source, message):
    write(tmp_path, {"mine.py": source})
    assert message in match(find_bot("mine.py", tmp_path)).detail


@pytest.mark.parametrize(
    ("spec", "files"),
    [
        ("random.py", {"random.py": "import random\n" + SOUND}),
        ("./ann", {"ann/bot.py": SOUND, "ann/random.py": ""}),
    ],
)
def test_a_file_called_random_is_named(tmp_path, spec, files):
    write(tmp_path, files)
    assert "random.py, which hides the module random" in match(find_bot(spec, tmp_path)).detail


def test_a_neighbor_called_random_harms_nobody_else(tmp_path):
    user = "import random\n" + SOUND.replace("state.legal_moves()[0]", "state.random_move(random)")
    write(tmp_path, {"random.py": "1 / 0", "mine.py": user})
    assert match(find_bot("mine.py", tmp_path), find_bot("random", tmp_path)).end == "rules"


@pytest.mark.parametrize("file", ["bot.py", "mine.py"])
def test_two_bots_each_have_their_own_utils(tmp_path, file):
    user = "import utils\n" + SOUND.replace("[0]", "[utils.PICK]")
    for student, pick in (("ann", 0), ("bo", -1)):
        write(tmp_path / student, {file: user, "utils.py": f"PICK = {pick}"})
    record = match(find_bot(f"ann/{file}", tmp_path), find_bot(f"bo/{file}", tmp_path))
    assert (record.end, record.moves[:2]) == ("rules", ("a1", "e3"))


def test_an_imported_bot_is_no_second_entry(tmp_path):
    source = "from arena_bots.greedy import Greedy\n" + SOUND.replace("(Bot)", "(Greedy)")
    write(tmp_path, {"mine.py": source})
    assert match(find_bot("mine.py", tmp_path)).end == "rules"
