"""Putting a bot back before a move of a match, under a debugger."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from arena.errors import ArenaError, InputError
from arena.games import Color
from arena.match.job import bot_seed
from arena.match.record import End, Record
from arena.players import ugi
from arena.players.entrant import Entrant, Limits
from arena.players.lookup import from_entry
from arena.players.makeup import Makeup
from arena.players.process.probe import Probe, run_probe
from arena.players.process.sandbox import confine
from arena.players.program import Program, bot_environment
from arena.players.time_control import TimeControl, Timer


@dataclass(frozen=True)
class Turn:
    """Where to stop: before move `number`, counted from 1, or wherever the bot failed."""

    color: Color
    number: int


def turn_at(record: Record, number: int | None) -> Turn:
    """Without a `number`, the turn at which the match was forfeited or resigned."""
    moves = len(record.moves)
    if number is None:
        if record.end is End.RULES or record.winner is None:
            raise InputError(
                f"nobody forfeited match {record.id}; choose a move with --at N, from 1 to {moves}"
            )
        return Turn(record.winner.opponent, moves + 1)
    state = record.stored_game().new_state()
    for move in record.moves[: max(number - 1, 0)]:
        state.push(move)
    if not 1 <= number <= moves + 1 or state.is_over():
        raise InputError(f"--at must be from 1 to {moves}, the number of moves; it is {number}")
    return Turn(state.turn, number)


def entrant_of(name: str, entry: Mapping[str, Any], base: Path, foreign: bool) -> Entrant:
    """A bot of some results, from its `entry` in the stored settings.

    Only the names of its variables are stored, so their values come from our own environment,
    unless the results are `foreign` and might name any.
    """
    entrant = from_entry(entry, base)
    if problem := entrant.program.problem:
        raise InputError(f"{name} cannot start: {problem}")
    names = () if foreign else entry.get("env", ())
    env = tuple((key, os.environ[key]) for key in names if key in os.environ)
    stranger = entrant.program.stranger or (foreign and not entrant.program.is_built_in)
    return replace(entrant, program=replace(entrant.program, env=env, stranger=stranger))


def has_changed(entrant: Entrant, makeup: Makeup, played_as: str | None) -> bool:
    """Whether its files differ from those that played under this fingerprint."""
    return played_as != makeup.fingerprint or bool(makeup.changes(entrant.program))


def run_debugger(program: Program, lines: str, limits: Limits, played_it: bool) -> None:
    """On our own standard streams, until the person leaves it.

    A bot that `played_it` is held to its earlier moves, and any difference is told.
    """
    with NamedTemporaryFile("w", suffix=".ugi") as file:
        file.write(lines)
        file.flush()
        argv, environment = debugger_argv(program, file.name), bot_environment(program)
        argv += ["compare"] if played_it and not program.command else []
        if confined := limits.confines(program):
            shown = replace(program, files=(*program.files, Path(file.name)))
            argv, environment = confine(argv, environment, shown, limits)
        # Ctrl-C would kill bubblewrap, and cannot reach the session inside it.
        with subprocess.Popen(
            argv, cwd=program.folder, env=environment, start_new_session=confined
        ) as debugger:
            signal.signal(signal.SIGINT, lambda *_: _interrupt(debugger.pid) if confined else None)
            try:
                debugger.wait()
            finally:
                debugger.kill()


def _interrupt(bubblewrap: int) -> None:
    """The debugger is the first process inside that is not bubblewrap's own."""
    import psutil

    with suppress(psutil.Error, StopIteration):
        inside = psutil.Process(bubblewrap).children(recursive=True)
        next(each for each in inside if each.name() != "bwrap").send_signal(signal.SIGINT)


def debugger_argv(program: Program, script_file: str) -> list[str]:
    """Runs a Python bot in pdb or an engine in the system's debugger, and sends it the script."""
    if not program.command:
        debugger = "arena.players.host.debugger"
        return [sys.executable, "-P", "-m", debugger, program.class_location(), script_file]
    executable, *arguments = program.command
    if sys.platform == "darwin":
        start = f"process launch --stdin {shlex.quote(script_file)}"
        argv, remedy = ["lldb", "-o", start, "--", *program.command], "xcode-select --install"
    else:
        start = f"run {shlex.join(arguments)} < {shlex.quote(script_file)}"
        argv, remedy = ["gdb", "-quiet", "-ex", start, executable], "on Debian: apt install gdb"
    if not shutil.which(argv[0]):
        raise ArenaError(f"debugging an engine needs {argv[0]} ({remedy})")
    return argv


def script(record: Record, turn: Turn, entrant: Entrant, limits: Limits) -> str:
    """The UGI lines that the bot was sent. Its earlier turns rebuild its state and its `rng`."""
    game, color = record.stored_game(), turn.color
    is_engine = bool(entrant.program.command)
    declared = run_probe(Probe(0, entrant, (game,), limits)).parameters if is_engine else ()
    setup = ugi.match_setup(entrant, game, bot_seed(record.seed, color), declared)
    lines = [ugi.handshake(entrant), setup, "isready\n" * is_engine, ugi.NEW_GAME]
    timers = {
        side: Timer(TimeControl.parse(record.time[side]) if record.time else entrant.time)
        for side in Color
    }
    state = game.new_state()
    earlier = islice(zip(record.moves, record.seconds, strict=True), turn.number - 1)
    for move, seconds in [*earlier, ("", 0)]:
        if seconds is not None and not state.is_over():  # no bot was asked for the opening
            if state.turn is color:
                lines.append(ugi.position(state.history))
                lines += [ugi.legal(state)] if ugi.wants_legal(declared) else []
                lines.append(ugi.go(timers[color], *timers.values()))
            timers[state.turn].spend(seconds)
        if move:
            state.push(move)
    return "".join(lines)
