"""The default `State` copies quickly, and must give what `deepcopy` and a replay would."""

import copy
import pickle
from collections import defaultdict
from dataclasses import dataclass, field
from random import Random

import numpy as np
import pytest

from arena import Color, SquareGame, State


@dataclass(eq=False)
class Piece:
    moved: list = field(default_factory=list)


class Tangle(State):
    """Its objects are nested, shared between containers of every kind, and point back at it."""

    def __init__(self, game):
        super().__init__(game)
        row, piece = [], Piece()
        self.rows, self.same_row = [row, row, (row, 1)], row
        self.by_place, self.by_piece = {(0, 0): piece}, {piece: row}
        self.pieces, self.seen = {piece}, set()
        self.counts, self.array = defaultdict(list), np.zeros(1)
        self.back = {"state": self}
        self.back["loop"] = self.back

    turn = Color.BLACK

    def legal_moves(self):
        return ["a1", "b1"]

    def winner(self):
        return None

    def apply(self, move):
        self.back["state"].rows[0].append(move)
        self.by_place[0, 0].moved.append(move)
        self.seen.add((move, len(self.same_row)))
        self.counts[move].append(1)
        self.array += 1

    def check(self):
        moves, piece = list(self.history), self.by_place[0, 0]
        assert self.rows == [moves, moves, (moves, 1)] and piece.moved == moves
        assert self.by_piece[piece] is self.same_row is self.rows[2][0] and self.pieces == {piece}
        assert len(self.seen) == sum(map(len, self.counts.values())) == self.array == len(moves)
        assert self.back["loop"] is self.back and self.back["state"].rows is self.rows


class WithSlots(Tangle):
    __slots__ = ("seen",)


class WithOwnCopy(Tangle):
    def __deepcopy__(self, memo):
        twin = memo[id(self)] = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self), memo), asked=True)
        return twin


class Board(SquareGame):
    name, state_class = "tangle", Tangle


@pytest.mark.parametrize("kind", [Tangle, WithSlots, WithOwnCopy])
def test_no_state_is_changed_by_what_is_done_to_another(kind):
    rng, states = Random(0), [kind(Board())]
    for _ in range(400):
        state, action = (
            rng.choice(states[-3:]),
            rng.choice(["push", "push", "pop", "child", "copy"]),
        )
        before = state.history
        if action == "push":
            state.push(rng.choice(state.legal_moves()))
        elif action == "pop" and before:
            assert (*state.history[:-1], state.pop()) == before
        else:
            states.append(state.child("a1") if action == "child" else state.copy())
        state.check()
    for state in states:
        state.check()
    assert hasattr(states[-1], "asked") == (kind is WithOwnCopy)


@pytest.mark.parametrize("by_child", [False, True])
def test_a_long_match_can_be_pickled_and_taken_back_to_its_start(by_child):
    state = Board().new_state()
    for _ in range(100):
        if by_child:
            state = state.child("a1")
        else:
            state.push("b1")
    state = pickle.loads(pickle.dumps(state))
    for left in reversed(range(100)):
        state.pop()
        assert len(state.history) == left
        state.check()
    with pytest.raises(IndexError):
        state.pop()


def test_a_copy_that_replays_the_match_does_not_slow_each_push():
    applied = []

    class Replayed(Tangle):
        def copy(self):
            twin = Replayed(self.game)
            for move in self.history:
                twin.push(move)
            return twin

        def apply(self, move):
            applied.append(move)
            super().apply(move)

    state = Replayed(Board())
    for _ in range(12):
        state.push("a1")
    assert len(applied) == 12
    state.pop()
    state.check()


def test_a_deep_copy_leaves_out_the_positions_that_are_kept_for_pop():
    state, memo = Board().new_state(), {}
    for _ in range(20):
        state.push("a1")
    copy.deepcopy(state, memo)
    assert sum(isinstance(part, State) for part in memo.values()) == 2  # with the first position
