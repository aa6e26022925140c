"""Who handed in what, and what their bots are called."""

import json
import struct
import unicodedata
import zlib
from zipfile import ZipInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena.errors import InputError
from arena.report.roster import read_roster
from arena.wording import is_name
from tests.submissions.downloads import BOT, bot, canvas, moodle, roster, tree, unpacked, zipped

METADATA = """\
---
submission_11:
  :submitters:
  - :name: Ada Lovelace
    :sid: 007
    :email: ada@example.org
  :created_at: 2026-03-01 10:00:00.000000000 Z
  :history:
  - :submitters:
    - :name: Someone Else
...
submission_12:
  :submitters:
  - {":name": Ben, ":sid": "2"}
  - {":name": Cy, ":sid": null, ":email": cy@example.org}
submission_13:
  :submitters:
  - :name: Di
    :sid: '4'
"""


def listed(folder):
    return [tuple(row.values()) for row in roster(folder)]


def test_canvas(tmp_path):
    done = unpacked(
        tmp_path,
        canvas("lovelaceada", 12, {"2024_1_final.py": bot("ada")})
        | canvas("de_la_cruzben_LATE", 13, {"a.py": bot(1), "a-2.py": bot(2), "a-1.py": bot(3)})
        | {"leecy_14_text.html": "<p>sorry", "LATE_anon_x7Kq2_55_bot.py": BOT},
    )
    assert listed(tmp_path) == [
        ("anon_x7kq2", "anon_x7Kq2", "x7Kq2", "yes", ""),
        ("de_la_cruzben", "de_la_cruzben", "13", "yes", ""),
        ("leecy", "leecy", "14", "", "has no Python file, only text.html"),
        ("lovelaceada", "lovelaceada", "12", "", ""),
    ]
    assert tree(tmp_path / "class/de_la_cruzben") == {"bot.py": bot(3).encode()}
    assert done.outcomes[1].notes == ("took a-1.py as a later copy of a.py, a-2.py",)
    assert done.warnings == []


@pytest.mark.parametrize("top", ["", "CS_101_2026_cup/"])
@pytest.mark.parametrize("joint", ["/", "_/", "_", "_\\"])
def test_moodle(tmp_path, top, joint):
    files = {
        f"Ada Lovelace_12_assignsubmission_file{joint}ben_1_2_x.py": BOT,
        f"Ada Lovelace_12_assignsubmission_onlinetext{joint}onlinetext.html": "",
        f"Ada Lovelace_12_assignfeedback_file{joint}bot.py": bot("the teacher's"),
        "Ben_13_assignsubmission_file_/": "",
        "__MACOSX/Cy_14_assignsubmission_file_/._bot.py": "",
    }
    assert unpacked(tmp_path, {top + name: data for name, data in files.items()}).warnings == []
    assert listed(tmp_path) == [
        ("ada_lovelace", "Ada Lovelace", "12", "", ""),
        ("ben", "Ben", "13", "", "handed in no files"),
    ]
    assert tree(tmp_path / "class/ada_lovelace") == {"bot.py": BOT.encode(), "onlinetext.html": b""}


def test_gradescope_has_teams_and_numbers_each_attempt_anew(tmp_path):
    def export(first, code):
        files = {f"submission_{first}/a.py": code, "submission_12/b.py": BOT}
        files |= {"submission_14/c.py": BOT}
        files["submission_metadata.yml"] = METADATA.replace("_11", f"_{first}")
        return {f"assignment_5_export/{name}": data for name, data in files.items()}

    assert "who handed in submission_14" in unpacked(tmp_path, export(11, BOT)).warnings[0]
    unpacked(tmp_path, export(99, bot("better")))
    assert listed(tmp_path) == [
        ("ada_lovelace", "Ada Lovelace", "007", "", ""),
        ("ben_cy", "Ben", "2", "", ""),
        ("ben_cy", "Cy", "cy@example.org", "", ""),
        ("di", "Di", "4", "", "handed in no files"),
        ("submission_14", "submission_14", "14", "", ""),
    ]
    assert (tmp_path / "class/ada_lovelace/bot.py").read_text() == bot("better")


def ids(folder):
    return {row["bot"]: row["id"] for row in roster(folder)}


def test_canvas_numbers_a_ninth_upload_with_a_uuid(tmp_path):
    uuid = "9f8e7d6c-aaaa-4bbb-8ccc-ddddeeeeffff"
    unpacked(tmp_path, canvas("ada", 1, {f"bot-{uuid}.py": BOT, f"helper-{uuid}.py": ""}))
    assert set(tree(tmp_path / "class/ada")) == {"bot.py", "helper.py"}


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (
            "team_1_4101_90001_bot.py team_1_4101_90002_helper.py team_2_4102_90003_bot.py",
            {"team_1": "4101", "team_2": "4102"},
        ),
        ("team_1_4101_90001_a.py team_2_4102_90003_a.py", {"team_1": "4101", "team_2": "4102"}),
        ("team_1_LATE_4101_90001_a.py 7_4102_90002_a.py", {"team_1": "4101", "student_7": "4102"}),
        (
            "cs_101_4101_90001_a.py team_2_4102_link.html ada_4103_90002_a.py",
            {"cs_101": "4101", "team_2": "4102", "ada": "4103"},
        ),
        ("ada_4101_90001_20310007_a.py ben_4102_90002_1_a.py", {"ada": "4101", "ben": "4102"}),
        ("ada_4101_90001_a/bot.py ben_4102_90002_a.py .DS_Store", {"ada": "4101", "ben": "4102"}),
    ],
)
def test_canvas_tells_a_number_in_a_name_from_the_users_id(tmp_path, names, expected):
    unpacked(tmp_path, dict.fromkeys(names.split(), BOT))
    assert ids(tmp_path) == expected


@pytest.mark.parametrize("receipts", [True, False])
def test_blackboard_gives_each_students_last_attempt(tmp_path, receipts):
    files = {}
    for user, name, day in [("70011", "Ada L", 2), ("70011", "Ada L", 1), ("b_7", "Ben", 1)]:
        attempt = f"top/Project_2_{user}_attempt_2031-03-0{day}-10-00-00"
        files[f"{attempt}_day{day}.py"] = bot(f"{user} {day}")
        if receipts:
            files[f"{attempt}.txt"] = f"Name: {name} ({user})\r\nAssignment: Project_2\r\n"
    done = unpacked(tmp_path, files)
    ada, ben = ("ada_l", "ben") if receipts else ("student_70011", "b_7")
    assert (done.site, ids(tmp_path)) == ("Blackboard", {ada: "70011", ben: "b_7"})
    assert tree(tmp_path / "class" / ada) == {"bot.py": bot("70011 2").encode()}


@pytest.mark.parametrize("top", ["", "CS_101_2031_cup/"])
def test_a_folder_or_a_zip_for_each_student(tmp_path, top):
    files = {"s12/src/a.py": bot(12), "s21.ZIP": zipped({"a.py": bot(21)}), ".git/": ""}
    unpacked(tmp_path, {top + name: data for name, data in files.items()})
    unpacked(tmp_path, {"flo/bot.py": BOT})
    assert ids(tmp_path) == {"s12": "s12", "s21": "s21", "flo": "flo"}
    assert (tmp_path / "class/s21/bot.py").read_text() == bot(21)


def test_a_student_whose_files_look_like_litter_is_not_lost(tmp_path):
    files = moodle("Ada", 1, {"pyvenv.cfg": "", "src/a.py": BOT}) | moodle("Ben", 2, {".git/a": ""})
    unpacked(tmp_path, files | {"Thumbs.db": ""})
    assert [row["problem"] for row in roster(tmp_path)] == ["", "handed in no files"]


def teams(*members):
    files = {}
    for number, (team, name) in enumerate(members, 11):
        files |= moodle(f"{team}-{name}", number, {"bot.py": bot(team)})
    return files


def test_a_moodle_team_is_one_bot_with_a_row_for_each_member(tmp_path):
    for _ in range(2):
        done = unpacked(tmp_path, teams(("T-1", "Nia"), ("T-1", "Jo-Ann"), ("T-2", "Wil")))
        assert done.warnings == []
    rows = [("t_1", "Nia", "11"), ("t_1", "Jo-Ann", "12"), ("t_2", "Wil", "13")]
    assert [row[:3] for row in listed(tmp_path)] == rows


def test_hyphens_and_the_same_code_do_not_make_a_team_in_a_class_of_individuals(tmp_path):
    unpacked(tmp_path, teams(("Jo", "Ann"), ("Jo", "Beth")) | moodle("Cy", 1, {"a.py": BOT}))
    assert list(ids(tmp_path)) == ["cy", "jo_ann", "jo_beth"]


@pytest.mark.parametrize(
    ("site", "students", "files"),
    [
        ("Canvas", {"1": "team"}, {"team_1_4101_90001_bot.py": BOT}),
        ("Moodle", {"11": "Owls-Nia", "12": "Owls-Tam"}, teams(("Owls", "Nia"), ("Owls", "Tam"))),
    ],
)
def test_folders_that_teams_were_given_as_individuals_keep_their_names(
    tmp_path, site, students, files
):
    ledger = [
        {"bot": f"old_{n}", "site": site, "account": n, "students": [{"name": name, "id": n}]}
        for n, name in students.items()
    ]
    (tmp_path / "class").mkdir()
    (tmp_path / "class/.unpacked.json").write_text(json.dumps(ledger))
    done = unpacked(tmp_path, files)
    assert [outcome.entry.bot for outcome in done.outcomes] == [f"old_{n}" for n in students]


@pytest.mark.parametrize("field", ["right", "stale", "none"])
def test_a_name_in_a_local_code_page_is_read_from_its_unicode_field_or_reported(tmp_path, field):
    info, raw = ZipInfo("XXXX.txt"), "权重.txt".encode("gbk")
    if field != "none":
        data = struct.pack("<BL", 1, zlib.crc32(raw) ^ (field == "stale")) + "权重.txt".encode()
        info.extra = struct.pack("<HH", 0x7075, len(data)) + data
    inner = zipped({"bot.py": BOT, info: "1"}).replace(b"XXXX.txt", raw)
    (outcome,) = unpacked(tmp_path, canvas("wren", 1, {"entry.zip": inner})).outcomes
    assert (tmp_path / "class/wren/权重.txt").exists() == (field == "right")
    assert ("how its names are encoded" in "".join(outcome.notes)) == (field != "right")


def test_names_of_bots_are_plain_and_distinct_and_names_of_people_are_kept(tmp_path):
    names = {
        unicodedata.normalize("NFD", "Zoë O'Neill-Sørensen"): "zoe_oneill_sorensen",
        "Sam Lee": "sam_lee_1",
        "SAM LEE": "sam_lee_2",
        "Greedy": "greedy_3",
        "李 明": "李_明",
        "प्रिया": "प्रिया",
        "007": "student_007",
        "=cmd()": "cmd",
        "🐝": "student",
        "Ben\u200e\x1b": "ben",
        "x" * 150: "x" * 40,
    }
    files = {}
    for number, name in enumerate(names):
        files |= moodle(name, number, {"bot.py": bot(number)})
    unpacked(tmp_path, files)
    rows = sorted(roster(tmp_path), key=lambda row: int(row["id"]))
    assert [row["bot"] for row in rows] == list(names.values())
    assert (rows[0]["name"], rows[7]["name"]) == ("Zoë O'Neill-Sørensen", "'=cmd()")
    for row in rows:
        assert (tmp_path / "class" / row["bot"] / "bot.py").read_text() == bot(row["id"])


@pytest.mark.parametrize("encoding", ["cp437", "utf-8"])
def test_names_in_a_zip_that_does_not_state_its_encoding(tmp_path, encoding):
    name = "Zoë".encode(encoding)
    data = zipped(moodle("Q" * len(name), 1, {"bot.py": BOT})).replace(b"Q" * len(name), name)
    unpacked(tmp_path, data)
    assert listed(tmp_path) == [("zoe", "Zoë", "1", "", "")]


@settings(max_examples=20)
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="/\\\0")), min_size=1))
def test_any_names_give_a_folder_and_a_row_each(tmp_path_factory, names):
    folder, files = tmp_path_factory.mktemp("names"), {}
    for number, name in enumerate(names):
        files |= moodle(f"a{name}", number, {f"a{name}.py": BOT})
    unpacked(folder, files)
    bots = [row.cells["bot"] for row in read_roster(folder / "class/roster.csv").rows]
    assert len({name.casefold() for name in bots}) == len(names)
    assert all(is_name(name) and (folder / "class" / name / "bot.py").exists() for name in bots)


@pytest.mark.parametrize(
    ("download", "cause"),
    [
        (b"<html>Please log in", "is not a ZIP"),
        (zipped(moodle("Ada", 1, {"bot.py": BOT}))[:-30], "cut short"),
        ({}, "It is empty"),
        ({"ada.py": BOT}, "(?s)Gradescope .*It holds ada.py"),
        ({"site/ada.py": BOT, "site/ben.py": BOT}, "It holds ada.py"),
        ({"ada/bot.py": BOT, "ben.py": BOT}, "It holds ben.py, beside ada/"),
        ({"ada_1_2_a.py": BOT, "notes.txt": ""}, "notes.txt, beside ada_1_2_a.py as from Canvas"),
        (moodle("Ada", 1, {"a.py": BOT}) | {"ben_1_2_a.py": BOT}, "It holds ben_1_2_a.py"),
        ({"hw_1_2031_ada.py": BOT, "hw_1_2031_ben.py": BOT}, "numbered differently"),
        ({f"{s}/{n}_1_2_a.py": BOT for s in "AB" for n in "xy"}, "A, which is a download"),
        ({"all.zip": zipped({"x_1_2_a.py": BOT, "y_3_4_a.py": BOT})}, "which is a download"),
        ({f"{t}_ada_attempt_2031-03-01-10-00-00_a.py": BOT for t in "AB"}, "one assignment"),
        ({"submission_1/a.py": BOT, "submission_metadata.yml": "a: [b"}, "yml cannot be read"),
        (
            {"submission_1/a.py": BOT, "submission_metadata.yml": "[" * 101 + "]" * 101},
            "limit of 100",
        ),
        ({f"a_{n}_1_a.py": "" for n in range(3001)}, "limit of 3,000 submissions"),
    ],
    ids=range(15),
)
def test_what_is_no_download_is_refused_and_nothing_is_made(tmp_path, download, cause):
    with pytest.raises(InputError, match=cause):
        unpacked(tmp_path, download)
    assert not (tmp_path / "class").exists()


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["secA/ada/bot.py", "secA/ben/agent.py", "secB/cy/bot.py"], "secA, which is a download"),
        (["s1/ada_11_501_bot.py", "s2/ben_12_502_bot.py"], "s1, which is a download"),
        ([f"cs_101_2031{n}_{name}.zip" for n, name in enumerate("abc")], "do not tell"),
        (["ada_2031_03_01.zip", "ben_2031_03_02.zip"], "do not tell"),
        ([f"HW_{n}_ada_attempt_2031-03-01-10-00-00_bot.py" for n in (1, 2)], "no receipt"),
    ],
)
def test_a_download_in_which_students_would_be_mixed_up_is_refused(tmp_path, names, cause):
    with pytest.raises(InputError, match=cause):
        unpacked(tmp_path, dict.fromkeys(names, BOT))
