"""What a reader should know before trusting a report: warnings, and remarks on single bots."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from arena.games.source import trusted_source
from arena.report.project import changed_since
from arena.report.sources import FolderFacts, aliases_in
from arena.store.reader import open_store
from arena.wording import counted, few

MANY_REPEATS = 0.1  # of a board's matches
UNPLAYED = "changed; its new code has not played"


def about_sources(sources: Sequence[FolderFacts]) -> Iterator[str]:
    for source in sources:
        where = f" in {source.folder}" if len(sources) > 1 else ""
        for name, why in source.skipped.items():
            yield f"{name} was skipped{where}: it {why}"
        for again, state in ((True, "played again"), (False, "not played again yet")):
            if ids := [match for match, done in source.set_aside.items() if done == again]:
                yield f"{counted(len(ids), 'match')} set aside and {state}{where}: {few(ids, 20)}"
        if crowded := source.oversubscribed:
            yield (
                f"{crowded['workers']} workers shared {counted(crowded['cores'], 'core')}{where}, "
                "so bots got less done within their clocks, and a timeout may not be their fault"
            )
        for game in source.settings.get("changed_rules", ()):
            yield f"the rules of {game} were changed{where}, so its matches are of two versions"
        files = {board.game: board.rules for board in source.boards.values() if board.rules}
        for game in (game for game, rules in files.items() if not trusted_source(rules, game)):
            yield (
                f"no match of {game} is shown{where}, since its rules are code that you have not "
                "run or trusted; see `arena trust --help`"
            )
    by_clock: dict[str, list[str]] = {}
    for name, clock in {n: c for source in sources for n, c in source.clocks.items() if c}.items():
        by_clock.setdefault(clock, []).append(name)
    if len(by_clock) > 1:
        odds = few(
            [f"{clock} for {few(names, 3)}" for clock, names in by_clock.items()], joint="; "
        )
        yield f"time odds: the results are of bots with different clocks ({odds})"
    if len(sources) > 1:
        yield from _about_merging(sources)


def about_repeats(matches: pd.DataFrame) -> Iterator[str]:
    repeats = matches["repeat"] & ~matches["mirror"]
    boards = repeats.groupby(matches["board"], observed=True).agg(["sum", "size"])
    many = boards[boards["sum"] > MANY_REPEATS * boards["size"]]
    if len(many):
        counts = ", ".join(f"{r:,} of {n:,} on {label}" for label, r, n in many.itertuples())
        yield (
            f"many matches repeat an earlier one ({counts}), and are rated once. For more "
            "variety set `openings: auto`; to judge a game, run `arena balance GAME`"
        )


def about_mirrors(matches: pd.DataFrame, sources: Sequence[FolderFacts]) -> Iterator[str]:
    if (mirrors := int(matches["mirror"].sum())) > MANY_REPEATS * len(matches):
        names = few([" and ".join(names[:3]) for names in aliases_in(sources)], joint="; ")
        yield (
            f"one program plays under several names ({names}), and makes the same moves under "
            f"each, so {counted(mirrors, 'match')} of {len(matches):,} are not distinct. "
            "Openings cannot mend that, as both matches of a pair share one. For self-play give "
            "the bot random numbers, as `champion(temperature=1)` has, or run `arena balance GAME`"
        )


def about_forfeits(left_out: int) -> Iterator[str]:
    if left_out:
        forfeits = counted(left_out, "forfeited match")
        yield f"the ratings leave out {forfeits} (`forfeits: false`); the points count them"


def about_names(bots: Sequence[str]) -> Iterator[str]:
    spellings = Counter(unicodedata.normalize("NFC", bot).strip() for bot in bots)
    if alike := [name for name, count in spellings.items() if count > 1]:
        yield f"rated apart, as their names differ in spaces or in encoding: {few(alike)}"


def about_idlers(standings: pd.DataFrame, time: pd.DataFrame) -> Iterator[str]:
    """Both frames are in rank order."""
    idle = (time["moves"] == 0) & (standings["forfeits"] > 0) & (standings["points"] > 0)
    if bots := ", ".join(standings["bot"][idle]):
        yield f"these never made a move, and owe their points to byes and forfeits: {bots}"
    failing = (standings["forfeits"] == standings["matches"]) & (standings["forfeits"] > 0)
    if bots := ", ".join(standings["bot"][failing & (standings["points"] > 0) & ~idle]):
        yield f"these forfeited every match, and owe their points to byes: {bots}"


def _about_merging(sources: Sequence[FolderFacts]) -> Iterator[str]:
    holders: dict[str, list[FolderFacts]] = {}
    for source in sources:
        for name in source.bots.values():
            holders.setdefault(name, []).append(source)
    shared = {name: found for name, found in holders.items() if len(found) > 1}
    unchecked = [n for n, found in shared.items() if any(n not in s.fingerprints for s in found)]
    if unchecked:
        yield f"taken to be the same in every folder, for want of fingerprints: {few(unchecked)}"
    for names in aliases_in(sources):
        yield f"one program is rated more than once, with the same fingerprint: as {few(names)}"
    ratings = [source.settings.get("rating") or {} for source in sources]
    if any(rating != ratings[0] for rating in ratings):
        yield f"the folders' `rating` settings differ; those of {sources[0].folder} are used"


def remarks_on(sources: Sequence[FolderFacts]) -> dict[str, str]:
    """All that holds of each bot, in a few words. Most bots have none, and are left out."""
    bots = dict.fromkeys(bot for source in sources for bot in source.bots.values())
    return {bot: said for bot in bots if (said := "; ".join(_remarks(bot, sources)))}


def with_remarks(standings: pd.DataFrame, remarks: Mapping[str, str]) -> pd.DataFrame:
    return standings.assign(remarks=[remarks.get(bot, "") for bot in standings["bot"]])


def _remarks(bot: str, sources: Sequence[FolderFacts]) -> Iterator[str]:
    if any(bot in source.settings.get("withdrawn", ()) for source in sources):
        yield "withdrawn"
    played = [source.fingerprints.get(bot, set()) for source in sources]
    # Merged folders hold the same versions, though two releases may fingerprint them differently.
    if (versions := max(map(len, played))) > 1:
        yield f"mixes {versions} versions"
    elif any(bot in source.blurred for source in sources):
        yield "may mix versions"
    entered = {s.settings.get("bots", {}).get(bot, {}).get("fingerprint") for s in sources}
    if versions and entered.difference([None, ""], *played):
        yield UNPLAYED


def with_resubmissions(remarks: Mapping[str, str], folders: Sequence[Path]) -> dict[str, str]:
    """For marks: also of the bots whose files have changed since arena last ran them."""
    found = dict(remarks)
    for folder in folders:
        with open_store(folder) as store:
            for bot in changed_since(store):
                if UNPLAYED not in (said := found.get(bot, "")):
                    found[bot] = "; ".join(filter(None, [said, UNPLAYED]))
    return found
