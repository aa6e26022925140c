import io
import json
from dataclasses import replace

import pytest
from click import unstyle

from arena.board.frames import frames_of
from arena.errors import InputError
from arena.players.notes import Note
from arena.replay.replay import replay_of
from arena.replay.text import screen, transcript
from arena.store.exporter import export
from arena.store.importer import import_records, record_from_json
from arena.store.reader import open_store
from arena.store.redo import set_aside_records
from arena.store.selection import Selection
from arena.tournament.redo import set_aside
from tests.players.test_notes import noting
from tests.processes import UNRULY, match, play, write_tournament
from tests.samples import random_record, save_results

TRICK = "\x1b[2J</script><img src=x onerror=alert(1)>"


def noted_record():
    """Black expects to win throughout. So does White, until its last move."""
    record = random_record(params={"black": {"c": 0.5, "say": "<b>"}})
    notes = [Note(0.9 if n % 2 else 0.8) for n in range(1, len(record.moves) + 1)]
    notes[:3] = (
        Note(0.62, ("c3", "d4"), "depth 5"),
        None,
        Note(1.0, (TRICK,), TRICK, f"one\n{TRICK}"),
    )
    notes[len(notes) // 2 * 2 - 1] = Note(0.0)
    return replace(record, notes=tuple(notes))


def exported(folder, notes):
    with open_store(folder) as store:
        export(store, "jsonl", out := io.StringIO(), notes=notes)
    return out.getvalue()


def test_notes_are_exported_only_on_request_and_come_back_whatever_the_bots_said(tmp_path):
    played = replace(match(noting("bad"), noting("loud")), black="bad", white="loud", id=3)
    records = [noted_record(), random_record(2), played]
    save_results(tmp_path / "noted", records)
    save_results(tmp_path / "bare", [replace(record, notes=()) for record in records])
    assert exported(tmp_path / "noted", False) == exported(tmp_path / "bare", True)
    (tmp_path / "all.jsonl").write_text(text := exported(tmp_path / "noted", True))
    first = json.loads(text.splitlines()[0])["notes"][:2]
    assert first == [{"value": 0.62, "line": ["c3", "d4"], "note": "depth 5"}, None]
    import_records(tmp_path / "all.jsonl", tmp_path / "copy")
    assert exported(tmp_path / "copy", True) == text
    with open_store(tmp_path / "copy") as store:
        assert [store.record(n).notes for n in (1, 2, 3)] == [each.notes for each in records]


@pytest.mark.parametrize(
    ("first", "message"),
    [
        ([], "moves, but notes has"),
        ([{"value": 2}], "notes entry 1 value should be less than or equal to 1"),
        ([{"vlaue": 1}], "a note has no field 'vlaue'"),
        (["text"], "notes entry 1 should be an object or null"),
        ([{"note": "x" * 201}], "at most 200 characters"),
    ],
)
def test_a_wrong_note_in_a_file_is_named(first, message):
    fields = json.loads(json.dumps(noted_record().as_json(notes=True)))
    fields["notes"][:1] = first
    with pytest.raises(InputError, match=message):
        record_from_json(fields)


def test_a_match_that_is_set_aside_keeps_its_notes(tmp_path):
    write_tournament(tmp_path, bots=[str(UNRULY / "noting.py"), "random"])
    folder = play(tmp_path, workers=1).folder
    before = exported(folder, True)
    set_aside(folder, [1], Selection())
    play(tmp_path, workers=1)
    with open_store(folder) as store:
        (old,) = set_aside_records(store)
        assert old.notes[0].text == "move 1" and old.notes == store.record(1).notes
    assert json.dumps(old.as_json(notes=True)) == before.splitlines()[0]


def test_the_terminal_shows_notes_as_text_and_a_graph_of_blacks_chance():
    replay = replay_of(noted_record())
    text = transcript(replay, len(replay.moves))
    assert "\x1b[2J" not in text
    lines = unstyle(text).splitlines()
    assert lines[1] == "ann (black): c=0.5, say=<b>"
    assert lines[3].endswith("ms  62%  line c3 d4  depth 5") and lines[4].endswith("ms")
    assert "claims a win" in lines[5] and lines[6] == "      | one"
    black, white = (next(each for each in lines if each.endswith(f"  {n}")) for n in ("ann", "bob"))
    assert (
        black.startswith("  ▅▅████") and white.startswith("     ▂▂▂") and white.endswith("█  bob")
    )


@pytest.mark.parametrize(("height", "shown"), [(40, ["^", "| one"]), (12, [])])
def test_notes_never_push_the_board_off_the_screen(height, shown):
    replay = replay_of(noted_record())
    text = screen(replay, frames_of(replay.game, replay.moves)[3], height)
    assert len(text.splitlines()) <= height and "claims a win" in text
    assert [part for part in ("^", "| one") if part in text] == shown
