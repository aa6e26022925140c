"""Writing a tournament's pairs into the store, and turning the unplayed ones into jobs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby, islice, starmap
from typing import Any

from arena.match.job import Job
from arena.players.bench import MAX_WARM
from arena.store import schedule as stored
from arena.store.schedule import Pair
from arena.store.writer import WritableStore
from arena.tournament import formats
from arena.tournament.config import Config
from arena.tournament.openings import choose_opening
from arena.tournament.seeds import derive

BLOCK = 8  # bots that stay warm while the rest of a large round-robin passes by
MAX_VISIT = 32  # pairs


class Schedule:
    """Create it inside a transaction: it enters the boards and bots."""

    def __init__(self, config: Config, store: WritableStore) -> None:
        self._config, self._store = config, store
        self._boards = {store.board_id(b.name, b.size, b.options): b for b in config.boards}
        self._sides = {store.bot_id(side.entrant.name): side for side in config.sides}
        self._pairs_each = config.matches_per_pairing // 2

    def extend(self, before: Mapping[str, Any] | None) -> None:
        """Append the pairs that the settings `before` did not have. Swiss rounds come singly."""
        if self._config.format != "swiss":
            stored.add_pairs(self._store, self._new_pairs(before or {}))

    def pair_next_round(self) -> bool:
        """Once all is played: store a further Swiss round, or return False."""
        config, store = self._config, self._store
        if config.format != "swiss" or (round_ := stored.last_round(store) + 1) > config.rounds:
            return False
        from arena.tournament.swiss import Standing, pair_round

        points, byes, met = self._tally()
        lots = {bot: derive(config.seed, round_, s.entrant.name) for bot, s in self._sides.items()}
        buchholz = {bot: sum(points[rival] * n for rival, n in met[bot].items()) for bot in met}
        ranked = sorted(met, key=lambda bot: (-points[bot], -buchholz[bot], lots[bot]))
        pairings, bye = pair_round([Standing(b, points[b], byes[b], met[b]) for b in ranked])
        with store.transaction():
            for first, second in pairings:
                stored.add_pairs(store, self._pairing(round_, first, second, met[first][second]))
            if bye is not None:
                stored.add_bye(store, round_, bye, config.pairing_matches)
        return True

    def unplayed(self) -> Iterator[list[Job]]:
        """A pair's jobs at a time or, if not all bots can stay warm, those of one bot's visit.

        A visit goes to one worker, which then starts the bot once for all of it.
        """
        if len(self._sides) <= MAX_WARM:
            yield from starmap(self._jobs, stored.unplayed(self._store))
            return
        block = BLOCK if self._config.format == "round-robin" else None

        def visit(entry: tuple[Pair, list[int]]) -> tuple[int, ...]:
            host, visitor = sorted((entry[0].first, entry[0].second))
            return entry[0].round, host // (block or 1), visitor

        for _, entries in groupby(stored.unplayed(self._store, block), visit):
            while pairs := list(islice(entries, MAX_VISIT)):
                yield [job for jobs in starmap(self._jobs, pairs) for job in jobs]

    def _new_pairs(self, before: Mapping[str, Any]) -> Iterator[Pair]:
        old_bots = {k for k, s in self._sides.items() if s.entrant.name in before.get("bots", ())}
        old_boards = {k for k, b in self._boards.items() if str(b) in before.get("boards", ())}
        old_rounds = before.get("rounds", 0)
        grown = len(old_bots) < len(self._sides) or len(old_boards) < len(self._boards)
        pairings = formats.gauntlet if self._config.format == "gauntlet" else formats.round_robin
        for round_ in range(1 if grown else old_rounds + 1, self._config.rounds + 1):
            for first, second in pairings(list(self._sides)):
                had_met = round_ <= old_rounds and first in old_bots and second in old_bots
                for pair in self._pairing(round_, first, second, round_ - 1):
                    if not (had_met and pair.board in old_boards):
                        yield pair

    def _pairing(self, round_: int, first: int, second: int, earlier: int) -> Iterator[Pair]:
        for nth in range(earlier * self._pairs_each, (earlier + 1) * self._pairs_each):
            for board in self._boards:
                yield Pair(round_, board, first, second, nth)

    def _tally(self) -> tuple[dict[int, float], Counter[int], dict[int, Counter[int]]]:
        """Each bot's points, byes and earlier pairings."""
        points = dict.fromkeys(self._sides, 0.0)
        byes: Counter[int] = Counter()
        matches: dict[int, Counter[int]] = {bot: Counter() for bot in self._sides}
        for black, white, black_points in stored.results(self._store):
            points[black] += black_points
            points[white] += 1 - black_points
            matches[black][white] += 1
            matches[white][black] += 1
        for bye in self._store.byes():
            bot = self._store.bot_id(bye.bot)
            points[bot] += bye.points
            byes[bot] += 1
        each = self._config.pairing_matches
        met = {bot: Counter({r: n // each for r, n in row.items()}) for bot, row in matches.items()}
        return points, byes, met

    def _jobs(self, pair: Pair, matches: list[int]) -> list[Job]:
        config, game = self._config, self._boards[pair.board]
        sides = self._sides[pair.first], self._sides[pair.second]
        theirs = derive(config.seed, str(game), *sorted(side.entrant.name for side in sides))
        opening = choose_opening(config.openings, game, theirs, pair.nth)
        jobs = []
        for match in matches:
            black, white = sides if match % 2 else sides[::-1]
            job = Job(
                id=match,
                round=pair.round,
                game=game,
                black=black,
                white=white,
                seed=derive(theirs, pair.nth, black.entrant.name),
                opening=opening,
                limits=config.limits,
            )
            jobs.append(job)
        return jobs
