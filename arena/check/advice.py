"""What a bot's author should change when a check fails, in a sandbox or outside one."""

from collections.abc import Iterable
from pathlib import Path

from arena.check.scenarios import SITUATIONS, ScenarioFailed
from arena.errors import ArenaError
from arena.games import State
from arena.games.registry import spec_of, unusual_options
from arena.players import ugi
from arena.players.entrant import Entrant
from arena.players.failure import End
from arena.players.makeup import Reading, shown
from arena.players.process.sandbox import require_sandbox
from arena.players.program import Program
from arena.wording import few

_MOVES_SHOWN = 100
TRY_AGAIN = "Fix that, and run the check again."
RULES = (
    "In a sandbox a bot sees only its own files and the installed packages, writes only in the "
    "temporary folder, and has no network, no home folder and none of your environment variables."
)


def for_failure(entrant: Entrant, failed: ScenarioFailed) -> str:
    end, state, is_engine = failed.failure.end, failed.state, bool(entrant.program.command)
    if end is End.MEMORY:
        return "Use less memory, for example by limiting the size of its tables and search trees."
    if failed.is_unclaimed:
        return "Add the game to the bot's `games`, or do not enter the bot for it."
    if state is None:
        return TRY_AGAIN if entrant.program.problem else _for_start(is_engine, end is End.TIMEOUT)
    if end is End.TIMEOUT and is_engine:
        return (
            "Answer both 'go movetime MS' and 'go p1time MS p2time MS p1inc MS p2inc MS' with "
            "'bestmove M' in time, and flush after each line."
        )
    if end is End.TIMEOUT:
        return "Look at the clock often, and return once clock.elapsed() reaches clock.budget."
    if special := next((each for each in SITUATIONS if each.holds(state)), None):
        if end is End.CRASH and not is_engine:
            return f"Fix that error. This may be the cause: {special.advice}"
        return special.advice
    if is_engine:
        return (
            "Play out the whole 'position' line, then answer 'go' with 'bestmove' and a legal move."
        )
    if end is End.ILLEGAL:
        return (
            "Return a move that is legal in the position that choose_move was given. If the bot "
            "pushes moves as it searches, call state.legal_moves() before it does."
        )
    return "Fix that error. To reproduce it, call choose_move in this position."


def for_randomness(entrant: Entrant) -> str:
    if entrant.program.command:
        return (
            "At 'uginewgame', clear all tables and seed all randomness from the option Seed, "
            "which is sent before every match."
        )
    return (
        "Take all randomness from self.rng, make no generator without a seed, and keep nothing "
        "that affects play from one match to the next."
    )


def for_perft(state: State, depth: int) -> str:
    if state.is_over():
        return "The game is over here, so there are no moves to count."
    hint = f"The legal moves are: {few(state.legal_moves(), _MOVES_SHOWN)}."
    return hint if depth == 1 else f"Count the ways to play exactly {depth} more moves. {hint}"


def for_unknown_game(entrant: Entrant, known: list[str]) -> str:
    if entrant.program.command:
        return f"If it plays only {' and '.join(known)}, check it with --game {known[0]}."
    return f"If it plays only {' and '.join(known)}, say so in its class: games = {known}"


def position(entrant: Entrant, state: State) -> str:
    """What to paste, into the engine or into Python, to be there again."""
    if entrant.program.command:
        return f"The position: {ugi.position(state.history).strip()}"
    game = state.game
    unusual = unusual_options(game)
    options = "".join(f", {key}={value!r}" for key, value in unusual.items())
    start = f"load_game({spec_of(game)!r}, {game.size}{options})"
    if not state.history:
        return f"The position: {start}.new_state()"
    # With the last move in its history, since that is the one that bots look at.
    before = state.copy()
    last = before.pop()
    return f"The position: {start}.new_state({before.position()!r}).child({last!r})"


def _for_start(is_engine: bool, late: bool) -> str:
    if is_engine:
        return "Answer 'ugi' with 'ugiok' and 'isready' with 'readyok', and flush after each line."
    if late:
        return (
            "Do less work at import and in __init__. Put code that should run only in a script "
            'under: if __name__ == "__main__":'
        )
    return TRY_AGAIN


def has_sandbox() -> bool:
    try:
        require_sandbox()
    except ArenaError:
        return False
    return True


def hidden_files(program: Program, readings: Iterable[Reading]) -> list[Path]:
    """Those that it was seen to read outside a sandbox, and that its entry does not declare."""
    read = {Path(path) for reading in readings if not reading.blind for path in reading.read}
    roots = [*program.files, *map(Path.resolve, program.files)]
    return sorted(path for path in read if not any(map(path.is_relative_to, roots)))


def refused_deeds(program: Program, readings: list[Reading]) -> str:
    """In words, such as "writes log.txt and reads ../net.bin". Empty if there are none."""
    written = sorted({Path(path) for reading in readings for path in reading.written})
    deeds = {"writes": written, "reads": hidden_files(program, readings)}
    return " and ".join(
        f"{deed} {few([shown(path, program) for path in paths])}"
        for deed, paths in deeds.items()
        if paths
    )


def what_to_hand_in(program: Program, hidden: list[Path]) -> str:
    remedy = "name it bot.py and put it in a folder of its own with those files"
    if not program.source:
        remedy = "list those files under `files` in its entry, or give it a `dir`"
    needs = few([shown(path, program) for path in hidden])
    return f"It needs {needs}, which a sandbox would hide. To hand it in, {remedy}."
