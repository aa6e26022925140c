"""What a reader should know before trusting a report, as sentences."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence

import pandas as pd

from arena.stats.sources import Source

MANY_REPEATS = 0.1  # of a board's matches


def about_sources(sources: Sequence[Source]) -> Iterator[str]:
    for source in sources:
        where = f" in {source.folder}" if len(sources) > 1 else ""
        for name, why in source.skipped.items():
            yield f"{name} was skipped{where}: it {why}"
        for name in source.edited:
            yield f"{name} was edited during a run{where}, so its matches may be of two versions"
        for name, prints in source.fingerprints.items():
            if len(prints) > 1:
                yield f"{name} played as {len(prints)} versions{where}, and its rating mixes them"
    if len(sources) > 1:
        yield from _about_merging(sources)


def about_repeats(matches: pd.DataFrame, tested: bool) -> Iterator[str]:
    """`tested` says that an SPRT has counted these matches."""
    boards = matches.groupby("board", observed=True)["repeat"].agg(["sum", "size"])
    many = boards[boards["sum"] > MANY_REPEATS * boards["size"]]
    if len(many):
        counts = ", ".join(f"{r:,} of {n:,} on {label}" for label, r, n in many.itertuples())
        yield (
            f"many matches repeat an earlier one move for move ({counts}). Repeats score points "
            "but tell nothing new about strength. For more variety set `openings: auto`, or a "
            "larger number of random opening moves"
        )
        if tested:
            yield "the SPRT counts every pair, so with these repeats its verdict cannot be trusted"


def about_names(bots: Sequence[str]) -> Iterator[str]:
    spellings = Counter(unicodedata.normalize("NFC", bot).strip() for bot in bots)
    if alike := [name for name, count in spellings.items() if count > 1]:
        yield f"rated apart, as their names differ in spaces or in encoding: {_few(alike)}"


def about_idlers(standings: pd.DataFrame, time: pd.DataFrame) -> Iterator[str]:
    """Both frames are in rank order."""
    idle = (time["moves"] == 0) & (standings["forfeits"] > 0) & (standings["points"] > 0)
    if bots := ", ".join(standings["bot"][idle]):
        yield f"these never made a move, and owe their points to byes and forfeits: {bots}"


def about_groups(standings: pd.DataFrame) -> Iterator[str]:
    if (groups := standings["group"].to_numpy().max(initial=0)) > 1:
        yield (
            f"the bots fall into {groups} groups that never met, even through other bots; "
            "ratings compare only within a group"
        )


def _about_merging(sources: Sequence[Source]) -> Iterator[str]:
    holders: dict[str, list[Source]] = {}
    for source in sources:
        for name in source.bots.values():
            holders.setdefault(name, []).append(source)
    shared = {name: found for name, found in holders.items() if len(found) > 1}
    unchecked = [n for n, found in shared.items() if any(n not in s.fingerprints for s in found)]
    if unchecked:
        yield f"taken to be the same in every folder, for want of fingerprints: {_few(unchecked)}"
    retimed = [n for n, found in shared.items() if len({_time(s, n) for s in found} - {None}) > 1]
    if retimed:
        yield f"rated as one bot, though the folders gave them different times: {_few(retimed)}"
    ratings = [source.settings.get("rating") or {} for source in sources]
    if any(rating != ratings[0] for rating in ratings):
        yield f"the folders' `rating` settings differ; those of {sources[0].folder} are used"


def _time(source: Source, bot: str) -> object:
    return source.settings.get("bots", {}).get(bot, {}).get("time")


def _few(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
