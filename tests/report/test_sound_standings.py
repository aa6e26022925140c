"""The standings hold no rating that was not earned, and compare only what can be compared."""

import csv
import json
from io import StringIO

import pytest
from pandas.testing import assert_frame_equal

from arena import load_results
from arena.match.record import End
from arena.report.export import write_json, write_ratings_csv
from arena.report.plots import draw_plots
from arena.report.plotted import plotted
from arena.report.report import build_report
from arena.stats import METHODS
from arena.store.writer import write_store
from arena.watch.content import content_of
from arena.watch.watcher import watching
from tests.leagues import everyone_meets, league, score

pytestmark = pytest.mark.filterwarnings("error")
RATING = ["mu", "sigma", "low", "high", "chance_over_next", "close_to_next"]
OTHER = {"game": "cilchefor", "size": None}


def written(report):
    """The JSON, and the CSV's rows by bot."""
    write_json(report, document := StringIO())
    write_ratings_csv(report, sheet := StringIO())
    rows = csv.DictReader(StringIO(sheet.getvalue()))
    return json.loads(document.getvalue()), {row["bot"]: row for row in rows}


def watched(folder):
    """The report, with which the live view must agree."""
    report = build_report([folder])
    with watching(folder) as watcher:
        live = watcher.refresh().figures.report.overall
    assert_frame_equal(live.standings, report.overall.standings)
    assert live.ranked_by == report.overall.ranked_by
    return report


def ranks(section):
    return section.standings.dropna(subset="rank").set_index("bot")["rank"].to_dict()


def enter(folder, bot, *bye_rounds):
    with write_store(folder) as store:
        key = store.bot_id(bot)
        store.db.executemany("INSERT INTO byes VALUES (?, ?, 2)", [(n, key) for n in bye_rounds])


@pytest.mark.parametrize("method", METHODS)
def test_a_bot_with_no_rated_match_has_no_rating_anywhere(tmp_path, method):
    matches = score("ada", "ben", 3, 1) + score("ada", "cy", 2, end=End.CRASH)
    enter(league(tmp_path, matches, rating={"forfeits": False}), "late")
    document, sheet = written(build_report([tmp_path], method))
    rows = [*document["standings"][2:], document["boards"]["swarm-3"]["standings"][2]]
    assert {row[key] for row in rows for key in ["rank", *RATING]} == {None}
    assert {sheet[bot][key] for bot in ("cy", "late") for key in ["rank", *RATING]} == {""}
    assert {row["bot"] for row in document["history"]} == {"ada", "ben"}
    table = load_results(tmp_path).standings.set_index("bot")
    assert table.loc[["cy", "late"], RATING].isna().all(axis=None)
    assert (sheet["ada"]["rank"], sheet["ben"]["rank"]) == ("1", "2")


def test_byes_keep_chances_equal_and_a_bot_that_never_played_does_not_count(tmp_path):
    league(tmp_path, score("ada", "ben", 1, 1), format="swiss")
    enter(tmp_path, "cy", 1)
    enter(tmp_path, "late")
    overall = build_report([tmp_path]).overall
    assert overall.ranked_by == ("points", "buchholz", "sonneborn_berger")
    assert ranks(overall) == {"cy": 1, "ada": 2, "ben": 2}


def test_a_latecomer_that_won_everything_leads_after_withdrawals(arena, tmp_path):
    bots = ["ada", "ben", "cy", "di"]
    matches = [m for n, a in enumerate(bots) for b in bots[n + 1 :] for m in score(a, b, 2)]
    matches += score("flo", "ada", 2) + score("flo", "ben", 2)
    report = watched(league(tmp_path / "cup", matches, withdrawn=["cy", "di"]))
    document, sheet = written(report)
    assert list(ranks(report.overall))[:2] == ["flo", "ada"]
    assert document["ranked_by"] == ["mu"]
    assert sheet["cy"]["reason"] == document["standings"][3]["remarks"] == "withdrawn"
    assert "Ranked by rating, as the bots have not had the same" in arena("report", "cup").stdout
    with watching(tmp_path / "cup") as watcher:
        assert "by rating" in content_of(watcher.refresh()).tables[0].title


@pytest.mark.parametrize("format", ["round-robin", "swiss", "gauntlet"])
@pytest.mark.parametrize("withdrawn", [[], ["flo"]])
def test_a_bot_that_won_everything_is_above_a_higher_rated_one_it_beat(tmp_path, format, withdrawn):
    matches = score("ada", "ben", 40) + score("ben", "cy", 40) + score("cy", "di", 40)
    matches += score("ben", "ada", 1) + score("flo", "ada", 1)
    overall = watched(league(tmp_path, matches, format=format, withdrawn=withdrawn)).overall
    assert overall.standings["mu"][0] < overall.standings["mu"][1]
    assert ranks(overall) == {"flo": 1, "ada": 2, "ben": 3, "cy": 4, "di": 5}
    assert overall.ranked_by == ("mu", "head_to_head")


def test_each_board_says_what_decided_its_own_ranks(tmp_path):
    matches = everyone_meets("abc") + score("a", "b", 1, 1, size=4) + score("a", "c", 1, 1, size=4)
    document, _ = written(watched(league(tmp_path, matches)))
    decided = [section["ranked_by"][0] for section in (document, *document["boards"].values())]
    assert decided == ["mu", "points", "mu"]


@pytest.mark.parametrize("merged", [True, False])
def test_a_shared_rival_does_not_compare_bots_of_different_games(tmp_path, merged):
    parts = score("ada", "random", 3, 1), score("ben", "random", 1, 3, **OTHER)
    if merged:
        report = build_report([league(tmp_path / str(n), part) for n, part in enumerate(parts)])
    else:
        report = watched(league(tmp_path, parts[0] + parts[1]))
    document, sheet = written(report)
    assert {row[key] for row in document["standings"] for key in ["rank", *RATING]} == {None}
    assert (document["history"], document["duel"]) == ([], None)
    assert [list(ranks(board)) for board in report.boards] == [["ada", "random"], ["random", "ben"]]
    assert float(sheet["ada"]["swarm-3 mu"]) > 25
    assert sheet["ada"]["reason"] == "rated only on each board"


def test_two_fields_with_a_shared_rival_are_two_groups(tmp_path):
    matches = everyone_meets(["a", "b", "c", "rival"]) + everyone_meets(
        ["x", "y", "rival"], **OTHER
    )
    report = watched(league(tmp_path, matches))
    assert ranks(report.overall) == {"a": 1, "b": 2, "c": 3, "x": 1, "y": 2}
    table = report.overall.standings
    assert list(table["group"]) == [1, 1, 1, 2, 2, 0]
    assert list(table["chance_over_next"].notna()) == [True, True, False, True, False, False]
    assert report.rated_by_board == ["rival"]
    assert all(png.startswith(b"\x89PNG") for _, png in draw_plots(plotted(report)))


def test_unrated_forfeits_give_no_game_in_common(tmp_path):
    matches = score("ada", "cy", 3, 1) + score("ben", "cy", 3, 1, **OTHER)
    matches += score("cy", "ben", 2, end=End.CRASH)
    assert not watched(league(tmp_path, matches, rating={"forfeits": False})).overall.groups


def test_equal_numbers_of_matches_at_different_games_are_not_equal_chances(tmp_path):
    matches = score("a", "b", 4) + score("x", "y", 3, 1, **OTHER)
    assert ranks(watched(league(tmp_path, matches)).overall) == {"a": 1, "b": 2, "x": 1, "y": 2}


def test_one_game_in_common_is_enough(tmp_path):
    matches = everyone_meets("abc") + score("a", "b", 3, 1, **OTHER) + score("c", "d", 2, size=4)
    assert list(watched(league(tmp_path, matches)).overall.standings["group"]) == [1] * 4
