"""All the processes of one bot: finding, signalling and measuring them.

On Linux this reads /proc directly. psutil, which serves elsewhere, scans every process of the
machine to find children, and that would cost more than a quick match does.
"""

# ruff: noqa: PTH115, PTH116 (a Path would double the cost)
import os
import re
import signal
import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from signal import SIGCONT, SIGSTOP
from time import monotonic

from arena.players.process.stopwatch import TICK
from arena.players.process.supervisor import HAS_PROC, children, read_proc

_SHM = "/dev/shm/"
_IN_MEMORY = ("/memfd:", _SHM)  # files whose pages belong to no process until it maps them
_SIZES = re.compile(rb"VmHWM:\s*(\d+) kB\nVmRSS:\s*(\d+)")
_AWAKE = re.compile(rb"\nState:\s*[RS].*\nShdPnd:\s*(\w+)", re.DOTALL)  # and its pending signals
_STOP_BIT = 1 << (SIGSTOP - 1)


def descendants(root: int) -> list[int]:
    if not HAS_PROC:
        import psutil

        with suppress(psutil.Error):
            return [child.pid for child in psutil.Process(root).children(recursive=True)]
    found = children(root, threaded=False)  # it is a supervisor
    for pid in found:
        found += children(pid)
    return found


def strays(temporary: str) -> list[int]:
    """What is left of a bot when no subreaper has collected it, known by its own TMPDIR."""
    import psutil

    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get("TMPDIR") == temporary:
                found.append(process.pid)
    return found


def is_stopped(child: int) -> bool:
    if hasattr(os, "waitid"):
        with suppress(ChildProcessError):
            return os.waitid(os.P_PID, child, os.WSTOPPED | os.WNOHANG | os.WNOWAIT) is not None
        return False
    import psutil

    with suppress(psutil.Error):
        return bool(psutil.Process(child).status() == psutil.STATUS_STOPPED)
    return False


def send(pids: Iterable[int], number: signal.Signals) -> None:
    for pid in pids:
        try:  # noqa: SIM105 (`suppress` costs as much as the signal)
            os.kill(pid, number)
        except (ProcessLookupError, PermissionError):
            pass


def freeze(root: int) -> list[int]:
    """Stop every descendant, including those that are forked meanwhile. Parents come first."""
    stopped: dict[int, None] = {}
    while running := [pid for pid in descendants(root) if pid not in stopped]:
        send(running, SIGSTOP)
        stopped |= dict.fromkeys(running)
    return list(stopped)


class Freezer:
    """Stops and continues a supervisor's descendants, as often as every move.

    Finding them costs more than a quick move does. So they are remembered for a `TICK`, or until
    the machine has made any new process or thread.
    """

    def __init__(self, root: int) -> None:
        self.pids: list[int] = []
        self.frozen = False
        self._stopped: list[int] = []
        self._root, self._counter = root, _pid_counter()
        self._newest, self._good_until, self._searched = b"", 0.0, False

    def freeze(self) -> None:
        self.frozen, self._searched, now = True, False, monotonic()
        # The counter comes first, or an id that has been reused could stop a stranger. A fork
        # that is under way escapes a search too, until the next call.
        if now < self._good_until and os.pread(self._counter, 16, 0) == self._newest:
            self._stopped = self.pids
            send(self.pids, SIGSTOP)
            return
        if self._counter >= 0:
            self._newest, self._good_until = os.pread(self._counter, 16, 0), now + TICK
        self.pids = self._stopped = freeze(self._root)
        self._searched = True

    def thaw(self, but: int = 0) -> None:
        """All `but` the first so many. After a search they wake too, to reap any orphans."""
        self.frozen, but = False, 0 if self._searched else but
        send(self._stopped[but:], SIGCONT)
        self._stopped = self._stopped[:but]

    def has_woken(self) -> bool:
        """Whether a frozen process has been continued. One that has yet to stop has not."""
        awake = (_AWAKE.search(read_proc(f"/proc/{pid}/status")) for pid in self.pids)
        return self.frozen and any(not int(found[1], 16) & _STOP_BIT for found in awake if found)


@cache
def _pid_counter() -> int:
    """A descriptor of the last process id that was given out, or -1 if the system has none."""
    try:
        return os.open("/proc/sys/kernel/ns_last_pid", os.O_RDONLY)
    except OSError:
        return -1


def memory(pids: list[int], limit: int, with_files: bool = True) -> int:
    """The bytes of RAM that these processes hold, or the most that one of them ever has.

    Address space that is only reserved, as a JVM's is, does not count. Below `limit` the
    figure may count twice the pages that are shared, as telling them apart is slow.
    """
    sizes = [_peak_and_resident(pid) for pid in pids]
    in_files = _in_files(pids) if with_files and HAS_PROC else 0
    total = in_files + sum(resident for _, resident in sizes)
    if total > limit and (in_files or len(pids) > 1):
        mapped = sum(map(_share_of_files, pids)) if in_files else 0
        total = sum(map(_share, pids)) + max(0, in_files - mapped)
    return max([total, *(peak for peak, _ in sizes)])


def _in_files(pids: list[int]) -> int:
    """The bytes in memfds, in shared memory that is open for writing, and in a /dev/shm of the
    bot's own, as the sandbox has."""
    own_device, own_bytes = None, 0
    with suppress(OSError, IndexError):
        seen = f"/proc/{pids[-1]}/root{_SHM}"
        if (device := os.stat(seen).st_dev) != os.stat(_SHM).st_dev:
            use = os.statvfs(seen)
            own_device, own_bytes = device, (use.f_blocks - use.f_bfree) * use.f_frsize
    sizes = {}
    for pid in pids:
        with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as links:
            for link in links:
                with suppress(OSError):
                    if _is_held_memory(link) and (file := link.stat()).st_dev != own_device:
                        sizes[file.st_dev, file.st_ino] = file.st_blocks * 512
    return own_bytes + sum(sizes.values())


def _is_held_memory(link: os.DirEntry[str]) -> bool:
    target = os.readlink(link)
    if target.startswith(_SHM):  # what it only reads may be anyone's
        return bool(link.stat(follow_symlinks=False).st_mode & stat.S_IWUSR)
    return target.startswith(_IN_MEMORY)


def _peak_and_resident(pid: int) -> tuple[int, int]:
    if not HAS_PROC:
        return (_share(pid),) * 2
    if found := _SIZES.search(read_proc(f"/proc/{pid}/status")):
        return int(found[1]) << 10, int(found[2]) << 10
    return 0, 0


def _share(pid: int) -> int:
    import psutil

    try:
        process = psutil.Process(pid)
        return int(process.memory_full_info().pss if HAS_PROC else process.memory_info().rss)
    except psutil.Error:
        return 0


def _share_of_files(pid: int) -> int:
    import psutil

    try:
        maps = psutil.Process(pid).memory_maps()
    except psutil.Error:
        return 0
    return sum(each.pss for each in maps if each.path.startswith(_IN_MEMORY))
