"""Bots, matches and tournaments from Python. Each function imports what it needs when called."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from arena.errors import ArenaError, InputError, quoted
from arena.games import Color, Game, State, load_game
from arena.players.bot import Bot
from arena.wording import printable

if TYPE_CHECKING:
    from arena.report import Results
    from arena.tournament.loop import Progress

NO_WINDOWS = "arena does not run on native Windows. Install and run it under WSL: wsl --install"


class _Quiet:
    """An observer that passes on only the warnings."""

    def note(self, message: str) -> None:
        pass

    def warn(self, message: str) -> None:
        from traceback import walk_stack

        callers = (frame.f_code for frame, _ in walk_stack(sys._getframe()))
        depth = next(n for n, code in enumerate(callers) if code is run_tournament.__code__)
        # At the user's own line.
        warnings.warn(printable(message), RuntimeWarning, stacklevel=depth + 2)

    def probing(self, done: int, total: int) -> None:
        pass

    def progress(self, progress: Progress) -> None:
        pass


def run_tournament(
    tournament: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    *,
    report: bool = True,
) -> Results:
    """Do what `arena run` does, without printing, and return `load_results(out)`.

    `tournament` is the path of a tournament file, or a mapping with the same keys. `out` defaults
    to `results/<name>`, and `workers` to the available cores. Without a `report`, the only file
    written is the store. Bad input raises `ValueError`.
    """
    if sys.platform == "win32":
        raise ArenaError(NO_WINDOWS)
    from arena.report.report import build_report
    from arena.report.seeding import load_tournament
    from arena.tournament.resume import NeedsOption
    from arena.tournament.run import Options, default_folder, run

    if not isinstance(tournament, str | os.PathLike | Mapping):
        raise InputError(f"a tournament is a path or a mapping, not {quoted(tournament)}")
    if workers is not None and (type(workers) is not int or workers < 1):
        raise InputError(f"workers must be a whole number from 1, not {quoted(workers)}")
    if isinstance(tournament, Mapping):
        _refuse_objects(tournament.get("bots"))
    config = load_tournament(tournament)
    folder = default_folder(config) if out is None else Path(out).expanduser()
    try:
        run(config, folder, Options(workers=workers), _Quiet())
    except NeedsOption as error:
        error.add_note("Such options belong to `arena run`. To start anew, pass another `out`.")
        raise
    data = build_report([folder])
    if report:
        from arena.report.export import write_report

        write_report(data, folder)
    for warning in data.warnings:
        _Quiet().warn(warning)
    return load_results(folder)


def load_results(folder: str | os.PathLike[str]) -> Results:
    """The matches and standings in a results folder, as they are now.

    Raises `ValueError` if the folder holds no results.
    """
    from arena.report.report import read_results

    return read_results(Path(folder).expanduser())


def load_bot(spec: str | os.PathLike[str], seed: int | None = None) -> Bot:
    """The Python bot that a spec names, built in this process with its `rng` seeded.

    A file and its helpers are read afresh at each call. A bad spec raises `ValueError`.
    """
    from arena.match.in_process import build_bot

    return build_bot(os.fspath(spec), seed)


def play_match(
    black: Bot | str,
    white: Bot | str,
    game: Game | str,
    *,
    seed: int | None = None,
    time: float | str = 1.0,
) -> State:
    """Play one match in this process and return its last state. A spec or a name is loaded.

    Nothing is guarded: `time` is only what the clocks say, and a bot's exception or illegal move
    is raised. A `seed` seeds both bots' `rng` anew.
    """
    from arena.match.in_process import play_unguarded
    from arena.match.job import bot_seed
    from arena.players.time_control import TimeControl

    bots = {}
    for color, bot in zip(Color, (black, white), strict=True):
        own_seed = None if seed is None else bot_seed(seed, color)
        bots[color] = load_bot(bot, own_seed) if isinstance(bot, str | os.PathLike) else bot
        if not isinstance(bots[color], Bot):
            hint = f"; write {bot.__name__}()" if isinstance(bot, type) else ""
            raise InputError(f"{color} must be a bot or its spec, not {quoted(bot)}{hint}")
    board = game if isinstance(game, Game) else load_game(game)
    return play_unguarded(bots, board, seed, TimeControl.parse(time))


def _refuse_objects(bots: object) -> None:
    for entry in bots if isinstance(bots, list | tuple) else ():
        given = entry.get("use") if isinstance(entry, Mapping) else entry
        cls = given if isinstance(given, type) else type(given)
        if issubclass(cls, Bot):
            raise InputError(
                f"a bot runs in a process of its own, so put {cls.__name__} in a file and name "
                "that, as in './my_bot.py'"
            )
