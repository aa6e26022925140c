"""Bots and matches in the caller's own process, for tests and notebooks.

Such a match has no deadline and no forfeits.
"""

import builtins
import random
import shlex
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType
from typing import Any
from uuid import uuid4
from weakref import finalize

from arena.errors import InputError
from arena.games import Color, Game, IllegalMoveError, State
from arena.games.state import MAX_MOVES
from arena.match.job import bot_seed
from arena.origin import foreign_folder
from arena.players.bot import Bot, Clock
from arena.players.failure import BotFailure
from arena.players.host.bot_class import class_in, fit_params, games_of, new_bot
from arena.players.host.server import bank_clock
from arena.players.lookup import find_bot
from arena.players.program import FOLDER_BOT, Program
from arena.players.time_control import TimeControl, Timer


def play_unguarded(
    bots: Mapping[Color, Bot], game: Game, seed: int | None, time: TimeControl
) -> State:
    for color, bot in bots.items():
        if (games := games_of(bot)) is not None and game.name not in games:
            raise InputError(f"{type(bot).__name__} plays {' and '.join(games)}, not {game.name}")
        if seed is not None and isinstance(bot.rng, random.Random):
            bot.rng.seed(bot_seed(seed, color))
    state, timers = game.new_state(), {color: Timer(time) for color in Color}
    with _global_generators(seed):
        while not state.is_over():
            if len(state.history) >= MAX_MOVES:
                raise InputError(f"{game} has not ended after {MAX_MOVES:,} moves")
            bot, timer = bots[state.turn], timers[state.turn]
            banked = time.increment is not None
            clock = (
                bank_clock(max(timer.left, 0), time.increment or 0) if banked else Clock(timer.left)
            )
            move = bot.choose_move(state.copy(), clock)
            timer.spend(clock.elapsed())
            mover = f"{type(bot).__name__} ({state.turn})"
            if move == "resign" and not state.is_legal(move):
                warnings.warn(f"{mover} resigned, so the game has no winner()", RuntimeWarning, 3)
                break
            try:
                state.push(move)
            except IllegalMoveError as error:
                error.add_note(f"{mover} returned {move!r} in this position:\n{state}")
                raise
    return state


@contextmanager
def _global_generators(seed: int | None) -> Iterator[None]:
    """Seeded for a bot that uses them, and afterwards as the caller had them."""
    with ExitStack() as restore:
        if seed is not None:
            restore.callback(random.setstate, random.getstate())
            random.seed(seed + 2**32)
            if numpy_random := sys.modules.get("numpy.random"):
                restore.callback(numpy_random.set_state, numpy_random.get_state())
                numpy_random.seed(seed % 2**32)
        yield


def build_bot(spec: str, seed: int | None) -> Bot:
    entrant = find_bot(spec)
    if entrant.program.command:
        raise InputError(f"{entrant.name} is an engine, which needs a process of its own")
    program = entrant.program
    if program.stranger:
        folder = next(filter(None, map(foreign_folder, program.files)))
        raise InputError(
            f"{entrant.name} is a stranger's code, which could do in this process all that you "
            "can. `run_tournament` plays it in the sandbox. If you have read it and trust it: "
            f"arena trust {shlex.quote(str(folder))}"
        )
    with ExitStack() as loaded:
        try:
            cls = class_in(_import(program, loaded), program.attribute)
            params = fit_params(cls, entrant.params)
        except BotFailure as failure:
            raise InputError(f"{entrant.name} {failure}") from None
        bot = new_bot(cls, params, random.Random(seed))
        finalize(bot, loaded.pop_all().close)  # or a loop of matches would keep every copy
    return bot


def _import(program: Program, loaded: ExitStack) -> ModuleType:
    if source := program.source:
        package = _PrivatePackage(source.parent, source.name == FOLDER_BOT)
        loaded.callback(package.forget)
        return package.import_file(source)
    if program.root or find_spec(program.module.partition(".")[0]) is None:
        package = _PrivatePackage(program.package[0].parent, first=True)
        loaded.callback(package.forget)
        return import_module(f"{package.name}.{program.module}")
    return import_module(program.module)


class _PrivatePackage:
    """A bot's folder as a package with a name of its own, and an import hook for it.

    So each load reads the files afresh, and two bots' helpers of one name are never confused.
    """

    def __init__(self, folder: Path, first: bool) -> None:
        """`first` says that the folder's modules win over installed ones."""
        self.name, self._folder, self._first = f"_arena_bot_{uuid4().hex[:8]}", folder, first
        self._builtins = vars(builtins) | {"__import__": self._import}
        self._register()

    def forget(self) -> None:
        sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
        for name in [name for name in [*sys.modules] if name.partition(".")[0] == self.name]:
            del sys.modules[name]

    def _register(self) -> None:
        if self.name not in sys.modules:  # also for a copy of the bot that outlives it
            sys.modules[self.name] = package = ModuleType(self.name)
            package.__path__ = [str(self._folder)]
            sys.meta_path.insert(0, self)

    def import_file(self, path: Path) -> ModuleType:
        name = f"{self.name}.{path.stem.replace('.', '_')}"
        loader = _Loader(name, str(path), self._builtins)
        spec = ModuleSpec(name, loader, origin=str(path))
        spec.has_location = True
        module = sys.modules[name] = module_from_spec(spec)
        loader.exec_module(module)
        return module

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.startswith(f"{self.name}.") else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self._builtins)
        return spec

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        top = name.partition(".")[0]
        if level or not self._holds(top):
            return builtins.__import__(name, globals, locals, fromlist, level)
        self._register()
        module = builtins.__import__(f"{self.name}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self.name}.{top}"]

    def _holds(self, module: str) -> bool:
        if module in sys.stdlib_module_names or module == "arena":
            return False
        if not (here := PathFinder.find_spec(module, [str(self._folder)])):
            return False
        if self._first and here.has_location:
            return True
        elsewhere = [entry for entry in sys.path if Path(entry).absolute() != self._folder]
        installed = PathFinder.find_spec(module, elsewhere)
        return installed is None or not installed.has_location


class _Loader(SourceFileLoader):
    """It uses no cached bytecode, which misses an edit made within the same second."""

    def __init__(self, name: str, path: str, builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = builtins

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        exec(self.source_to_code(self.get_data(self.path), self.path), vars(module))
