"""The parent of a bot's process: `python -I -S keeper.py LIFELINE COMMAND...`.

It outlives whatever kills arena. When the bot exits or the lifeline socket closes, it kills
every process that the bot started. It reports the bot's exit code on the lifeline.

It is run as a script and imports little, since it delays the start of every bot.
"""

# ruff: noqa: PTH208
import os
import select
import signal
import sys

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36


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


def launch(command: list[str]) -> int:
    if pid := os.fork():
        return pid
    try:
        os.setsid()
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored, signal.SIG_DFL)
        os.execv(command[0], command)
    except OSError as error:
        os.write(2, os.fsencode(f"cannot run {command[0]}: {error.strerror}\n"))
    finally:
        os._exit(127)


def wait(bot: int, lifeline: int, wakeup: int) -> int | None:
    """The bot's exit code, or None if arena has let go first."""
    events = select.poll()
    events.register(lifeline, select.POLLIN)
    events.register(wakeup, select.POLLIN)
    while all(ready != lifeline for ready, _ in events.poll()):
        if set(os.read(wakeup, 4096)) != {signal.SIGCHLD}:
            break
        while (reaped := os.waitpid(-1, os.WNOHANG))[0]:
            if reaped[0] == bot:
                return os.waitstatus_to_exitcode(reaped[1])
    return None


def kill_all(bot: int) -> None:
    """A descendant that left the bot's group becomes our child once its parent is dead."""
    targets = [-bot]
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


def main(lifeline: int, command: list[str]) -> None:
    os.set_inheritable(lifeline, False)
    prctl(PR_SET_CHILD_SUBREAPER, 1)
    wakeup, alarm = os.pipe()
    os.set_blocking(alarm, False)
    signal.set_wakeup_fd(alarm, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    bot = launch(command)
    try:
        os.closerange(0, 3)
        code = wait(bot, lifeline, wakeup)
        if code is not None:
            os.write(lifeline, str(code).encode())
    finally:
        kill_all(bot)
        os._exit(0)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
