import pytest

from arena.errors import ArenaError
from arena.store import writer
from arena.store.reader import open_store
from tests.leagues import league, score


def test_a_reader_that_never_ends_is_named_and_harms_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "READER_PATIENCE", 0.3)
    league(tmp_path, score("a", "b", 4))
    with open_store(tmp_path) as reader:
        records = reader.records()
        next(records)
        with pytest.raises(ArenaError, match="such as an export"), writer.write_store(tmp_path):
            pass
        assert len(list(records)) == 3
    with writer.write_store(tmp_path) as store:
        assert store.played() == 4
