"""The standings joined to a roster."""

import csv
import re
from io import StringIO

import pytest

from arena.errors import InputError
from arena.match.record import End
from arena.report.export import write_ratings_csv, write_report
from arena.report.grades import grade_sheet
from arena.report.report import build_report
from arena.report.roster import read_roster
from arena.store.writer import write_store
from tests.leagues import everyone_meets, league, match, score
from tests.processes import play, write_tournament

ROSTER = """\
bot,name,id,late,problem
zoë,"Müller, Zoë",1,yes,
ada,Ada,2,,mended by hand
007,James,3,,
'=cy,'=Cy,4,,
quit,Quinn,5,,
crash,Chris,6,,
broken,Bo,7,,a.py has no subclass of Bot
pdf,Pat,8,,has no Python file
forgotten,Flo,9,,
,Nobody,10,,
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    matches = everyone_meets(["ada", "zoë", "007", "=cy", "quit", "greedy"])
    matches += [*score("ada", "crash", 2, end=End.CRASH), match("ada", "zoë", size=4)]
    folder = league(tmp_path_factory.mktemp("results"), matches, withdrawn=["quit", "early"])
    with write_store(folder) as store, store.transaction():
        store.set_meta("skipped", {"broken": "failed: SyntaxError"})
    return folder


@pytest.fixture(scope="module")
def report(folder):
    return build_report([folder])


def sheet_of(report, folder, text):
    (folder / "roster.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return grade_sheet(report, read_roster(folder / "roster.csv"))


def rows_of(sheet):
    return [dict(zip(sheet.columns, row, strict=True)) for row in sheet.rows]


def test_everyone_on_either_side_has_a_row_and_a_result_or_a_reason(arena, folder, tmp_path):
    (tmp_path / "roster.csv").write_text(ROSTER, encoding="utf-8")
    done = arena("report", folder, "--format", "csv", "--roster", "roster.csv", "--game", "swarm")
    assert done.stdout.startswith("bot,name,id,late,problem,rank,points,mu,")
    rows = list(csv.DictReader(StringIO(done.stdout)))
    assert [(row["bot"], row["name"], row["wins"], row["reason"]) for row in rows] == [
        ("zoë", "Müller, Zoë", "13", ""),
        ("ada", "Ada", "18", ""),
        ("007", "James", "11", ""),
        ("'=cy", "'=Cy", "9", ""),
        ("quit", "Quinn", "7", "withdrawn"),
        ("crash", "Chris", "0", "forfeited every match"),
        ("broken", "Bo", "", "skipped: it failed: SyntaxError"),
        ("pdf", "Pat", "", "not entered: has no Python file"),
        ("forgotten", "Flo", "", "not entered: the results have no bot forgotten"),
        ("", "Nobody", "", "not entered: has no bot"),
        ("greedy", "", "5", ""),
        ("early", "", "", "withdrawn"),
    ]
    assert "yet not in the results: forgotten" in done.stderr
    assert "in the last rows: greedy, early" in done.stderr
    assert "needs --format csv" in arena("report", folder, "--roster", "x.csv", status=2).stderr


def test_skipped_bots_have_rows_without_a_roster(report):
    write_ratings_csv(report, out := StringIO())
    *ranked, early, broken = csv.DictReader(StringIO(out.getvalue()))
    assert [row["rank"] for row in ranked] == list("1234567")
    assert {cell for cell in early.values() if cell} == {"early", "withdrawn"}
    assert {cell for cell in broken.values() if cell} == {
        "broken",
        "skipped: it failed: SyntaxError",
    }


def test_a_latecomer_to_a_swiss_and_a_bot_that_missed_rounds_are_told_from_losers(tmp_path):
    for names, rounds, withdrawn in (("abcd", 1, []), ("abcde", 3, ["b"]), ("abcde", 4, [])):
        bots = [{"name": name, "use": "random"} for name in names]
        write_tournament(tmp_path, bots=bots, format="swiss", rounds=rounds, withdrawn=withdrawn)
        folder = play(tmp_path, workers=1).folder
    rows = rows_of(sheet_of(build_report([folder]), tmp_path, "bot\na\nb\nc\nd\ne"))
    reasons = [row["reason"] for row in rows]
    assert reasons == ["", "missed rounds 2, 3", "", "", "first played in round 2"]


@pytest.mark.parametrize("others", [score("c", "d", 3, 1), []], ids=["some rated", "none rated"])
def test_a_bot_with_no_rated_match_has_no_rating_to_mark_or_to_plot(tmp_path, others):
    matches = [
        *score("a", "b", 2, end=End.CRASH),
        *others,
        *score("a", "b", 2, size=4, end=End.CRASH),
    ]
    report = build_report([league(tmp_path / "cup", matches, rating={"forfeits": False})])
    a, b, *rated = rows_of(sheet_of(report, tmp_path, "bot\na\nb"))
    assert (a["points"], a["mu"], a["swarm-3 mu"]) == (4, None, None)
    assert (a["reason"], b["reason"]) == ("has no rated match", "forfeited every match")
    assert [row["mu"] > 25 for row in rated] == ([True, False] if others else [])
    write_report(report, tmp_path)
    assert (tmp_path / "plots/rating-history.png").exists()


def test_a_bot_that_only_forfeits_on_one_board_has_no_rating_there(tmp_path):
    matches = [*score("a", "b", 3, 1), *score("a", "c", 3, 1), *score("a", "c", 3, 1, size=4)]
    matches += score("a", "b", 2, size=4, end=End.TIMEOUT)
    report = build_report([league(tmp_path / "cup", matches, rating={"forfeits": False})])
    b, c = rows_of(sheet_of(report, tmp_path, "bot\nb\nc\na"))[:2]
    assert (b["swarm-4 mu"], b["swarm-4 high"]) == (None, None)
    assert b["mu"] < 25 and b["swarm-3 mu"] < 25 and c["swarm-4 mu"] < 25


def test_a_student_with_no_bot_is_not_given_a_namesakes_result_in_silence(report, tmp_path):
    with pytest.raises(InputError, match="'Greedy' has a problem, yet 'greedy' has played"):
        sheet_of(report, tmp_path, "bot,problem\nGreedy,has no Python file")
    sheet = sheet_of(report, tmp_path, "bot,problem\ngreedy,has no Python file\nBroken,bad syntax")
    assert sheet.warnings[-1].endswith("someone else's results: greedy")


def test_a_filter_does_not_make_a_bot_seem_never_entered(folder, tmp_path):
    rows = rows_of(sheet_of(build_report([folder], size=4), tmp_path, "bot\n007\nada\n"))
    assert [row["reason"] for row in rows[:2]] == ["has played no match on these boards", ""]


def separated(separator, **options):
    csv.writer(out := StringIO(), delimiter=separator, **options).writerows(
        csv.reader(StringIO(ROSTER))
    )
    return out.getvalue()


SAVED = {
    "semicolons": separated(";").encode("utf-8-sig"),
    "Unicode text": separated("\t").encode("utf-16"),
    "all quoted": separated(",", quoting=csv.QUOTE_ALL),
    "old line ends": ROSTER.replace("\n", "\r"),
    "sep": "sep=^\n" + separated("^"),
    "a title": 'Bot,,\n"Spring; 2026",,\n\n' + ROSTER,
    "empty rows and columns": ROSTER.replace("\n", ",,\n,,,,,,\n"),
    "short rows": re.sub(",+\n", "\n", ROSTER),
    "spaces": separated(";").replace(";", " ; "),
    "capitals": ROSTER.replace("bot,name,id", "BOT,Name,ID").replace("zoë,", "ZOE\u0308,"),
    "no apostrophes": ROSTER.replace("'", ""),
    "from a chat": f"```csv\n{ROSTER}```\n",
    "no zeros": ROSTER.replace("007", "7"),
    "two files joined": ROSTER.replace("quit,", "\ufeffbot,name,id,late,problem\nquit,"),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_a_roster_that_was_saved_again_gives_the_same_marks(report, tmp_path, saved):
    def marks(text):
        sheet = sheet_of(report, tmp_path, text)
        ours = sheet.columns.index("rank")
        return [(row[2].strip(), row[ours:]) for row in sheet.rows], sheet.warnings

    assert marks(saved) == marks(ROSTER)


def test_a_gradebook_comes_back_as_it_went_in_but_for_formulas(arena, folder, tmp_path):
    book = [
        ["Student", "ID", " Section ", "", "x", "x", "Points", "BOT", "+/-", ""],
        ["", "", "", "", "Manual Posting", "", "", "", "", ""],
        ["    Points Possible", "", "", "", "10.00", "", "(read only)", "", "", ""],
        ["Lovelace, Ada ", "007", " A", "two\nlines", "-", "'=1", "-5", "ADA", "", ""],
        [" =cmd()", "2", "@x", "", "-1+cmd()", "", "", "7", "", ""],
    ]
    with (tmp_path / "book.csv").open("w", newline="") as file:
        csv.writer(file).writerows(book)
    done = arena("report", folder, "--format", "csv", "--roster", "book.csv")
    rows = list(csv.reader(StringIO(done.stdout)))
    assert [row[:10] for row in rows[:4]] == book[:4]
    assert rows[4][:8] == ["' =cmd()", "2", "'@x", "", "'-1+cmd()", "", "", "7"]
    assert rows[0][10:12] == ["rank", "arena points"]
    assert [any(row[10:]) for row in rows[1:5]] == [False, False, True, True]


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (ROSTER.encode("cp1252"), "line 2: this is not UTF-8"),
        ("", "it is empty"),
        ("name,id\nAda,1", "needs a column called bot.*'name,id'"),
        ("bot,Bot\nada,ben", "two columns are called bot"),
        ("bot,name\n\nada,Lovelace, Ada", "line 3: 'Ada' is beyond the last column"),
        ('bot,name\nada,"Ada\n007,James', "line 2: a quote is misplaced"),
        ("bot\nAda\nada", "line 2: 'Ada' may be 'ada', whom line 3 has too"),
        ("bot\n1.23457E+11", "line 2: a spreadsheet has rounded"),
        ("bot" + ",x" * 1000, "limit of 1,000 columns"),
    ],
    ids=range(9),
)
def test_an_unclear_roster_is_refused_with_the_cause(report, tmp_path, saved, cause):
    with pytest.raises(InputError, match=cause):
        sheet_of(report, tmp_path, saved)


def test_a_name_that_fits_two_bots_is_not_guessed(tmp_path):
    report = build_report([league(tmp_path / "cup", score("07", "007", 1))])
    with pytest.raises(InputError, match="'7' may be '07' or '007'"):
        sheet_of(report, tmp_path, "bot\n7\n")


def test_teams_and_columns_that_clash_lose_nothing(report, tmp_path):
    sheet = sheet_of(report, tmp_path, "Group,bot,wins,x,x,\nA,ada,-1,a,b,c\nB,ada,+2,,,\n")
    assert sheet.columns[:6] == ["Group", "bot", "wins", "x", "x", ""]
    found = [(row["wins"], row["arena wins"], row["arena group"]) for row in rows_of(sheet)[:2]]
    assert found == [("-1", 18, 1), ("+2", 18, 1)]
    assert "arena group" in sheet.warnings[0] and "arena wins" in sheet.warnings[0]
    assert sheet.warnings[1].endswith("each gets its result: ada")


def test_a_gradebooks_own_problem_column_is_no_reason(report, tmp_path):
    sheet = sheet_of(report, tmp_path, "bot,Problem\nada,Q1\n,Q1\n")
    assert rows_of(sheet)[1]["reason"] == "not entered: has no bot"
    assert not any("someone else's" in warning for warning in sheet.warnings)
