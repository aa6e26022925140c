"""Results that arena 0.1.0 wrote. Every later release must open them whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from arena import load_results
from arena.store.importer import import_records, verify
from arena.store.reader import open_store
from arena.store.schema import FORMAT
from arena.store.writer import write_store
from tests.leagues import league
from tests.processes import play, records

FIXTURE = Path(__file__).with_name("format-1")


@pytest.fixture
def cup(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "cup")


def test_every_record_is_exported_and_imported_as_it_was(arena, tmp_path, cup):
    assert arena("export", cup).stdout == (cup / "records.jsonl").read_text()
    import_records(cup / "records.jsonl", tmp_path / "copy")
    assert records(tmp_path / "copy") == records(cup)
    assert [verify(record).is_over() for record in records(cup)].count(True) == 4


def test_all_that_is_not_exported_is_there_too(cup):
    with open_store(cup) as store:
        assert store.byes() == [(1, "bots:Cheat", 4, False), (2, "Zoë", 4, False)]
        assert store.meta("skipped") == {"bots:Broken": "plays chess, not swarm"}
        assert store.meta("versions")["arena"] == "0.1.0"
        assert store.meta("settings")["bots"]["quick"]["params"] == {"iterations": 20}
        assert store.fingerprints()["quick"] == {"e22ef946cb22"}
        assert (store.played(), store.scheduled()) == (8, 8)
        assert store.record(5).output == {"white": "nobody will notice\n"}
    assert (cup / "matches.db").read_bytes() == (FIXTURE / "matches.db").read_bytes()


def test_the_standings_are_the_same(arena, cup):
    standings = json.loads(arena("report", cup, "--format", "json").stdout)["standings"]
    assert [(r["rank"], r["bot"], r["points"], r["forfeits"]) for r in standings] == [
        (1, "quick", 8, 0),
        (2, "Zoë", 4, 0),
        (2, "bots:Cheat", 4, 4),
    ]
    best = [standings[0][key] for key in ("mu", "sigma", "low", "high")]
    assert best == pytest.approx([2096.8, 312.5, 1678.8, 2514.9], abs=0.1)
    assert list(load_results(cup).matches["id"]) == list(range(1, 9))


def test_the_tournament_can_go_on(cup):
    before, file = records(cup), cup / "cup.yaml"
    file.write_bytes(file.read_bytes().replace(b"rounds: 2", b"rounds: 3"))
    play(cup, out=".", workers=1, allow_changed=True)
    after = records(cup)
    assert after[:8] == before
    assert [{r.black, r.white} for r in after[8:]] == [{"Zoë", "bots:Cheat"}] * 4


def test_a_writer_migrates_it_to_the_tables_of_a_new_store(tmp_path, cup):
    def tables(folder):
        query = "SELECT t.name, c.* FROM sqlite_master t, pragma_table_info(t.name) c ORDER BY 1, 2"
        with closing(sqlite3.connect(folder / "matches.db")) as db:
            return db.execute("PRAGMA user_version").fetchone()[0], db.execute(query).fetchall()

    before, (_, released) = records(cup), tables(cup)
    with write_store(cup):
        pass
    version, migrated = tables(cup)
    assert (version, migrated) == tables(league(tmp_path / "new", []))
    assert version == FORMAT and set(released) < set(migrated)
    assert records(cup) == before
