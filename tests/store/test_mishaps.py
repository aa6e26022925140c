"""Folders as kills, backups and overlapping commands leave them."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import click
import pytest

from arena.cli.runner import new_folder
from arena.config.reader import load_config
from arena.errors import InputError
from arena.store.importer import import_records
from arena.tournament.plan import Plan
from tests.conftest import ARENA, needs
from tests.processes import wait_until
from tests.samples import random_record


def records_file(tmp_path, count=2):
    lines = (json.dumps(random_record(n + 1, "a", "b").as_json()) + "\n" for n in range(count))
    (path := tmp_path / "in.jsonl").write_text("".join(lines))
    return path


def test_a_repeated_import_clears_away_what_a_killed_one_left(tmp_path):
    out = tmp_path / "out"
    with subprocess.Popen([*ARENA, "import", "-", "--out", out], stdin=subprocess.PIPE) as first:
        wait_until(lambda: list(out.rglob("*.db")))
        first.kill()
    import_records(records_file(tmp_path), out)
    assert [path.name for path in out.iterdir()] == ["matches.db"]


@needs("bwrap")
@pytest.mark.parametrize(("copied", "records"), [([""], 2), (["", "-wal"], 1)])
def test_a_backup_of_a_live_store_opens_on_a_read_only_mount(tmp_path, copied, records):
    import_records(records_file(tmp_path), tmp_path / "out")
    (backup := tmp_path / "backup").mkdir()
    with closing(sqlite3.connect(tmp_path / "out/matches.db", isolation_level=None)) as db:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("DELETE FROM matches WHERE id = 2")  # only the log knows of this
        for suffix in copied:
            shutil.copy(tmp_path / f"out/matches.db{suffix}", backup)
    mount = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", backup, backup]
    assert len(subprocess.check_output([*mount, *ARENA, "export", backup]).splitlines()) == records


def test_overlapping_commands_get_a_folder_each_and_leave_no_empty_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with click.Context(click.Command("one")):
        first = new_folder("tune")
        with click.Context(click.Command("other")):
            (new_folder("tune") / "matches.db").touch()
    assert (first.name, [path.name for path in first.parent.iterdir()]) == ("tune-1", ["tune-2"])


@pytest.mark.parametrize("written", ["league", "laddr"])
def test_an_unknown_format_is_offered_only_those_that_a_file_can_ask_for(written):
    with pytest.raises(InputError) as refusal:
        Plan.of(load_config({"format": written, "games": "swarm", "bots": ["random", "greedy"]}))
    assert str(refusal.value).endswith("the formats are round-robin, swiss, gauntlet, knockout")
