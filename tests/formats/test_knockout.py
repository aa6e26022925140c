"""Brackets by their properties, and then with real bots."""

import json
from collections import Counter
from random import Random

import pytest

from arena import run_tournament
from arena.errors import InputError
from arena.formats import format_of
from arena.formats.knockout import THIRD_PLACE, bracket_order
from arena.report.report import build_report
from arena.report.seeding import load_tournament
from arena.store.schedule import Result
from arena.store.selection import Selection
from arena.tournament.redo import set_aside
from tests.formats.test_new_format import interrupt
from tests.processes import play, records, timeless, unruly_entry, write_tournament


def simulate(count, points, boards=("a",), **settings):
    """Bots are named by their seeds. `points` gives those of a pair's first bot."""
    bots = {str(seed): {} for seed in range(1, count + 1)}
    stored = {"format": "knockout", "bots": bots, "boards": boards, "openings": "auto"}
    format, scheduled, steps = format_of(stored | settings), [], []
    while step := list(format.next_pairs([])):
        steps.append(step)
        for pair in step:
            scheduled.append(pair)
            format.add(Result(len(scheduled), pair, points(pair)))
    return format, scheduled, steps


def by_seed(pair):
    return 2 if int(pair.first) < int(pair.second) else 0


def test_the_bracket_of_eight_is_the_usual_one():
    assert [seed + 1 for seed in bracket_order(3)] == [1, 8, 4, 5, 2, 7, 3, 6]


@pytest.mark.parametrize("count", range(2, 34))
def test_without_upsets_the_best_seeds_get_the_byes_and_last_longest(count):
    format, scheduled, steps = simulate(count, by_seed)
    bracket, size = format.bracket(), 2**format.rounds
    assert size / 2 < count <= size
    byes = [pairing.first_seed for pairing in bracket if pairing.decided_by == "bye"]
    assert sorted(byes) == list(range(1, size - count + 1))
    for pairing in (p for p in bracket if p.second and p.title != THIRD_PLACE):
        assert pairing.first_seed + pairing.second_seed == (size >> pairing.round - 1) + 1
    places = format._places(bracket)
    for seed in range(1, count + 1):
        assert places[str(seed)] == (seed if seed <= 4 else 2 ** ((seed - 1).bit_length() - 1) + 1)
    assert 2 * len(scheduled) == format.matches == format.planned(None)
    assert len(steps) == format.rounds  # so all of a round can be played at once


@pytest.mark.parametrize("count", range(2, 34))
def test_with_any_results_and_withdrawals_each_bot_leaves_once(count):
    rng = Random(count)
    withdrawn = [str(seed) for seed in rng.sample(range(1, count + 1), count // 5)]
    format, scheduled, _ = simulate(
        count, lambda _: rng.choice([0, 1, 1, 1.5]), ("a", "b"), withdrawn=withdrawn
    )
    bracket = format.bracket()
    losers = Counter(p.loser for p in bracket if p.loser and p.title != THIRD_PLACE)
    assert sorted([*losers.elements(), bracket[-1].winner], key=int) == format.seeds
    assert bracket[-1].winner not in withdrawn
    assert not {bot for pair in scheduled for bot in (pair.first, pair.second)} & {*withdrawn}
    assert len(set(scheduled)) == len(scheduled) == format.planned(None) // 2
    for pairing in (p for p in bracket if p.decided_by in ("points", "tie-break")):
        own = [
            pair
            for pair in scheduled
            if (pair.first, pair.second) == (pairing.first, pairing.second)
        ]
        assert {pair.board for pair in own} == {"a", "b"}
        assert (len(own) > 2) == (pairing.decided_by == "tie-break")
        assert (pairing.winner == pairing.first) == (pairing.first_points > pairing.second_points)


def test_a_level_pairing_gets_ten_more_pairs_and_then_goes_to_the_higher_seed():
    format, scheduled, _ = simulate(
        4, lambda pair: 0 if pair.second == "4" and pair.round == 1 else 1
    )
    final = format.bracket()[-1]
    assert (final.first, final.second, final.winner, final.decided_by) == ("4", "2", "2", "seed")
    assert [pair.nth for pair in scheduled if pair.first == "4"] == list(range(11))


def test_a_redone_pair_takes_its_tie_breaks_and_only_what_follows_from_it():
    format, scheduled, _ = simulate(8, lambda pair: 1 if pair.nth < 2 else by_seed(pair))

    def voided(first, second, nth):
        [number] = (n for n, p in enumerate(scheduled, 1) if p[2:5] == (first, second, nth))
        return Counter(
            "".join(scheduled[n - 1][2:4]) for n in format.dependants(scheduled, [number])
        )

    assert voided("4", "5", 0) == {"45": 2, "14": 3, "43": 3, "12": 3}
    assert voided("1", "2", 1) == {"12": 1}
    assert not voided("4", "3", 2)


def cup(folder, names="abcde", **keys):
    bots = [{"name": name, "use": "random"} if isinstance(name, str) else name for name in names]
    return write_tournament(folder, **{"format": "Knock-out", "bots": bots, **keys})


def bracket_of(folder):
    return build_report([folder]).summary.panels[0].bracket


@pytest.mark.slow
def test_the_records_are_the_same_with_any_workers_interrupted_or_not(tmp_path):
    cup(tmp_path, "abcdefghijk", matches_per_pairing=4)
    interrupt(tmp_path, "resumed", after=6)
    runs = [play(tmp_path, out=out, workers=n) for out, n in (("1", 1), ("3", 3), ("resumed", 2))]
    assert timeless(runs[0].folder) == timeless(runs[1].folder) == timeless(runs[2].folder)
    assert runs[2].latest.played == runs[2].latest.total > 44


def test_redo_replays_what_depended_on_a_pairing_and_a_withdrawal_gives_a_walkover(tmp_path):
    bots = [*"abc", unruly_entry("d", "os._exit(1)"), "e"]
    cup(tmp_path, bots)
    folder = play(tmp_path, workers=1).folder
    before = bracket_of(folder)
    [lost] = (pairing for pairing in before if pairing.loser == "d")
    later = [id_ for p in before if p.round == 3 or "a" in (p.first, p.second) for id_ in p.matches]
    assert set_aside(folder, [], Selection(bot="d")).ids == sorted({*lost.matches, *later})
    assert sum(bool(pairing.winner) for pairing in bracket_of(folder)) == 4  # byes, and b against c

    cup(tmp_path, bots, withdrawn=["a"])
    outcome = play(tmp_path, workers=1)
    report = build_report([folder])
    assert outcome.latest.played == outcome.latest.total == report.summary.planned
    assert report.summary.panels[0].lines[0] == "Semi-finals: e beat a by a walkover."
    ranks = dict(zip(*(report.overall.standings[key] for key in ("bot", "rank")), strict=True))
    assert ranks["e"] <= 2 and ranks["d"] == max(ranks.values())
    cup(tmp_path, bots)
    with pytest.raises(InputError, match="a cannot come back"):
        play(tmp_path)
    cup(tmp_path, [*"acb", *bots[3:], "f"], withdrawn=["a"])
    with pytest.raises(InputError, match=r"(?s)f was added.*seed 2: was b, now c"):
        play(tmp_path)


def test_tie_breaks_have_new_openings_even_if_the_settings_have_none(tmp_path):
    twins = [unruly_entry(name, "os._exit(1)") for name in "ab"]
    cup(tmp_path, twins, openings="none")
    folder = play(tmp_path, workers=2).folder
    openings = [record.moves[: record.opening] for record in records(folder)[::2]]
    assert len(set(openings)) == len(openings) == 11 and openings[0] == ()
    assert "a beat b as the higher seed" in build_report([folder]).summary.panels[0].lines[0]


def test_a_bot_that_was_skipped_does_not_stop_a_resume_and_cannot_join(tmp_path):
    cup(tmp_path, [*"ab", {"use": "./late.py"}])
    assert play(tmp_path, skip_broken=True).latest.played
    assert "Nothing is left" in play(tmp_path).notes[-1]
    (tmp_path / "late.py").write_text("from arena_bots.greedy import Greedy\nclass B(Greedy): ...")
    with pytest.raises(InputError, match="late was added"):
        play(tmp_path)


def test_seeds_come_from_earlier_standings(tmp_path, arena):
    keys = {
        "games": ["swarm"],
        "time": "20s",
        "bots": [{"name": n, "use": "random"} for n in "abcde"],
    }
    order = list(run_tournament(keys, tmp_path / "class", workers=1, report=False).standings["bot"])
    cup(tmp_path, seeding="./class", top=4)
    arena("run", "cup.yaml")
    report = json.loads(arena("report", "results/cup", "--format", "json").stdout)
    *semis, third, final = report["bracket"]
    assert [bot for p in semis for bot in (p["first"], p["second"])] == [
        order[n] for n in (0, 3, 1, 2)
    ]
    finish = [final["winner"], ({final["first"], final["second"]} - {final["winner"]}).pop()]
    assert [row["bot"] for row in report["standings"]][:3] == [*finish, third["winner"]]
    assert [row["rank"] for row in report["standings"]] == [1, 2, 3, 4]
    assert (
        sum(p["first_points"] + p["second_points"] for p in report["bracket"]) == report["played"]
    )

    run_tournament(keys | {"withdrawn": order[:1]}, tmp_path / "class", workers=1, report=False)
    seeded = load_tournament(cup(tmp_path, seeding="./class", top=4))
    assert {entrant.name for entrant in seeded.entrants} == {*order[1:]}

    for more, cause in [
        ({"names": "abx", "seeding": "./class"}, r"line \d+: seeding: .* do not have x"),
        ({"seeding": "./none"}, "not a results folder"),
        ({"top": 4, "format": "swiss"}, "needs format: knockout"),
    ]:
        with pytest.raises(InputError, match=cause):
            run_tournament(cup(tmp_path, **more), tmp_path / "other")
    with pytest.raises(InputError, match="of 5 bots has 3"):
        run_tournament(cup(tmp_path, rounds=2), tmp_path / "other")
