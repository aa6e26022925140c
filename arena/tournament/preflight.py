"""Starting every bot once before the first match, and what becomes of those that fail."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from arena.errors import ArenaError, InputError
from arena.match.trial import Trial
from arena.tournament.config import Config
from arena.tournament.local import LocalPool
from arena.tournament.pool import Feed, Lost


def find_broken(config: Config, pool: LocalPool) -> dict[str, tuple[str, str]]:
    """For each bot that cannot start, in order of entry: its place in the file, and why."""
    trials = [
        Trial(number, side.entrant, config.boards, config.limits)
        for number, side in enumerate(config.sides)
    ]
    feed = Feed([trial] for trial in trials)
    verdicts = {}
    for outcomes in pool.play(feed.take):
        for outcome in outcomes:
            if not isinstance(outcome, Lost):
                feed.done(outcome.id)
                verdicts[outcome.id] = outcome
            elif not feed.lose(outcome):
                name = config.names[outcome.id]
                raise ArenaError(f"arena failed while starting {name}: {outcome.reason}")
    broken = {}
    for number, name in enumerate(config.names):
        if (verdict := verdicts[number]).problem:
            place = config.document.where("bots", config.entries[name], "params", verdict.param)
            entry = config.document.where("bots", config.entries[name])
            broken[name] = (place if verdict.param else entry, verdict.problem)
    return broken


def refusal(broken: Mapping[str, tuple[str, str]], advice: str = "") -> InputError:
    count = f"{len(broken)} bots" if len(broken) > 1 else "a bot"
    lines = [f"  {place}: {name} {problem}" for name, (place, problem) in broken.items()]
    return InputError(
        "\n".join([f"nothing was played: {count} cannot start", *lines, advice]).strip()
    )


def without(config: Config, names: Collection[str]) -> Config:
    sides = tuple(side for side in config.sides if side.entrant.name not in names)
    if len(sides) < 2:
        raise InputError("fewer than two bots can start, so there is nothing to play")
    if config.format == "gauntlet" and sides[0] is not config.sides[0]:
        raise InputError(f"the gauntlet cannot be run without its first bot, {config.names[0]}")
    return replace(config, sides=sides)


def forfeiting(config: Config, problems: Mapping[str, str], before: Mapping[str, Any]) -> Config:
    """These bots are in the stored schedule already, so they stay and lose what is left."""
    sides = []
    for side in config.sides:
        if (name := side.entrant.name) in problems:
            problem = side.entrant.problem or f"it {problems[name]}"
            played_as = before["bots"][name]["fingerprint"]
            side = replace(
                side, entrant=replace(side.entrant, problem=problem, fingerprint=played_as)
            )
        sides.append(side)
    return replace(config, sides=tuple(sides))
