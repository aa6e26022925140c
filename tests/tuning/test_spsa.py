from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from arena.specs import read_scalar, write_scalar
from arena.tuning.spsa import Range, Spsa, SpsaStep

RANGES = [
    Range("switch", "bool", False, True),
    Range("depth", "int", 1, 6),
    Range("nodes", "int", 1, 10**15, log=True),
    Range("pair", "int", 1, 2, log=True),
    Range("bias", "float", -0.123456, 0.123456),
    Range("rate", "float", 1e-9, 1e-3, log=True),
    Range("narrow", "float", 1000.0, 1000.001, log=True),
]


@settings(max_examples=15)
@given(st.integers(0, 2**30), st.floats(-1e3, 1e3), st.sampled_from([0, 0.5, 1]))
def test_values_keep_their_types_and_ranges_and_read_back_from_a_spec(seed, start, chance):
    rng, spsa = Random(seed), Spsa(RANGES, {each.name: start for each in RANGES})
    for step in range(100):
        plus, minus = spsa.propose(step, rng)
        spsa.add(SpsaStep(plus, minus, 1 if rng.random() < chance else -1))
        for each in RANGES:
            for value in (values[each.name] for values in (plus, minus, spsa.best)):
                assert type(value).__name__ == each.kind and each.low <= value <= each.high
                assert read_scalar(write_scalar(value)) == value


def test_the_nudges_start_wide_and_shrink():
    rng, spsa, widths = Random(0), Spsa([Range("x", "float", 0.0, 1.0)], {}), []
    for step in range(2000):
        plus, minus = spsa.propose(step, rng)
        spsa.add(SpsaStep(plus, minus, 0))
        widths.append(abs(plus["x"] - minus["x"]) / 2)
    assert widths[1] > 0.25 > 0.15 > widths[-1] > 0.1
