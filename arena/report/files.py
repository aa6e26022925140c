"""The files that are derived from a results folder's store."""

import os
from io import StringIO
from pathlib import Path

from arena.errors import InputError
from arena.report.export import write_ratings_csv
from arena.report.page import report_page
from arena.report.plots import draw_plots
from arena.report.report import Report


def write_report(report: Report, folder: Path) -> None:
    """Write or replace the report's own files, and touch nothing else."""
    try:
        (folder / "plots").mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise InputError(
            f"cannot make the folder {folder / 'plots'}: a file is in the way"
        ) from None
    ratings = StringIO()
    write_ratings_csv(report, ratings)
    write_atomically(folder / "ratings.csv", ratings.getvalue().encode())
    write_atomically(folder / "report.html", report_page(report).encode())
    for name, picture in draw_plots(report):
        write_atomically(folder / "plots" / f"{name}.png", picture)


def write_atomically(path: Path, content: bytes) -> None:
    """A reader, or a crash, finds the old file or the new one and never part of one."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
