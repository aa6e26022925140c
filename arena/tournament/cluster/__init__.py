"""Playing on a Dask cluster. docs/cluster.md is the manual.

In the runner, `pool` deals out batches to the Dask workers that `member` has checked, and `link`
talks to the scheduler. On each Dask worker, a `station` hands them to arena's own workers.
"""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from importlib.util import find_spec

from arena.errors import ArenaError, InputError, quoted
from arena.tournament.config import Config
from arena.tournament.local import available_cores
from arena.tournament.loop import Observer
from arena.tournament.pool import Pool

LOCAL = "local"
_ADDRESS = re.compile(r"((tcp|tls)://)?([\w.-]+|\[[\w:.%]+\]):(?P<port>[0-9]{1,5})/?")


@contextmanager
def cluster_pool(
    address: str, config: Config, workers: int | None, observer: Observer
) -> Iterator[Pool]:
    """`workers` is the most matches to play at once, on the whole cluster."""
    from arena.tournament.cluster.link import Link
    from arena.tournament.cluster.loopback import loopback_cluster
    from arena.tournament.cluster.pool import ClusterPool

    with ExitStack() as stack:
        if address == LOCAL:
            address = stack.enter_context(loopback_cluster(workers or available_cores()))
        link = stack.enter_context(closing(Link(address.rstrip("/"))))
        yield stack.enter_context(closing(ClusterPool(link, config, workers, observer)))


def check_cluster(address: str) -> None:
    """Refuse what cannot work, without connecting."""
    found = _ADDRESS.fullmatch(address)
    if address != LOCAL and not (found and 0 < int(found["port"]) < 2**16):
        raise InputError(
            f"--cluster takes tcp://HOST:PORT, tls://HOST:PORT or {LOCAL}, not {quoted(address)}"
        )
    if find_spec("distributed") is None:
        raise ArenaError("--cluster needs Dask: pip install 'hexarena[cluster]'")
