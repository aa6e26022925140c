"""What makes results less than they seem is said wherever they are read."""

from dataclasses import replace

import pytest

from arena.errors import InputError
from arena.execution.local import available_cores
from arena.report.report import build_report
from arena.report.sources import aliases_in
from arena.stats.boards import balance_of
from tests.leagues import league, score
from tests.processes import play, unruly_entry, write_tournament


def test_deterministic_self_play_counts_once_and_favours_neither_name(tmp_path):
    bots = [{"name": name, "use": "./last.py"} for name in "ab"]
    (tmp_path / "last.py").write_text(
        "from arena import Bot\nclass Last(Bot):\n"
        "    def choose_move(self, state, clock): return state.legal_moves()[-1]"
    )
    write_tournament(tmp_path, bots=bots, rounds=10)
    report = build_report([play(tmp_path, workers=1).folder])
    assert (report.overall.played, report.overall.distinct) == (20, 10)
    assert balance_of(report.matches).repeats == 10
    first, second = report.overall.standings["mu"]
    assert first == pytest.approx(second) and report.duel.elo == 0
    [warning] = report.warnings
    assert "(a and b)" in warning and "10 matches of 20 are not distinct" in warning


def test_a_merged_report_warns_of_one_fingerprint_under_two_names(tmp_path):
    folders = []
    for name in ("mine", "mine-final"):
        matches = score(name, "rival", 1)
        matches = [replace(m, fingerprint=m.fingerprint | {"black": "f00d"}) for m in matches]
        folders.append(league(tmp_path / name, matches))
    assert "with the same fingerprint: as mine, mine-final" in build_report(folders).warnings[0]


@pytest.mark.parametrize(("how", "warned"), [("time.sleep(1.1)", True), ("", False)])
def test_too_many_workers_are_reported_if_a_clock_mattered(tmp_path, how, warned):
    cores = available_cores()
    write_tournament(tmp_path, bots=[unruly_entry("a", how), "random"], time="4s" if how else "60s")
    warnings = build_report([play(tmp_path, workers=cores + 1).folder]).warnings
    assert any(w.startswith(f"{cores + 1} workers shared {cores} core") for w in warnings) == warned


def test_folders_of_different_rules_are_not_merged(tmp_path):
    folders = [
        league(tmp_path / digest, score("a", "b", 2), rules={"toy": {"toy.py": digest}})
        for digest in ("old", "new")
    ]
    with pytest.raises(InputError, match="the rules of toy in"):
        build_report(folders)


def test_a_changed_env_makes_two_programs_of_one(tmp_path):
    for rounds, depth in ((1, "1"), (2, "9")):
        bots = [
            {"name": n, "use": "random", "env": {"DEPTH": d}} for n, d in (("a", depth), ("b", "2"))
        ]
        write_tournament(tmp_path, bots=bots, rounds=rounds)
        report = build_report([play(tmp_path, workers=1, allow_changed=True).folder])
    assert report.remarks == {"a": "mixes 2 versions"}
    assert aliases_in(report.sources) == []


def test_time_odds_are_reported(tmp_path):
    bots = {"a": {"time": "1s"}, "b": {"time": "100ms"}}
    [warning] = build_report([league(tmp_path, score("a", "b", 2), bots=bots)]).warnings
    assert "time odds" in warning and "1s for a; 100ms for b" in warning
