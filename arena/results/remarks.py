"""What a bot's figures cannot say of themselves. Every view shows it in the bot's own row."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from arena.results.project import changed_since
from arena.results.sources import Source
from arena.store.reader import open_store

UNPLAYED = "changed; its new code has not played"


def remarks_on(sources: Sequence[Source]) -> dict[str, str]:
    """All that holds of each bot, in a few words. Most bots have none, and are left out."""
    bots = dict.fromkeys(bot for source in sources for bot in source.bots.values())
    return {bot: said for bot in bots if (said := "; ".join(_remarks(bot, sources)))}


def with_remarks(standings: pd.DataFrame, remarks: Mapping[str, str]) -> pd.DataFrame:
    return standings.assign(remarks=[remarks.get(bot, "") for bot in standings["bot"]])


def _remarks(bot: str, sources: Sequence[Source]) -> Iterator[str]:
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
