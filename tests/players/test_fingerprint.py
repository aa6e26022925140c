"""Which files a bot is made of, and the fingerprints that version 0.1.0 gave."""

import pytest
from arena.players.files import helpers
from arena.players.fingerprint import same_bot

from arena.players import folders
from arena.players.finding import entry_of, find_bot, locate

WRAPPER = """#!/bin/sh
# not rival.py
here=$(dirname "$0")
mkdir -p logs
"$here/engine" --net "nets/big net.bin" 2>> errors.txt | tee said.txt
sh ${0%/*}/inner.sh
"""
SOURCES = {
    "mine.py": "import arena, random, yaml, queue\nfrom lib import values\nimport deep.down.x",
    "pushy.py": "import sys\nsys.path.insert(0, '.')\nimport queue",
    "lib/values.py": "import tables",
    "deep/down/x.py": "",
    "team/bot.py": "import util",
    "bin/run": WRAPPER,
    "bin/inner.sh": "java -cp classes:jars/* Main",
    "launch.py": "import os, tables\nos.execv('bin/engine', ['rival.py'])",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
        (folder / name).chmod(0o755 if name.startswith("bin/") else 0o644)


@pytest.mark.parametrize(
    ("spec", "keys", "own", "others"),
    [
        (
            "mine.py",
            {},
            "lib/values.py tables.py deep/down/x.py",
            "rival.py arena/notes.py arena.py random.py yaml.py queue.py",
        ),
        ("pushy.py", {}, "queue.py", "rival.py"),
        ("mine:Mine", {}, "mine.py tables.py", "rival.py"),
        ("team/bot.py", {}, "team/book.json", "team/match.html team/.notes"),
        (
            "team/bot.py",
            {"files": ["team/*.pgn", "books"]},
            "team/bot.py team/util.py team/book.pgn books/b.pgn",
            "team/diary.txt books/b.log",
        ),
        ("cmd:true --weights=v1/net.bin --log logs/e.log", {}, "v1/net.bin", "logs/e.log"),
        ("cmd:true -cp build:a.jar:jars/* Main", {}, "build/x/A.class a.jar jars/b.jar", "b.jar"),
        ("cmd:true -cp . Main", {}, "Main.class x/A.class", "rival.py"),
        ("cmd:true --nets=nets . .. /tmp", {}, "nets/a.bin", "rival.py"),
        ("cmd:true -m mine", {}, "mine.py tables.py", "rival.py"),
        ("cmd:true launch.py", {}, "tables.py bin/engine", "rival.py"),
        ("cmd:sh -c 'exec bin/engine >out.txt'", {}, "bin/engine", "out.txt"),
        (
            "cmd:bin/run",
            {},
            "bin/engine nets/big_net.bin bin/inner.sh classes/A.class jars/b.jar",
            "rival.py errors.txt said.txt logs/1.txt bin/other",
        ),
        ("cmd:./run", {"dir": "bin"}, "bin/other bin/sub/x", "rival.py bin/games.pgn"),
        (
            "cmd:sh inner.sh --out said.txt",
            {"dir": "bin", "files": ["nets/*.bin"]},
            "bin/inner.sh nets/a.bin",
            "bin/other bin/said.txt",
        ),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_which_edits_change_a_bot(tmp_path, spec, keys, own, others):
    own, others = ([name.replace("_", " ") for name in each.split()] for each in (own, others))
    write(tmp_path, dict.fromkeys([*own, *others], "") | SOURCES)
    before = locate(spec, tmp_path, **keys)
    assert not before.program.problem
    changing = []
    for name in [*own, *others]:
        with (tmp_path / name).open("a") as file:
            file.write("\n# edited")
        now = locate(spec, tmp_path, **keys)
        changing += [name] if now.fingerprint != before.fingerprint else []
        before = now
    assert changing == own
    assert set(own) <= before.code.digests.keys()


def test_a_linked_folder_counts_unless_it_is_large_or_leads_back(tmp_path, monkeypatch):
    write(tmp_path, {"team/bot.py": "", "common/a.py": "", "common/b.py": ""})
    (tmp_path / "team/lib").symlink_to("../common")
    (tmp_path / "team/up").symlink_to("..")
    files = ["team/bot.py", "team/lib/a.py", "team/lib/b.py"]
    assert list(find_bot("team/", tmp_path).code.digests) == files
    monkeypatch.setattr(folders, "MAX_FILES", 1)
    assert list(find_bot("team/", tmp_path).code.digests) == files[:1]


def test_a_log_that_appears_does_not_change_an_engine(tmp_path):
    before = find_bot("cmd:true --log logs/e.log", tmp_path)
    write(tmp_path, {"logs/e.log": ""})
    assert same_bot(entry_of(before), entry_of(find_bot("cmd:true --log logs/e.log", tmp_path)))


def test_an_argument_with_a_slash_counts_whole(tmp_path):
    third, half = (find_bot(f"cmd:true --share {n}/6", tmp_path) for n in (2, 3))
    assert third.fingerprint != half.fingerprint


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ("def f():\n    import b\nimport a", "ba"),
        ("import os.path, a; import b", "ab"),
        ("\ufefffrom a import b", "a"),
        ("try: import a\nexcept ImportError: pass", "a"),
        ("import a as b\n'\\d'", "a"),
        ("importlib.import_module('a.x'); exec('import b')", "ab"),
        ("'''\nimport a\n'''\nfrom .b import c", ""),
        ("import a\n(", ""),
        ("import a\0", ""),
        ("import a\n" + "-" * 100_000 + "1", ""),
    ],
    ids=range(10),
)
@pytest.mark.filterwarnings("error")
def test_the_helpers_of_a_file_are_what_python_would_import(tmp_path, source, found):
    write(tmp_path, {"mine.py": source, "a.py": "", "b.py": ""})
    bot = find_bot("mine.py", tmp_path)
    assert bot.fingerprint
    assert [path.stem for path in helpers(bot.program)] == list(found)


BESIDE = {
    "a.py": "import c",
    "b.py": "B",
    "c.py": "C",
    "random.py": "import b",
    "pack/m.py": "import a",
    "team/bot.py": "",
    "team/book.pgn": "",
    "team/data/w": "W",
    "bin/run": "#!/bin/sh\nbin/engine",
    "bin/engine": "E",
}
# The spec, the text of mine.py, whether version 0.1.0 counted the same files, and what it gave.
FIRST = [
    ("mine.py", "import a\nimport b", True, "19fe068f6cae"),
    ("mine.py", "def f():\n    import b\nimport a, pack", True, "c125b681bbec"),
    ("mine.py", "'''\nimport b\n'''\nimport a, b", True, "c7d31eefe2fe"),
    ("mine.py(x=1.0)", "", True, "a877fafda5b5"),
    ("team/", "", True, "ade4de9536a4"),
    ("pack.m:M", "", False, "55896a664d8b"),
    ("cmd:bin/engine ./b.py b.py --net=team/data/w team/book.pgn", "", True, "19cf43131b19"),
    ("mine.py", "import os.path, b", False, "a621642b59d8"),
    ("mine.py", "import a; import b", False, "124bb3fd0781"),
    ("mine.py", "\ufeffimport b", False, "35bd27667403"),
    ("mine.py", "'''\nimport b\n'''", False, "7ea20d17b0d2"),
    ("mine.py", "import b\n(", False, "c0ac6fca4f19"),
    ("mine.py", "import random", False, "6e6345159363"),
    ("cmd:bin/run", "", False, "e0e888e0bc80"),
    ("cmd:bin/engine team/data", "", False, "6be76c83e9f0"),
]


@pytest.mark.parametrize(("spec", "source", "same_files", "first"), FIRST, ids=range(len(FIRST)))
def test_the_first_versions_fingerprint_is_kept_or_known(tmp_path, spec, source, same_files, first):
    write(tmp_path, BESIDE | {"mine.py": source})
    bot = find_bot(spec, tmp_path)
    assert (bot.fingerprint == first, bot.code.first_fingerprint) == (same_files, first)
    assert same_bot({"fingerprint": first}, entry_of(bot))
    assert not same_bot({"fingerprint": "0" * 12}, entry_of(bot))
