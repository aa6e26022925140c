"""Moving old results out of the way of a fresh run."""

import shutil
from itertools import count
from pathlib import Path

from arena.store.database import DATABASE

_OURS = [DATABASE + suffix for suffix in ("", "-wal", "-shm", "-journal")]
_DERIVED = ["ratings.csv", "report.html", "plots"]


def move_aside(folder: Path) -> Path | None:
    """Move the results to `<folder>.old-N` and return that. The user's own files stay."""
    if not (folder / DATABASE).exists():
        return None
    base = folder if folder.name not in ("", "..") else folder.resolve()
    names = (base.with_name(f"{base.name}.old-{number}") for number in count(1))
    aside = next(name for name in names if not name.exists())
    aside.mkdir()
    for name in [*_OURS, *_DERIVED]:
        if (folder / name).exists():
            shutil.move(folder / name, aside / name)
    return aside
