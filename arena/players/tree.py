"""All the processes of one bot: finding, signalling and measuring them.

On Linux this reads /proc directly. psutil, which serves elsewhere, scans every process of the
machine to find children, and that would cost more than a quick match does.
"""

import os
import re
import signal
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from arena.players.keeper import children, read_proc

_HAS_PROC = Path("/proc/thread-self/children").exists()
_SIZES = re.compile(rb"VmHWM:\s*(\d+) kB\nVmRSS:\s*(\d+)")


def descendants(root: int) -> list[int]:
    if not _HAS_PROC:
        import psutil

        with suppress(psutil.Error):
            return [child.pid for child in psutil.Process(root).children(recursive=True)]
    found = children(root, threaded=False)  # it is a keeper
    for pid in found:
        found += children(pid)
    return found


def send(pids: Iterable[int], number: signal.Signals) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


def freeze(root: int) -> set[int]:
    """Stop every descendant, including those that are forked meanwhile."""
    stopped: set[int] = set()
    while running := set(descendants(root)) - stopped:
        send(running, signal.SIGSTOP)
        stopped |= running
    return stopped


def memory(root: int, limit: int) -> int:
    """The bytes of RAM that the descendants hold, or the most that one of them ever has.

    Address space that is only reserved, as a JVM's is, does not count. Below `limit` the
    figure may count twice the pages that forked processes share, as telling them apart is slow.
    """
    pids = descendants(root)
    sizes = [_peak_and_resident(pid) for pid in pids]
    total = sum(resident for _, resident in sizes)
    if total > limit and len(pids) > 1:
        total = sum(map(_share, pids))
    return max([total, *(peak for peak, _ in sizes)])


def _peak_and_resident(pid: int) -> tuple[int, int]:
    if not _HAS_PROC:
        return (_share(pid),) * 2
    if found := _SIZES.search(read_proc(f"/proc/{pid}/status")):
        return int(found[1]) << 10, int(found[2]) << 10
    return 0, 0


def _share(pid: int) -> int:
    import psutil

    try:
        process = psutil.Process(pid)
        return int(process.memory_full_info().pss if _HAS_PROC else process.memory_info().rss)
    except psutil.Error:
        return 0
