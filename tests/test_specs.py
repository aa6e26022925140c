import pytest

from arena.specs import split_spec


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("mcts", ("mcts", {})),
        ("mcts (iterations=1e3, fast = true)", ("mcts", {"iterations": 1000, "fast": True})),
        ("mcts(rule=f(1))", ("mcts", {"rule": "f(1)"})),
        ("red (1)/bot.py", ("red (1)/bot.py", {})),
        ("ann's (1)/bot.py(owner=ann's)", ("ann's (1)/bot.py", {"owner": "ann's"})),
        ("bot.py(say='f(1), =)', n=\"2\")", ("bot.py", {"say": "f(1), =)", "n": "2"})),
    ],
)
def test_a_spec_splits_into_a_name_and_parameters(spec, expected):
    assert split_spec(spec) == expected
