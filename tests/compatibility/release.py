"""Where the release's fixtures are, and how today's arena is compared with them."""

import csv
import io
import json
from pathlib import Path

import pytest

FIXTURES = Path(__file__).with_name("fixtures")


def released(*path):
    return json.loads(FIXTURES.joinpath(*path).read_bytes())


def assert_keeps(now, then, where=""):
    """Mappings may have gained keys, and floats may differ by rounding. All else is as it was."""
    if isinstance(then, dict):
        assert isinstance(now, dict), where
        for key, value in then.items():
            assert key in now, f"{where}/{key} is gone"
            assert_keeps(now[key], value, f"{where}/{key}")
    elif isinstance(then, list):
        assert isinstance(now, list) and len(now) == len(then), where
        for index, value in enumerate(then):
            assert_keeps(now[index], value, f"{where}/{index}")
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=1e-6, abs=1e-6), where
    else:
        assert now == then, where


def assert_same_standings(now, then, by_points):
    """Returns whether the order stands. The releases gave two kinds of wrong figure: the starting
    rating to a bot with no rated match, and ranks by points to bots of unequal chances."""
    at_stake = {row["points"] + row["losses"] + row["draws"] / 2 for row in then}
    unfair = by_points and len(at_stake - {0}) > 1
    rows = {row["bot"]: row for row in now}
    assert len(now) == len(then) and (unfair or list(rows) == [row["bot"] for row in then])
    for old in then:
        new, wrong = rows[old["bot"]], ["rank", "chance_over_next", "close_to_next"] * unfair
        if not old["group"]:
            empty = ["mu", "sigma", "low", "high", "close_to_next"]
            empty += ["rank"] * (unfair or not by_points or not old["points"] + old["matches"])
            assert all(new[key] in (None, "") for key in empty)
            wrong += empty
        assert_keeps(new, {key: value for key, value in old.items() if key not in wrong})
    return not unfair


def csv_rows(data):
    def value(text):
        try:
            return float(text)
        except ValueError:
            return text

    rows = csv.DictReader(io.StringIO(data.decode()))
    return [{column: value(text) for column, text in row.items()} for row in rows]
