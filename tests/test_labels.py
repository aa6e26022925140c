import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from arena import Color, load_game
from arena.board.frames import last_frame
from arena.board.svg import picture_svg
from arena.labels import short_names
from arena.replay.files import picture_of
from arena.replay.replay import Replay
from arena.replay.text import position_text

SPECS = [f"mcts(iterations=2000, exploration={c}, rollout=heavy, reuse=true)" for c in (1.4, 1.5)]


@pytest.mark.parametrize("width", [12, 20, 36])
def test_what_differs_is_kept_and_so_is_the_front(width):
    students = [f"introduction_to_ai_2026_{number:02}_final_submission" for number in range(30)]
    labels = short_names([*students, *SPECS, "bob"], width)
    for number, name in enumerate(students):
        assert labels[name].startswith("int") and f"{number:02}" in labels[name]
    for name, value in zip(SPECS, ("=1.4", "=1.5"), strict=True):
        assert labels[name].startswith("mcts") and value in labels[name]
    assert labels["bob"] == "bob"


def test_an_added_parameter_is_named():
    plain, batched = "mcts(iterations=100)", "mcts(iterations=100, batch=16)"
    assert "batch" in short_names([plain, batched], 20)[batched]


@given(st.lists(st.text("ab1=,…#李", max_size=30), max_size=12), st.integers(6, 20))
def test_labels_always_fit_and_differ(names, width):
    labels = short_names([*names, *(f"{name}a" for name in names)], width)
    assert len(set(labels.values())) == len(labels)
    for name, label in labels.items():
        assert cell_len(label) <= width
        assert label == name or cell_len(name) > width


def test_a_replays_captions_tell_the_sides_apart():
    state = load_game("swarm").new_state()
    replay, frame = Replay(state, dict(zip(Color, SPECS, strict=True))), last_frame(state)
    drawn = picture_svg(picture_of(replay, frame)).partition(">")[2]
    for shown in (drawn, position_text(replay, frame)):
        assert shown.count("mcts(") == 2 and "=1.4" in shown and "=1.5" in shown
