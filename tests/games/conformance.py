"""What every game must do. Subclass `Conformance` with a fixture `game`."""

import copy
import pickle
from random import Random

import pytest

from arena import Color, IllegalMoveError


def snapshot(state):
    scores = [state.score(color) for color in Color]
    return state.position(), state.key(), state.turn, state.legal_moves(), scores, state.winner()


def random_match(game, seed):
    state, rng = game.new_state(), Random(seed)
    while not state.is_over():
        assert len(state.history) < 30 * len(game.cells)
        state.push(state.random_move(rng))
    return state


def sampled_states(game, seed, count=6):
    moves = random_match(game, seed).history
    stops = {
        0,
        1,
        2,
        len(moves) - 1,
        *Random(seed).sample(range(len(moves)), min(count, len(moves))),
    }
    state = game.new_state()
    for number, move in enumerate(moves):
        if number in stops:
            yield state.copy()
        state.push(move)
    yield state


def as_sets(moves):
    return {(move.split("x")[0], frozenset(move.split("x")[1:])) for move in moves}


class Conformance:
    def test_random_play_ends(self, game):
        for seed in range(3):
            state = random_match(game, seed)
            assert state.legal_moves() == []
            if winner := state.winner():
                assert state.score(winner) > state.score(winner.opponent)
            with pytest.raises(IllegalMoveError, match="over"):
                state.push(game.cells[0])

    def test_listed_moves_are_the_legal_ones(self, game):
        for state in sampled_states(game, 1):
            moves = state.legal_moves()
            assert len(set(moves)) == len(moves)
            assert bool(moves) != state.is_over()
            for move in {*moves, *game.cells, "pass", "swap", "", "z99"}:
                assert state.is_legal(move) == (move in moves)

    def test_undo_restores(self, game):
        state, seen = game.new_state(), []
        for move in random_match(game, 2).history:
            seen.append((move, snapshot(state)))
            state.push(move)
        for move, before in reversed(seen):
            assert state.pop() == move
            assert snapshot(state) == before
        with pytest.raises(IndexError):
            state.pop()

    def test_copies_are_equal_and_independent(self, game):
        for state in sampled_states(game, 3):
            before, history = snapshot(state), state.history
            for twin in (state.copy(), copy.deepcopy(state), pickle.loads(pickle.dumps(state))):
                assert (snapshot(twin), twin.history, twin.game) == (before, history, game)
                if history:
                    twin.pop()
                twin.push(twin.legal_moves()[-1])
            assert (snapshot(state), state.history) == (before, history)

    def test_playouts_repeat_under_a_seed_and_change_nothing(self, game):
        for state in sampled_states(game, 4, count=2):
            before = snapshot(state)
            assert state.playout(Random(5)) == state.playout(Random(5))
            assert snapshot(state) == before

    def test_positions_round_trip_through_text(self, game):
        states = list(sampled_states(game, 5))
        for state in states:
            assert snapshot(game.new_state(state.position())) == snapshot(state)
            assert 0 <= state.key() < 2**64
        assert len({state.key() for state in states}) == len(states)

    def test_planes_show_the_board(self, game):
        for state in sampled_states(game, 6, count=2):
            planes = state.to_array()
            assert planes.shape[1] == len(game.cells)
            for cell, column in zip(game.cells, planes.T, strict=True):
                assert column.any() or state.color_at(cell) is None

    def test_symmetries_keep_moves_and_scores(self, game):
        assert len(set(game.symmetries())) == 12
        states = list(sampled_states(game, 7, count=2))
        for permutation in game.symmetries():
            to = {cell: game.cells[i] for cell, i in zip(game.cells, permutation, strict=True)}

            def turned(move, to=to):
                return "x".join(to.get(part, part) for part in move.split("x"))

            image = game.new_state()
            for state in states:
                for move in state.history[len(image.history) :]:
                    image.push(turned(move))
                assert as_sets(image.legal_moves()) == as_sets(map(turned, state.legal_moves()))
                assert [image.score(c) for c in Color] == [state.score(c) for c in Color]
                assert image.winner() == state.winner()
