import pytest

from arena import load_game, plugins
from arena.check.rules import findings_of
from arena.games import conformance, game_class
from arena.games.state import perft
from tests.games.conformance import sampled_states

BOARDS = [
    f"{plugin.name}(size={size})"
    for plugin in plugins.installed("game")
    if plugin.name != "openspiel"  # test_openspiel.py has its games
    for size in game_class(plugin.name).sizes
]


@pytest.fixture(params=["as built", "pure Python"])
def build(request, monkeypatch):
    if request.param == "pure Python":
        monkeypatch.setenv("ARENA_PURE_PYTHON", "1")


@pytest.mark.parametrize("board", [*BOARDS, "swarm(pie=true)", "cilchefor(size=5, pie=false)"])
@pytest.mark.slow
def test_a_registered_game_conforms(board, build, monkeypatch):
    monkeypatch.setattr(conformance, "MATCHES", 2)
    monkeypatch.setattr(conformance, "SAMPLED_MATCHES", 1)
    monkeypatch.setattr(conformance, "CHILDREN", 2)
    game = load_game(board)
    findings = list(findings_of([game], 3600))
    assert [(each.cause, each.unfinished) for each in findings] == [("", ())] * 9
    assert len(set(game.symmetries())) == 12
    keys = [state.key() for state in sampled_states(game, 5)]
    assert len(set(keys)) == len(keys)


@pytest.mark.parametrize(
    ("name", "size", "counts"),
    [
        ("swarm", 3, [19, 342, 5814, 93024, 1256496]),
        ("swarm", 4, [37, 1332, 46620]),
        ("cilchefor", 5, [61, 3721, 219600]),
    ],
)
def test_perft(name, size, counts, build):
    state = load_game(name, size).new_state()
    assert [perft(state, depth + 1) for depth in range(len(counts))] == counts


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "swam"}, "did you mean 'swarm'"),
        ({"name": "swarm", "size": 5}, "its sizes are 3, 4"),
        ({"name": "swarm", "pi": True}, "did you mean 'pie'"),
        ({"name": "swarm", "pie": "maybe"}, "expected true or false"),
    ],
)
def test_load_game_names_what_is_wrong(arguments, message):
    with pytest.raises(ValueError, match=message):
        load_game(**arguments)


def test_labels_show_only_unusual_options():
    assert str(load_game("Cilchefor", pie=True)) == "cilchefor-7"
    assert str(load_game("cilchefor(pie=false)", 5)) == "cilchefor-5(pie=false)"
