"""Drop-outs, late entries and appeals, with real workers."""

import json
import re
from collections import Counter

import pytest

from arena.errors import InputError
from arena.formats import swiss_pairing
from arena.match.record import End
from arena.report.report import build_report
from arena.store.selection import Selection
from arena.store.writer import write_store
from arena.tournament.redo import set_aside
from tests.leagues import league, score
from tests.processes import play, records, timeless, write_tournament

GOOD = "from arena_bots.greedy import Greedy\nclass Mine(Greedy): pass\n"
CRASHING = GOOD.replace("pass", "choose_move = lambda self, state, clock: 1 / 0")


def field(names):
    return [{"name": name, "use": "random"} for name in names]


def stop_after(folder, matches):
    """As if the run had been killed there."""
    with write_store(folder) as store, store.transaction():
        for table in ("plays", "matches"):
            store.db.execute(f"DELETE FROM {table} WHERE id > ?", (matches,))


def points(report):
    return dict(zip(*(report.overall.standings[key] for key in ("bot", "points")), strict=True))


def test_a_withdrawn_bot_plays_no_more_of_a_round_robin_and_may_come_back(tmp_path):
    (tmp_path / "cy.py").write_text(GOOD)
    write_tournament(tmp_path, bots=[*field("ab"), "cy.py"], rounds=2)
    whole = timeless(folder := play(tmp_path).folder)
    stop_after(folder, 5)
    (tmp_path / "cy.py").rename(tmp_path / "cy.txt")
    write_tournament(tmp_path, bots=field("ab"), rounds=2, withdrawn=["cy"])
    outcome = play(tmp_path)
    left = [r for r in whole if r["id"] <= 5 or "cy" not in (r["black"], r["white"])]
    assert timeless(folder) == left
    report = build_report([folder])
    assert report.played == report.summary.scheduled == report.summary.planned == len(left)
    assert outcome.latest.played == outcome.latest.total == len(left)
    assert sum(points(report).values()) == len(left) and "cy" in points(report)
    assert report.remarks == {"cy": "withdrawn"}

    (tmp_path / "cy.txt").rename(tmp_path / "cy.py")
    write_tournament(tmp_path, bots=[*field("ab"), "cy.py"], rounds=2)
    assert timeless(play(tmp_path).folder) == whole


@pytest.mark.slow
def test_in_a_swiss_the_opponent_gets_what_was_left_of_the_pairing(tmp_path):
    write_tournament(tmp_path, bots=field("abcdef"), format="swiss", rounds=2)
    before = records(folder := play(tmp_path).folder)
    stop_after(folder, 11)
    gone, rival = before[11].black, before[11].white
    write_tournament(tmp_path, bots=field("abcdef"), format="swiss", rounds=3, withdrawn=gone)
    after, report = records(play(tmp_path).folder), build_report([folder])
    assert after[:11] == before[:11] and [r.round for r in after[11:]] == [3] * 4
    assert gone not in {bot for r in after[11:] for bot in (r.black, r.white)}
    walkover, bye = report.byes
    assert (walkover, bye.round) == ((2, rival, 1, True), 3) and bye.bot not in (rival, gone)
    assert report.played == report.summary.planned == 15
    assert sum(points(report).values()) == 15 + 1 + 2


def test_an_interrupt_while_a_round_is_paired_loses_no_match(tmp_path, monkeypatch):
    def pair_round(ranked, later):
        if not later:
            raise KeyboardInterrupt
        return real(ranked, later)

    real = swiss_pairing.pair_round
    monkeypatch.setattr(swiss_pairing, "pair_round", pair_round)
    write_tournament(tmp_path, bots=field("abcd"), format="swiss")
    with pytest.raises(KeyboardInterrupt):
        play(tmp_path, workers=1)
    assert len(records(tmp_path / "results/cup")) == 4


@pytest.mark.slow
def test_a_latecomer_joins_the_next_swiss_round_and_does_not_lengthen_it(tmp_path):
    write_tournament(tmp_path, bots=field("abcd"), format="swiss")
    folder = play(tmp_path).folder
    stop_after(folder, 3)
    with write_store(folder) as store:
        store.db.execute("DELETE FROM pairs WHERE round = 2")
    before = records(folder)
    write_tournament(tmp_path, bots=field("eabcd"), format="swiss")
    assert "e joins in round 2, with no points" in play(tmp_path).warnings
    after = records(folder)
    assert after[:3] == before
    assert [r.round for r in after if "e" in (r.black, r.white)] == [2, 2]
    assert play(tmp_path).latest is None
    write_tournament(tmp_path, bots=field("abcdef"), format="swiss")
    assert "f comes after the last round was paired" in play(tmp_path).warnings[-1]


@pytest.mark.slow
def test_a_skipped_bot_that_is_withdrawn_keeps_its_reason_and_has_no_standing(tmp_path):
    (tmp_path / "cy.py").write_text("def oops(:")
    for withdrawn in ([], ["cy"]):
        write_tournament(tmp_path, bots=[*field("ab"), "cy.py"], withdrawn=withdrawn)
        report = build_report([play(tmp_path, skip_broken=True).folder])
    assert set(points(report)) == {"a", "b"}
    assert report.warnings == (f"cy was skipped: it {report.skipped['cy']}",)


def test_points_from_nothing_but_a_bye_are_remarked_on(tmp_path):
    lost = score("a", "b", 2, end=End.CRASH, moves=("a1", "b2"), seconds=(0.1, 0.1))
    folder = league(tmp_path, lost, format="swiss")
    with write_store(folder) as store:
        store.db.execute("INSERT INTO byes VALUES (2, 2, 2)")
    assert build_report([folder]).warnings[-1].endswith("owe their points to byes: b")


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"withdrawn": ["alce"]}, "no bot is called 'alce'; did you mean 'alice'?"),
        ({"withdrawn": ["alice", "b"]}, "fewer than two bots are left"),
        ({"withdrawn": "alice", "format": "gauntlet"}, "without its first bot, alice"),
    ],
)
def test_a_withdrawal_that_cannot_be_is_refused_with_its_line(tmp_path, keys, cause):
    write_tournament(tmp_path, bots=field(["alice", "b", "c"]), **keys)
    with pytest.raises(InputError, match=rf"line \d+: .*{re.escape(cause)}"):
        play(tmp_path)


@pytest.mark.slow
def test_an_appeal_is_played_by_the_mended_bot_and_nothing_is_lost(arena, tmp_path):
    (tmp_path / "ada.py").write_text(CRASHING)
    write_tournament(tmp_path, bots=["ada.py", *field("bcd")], format="swiss")
    before = records(folder := play(tmp_path).folder)
    exported = arena("export", folder).stdout.splitlines()
    ids = [r.id for r in before if r.end == "crash"]
    assert "Set aside 4 matches" in arena("redo", folder, "--bot", "ada", "--end", "crash").stdout
    assert "4 matches set aside and not played again" in build_report([folder]).warnings[0]
    (tmp_path / "ada.py").write_text(GOOD)
    with pytest.raises(InputError, match="--allow-changed"):
        play(tmp_path)
    after = records(play(tmp_path, allow_changed=True).folder)
    assert [(r.id, r.black, r.white) for r in after] == [(r.id, r.black, r.white) for r in before]
    assert {r.end for r in after} == {"rules"}
    assert [r for r in after if r.id not in ids] == [r for r in before if r.id not in ids]
    old = arena("export", folder, "--set-aside").stdout.splitlines()
    assert old == [line for line in exported if json.loads(line)["id"] in ids]
    listed = ", ".join(map(str, ids))
    assert build_report([folder]).warnings == (f"4 matches set aside and played again: {listed}",)


@pytest.mark.slow
def test_a_bot_that_withdraws_during_its_appeal_gets_its_old_matches_back(tmp_path):
    write_tournament(tmp_path, bots=field("abcd"), format="swiss")
    before = records(folder := play(tmp_path, workers=1).folder)
    set_aside(folder, [], Selection(bot="a"))
    write_tournament(tmp_path, bots=field("abcd"), format="swiss", withdrawn="a")
    assert records(play(tmp_path, workers=1).folder) == before
    assert not build_report([folder]).byes


def test_redo_by_id_changes_nothing_unless_every_id_is_there(tmp_path):
    write_tournament(tmp_path)
    whole = timeless(folder := play(tmp_path).folder)
    with pytest.raises(InputError, match="no match 9"):
        set_aside(folder, [1, 9], Selection())
    assert set_aside(folder, [1, 2], Selection()).ids == [1, 2]
    with pytest.raises(InputError, match="was set aside"):
        set_aside(folder, [1], Selection())
    assert timeless(play(tmp_path).folder) == whole
    with pytest.raises(InputError, match="imported matches"):
        set_aside(league(tmp_path / "imported", score("a", "b", 2)), [1], Selection())


def test_ratings_can_leave_out_forfeits_while_points_count_them(tmp_path):
    played, forfeits = score("a", "b", 6, 2), score("a", "b", 0, 10, end=End.CRASH)
    report = build_report([league(tmp_path / "x", played + forfeits, rating={"forfeits": False})])
    clean = build_report([league(tmp_path / "y", played)])
    ratings = [r.overall.standings.set_index("bot")["mu"].to_dict() for r in (report, clean)]
    assert ratings[0] == pytest.approx(ratings[1])
    assert (points(report), report.unrated) == ({"a": 6, "b": 12}, 10)
    assert report.duel == clean.duel
    assert "leave out 10 forfeited matches" in report.warnings[0]


@pytest.mark.slow
def test_listed_openings_rotate_across_pairings_and_on_a_resume(tmp_path):
    keys = {"bots": field("abc"), "openings": ["a1", "b2", "c3"]}
    for rounds, out in ((1, "grown"), (3, "grown"), (3, "whole")):
        write_tournament(tmp_path, **keys, rounds=rounds)
        played = records(play(tmp_path, out=out).folder)
    assert timeless(tmp_path / "grown") == timeless(tmp_path / "whole")
    assert {r.moves[0] for r in played if r.round == 1} == {"a1", "b2", "c3"}
    assert set(Counter((r.black, r.white, r.moves[0]) for r in played).values()) == {1}
