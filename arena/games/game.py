"""A rule set at one size with its options."""

from collections.abc import Mapping, Sequence
from functools import partial
from math import sqrt
from typing import TYPE_CHECKING, Any, ClassVar, Self

from arena.errors import InputError, did_you_mean, quoted
from arena.games.grid import MAX_SIZE, grid_of
from arena.specs import convert, join_spec

if TYPE_CHECKING:
    from arena.games.state import State

START = "start"


class Game:
    """One board of a game. It never changes; `State` holds all that does.

    A subclass sets `name` and `state_class` and, if it has any, its sizes and options.
    `str(game)` is the board's label, such as `cilchefor-7(pie=false)`.
    """

    name: ClassVar[str]
    state_class: ClassVar[type["State"]]
    sizes: ClassVar[Sequence[int]] = (1,)
    default_size: ClassVar[int | None] = None  # the first of `sizes`
    default_options: ClassVar[Mapping[str, Any]] = {}

    cells: tuple[str, ...] = ()

    def __init__(self, size: int | None = None, **options: Any) -> None:
        if size is None:
            size = self.default_size or self.sizes[0]
        if isinstance(size, bool) or size not in self.sizes:
            offered = ", ".join(map(str, self.sizes))
            raise InputError(f"{self.name} has no size {quoted(size)}; its sizes are {offered}")
        if "size" in self.default_options:
            raise InputError(f"{self.name} cannot have an option called size; list its `sizes`")
        self.size = int(size)
        self._options = dict(self.default_options)
        for key, value in options.items():
            if key not in self._options:
                hint = did_you_mean(key, ["sizes", *self._options])
                raise InputError(f"{self.name} has no option {quoted(key)}{hint}")
            try:
                self._options[key] = convert(value, type(self.default_options[key]))
            except InputError as error:
                raise InputError(f"{self.name} option {key}: {error}") from None

    @property
    def options(self) -> dict[str, Any]:
        """Every option with its value, the defaults included."""
        return dict(self._options)

    def new_state(self, position: str | None = None) -> "State":
        """The start of a match, or the position that `State.position()` wrote."""
        state = self.state_class(self)
        if position is not None:
            first, *moves = position.split() or [""]
            if first != START:
                raise InputError(f"a position of {self.name} is {START!r} and then its moves")
            for move in moves:
                state.push(move)
        return state

    def neighbors(self, cell: str) -> tuple[str, ...]:
        """The cells adjacent to `cell`, in board order."""
        return ()

    def coordinates(self, cell: str) -> tuple[float, float]:
        """The centre of a cell as (x, y), with y upwards and neighbours 1 apart."""
        raise NotImplementedError(f"{self.name} does not say where its cells lie")

    def symmetries(self) -> tuple[tuple[int, ...], ...]:
        """Permutations `p` of the cells, the identity first: cell `i` maps to cell `p[i]`."""
        return (tuple(range(len(self.cells))),)

    def _arena_libraries(self) -> dict[str, str]:
        """The version of each library that holds its rules, by name."""
        return {}

    def __str__(self) -> str:
        unusual = {k: v for k, v in self._options.items() if v != self.default_options[k]}
        return join_spec(f"{self.name}-{self.size}", unusual)

    def __repr__(self) -> str:
        return f"<Game {self}>"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and str(other) == str(self)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(type(self), self.size, **self._options), ()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


class HexGame(Game):
    """A game on a hexagon of hexagonal cells, `size` to a side."""

    sizes: ClassVar[Sequence[int]] = range(2, MAX_SIZE + 1)

    def __init__(self, size: int | None = None, **options: Any) -> None:
        super().__init__(size, **options)
        self._grid = grid_of(self.size)
        self.cells = self._grid.names

    def neighbors(self, cell: str) -> tuple[str, ...]:
        return self._grid.neighbors[self._index(cell)]

    def symmetries(self) -> tuple[tuple[int, ...], ...]:
        return self._grid.symmetries

    def coordinates(self, cell: str) -> tuple[float, float]:
        q, r = self._grid.axial[self._index(cell)]
        return q + r / 2, r * sqrt(3) / 2

    def _index(self, cell: str) -> int:
        if not isinstance(cell, str) or cell not in self._grid.index:
            raise InputError(f"{quoted(cell)} is not a cell of {self}")
        return self._grid.index[cell]
