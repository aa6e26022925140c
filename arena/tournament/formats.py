"""Who meets whom in a round of round-robin or of a gauntlet."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def round_robin(bots: Sequence[T]) -> Iterator[tuple[T, T]]:
    """Every two bots once, the earlier first, by the circle method: all progress evenly."""
    circle = len(bots) - 1 + len(bots) % 2
    for step in range(circle):
        if circle < len(bots):
            yield bots[step], bots[-1]
        for distance in range(1, circle // 2 + 1):
            first, second = sorted([(step - distance) % circle, (step + distance) % circle])
            yield bots[first], bots[second]


def gauntlet(bots: Sequence[T]) -> Iterator[tuple[T, T]]:
    return ((bots[0], rival) for rival in bots[1:])
