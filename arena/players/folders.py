"""Paths as users write them, and the files in a folder that a bot's entry declares."""

import os
from collections.abc import Iterator
from pathlib import Path

from arena.origin import RESULTS_MARK

PACKAGE_FOLDERS = frozenset(["site-packages", "dist-packages"])
_NOT_CODE = (RESULTS_MARK, "pyvenv.cfg")  # these mark a results folder and an environment


def resolve(path: str, base: Path) -> Path:
    return Path(os.path.normpath(base / os.path.expanduser(path)))  # noqa: PTH111 (never raises)


def is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (pathlib raises if the name is too long)


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (likewise)


def files_under(root: Path) -> Iterator[Path]:
    """In a fixed order, without hidden files, caches, results and virtual environments."""
    if is_file(root):
        yield root
    for folder, folders, names in os.walk(root):
        here = Path(folder)
        folders[:] = sorted(name for name in folders if _belongs(here / name))
        yield from (here / name for name in sorted(names) if _belongs(here / name))


def _belongs(path: Path) -> bool:
    if path.name.startswith(".") or path.name == "__pycache__":
        return False
    if is_folder(path):
        return not any(is_file(path / marker) for marker in _NOT_CODE)
    return is_file(path)
