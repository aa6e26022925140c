"""Seeing what a bot's processes open and execute, in any language. The supervisor runs this.

A seccomp filter makes each such system call wait until a thread here has noted it. The call then
goes on unchanged: this observes, and is no barrier. Like the supervisor, it imports little.

The journal begins with the scope, as `marshal` writes it. Each entry after that is a letter, a
stamp, a space, a path and a zero byte.
"""

# ruff: noqa: PTH115, PTH116
import marshal
import os
import select
import sys
from stat import S_ISDIR, S_ISREG

READ, LOOK, WRITE, BLIND = "r", "l", "w", "!"
ABSENT, FOLDER, SPECIAL = "", "folder", "special"  # the stamps of what is no regular file
MAX_ENTRIES = 100_000  # after so many, only the files that are read are still noted
# Wherever these are, they hold installed libraries.
LIBRARIES = (b"/site-packages/", b"/dist-packages/", b"/lib/python3.", b".egg-info/")

_OPEN, _OPEN2 = "open", "open2"
# Each call's number on x86-64 and on ARM64, what it does, and which arguments are its paths.
# A path is the index of its folder's descriptor, if it has one, and then its own.
_Paths = list[tuple[int | None, int]]
_CALLS: list[tuple[int, int | None, str, _Paths]] = [
    (2, None, _OPEN, [(None, 0)]),  # open
    (257, 56, _OPEN, [(0, 1)]),  # openat
    (437, 437, _OPEN2, [(0, 1)]),  # openat2
    (59, 221, READ, [(None, 0)]),  # execve
    (322, 281, READ, [(0, 1)]),  # execveat
    (4, None, LOOK, [(None, 0)]),  # stat
    (6, None, LOOK, [(None, 0)]),  # lstat
    (262, 79, LOOK, [(0, 1)]),  # newfstatat
    (332, 291, LOOK, [(0, 1)]),  # statx
    (21, None, LOOK, [(None, 0)]),  # access
    (269, 48, LOOK, [(0, 1)]),  # faccessat
    (439, 439, LOOK, [(0, 1)]),  # faccessat2
    (85, None, WRITE, [(None, 0)]),  # creat
    (76, 45, WRITE, [(None, 0)]),  # truncate
    (87, None, WRITE, [(None, 0)]),  # unlink
    (263, 35, WRITE, [(0, 1)]),  # unlinkat
    (82, None, WRITE, [(None, 0), (None, 1)]),  # rename
    (264, 38, WRITE, [(0, 1), (2, 3)]),  # renameat
    (316, 276, WRITE, [(0, 1), (2, 3)]),  # renameat2
    (86, None, WRITE, [(None, 1)]),  # link
    (265, 37, WRITE, [(2, 3)]),  # linkat
]
# For each processor: its column above, its name in a filter, and the number of `seccomp`.
_MACHINES = {"x86_64": (0, 0xC000003E, 317), "aarch64": (1, 0xC00000B7, 277)}
# The calls that may ask about a descriptor and no path, each with the argument that says so.
_OF_DESCRIPTORS = [(262, 79, 3), (332, 291, 2)]
_OPENS_OF_32_BITS = (5, 295, 322)
_IO_URING_SETUP = 425
_AT_FDCWD, _AT_EMPTY_PATH = 2**32 - 100, 0x1000
_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_GO_ON = bytes(12) + (1).to_bytes(4, sys.byteorder)


def stamp_of(path: str | bytes) -> str:
    """It changes with any change to a file, also one that is undone."""
    try:
        status = os.stat(path)
    except OSError:
        return ABSENT
    if S_ISREG(status.st_mode):
        return f"{status.st_size}:{status.st_ino}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    return FOLDER if S_ISDIR(status.st_mode) else SPECIAL


def install_filter() -> int | None:
    """On this process and all that it starts. Gives the listener, unless the kernel refuses."""
    system = os.uname()
    if sys.platform != "linux" or system.machine not in _MACHINES:
        return None
    if [int(part) for part in system.release.replace("-", ".").split(".")[:2]] < [5, 5]:
        return None  # it could stop a call, but not let it go on
    from ctypes import CDLL, addressof, c_ulong, create_string_buffer
    from struct import pack

    steps = b"".join(pack("HBBI", *step) for step in _filter())
    code, libc = create_string_buffer(steps), CDLL(None)
    program = pack("HP", len(steps) // 8, addressof(code))
    libc.prctl(38, *map(c_ulong, (1, 0, 0, 0)))  # no new privileges, which a filter requires
    # With a listener; and, from Linux 5.19, with a wait that a bot's own timers do not break off.
    for flags in (8 | 32, 8):
        call = map(c_ulong, (_MACHINES[system.machine][2], 1, flags))
        if (listener := int(libc.syscall(*call, program))) >= 0:
            return listener
    return None


def _filter() -> list[tuple[int, int, int, int]]:
    """In classic BPF: an operation, the steps to skip if it holds and if not, and a value."""
    column, architecture, _ = _MACHINES[os.uname().machine]
    load, equals, has, give = 0x20, 0x15, 0x45, 0x06
    allow, notify = (give, 0, 0, 0x7FFF0000), (give, 0, 0, 0x7FC00000)
    foreign = [step for n in _OPENS_OF_32_BITS for step in ((equals, 0, 1, n), notify)]
    steps = [(load, 0, 0, 4), (equals, len(foreign) + 2, 0, architecture)]
    steps += [(load, 0, 0, 0), *foreign, allow, (load, 0, 0, 0)]
    # A ring opens files with no system call. Told that there is none, programs use the calls.
    steps += [(equals, 0, 1, _IO_URING_SETUP), (give, 0, 0, 0x50000 | 38)]
    for *numbers, flags in _OF_DESCRIPTORS:
        steps += [(equals, 0, 4, numbers[column]), (load, 0, 0, 16 + 8 * flags)]
        steps += [(has, 0, 1, _AT_EMPTY_PATH), allow, notify]
    for call in _CALLS:
        if (number := call[:2][column]) is not None:
            steps += [(equals, 0, 1, number), notify]
    return [*steps, allow]


class FileObserver:
    """It notes the paths that are `within` its scope, less those to `skip` but for any to `keep`.

    All of these end in a slash.
    """

    def __init__(self, journal: int) -> None:
        self._journal = journal
        scope = marshal.loads(os.pread(journal, 1 << 24, 0))
        self._within, self._skip, self._keep = scope
        self._noted: set[tuple[str, bytes]] = set()
        self._stamps: dict[bytes, str] = {}  # of the files that were read
        self._process, self._memory = 0, -1  # the last to call, and a descriptor of its memory

    def go_blind(self) -> None:
        self._note(BLIND, b"")

    def serve(self, listener: int) -> None:
        """Until all the bot's processes have ended, so give it a thread."""
        from fcntl import ioctl
        from struct import Struct

        column, native, _ = _MACHINES[os.uname().machine]
        calls = {call[:2][column]: call[2:] for call in _CALLS}
        (hang_up := select.poll()).register(listener)
        unpack, blank = Struct("QIIiIQ6Q").unpack, bytes(80)
        try:  # noqa: SIM105 (an import would cost more)
            ioctl(listener, _SET_FLAGS, 1)  # from Linux 6.6: wake the caller on this same core
        except OSError:
            pass
        while True:
            try:
                notice = ioctl(listener, _RECEIVE, blank)
            except OSError:  # the caller was interrupted or killed
                # From Linux 6.11 it fails at once when no caller is left, and spinning here
                # would keep the supervisor's other thread from its end.
                if any(events & select.POLLHUP for _, events in hang_up.poll(0)):
                    return
                continue
            _, process, _, number, architecture, _, *arguments = unpack(notice)
            seen = False
            try:
                seen = architecture == native and self._see(process, *calls[number], arguments)
            except (FileNotFoundError, ProcessLookupError):  # the call fails too, or its caller
                seen = True
            except Exception:  # whatever goes wrong here, the bot must not be left waiting
                pass
            try:
                if not seen:
                    self.go_blind()
                ioctl(listener, _SEND, notice[:8] + _GO_ON)
            except OSError:
                continue

    def _see(self, process: int, deed: str, paths: _Paths, arguments: list[int]) -> bool:
        for start, index in paths:
            path = self._text(process, arguments[index])
            if not path.startswith(b"/"):
                fd = _AT_FDCWD if start is None else arguments[start] & 0xFFFFFFFF
                link = b"cwd" if fd == _AT_FDCWD else b"fd/%d" % fd
                path = os.readlink(b"/proc/%d/%b" % (process, link)) + b"/" + path
            elif path.startswith(self._skip) and not self._keep and b"/.." not in path:
                continue  # nearly every call ends here
            if path := self._in_scope(path):
                for each in self._deeds(deed, arguments[index + 1]):
                    self._note(each, path)
        if deed == READ:
            self._process = 0  # it is about to have other memory
        return True

    def _deeds(self, deed: str, flags: int) -> str:
        if deed not in (_OPEN, _OPEN2):
            return deed
        if deed == _OPEN2:
            flags = int.from_bytes(os.pread(self._memory, 8, flags), sys.byteorder)
        if flags & os.O_PATH:
            return LOOK
        if flags & (os.O_WRONLY | os.O_TRUNC):
            return WRITE
        return WRITE + READ if flags & (os.O_RDWR | os.O_CREAT) else READ

    def _text(self, process: int, address: int) -> bytes:
        if process != self._process:
            memory = os.open(b"/proc/%d/mem" % process, os.O_RDONLY)
            if self._memory >= 0:
                os.close(self._memory)
            self._process, self._memory = process, memory
        try:
            text, end, _ = os.pread(self._memory, 256, address).partition(b"\0")
            return text if end else os.pread(self._memory, 4096, address).partition(b"\0")[0]
        except (OSError, OverflowError):
            raise FileNotFoundError from None

    def _in_scope(self, path: bytes) -> bytes:
        """The path in its plain form, with its links kept; or nothing."""
        above, up, below = path.rpartition(b"/../")
        path = os.path.normpath(os.path.realpath(above + up) + b"/" + below if up else path)
        path = b"/" + path.lstrip(b"/")
        folder, cached, name = path.partition(b"/__pycache__")
        if cached:  # Python opens this in place of the source, which is what its author edits
            if not name.endswith(b".pyc"):
                return b""
            path = folder + name.partition(b".")[0] + b".py"
        whole = path + b"/"
        if whole.startswith(self._keep):
            return path
        skipped = whole.startswith(self._skip) or any(part in whole for part in LIBRARIES)
        return path if whole.startswith(self._within) and not skipped else b""

    def _note(self, deed: str, path: bytes) -> None:
        """Once; but a file that is read again, and has changed, is noted again."""
        known = (deed, path) in self._noted
        if known and (deed != READ or (WRITE, path) in self._noted):
            return
        stamp = stamp_of(path)
        if deed == READ and stamp not in (ABSENT, FOLDER):
            if self._stamps.get(path) == stamp:
                return
            self._stamps[path] = stamp
        elif deed == READ and path in self._stamps:
            del self._stamps[path]
        elif known or (len(self._noted) >= MAX_ENTRIES and deed != BLIND):
            return
        self._noted.add((deed, path))
        os.write(self._journal, f"{deed}{stamp} ".encode() + path + b"\0")
