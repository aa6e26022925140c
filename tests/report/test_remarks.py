"""A bot's own row says when its figures are not those of its present code."""

import csv
import json
from io import StringIO

import pytest

from arena import load_results
from arena.match.record import End
from arena.report.export import ratings_rows, write_json, write_ratings_csv
from arena.report.layout import as_markdown, as_text
from arena.report.report import build_report
from arena.report.text import in_full, summary
from arena.watch.text import fitted
from arena.watch.watcher import watching
from tests.leagues import league, match
from tests.processes import play

MIXES, UNPLAYED = "mixes 2 versions", "changed; its new code has not played"
BOTH = f"{MIXES}; {UNPLAYED}"
BOT = """from arena import Bot
class Ada(Bot):
    def choose_move(self, state, clock):
        return state.legal_moves()[{}]
"""


@pytest.fixture
def run(tmp_path):
    """Play, and give the report, without the time that its files and plots take."""

    def run(version, rounds):
        (tmp_path / "ada.py").write_text(BOT.format(version))
        cup = {"games": ["swarm"], "time": "20s", "rounds": rounds, "bots": ["./ada.py", "random"]}
        (tmp_path / "cup.yaml").write_text(json.dumps(cup))
        return build_report([play(tmp_path, "out", workers=1, allow_changed=True).folder])

    return run


def standings_text(report):
    return as_text(summary(report))


def ratings_csv(report):
    written = StringIO()
    write_ratings_csv(report, written)
    return written.getvalue()


def reasons(text):
    return {row["bot"]: row["reason"] for row in csv.DictReader(StringIO(text))}


def remarked(text, remark):
    """The bots in whose rows of a table the remark stands."""
    rows = [line.replace("|", " ").split() for line in text.splitlines() if remark in line]
    return [row[1] for row in rows]


def test_a_resubmission_gets_no_silent_mark_until_all_its_matches_are_played_again(
    run, arena, tmp_path
):
    assert "Remarks" not in standings_text(run(0, rounds=1))
    report = run(-1, rounds=1)
    assert remarked(standings_text(report), UNPLAYED) == ["ada"]
    assert reasons(ratings_csv(report)) == {"ada": UNPLAYED, "random": ""}

    report = run(-1, rounds=2)
    assert remarked(standings_text(report), MIXES) == ["ada"]
    expected = {"ada": MIXES, "random": ""}
    (tmp_path / "roster.csv").write_text("id,bot\n1,ada\n2,random\n")
    marks = arena("report", "out", "--format", "csv", "--roster", "roster.csv")
    assert reasons(marks.stdout) == expected
    assert reasons((tmp_path / "out/ratings.csv").read_text()) == expected
    written = StringIO()
    write_json(report, written)
    document = json.loads(written.getvalue())
    for section in document, document["boards"]["swarm-3"]:
        assert {row["bot"]: row["remarks"] for row in section["standings"]} == expected
    standings = load_results(tmp_path / "out").standings
    assert standings.set_index("bot")["remarks"].to_dict() == expected
    assert remarked(as_markdown(in_full(report)), MIXES) == ["ada"]
    assert remarked(arena("watch", "out").stdout, MIXES) == ["ada"]

    arena("redo", "out", "--bot", "ada")
    assert "Remarks" not in standings_text(run(-1, rounds=2))


def changed(folder, played, present, end=End.RULES, **settings):
    """The bot `a` has lost a match to `b` as each version that played."""
    prints = [{"black": version, "white": "b"} for version in played]
    matches = [match("a", "b", "white", fingerprint=both, end=end) for both in prints]
    return league(folder, matches, bots={"a": {"fingerprint": present}}, **settings)


@pytest.mark.parametrize(
    ("played", "present", "keys", "reason"),
    [
        ("1", "1", {}, ""),
        ("1", "", {}, ""),  # it cannot start
        ("1", None, {}, ""),  # imported
        ("12", None, {}, MIXES),
        ("12", "1", {}, MIXES),  # the edit was undone
        ("123", "3", {}, "mixes 3 versions"),
        ("12", "3", {}, BOTH),
        ("12", "3", {"withdrawn": ["a"]}, f"withdrawn; {BOTH}"),
        ("1", "2", {"end": End.CRASH}, f"forfeited every match; {UNPLAYED}"),
    ],
)
def test_no_reason_hides_a_remark(tmp_path, played, present, keys, reason):
    _, rows = ratings_rows(build_report([changed(tmp_path / "x", played, present, **keys)]))
    assert {row["bot"]: row["reason"] for row in rows} == {"a": reason, "b": ""}


def test_a_change_in_any_merged_folder_is_remarked_on(tmp_path):
    folders = [changed(tmp_path / "x", "1", "1"), changed(tmp_path / "y", "1", "2")]
    assert build_report(folders).remarks == {"a": UNPLAYED}


def test_a_narrow_live_view_drops_other_columns_first(tmp_path):
    with watching(changed(tmp_path / "x", "12", "2")) as watcher:
        lines = fitted(watcher.refresh(), 50, 24)
    assert remarked("\n".join(lines), MIXES) == ["a"]
