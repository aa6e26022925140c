import json
from io import StringIO

import pandas as pd
import pytest

from arena import load_game
from arena.errors import InputError
from arena.report.report import build_report
from arena.store.exporter import export
from arena.store.importer import import_records, read_record_file, verify
from arena.store.json_files import read_values
from arena.store.reader import open_store
from tests.samples import random_record

RECORDS = [
    random_record(1, "Zoë", "bob"),
    random_record(2, "bob", "Zoë", game=load_game("cilchefor", 5, pie=False)),
    random_record(7, "bob", "李\u3000明\xa0\u200c2", pair=None, time=None, fingerprint=None),
]
OBJECTS = [json.loads(json.dumps(record.as_json())) for record in RECORDS]
LINES = [json.dumps(value, ensure_ascii=False) for value in OBJECTS]
TEXT = "\n".join(LINES) + "\n"
GOOD = OBJECTS[0]


def imported(tmp_path, content):
    path = tmp_path / "in.jsonl"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    import_records(path, tmp_path / "new" / "out")
    with open_store(tmp_path / "new" / "out") as store:
        return list(store.records())


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.rstrip(),
        TEXT.replace("\n", "\r\n\r\n"),
        "".join(f"\ufeff{line}\n" for line in LINES),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-16-be"),
        "\n".join(reversed(LINES)),
        json.dumps(OBJECTS),
        json.dumps(OBJECTS, indent=2),
        "\n".join(json.dumps(value, indent=2) for value in OBJECTS),
        TEXT.replace('"id": 1,', '"id": 1.0,').replace('"size": 3,', '"size": 3.0,'),
        TEXT.replace('"options": {"pie": false}', '"options": {}', 1).replace("swarm", "Swarm"),
        TEXT.replace('"detail": ""', '"detail": null'),
        pd.read_json(StringIO(TEXT), lines=True).to_json(orient="records", lines=True),
    ],
    ids=range(14),
)
def test_files_as_people_save_them(tmp_path, content):
    assert imported(tmp_path, content) == RECORDS
    assert [path.name for path in (tmp_path / "new" / "out").iterdir()] == ["matches.db"]


@pytest.mark.parametrize("array", [False, True])
def test_values_keep_their_lines_in_a_long_file(tmp_path, array):
    values = [{"rows": list(range(length))} for length in (1, 700, 2, 95, 3000, 1)]
    text = ",\n".join(json.dumps(value, indent=1) for value in values)
    text = "\n" * 300 + (f"[\n{text}\n]" if array else text) + "\n" * 300
    (tmp_path / "in.json").write_text(text)
    starts = [number for number, line in enumerate(text.split("\n"), 1) if line == "{"]
    assert list(read_values(tmp_path / "in.json")) == list(zip(starts, values, strict=True))


@pytest.mark.parametrize(
    "params", [None, {"white": {"c": 0.5}}, {"black": {"a": [1]}, "white": {}}]
)
def test_parameters_are_stored_and_exported_only_if_a_match_has_them(tmp_path, params):
    line = json.dumps(GOOD | {"params": params} if params else GOOD) + "\n"
    assert imported(tmp_path, line)[0].params == params
    with open_store(tmp_path / "new" / "out") as store:
        export(store, "jsonl", out := StringIO())
        (play,) = store.db.execute("SELECT play FROM plays").fetchone()
    assert out.getvalue() == line
    assert ("params" in json.loads(play)) == (params is not None)


def changed(**changes):
    return json.dumps(GOOD | {"id": 9} | changes)


def cut(moves, **changes):
    return changed(moves=GOOD["moves"][:moves], seconds=GOOD["seconds"][:moves], **changes)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (changed(moves=["c3", "c3"], seconds=[0, 0]), r"move 2 \('c3'\) is illegal: .*c3"),
        (changed(winner="black" if GOOD["winner"] == "white" else "white"), "but by the rules"),
        (changed(winner=None), "winner is null"),
        (changed(winner="Zoë"), "winner should be 'black' or 'white'"),
        (changed(score={"black": [99], "white": []}), r"black's score is \[99\]"),
        (changed(score={"black": [1]}), 'score should have the keys "black" and "white"'),
        (cut(3), "not over after 3 moves"),
        (cut(3, end="timeout", winner=None), "ends by timeout has a winner"),
        (changed(end="adjourned"), "end should be 'rules'"),
        (changed(seconds=[]), "seconds has 0 entries"),
        (changed(seconds=[float("nan")]), "seconds entry 1 should be a finite number"),
        (changed(opening=500), "opening is 500"),
        (changed(id=1), "has the id 1 too"),
        (changed(id=0), "id should be greater"),
        (changed(id=2**70), "id should be less"),
        (changed(id=True), "id should be a valid integer, not true"),
        (changed(seed=1e30), "seed should be a valid integer"),
        (changed(game="chess"), "no game is called 'chess'"),
        (changed(size=99), "no size 99"),
        (changed(options={"size": 4}), "no option 'size'"),
        (changed(options={"komi": 4}), "no option 'komi'"),
        (changed(black="bob"), "black and white are both 'bob'"),
        (changed(black="a\nb"), "printable"),
        (changed(game="\ud800"), "game should be a valid string"),
        (changed(params={"bob": {}}), "params bob should be 'black' or 'white'"),
        (changed(params={"black": 3}), "params black should be a valid dictionary"),
        (changed(format=2), "upgrade arena"),
        (changed(fingerprints={}), "did you mean 'fingerprint'"),
        ('{"format": 1}', "the field 'id' is missing"),
        ('{"id": 1, "id": 2}', "'id' is given twice"),
        ("[]", "a record is a JSON object"),
        ("hello", "not valid JSON"),
        (LINES[0][:100], "cut off|not valid JSON"),
        ('{"id":' + "[" * 100_000, "too deeply nested"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_record_is_named_and_nothing_is_imported(tmp_path, line, message):
    with pytest.raises(InputError, match=f"in.jsonl, line 3: .*({message})"):
        imported(tmp_path, "\n".join([LINES[0], "", line, LINES[1]]))
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (TEXT[:-40], "line 3: the record is cut off"),
        (LINES[0].encode("latin-1"), "line 1: this is not UTF-8"),
        (b"\r\n" * 9000 + LINES[0].encode("latin-1"), "line 9001: this is not UTF-8"),
        (TEXT.encode("utf-16")[:-1], "cut off"),
        (b"SQLite format 3\0", "is a database"),
        ("id,pair,round\n", "is CSV"),
    ],
    ids=range(7),
)
def test_a_bad_file(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        imported(tmp_path, content)


def test_results_are_never_overwritten(tmp_path):
    imported(tmp_path, TEXT)
    with pytest.raises(InputError, match="already holds results"):
        imported(tmp_path, LINES[0])
    with open_store(tmp_path / "new" / "out") as store:
        assert store.played() == 3


@pytest.mark.parametrize("winner", ["black", "white"])
def test_either_bot_may_forfeit_at_any_point(tmp_path, winner):
    line = cut(0, end="crash", winner=winner, score={"black": [], "white": []})
    assert imported(tmp_path, line)[0].winner == winner


def test_one_record(tmp_path):
    path = tmp_path / "match.json"
    with pytest.raises(InputError, match=r"cannot read .*match\.json"):
        read_record_file(path)
    path.write_text(json.dumps(GOOD, indent=2), encoding="utf-16")
    assert verify(read_record_file(path)).history == RECORDS[0].moves
    path.write_text(TEXT, encoding="utf-8")
    with pytest.raises(InputError, match="more than one record"):
        read_record_file(path)


def test_a_name_that_played_at_two_clocks_says_so_in_its_row(tmp_path):
    clocks = [{"black": time, "white": "1s"} for time in ("1s", "100s")]
    records = [random_record(n, "ada", "bob", time=time) for n, time in enumerate(clocks, 1)]
    imported(tmp_path, "\n".join(json.dumps(record.as_json()) for record in records))
    assert build_report([tmp_path / "new/out"]).remarks == {"ada": "may mix versions"}
