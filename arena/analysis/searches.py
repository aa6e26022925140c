"""Judging one match: which searches it needs, and the verdicts that follow from their answers.

Every position is searched once. Where the chance then seems to drop, both positions are searched
again for longer, and so is the one after the better move. The move is blamed only for as much as
it is worse than that one, so that a search that has just seen further is no mistake.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from inspect import isfunction

from arena.games import State
from arena.games.solver import Proof, Solver
from arena.replay.analysis import Answer, Verdict, chance_of, mark_for
from arena.replay.replay import Replay

NATIVE_EFFORT = 80_000  # positions that one attempt may visit
PYTHON_EFFORT = 4_000  # under rules written in Python, which are some twenty times slower
MISSES = 2  # attempts that may fail in one match; earlier positions are seldom easier
HARDER = 6  # times the effort, where a mark depends on it
DEEPER = 3  # times as long, for a search that confirms a mark
AS_GOOD_AS_LOST = 0.25  # a loss that comes into sight from below this was most likely there
_MAX_FORCED = 100  # moves in a row; a game may have a cycle


class Ending:
    """A proof for each position of a match that has one within reach, from the end backwards.

    It works for any game. Effort is counted in positions, not in time.
    """

    def __init__(self, states: Sequence[State]) -> None:
        self._effort = PYTHON_EFFORT if isfunction(type(states[0]).push) else NATIVE_EFFORT
        self._states, self._solver = states, Solver(self._effort)
        self._insisted: set[int] = set()
        self.proofs: list[Proof | None] = []
        self._solve_back_from(len(states) - 1)

    def insist(self, played: int) -> bool:
        """Try much harder at one position, a few times in a match. True if that proved it."""
        if played in self._insisted or len(self._insisted) >= MISSES:
            return False
        self._insisted.add(played)
        if self._attempt(self._states[played], HARDER) is None:
            return False
        self._solve_back_from(played)
        return True

    def _attempt(self, state: State, times: int = 1) -> Proof | None:
        self._solver.effort = times * self._effort
        return self._solver.solve(state)

    def _solve_back_from(self, played: int) -> None:
        solver, misses = self._solver, 0
        for state in self._states[played::-1]:
            moves = state.legal_moves()
            if misses and len(moves) == 1 and not solver.known(state.child(moves[0])):
                continue
            misses += self._attempt(state) is None
            if misses == MISSES:
                break
        self.proofs = [solver.known(state) for state in self._states]


@dataclass(frozen=True, slots=True)
class Search:
    """Of the position after `played` moves of the match, and then the moves of `line`."""

    played: int
    line: tuple[str, ...] = ()
    deep: bool = False

    def __str__(self) -> str:
        return " ".join(["deep" if self.deep else "first", str(self.played), *self.line])


def time_spent(searches: Iterable[str]) -> int:
    """In units of a first search."""
    return sum(DEEPER if each.startswith("deep") else 1 for each in searches)


class Judging:
    """Put the answers to `wanted()` into `answers`, until it is empty; then take `verdicts()`."""

    def __init__(self, replay: Replay, answers: dict[str, Answer]) -> None:
        self.answers = answers  # by `str(search)`
        self._moves = replay.moves
        self._opening = replay.record.opening if replay.record else 0
        self._states = [replay.game.new_state()]
        for move in self._moves:
            self._states.append(self._states[-1].child(move))
        self._forced = [_only_move(state) is not None for state in self._states]
        self._missing: dict[Search, None] = {}
        self._ending = Ending(self._states)

    def state_of(self, search: Search) -> State:
        state = self._states[search.played].copy()
        for move in search.line:
            state.push(move)
        return state

    def wanted(self) -> list[Search]:
        """The searches to make next, latest first. They do not depend on each other."""
        self._missing = {}
        numbers = range(len(self._moves), -1, -1)
        for played in numbers:
            self._chance(played)
        for step in (self._deepen, self._loss):
            if not self._missing:
                for played in numbers[1:]:
                    step(played)
        if not self._missing and any(map(self._proves_more, numbers[1:])):
            return self.wanted()
        return list(self._missing)

    def verdicts(self) -> tuple[Verdict, ...]:
        verdicts = []
        for played, move in enumerate(self._moves):
            color = self._states[played].turn
            before, after = self._chance(played), self._chance(played + 1)
            verdict = Verdict(
                number=played + 1,
                color=color,
                move=move,
                before=None if before is None else chance_of(color, before),
                after=None if after is None else chance_of(color, after),
                best=self._best(played),
                proven=bool(self._proofs[played] and self._proofs[played + 1]),
                forced=self._forced[played],
                opening=played < self._opening,
                loss=self._loss(played),
            )
            verdicts.append(verdict)
        return tuple(verdicts)

    @property
    def _proofs(self) -> list[Proof | None]:
        return self._ending.proofs

    def _answer(self, search: Search) -> Answer:
        if str(search) not in self.answers:
            self._missing[search] = None
        return self.answers.get(str(search), Answer(None, None))

    def _deepest(self, played: int) -> Answer:
        deep = self.answers.get(str(Search(played, deep=True)))
        return deep if deep and deep.black is not None else self._answer(Search(played))

    def _next_choice(self, played: int) -> int:
        """A position with one move has the chance of the next."""
        while played < len(self._moves) and self._forced[played]:
            played += 1
        return played

    def _search_after(self, played: int, *line: str, deep: bool) -> Search | Answer:
        """Once any forced moves that follow have been made. The game's end needs no search."""
        state = self.state_of(Search(played, line))
        while (move := _only_move(state)) and len(line) < _MAX_FORCED:
            state.push(move)
            line += (move,)
        if state.is_over():
            return Answer(None, chance_of(winner, 1.0) if (winner := state.winner()) else 0.5)
        return Search(played, line, deep)

    def _value_after(self, played: int, *line: str, deep: bool, ask: bool = True) -> float | None:
        """Black's chance by the judge."""
        found = self._search_after(played, *line, deep=deep)
        if isinstance(found, Answer):
            return found.black
        return self._answer(found).black if ask or str(found) in self.answers else None

    def _chance(self, played: int) -> float | None:
        """Black's, after so many moves."""
        played = self._next_choice(played)
        if proof := self._proofs[played]:
            return proof.black
        if self._forced[played]:  # the match was cut short here
            return self._value_after(played, deep=False)
        answer = self._deepest(played)
        if answer.black is None or answer.best is None or played == len(self._moves):
            return answer.black
        better = self._value_after(played, answer.best, deep=True, ask=False)
        if better is None or answer.best == self._moves[played]:
            return answer.black
        # A position is worth no more than its best move has turned out to be.
        after = self._chance(played + 1)
        worth = partial(chance_of, self._states[played].turn)
        return min(
            answer.black, max(better, better if after is None else after, key=worth), key=worth
        )

    def _best(self, played: int) -> str | None:
        proof, move = self._proofs[played], self._moves[played]
        if self._forced[played]:
            return move
        if proof is None:
            return self._deepest(played).best
        following = self._proofs[played + 1]
        return move if following and following.black == proof.black else proof.best

    def _drop(self, played: int) -> float | None:
        """In the mover's chance, if the mover had a choice and made another than the judge."""
        before, after = self._chance(played), self._chance(played + 1)
        if played < self._opening or self._forced[played] or before is None or after is None:
            return None
        if self._best(played) in (self._moves[played], None):
            return 0.0
        color = self._states[played].turn
        before, after = chance_of(color, before), chance_of(color, after)
        is_slow_loss = after == 0 and before < AS_GOOD_AS_LOST
        return 0.0 if is_slow_loss else max(round(before - after, 4), 0.0)

    def _deepen(self, played: int) -> None:
        if mark_for(self._drop(played) or 0.0):
            for each in (played, self._next_choice(played + 1)):
                if not self._proofs[each]:
                    self._value_after(each, deep=True)

    def _proves_more(self, played: int) -> bool:
        """A move after which all is lost is to blame only if all was not lost before."""
        if self._proofs[played] or not mark_for(self._loss(played) or 0.0):
            return False
        lost = chance_of(self._states[played].turn, 0.0)
        return self._chance(played + 1) == lost and self._ending.insist(played)

    def _loss(self, played: int) -> float | None:
        drop, best = self._drop(played), self._best(played)
        if not (drop and best and mark_for(drop)):
            return drop
        if self._proofs[played] and self._proofs[played + 1]:
            return drop
        # An estimate is compared with an estimate, even where one of the two is proven.
        better = self._value_after(played, best, deep=True)
        following = self._next_choice(played + 1)
        is_proven = self._proofs[following] is not None
        actual = self._value_after(following, deep=True) if is_proven else self._chance(following)
        if better is None or actual is None:
            return None
        color = self._states[played].turn
        gap = round(chance_of(color, better) - chance_of(color, actual), 4)
        return min(drop, max(gap, 0.0))


def _only_move(state: State) -> str | None:
    moves = [] if state.is_over() else state.legal_moves()
    return moves[0] if len(moves) == 1 else None
