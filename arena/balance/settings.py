"""What `arena balance` is asked: the levels of play, and each board's first moves."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Any, Self

from arena.config.config import Config
from arena.errors import InputError, error_prefix
from arena.games import SWAP, Color, Game, State, load_game
from arena.games.grid import cell_pattern
from arena.games.solver import solve, solve_first_moves
from arena.players.built_in import strongest_bot
from arena.players.lookup import locate, split_bot_spec
from arena.players.secrets import masked_spec
from arena.players.time_control import TimeControl
from arena.specs import join_bot_spec
from arena.wording import MAX_NAME

# Weakest first, after `random`. The last of the strongest bot's is the top, which --by replaces.
LEVELS = (("mcts", 16), ("mcts", 64), ("mcts", 256), ("champion", 64), ("champion", 1024))
TEMPERATURE = 1
WORK = ("iterations", "depth")  # a bot with such a parameter is taken to need no clock
NO_HURRY, USUAL_TIME = "600s", "50ms"
MATCHES = {"champion": 200, "mcts": 100}  # a game without a champion is likely to be slow Python
MAX_BOARDS, MAX_FIRST_MOVES = 20, 5_000
SYMMETRY_TRIALS, SYMMETRY_MOVES = 20, 400


@dataclass(frozen=True)
class Level:
    name: str
    spec: str

    @property
    def twin(self) -> str:
        """The same bot as a second entrant, to play against."""
        return f"{self.name}'"


@dataclass(frozen=True)
class Start:
    """What a report needs of a board's rules, so that it never has to run them."""

    first_moves: list[list[str]]  # in groups that are alike by symmetry
    swap: bool  # White may answer every one of them with it
    places: dict[str, list[float]]  # x and y of every cell, if the first moves are cells
    # Black's points with best play, if the game is small enough. How far the solver gets is no
    # part of the rules, so these are not compared when a study resumes.
    solved: float | None = field(default=None, compare=False)
    solved_moves: dict[str, list[float]] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, game: Game) -> Self:
        state = game.new_state()
        moves = state.legal_moves()
        if len(moves) > MAX_FIRST_MOVES:
            raise InputError(
                f"{game} has {len(moves):,} first moves, more than the limit of {MAX_FIRST_MOVES:,}"
            )
        replies = (state.child(move) for move in moves)
        offers = (each.turn is Color.WHITE and each.is_legal(SWAP) for each in replies)
        swap = state.turn is Color.BLACK and all(offers)
        solved = solve(game)
        solved_moves = {} if solved is None else solve_first_moves(game, swap)
        return cls(alike_first_moves(game), swap, _places(game), solved, solved_moves)


@dataclass(frozen=True)
class Study:
    """A balance run's own settings, which the store keeps under `balance`."""

    levels: tuple[Level, ...]  # weakest first
    matches: int  # of self-play, on each board at each level
    starts: dict[str, Start]  # by board
    random_moves: int = 0  # that the top level's self-play begins with, if it never varies

    @classmethod
    def from_settings(cls, kept: Mapping[str, Any]) -> Self:
        return cls(
            tuple(Level(**each) for each in kept["levels"]),
            kept["matches"],
            {board: Start(**each) for board, each in kept["starts"].items()},
            kept["random_moves"],
        )

    @property
    def varied(self) -> Level:
        """The highest level whose matches differ by themselves. It plays the first moves."""
        return self.levels[-2 if self.random_moves else -1]

    def added_to(self, config: Config) -> Config:
        levels = [{"name": each.name, "spec": masked_spec(each.spec)} for each in self.levels]
        kept = {**asdict(self), "levels": levels}
        return replace(config, format_options={**config.format_options, "balance": kept})


def load_boards(games: Sequence[str], sizes: Sequence[int]) -> list[dict[str, Any]]:
    """The `games` of a tournament: each of these at each size."""
    listed = [{"name": game, "size": size} for game in games for size in sizes or (None,)]
    if len(listed) > MAX_BOARDS:
        raise InputError(f"{len(listed):,} boards are more than the limit of {MAX_BOARDS}")
    return listed


def load_study(
    by: str | None, time: str | None, matches: int | None, keys: Mapping[str, Any]
) -> tuple[Config, Study]:
    """The top level is the config's last two entrants. `keys` are the rest of a tournament's."""
    from arena.config.reader import load_config  # slow, and a report needs only `Study`

    boards = [load_game(each["name"], each["size"]) for each in keys["games"]]
    strongest = "mcts" if "mcts" in map(strongest_bot, boards) else "champion"
    use, params = split_bot_spec(by or strongest)
    if use in dict(LEVELS) and time is None:
        params.setdefault("iterations", dict(LEVELS)[use])
    levels = _levels_below(use, params.get("iterations"), strongest)
    top = _level(use, params) if use in dict(LEVELS) else _users_level(by or use, levels)
    clock = time or (NO_HURRY if any(key in params for key in WORK) else USUAL_TIME)
    with error_prefix("--time"):
        TimeControl.parse(clock)
    bots = [
        {"name": name, "use": level.spec, "time": clock if level is top else NO_HURRY}
        for level in (*levels, top)
        for name in (level.name, level.twin)
    ]
    fixed = {"name": "balance", "format": "balance-study", "openings": "none", "bots": bots}
    config = load_config({**fixed, **keys}, "balance")
    starts = {str(board): Start.of(board) for board in config.boards}
    return config, Study((*levels, top), matches or MATCHES[strongest], starts)


def alike_first_moves(game: Game) -> list[list[str]]:
    """Moves that are cells are grouped by those of the board's symmetries that the rules keep."""
    moves = game.new_state().legal_moves()
    turns = [
        {cell: game.cells[image] for cell, image in zip(game.cells, turn, strict=True)}
        for turn in game.symmetries()[1:]
    ]
    rng = Random(0)
    for _ in range(SYMMETRY_TRIALS if turns else 0):
        state = _played_on_cells(game, rng)
        turns = [turn for turn in turns if _holds(turn, state)]
    groups, left = [], dict.fromkeys(moves)
    for move in moves:
        if move in left:
            images = {move, *(turn.get(move) for turn in turns)}
            groups.append([each for each in left if each in images])
            left = {each: None for each in left if each not in images}
    return groups


def _played_on_cells(game: Game, rng: Random) -> State:
    """A random match. It prefers moves that are cells: others may be respelt when turned."""
    state, cells = game.new_state(), set(game.cells)
    while not state.is_over() and len(state.history) < SYMMETRY_MOVES:
        moves = state.legal_moves()
        state.push(rng.choice([move for move in moves if move in cells] or moves))
    return state


def _holds(turn: Mapping[str, str], state: State) -> bool:
    """A game inherits its board's symmetries, but gravity or a goal at one edge breaks some."""
    image, names = state.game.new_state(), cell_pattern(turn)
    for move in state.history:
        if not image.is_legal(turned := names.sub(lambda cell: turn[cell[0]], move)):
            return False
        image.push(turned)
    return (image.is_over(), image.winner()) == (state.is_over(), state.winner())


def _places(game: Game) -> dict[str, list[float]]:
    if set(game.new_state().legal_moves()).isdisjoint(game.cells):
        return {}
    try:
        return {cell: [round(at, 3) for at in game.coordinates(cell)] for cell in game.cells}
    except NotImplementedError:
        return {}


def _levels_below(top: str, iterations: object, strongest: str) -> list[Level]:
    if top == "random":
        return []
    last = top if top in dict(LEVELS) else strongest
    below = LEVELS[: LEVELS.index((last, dict(LEVELS)[last]))]
    if isinstance(iterations, int):
        below = tuple((bot, work) for bot, work in below if bot != top or work < iterations)
    return [Level("random", "random"), *(_level(bot, {"iterations": work}) for bot, work in below)]


def _level(bot: str, params: Mapping[str, Any]) -> Level:
    varied = {"temperature": params.get("temperature", TEMPERATURE)} if bot == "champion" else {}
    name = f"{bot}-{params['iterations']}" if "iterations" in params else bot
    return Level(name, join_bot_spec(bot, {**params, **varied}))


def _users_level(spec: str, below: Sequence[Level]) -> Level:
    name = locate(spec, Path.cwd()).name[: MAX_NAME - 10]
    taken = any(name in (level.name, level.twin) for level in below)
    return Level(f"{name} (--by)" if taken else name, spec)
