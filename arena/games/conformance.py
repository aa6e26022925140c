"""What every game must do. Each check of a `Trial` raises `RulesFault` with a plain cause."""

import copy
import json
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from time import monotonic
from typing import Any

from arena.errors import quoted
from arena.games import Color, Game, IllegalMoveError, State, faults
from arena.games.faults import RulesFault
from arena.games.grid import cell_pattern
from arena.games.state import MAX_MOVE_LENGTH, MAX_MOVES, plain_score

MATCHES = 100  # random ones on a board, if there is time
SAMPLED_MATCHES, _SAMPLES = 3, 6
CHILDREN = 300  # the most moves that are tried in one position


class OutOfTime(Exception):
    """A check was cut short, and has shown nothing."""


class Trial:
    """The checks of one board. The first plays the matches that the others look at."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.deadline = float("inf")
        self.matches: list[tuple[str, ...]] = []
        self.finished = 0  # of the matches: the last may have been cut short
        self.line: Sequence[str] | None = None  # the moves to the position under test

    @contextmanager
    def running(self, seconds: float) -> Iterator[None]:
        """For so long, and with every exception and hang as a `RulesFault`."""
        self.deadline, self.line = monotonic() + seconds, None
        try:
            with faults.watchdog(faults.HANG_SECONDS):
                yield
        except (RulesFault, OutOfTime):
            raise
        except (Exception, SystemExit, faults.Hang) as error:
            state = faults.state_in(faults.frames_of(error))
            moves = state.history if state and state.history else self.line
            raise RulesFault(self.game, faults.cause_of(error), moves) from error

    def require(self, holds: object, cause: str) -> None:
        if not holds:
            raise RulesFault(self.game, cause, self.line)

    def matches_end(self) -> None:
        for seed in range(MATCHES):
            state = self.game.new_state()
            try:
                self.finish(state, Random(seed))
            except OutOfTime:
                if self.finished:
                    return
                self.matches.append(state.history)
                raise
            self.matches.append(state.history)
            self.finished += 1

    def results_agree(self) -> None:
        if not self.finished:
            raise OutOfTime
        for moves in self.matches[:20]:
            state = self.played(moves)
            self.require(not state.legal_moves(), "legal_moves must be empty once the game is over")
            if winner := state.winner():
                won, lost = state.score(winner), state.score(winner.opponent)
                self.require(won > lost, f"{winner} wins, but scores {won} against {lost}")
            self._refuses(state, moves[-1])

    def moves_are_legal(self) -> None:
        for state in self._samples():
            moves = state.legal_moves()
            self.require(len(set(moves)) == len(moves), "legal_moves lists a move twice")
            self.try_children(state)
            for move in [*moves[:2000], *self.game.cells, "pass", "swap", "", "z99"]:
                self._keep_time()
                agrees = state.is_legal(move) == (move in moves)
                self.require(agrees, f"is_legal and legal_moves disagree about {move!r}")
            self._refuses(state, next((c for c in self.game.cells if c not in moves), "no-move"))
            if moves:
                chosen = state.random_move(Random(0))
                self.require(state.is_legal(chosen), f"random_move gave {quoted(chosen)}")
                kept = list(moves)
                moves.clear()
                self.require(state.legal_moves() == kept, "legal_moves must give a new list")

    def copies_stand_alone(self) -> None:
        for state in self._samples():
            self.try_copies(state, copy.deepcopy, _pickled)

    def moves_are_undone(self) -> None:
        state = self.game.new_state()
        seen = []
        for move in self.matches[0][:200]:
            self._keep_time()
            seen.append((move, snapshot(state)))
            state.push(move)
        for move, before in reversed(seen):
            self._keep_time()
            self.line = state.history
            self.require(state.pop() == move, "pop must return the last move")
            self._require_same(before, state, "after pop, {} is not what it was before the move")
        try:
            state.pop()
        except IndexError:
            return
        self.line = ()
        self.require(False, "with no move to take back, pop must raise IndexError")

    def play_repeats(self) -> None:
        for state in self._samples(matches=1):
            self.try_again(state)
            if self.finished:
                before, winner = snapshot(state), state.playout(Random(5))
                self.require(isinstance(winner, Color | None), f"playout gave {quoted(winner)}")
                self.require(winner == state.playout(Random(5)), "playout must use only its rng")
                self._require_same(before, state, "playout changes the state's {}")
        lines = [state.history for state in self._samples(matches=1)]
        for line, there in zip(lines, self._elsewhere(lines), strict=True):
            self._require_same(
                there,
                self.played(line),
                "in another process, {} differs: sort what comes from a set, and do not use hash()",
            )

    def positions_are_read_back(self) -> None:
        by_key: dict[int, tuple[Any, ...]] = {}
        for state in self._samples():
            key, again = state.key(), self.game.new_state(state.position())
            self.require(type(key) is int and 0 <= key < 2**64, "key must be an int of 64 bits")
            self._require_same(snapshot(state), again, "new_state(position()) has another {}")
            facts = state.turn, sorted(state.legal_moves()), state.winner()
            self.require(
                by_key.setdefault(key, facts) == facts, "two different positions have the same key"
            )

    def board_is_shown(self) -> None:
        cells = self.game.cells
        for state in self._samples(matches=1):
            str(state)
            owners = [state.color_at(cell) for cell in cells]
            for cell, owner in zip(cells, owners, strict=True):
                self.require(owner in (None, *Color), f"color_at({cell!r}) gave {quoted(owner)}")
                height = state.height_at(cell)
                self.require(owner is None or height >= 1, f"height_at({cell!r}) gave {height}")
            planes = state.to_array()
            if cells:
                shaped = planes.ndim == 2 and planes.shape[1] == len(cells)
                self.require(shaped, f"to_array is shaped {planes.shape}, not (planes, cells)")
                for cell, owner, column in zip(cells, owners, planes.T, strict=True):
                    self.require(column.any() or owner is None, f"no plane shows {cell}")

    def symmetries_hold(self) -> None:
        cells, symmetries = self.game.cells, self.game.symmetries()
        identity = list(range(len(cells)))
        self.require(
            [list(each) for each in symmetries[:1]] == [identity]
            and all(sorted(each) == identity for each in symmetries),
            "symmetries must give permutations of the cells, the identity first",
        )
        broken = {}
        for number, permutation in enumerate(symmetries[1:], 1):
            to = {cell: cells[at] for cell, at in zip(cells, permutation, strict=True)}
            if (line := self._first_asymmetry(to)) is not None:
                broken[number] = line
        kept = [number for number in range(len(symmetries)) if number not in broken]
        self.line = min(broken.values(), key=len, default=None)
        self.require(
            not broken,
            f"play differs under {len(broken)} of its {len(symmetries)} symmetries, so unlike "
            f"first moves would be pooled. Have symmetries() return only those at {kept}",
        )

    def played(self, moves: Sequence[str]) -> State:
        state, self.line = self.game.new_state(), moves
        for move in moves:
            self._keep_time()
            state.push(move)
        return state

    def finish(self, state: State, rng: Random) -> None:
        """Play on at random, looking at every position."""
        while moves := self.inspect(state):
            self._keep_time()
            endless = f"a random match has not ended after {MAX_MOVES:,} moves; add a drawing rule"
            self.require(len(state.history) < MAX_MOVES, endless)
            self._push_listed(state, rng.choice(moves))

    def inspect(self, state: State) -> list[str]:
        """The moves, once all that a referee reads of the position has proved usable."""
        self.line = state.history
        moves, winner = state.legal_moves(), state.winner()
        if not isinstance(moves, list):
            self.require(False, f"legal_moves gave {quoted(moves)}, not a list")
        for move in moves:
            word = isinstance(move, str) and move.isprintable() and " " not in move
            if not (word and 0 < len(move) <= MAX_MOVE_LENGTH):
                self.require(
                    False, f"{quoted(move)} is listed, but a move is a string with no spaces"
                )
        self.require(isinstance(winner, Color | None), f"winner gave {quoted(winner)}, not a Color")
        if state.is_over():
            json.dumps([plain_score(state.score(color)) for color in Color])
            return []
        self.require(isinstance(state.turn, Color), f"turn is {quoted(state.turn)}, not a Color")
        self.require(moves and winner is None, "is_over is false, but nobody can move")
        return moves

    def try_children(self, state: State) -> None:
        moves = self.inspect(state)
        for move in Random(0).sample(moves, min(len(moves), CHILDREN)):
            self._keep_time()
            self.line, child = state.history, state.copy()
            self._push_listed(child, move)
            self.inspect(child)
        self.line = state.history

    def try_copies(self, state: State, *others: Callable[[State], State]) -> None:
        self.line = history = state.history
        before = snapshot(state)
        for make in (type(state).copy, *others):
            twin = make(state)
            kept = (twin.history, twin.game) == (history, self.game)
            self.require(kept, "a copy must keep the history and the game")
            self._require_same(before, twin, "a copy has another {}")
            for _ in range(2):
                if not twin.is_over():
                    twin.push(twin.legal_moves()[-1])
                self._require_same(before, state, "a move in a copy changes the original's {}")
                if twin.history:
                    twin.pop()
                if twin.history:
                    twin.pop()

    def try_again(self, state: State) -> None:
        cause = "the same moves gave another {}: the rules use chance, or states share something"
        self._require_same(snapshot(state), self.played(state.history), cause)

    def _push_listed(self, state: State, move: str) -> None:
        try:
            state.push(move)
        except IllegalMoveError as error:
            self.require(False, f"legal_moves lists {move!r}, which is then refused: {error}")

    def _refuses(self, state: State, move: str) -> None:
        before = snapshot(state)
        try:
            state.push(move)
        except IllegalMoveError:
            self._require_same(before, state, "a refused move changes the state's {}")
        else:
            self.require(False, f"push takes {move!r}, which is not among the legal moves")

    def _require_same(self, before: dict[str, Any], state: State, cause: str) -> None:
        for name, value in snapshot(state).items():
            self.require(value == before[name], cause.format(name))

    def _keep_time(self) -> None:
        if monotonic() > self.deadline:
            raise OutOfTime

    def _samples(self, matches: int | None = None) -> Iterator[State]:
        """Each is played from the start, so that it owes nothing to `copy`."""
        for seed, moves in enumerate(self.matches[: matches or SAMPLED_MATCHES]):
            some = Random(seed).sample(range(len(moves)), min(_SAMPLES, len(moves)))
            for length in sorted({0, 1, 2, *some, len(moves) - 1, len(moves)}):
                if 0 <= length <= len(moves):
                    yield self.played(moves[:length])

    def _elsewhere(self, lines: list[tuple[str, ...]]) -> list[dict[str, Any]]:
        """The snapshots after these moves in a process whose sets have another order."""
        seed = "1" if os.environ.get("PYTHONHASHSEED") == "0" else "0"
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-m", __name__],
                input=pickle.dumps((self.game, lines)),
                env=os.environ | {"PYTHONHASHSEED": seed},
                capture_output=True,
                timeout=min(max(self.deadline - monotonic(), 5), 60),
            )
        except subprocess.TimeoutExpired:
            raise OutOfTime from None
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        self.line = None
        self.require(not done.returncode, f"it fails in another process: {said}")
        snapshots: list[dict[str, Any]] = pickle.loads(done.stdout)
        return snapshots

    def _first_asymmetry(self, to: dict[str, str]) -> tuple[str, ...] | None:
        """The moves to a position whose image differs. A move is turned by the cells in it."""
        names = cell_pattern(to)

        def turned(move: str) -> str:
            return names.sub(lambda cell: to[cell[0]], move)

        def effect(move: str) -> Any:
            """Cells after the first may be listed in board order, which turning upsets."""
            cells = names.findall(move)
            return names.sub("", move), cells[:1], sorted(cells[1:])

        for moves in self.matches[:SAMPLED_MATCHES]:
            state, image = self.game.new_state(), self.game.new_state()
            step = 1 + len(moves) // 4
            for number in range(len(moves) + 1):
                self._keep_time()
                if number % step == 0 or number == len(moves):
                    expected = sorted(effect(turned(move)) for move in state.legal_moves())
                    if expected != sorted(map(effect, image.legal_moves())) or _standing(
                        state
                    ) != _standing(image):
                        return state.history
                for move in moves[number : number + 1]:
                    same = turned(move)
                    if not image.is_legal(same):
                        alike = (m for m in image.legal_moves() if effect(m) == effect(same))
                        if not (same := next(alike, "")):
                            return state.history
                    state.push(move)
                    image.push(same)
        return None


CHECKS: dict[str, Callable[[Trial], None]] = {
    "plays to the end": Trial.matches_end,
    "scores as it ends": Trial.results_agree,
    "takes the moves it lists": Trial.moves_are_legal,
    "copies a state": Trial.copies_stand_alone,
    "takes moves back": Trial.moves_are_undone,
    "repeats in any process": Trial.play_repeats,
    "reads its positions": Trial.positions_are_read_back,
    "shows its board": Trial.board_is_shown,
    "keeps its symmetries": Trial.symmetries_hold,
}


def snapshot(state: State) -> dict[str, Any]:
    """All that can be seen of a position, by the names of the methods that give it."""
    return {
        "legal_moves()": list(state.legal_moves()),
        **_standing(state),
        "color_at()": [state.color_at(cell) for cell in state.game.cells],
        "position()": state.position(),
        "key()": state.key(),
    }


def _standing(state: State) -> dict[str, Any]:
    scores = [plain_score(state.score(color)) for color in Color]
    return {"turn": state.turn, "winner()": state.winner(), "score()": scores}


def _pickled(state: State) -> State:
    twin: State = pickle.loads(pickle.dumps(state))
    return twin


if __name__ == "__main__":
    with os.fdopen(os.dup(1), "wb") as answer:
        os.dup2(2, 1)  # the rules may print
        board, wanted = pickle.load(sys.stdin.buffer)
        pickle.dump([snapshot(Trial(board).played(line)) for line in wanted], answer)
