"""Following a store from inside this process."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from random import Random

import pytest
from pandas.testing import assert_frame_equal
from rich.cells import cell_len

from arena.errors import InputError
from arena.match.record import End
from arena.report.report import build_report
from arena.store.selection import Selection
from arena.store.writer import write_store
from arena.tournament import redo
from arena.watch import mirror
from arena.watch import watcher as module
from arena.watch.content import content_of
from arena.watch.text import fitted, in_full
from arena.watch.watcher import Phase, watching
from tests.leagues import AWKWARD_NAMES, everyone_meets, league, match
from tests.processes import play, records, write_tournament
from tests.samples import save_results

RANDOMS = [{"name": name, "use": "random"} for name in ("ann", "bob", "cy", "di", "ed")]


def agrees(watcher, folder):
    snapshot, report = watcher.refresh(), build_report([folder])
    assert not snapshot.problem
    assert_frame_equal(snapshot.figures.report.overall.standings, report.overall.standings)
    assert snapshot.figures.played == report.played
    return snapshot


def add(folder, matches):
    with write_store(folder) as store, store.transaction():
        store.add(matches)


def tangled(rng, count):
    """So few bots and moves that repeats abound, of whole pairs of forfeits too."""
    for number in range(1, count + 1):
        if number % 2:
            bots = rng.sample(["ann", "bob", "cy"], 2)
        end = rng.choice([End.RULES, End.RULES, End.RESIGN, End.CRASH, End.CRASH])
        winner = rng.choice(["black", "white", *([None] if end is End.RULES else [])])
        record = match(*bots[:: 1 if number % 2 else -1], winner, end=end)
        pair = (number + 1) // 2 if number < count - 9 else None
        moves = (*rng.choice([("a1", "e1", "a3"), ("a3", "e1", "a1")]), rng.choice("ab"))
        played = {"moves": moves, "seconds": (None,) * 4, "opening": rng.choice([0, 3])}
        yield replace(record, id=number, pair=pair, round=number // 30, **played)


@pytest.mark.parametrize("rating", [{}, {"forfeits": False, "beta": 2}])
def test_the_standings_are_the_reports_in_whatever_order_matches_come(
    tmp_path, monkeypatch, rating
):
    monkeypatch.setattr(mirror, "PORTION", 7)
    rng, folder = Random(1), tmp_path / "cup"
    matches = list(tangled(rng, 150))
    rng.shuffle(matches)
    save_results(folder, matches[:10], rating=rating)
    with watching(folder) as watcher:
        agrees(watcher, folder)
        for start in range(10, 150, 35):
            add(folder, matches[start : start + 35])
            snapshot = agrees(watcher, folder)
    assert snapshot.figures.forfeits == sum(m.end.is_forfeit for m in matches)
    assert {r.id for r in snapshot.figures.latest} <= {m.id for m in matches[-35:]}


def test_only_new_rows_are_read_and_the_whole_report_is_rare(tmp_path, monkeypatch):
    matches = [replace(m, id=n) for n, m in enumerate(everyone_meets("abcdef"), 1)]
    folder, read, reports = save_results(tmp_path / "cup", matches[10:]), [], []
    follow, build = mirror.Mirror.follow, module.build_report
    monkeypatch.setattr(mirror.Mirror, "follow", lambda m: read.append(follow(m)) or read[-1])
    monkeypatch.setattr(module, "build_report", lambda *a, **k: reports.append(1) or build(*a, **k))
    monkeypatch.setattr(module, "FINDINGS_SHARE", 1e-6)
    monkeypatch.setattr(module, "is_claimed", lambda _: True)
    with watching(folder) as watcher:
        watcher.refresh()
        for some in (matches[4:6], [], matches[:1]):
            add(folder, some)
            snapshot = agrees(watcher, folder)
    assert [[m.id for m in portion.matches] for portion in read[1:]] == [[5, 6], [], [1]]
    assert len(reports) == 1 and snapshot.figures.report.played == 50


def test_the_time_left_goes_by_the_pace_of_this_run(tmp_path, monkeypatch):
    matches = [replace(m, id=n) for n, m in enumerate(everyone_meets("ab") * 5, 1)]
    settings = {"bots": {"a": {}, "b": {}}, "boards": ["swarm-3"], "rounds": 50}
    folder, now = save_results(tmp_path / "cup", matches[:5], **settings), 0
    monkeypatch.setattr(module, "monotonic", lambda: now)
    monkeypatch.setattr(module, "is_claimed", lambda _: True)
    with watching(folder) as watcher:
        assert watcher.refresh().seconds_left is None
        for now, some in ((500, matches[5:10]), (530, matches[10:])):  # noqa: B007
            add(folder, some)
            snapshot = watcher.refresh()
    assert "Going: 20 of 100 matches, 0 forfeits, about 4 min left" in in_full(snapshot)


@pytest.mark.slow
def test_it_follows_a_swiss_through_a_redo_a_changed_field_and_a_fresh_start(tmp_path):
    folder = tmp_path / "results/cup"
    with watching(folder) as watcher:
        assert watcher.refresh().phase is Phase.WAITING and not folder.parent.exists()
        write_tournament(tmp_path, format="swiss", bots=RANDOMS[:3], rounds=2)
        play(tmp_path, workers=1)
        snapshot = agrees(watcher, folder)
        round_ = snapshot.figures.round
        assert (snapshot.phase, round_.number, round_.of) == (Phase.FINISHED, 2, 2)
        [pairing], last = round_.pairings, build_report([folder]).rounds.iloc[-1]
        assert (pairing.first, pairing.first_points) == (last["first"], last["first_points"])
        assert {pairing.first, pairing.second, *(bye.bot for bye in round_.byes)} == {
            "ann",
            "bob",
            "cy",
        }

        redo.set_aside(folder, [3], Selection())
        snapshot = agrees(watcher, folder)
        assert (snapshot.phase, snapshot.figures.round.pairings[0].left) == (Phase.STOPPED, 1)

        write_tournament(
            tmp_path, format="swiss", bots=RANDOMS[:4], rounds=3, withdrawn=[pairing.first]
        )
        play(tmp_path, workers=1)
        assert agrees(watcher, folder).phase is Phase.FINISHED

        write_tournament(tmp_path, bots=RANDOMS[3:])
        play(tmp_path, workers=1, fresh=True)
        snapshot = agrees(watcher, folder)
        assert (
            snapshot.figures.round is None
            and list(snapshot.figures.latest) == records(folder)[::-1]
        )

        shutil.rmtree(folder)
        assert watcher.refresh().phase is Phase.WAITING


def test_an_sprt_is_fed_as_the_run_fed_it(tmp_path):
    write_tournament(tmp_path, bots=["greedy", "random"], sprt={"elo0": 0, "elo1": 400})
    outcome = play(tmp_path, workers=1)
    last = records(outcome.folder)[-1]
    with closing(sqlite3.connect(outcome.folder / "matches.db")) as db, db:
        for table in ("plays", "matches"):
            db.execute(f"DELETE FROM {table} WHERE id = ?", (last.id,))
    with watching(outcome.folder) as watcher:
        before = watcher.refresh()
        add(outcome.folder, [last])
        after = agrees(watcher, outcome.folder)
    assert before.phase is Phase.STOPPED and "of at most 20,000 matches" in in_full(before)
    assert before.figures.status != after.figures.status == outcome.latest.status
    assert after.phase is Phase.FINISHED and " accepted: greedy is" in in_full(after)
    assert "Latest forfeits" not in in_full(after)


def test_a_store_that_is_overwritten_or_damaged_is_noticed(tmp_path):
    folder = league(tmp_path / "a" / "cup", everyone_meets("abc"))
    other = league(tmp_path / "b" / "cup", everyone_meets("cba")[::-1])
    with watching(folder / "matches.db") as watcher:
        agrees(watcher, folder)
        (folder / "matches.db").write_bytes(b"not a database" * 100)
        watcher.refresh()
        assert "damaged" in watcher.refresh().problem
        with watching(folder) as late, pytest.raises(InputError, match="damaged"):
            late.refresh()
        shutil.copyfile(other / "matches.db", folder / "matches.db")  # the inode stays
        agrees(watcher, folder)
        again = [replace(m, seconds=(1.5,)) for m in everyone_meets("abc")]
        shutil.copyfile(league(tmp_path / "c" / "cup", again) / "matches.db", folder / "matches.db")
        agrees(watcher, folder)


def test_the_text_fits_any_window_and_tells_bots_apart(tmp_path):
    names = [*AWKWARD_NAMES, *(f"a-very-long-name-that-many-share-{n}" for n in range(20))]
    crash = match(*names[:2], end=End.CRASH, detail="said \x1b[2J")
    with watching(league(tmp_path / "cup", [*everyone_meets(names), crash])) as watcher:
        snapshot = watcher.refresh()
    for width, height in [(80, 24), (40, 12), (200, 70), (10, 2)]:
        lines = fitted(snapshot, width, height)
        assert len(lines) <= height and max(map(cell_len, lines)) <= width
    usual = "\n".join(fitted(snapshot, 80, 24))
    for part in ("Standings", "more", "Latest results", "Latest forfeits", "[red]a|b*", "\\x1b"):
        assert part in usual
    shown = next(c for c in content_of(snapshot, 12).tables[0].columns if c.title == "Bot")
    assert len(set(shown.cells)) == len(names)
