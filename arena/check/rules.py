"""`arena check GAME`: the conformance suite, in a process of its own and within a time."""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from time import monotonic

from arena import plugins
from arena.games import Game, faults
from arena.games.conformance import CHECKS, OutOfTime, Trial
from arena.games.faults import RulesFault
from arena.games.registry import game_file
from arena.origin import foreign_folder
from arena.specs import split_spec
from arena.wording import counted

SECONDS = 30.0
_FIRST_SHARE = 0.4  # of the time, for the matches
_OVERRUN = 15.0  # seconds for starting up and for a last slow call, besides those for a hang


@dataclass(frozen=True, slots=True)
class RulesFinding:
    """The outcome of one check on all the boards."""

    number: int
    title: str
    cause: str = ""  # of the first fault; empty if there was none
    board: str = ""  # where that was
    moves: tuple[str, ...] | None = None  # that lead to it
    unfinished: tuple[str, ...] = ()  # the boards on which time ran out
    remark: str = ""


def check_rules(boards: Sequence[Game], seconds: float = SECONDS) -> list[RulesFinding]:
    """It takes about `seconds` at most, and ends even if the rules hang or crash in native code."""
    limit = seconds + faults.HANG_SECONDS + _OVERRUN
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            input=pickle.dumps((boards, seconds)),
            capture_output=True,
            timeout=limit,
        )
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = f"its process ended with status {done.returncode}" + (f": {said}" if said else "")
        written, whole = done.stdout, not done.returncode
    except subprocess.TimeoutExpired as late:
        written, whole, cause = late.stdout or b"", False, f"it was stopped after {limit:g} s"
    findings: list[RulesFinding] = []
    stream = BytesIO(written)
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            findings.append(pickle.load(stream))
    complete = len(findings) == len(CHECKS) or (whole and findings and findings[-1].cause)
    if not complete:
        findings.append(RulesFinding(len(findings) + 1, list(CHECKS)[len(findings)], cause))
    return findings


def findings_of(boards: Sequence[Game], seconds: float) -> Iterator[RulesFinding]:
    """In this process. They stop after a fault that the other checks would only meet again."""
    trials, end = [Trial(board) for board in boards], monotonic() + seconds
    for number, (title, check) in enumerate(CHECKS.items(), 1):
        share = _FIRST_SHARE if number == 1 else 1 / (len(CHECKS) - number + 1)
        until = monotonic() + (end - monotonic()) * share
        unfinished = []
        for done, trial in enumerate(trials):
            try:
                with trial.running((until - monotonic()) / (len(trials) - done)):
                    check(trial)
            except OutOfTime:
                unfinished.append(str(trial.game))
            except RulesFault as fault:
                moves = None if fault.moves is None else tuple(fault.moves)
                yield RulesFinding(number, title, fault.cause, str(trial.game), moves)
                if number == 1 or fault.__cause__:
                    return
                break
        else:
            played = counted(sum(trial.finished for trial in trials), "random match")
            remark = played if number == 1 else ""
            yield RulesFinding(number, title, unfinished=tuple(unfinished), remark=remark)


def serve() -> None:
    with os.fdopen(os.dup(1), "wb", buffering=0) as answers:
        os.dup2(2, 1)  # the rules may print
        for finding in findings_of(*pickle.load(sys.stdin.buffer)):
            answers.write(pickle.dumps(finding))


def names_a_game(spec: str) -> bool:
    """Rather than a bot, which wins if it could be either. Nothing is run to find out."""
    if spec.lstrip().startswith("cmd:"):
        return False
    if file := game_file(spec):
        path, attribute = file
        is_own = os.path.isfile(path) and not foreign_folder(path)  # noqa: PTH113
        return is_own and _holds_a_game(path.read_bytes(), attribute)
    name = split_spec(spec)[0].lower()
    bots, games = ({p.name.lower() for p in plugins.installed(kind)} for kind in ("bot", "game"))
    board, _, size = name.rpartition("-")
    return name not in bots and (name in games or (board in games and size.isdigit()))


def _holds_a_game(source: bytes, attribute: str) -> bool:
    import ast

    classes = {}
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        nodes = ast.walk(ast.parse(source))
        classes = {node.name: node for node in nodes if isinstance(node, ast.ClassDef)}
    if not classes:  # it may have a syntax error
        return b"state_class" in source and b"choose_move" not in source

    def kinds(name: str, seen: frozenset[str] = frozenset()) -> Iterator[str]:
        node = classes[name]
        if any(getattr(part, "name", "") == "choose_move" for part in node.body):
            yield "Bot"
        for base in (ast.unparse(base).rpartition(".")[2] for base in node.bases):
            yield from kinds(base, seen | {name}) if base in classes.keys() - seen else [base]

    found = {kind for name in classes if attribute in ("", name) for kind in kinds(name)}
    is_game = any(kind.endswith("Game") or kind.lower() in plugins.BUILT_IN_GAMES for kind in found)
    return is_game and not any(kind.endswith("Bot") for kind in found)
