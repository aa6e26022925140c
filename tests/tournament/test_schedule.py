import tempfile
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import load_game
from arena.store.writer import write_store
from arena.tournament.loading import load_config
from arena.tournament.openings import choose_opening
from arena.tournament.schedule import Schedule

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


def config_of(bots, sizes, **keys):
    field = [{"name": f"b{number}", "use": "random"} for number in range(bots)]
    return load_config({"games": [{"name": "swarm", "sizes": sizes}], "bots": field, **keys})


def jobs_of(*configs):
    """The schedule after growing through these configs, by id."""
    with tempfile.TemporaryDirectory() as folder, write_store(Path(folder)) as store:
        before = None
        for config in configs:
            with store.transaction():
                schedule = Schedule(config, store)
                schedule.extend(before)
            before = config.settings()
        jobs = [job for pair in schedule.unplayed() for job in pair]
    return sorted(jobs, key=lambda job: job.id)


def identity(job):
    return str(job.game), job.black.entrant.name, job.white.entrant.name, job.seed, job.opening


@settings(max_examples=30)
@given(shapes)
def test_every_pairing_is_played_in_colour_swapped_pairs(shape):
    config = config_of(**shape)
    jobs = jobs_of(config)
    assert [job.id for job in jobs] == list(range(1, config.matches + 1))
    for one, two in zip(jobs[::2], jobs[1::2], strict=True):
        assert (one.black, one.white) == (two.white, two.black)
        assert (one.game, one.opening, one.round) == (two.game, two.opening, two.round)
    meetings = [
        pairing
        for pairing in combinations(config.names, 2)
        if shape["format"] == "round-robin" or "b0" in pairing
    ]
    assert Counter((job.round, *identity(job)[:3]) for job in jobs) == {
        (round_ + 1, str(board), *colors): shape["matches_per_pairing"] // 2
        for round_ in range(config.rounds)
        for board in config.boards
        for pairing in meetings
        for colors in (pairing, pairing[::-1])
    }


@settings(max_examples=20)
@given(shapes, st.integers(0, 2), st.integers(0, 1))
def test_growing_keeps_the_ids_and_ends_with_the_same_matches(shape, bots, rounds):
    small = config_of(**shape)
    more = {"bots": shape["bots"] + bots, "rounds": shape["rounds"] + rounds, "sizes": [3, 4]}
    large = config_of(**shape | more)
    grown = list(map(identity, jobs_of(small, large)))
    assert grown[: small.matches] == list(map(identity, jobs_of(small)))
    assert sorted(grown) == sorted(map(identity, jobs_of(large)))


def test_the_seed_decides_the_matches():
    one, two = (jobs_of(config_of(2, [3], rounds=9, seed=seed)) for seed in (1, 2))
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
