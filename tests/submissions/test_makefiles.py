"""Submissions that are built."""

import pytest

from arena.config.reader import load_config
from tests.conftest import needs
from tests.submissions.downloads import BOT, canvas, roster, tree, unpacked, zipped
from tests.toys import C_ENGINE, enter, run, versions

MADE = {
    "Makefile": "bot:\n\tcc -o bot main.c\n",
    "main.c": f"{C_ENGINE}int number() {{ return 3; }}",
}


def under(folder, files=MADE):
    return {f"{folder}/{name}": text for name, text in files.items()}


@pytest.mark.parametrize(
    ("files", "kept"),
    [
        (MADE | {"bot": "old"}, {*MADE}),
        (
            MADE | {"plot.py": "print(1)", "book.zip": zipped({"a": ""})},
            {*MADE, "plot.py", "book.zip"},
        ),
        ({"p.zip": zipped(under("a/src") | {"a/notes.pdf": ""})}, {*MADE, "notes.pdf"}),
        ({"p.zip": zipped(MADE | {"lib/Makefile": ""})}, {*MADE, "lib/Makefile"}),
        ({"Makefile-1": MADE["Makefile"], "main-1.c": ""}, {*MADE}),
        (MADE | {"mine.py": BOT}, {*MADE, "bot.py"}),
    ],
    ids=["a product", "a script and data", "nested", "a library", "uploaded again", "Python"],
)
def test_layouts(tmp_path, files, kept):
    unpacked(tmp_path, canvas("ada", 11, files))
    assert set(tree(tmp_path / "class/ada")) == kept and not roster(tmp_path)[0]["problem"]


def test_two_projects_are_not_guessed_between_and_replace_no_bot(tmp_path):
    unpacked(tmp_path, canvas("ada", 11, MADE))
    two = canvas("ada", 11, {"p.zip": zipped(under("one") | under("two"))})
    [outcome] = unpacked(tmp_path, two).outcomes
    assert outcome.change.name == "NO_BOT" and "several bots" in outcome.notes[0]


def test_a_lone_folder_with_a_makefile_is_a_student(tmp_path):
    unpacked(tmp_path, under("ada"))
    assert set(tree(tmp_path / "class/ada")) == {*MADE}


def test_a_submission_without_a_bot_is_not_entered(tmp_path):
    unpacked(tmp_path, under("ada") | {"ben/bot.py": BOT, "eve/report.pdf": ""})
    (tmp_path / "class/mine").mkdir()
    enter(tmp_path, ["./class/*/"])
    assert (tmp_path / "class/eve").is_dir()
    assert [bot.name for bot in load_config(tmp_path / "cup.yaml").entrants] == [
        "ada",
        "ben",
        "mine",
    ]


@needs("bwrap")
@needs("cc")
def test_the_printed_pattern_enters_them_beside_python(tmp_path, arena, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "all.zip").write_bytes(zipped(under("ada") | {"ben/bot.py": BOT}))
    pattern = arena("unpack", "all.zip", "--out", "class").stderr.split()[-1]
    assert not (tmp_path / "cache/arena").exists()
    enter(tmp_path, [pattern])
    assert versions(run(tmp_path)) == [[3]]
    assert [path.name for path in tmp_path.glob("cache/arena/builds/*/*.json")] == ["confined.json"]
