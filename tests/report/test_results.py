import pytest

from arena import load_results
from arena.report.report import build_report
from tests.leagues import league, match


def test_matches_and_standings_are_data_frames(tmp_path):
    matches = [match("a", "b", "white", moves=("c3", "a1"), seed=2**64), match("b", "a", None)]
    results = load_results(str(league(tmp_path, matches)))
    first, second = results.matches.to_dict("records")
    assert (first["id"], first["board"], first["game"], first["size"]) == (1, "swarm-3", "swarm", 3)
    assert (first["winner"], first["winner_bot"], first["loser_bot"]) == ("white", "b", "a")
    assert (first["moves"], first["seed"], second["black"]) == (("c3", "a1"), 2**64, "b")
    assert list(results.matches["winner_bot"].isna()) == [False, True]
    assert results.standings.equals(build_report([tmp_path]).overall.standings.assign(remarks=""))
    assert results.folder == tmp_path


def test_no_matches_and_no_results(tmp_path):
    with pytest.raises(ValueError, match="not a results folder"):
        load_results(tmp_path)
    matches = load_results(league(tmp_path, [])).matches
    assert matches.empty and "moves" in matches
