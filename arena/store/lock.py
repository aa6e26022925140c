"""Claiming a results folder, so that one process at a time writes it."""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from arena.errors import ArenaError, InputError

LOCK = ".arena-lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder and claim it. The system drops the claim however this process ends.

    The lock is on a file, because NFS shares no lock on a folder between hosts.
    """
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{folder} cannot hold results: a file is in the way") from None
    with ExitStack() as stack:
        if is_new:
            stack.callback(_remove_if_empty, folder, folder.stat())
        path = folder / LOCK
        while True:
            file = stack.enter_context(_opened(path, os.O_RDWR | os.O_CREAT))
            _claim(file, folder)
            if is_same_file(path, os.fstat(file)):  # else its last holder has just removed it
                break
        stack.callback(remove_if_same, path, os.fstat(file))
        # For `is_claimed`. Where this fails, the claim is itself a lock of this kind.
        with suppress(OSError):
            os.lockf(file, os.F_TLOCK, 0)
        yield


def is_claimed(folder: Path) -> bool:
    """By another process. It takes no lock, since a run that met one would refuse to start."""
    with suppress(OSError), _opened(folder / LOCK, os.O_RDONLY) as file:
        try:
            os.lockf(file, os.F_TEST, 0)
        except (BlockingIOError, PermissionError):
            return True
    return False


def is_same_file(path: Path, known: os.stat_result) -> bool:
    try:
        return os.path.samestat(path.stat(), known)
    except OSError:
        return False


def remove_if_same(path: Path, known: os.stat_result) -> None:
    """Another file of that name belongs to another run."""
    if is_same_file(path, known):
        with suppress(OSError):
            path.unlink()


def _remove_if_empty(folder: Path, known: os.stat_result) -> None:
    with suppress(OSError):
        if is_same_file(folder, known):
            folder.rmdir()


@contextmanager
def _opened(path: Path, flags: int) -> Iterator[int]:
    handle = os.open(path, flags, 0o666)
    try:
        yield handle
    finally:
        os.close(handle)


def _claim(handle: int, folder: Path) -> None:
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise ArenaError(f"another arena is already writing to {folder}") from None
    except OSError as error:
        if error.errno not in (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP):
            raise
        raise ArenaError(
            f"{folder} is on a file system without locks, where two runs could write it at once; "
            "give --out a folder on a local disk"
        ) from None
