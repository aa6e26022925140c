"""Stored matches, checked against the rules before they are shown."""

from pathlib import Path

from arena.errors import InputError
from arena.store.database import DATABASE
from arena.store.importing import blaming, read_record_file, verify
from arena.store.reader import open_store
from arena.tournament.debugging import debug_command
from arena.views.replay.files import read_unfinished
from arena.views.replay.model import Replay, replay_of


def from_results(folder: Path, match_id: int) -> Replay:
    with open_store(folder) as store:
        record = store.record(match_id)
        with blaming(f"match {match_id} of {folder}"):
            verify(record)
        return replay_of(record, debug_command(store, record))


def from_file(path: Path) -> Replay:
    if path.is_dir() or path.name == DATABASE:
        raise InputError(f"which match of {path}? Add its id; arena matches lists them")
    if unfinished := read_unfinished(path):
        return unfinished
    record = read_record_file(path)
    with blaming(str(path)):
        verify(record)
    return replay_of(record)
