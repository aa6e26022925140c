"""Which matches of a folder tell the most."""

from collections import Counter
from heapq import nsmallest
from unicodedata import normalize

from arena.games import Color
from arena.match.record import End
from arena.store.reader import Store
from arena.store.selection import Listed, Selection, list_matches


def telling_matches(store: Store, bot: str | None, limit: int) -> list[int]:
    """Ids: `bot`'s losses, then its draws and wins. Within each, those that were played out or
    resigned come before forfeits, and the greatest upsets first."""
    points: Counter[str] = Counter()
    played: Counter[str] = Counter()
    for match in list_matches(store, Selection()):
        played.update((match.black, match.white))
        if match.winner:
            points[match.black if match.winner == Color.BLACK else match.white] += 2
        else:
            points.update((match.black, match.white))

    def order(match: Listed) -> tuple[int, bool, float]:
        winner, loser = match.black, match.white
        if match.winner == Color.WHITE:
            winner, loser = loser, winner
        lost = bot is None or normalize("NFC", loser) == normalize("NFC", bot)
        result = 1 if match.winner is None else 0 if lost else 2
        surprise = points[loser] / played[loser] - points[winner] / played[winner]
        return result, End(match.end).is_forfeit, -surprise

    # A match that ended before a bot had moved has nothing to judge.
    empty = {row[0] for row in store.db.execute("SELECT id FROM matches WHERE length <= opening")}
    matches = (each for each in list_matches(store, Selection(bot=bot)) if each.id not in empty)
    return [match.id for match in nsmallest(limit, matches, key=order)]
