"""Running a tournament from Python."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from arena.errors import ArenaError, InputError, quoted
from arena.players.bot import Bot

if TYPE_CHECKING:
    from arena.results import Results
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
        warnings.warn(message, RuntimeWarning, stacklevel=depth + 2)  # at the user's own line

    def progress(self, progress: Progress) -> None:
        pass


def run_tournament(
    tournament: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str] | None = None,
    workers: int | None = None,
) -> Results:
    """Do what `arena run` does, without printing, and return `load_results(out)`.

    `tournament` is the path of a tournament file, or a mapping with the same keys. `out` defaults
    to `results/<name>`, and `workers` to the available cores. Bad input raises `ValueError`.
    """
    if sys.platform == "win32":
        raise ArenaError(NO_WINDOWS)
    from pathlib import Path

    from arena.results import load_results
    from arena.stats.report import build_report
    from arena.tournament.loading import load_config
    from arena.tournament.run import Options, default_folder, run
    from arena.views.folder import write_report

    if not isinstance(tournament, str | os.PathLike | Mapping):
        raise InputError(f"a tournament is a path or a mapping, not {quoted(tournament)}")
    if workers is not None and (type(workers) is not int or workers < 1):
        raise InputError(f"workers must be a whole number from 1, not {quoted(workers)}")
    if isinstance(tournament, Mapping):
        _refuse_objects(tournament.get("bots"))
    config = load_config(tournament)
    folder = default_folder(config) if out is None else Path(out).expanduser()
    try:
        run(config, folder, Options(workers=workers), _Quiet())
    except InputError as error:
        if " --" in str(error):
            error.add_note("Such options belong to `arena run`. To start anew, pass another `out`.")
        raise
    report = build_report([folder])
    write_report(report, folder)
    for warning in report.warnings:
        _Quiet().warn(warning)
    return load_results(folder)


def _refuse_objects(bots: object) -> None:
    for entry in bots if isinstance(bots, list | tuple) else ():
        given = entry.get("use") if isinstance(entry, Mapping) else entry
        cls = given if isinstance(given, type) else type(given)
        if issubclass(cls, Bot):
            raise InputError(
                f"a bot runs in a process of its own, so put {cls.__name__} in a file and name "
                "that, as in './my_bot.py'"
            )
