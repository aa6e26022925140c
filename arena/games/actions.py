"""Moves as numbered actions, for agents whose choices come from a fixed set."""

from collections import defaultdict
from functools import lru_cache

from arena.errors import quoted
from arena.games.game import Game
from arena.games.grid import cell_pattern
from arena.games.position import PASS, SWAP
from arena.games.state import IllegalMoveError, State

Path = tuple[int, ...]


class Actions:
    """A board's actions: its cells, `pass`, `swap`, then any opening moves that name no cell."""

    def __init__(self, game: Game) -> None:
        self._cell = cell_pattern(game.cells)
        words = [move for move in game.new_state().legal_moves() if not self._cell.search(move)]
        self.names = tuple(dict.fromkeys([*game.cells, PASS, SWAP, *words]))
        self._numbers = {name: number for number, name in enumerate(self.names)}
        self._known: dict[str, Path] = {name: self._spell(name) for name in self.names}

    def _spell(self, move: str) -> Path:
        """The actions that spell a move, and then `pass`, so that no path starts another."""
        names = [move] if move in self._numbers else self._cell.findall(move)
        return (*[self._numbers[name] for name in names if name != PASS], self._numbers[PASS])

    def paths(self, moves: list[str]) -> dict[Path, str]:
        """A path of its own for each move. Moves that are spelt alike end with their number."""
        known = self._known
        paths = {known.get(move) or self._spell(move): move for move in moves}
        if len(paths) == len(moves):
            return paths
        alike = defaultdict(list)
        for move in moves:
            alike[self._spell(move)].append(move)
        return {
            path + self._digits(number, len(group)): move
            for path, group in alike.items()
            for number, move in enumerate(group)
        }

    def _digits(self, number: int, among: int) -> Path:
        base = len(self.names)
        if among == 1:
            return ()
        return (*self._digits(number // base, -(-among // base)), number % base)


@lru_cache(maxsize=16)
def actions_of(game: Game) -> Actions:
    return Actions(game)


class MoveChoice:
    """One move being chosen, an action at a time. After the first, forced actions are skipped."""

    def __init__(self, state: State, actions: Actions) -> None:
        self.actions = actions
        self._paths = actions.paths([] if state.is_over() else state.legal_moves())
        self.taken: Path = ()

    def legal_actions(self) -> list[int]:
        """They may repeat."""
        at = len(self.taken)
        return [path[at] for path in self._paths]

    def take(self, action: int) -> str | None:
        """The move, once only one is left. An illegal action raises, and changes nothing."""
        at = len(self.taken)
        paths = [path for path in self._paths if path[at] == action]
        if not paths:
            legal = sorted(set(self.legal_actions()))
            listed = ", ".join(f"{number} ({self.actions.names[number]})" for number in legal[:8])
            more = ", ..." if len(legal) > 8 else ""
            fault = "is masked" if 0 <= action < len(self.actions.names) else "does not exist"
            raise IllegalMoveError(f"action {quoted(action)} {fault}; legal: {listed}{more}")
        if len(paths) == 1:
            return self._paths[paths[0]]
        while all(path[at] == paths[0][at] for path in paths):
            at += 1
        self._paths = {path: self._paths[path] for path in paths}
        self.taken = paths[0][:at]
        return None
