import pytest

from arena.errors import InputError
from arena.match.record import End
from arena.report.report import build_report
from arena.stats import METHODS
from arena.store.writer import write_store
from tests.leagues import everyone_meets, league, match, score

pytestmark = pytest.mark.filterwarnings("error")


def report_of(folder, matches, **settings):
    return build_report([league(folder, matches, **settings)])


def rows(frame, *columns):
    return frame[list(columns)].to_numpy().tolist()


def test_round_robin_ranks_by_points_then_sonneborn_berger(tmp_path):
    wins = [("b", "c"), ("b", "d"), ("a", "b"), ("a", "c"), ("d", "a"), ("c", "d")]
    table = report_of(tmp_path, [match(*pair) for pair in wins]).overall.standings
    assert rows(table, "rank", "bot", "points", "sonneborn_berger") == [
        [1, "a", 2, 3],
        [2, "b", 2, 2],
        [3, "d", 1, 2],
        [4, "c", 1, 1],
    ]


def test_bots_that_are_level_share_a_rank(tmp_path):
    matches = [*score("a", "b", 1, 1), *score("a", "c", 2), *score("b", "c", 2)]
    assert list(report_of(tmp_path, matches).overall.standings["rank"]) == [1, 1, 3]


@pytest.fixture
def swiss(tmp_path):
    """Five bots, two rounds, two boards: a pairing is worth 4 points."""
    pairings = [(1, "a", "b", 2), (1, "c", "d", 1), (2, "a", "e", 2), (2, "c", "b", 0)]
    matches = [
        record
        for number, first, second, wins in pairings
        for size in (3, 4)
        for record in score(first, second, wins, 2 - wins, round=number, size=size)
    ]
    league(tmp_path, matches, format="swiss")
    with write_store(tmp_path) as store:
        for number, bot in ((1, "e"), (2, "d")):
            store.db.execute("INSERT INTO byes VALUES (?, ?, 4)", (number, store.bot_id(bot)))
    return tmp_path


def test_swiss_ranks_by_points_then_buchholz(swiss):
    report = build_report([swiss])
    assert rows(report.overall.standings, "bot", "points", "buchholz", "matches") == [
        ["a", 8, 8, 8],
        ["d", 6, 2, 4],
        ["b", 4, 10, 8],
        ["e", 4, 8, 4],
        ["c", 2, 10, 8],
    ]
    assert report.rounds.to_numpy().tolist() == [
        [1, "a", "b", 4, 0],
        [1, "c", "d", 2, 2],
        [2, "a", "e", 4, 0],
        [2, "c", "b", 0, 4],
    ]


def test_a_bye_is_shared_among_the_boards_and_never_rated(swiss):
    report = build_report([swiss])
    for section in (report.boards[0], build_report([swiss], size=4).overall):
        assert list(section.standings["points"]) == [4, 3, 2, 2, 1]
    with write_store(swiss) as store:
        store.db.execute("DELETE FROM byes")
    before, after = (r.overall.standings.set_index("bot") for r in (report, build_report([swiss])))
    assert before["mu"].to_dict() == after["mu"].to_dict()


@pytest.mark.parametrize(("format", "best"), [("gauntlet", "b"), ("import", "b"), ("swiss", "b")])
def test_bots_with_unlike_numbers_of_matches_rank_by_rating(tmp_path, format, best):
    matches = score("a", "b", 1, 5) + score("a", "c", 6)
    assert report_of(tmp_path, matches, format=format).overall.standings["bot"][0] == best


def test_neighbours_that_cannot_be_told_apart_are_marked(tmp_path):
    matches = score("a", "b", 21, 19) + score("b", "c", 38, 2) + score("a", "c", 38, 2)
    table = report_of(tmp_path, matches).overall.standings
    assert list(table["close_to_next"]) == [True, False, False]
    first, second, last = table["chance_over_next"]
    assert 0.5 < first < 0.7 and second > 0.999 and last != last


@pytest.mark.parametrize("method", METHODS)
def test_groups_that_never_met_are_ranked_apart(tmp_path, method):
    league(tmp_path, score("x", "y", 30) + everyone_meets("abc"), format="import")
    with write_store(tmp_path) as store:
        store.bot_id("idle")
    report = build_report([tmp_path], method)
    table = report.overall.standings
    assert rows(table[:5], "group", "rank") == [[1, 1], [1, 2], [1, 3], [2, 1], [2, 2]]
    assert table["group"][5] == 0 and table["rank"].isna()[5]
    assert list(table["bot"])[3:] == ["x", "y", "idle"]
    assert list(table["chance_over_next"].notna()) == [True, True, False, True, False, False]


@pytest.mark.parametrize("method", METHODS)
def test_no_matches(tmp_path, method):
    league(tmp_path, [])
    assert build_report([tmp_path], method).overall.standings.empty
    with write_store(tmp_path) as store:
        store.bot_id("a"), store.bot_id("b")
    report = build_report([tmp_path], method)
    table = report.overall.standings
    assert list(table["points"]) == [0, 0]
    assert table[["rank", "mu", "sigma", "low", "high"]].isna().all(axis=None)
    assert (report.duel, report.boards, len(report.history)) == (None, (), 0)


def test_counts_by_colour_cause_and_time(tmp_path):
    timed = {"seconds": (None, None, 0.1, 1.0, 0.3)}
    matches = [
        match("a", "b", "black", **timed),
        match("b", "a", None, seconds=()),
        match("a", "b", "black", end=End.TIMEOUT, seconds=()),
        match("b", "a", "black", end=End.CRASH, size=4, seconds=()),
    ]
    report = report_of(tmp_path, matches)
    section = report.overall
    columns = ("bot", "points", "wins", "draws", "losses", "forfeits")
    assert rows(section.standings, *columns) == [["a", 2.5, 2, 1, 1, 1], ["b", 1.5, 1, 1, 2, 1]]
    assert rows(section.colors, "black_score", "white_score") == [[1, 0.25], [0.75, 0]]
    assert rows(section.forfeits, "timeout", "crash", "illegal") == [[0, 1, 0], [1, 0, 0]]
    assert rows(section.time, "moves", "mean", "slowest") == [[2, 0.2, 0.3], [1, 1, 1]]
    assert section.cross.to_numpy().tolist()[0] == ["a", "b", 4, 2, 1, 1, 2.5]
    assert [(s.label, s.played, s.standings["bot"][0]) for s in report.boards] == [
        ("swarm-3", 3, "a"),
        ("swarm-4", 1, "b"),
    ]


def test_repeats_score_but_are_rated_once(tmp_path):
    pair = score("a", "b", 2, moves=("a1",))
    once, often = report_of(tmp_path / "once", pair), report_of(tmp_path / "often", pair * 20)
    assert (often.overall.played, often.overall.distinct) == (40, 2)
    assert often.overall.standings["points"][0] == 40
    rating = ("mu", "sigma", "low", "high")
    assert rows(often.overall.standings, *rating) == rows(once.overall.standings, *rating)
    assert once.warnings == ()
    assert "38 of 40 on swarm-3" in often.warnings[0] and "openings" in often.warnings[0]


@pytest.mark.parametrize(("won_with", "distinct"), [((), 20), (("b2",), 2)])
def test_a_forfeit_repeats_only_with_its_pair(tmp_path, won_with, distinct):
    """Either way, a bot that wins as Black and crashes as White is its rival's equal."""
    pair = [match("a", "b", moves=won_with), match("b", "a", moves=("a1",), end=End.CRASH)]
    overall = report_of(tmp_path, pair * 10).overall
    assert overall.distinct == distinct
    assert list(overall.standings["mu"]) == pytest.approx([25, 25])


def test_every_forfeit_without_a_pair_is_rated(tmp_path):
    alike = score("a", "b", 20, moves=("a1",), end=End.CRASH, pair=None)
    forfeits = report_of(tmp_path / "x", alike)
    wins = report_of(tmp_path / "y", score("a", "b", 20))
    assert list(forfeits.overall.standings["mu"]) == list(wins.overall.standings["mu"])
    assert forfeits.warnings == ()


def test_points_without_a_move_draw_a_warning(tmp_path):
    crashes = score("a", "b", 1, 1, end=End.CRASH, seconds=())
    assert report_of(tmp_path, crashes).warnings[0].endswith("byes and forfeits: a, b")


def test_rating_settings_are_used(tmp_path):
    report = report_of(
        tmp_path, [match("a", "b")], rating={"mu": 250, "sigma": 83.33, "beta": 41.67}
    )
    assert report.overall.standings["mu"][0] == pytest.approx(292.05, abs=0.01)


def test_filters(tmp_path):
    league(tmp_path, [match("a", "b"), match("c", "a", game="cilchefor", size=5)])
    for chosen in ({"game": "Cilchefor"}, {"size": 5}, {"game": "cilchefor-5"}):
        assert list(build_report([tmp_path], **chosen).overall.standings["bot"]) == ["c", "a"]
    for wrong in ({"game": "swarm", "size": 5}, {"game": "cilchefor(pie=false)"}):
        with pytest.raises(InputError, match="they have swarm-3, cilchefor-5"):
            build_report([tmp_path], **wrong)


def test_merged_folders_are_rated_as_one(tmp_path):
    early, late = score("a", "b", 3, 1), score("c", "b", 1, 3, size=4)
    merged = build_report([league(tmp_path / "x", early), league(tmp_path / "y", late)])
    whole = report_of(tmp_path / "z", early + late, format="import")
    assert merged.overall.standings.equals(whole.overall.standings)
    assert (merged.title, merged.summary.format, merged.warnings) == ("x + y", "merged", ())


def test_a_folder_given_twice_counts_once(tmp_path):
    folder = league(tmp_path / "x", score("a", "b", 3, 1))
    (tmp_path / "link").symlink_to(folder)
    report = build_report([folder, tmp_path / "link", folder / "matches.db"])
    assert (report.played, report.summary.format) == (4, "round-robin")


def test_unlike_bots_of_one_name_are_not_merged(tmp_path):
    changed = match("a", "c", fingerprint={"black": "new", "white": "new"})
    folders = [league(tmp_path / "x", [match("a", "b")]), league(tmp_path / "y", [changed])]
    with pytest.raises(InputError, match=r"the bot 'a' in .*x is not the 'a' in .*y"):
        build_report(folders)
    report = report_of(tmp_path / "z", [match("a", "b"), changed])
    assert (report.remarks, report.warnings) == ({"a": "mixes 2 versions"}, ())


def test_doubts_about_a_merge_are_told(tmp_path):
    first = league(tmp_path / "x", [match("Zoë", "b")], bots={"b": {"time": "1s"}})
    second = league(
        tmp_path / "y",
        [match("Zoe\u0308", "b", fingerprint=None)],
        bots={"b": {"time": "1s"}},
        rating={"mu": 0},
    )
    warnings = "\n".join(build_report([first, second]).warnings)
    for doubt in (
        "want of fingerprints: b",
        "settings differ",
        "encoding: Zoë",
    ):
        assert doubt in warnings
