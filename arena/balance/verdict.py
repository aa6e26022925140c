"""A balance study in sentences."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import ceil, floor, inf, isnan

from arena.balance.findings import Findings, FirstMoveResult
from arena.balance.settings import Study
from arena.stats.fairness import Interval
from arena.wording import counted, few, percent

SMALL = 0.05  # an advantage, in score
TOO_WIDE = 0.4  # of an interval
_SOLVED = {1: "Black wins", 0.5: "it is a draw", 0: "White wins"}
_SIDES = {1: "Black", -1: "White"}


def verdict(study: Study, findings: Sequence[Findings]) -> Iterator[str]:
    """A paragraph for each question on each board."""
    for found in findings:
        where = f"{found.board}: " if len(findings) > 1 else ""
        paragraphs = (_fairness(study, found), _swap(found), _first_moves(found), _skill(found))
        yield from (where + text for each in paragraphs if (text := " ".join(each)))
    if len(findings) > 1:
        yield _comparison(findings)
    start = "The solution aside, this" if any(found.solved for found in findings) else "This"
    yield f"{start} is the game as these bots play it. Stronger play may find otherwise."


def span(interval: Interval) -> str:
    """Rounded outwards, so that it claims no more than it holds."""
    if interval.exact:
        return "exact"
    return f"{floor(100 * interval.low + 1e-9)}% to {ceil(100 * interval.high - 1e-9)}%"


def named(first: FirstMoveResult) -> str:
    more = len(first.moves) - 1
    return first.moves[0] + (f" (+{more} alike)" if more else "")


def figure(interval: Interval) -> str:
    return f"{percent(interval.value)} ({span(interval)})"


def _fairness(study: Study, found: Findings) -> Iterator[str]:
    top, first = found.top, found.levels[0].own.score
    if found.solved:
        yield f"The game is small enough to solve: with best play {_SOLVED[found.black.value]}."
        return
    if study.random_moves:
        yield (
            f"{found.levels[-1].level.name} always plays the same match, so its self-play begins "
            f"with {study.random_moves} random moves. They can make or hide an advantage, so "
            f"fairness and the first moves are judged by {top.level.name}."
        )
    yield from _advantage(found)
    if found.black.apart_from(first):
        yield f"That depends on skill: in random play Black scores {figure(first)}."


def _advantage(found: Findings) -> Iterator[str]:
    own, name, score = found.top.own, found.top.level.name, found.black
    if not own.distinct:
        yield f"Nothing is known of play by {name}, since it finished no distinct match."
        return
    if not isnan(found.top.swaps):
        yield f"Left to itself, {name} swaps in {percent(found.top.swaps)} of its matches."
        name += ", given that use of the swap"
    said = f"at the level of {name}: Black scores {figure(score)}."
    if score.side:
        yield f"{_SIDES[score.side]} has the advantage {said}"
    elif score.high - score.low > TOO_WIDE:
        yield f"There are too few distinct matches to tell who has the advantage {said}"
    else:
        yield f"No advantage is shown {said}"
        most = max(score.high - 0.5, 0.5 - score.low)
        points = counted(ceil(100 * most), "point")
        if most <= SMALL:
            yield f"Any that there is lies within {points} of even."
        else:
            yield f"One of up to {points} is not ruled out; more --matches would narrow that."
    if 2 * own.distinct < own.matches:
        yield f"Its {own.matches:,} matches hold only {counted(own.distinct, 'different one')}."
    if own.draws:
        yield f"It drew {percent(own.draws)} of its matches."


def _skill(found: Findings) -> Iterator[str]:
    # A step whose matches were all forfeited has no Elo, and says nothing.
    sides = {each.level.name: each.step.side for each in found.levels if each.step and each.elo}
    better, unclear, worse = ([n for n in sides if sides[n] == side] for side in (1, 0, -1))
    if worse:
        yield f"Weaker than the level below: {few(worse)}."
    if pooled := len(better) + len(unclear):
        counts = better or found.skill.side > 0
        lead = "Skill counts" if counts else "These matches do not show that skill counts"
        steps = counted(pooled, "other step" if worse else "step")
        yield f"{lead}: over {steps}, the higher level scores {figure(found.skill)}."
    if better and unclear:
        yield f"Step by step, the gain is clear for {few(better)}."
    least = sum(each.elo.low if each.elo else -inf for each in found.levels[1:])
    if better and least >= 10:
        yield f"The steps add up to at least {10 * floor(least / 10):,} Elo."


def _first_moves(found: Findings) -> Iterator[str]:
    moves, swap = found.first_moves, found.start.swap
    if len(moves) < 2 and not swap:
        return
    sides = [{True: 1, False: -1, None: 0}[m.swap_it] if swap else m.black.side for m in moves]
    black, white = (
        [named(each) for each, own in zip(moves, sides, strict=True) if own == side]
        for side in (1, -1)
    )
    unclear = [named(each) for each in moves if each.swap_it is None]
    white.reverse()
    leads = ("First moves that favour Black:", "First moves that favour White:")
    if swap:
        leads = ("White should swap", "White gains nothing by swapping")
    for lead, names in zip(leads, (black, white), strict=True):
        if names:
            yield f"{lead} {few(names, 6)}."
    if not black and not white:
        yield f"No first move {'is shown to favour' if unclear else 'favours'} either side."
    elif unclear:
        yield f"The matches cannot tell for {few(unclear, 4)}."


def _swap(found: Findings) -> Iterator[str]:
    if not found.start.swap or isnan((best := found.first_moves[0]).black.value):
        return
    if all(each.black.high <= 0.5 + SMALL for each in found.first_moves):
        yield "The swap is hardly needed:"
    elif any(each.black.side > 0 for each in found.first_moves):
        yield "The swap is needed:"
    else:
        yield "These matches do not show whether the swap is needed:"
    if best.black.exact:
        yield f"without it, {_SOLVED[best.black.value]} after {named(best)}, the best first move."
    else:
        yield (
            f"without it, Black's best result from a forced first move is {figure(best.black)}, "
            f"after {named(best)}, at the level of {found.top.level.name}."
        )
    if not found.solved:
        yield (
            f"The one that looks most even is {named(found.most_even)}, which leaves Black "
            f"{figure(found.with_swap)} if White takes the better side."
        )


def _comparison(findings: Sequence[Findings]) -> str:
    scores = {found.board: found.black for found in findings if not isnan(found.black.value)}
    ranked = sorted(scores, key=lambda board: -scores[board].value)
    differences = [
        f"on {high} than on {low}"
        for high, low in combinations(ranked, 2)
        if scores[high].exact == scores[low].exact and scores[high].apart_from(scores[low])
    ]
    if not differences:
        return "No difference in Black's score is shown between the boards."
    return f"Black does better {few(differences, 6, '; ')}."
