"""From a tournament file or mapping to a `Config`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.config.config import MAX_BOTS, Config
from arena.config.entrants import Entered, check_engine_params, entrants_of, without_clashes
from arena.config.fields import read_folder_name, typed
from arena.config.model import TournamentFile, validate
from arena.config.openings import Openings, read_book, spell_opening
from arena.config.yaml_file import Document, Places, read_document
from arena.errors import InputError, MissingOption
from arena.games import Game, load_game
from arena.games.registry import relative_to
from arena.games.source import digest_of
from arena.players.entrant import Entrant, Limits
from arena.players.folders import resolve


def load_config(
    source: str | os.PathLike[str] | Mapping[str, Any], label: str = "the tournament"
) -> Config:
    """Raises `InputError` with the file, line and cause. `label` stands for a mapping's file."""
    if isinstance(source, Mapping):
        path, document = None, Document(label, data=source)
    else:
        path, document = Path(source), read_document(Path(source))
    config = config_of(validate(document, TournamentFile), document, path)
    if len({*config.entries, *config.withdrawn}) < 2:
        cause = f"a tournament needs at least two bots, not {len(config.entrants)}"
        raise document.error(("bots",), cause)
    return config


def config_of(file: TournamentFile, document: Document, path: Path | None) -> Config:
    """With its games, bots and openings looked up."""
    path = path and Path(os.path.normpath(path.absolute()))
    base = path.parent if path else Path.cwd()
    boards = _boards(file, document, base)
    entrants, entries = _field(file, document, boards, base, path)
    with _blame(document, "name"):
        name = file.name or read_folder_name(path.stem if path else "tournament")
    return Config(
        name=name,
        seed=file.seed,
        format=file.format,
        rounds=file.rounds,
        matches_per_pairing=file.matches_per_pairing,
        openings=_openings(file, document, boards, base),
        boards=boards,
        entrants=entrants,
        withdrawn=file.withdrawn,
        limits=Limits(**dict(file.limits), sandbox=file.sandbox),
        rating=file.rating.model_dump(exclude_none=True),
        format_options={"sprt": file.sprt.model_dump() if file.sprt else None},
        base=base,
        path=path,
        places=Places(document.label, document.lines),
        entries=entries,
        seeding=Path(os.path.relpath(resolve(file.seeding, base))) if file.seeding else None,
        top=file.top,
    )


@contextmanager
def _blame(document: Document, *location: str | int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise document.error(location, error) from None


def _boards(file: TournamentFile, document: Document, base: Path) -> tuple[Game, ...]:
    boards: list[Game] = []
    for index, entry in enumerate(file.games):
        options = typed(entry.model_extra)
        with _blame(document, "games", index):
            spec = relative_to(base, entry.name)
            try:
                default, one_by_one = load_game(spec), options
            except MissingOption:
                default, one_by_one = load_game(spec, **options), {}
            if any(b.name == default.name and digest_of(b) != digest_of(default) for b in boards):
                raise InputError(
                    f"two games are called {default.name!r}; change the `name` of one of them"
                )
        for key, value in one_by_one.items():  # to name the line of a bad one
            with _blame(document, "games", index, key):
                load_game(spec, **{key: value})
        with _blame(document, "games", index, "size" if entry.size else "sizes"):
            for size in entry.sizes or entry.size or [default.size]:
                board = load_game(spec, size, **options)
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
) -> tuple[tuple[Entrant, ...], dict[str, int]]:
    entrants: list[Entrant] = []
    entries: dict[str, int] = {}
    found: list[Entered] = []
    for index, entry in enumerate(file.bots):
        with _blame(document, "bots", index):
            found += entrants_of(entry, index, base, path)
            if len(found) > MAX_BOTS:
                raise InputError(f"there are more bots than the limit of {MAX_BOTS:,}")
    for each in without_clashes(found):
        entrant = each.entrant
        with _blame(document, "bots", each.index):
            if entrant.name in entries:
                alike = [
                    e for e in (*entrants, entrant) if e.name == entrant.name and e.program.source
                ]
                first = document.lines.get(("bots", entries[entrant.name]))
                raise InputError(
                    f"two bots are called {entrant.name!r}"
                    + (f" (the other is on line {first})" if first else "")
                    + "; give one a name of its own: {name: other, use: ...}"
                    + "".join(f", or rename {e.program.use}" for e in alike[:1])
                )
            if entrant.program.command:
                check_engine_params(entrant, boards)
        entries[entrant.name] = each.index
        entrants.append(replace(entrant, time=file.bots[each.index].time or file.time))
    return tuple(entrants), entries


def _openings(
    file: TournamentFile, document: Document, boards: tuple[Game, ...], base: Path
) -> Openings:
    if isinstance(file.openings, Path):
        with _blame(document, "openings"):
            return read_book(Path(os.path.relpath(base / file.openings.expanduser())), boards)
    if not isinstance(file.openings, list):
        return file.openings
    spelled = []
    for index, moves in enumerate(file.openings):
        with _blame(document, "openings", index):
            spellings = [spell_opening(board, moves) for board in boards]
        same = all(spelling == spellings[0] for spelling in spellings)
        spelled.append(list(spellings[0]) if same else moves)
    return spelled
