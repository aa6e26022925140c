"""Results folders with chosen winners. The moves differ from match to match, but are not legal."""

from dataclasses import replace
from functools import cache

from arena import Color, load_game
from arena.report.report import build_report
from arena.store import schedule
from arena.store.schedule import Pair
from arena.store.writer import write_store
from tests.samples import fingerprints, random_record, save_results

AWKWARD_NAMES = ["=cmd()", 'a"b,c', "$\\frac$", "Zoë 李", "[red]a|b*", "<img src=x>", "_under"]


@cache
def _template(game, size):
    return random_record(game=load_game(game, size))


def match(black, white, winner="black", game="swarm", size=3, **changes):
    """A record that `league` will number. `winner` is a colour or None."""
    changes = {"moves": (), "winner": winner and Color(winner)} | changes
    changes.setdefault("fingerprint", fingerprints(black, white))
    return replace(_template(game, size), black=black, white=white, **changes)


def score(first, second, wins, losses=0, draws=0, **changes):
    """Matches that end so for `first`, with the colours alternating."""
    results = [("black", "white")] * wins + [("white", "black")] * losses + [(None, None)] * draws
    return [
        match(*(first, second)[:: -1 if n % 2 else 1], result[n % 2], **changes)
        for n, result in enumerate(results)
    ]


def league(folder, matches, **settings):
    records = [
        replace(m, id=n, pair=m.pair and (n + 1) // 2, moves=m.moves or (f"m{n}",))
        for n, m in enumerate(matches, 1)
    ]
    if settings.get("sprt"):
        settings["bots"] = {records[0].black: {}, records[0].white: {}}
    save_results(folder, records, **settings)
    if settings.get("sprt"):  # it goes by the schedule
        with write_store(folder) as store, store.transaction():
            firsts = enumerate(records[::2])
            schedule.add(store, [Pair(1, "swarm-3", r.black, r.white, n) for n, r in firsts])
    return folder


def sprt_of(folder):
    """As the report's JSON has it."""
    return build_report([folder]).summary.fields["duel"]["sprt"]


def everyone_meets(bots, **changes):
    """Earlier bots beat later ones 3 to 1."""
    pairs = [(a, b) for place, a in enumerate(bots) for b in bots[place + 1 :]]
    return [record for a, b in pairs for record in score(a, b, 3, 1, **changes)]
