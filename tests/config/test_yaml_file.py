import pytest

from arena.config.yaml_file import read_document
from arena.errors import InputError

ANCHORS = "z: &z {x: z}\na: &a {<<: *z, y: a}\nb: &b {<<: *z, x: b, w: b}\n"


def read(tmp_path, text):
    (tmp_path / "cup.yaml").write_text(text)
    return read_document(tmp_path / "cup.yaml")


@pytest.mark.parametrize(
    ("mapping", "merged"),
    [
        ("{y: own, <<: *a}", {"x": "z", "y": "own"}),
        ("{<<: [*a, *b]}", {"x": "z", "y": "a", "w": "b"}),
        ("{<<: [*b, *a, *b]}", {"x": "b", "y": "a", "w": "b"}),
        ("{<<: *a, <<: *b}", {"x": "z", "y": "a", "w": "b"}),
    ],
)
def test_own_keys_win_and_then_the_earliest_source(tmp_path, mapping, merged):
    assert read(tmp_path, f"{ANCHORS}c: {mapping}").data["c"] == merged


def test_a_merged_value_has_the_line_where_it_was_written(tmp_path):
    lines = read(tmp_path, ANCHORS + "c: {<<: *a, y: own}").lines
    assert (lines["c", "x"], lines["c", "y"]) == (1, 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ANCHORS + "c: {<<: word}", "line 4: expected a mapping"),
        (ANCHORS + "c: {<<: *a, y: 1, y: 2}", "line 4: y is given twice"),
        ("a: &a {<<: *a}", "line 1: the values are nested more than 20 deep"),
    ],
)
def test_a_bad_merge(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)
