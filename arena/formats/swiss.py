"""Each round pairs bots of like points that have not met."""

from collections import Counter
from collections.abc import Iterator, Sequence

from arena.formats.base import RoundByRound, Settings, additions
from arena.seeds import derive
from arena.store.reader import Bye
from arena.store.schedule import Extent, Pair, Result


class Swiss(RoundByRound[None]):
    name, title = "swiss", "Swiss"
    ranked_by = ("points", "buchholz", "sonneborn_berger")

    def __init__(self, settings: Settings[None], earlier: Settings[None] | None = None) -> None:
        super().__init__(settings, earlier)
        # Whoever comes or goes later does not change its length.
        self.rounds = settings.rounds or (self.starters - 1).bit_length()
        self._round = 0
        self._points = dict.fromkeys(self.field, 0.0)
        self._byes: Counter[str] = Counter()
        self._pairings: set[tuple[int, str, str]] = set()

    @property
    def matches(self) -> int:
        return self.rounds * (len(self.bots) // 2) * self.settings.pairing_matches

    def planned(self, extent: Extent) -> int:
        to_pair = self.matches // self.rounds * (self.rounds - extent.last_round)
        return extent.played_by_withdrawn + extent.among_the_rest + to_pair

    def add(self, result: Result | Bye) -> None:
        if isinstance(result, Bye):
            self._points[result.bot] += result.points
            self._byes[result.bot] += 1
            return
        pair = result.pair
        self._round = pair.round
        self._points[pair.first] += result.points
        self._points[pair.second] += result.matches - result.points
        if result.matches:
            self._pairings.add((pair.round, pair.first, pair.second))

    def next_pairs(self, pending: Sequence[Pair]) -> Iterator[Pair | Bye]:
        if (round_ := self._round + 1) > self.rounds:
            return
        from arena.formats.swiss_pairing import Standing, pair_round

        numbers = {bot: number for number, bot in enumerate(self.field)}
        met: list[Counter[int]] = [Counter() for _ in self.field]
        for _, one, other in self._pairings:
            met[numbers[one]][numbers[other]] += 1
            met[numbers[other]][numbers[one]] += 1
        points = [self._points[bot] for bot in self.field]
        buchholz = [sum(points[rival] for rival in rivals.elements()) for rivals in met]
        lots = [derive(self.settings.seed, round_, bot) for bot in self.field]
        playing = [numbers[bot] for bot in self.bots]
        ranked = sorted(playing, key=lambda n: (-points[n], -buchholz[n], lots[n]))
        # A latecomer has sat out a round already, so it is not the first to get a bye.
        byes = [self._byes[bot] or int(round_ > 1 and not met[n]) for bot, n in numbers.items()]
        standings = [Standing(n, points[n], byes[n], met[n]) for n in ranked]
        pairings, bye = pair_round(standings, self.rounds - round_)
        for first, second in pairings:
            bots = self.field[first], self.field[second]
            yield from self.settings.pairing(round_, *bots, met[first][second])
        if bye is not None:
            yield Bye(round_, self.field[bye], self.settings.pairing_matches)

    def conflicts(self, earlier: Settings[None]) -> Iterator[str]:
        return additions("a Swiss", "boards", earlier.boards, self.boards)
