"""The default `State` copies quickly, and must give what `deepcopy` and a replay would."""

import copy
import pickle
from collections import defaultdict
from dataclasses import dataclass, field
from random import Random

import numpy as np
import pytest

from arena import Color, IllegalMoveError, SquareGame, State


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


class Flat(State):
    """Its children can share work, since no container holds another."""

    turn = Color.BLACK

    def __init__(self, game):
        super().__init__(game)
        self.free, self.more, self.seen, self.owners, self.limit = [*"abcd"], ["e"], set(), {}, 9

    def legal_moves(self):
        moves = [*self.free, *self.more][: self.limit]
        return [move for move in moves if move not in self.seen and not self.owners.get(move)]

    def winner(self):
        return None

    def apply(self, move):
        self.seen.add(move)
        self.owners |= {move: 1, "d": 0}
        self.more.append(move * 2)


@pytest.mark.parametrize(
    "change",
    [
        "pass",
        "state.free[1] = 'z'",
        "state.more.insert(0, state.free.pop())",
        "state.seen.add('b')",
        "state.owners['d'] = 1",
        "state.owners['d'] = False",
        "state.owners['a'] = state.owners.pop('a')",
        "state.limit = 2",
        "state.more = state.free",
        "state.extra = np.zeros(2)",
        "state.owners['z'] = state.more",
        "state.push('b')",
        "state.pop()",
        "state = state.copy(); state.limit = 2",
    ],
)
def test_each_child_is_of_the_state_as_it_is_now(change):
    def outcome(make, move):
        try:
            child = make(move)
        except IllegalMoveError:
            return None
        return repr({k: v for k, v in vars(child).items() if "_arena" not in k}), child.history

    def slowly(move):
        (twin := copy.deepcopy(names["state"])).push(move)
        return twin

    for before in 0, 3:  # children that were asked for before the change
        names = {"state": Flat(Board()), "np": np}
        names["state"].push("a")
        for move in "bcd"[:before]:
            names["state"].child(move)
        exec(change, names)
        expected = [outcome(slowly, move) for move in "abcdez"]
        assert [outcome(names["state"].child, move) for move in "abcdez"] == expected


def test_the_children_of_one_state_do_not_each_list_its_moves(monkeypatch):
    state, calls, listed = Flat(Board()), [], Flat.legal_moves
    state.push("a")
    monkeypatch.setattr(Flat, "legal_moves", lambda self: calls.append(1) or listed(self))
    assert [state.child(move).history[-1] for move in "bcde"] == [*"bcde"] and len(calls) == 2
