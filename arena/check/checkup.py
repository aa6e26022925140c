"""The numbered checks of `arena check`. The bot is run just as it is in a match."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from textwrap import dedent

from arena import plugins
from arena.check import advice
from arena.check.advice import RULES, has_sandbox, hidden_files, refused_deeds, what_to_hand_in
from arena.check.perft import NoAnswer, compare_rules
from arena.check.scenarios import (
    SEED,
    SITUATIONS,
    Scenario,
    ScenarioFailed,
    Situation,
    openings_to,
    random_match,
)
from arena.errors import did_you_mean
from arena.games import Game
from arena.players.entrant import Entrant, Limits
from arena.players.failure import End
from arena.players.process.cache import ProcessCache
from arena.players.process.client import IN_SANDBOX, TimedMove
from arena.players.process.probe import Probe, run_probe
from arena.players.process.sandbox import build_problem
from arena.players.time_control import TimeControl, write_seconds

QUICK = TimeControl(0.02)  # for the checks that are not about the clock
AMPLE = TimeControl(0.2)
THINKING_LIMIT = 0.15  # seconds in one scenario; a quick bot plays to the end
SLACK = 2.0  # seconds of lateness that only the check of the clock minds
PERFT_CHECK = 9  # its number, whether or not the sandbox is checked


@dataclass
class Fault(Exception):
    message: str  # follows the bot's name
    advice: str
    game: Game | None = None  # None if no game is to blame
    position: str = ""  # how to set up the position in which the bot was to move
    output: str = ""  # what it printed
    is_final: bool = False  # more checks in this game would only fail in the same way, slowly


@dataclass(frozen=True, slots=True)
class Finding:
    """The outcome of one check on all the boards."""

    number: int
    title: str
    boards: tuple[Game, ...]  # those on which it passed
    faults: tuple[Fault, ...] = ()  # the first in each game
    remark: str = ""
    warnings: tuple[str, ...] = ()  # of what may go wrong, though it fails no check


class Checkup:
    """`times` are the clocks that the bot must keep; the first is its usual one.

    With `exact`, these are the boards that it will play. Otherwise games that it does not claim
    are left out, and a game that offers the pie rule is also tried with it. `for_sandbox` adds
    a check of what a sandbox would do to a bot whose `limits` have none.
    """

    def __init__(
        self,
        entrant: Entrant,
        boards: Sequence[Game],
        times: Sequence[TimeControl],
        limits: Limits,
        exact: bool,
        for_sandbox: bool = False,
    ) -> None:
        self._entrant, self._times, self._limits, self._exact = entrant, times, limits, exact
        self._boards = list(boards)
        self._pace = min(times[0], QUICK, key=lambda time: time.seconds)
        self._cache, self._second_cache = ProcessCache(), ProcessCache()
        self._remark = ""
        self._by_clock = False
        self._for_sandbox = for_sandbox
        self._warnings: list[str] = []
        self._without_perft: set[str] = set()  # the names of games

    def findings(self) -> Iterator[Finding]:
        """Each as soon as it is known. They stop early if no board is left to try."""
        checks: dict[str, Callable[[Game], bool]] = {
            "starts": self._starts,
            "moves legally": self._moves_legally,
            **{f"copes with a {each.name}": partial(self._copes, each) for each in SITUATIONS},
            "keeps the clock": self._keeps_clock,
            "repeats under a seed": self._repeats,
        }
        if self._for_sandbox:
            checks["would play in a sandbox"] = self._suits_sandbox
        faults: list[Fault] = []
        started: Sequence[Game] = ()
        with self._cache, self._second_cache:
            for number, (title, check) in enumerate(checks.items(), 1):
                if check == self._keeps_clock:  # from here on, a bad move would only mislead
                    for fault in faults:
                        self._drop(fault.game)
                if not self._boards:
                    break
                finding = self._run(number, title, check)
                faults += finding.faults
                started = finding.boards if check == self._starts else started
                yield finding
        if started and self._entrant.program.command:
            self._boards = list(started)  # even after an illegal move, which this may explain
            yield self._run(PERFT_CHECK, "counts the legal moves", self._knows_rules)

    def _run(self, number: int, title: str, check: Callable[[Game], bool]) -> Finding:
        """A check raises `Fault`, or says whether there was anything to test on that board."""
        self._remark = ""
        passed, faults = [], {}
        for game in list(self._boards):
            if game.name in faults or game not in self._boards:
                continue
            try:
                if check(game):
                    passed.append(game)
            except Fault as fault:
                faults[game.name] = fault
                if fault.is_final:
                    self._drop(fault.game)
        if check in (self._starts, self._moves_legally) and not self._exact:
            self._suspect_unknown_games(passed, faults)
        if check == self._repeats and self._by_clock:
            passed = []  # it repeated on those boards only by luck
        finding = Finding(number, title, tuple(passed), tuple(faults.values()), self._remark)
        if check == self._suits_sandbox and not faults:
            return replace(finding, warnings=tuple(dict.fromkeys(self._warnings)))
        return finding

    def _suspect_unknown_games(self, passed: list[Game], faults: dict[str, Fault]) -> None:
        """A bot that works in one game and fails at once in another may not know that one."""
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
        if problem := build_problem(self._entrant.program, self._limits):
            cause, _, errors = problem.partition("\n")
            raise Fault(cause, advice.TRY_AGAIN, output=dedent(errors), is_final=True)
        try:
            Scenario(game, turns=0).play(self._entrant, self._pace, self._limits, self._cache)
        except ScenarioFailed as failed:
            if self._exact or not failed.is_unclaimed:
                raise self._fault(failed) from None
            self._drop(game)
            installed = [plugin.name.lower() for plugin in plugins.installed("game")]
            installed.append(game.name)  # it may be from a file
            for name in failed.claims or ():
                if name not in installed:
                    problem = f"plays {name!r}, which is no installed game"
                    hint = "Correct its `games`" + (
                        did_you_mean(name, installed) or f", or add --game ./{name}.py."
                    )
                    raise Fault(problem, hint, is_final=True) from None
            if not self._boards:
                raise self._fault(failed) from None
            return False
        return True

    def _moves_legally(self, game: Game) -> bool:
        try:
            self._play(Scenario(game, turns=1))
        except Fault as fault:
            fault.is_final = True  # no special position is to blame
            raise
        for scenario in _throughout(game):
            self._play(scenario)
        return True

    def _copes(self, situation: Situation, game: Game) -> bool:
        if situation.name == "swap" and not self._exact:
            game = _with_pie(game)
        openings = openings_to(situation, game)
        for opening in openings:
            self._play(Scenario(game, opening, turns=2))
        return bool(openings)

    def _keeps_clock(self, game: Game) -> bool:
        moves = random_match(game)
        for time in self._times:
            for played in (0, len(moves) // 3 | 1):
                scenario = Scenario(game, moves[:played], turns=2)
                try:
                    try:
                        scenario.play(self._entrant, time, self._limits, self._cache)
                    except ScenarioFailed:  # once may be the machine's fault
                        scenario.play(self._entrant, time, self._limits, self._cache)
                except ScenarioFailed as failed:
                    raise self._fault(failed) from None
        self._remark = "at " + " and at ".join(map(str, self._times))
        return True

    def _repeats(self, game: Game) -> bool:
        if self._by_clock:
            return False
        scenario = Scenario(game, turns=6)
        caches = self._cache, self._second_cache  # two processes with different pasts
        if self._entrant.program.command:  # it may heed only the first Seed that it is sent
            self._play(Scenario(game, turns=0, seed=SEED + 1), self._second_cache)
        hurried = [self._play(scenario, cache) for cache in caches]
        if _difference(*hurried) is None:
            return True
        # The clock may have cut short a fixed amount of work.
        ample = [self._play_with_slack(scenario, AMPLE, cache) for cache in caches]
        if (moves := _difference(*ample)) is None:
            return True
        if _longest(*ample) > max(2 * _longest(*hurried), AMPLE.seconds / 10):
            self._by_clock = True
            self._remark = "it searches until its time is up, which cannot repeat"
            return False
        problem = "played {} and then {} in one position with one seed".format(*moves)
        raise Fault(problem, advice.for_randomness(self._entrant), game)

    def _suits_sandbox(self, game: Game) -> bool:
        """It is tried in the real one. What it was seen to do outside explains a failure."""
        program = self._entrant.program
        probe = Probe(0, self._entrant, (game,), self._limits, rehearses=True)
        readings = list(run_probe(probe).readings)
        # How a single file's helpers are handed in is not the code's fault.
        beside = [] if program.home in program.files else hidden_files(program, readings)
        whole = replace(program, files=(*program.files, *beside))
        deeds = refused_deeds(whole, readings)
        if beside:
            self._warnings.append(what_to_hand_in(program, beside))
        if not has_sandbox():
            self._remark = "it needs bubblewrap"
            self._warnings += [f"It {deeds}, which fails in a sandbox."] if deeds else []
            return False
        try:
            self._play_as(
                replace(self._entrant, program=whole), replace(self._limits, sandbox=True), game
            )
        except ScenarioFailed as failed:
            cause = f"{deeds}, so it " if deeds else ""
            failure = str(failed.failure).removesuffix(IN_SANDBOX)
            message = f"{cause}would forfeit in a sandbox: it {failure}"
            hint = f"{RULES} If it will never play in one, check it with --no-sandbox."
            place = None if failed.state is None else game
            raise Fault(message, hint, place, "", failed.output, True) from None
        if deeds:
            self._warnings.append(f"It {deeds}. A sandbox refuses that, and it plays on without.")
        return True

    def _knows_rules(self, game: Game) -> bool:
        if game.name in self._without_perft:
            return False
        boards = [game] if self._exact else dict.fromkeys([game, _with_pie(game)])
        for board in boards:
            try:
                difference = compare_rules(self._entrant, board, self._limits)
            except NoAnswer as silence:
                self._without_perft.add(game.name)
                self._remark = f"{silence} in {' and '.join(sorted(self._without_perft))}"
                return False
            if difference:
                position = advice.position(self._entrant, difference.state)
                hint = advice.for_perft(difference.state, difference.depth)
                raise Fault(difference.message, hint, board, position, difference.output)
        return True

    def _play_as(self, entrant: Entrant, limits: Limits, game: Game) -> None:
        """A few turns of the scenarios that it has passed in check 2."""
        lenient = replace(limits, grace=self._times[0].seconds + limits.grace + SLACK)
        for scenario in _throughout(game, THINKING_LIMIT / 5):
            scenario.play(entrant, self._pace, lenient, self._cache)

    def _play(self, scenario: Scenario, cache: ProcessCache | None = None) -> list[TimedMove]:
        """At a quick pace, unless the bot turns out to need the time that it will really get."""
        try:
            return self._play_with_slack(scenario, self._pace, cache or self._cache)
        except Fault as fault:
            if self._pace == self._times[0] or fault.is_final:
                raise
            turns = self._play_with_slack(scenario, self._times[0], cache or self._cache)
            self._remark = f"at {self._times[0]}; given only {self._pace}, it {fault.message}"
            self._pace = self._times[0]
            return turns

    def _play_with_slack(
        self, scenario: Scenario, time: TimeControl, cache: ProcessCache
    ) -> list[TimedMove]:
        grace = self._times[0].seconds + self._limits.grace + SLACK
        try:
            return scenario.play(self._entrant, time, replace(self._limits, grace=grace), cache)
        except ScenarioFailed as failed:
            fault = self._fault(failed)
            if failed.state is not None and failed.failure.end is End.TIMEOUT:
                late = write_seconds(round(grace, 1))
                fault.message = f"was given {time} to move, and had not moved {late} after that"
                fault.is_final = True
            raise fault from None

    def _fault(self, failed: ScenarioFailed) -> Fault:
        state, hint = failed.state, advice.for_failure(self._entrant, failed)
        if self._limits.confines(self._entrant.program) and failed.failure.end is End.CRASH:
            hint += f" {RULES}"
        return Fault(
            str(failed.failure),
            hint,
            failed.game,
            "" if state is None else advice.position(self._entrant, state),
            failed.output,
            is_final=state is None,
        )


def _with_pie(game: Game) -> Game:
    return type(game)(game.size, **game.options | {"pie": True}) if "pie" in game.options else game


def _throughout(game: Game, thinking_limit: float = THINKING_LIMIT) -> list[Scenario]:
    """Both colours from the start, the middle, and both colours near the end."""
    moves = random_match(game)
    starts = sorted({0, 1, len(moves) // 2, *range(len(moves))[-8:][:2]})
    return [Scenario(game, moves[:played], thinking_limit=thinking_limit) for played in starts]


def _difference(first: list[TimedMove], second: list[TimedMove]) -> tuple[str, str] | None:
    pairs = zip(first, second, strict=False)
    return next(((one.move, other.move) for one, other in pairs if one.move != other.move), None)


def _longest(first: list[TimedMove], second: list[TimedMove]) -> float:
    """The longest turn, taking the quicker run of each: a busy machine only ever adds time."""
    return max(min(one.seconds, other.seconds) for one, other in zip(first, second, strict=False))
