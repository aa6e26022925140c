"""`cells_of`, `groups`, `loops`, `coordinates` and `playouts`, also in games of users' own."""

from collections import Counter
from itertools import combinations
from math import dist
from random import Random

import pytest

from arena import Color, Game, HexGame, State, load_game
from tests.games.test_conformance import build  # noqa: F401

BLACK, WHITE = Color


class FillingState(State):
    """Whoever takes the centre wins, unless it is the last cell to be taken."""

    @property
    def turn(self):
        return list(Color)[len(self.history) % 2]

    def legal_moves(self):
        return [cell for cell in self.game.cells if cell not in self.history]

    def apply(self, move):
        pass

    def winner(self):
        return self.color_at("b2") if self.history[6:] not in ((), ("b2",)) else None


class Filling(HexGame):
    name = "filling"
    state_class = FillingState


@pytest.mark.usefixtures("build")
def test_cells_and_groups():
    state = load_game("swarm").new_state("A.b/A.../..C.A/a..A/.aB b")
    assert state.cells_of(BLACK) == ("a3", "b4", "c3", "c5", "d1", "e1")
    assert state.groups("black") == [("a3", "b4", "c5"), ("d1", "e1"), ("c3",)]
    assert state.groups(WHITE) == [("a2",), ("b1",), ("e3",)]
    assert load_game("cilchefor").new_state().groups(BLACK) == []


@pytest.mark.usefixtures("build")
def test_loops():
    rows = "...../....../.xxx.../.x..xxx./.x.o.x.x./.x..xxx./.xxx.../....../..... b - 0"
    game = load_game("cilchefor", 5)
    state = game.new_state(rows)
    big, small = state.loops(BLACK)
    assert small == ("d6", "d7", "e8", "f7", "f6", "e6")
    assert len(big) == 12
    assert all(cell in game.neighbors(big[at - 1]) for at, cell in enumerate(big))
    assert len({*big, *small}) == state.score(BLACK)
    assert state.loops(WHITE) == []
    assert not hasattr(load_game("swarm").new_state(), "loops")


def test_coordinates_put_just_the_neighbors_one_apart():
    game = load_game("cilchefor", 5)
    assert (game.coordinates("e5"), game.coordinates("e9")) == ((0, 0), (4, 0))
    assert game.coordinates("a1") == pytest.approx((-2, -(12**0.5)))
    for a, b in combinations(game.cells, 2):
        apart = dist(game.coordinates(a), game.coordinates(b))
        assert apart == pytest.approx(1) if b in game.neighbors(a) else apart > 1.7
    with pytest.raises(ValueError, match="'z9' is not a cell"):
        game.coordinates("z9")
    with pytest.raises(NotImplementedError, match="nim does not say where"):
        type("Nim", (Game,), {"name": "nim"})().coordinates("a")


def test_a_new_game_gets_them_all():
    state = Filling(3).new_state("start e1 a1 a3 c3 e2")
    assert state.cells_of("black") == ("a3", "e1", "e2")
    assert state.groups(BLACK) == [("e1", "e2"), ("a3",)]
    winners = Filling(2).new_state().playouts(700, Random(1))
    assert winners == pytest.approx({BLACK: 300, WHITE: 300, None: 100}, abs=45)


@pytest.mark.usefixtures("build")
@pytest.mark.parametrize("game", [load_game("swarm"), Filling(2)], ids=str)
def test_the_number_of_playouts_is_checked(game):
    state = game.new_state()
    assert repr(state.playouts(0, Random(0))) == repr(Counter())
    assert state.playouts(n=3, rng=Random(0)).total() == 3
    for n, error in [(-1, ValueError), (2**63, ValueError), (2.0, TypeError), (None, TypeError)]:
        with pytest.raises(error, match=r"number of playouts|integer"):
            state.playouts(n, Random(0))
