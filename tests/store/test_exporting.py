import csv
import json
import re
import sqlite3
from contextlib import closing
from io import StringIO

import pytest

from arena.errors import InputError
from arena.match.record import End
from arena.store.exporter import export
from arena.store.reader import open_store
from arena.store.writer import write_store
from tests.leagues import AWKWARD_NAMES, league, match
from tests.samples import random_record, save_results


def exported(folder, form, matches):
    out = StringIO()
    with open_store(league(folder, matches)) as store:
        export(store, form, out)
    return out.getvalue()


def test_json_lines_leave_out_what_the_bots_printed(tmp_path):
    record = json.loads(exported(tmp_path, "jsonl", [match("a", "b", output={"black": "hi"})]))
    assert " ".join(record) == (
        "format id pair round game size options black white seed opening time fingerprint "
        "moves seconds winner end score detail"
    )


def test_csv_keeps_text_as_text(tmp_path):
    matches = [
        match("=cmd()", 'a"b,c', detail="@x\r=y", moves=("a1", "b2")),
        match("-1+2", " +x", None, pair=None, time=None),
    ]
    first, second = csv.DictReader(StringIO(exported(tmp_path, "csv", matches)))
    assert (first["black"], first["white"], first["detail"]) == ("'=cmd()", 'a"b,c', "'@x =y")
    assert (first["moves"], first["winner"], first["black_time"]) == ("a1 b2", "black", "100ms")
    assert (second["black"], second["white"]) == ("'-1+2", "' +x")
    assert second["winner"] == second["pair"] == second["black_time"] == ""


def test_in_pgn_white_is_whoever_moves_first(tmp_path):
    matches = [
        match("first", "second", "black", moves=("a1", "b2")),
        match('a"b,c', "back\\slash", "white", end=End.TIMEOUT),
        match("=cmd()", "second", None, moves=("a1",) * 60),
    ]
    text = exported(tmp_path, "pgn", matches)

    def tags(name):
        return re.findall(rf'^\[{name} "((?:[^"\\]|\\.)*)"\]$', text, re.MULTILINE)

    assert tags("White") == ["first", r"a\"b,c", "=cmd()"]
    assert tags("Black") == ["second", r"back\\slash", "second"]
    assert tags("Result") == ["1-0", "0-1", "1/2-1/2"]
    assert tags("Termination") == ["normal", "time forfeit", "normal"]
    assert '"]\n\n{a1 b2} 1-0\n\n[Event ' in text
    assert max(map(len, text.splitlines())) < 80


def as_ordo_reads(text, tag):
    """Any line with `[Tag "`, up to the first `"]`. A backslash means nothing."""
    return re.findall(rf'\[{tag} "(.*?)"\]', text)


def as_bayeselo_reads(text, tag):
    """A string with escapes, of which 63 bytes are kept."""
    strings = re.findall(rf'^\[{tag} "((?:[^"\\]|\\.)*)"\]$', text, re.MULTILINE)
    return [re.sub(r"\\(.)", r"\1", string).encode()[:63] for string in strings]


@pytest.mark.parametrize("read", [as_ordo_reads, as_bayeselo_reads])
def test_rating_programs_can_tell_all_names_apart(tmp_path, read):
    stems = ["x" * 62, "x" * 70, "李" * 30, 'mcts(cells=["a1"], n=', '[Black "x"] ', "\\"]
    bots = [*AWKWARD_NAMES, *(stem + end for stem in stems for end in ("1", "2", "\\"))]
    rivals = bots[1:] + bots[:1]
    text = exported(tmp_path, "pgn", list(map(match, bots, rivals)))
    white = read(text, "White")
    assert len(white) == len(set(white)) == len(read(text, "Result")) == len(bots)
    assert read(text, "Black") == white[1:] + white[:1]
    assert f'[White "{"x" * 62}1"]' in text


def test_control_characters_are_spelt_out_in_csv(tmp_path):
    text = exported(tmp_path, "csv", [match("a", "b", detail="said \x1b[2J\0\x9b é")])
    assert next(csv.DictReader(StringIO(text)))["detail"] == r"said \x1b[2J\x00\x9b é"


def test_a_name_that_starts_with_a_bracket_does_not_end_its_tag(tmp_path):
    text = exported(tmp_path, "pgn", [match("]a", "_]a")])
    assert '"]a' not in text
    assert re.fullmatch(r"_\]a~\w{8}", as_ordo_reads(text, "White")[0])
    assert as_ordo_reads(text, "Black") == ["_]a"]


def test_pgn_shows_time_odds_and_too_many_workers(tmp_path):
    odds = match("a", "b", time={"black": "1s", "white": "5s+50ms"})
    uneven, even = exported(tmp_path, "pgn", [odds, match("a", "b")]).split("[Event")[1:]
    assert '[WhiteTimeControl "1s"]\n[BlackTimeControl "5s+50ms"]\n\n' in uneven
    assert '[Termination "normal"]\n\n' in even
    with write_store(tmp_path) as store:
        store.set_meta("oversubscribed", {"workers": 8, "cores": 2})
        export(store, "pgn", out := StringIO())
    assert out.getvalue().count('[Oversubscribed "8 workers on 2 cores"]') == 2


@pytest.mark.parametrize("damage", [("0.0", "0..0"), ('"moves"', '"mover"'), ('"seed"', '"sled"')])
def test_a_garbled_row_ends_the_export_with_a_message(tmp_path, damage):
    records = [random_record(1), random_record(2)]
    folder, out = save_results(tmp_path / "r", records), StringIO()
    with closing(sqlite3.connect(folder / "matches.db")) as db, db:
        db.execute("UPDATE plays SET play = replace(play, ?, ?) WHERE id = 2", damage)
    with pytest.raises(InputError, match="damaged"), open_store(folder) as store:
        export(store, "jsonl", out)
    assert out.getvalue() == json.dumps(records[0].as_json()) + "\n"
