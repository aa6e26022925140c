"""The winner of each pairing goes on to the next round, until one bot is left."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from arena.config.openings import choose_opening
from arena.formats.base import BadSetting, RoundByRound, Settings, additions
from arena.formats.summary import Decision, Pairing, Panel, Summary
from arena.games import Game
from arena.seeds import derive
from arena.stats import BY_PLACE
from arena.store.reader import Bye
from arena.store.schedule import Extent, Pair, Result, Transcript

if TYPE_CHECKING:
    import pandas as pd

TIE_BREAKS = 10  # pairs
THIRD_PLACE = "Third place"
_LAST_ROUNDS = ("Final", "Semi-finals", "Quarter-finals")


@dataclass(frozen=True)
class Draw:
    seeds: Sequence[str]  # the best first
    varies_openings: bool


def bracket_order(rounds: int) -> list[int]:
    """The seeds from top to bottom, counted from 0, so that the best meet as late as they can."""
    order = [0]
    for _ in range(rounds):
        order = [seed for each in order for seed in (each, 2 * len(order) - 1 - each)]
    return order


class Knockout(RoundByRound[Draw]):
    """The bracket is worked out anew from the results, so a void pair leaves no trace in it."""

    name, title = "knockout", "Knock-out"
    ranked_by = BY_PLACE

    def __init__(self, settings: Settings[Draw], earlier: Settings[Draw] | None = None) -> None:
        super().__init__(settings, earlier)
        self.seeds = list((earlier or settings).own.seeds)
        self.rounds = (len(self.seeds) - 1).bit_length()
        if settings.rounds not in (None, self.rounds):
            cause = f"a knock-out of {len(self.seeds)} bots has {self.rounds}; leave this key out"
            raise BadSetting("rounds", f"rounds: {cause}")
        self._seed = {bot: number for number, bot in enumerate(self.seeds, 1)}
        order = bracket_order(self.rounds)
        self._lines = [self.seeds[seed] if seed < len(self.seeds) else None for seed in order]
        # No two bots meet twice, so they name their pairing.
        self._results: defaultdict[frozenset[str], list[Result]] = defaultdict(list)
        self._match_ids: dict[int, list[int]] = {}  # by pair, for a summary
        self._last_round = dict.fromkeys(self.seeds, 0)  # in which each has played

    @classmethod
    def read_own(cls, stored: Mapping[str, Any]) -> Draw:
        return Draw(stored.get("seeds", [*stored["bots"]]), stored["openings"] not in ("none", 0))

    def resolved(self) -> dict[str, Any]:
        return super().resolved() | {"seeds": self.seeds}

    def conflicts(self, earlier: Settings[Draw]) -> Iterator[str]:
        yield from additions("a knock-out", "boards", earlier.boards, self.boards)
        yield from additions("a knock-out", "bots", self.seeds, self.field)
        for bot in sorted(earlier.withdrawn - self.withdrawn):
            yield f"withdrawn: {bot} cannot come back, since a knock-out goes on without it"
        was = [bot for bot in self.seeds if bot in self.bots]
        for old, new in zip(was, [bot for bot in self.bots if bot in self._seed], strict=True):
            if old != new:
                yield f"seed {self._seed[old]}: was {old}, now {new}"
                break

    @property
    def matches(self) -> int:
        return self._pairings * self.settings.pairing_matches

    @property
    def tie_breaks(self) -> int:
        return self._pairings * 2 * TIE_BREAKS

    @property
    def _pairings(self) -> int:
        return len(self.bots) - 1 + (len(self.bots) > 3)

    def planned(self, extent: Extent) -> int:
        planned = sum(result.matches for result in chain(*self._results.values()))
        for pairing in (pairing for pairing in self.bracket() if not pairing.winner):
            if self.withdrawn.isdisjoint([pairing.first, pairing.second]):
                played = sum(result.matches for result in self._results_of(pairing))
                planned += max(self.settings.pairing_matches - played, 2 - played % 2)
        return planned

    def add(self, result: Result | Bye) -> None:
        if isinstance(result, Result) and result.matches:
            bots = result.pair.first, result.pair.second
            self._results[frozenset(bots)].append(result)
            for bot in bots:
                self._last_round[bot] = max(self._last_round[bot], result.pair.round)

    def next_pairs(self, pending: Sequence[Pair]) -> Iterator[Pair]:
        """Of every pairing that can be played now, whatever its round."""
        each, boards = self.settings.pairs_per_board, self.boards
        for pairing in self.bracket():
            if pairing.first and pairing.second and not pairing.winner:
                bots = pairing.first, pairing.second
                if not (played := len(self._results_of(pairing))):
                    yield from self.settings.pairing(pairing.round, *bots, 0)
                else:
                    nth, board = divmod(max(played, each * len(boards)), len(boards))
                    yield Pair(pairing.round, boards[board], *bots, nth)

    def opening(self, pair: Pair, game: Game) -> tuple[str, ...] | None:
        """A tie-break gets a random one where the settings would only repeat an earlier one."""
        settings = self.settings
        is_used_up = 0 < settings.listed_openings <= pair.nth or not settings.own.varies_openings
        if not (is_used_up and self._breaks_tie(pair)):
            return None
        return choose_opening(2, game, derive(settings.seed, pair.first, pair.second), pair.nth)

    def dependants(self, scheduled: Sequence[Pair], redone: Collection[int]) -> Iterator[int]:
        """The later tie-breaks of the same pairing, and all that its two bots' places lead to."""
        line = {bot: place for place, bot in enumerate(self._lines)}
        sources = [(number, scheduled[number - 1]) for number in redone]
        for number, pair in enumerate(scheduled, 1):
            for earlier, source in sources:
                is_same = (pair.first, pair.second) == (source.first, source.second)
                feeds = line[source.first] >> pair.round == line[pair.first] >> pair.round
                if (is_same and number > earlier and self._breaks_tie(pair)) or (
                    feeds and pair.round > source.round
                ):
                    yield number
                    break

    def bracket(self) -> list[Pairing]:
        """Round by round and from the top, with the pairing for third place before the final."""
        pairings: list[Pairing] = []
        bots = self._lines
        for round_ in range(1, self.rounds + 1):
            if round_ == self.rounds and len(self.seeds) > 3:
                losers = [pairing.loser for pairing in pairings[-2:]]
                pairings.append(self._pairing(round_, THIRD_PLACE, *losers))
            left = self.rounds - round_
            title = _LAST_ROUNDS[left] if left < len(_LAST_ROUNDS) else f"Round of {len(bots)}"
            new = [self._pairing(round_, title, *bots[n : n + 2]) for n in range(0, len(bots), 2)]
            pairings += new
            bots = [pairing.winner for pairing in new]
        return pairings

    def _pairing(self, round_: int, title: str, first: str | None, second: str | None) -> Pairing:
        pairing = Pairing(
            round=round_,
            title=title,
            first=first,
            second=second,
            first_seed=self._seed.get(first or ""),
            second_seed=self._seed.get(second or ""),
        )
        if not (first and second):
            is_bye = round_ == 1
            return replace(pairing, winner=first, decided_by=Decision.BYE) if is_bye else pairing
        results = self._results_of(pairing)
        played, points = sum(r.matches for r in results), sum(r.points for r in results)
        winner, how = self._winner(first, second, points, played)
        return replace(
            pairing,
            first_points=points,
            second_points=played - points,
            winner=winner,
            decided_by=how,
            matches=tuple(id_ for result in results for id_ in self._match_ids.get(result.id, ())),
        )

    def _winner(
        self, first: str, second: str, points: float, played: int
    ) -> tuple[str | None, Decision | None]:
        extra = played - self.settings.pairing_matches
        by_seed = sorted((first, second), key=self._seed.__getitem__)
        if extra >= 0 and extra % 2 == 0 and 2 * points != played:
            how = Decision.TIE_BREAK if extra else Decision.POINTS
            return first if 2 * points > played else second, how
        if extra >= 2 * TIE_BREAKS:
            return by_seed[0], Decision.SEED
        if self.withdrawn.isdisjoint(by_seed):
            return None, None
        # If both have withdrawn, one may have gone on from here before it did.
        stays = max(by_seed, key=lambda bot: (bot not in self.withdrawn, self._last_round[bot]))
        return stays, Decision.WALKOVER

    def _results_of(self, pairing: Pairing) -> list[Result]:
        return self._results.get(frozenset((pairing.first or "", pairing.second or "")), [])

    def _breaks_tie(self, pair: Pair) -> bool:
        return pair.nth >= self.settings.pairs_per_board

    def summary(self, transcript: Transcript, matches: pd.DataFrame) -> Summary:
        """From all the matches, since the results stop at the first pair that is under way."""
        self._results.clear()
        scheduled, points = list(transcript.pairs), defaultdict[int, float](float)
        for id_, winner in zip(matches["id"].tolist(), matches["winner"], strict=True):
            own, other = ("black", "white") if id_ % 2 else ("white", "black")
            points[(id_ + 1) // 2] += 1 if winner == own else 0 if winner == other else 0.5
            self._match_ids.setdefault((id_ + 1) // 2, []).append(id_)
        for number, won in points.items():
            self.add(Result(number, scheduled[number - 1], won, len(self._match_ids[number])))
        bracket = self.bracket()
        return replace(
            super().summary(transcript, matches),
            by_round=False,  # the bracket shows more, and nobody has missed a round
            panels_lead=True,
            places=self._places(bracket),
            verdict=_podium(bracket),
            panels=(
                Panel(name="bracket", title="Bracket", lines=_notes(bracket), bracket=bracket),
            ),
            fields={"bracket": [asdict(p) for p in bracket if p.decided_by != Decision.BYE]},
        )

    def _places(self, bracket: Sequence[Pairing]) -> dict[str, int]:
        """Those that are still in share the first."""
        reached: dict[str, float] = dict.fromkeys(self.seeds, self.rounds + 1)
        for pairing in bracket:
            if pairing.title == THIRD_PLACE:
                reached |= {pairing.winner: self.rounds - 0.5} if pairing.winner else {}
            elif pairing.loser:
                reached[pairing.loser] = pairing.round
        order = sorted(reached.values(), reverse=True)
        return {bot: order.index(stage) + 1 for bot, stage in reached.items()}


def _podium(bracket: Sequence[Pairing]) -> tuple[str, ...]:
    if not all(pairing.winner for pairing in bracket):
        return ()
    final, before = bracket[-1], bracket[-2:-1]
    thirds = [p.winner if p.title == THIRD_PLACE else p.loser for p in before]
    rest = "".join(f", and {bot} is third" for bot in thirds)
    return (f"{final.winner} wins the knock-out. {final.loser} is second{rest}.",)


def _notes(bracket: Sequence[Pairing]) -> list[str]:
    """On each pairing that its matches did not decide."""
    causes = {
        Decision.SEED: f"as the higher seed, after {TIE_BREAKS} level tie-breaks",
        Decision.WALKOVER: "by a walkover",
    }
    return [
        f"{pairing.title}: {pairing.winner} beat {pairing.loser} {causes[pairing.decided_by]}."
        for pairing in bracket
        if pairing.decided_by in causes
    ]
