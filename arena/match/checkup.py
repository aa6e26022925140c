"""The numbered checks of `arena check`. The bot is run just as it is in a match."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from arena import plugins
from arena.errors import did_you_mean
from arena.games import Game, load_game
from arena.match import advice
from arena.match.findings import Fault, Finding
from arena.match.situations import SITUATIONS, Situation, openings_to, random_match
from arena.match.sparring import Stretch, Stumble, Turn
from arena.players.bench import Bench
from arena.players.entrant import Entrant, Limits
from arena.players.failure import End
from arena.players.timing import TimeControl, write_seconds

QUICK = TimeControl(0.02)  # for the checks that are not about the clock
AMPLE = TimeControl(0.2)
PATIENCE = 0.15  # seconds of thinking in one stretch; a quick bot plays to the end
SLACK = 2.0  # seconds of lateness that only the check of the clock minds


class Checkup:
    """`times` are the clocks that the bot must keep; the first is its usual one.

    With `exact`, these are the boards that it will play. Otherwise games that it does not claim
    are left out, and a game that offers the pie rule is also tried with it.
    """

    def __init__(
        self,
        entrant: Entrant,
        boards: Sequence[Game],
        times: Sequence[TimeControl],
        limits: Limits,
        exact: bool,
    ) -> None:
        self._entrant, self._times, self._limits, self._exact = entrant, times, limits, exact
        self._boards = list(boards)
        self._pace = min(times[0], QUICK, key=lambda time: time.seconds)
        self._bench, self._second_bench = Bench(), Bench()
        self._remark = ""
        self._by_clock = False

    def findings(self) -> Iterator[Finding]:
        """Each as soon as it is known. They stop early if no board is left to try."""
        checks: dict[str, Callable[[Game], bool]] = {
            "starts": self._starts,
            "moves legally": self._moves_legally,
            **{f"copes with a {each.name}": partial(self._copes, each) for each in SITUATIONS},
            "keeps the clock": self._keeps_clock,
            "repeats under a seed": self._repeats,
        }
        faults: list[Fault] = []
        with self._bench, self._second_bench:
            for number, (title, check) in enumerate(checks.items(), 1):
                if check == self._keeps_clock:  # from here on, a bad move would only mislead
                    for fault in faults:
                        self._drop(fault.game)
                if not self._boards:
                    return
                finding = self._run(number, title, check)
                faults += finding.faults
                yield finding

    def _run(self, number: int, title: str, check: Callable[[Game], bool]) -> Finding:
        """A check raises `Fault`, or says whether there was anything to test on that board."""
        self._remark = ""
        passed, faults = [], {}
        for game in list(self._boards):
            if game.name in faults or game not in self._boards:
                continue
            try:
                passed += [game] if check(game) else []
            except Fault as fault:
                faults[game.name] = fault
                if fault.is_final:
                    self._drop(fault.game)
        if check in (self._starts, self._moves_legally) and not self._exact:
            self._suspect_unknown_games(passed, faults)
        if self._by_clock:
            passed = []  # it repeated on those boards only by luck
        return Finding(number, title, tuple(passed), tuple(faults.values()), self._remark)

    def _suspect_unknown_games(self, passed: list[Game], faults: dict[str, Fault]) -> None:
        """A bot that is sound in one game and fails at once in another may not know that one."""
        started = dict.fromkeys(game.name for game in passed)
        known = [name for name in started if name not in faults]
        for name, fault in faults.items():
            if known and fault.game and name not in started:
                if all(fault.advice != each.advice for each in SITUATIONS):
                    self._drop(fault.game)
                fault.advice += f" {advice.for_unknown_game(self._entrant, known)}"

    def _drop(self, game: Game | None) -> None:
        self._boards = [board for board in self._boards if game and board.name != game.name]

    def _starts(self, game: Game) -> bool:
        try:
            Stretch(game, turns=0).play(self._entrant, self._pace, self._limits, self._bench)
        except Stumble as stumble:
            if self._exact or not stumble.is_unclaimed:
                raise self._fault(stumble) from None
            self._drop(game)
            installed = [plugin.name.lower() for plugin in plugins.installed("game")]
            for name in stumble.claims or ():
                if name not in installed:
                    problem = f"plays {name!r}, which is no installed game"
                    hint = "Correct its `games`" + (did_you_mean(name, installed) or ".")
                    raise Fault(problem, hint, is_final=True) from None
            if not self._boards:
                raise self._fault(stumble) from None
            return False
        return True

    def _moves_legally(self, game: Game) -> bool:
        moves = random_match(game)
        try:
            self._spar(Stretch(game, turns=1))
        except Fault as fault:
            fault.is_final = True  # no special position is to blame
            raise
        # Both colours from the start, the middle, and both colours near the end.
        for played in sorted({0, 1, len(moves) // 2, *range(len(moves))[-8:][:2]}):
            self._spar(Stretch(game, moves[:played], patience=PATIENCE))
        return True

    def _copes(self, situation: Situation, game: Game) -> bool:
        if situation.name == "swap" and "pie" in game.options and not self._exact:
            game = load_game(game.name, game.size, **game.options | {"pie": True})
        openings = openings_to(situation, game)
        for opening in openings:
            self._spar(Stretch(game, opening, turns=2))
        return bool(openings)

    def _keeps_clock(self, game: Game) -> bool:
        moves = random_match(game)
        for time in self._times:
            for played in (0, len(moves) // 3 | 1):
                stretch = Stretch(game, moves[:played], turns=2)
                try:
                    try:
                        stretch.play(self._entrant, time, self._limits, self._bench)
                    except Stumble:  # once may be the machine's fault
                        stretch.play(self._entrant, time, self._limits, self._bench)
                except Stumble as stumble:
                    raise self._fault(stumble) from None
        self._remark = "at " + " and at ".join(map(str, self._times))
        return True

    def _repeats(self, game: Game) -> bool:
        if self._by_clock:
            return False
        stretch = Stretch(game, turns=6)
        hurried = self._twice(stretch, None)
        if _difference(*hurried) is None:
            return True
        # The clock may have cut short a fixed amount of work.
        ample = self._twice(stretch, AMPLE)
        if (moves := _difference(*ample)) is None:
            return True
        if _longest(*ample) > max(2 * _longest(*hurried), AMPLE.seconds / 10):
            self._by_clock = True
            self._remark = "it searches until its time is up, which cannot repeat"
            return False
        problem = "played {} and then {} in one position with one seed".format(*moves)
        raise Fault(problem, advice.for_chance(self._entrant), game)

    def _twice(self, stretch: Stretch, time: TimeControl | None) -> tuple[list[Turn], list[Turn]]:
        """In two processes with different pasts, as on two workers."""
        if time:
            first, second = (self._lenient(stretch, time, bench) for bench in self._benches)
        else:
            first, second = (self._spar(stretch, bench) for bench in self._benches)
        return first, second

    @property
    def _benches(self) -> tuple[Bench, Bench]:
        return self._bench, self._second_bench

    def _spar(self, stretch: Stretch, bench: Bench | None = None) -> list[Turn]:
        """At a quick pace, unless the bot turns out to need the time that it will really get."""
        try:
            return self._lenient(stretch, self._pace, bench or self._bench)
        except Fault as fault:
            if self._pace == self._times[0] or fault.is_final:
                raise
            turns = self._lenient(stretch, self._times[0], bench or self._bench)
            self._remark = f"at {self._times[0]}; given only {self._pace}, it {fault.message}"
            self._pace = self._times[0]
            return turns

    def _lenient(self, stretch: Stretch, time: TimeControl, bench: Bench) -> list[Turn]:
        grace = self._times[0].seconds + self._limits.grace + SLACK
        try:
            return stretch.play(self._entrant, time, replace(self._limits, grace=grace), bench)
        except Stumble as stumble:
            fault = self._fault(stumble)
            if stumble.state is not None and stumble.failure.end is End.TIMEOUT:
                late = write_seconds(round(grace, 1))
                fault.message = f"was given {time} to move, and had not moved {late} after that"
                fault.is_final = True
            raise fault from None

    def _fault(self, stumble: Stumble) -> Fault:
        state = stumble.state
        return Fault(
            str(stumble.failure),
            advice.for_stumble(self._entrant, stumble),
            stumble.game,
            "" if state is None else advice.position(self._entrant, state),
            stumble.output,
            is_final=state is None,
        )


def _difference(first: list[Turn], second: list[Turn]) -> tuple[str, str] | None:
    pairs = zip(first, second, strict=False)
    return next(((one.move, other.move) for one, other in pairs if one.move != other.move), None)


def _longest(first: list[Turn], second: list[Turn]) -> float:
    """The longest turn, taking the quicker run of each: a busy machine only ever adds time."""
    return max(min(one.seconds, other.seconds) for one, other in zip(first, second, strict=False))
