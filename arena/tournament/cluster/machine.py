"""How many cores Dask workers have, when several of them may be on one machine."""

import os
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from arena.tournament.local import available_cores


@dataclass(frozen=True)
class Share:
    """What one process may use of its machine. A container or a Slurm job has only a part."""

    machine: str
    host: str  # containers on one machine differ in this
    cpus: frozenset[int]
    cores: int  # fewer than `cpus` under a quota


def own_share() -> Share:
    machine = host = socket.gethostname()
    with suppress(OSError):
        machine = Path("/proc/sys/kernel/random/boot_id").read_text()
    affinity = getattr(os, "sched_getaffinity", None)
    cpus = affinity(0) if affinity else range(os.cpu_count() or 1)
    return Share(machine, host, frozenset(cpus), available_cores())


def cores_of(shares: Iterable[Share]) -> int:
    """The cores that these shares of one machine have between them."""
    distinct = set(shares)
    cpus = {cpu for share in distinct for cpu in share.cpus}
    return min(len(cpus), sum(share.cores for share in distinct))
