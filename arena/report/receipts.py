"""Knowing that a report's files are current, without making them again.

A receipt holds a digest of all that went into the files, and one of each file. It is kept in the
user's data folder, since a results folder may be a stranger's and cannot vouch for itself.
"""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path

import psutil

from arena.atomic import write_atomically
from arena.games.digests import rules_digests
from arena.origin import data_folder
from arena.replay.analysis import FOLDER as ANALYSES
from arena.report.report import Report
from arena.report.sources import change_marks, loaded_game

PACKAGE = Path(__file__).parents[1]
Files = Mapping[str, bytes | None]  # by path in the folder; None for one that must not be there


def inputs_of(report: Report) -> str:
    """A digest of the results, the options, the games' rules and the software."""
    games = [loaded_game(section.board) for section in report.boards if section.board]
    inputs = [
        [(s.folder, s.folder.resolve(), s.change_marks) for s in report.sources],
        [change_marks(sorted(folder.glob(f"{ANALYSES}/*"))) for folder in report.folders],
        (report.title, report.method, report.summary, report.warnings),
        (list(map(str, games)), rules_digests(filter(None, games))),
        _software(),
    ]
    return _digest(ascii(inputs).encode())


def _software() -> object:
    files = [path for path in PACKAGE.rglob("*.*") if path.suffix != ".pyc" and path.is_file()]
    files += [path for place in sys.path for path in Path(place).glob("*.dist-info/METADATA")]
    # After an upgrade in mid-run this process is partly old, so its work serves no other.
    started = psutil.Process().create_time()
    is_outdated = any(path.stat().st_ctime > started for path in files)
    return sys.version, change_marks(sorted(files)), is_outdated and (os.getpid(), started)


def current_files(folder: Path, inputs: str) -> list[str]:
    """The files that were made there from these inputs, unless any has been changed since."""
    with suppress(OSError, ValueError, RuntimeError):  # the last if there is no home folder
        made_from, files = json.loads(_receipt(folder).read_bytes())
        if made_from == inputs and all(_holds(folder / n, mark) for n, mark in files.items()):
            return [name for name, mark in files.items() if mark]
    return []


def keep_receipt(folder: Path, inputs: str, files: Files) -> None:
    """If it cannot be kept, the files are only made again."""
    marks = {name: data and (len(data), _digest(data)) for name, data in files.items()}
    with suppress(OSError, RuntimeError):
        data_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        _receipt(folder).parent.mkdir(exist_ok=True)
        write_atomically(_receipt(folder), json.dumps([inputs, marks]).encode())


def _receipt(folder: Path) -> Path:
    return data_folder() / "reports" / _digest(os.fsencode(folder.resolve()))


def _holds(path: Path, mark: tuple[int, str] | None) -> bool:
    if mark is None:
        return not os.path.lexists(path)
    if path.is_symlink() or path.stat().st_size != mark[0]:  # so no pipe or device is read
        return False
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest() == mark[1]


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()
