import shutil
from itertools import count
from pathlib import Path

import pytest

from arena.errors import ArenaError, InputError
from arena.store.writer import locked
from arena.submissions.class_folder import Change
from tests.submissions.downloads import bot, canvas, moodle, roster, tree, unpacked, zipped


def download(**versions):
    files = {}
    for name, version in versions.items():
        own = {"a.py": bot(version)} if version else {"report.pdf": ""}
        files |= moodle(name.title(), ord(name[0]), own)
    return files


def changes(done):
    return {outcome.entry.bot: outcome.change for outcome in done.outcomes}


def code(folder, name):
    return (folder / "class" / name / "bot.py").read_text()


def test_what_is_added_replaced_and_held_back(tmp_path):
    first = download(ada=1, ben=1, cy=1, di=1, eve=1, flo=None, gus=1)
    unpacked(tmp_path, first)
    before = tree(tmp_path / "class")
    assert set(changes(unpacked(tmp_path, first)).values()) == {Change.UNCHANGED}
    assert tree(tmp_path / "class") == before

    for name in ("cy", "di"):
        (tmp_path / "class" / name / "bot.py").write_text("mended")
    (tmp_path / "class/ben/.DS_Store").touch()
    second = download(ada=1, ben=2, cy=1, di=2, eve=None, flo=1, hal=1)
    done = unpacked(tmp_path, second)
    assert changes(done) == {
        "ada": Change.UNCHANGED,
        "ben": Change.REPLACED,
        "cy": Change.UNCHANGED,
        "di": Change.EDITED,
        "eve": Change.NO_BOT,
        "flo": Change.REPLACED,
        "hal": Change.ADDED,
    }
    assert done.absent == ["gus"]
    names = ["ben", "cy", "di", "eve", "gus", ".replaced/ben-1"]
    assert [code(tmp_path, n) for n in names] == [bot(2), "mended", "mended", *[bot(1)] * 3]
    assert [row["problem"] for row in roster(tmp_path)] == [""] * 8

    assert changes(unpacked(tmp_path, first))["ben"] == Change.OLDER
    assert changes(unpacked(tmp_path, second, force=["di"]))["di"] == Change.REPLACED
    assert (code(tmp_path, "di"), code(tmp_path, ".replaced/di-1")) == (bot(2), "mended")
    with pytest.raises(InputError, match="no bot 'bem'; did you mean 'ben'"):
        unpacked(tmp_path, second, force=["bem"])


def test_only_new_takes_no_resubmission_but_those_asked_for(tmp_path):
    unpacked(tmp_path, canvas("ada", 1, {"a.py": bot(1)}) | canvas("ben", 2, {"a.py": bot(1)}))
    later = {}
    for number, name in enumerate(["ada", "ben", "cy"], 1):
        later |= canvas(f"{name}_LATE", number, {"a-1.py": bot(2)})
    unpacked(tmp_path, later, only_new=True, force=["ben"])
    found = [(code(tmp_path, row["bot"]), row["late"]) for row in roster(tmp_path)]
    assert found == [(bot(1), ""), (bot(2), "yes"), (bot(2), "yes")]


@pytest.mark.parametrize("lost", [None, "roster.csv", ".unpacked.json"])
def test_a_name_stays_when_a_namesake_appears(tmp_path, lost):
    first = moodle("Sam Lee", 7, {"a.py": bot("first")})
    unpacked(tmp_path, first)
    if lost:
        (tmp_path / "class" / lost).unlink()
    done = unpacked(tmp_path, moodle("Sam Lee", 3, {"a.py": bot("second")}) | first)
    assert {row["id"]: row["bot"] for row in roster(tmp_path)} == {"7": "sam_lee", "3": "sam_lee_3"}
    assert (code(tmp_path, "sam_lee"), code(tmp_path, "sam_lee_3")) == (bot("first"), bot("second"))
    assert done.warnings[0].startswith("sam_lee_3 is taken to be someone other than sam_lee;")


def test_a_name_stays_when_the_students_changes(tmp_path):
    unpacked(tmp_path, moodle("Ada Byron", 1, {"a.py": bot(1)}))
    done = unpacked(tmp_path, moodle("Ada Lovelace", 1, {"a.py": bot(2)}))
    assert changes(done) == {"ada_byron": Change.REPLACED} and len(roster(tmp_path)) == 1
    assert done.warnings[0].startswith("ada_byron now goes by Ada Lovelace (1)")


def test_the_organisers_own_folders_and_names_are_respected(tmp_path):
    unpacked(tmp_path, download(ada=1, cy=1))
    folder = tmp_path / "class"
    (folder / "ada").rename(folder / "Deep Ada")
    (folder / "roster.csv").write_text(
        (folder / "roster.csv").read_text().replace("ada", "Deep Ada")
    )
    shutil.rmtree(folder / "cy")
    (folder / "BEN").mkdir()
    done = unpacked(tmp_path, download(ada=2, ben=1, cy=1))
    assert changes(done) == {
        "Deep Ada": Change.REPLACED,
        "ben_98": Change.ADDED,
        "cy": Change.ADDED,
    }
    assert [row["bot"] for row in roster(tmp_path)] == ["Deep Ada", "cy", "ben_98"]


def test_the_organisers_columns_rows_and_corrections_stay_in_the_roster(tmp_path):
    late = canvas("ada_LATE", 1, {"a.py": bot(1)})
    unpacked(tmp_path, late | canvas("ben", 2, {"a.pdf": ""}))
    edited = (
        "Class of 2026\r\nPenalty;Bot;Name;ID;Late;Problem\r\n-2,5;ben;Ben B.;2;;no Python\r\n"
        ";ada;'=Ada;1;excused;\r\n;;Lee, Cy;003;;\r\n;;Di;4;;ill\r\n;../out;Eve;5;;\r\n"
    ).encode("utf-16")
    (tmp_path / "class/roster.csv").write_bytes(edited)
    unpacked(tmp_path, late)
    assert (tmp_path / "class/roster.csv").read_bytes() == edited
    later = canvas("ben", 2, {"a.py": bot(1)}) | canvas("leecy", 3, {"a.py": bot(1)})
    unpacked(tmp_path, late | later | canvas("eve", 5, {"a.py": bot(1)}))
    assert (tmp_path / "class/roster.csv").read_text().splitlines() == [
        "Class of 2026",
        "Penalty,Bot,Name,ID,Late,Problem",
        '"-2,5",ben,Ben B.,2,,',
        ",ada,'=Ada,1,excused,",
        ',leecy,"Lee, Cy",003,,',
        ",,Di,4,,ill",
        ",../out,Eve,5,,",
        ",eve,eve,5,,",
    ]
    assert (tmp_path / "class/.replaced/roster-1.csv").read_bytes() == edited


def test_a_gradebook_as_the_roster_keeps_its_headers_and_cells(tmp_path):
    (tmp_path / "class").mkdir()
    book = 'Student,ID, Late ,,x,x,Bot\n    Points Possible,,5,,,,\n"Lee, Cy",3, 2 days,,-,b,\n'
    (tmp_path / "class/roster.csv").write_text(book)
    for _ in range(2):
        unpacked(tmp_path, canvas("leecy_LATE", 3, {"a.py": bot(1)}) | {"=x_4_5_a.py": bot(1)})
        assert (tmp_path / "class/roster.csv").read_text().splitlines() == [
            "Student,ID, Late ,,x,x,Bot,arena late,problem",
            "    Points Possible,,5,,,,,,",
            '"Lee, Cy",3, 2 days,,-,b,leecy,yes,',
            "'=x,4,,,,,x,,",
        ]


@pytest.mark.parametrize(
    ("name", "cause"), [("roster.csv", "column"), (".unpacked.json", "damaged")]
)
def test_what_cannot_be_read_is_not_overwritten(tmp_path, name, cause):
    unpacked(tmp_path, download(ada=1))
    (tmp_path / "class" / name).write_text("my notes")
    before = tree(tmp_path / "class")
    with pytest.raises(InputError, match=cause):
        unpacked(tmp_path, download(ada=2))
    assert tree(tmp_path / "class") == before


def test_two_commands_do_not_share_a_folder(tmp_path):
    with locked(tmp_path / "class"), pytest.raises(ArenaError, match="another arena"):
        unpacked(tmp_path, download(ada=1))


def test_the_same_command_finishes_the_job_wherever_it_was_stopped(tmp_path, monkeypatch):
    first, second = download(ada=1, ben=None), download(ada=2, ben=1, cy=1, di=None)
    for files in (first, second):
        unpacked(tmp_path, files)
    whole = tree(tmp_path / "class")
    for moves in count():
        (folder := tmp_path / f"after-{moves}").mkdir()
        unpacked(folder, first)
        allowed = [True] * moves

        def move(path, target, allowed=allowed, real=Path.replace):
            return allowed.pop() and real(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "rename", move)
            patch.setattr(Path, "replace", move)
            patch.setattr(shutil, "rmtree", lambda *_, **__: None)  # as after a kill
            try:
                unpacked(folder, second)
                break
            except IndexError:
                pass
        unpacked(folder, second)
        found = tree(folder / "class")
        found.pop(".replaced/roster-2.csv", None)
        assert found == whole
    assert moves == 9


def test_the_command_says_what_changed(arena, tmp_path):
    (tmp_path / "1.zip").write_bytes(zipped(download(ada=1, ben=1, cy=None, di=1)))
    (tmp_path / "2.zip").write_bytes(zipped(download(ada=2, ben=2, cy=None, eve=1)))
    assert arena("unpack", "1.zip", "--out", "class").stdout.splitlines() == [
        "4 submissions from Moodle: 4 added",
        "  cy: has no Python file, only report.pdf",
    ]
    done = arena("unpack", "2.zip", "--out", "class", "--only-new", "--replace", "class/ben/")
    assert done.stdout.splitlines() == [
        "4 submissions from Moodle: 1 added, 1 replaced, 1 held back, 1 unchanged",
        "  ada: held back, as only new students were asked for",
        "  ben: replaced; the earlier version is in class/.replaced/ben-1",
        "  eve: added",
        "Not in this download, and left as they are: di",
    ]
