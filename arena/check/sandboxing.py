"""What a sandbox does to a bot that plays well outside one."""

from collections.abc import Iterable
from pathlib import Path

from arena.errors import ArenaError
from arena.players.makeup import Reading, shown
from arena.players.process.sandbox import require_sandbox
from arena.players.program import Program
from arena.wording import few

RULES = (
    "In a sandbox a bot sees only its own files and the installed packages, writes only in the "
    "temporary folder, and has no network, no home folder and none of your environment variables."
)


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
    remedy = "call it bot.py and put it in a folder of its own with those"
    if not program.source:
        remedy = "list those under `files` in its entry, or give it a `dir`"
    needs = few([shown(path, program) for path in hidden])
    return f"It needs {needs}, which a sandbox would hide. To hand it in, {remedy}."
