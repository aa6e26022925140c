"""A bot's parent: `python -I -S supervisor.py CONTROL JOURNAL FOLDER COMMAND...`.

It outlives whatever kills arena. When the bot exits or the control socket closes, it kills
every process that the bot started, and removes FOLDER, which holds the bot's temporary files.
It reports the bot's exit code on that socket. Its own is 0, unless it could not launch the bot.
In the file JOURNAL, unless that is -1, a `FileObserver` notes what the bot opens.

It is run as a script and imports little, since it delays the start of every bot.
"""

# ruff: noqa: PTH101, PTH106, PTH114, PTH208
import os
import select
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    import socket

    from arena.players.process import observer
else:  # the usual modules would import `enum`, which takes as long as all the rest
    import _signal as signal
    import _socket as socket

    if __name__ == "__main__":
        sys.path.append(__file__.rpartition("/")[0])
        import observer

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
HAS_PROC = os.access("/proc/thread-self/children", os.R_OK)


def prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def read_proc(path: str) -> bytes:
    """Empty if the process has gone. `open` would double the cost."""
    text = b""
    try:
        fd = os.open(path, os.O_RDONLY)
        try:
            while more := os.read(fd, 4096):
                text += more
        finally:
            os.close(fd)
    except OSError:
        pass
    return text


def children(pid: int, threaded: bool = True) -> list[int]:
    """The children of a process; none if it has gone."""
    try:
        threads = os.listdir(f"/proc/{pid}/task") if threaded else [str(pid)]
    except OSError:
        return []
    found: list[int] = []
    for thread in threads:
        found += map(int, read_proc(f"/proc/{pid}/task/{thread}/children").split())
    return found


def listed_descendants(root: int) -> list[int]:
    """For systems without /proc, which have no subreaper either: ask while the parents live."""
    import subprocess

    try:
        listing = subprocess.check_output(["/bin/ps", "-A", "-o", "pid=", "-o", "ppid="])
    except (OSError, subprocess.SubprocessError):
        return []
    parents = {int(pid): int(parent) for pid, parent in map(bytes.split, listing.splitlines())}
    found = [root]
    for each in found:
        found += [pid for pid, parent in parents.items() if parent == each != pid]
    return found[1:]


def remove_folder(folder: str) -> None:
    """With all that is in it, even what the bot has made read-only."""
    try:
        os.rmdir(folder)
    except FileNotFoundError:
        pass
    except OSError:
        import shutil
        from contextlib import suppress

        with suppress(OSError, RecursionError):
            folders = [folder]
            for each in folders:
                if not os.path.islink(each):
                    os.chmod(each, 0o700)
                    folders += [entry.path for entry in os.scandir(each) if entry.is_dir()]
        with suppress(RecursionError):
            shutil.rmtree(folder, ignore_errors=True)


def launch(command: list[str], journal: int) -> int:
    near, far = socket.socketpair()
    if pid := os.fork():
        far.close()
        if journal >= 0:
            observe(journal, near)
        return pid
    try:
        os.setsid()
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored, signal.SIG_DFL)
        if journal >= 0:
            hand_over_listener(far)
        os.execv(command[0], command)
    except OSError as error:
        cause = error.strerror
        if isinstance(error, FileNotFoundError) and os.access(command[0], os.F_OK):
            cause = "its interpreter is missing; check its #! line, and save it without CRLF"
        os.write(2, os.fsencode(f"cannot run {command[0]}: {cause}\n"))
    finally:
        os._exit(127)


def hand_over_listener(channel: "socket.socket") -> None:
    if (listener := observer.install_filter()) is not None:
        rights = listener.to_bytes(4, sys.byteorder)
        channel.sendmsg([b"."], [(socket.SOL_SOCKET, socket.SCM_RIGHTS, rights)])


def observe(journal: int, channel: "socket.socket") -> None:
    from _thread import start_new_thread

    watcher = observer.FileObserver(journal)
    if rights := channel.recvmsg(1, socket.CMSG_SPACE(4))[1]:
        start_new_thread(watcher.serve, (int.from_bytes(rights[0][2][:4], sys.byteorder),))
    else:
        watcher.go_blind()


def wait(bot: int, control: int, wakeup: int) -> int | None:
    """The bot's exit code, or None if arena has closed `control` first."""
    events = select.poll()
    events.register(control, select.POLLIN)
    events.register(wakeup, select.POLLIN)
    while all(ready != control for ready, _ in events.poll()):
        if set(os.read(wakeup, 4096)) != {signal.SIGCHLD}:
            break
        while (reaped := os.waitpid(-1, os.WNOHANG))[0]:
            if reaped[0] == bot:
                return os.waitstatus_to_exitcode(reaped[1])
    return None


def kill_all(bot: int) -> None:
    """A descendant that left the bot's group becomes our child once its parent is dead."""
    targets = [-bot] if HAS_PROC else [-bot, *listed_descendants(bot)]
    while True:
        for target in [*targets, *children(os.getpid())]:
            try:
                os.kill(target, signal.SIGKILL)
            except OSError:
                continue
        targets = []
        try:
            os.wait()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            return


def main(control: int, journal: int, folder: str, command: list[str]) -> None:
    for fd in {control, journal} - {-1}:
        os.set_inheritable(fd, False)
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    wakeup, alarm = os.pipe()
    os.set_blocking(alarm, False)
    signal.set_wakeup_fd(alarm, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    bot = launch(command, journal)
    try:
        os.closerange(0, 3)
        code = wait(bot, control, wakeup)
        if code is not None:
            os.write(control, str(code).encode())
    finally:
        kill_all(bot)
        remove_folder(folder)
        os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3], sys.argv[4:])
