"""What students really hand in."""

import pickle
import stat
import struct
import tracemalloc
from zipfile import ZIP_BZIP2, ZIP_STORED, ZipInfo

import pytest

from arena.errors import InputError
from arena.submissions import class_folder
from tests.processes import play, records, write_tournament
from tests.submissions.downloads import BOT, bot, canvas, moodle, roster, tree, unpacked, zipped

OTHER = bot("other")
BROKEN = BOT.replace("clock):", "clock)")


def nested(depth):
    return {"a.zip": zipped(nested(depth - 1))} if depth else {"ada.py": BOT}


def patched(data, offset, form, value):
    """A ZIP of one file, with another value in that file's entry in the directory."""
    data = bytearray(data)
    struct.pack_into(form, data, data.rindex(b"PK\1\2") + offset, value)
    return bytes(data)


def claiming(size, files):
    return patched(zipped(files), 24, "<I", size)


def handed_in(folder, files):
    """Ada's outcome and files. Ben, who comes after her, must never be affected."""
    done = unpacked(folder, moodle("Ada", 1, files) | moodle("Ben", 2, {"ben.py": OTHER}))
    assert tree(folder / "class/ben") == {"bot.py": OTHER.encode()}
    assert [row["problem"] for row in roster(folder)] == [done.outcomes[0].entry.problem, ""]
    assert {path.name for path in folder.iterdir()} == {"class", "download.zip"}
    return done.outcomes[0], tree(folder / "class/ada")


LITTER = ["__MACOSX/p/._a.py", "p/.DS_Store", "p/.git/HEAD", "p/__pycache__/a.pyc"]
GOOD = {
    "any name": ({"My Bot (final).PY": BOT}, []),
    "a library's name": ({"random.py": BOT}, []),
    "a long name": ({"é" * 300 + ".py": BOT}, []),
    "from Notepad": ({"bot.py.txt": BOT, "notes.txt": "it wins"}, ["notes.txt"]),
    "helpers": ({"a.py": "X = 1", "z.py": BOT, "d/w.json": ""}, ["a.py", "d/w.json"]),
    "litter": ({"p.zip": zipped({"p/a.py": BOT} | dict.fromkeys(LITTER, OTHER))}, []),
    "an environment": ({"a.py": BOT, "env/pyvenv.cfg": "", "env/bin/b.py": OTHER}, []),
    "three ZIPs deep": (nested(3), []),
    "a ZIP beside a report": ({"r.pdf": "", "p.zip": zipped({"p/src/a.py": BOT})}, ["r.pdf"]),
    "a ZIP as data": ({"a.py": BOT, "book.zip": zipped({"bot.py": OTHER})}, ["book.zip"]),
    "from Windows": ({"p.zip": zipped({"C:\\p\\a.py": BOT, "C:\\p\\d\\w": ""})}, ["d/w"]),
    "paths that lead out": ({"../../../a.py": BOT, "p/../../../../x": ""}, ["p/x"]),
    "absolute paths": ({"p.zip": zipped({"/home/a/a.py": BOT, "/home/a/w": ""})}, ["w"]),
    "tests": ({"a.py": BOT, "test_a.py": OTHER, "old/b.py": OTHER}, ["old/b.py", "test_a.py"]),
    "two copies": ({"a.py": BOT, "b.py": BOT}, ["b.py"]),
    "numbered drafts": ({"bot.py": BOT, "bot-1.py": OTHER}, ["bot-1.py"]),
    "a broken draft": ({"bot.py": BOT, "draft.py": BROKEN}, ["draft.py"]),
    "a bot.py that is none": ({"a.py": BOT, "bot.py": "import sys"}, ["bot.py.txt"]),
    "a file where a folder is": ({"a.py": BOT, "d": "", "d/w": ""}, ["d"]),
}


@pytest.mark.parametrize(("files", "beside"), GOOD.values(), ids=GOOD)
def test_the_bot_becomes_bot_py(tmp_path, files, beside):
    outcome, found = handed_in(tmp_path, files)
    assert (found.pop("bot.py"), outcome.entry.problem) == (BOT.encode(), "")
    assert sorted(found) == beside


NO_BOT = {
    "a PDF": ({"report.pdf": "%PDF"}, "has no Python file, only report.pdf"),
    "a RAR": ({"a.rar": ""}, "only ZIPs are opened"),
    "two bots": ({"a.py": BOT, "b.py": OTHER}, "none is clearly the entry: a.py, b.py"),
    "a broken and a sound one": ({"a.py": BROKEN, "b.py": BOT}, "several bots"),
    "two bot.py": ({"v1/bot.py": BOT, "v2/bot.py": OTHER}, "v1/bot.py, v2/bot.py"),
    "a helper's name": ({"a.py": f"import bot\n{BOT}", "bot.py": ""}, "helper that is called"),
    "no ZIP": ({"a.zip": "Rar!"}, "a.zip is not a ZIP"),
    "a password": ({"a.zip": patched(zipped({"a.py": BOT}), 8, "<H", 1)}, "a.py is locked"),
    "damage": ({"a.zip": zipped({"a.py": BOT}, ZIP_STORED).replace(b"Mine", b"Mime")}, "damaged"),
    "bzip2": ({"a.zip": zipped({"a.py": BOT}, ZIP_BZIP2)}, "not compressed with Deflate"),
    "too deep": (nested(4), "ZIPs past the limit of 3"),
    "too large": ({"a.zip": claiming(2**31, {"a.py": BOT})}, "limit of 100 MB"),
    "too many": ({f"{n}.py": "" for n in range(2001)}, "limit of 2,000 files"),
    "too many folders": ({"d/" * 500 + "a.py": BOT}, "past the limit of 15"),
}


@pytest.mark.parametrize(("files", "problem"), NO_BOT.values(), ids=NO_BOT)
def test_without_a_clear_bot_there_is_a_problem_and_no_bot_py(tmp_path, files, problem):
    outcome, found = handed_in(tmp_path, files)
    assert problem in outcome.entry.problem and "bot.py" not in found


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"a.py": BROKEN, "b.py": ""}, "a.py, line 4: SyntaxError: expected ':'"),
        ({"a.py": f"import b\n{BOT}", "b.py": "\n x"}, "b.py, line 2: IndentationError"),
        ({"a.py": BOT.encode("utf-16")}, "a.py is not UTF-8 text"),
        ({"a.py": BOT.replace("(Bot)", ""), "b.py": ""}, "a.py has no subclass of Bot"),
        ({"a.py": "x = " + "-" * 10**5 + "1"}, "a.py is nested too deeply"),
    ],
)
def test_a_bot_that_cannot_start_is_there_to_be_mended(tmp_path, files, problem):
    outcome, found = handed_in(tmp_path, files)
    assert outcome.entry.problem.startswith(problem)
    assert found["bot.py"] in (files["a.py"], str(files["a.py"]).encode())


def test_a_choice_between_bots_is_told(tmp_path):
    files = {"base.py": BOT, "z.py": f"import base\n{OTHER}", "v2.zip": zipped({"a.py": BOT})}
    outcome, found = handed_in(tmp_path, files)
    assert found["bot.py"].startswith(b"import base")
    assert outcome.notes == (
        "did not open v2.zip, as there is a bot outside",
        "took z.py as the bot, and not base.py",
    )


def test_links_are_left_out_and_no_code_is_run(tmp_path):
    link = ZipInfo("secret")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    code = f"open({str(tmp_path / 'ran')!r}, 'w')\n{BOT}"
    outcome, found = handed_in(tmp_path, {"a.zip": zipped({link: "../ben/bot.py", "a.py": code})})
    assert (list(found), outcome.notes) == (["bot.py"], ("links are left out: secret",))


def test_a_file_is_not_expanded_past_the_size_that_it_declares(tmp_path):
    files = {"a.zip": claiming(100, {"a.py": bytes(30 << 20)})}
    tracemalloc.start()
    try:
        outcome, _ = handed_in(tmp_path, files)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert outcome.entry.problem == "a.py is damaged" and peak < 10 << 20


@pytest.mark.parametrize("files", [{"w": "x" * 600}, {"a.zip": zipped({"w": "x" * 600})}])
def test_a_download_past_its_limit_changes_nothing(tmp_path, monkeypatch, files):
    monkeypatch.setattr(class_folder, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        unpacked(tmp_path, moodle("Ada", 1, files) | moodle("Ben", 2, files))
    assert not (tmp_path / "class").exists()


def test_renamed_and_moved_files_still_find_each_other_in_a_match(tmp_path):
    def bot_with(line):
        return f"{line}\n{BOT}"

    lazy = BOT.replace("        return", "        from .more import X\n        return")
    students = {
        "copies": {
            "a-2.py": bot_with(
                "import h; assert open('w.json').read() + open('layer-1.txt').read() == 'new1'\n"
                "assert [open(f'part-{n}.txt').read() for n in (1, 2)] == ['1', '2']"
            ),
            "h-1.py": "",
            "w.json": "old",
            "w-1.json": "new",
            "layer-1.txt": "1",
            "part-1.txt": "1",
            "part-2.txt": "2",
        },
        "circular": {
            "ada-1.py": bot_with("DEPTH = []\nimport h; assert h.DEPTH is DEPTH"),
            "h.py": "from ada import DEPTH",
        },
        "pickled": {
            "ada.py": bot_with("import pickle\nclass Net: ...\npickle.load(open('n.pkl', 'rb'))"),
            "n.pkl": pickle.GLOBAL + b"ada\nNet\n" + pickle.STOP,
        },
        "starter": {
            "p.zip": zipped(
                {"my-bot/src/my_bot/__init__.py": lazy, "my-bot/src/my_bot/more.py": "X = 1"}
                | {"my-bot/tests/test_it.py": OTHER, "my-bot/pyproject.toml": ""}
            )
        },
        "package": {"p.zip": zipped({"p/ai/bot.py": bot_with("import ai.h"), "p/ai/h.py": ""})},
        "imported": {"bot.py": "from real import Mine", "real.py": BOT, "spare.py": OTHER},
        "derived": {
            "a.py": "from arena_bots.greedy import Greedy as G\nclass A(G): ...",
            "b.py": "",
        },
        "outside": {"p.zip": zipped({"src/a.py": bot_with("open('data/w')"), "data/w": ""})},
    }
    files = {}
    for number, (name, own) in enumerate(students.items()):
        files |= canvas(name, number, own)
    unpacked(tmp_path, files)
    assert [row["problem"] for row in roster(tmp_path)] == [""] * len(students)
    write_tournament(tmp_path, bots=["./class/*/"], format="swiss", rounds=1)
    played = records(play(tmp_path, workers=1).folder)
    assert {record.black for record in played} == set(students)
    assert {record.end for record in played} == {"rules"}
