import pytest

from arena.players.finding import find_bot


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize(
    ("spec", "file", "counts"),
    [
        ("mine.py", "lib/values.py", True),
        ("mine.py", "tables.py", True),
        ("mine.py", "rival.py", False),
        ("mine.py", "arena/notes.py", False),
        ("team/bot.py", "team/book.json", True),
        ("team/bot.py", "team/match.html", False),
        ("cmd:true --weights=v1/net.bin", "v1/net.bin", True),
        ("cmd:true --log engine.log", "engine.log", False),
    ],
)
def test_which_edits_change_a_bot(tmp_path, spec, file, counts):
    sources = {
        "mine.py": "import arena\nfrom lib import values",
        "lib/values.py": "import tables",
    }
    write(tmp_path, {file: "", "team/bot.py": "", **sources})
    before = find_bot(spec, tmp_path).fingerprint
    write(tmp_path, {file: "edited"})
    assert (find_bot(spec, tmp_path).fingerprint != before) == counts


def test_an_argument_with_a_slash_counts_whole(tmp_path):
    third, half = (find_bot(f"cmd:true --share {n}/6", tmp_path) for n in (2, 3))
    assert third.fingerprint != half.fingerprint
