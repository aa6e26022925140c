"""From a tournament file or mapping to a `Config`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.games import Game, load_game
from arena.match.job import Side
from arena.players.entrant import Limits
from arena.tournament import roster
from arena.tournament.config import MAX_BOTS, MAX_MATCHES, Config
from arena.tournament.fields import read_folder_name, typed
from arena.tournament.model import TournamentFile, validate
from arena.tournament.openings import Openings, spell_opening
from arena.tournament.yaml_file import Document, read_document


def load_config(
    source: str | os.PathLike[str] | Mapping[str, Any], label: str = "the tournament"
) -> Config:
    """Raises `InputError` with the file, line and cause. `label` stands for a mapping's file."""
    if isinstance(source, Mapping):
        path, base, document = None, Path.cwd(), Document(label, source)
    else:
        path = Path(os.path.normpath(Path(source).absolute()))
        base, document = path.parent, read_document(Path(source))
    file = validate(document)
    boards = _boards(file, document)
    sides, entries = _field(file, document, boards, base, path)
    with _blame(document, "name"):
        name = file.name or read_folder_name(path.stem if path else "tournament")
    config = Config(
        name=name,
        seed=file.seed,
        format=file.format,
        given_rounds=file.rounds,
        matches_per_pairing=file.matches_per_pairing,
        openings=_openings(file, document, boards),
        boards=boards,
        sides=sides,
        limits=Limits(**dict(file.limits), sandbox=file.sandbox),
        rating=file.rating.model_dump(exclude_none=True),
        sprt=file.sprt.model_dump() if file.sprt else None,
        base=base,
        path=path,
        document=document,
        entries=entries,
    )
    _check_size(config)
    return config


@contextmanager
def _blame(document: Document, *location: str | int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise document.error(location, error) from None


def _boards(file: TournamentFile, document: Document) -> tuple[Game, ...]:
    boards: list[Game] = []
    for index, entry in enumerate(file.games):
        options = typed(entry.model_extra)
        with _blame(document, "games", index):
            default = load_game(entry.name)
        for key, value in options.items():
            with _blame(document, "games", index, key):
                load_game(entry.name, **{key: value})
        with _blame(document, "games", index, "size" if entry.size else "sizes"):
            for size in entry.sizes or entry.size or [default.size]:
                board = load_game(entry.name, size, **options)
                if board in boards:
                    raise InputError(f"{board} is listed twice")
                boards.append(board)
    if not boards:
        raise document.error(("games",), "list at least one game, such as swarm")
    return tuple(boards)


def _field(
    file: TournamentFile,
    document: Document,
    boards: tuple[Game, ...],
    base: Path,
    path: Path | None,
) -> tuple[tuple[Side, ...], dict[str, int]]:
    sides: list[Side] = []
    entries: dict[str, int] = {}
    for index, entry in enumerate(file.bots):
        with _blame(document, "bots", index):
            for entrant in roster.entrants(entry, base, path):
                if entrant.name in entries:
                    field = [*(side.entrant for side in sides), entrant]
                    alike = [e for e in field if e.name == entrant.name and e.source]
                    first = document.lines.get(("bots", entries[entrant.name]))
                    raise InputError(
                        f"two bots are called {entrant.name!r}"
                        + (f" (the other is on line {first})" if first else "")
                        + "; give one a name of its own: {name: other, use: ...}"
                        + "".join(f", or rename {e.use}" for e in alike[:1])
                    )
                if len(sides) == MAX_BOTS:
                    raise InputError(f"more bots than the limit of {MAX_BOTS:,}")
                if entrant.command:
                    roster.check_engine_params(entrant, boards)
                entries[entrant.name] = index
                sides.append(Side(entrant, entry.time or file.time))
    if len(sides) < 2:
        raise document.error(("bots",), f"a tournament needs at least two bots, not {len(sides)}")
    return tuple(sides), entries


def _openings(file: TournamentFile, document: Document, boards: tuple[Game, ...]) -> Openings:
    if not isinstance(file.openings, list):
        return file.openings
    spelled = []
    for index, moves in enumerate(file.openings):
        with _blame(document, "openings", index):
            spellings = [spell_opening(board, moves) for board in boards]
        same = all(spelling == spellings[0] for spelling in spellings)
        spelled.append(list(spellings[0]) if same else moves)
    return spelled


def _check_size(config: Config) -> None:
    document = config.document
    if config.sprt and (len(config.sides) != 2 or config.format == "swiss"):
        raise document.error(("sprt",), "sprt needs exactly two bots, and no Swiss format")
    if config.matches > MAX_MATCHES:
        key = "rounds" if config.rounds > config.matches_per_pairing else "matches_per_pairing"
        cause = f"{config.matches:,} matches are more than the limit of {MAX_MATCHES:,}"
        raise document.error((key,), cause)
