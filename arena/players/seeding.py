"""Seeding the global generators, so that a bot that uses them still repeats."""

import random
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType


class GlobalSeeds:
    """Also an import hook: NumPy is too slow to import for every bot, and a bot that imports
    it in mid-match must draw the same numbers as one whose process already had it."""

    def __init__(self) -> None:
        self._seed = 0
        sys.meta_path.insert(0, self)

    def set(self, seed: int) -> None:
        self._seed = seed % 2**32
        random.seed(seed + 2**32)  # not the stream of the bot's own `rng`
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed(self._seed)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "numpy.random" else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_seed(module: ModuleType) -> None:
                execute(module)
                module.seed(self._seed)

            spec.loader.exec_module = execute_and_seed  # type: ignore[method-assign]
        return spec
