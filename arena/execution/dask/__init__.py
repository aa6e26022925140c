"""Playing on a Dask cluster. docs/cluster.md is the manual.

In the runner, `pool` deals out batches to the Dask workers that `workers` has checked, and
`connection` talks to the scheduler. On each Dask worker, a `service` hands them to arena's own
workers, with the bots that came as `bundles`.
"""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from importlib.util import find_spec

from arena.errors import ArenaError, InputError, quoted
from arena.execution.dask.bundles import Setup
from arena.execution.local import available_cores
from arena.execution.pool import Observer, Pool
from arena.games.digests import rules_digests

LOCAL = "local"
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\w:.%]+\]):(?P<port>[0-9]{1,5})/?")


@contextmanager
def cluster_pool(
    address: str, setup: Setup, workers: int | None, observer: Observer
) -> Iterator[Pool]:
    """`workers` is the most matches to play at once, on the whole cluster."""
    from arena.execution.dask.connection import Connection
    from arena.execution.dask.loopback import loopback_cluster
    from arena.execution.dask.pool import ClusterPool

    setup = replace(setup, rules=rules_digests(setup.boards))
    with ExitStack() as stack:
        if address == LOCAL:
            address = stack.enter_context(loopback_cluster(workers or available_cores()))
        connection = stack.enter_context(closing(Connection(address.rstrip("/"))))
        yield stack.enter_context(closing(ClusterPool(connection, setup, workers, observer)))


def check_cluster(address: str) -> None:
    """Refuse what cannot work, without connecting."""
    found = _ADDRESS.fullmatch(address)
    if address != LOCAL and not (found and 0 < int(found["port"]) < 2**16):
        raise InputError(
            f"--cluster takes tcp://HOST:PORT, tls://HOST:PORT or {LOCAL}, not {quoted(address)}"
        )
    if find_spec("distributed") is None:
        raise ArenaError("--cluster needs Dask: pip install 'hexarena[cluster]'")
