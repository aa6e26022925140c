"""Pairing a Swiss round, as a matching of least cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import rustworkx

NEAREST = 24  # new opponents tried for each bot; all of them, if that is not enough


@dataclass(frozen=True)
class Standing:
    bot: int
    points: float
    byes: int
    met: Mapping[int, int]  # how often it was paired with each opponent


def pair_round(ranked: Sequence[Standing]) -> tuple[list[tuple[int, int]], int | None]:
    """The pairings from the top down, and who has the bye. `ranked` is best first.

    Only a bot with the fewest byes can have one. Then, in order of weight: the fewest
    rematches, the lowest-ranked bye, the least squared differences of points, the nearest ranks.
    """
    size = len(ranked)
    matching = _match(ranked, NEAREST) if size > NEAREST else []
    if 2 * len(matching) < size:
        matching = _match(ranked, None)
    pairings = [(ranked[a].bot, ranked[b].bot) for a, b in matching if b < size]
    return pairings, next((ranked[a].bot for a, b in matching if b == size), None)


def _match(ranked: Sequence[Standing], nearest: int | None) -> list[tuple[int, int]]:
    """Pairs of ranks, in which the rank after the last stands for the bye."""
    size = len(ranked)
    widest = round(2 * (ranked[0].points - ranked[-1].points))
    # Each weight is more than all the lesser costs of a round can add up to.
    gap_weight = size * size
    bye_weight = gap_weight * (size * widest**2 + 1)
    rematch_weight = bye_weight * (size + 1)

    costs = {}
    for a, one in enumerate(ranked):
        below = (b for b in range(a + 1, size) if not nearest or ranked[b].bot not in one.met)
        for b in islice(below, nearest):
            gap = round(2 * (one.points - ranked[b].points))
            rematches = one.met.get(ranked[b].bot, 0)
            costs[a, b] = rematches * rematch_weight + gap**2 * gap_weight + b - a
    if size % 2:
        fewest = min(standing.byes for standing in ranked)
        costs |= {
            (a, size): (size - a) * bye_weight for a in range(size) if ranked[a].byes == fewest
        }

    ceiling = max(costs.values(), default=0) + 1
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(size + size % 2))
    graph.add_edges_from([(a, b, ceiling - cost) for (a, b), cost in costs.items()])
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(edge), max(edge)) for edge in matching)
