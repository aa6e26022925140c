"""A format that arena has never heard of runs, resumes and reports, given one line in the table."""

import json
from dataclasses import replace
from io import StringIO

import pytest

from arena import formats, run_tournament
from arena.config.reader import load_config
from arena.errors import InputError
from arena.formats.base import AdaptiveFormat, RoundByRound, Status
from arena.report.export import write_json
from arena.report.report import build_report
from arena.stats import BY_PLACE
from arena.store.schedule import Pair
from arena.store.selection import Selection
from arena.tournament.redo import set_aside
from arena.tournament.run import Options, run
from tests.processes import Outcome, play, played, records, timeless, unruly_entry, write_tournament

BOTS = ["random", "greedy", "mcts(iterations=5)", "mcts(iterations=15)"]


class KingOfTheHill(AdaptiveFormat):
    """Whoever last won a pair meets the others in turn."""

    name, title = "king-of-the-hill", "King of the hill"
    ranked_by = ("points",)
    batch = 3

    def __init__(self, settings, earlier=None):
        super().__init__(settings, earlier)
        self.king, self.seen = self.bots[0], 0

    @property
    def matches(self):
        return 2 * self.rounds

    def add(self, result):
        self.seen += 1
        assert result.id == self.seen
        self.king = result.pair.first if result.points > 1 else result.pair.second

    def next_pairs(self, pending):
        number = self.seen + len(pending)
        if number < self.rounds:
            assert self.seen == max(0, number + 1 - self.batch)
            rivals = [bot for bot in self.bots if bot != self.king]
            yield Pair(number + 1, self.boards[0], self.king, rivals[number % len(rivals)], number)

    def status(self):
        return Status((f"{self.king} is king",))

    def summary(self, transcript, matches):
        return replace(super().summary(transcript, matches), fields={"hill": len(matches)})


class Sweep(KingOfTheHill):
    """A new setting of the first bot in every pair."""

    name = "sweep"

    def next_pairs(self, pending):
        if (number := self.seen + len(pending)) < self.rounds:
            params = {self.bots[0]: {"how": f"print({number}, os.getpid())"}}
            yield Pair(1, self.boards[0], *self.bots, number, params=params)


class Playoff(RoundByRound):
    """Two semi-finals and a final, of one pair each. The first bot of a level pair goes through."""

    name, title = "playoff", "Playoff"
    ranked_by = BY_PLACE
    matches = 6

    def __init__(self, settings, earlier=None):
        super().__init__(settings, earlier)
        self.winners = {1: [], 2: []}

    def add(self, result):
        if result.matches:
            pair = result.pair
            self.winners[pair.round].append(pair.first if result.points >= 1 else pair.second)

    def next_pairs(self, pending):
        if not self.winners[1]:
            yield from self.settings.pairing(1, *self.bots[:2], 0)
            yield from self.settings.pairing(1, *self.bots[2:], 0)
        elif not self.winners[2]:
            yield from self.settings.pairing(2, *self.winners[1], 0)

    def dependants(self, scheduled, redone):
        first = min(scheduled[number - 1].round for number in redone)
        return [number for number, pair in enumerate(scheduled, 1) if pair.round > first]

    def summary(self, transcript, matches):
        for result in transcript.results:
            self.add(result)
        places = dict.fromkeys(self.bots, 3) | dict.fromkeys(self.winners[1], 2)
        places |= dict.fromkeys(self.winners[2], 1)
        return replace(super().summary(transcript, matches), places=places)


@pytest.fixture(autouse=True)
def table(monkeypatch):
    for kind in (KingOfTheHill, Sweep, Playoff):
        monkeypatch.setitem(formats.FORMATS, kind.name, f"{__name__}:{kind.__name__}")


def interrupt(folder, out, after):
    def progress(progress):
        if progress.played >= after and not outcome.notes:
            outcome.note("stopped")
            raise KeyboardInterrupt

    outcome = Outcome(folder / out)
    outcome.progress = progress
    with pytest.raises(KeyboardInterrupt):
        run(load_config(folder / "cup.yaml"), outcome.folder, Options(workers=3), outcome)


@pytest.mark.slow
def test_the_records_are_the_same_with_any_workers_interrupted_or_not(tmp_path):
    write_tournament(tmp_path, bots=BOTS, format="King of the hill", rounds=60)
    interrupt(tmp_path, "resumed", after=10)
    assert 10 <= played(tmp_path / "resumed") < 120
    runs = [play(tmp_path, out=out, workers=n) for out, n in (("1", 1), ("3", 3), ("resumed", 2))]
    assert timeless(runs[0].folder) == timeless(runs[1].folder) == timeless(runs[2].folder)
    kings = [record.black for record in records(runs[0].folder)[::2]]
    assert len(kings) == 60 and len(set(kings)) > 2
    assert runs[0].latest.status[0].endswith("is king")


def test_it_is_reported_as_it_says(tmp_path):
    keys = {"games": ["swarm"], "bots": BOTS, "time": "20s", "rounds": 8}
    results = run_tournament({**keys, "format": "king-of-the-hill"}, tmp_path, workers=1)
    assert results.standings["matches"].nunique() > 1  # so its points cannot decide
    assert "King of the hill" in (tmp_path / "report.html").read_text()
    write_json(build_report([tmp_path]), out := StringIO())
    report = json.loads(out.getvalue())
    assert (report["format"], report["ranked_by"][0]) == ("king-of-the-hill", "mu")
    assert build_report([tmp_path]).summary.ranked_by == ("points",)
    assert report["hill"] == report["played"] == 16


def test_it_gives_the_order_of_finish_and_redo_replays_what_depended_on_a_match(tmp_path):
    bots = [{"name": name, "use": "random"} for name in "abcd"]
    write_tournament(tmp_path, bots=bots, format="playoff")
    folder = play(tmp_path, workers=1).folder
    before, overall = records(folder), build_report([folder]).overall
    assert (overall.ranked_by, list(overall.standings["rank"])) == (BY_PLACE, [1, 2, 3, 3])
    assert set(overall.standings["bot"][:2]) == {before[4].black, before[4].white}

    assert set_aside(folder, [1], Selection()).ids == [1, 5, 6]
    assert build_report([folder]).sources[0].set_aside == {1: False, 5: False, 6: False}
    with pytest.raises(InputError, match=r"match 5 .* is void"):
        set_aside(folder, [5], Selection())
    assert play(tmp_path, workers=1).latest.total == 6
    after, report = records(folder), build_report([folder])
    assert [record.id for record in after] == [1, 2, 3, 4, 7, 8]
    assert [record.moves for record in after] == [record.moves for record in before]
    assert report.sources[0].set_aside == {1: True, 5: True, 6: True}
    assert list(report.overall.standings["bot"]) == list(overall.standings["bot"])


@pytest.mark.slow
def test_two_hundred_settings_share_a_process_a_worker(tmp_path):
    write_tournament(tmp_path, bots=[unruly_entry("a"), "random"], format="sweep", rounds=200)
    seen = set()
    for record in records(play(tmp_path, workers=2).folder):
        color = "black" if record.black == "a" else "white"
        setting, pid = map(int, record.output[color].split()[:2])
        assert setting == record.pair - 1
        assert list(record.params) == [color]
        seen.add(pid)
    assert 1 <= len(seen) <= 2
