import marshal
import platform
import re
import subprocess
import sys

import pytest

KERNEL = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
SERVE_AFTER_THE_END = """
import os, socket
from arena.players.process import observer, supervisor
supervisor.observer = observer  # which it imports only as a script
near, far = socket.socketpair()
if not os.fork():
    supervisor.hand_over_listener(far)
    os._exit(0)
far.close()
os.wait()
observer.FileObserver(0).serve(*socket.recv_fds(near, 1, 1)[1])
"""


@pytest.mark.skipif(sys.platform != "linux" or KERNEL < (6, 11), reason="its thread just sleeps")
def test_it_does_not_spin_once_the_bot_has_ended(tmp_path):
    (journal := tmp_path / "journal").write_bytes(marshal.dumps(((), (), ())))
    with journal.open("rb") as scope:
        command = [sys.executable, "-c", SERVE_AFTER_THE_END]
        subprocess.run(command, stdin=scope, check=True, timeout=20)
