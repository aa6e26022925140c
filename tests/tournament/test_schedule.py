import tempfile
from collections import Counter
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import load_game
from arena.config.openings import choose_opening
from arena.config.reader import load_config
from arena.formats import round_robin
from arena.store.schedule import Pair
from arena.store.writer import write_store
from arena.tournament.plan import Plan
from arena.tournament.run import begin
from arena.tournament.schedule import Rotation, Schedule

SWARM = load_game("swarm")
shapes = st.fixed_dictionaries(
    {
        "format": st.sampled_from(["round-robin", "gauntlet"]),
        "bots": st.integers(2, 14),
        "rounds": st.integers(1, 2),
        "matches_per_pairing": st.sampled_from([2, 4]),
        "sizes": st.sampled_from([[3], [4], [3, 4]]),
    }
)


def plan_of(bots, sizes, **keys):
    field = [{"name": f"b{number}", "use": "random"} for number in range(bots)]
    games = [{"name": "swarm", "sizes": sizes}]
    return Plan.of(load_config({"games": games, "bots": field, **keys}))


def jobs_of(*plans):
    """The schedule after growing through these plans, by id."""
    with tempfile.TemporaryDirectory() as folder, write_store(Path(folder)) as store:
        before = None
        for plan in plans:
            with store.transaction():
                schedule = Schedule(plan, replace(plan, earlier=before).format(), store)
            before = plan.settings()
        jobs = [job for pair in iter(schedule.take, []) for job in pair]
    return sorted(jobs, key=lambda job: job.id)


def identity(job):
    return str(job.game), job.black.name, job.white.name, job.seed, job.opening


@settings(max_examples=30)
@given(shapes)
def test_every_pairing_is_played_in_colour_swapped_pairs(shape):
    plan = plan_of(**shape)
    jobs = jobs_of(plan)
    assert [job.id for job in jobs] == list(range(1, plan.format().matches + 1))
    for one, two in zip(jobs[::2], jobs[1::2], strict=True):
        assert (one.black, one.white) == (two.white, two.black)
        assert (one.game, one.opening, one.round) == (two.game, two.opening, two.round)
    meetings = [
        pairing
        for pairing in combinations(plan.names, 2)
        if shape["format"] == "round-robin" or "b0" in pairing
    ]
    assert Counter((job.round, *identity(job)[:3]) for job in jobs) == {
        (round_ + 1, str(board), *colors): shape["matches_per_pairing"] // 2
        for round_ in range(plan.format().rounds)
        for board in plan.format().boards
        for pairing in meetings
        for colors in (pairing, pairing[::-1])
    }


@settings(max_examples=20)
@given(shapes, st.integers(0, 2), st.integers(0, 1))
def test_growing_keeps_the_ids_and_ends_with_the_same_matches(shape, bots, rounds):
    small = plan_of(**shape)
    more = {"bots": shape["bots"] + bots, "rounds": shape["rounds"] + rounds, "sizes": [3, 4]}
    large = plan_of(**shape | more)
    grown = list(map(identity, jobs_of(small, large)))
    assert grown[: small.format().matches] == list(map(identity, jobs_of(small)))
    assert sorted(grown) == sorted(map(identity, jobs_of(large)))


@pytest.mark.parametrize("format", ["round-robin", "gauntlet"])
def test_a_long_schedule_is_stored_in_parts_and_grows_from_anywhere(monkeypatch, format):
    small = plan_of(4, [3], rounds=5, format=format)
    large = plan_of(5, [3, 4], rounds=6, format=format)
    whole = [list(map(identity, jobs_of(plan))) for plan in (small, large)]
    monkeypatch.setattr(round_robin, "AT_ONCE", 4)
    with tempfile.TemporaryDirectory() as folder, write_store(Path(folder)) as store:
        begin(small, store, None, {})
        assert store.scheduled() == 8
    assert list(map(identity, jobs_of(small, small, small))) == whole[0]
    assert sorted(map(identity, jobs_of(small, small, large, large))) == sorted(whole[1])


def test_the_seed_decides_the_matches():
    one, two = (jobs_of(plan_of(2, [3], rounds=9, seed=seed)) for seed in (1, 2))
    assert [job.opening for job in one] != [job.opening for job in two]
    assert len({job.seed for job in one + two}) == 36


def test_auto_openings_never_repeat_and_grow_as_short_ones_run_out():
    openings = [choose_opening("auto", SWARM, 5, nth) for nth in range(500)]
    assert len(set(openings)) == 500
    assert list(map(len, openings)) == [0] + [1] * 19 + [2] * (19 * 18) + [3] * 138


@pytest.mark.parametrize("length", [1, 4])
def test_a_number_of_random_moves(length):
    openings = {choose_opening(length, SWARM, 5, nth) for nth in range(19)}
    assert (len(openings), set(map(len, openings))) == (19, {length})


def test_a_list_is_cycled_and_none_is_empty():
    listed = [choose_opening([["A1", "b2"], ["c3"]], SWARM, 5, nth) for nth in range(3)]
    assert listed == [("a1", "b2"), ("c3",), ("a1", "b2")]
    assert choose_opening("none", SWARM, 5, 3) == ()


def test_openings_rotate_on_from_pairs_that_were_stored_without_one():
    earlier = [Pair(1, "swarm-3", "a", "b", nth) for nth in range(2)]
    [dealt] = Rotation(3, earlier).deal([Pair(2, "swarm-3", "a", "b", 2)])
    assert dealt.opening == 2
