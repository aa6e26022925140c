"""Running a tournament from Python."""

from __future__ import annotations

import os
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from arena.errors import InputError, quoted

if TYPE_CHECKING:
    from arena.results import Results
    from arena.tournament.loop import Progress


class _Quiet:
    """An observer that passes on only the warnings."""

    def note(self, message: str) -> None:
        pass

    def warn(self, message: str) -> None:
        warnings.warn(message, RuntimeWarning, stacklevel=2)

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
    from pathlib import Path

    from arena.results import load_results
    from arena.stats.report import build_report
    from arena.tournament.loading import load_config
    from arena.tournament.run import Options, default_folder, run
    from arena.views.folder import write_report

    if workers is not None and (not isinstance(workers, int) or workers < 1):
        raise InputError(f"workers must be a whole number from 1, not {quoted(workers)}")
    config = load_config(tournament)
    folder = default_folder(config) if out is None else Path(out)
    run(config, folder, Options(workers=workers), _Quiet())
    write_report(build_report([folder]), folder)
    return load_results(folder)
