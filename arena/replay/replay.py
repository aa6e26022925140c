"""One match to be shown: stored, in a file, pasted, or being played."""

import json
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any

from arena.errors import InputError, error_prefix
from arena.games import Color, Game, State, traits_of
from arena.games.registry import stored_game
from arena.games.source import digest_of
from arena.games.state import plain_score
from arena.match.move_text import read_moves
from arena.match.record import RECORD_FORMAT, End, Record
from arena.players.notes import Note
from arena.specs import write_scalar
from arena.wording import duration, one_line, score_text

NAMELESS = {Color.BLACK: "Black", Color.WHITE: "White"}
FORFEITS = {
    End.TIMEOUT: "ran out of time",
    End.ILLEGAL: "made an illegal move",
    End.CRASH: "crashed",
    End.MEMORY: "ran out of memory",
}
_MAX_UNFINISHED_BYTES = 1 << 20


@dataclass(frozen=True, slots=True)
class Replay:
    state: State  # after the last move
    names: Mapping[Color, str] = field(default_factory=NAMELESS.copy)
    seconds: Sequence[float | None] = ()  # may be shorter than the moves
    record: Record | None = None  # None for moves that were pasted or played by hand
    debug_command: str | None = None
    board: str = ""  # what to call it, if not as the game does

    @property
    def game(self) -> Game:
        return self.state.game

    @property
    def moves(self) -> tuple[str, ...]:
        return self.state.history

    @property
    def forfeited(self) -> bool:
        return self.record is not None and self.record.end.is_forfeit

    @property
    def ended_early(self) -> bool:
        """By a forfeit or a resignation."""
        return self.record is not None and self.record.end is not End.RULES

    def name(self, color: Color, width: int = 100) -> str:
        return one_line(self.names[color], width)

    def title(self) -> str:
        return f"{self.name(Color.BLACK)} vs {self.name(Color.WHITE)}"

    def subtitle(self) -> str:
        board = self.board or str(self.game)
        if self.record is None:
            return board
        return f"{board}, match {self.record.id}, round {self.record.round}"

    def time_of(self, number: int) -> str:
        """How long move `number` took, in words."""
        if self.record and 0 < number <= self.record.opening:
            return "opening"
        seconds = self.seconds[number - 1] if 0 < number <= len(self.seconds) else None
        return "" if seconds is None else duration(seconds, ms_decimals=1)

    def note_of(self, number: int) -> Note | None:
        notes = self.record.notes if self.record else ()
        return notes[number - 1] if 0 < number <= len(notes) else None

    def params(self) -> dict[Color, str]:
        """In words, of each side that was given parameters for this match, as in tuning."""
        given = (self.record and self.record.params) or {}
        return {
            color: one_line(", ".join(f"{k}={write_scalar(v)}" for k, v in given[color].items()))
            for color in Color
            if given.get(color)
        }

    def result(self) -> str:
        if self.record and self.ended_early and (winner := self.record.winner):
            loser = self.name(winner.opponent)
            if not self.forfeited:
                return f"{self._side(winner)} wins: {loser} resigned"
            return f"{self._side(winner)} wins by forfeit: {loser} {FORFEITS[self.record.end]}"
        if not self.state.is_over():
            return f"Unfinished, {self.state.turn} to move"
        if winner := self.state.winner():
            return f"{self._side(winner)} wins{self._margin(winner)}"
        return "A draw"

    def _margin(self, winner: Color) -> str:
        """Scores that are lists, as in Swarm, are told up to the first place where they differ."""
        won, lost = self.state.score(winner), self.state.score(winner.opponent)
        if not (isinstance(won, tuple | list) and won):
            return f", {score_text(won)} to {score_text(lost)}"
        told = []
        for more, less in zip_longest(won, lost, fillvalue=0):
            told.append(f"{score_text(more)} to {score_text(less)}")
            if more != less:
                break
        return f" on {traits_of(self.game.name).score_label.lower()}, {', then '.join(told)}"

    def as_json(self) -> dict[str, Any]:
        """A record. A game that is not over has no result, and is marked as unfinished."""
        if self.record:
            return self.record.as_json()
        game, state, moves = self.game, self.state, self.moves
        known: dict[str, Any] = {"game": game.name, "size": game.size, "options": game.options}
        known |= {"rules": rules} if (rules := digest_of(game)) else {}
        known |= {color.value: self.names[color] for color in Color} | {"moves": moves}
        if not state.is_over():
            return {"format": RECORD_FORMAT, "unfinished": True, **known}
        return Record(
            **known,
            id=1,
            pair=None,
            round=1,
            seed=0,
            opening=0,
            time=None,
            fingerprint=None,
            seconds=(*self.seconds, *[None] * (len(moves) - len(self.seconds))),
            winner=state.winner(),
            end=End.RULES,
            score={color.value: plain_score(state.score(color)) for color in Color},
            detail="",
        ).as_json()

    def _side(self, color: Color) -> str:
        name = self.name(color)
        return name if name == NAMELESS[color] else f"{name} ({color})"


def replay_of(record: Record, debug_command: str | None = None) -> Replay:
    state = record.stored_game().new_state()
    for move in record.moves:
        state.push(move)
    names = {color: record.bot(color) for color in Color}
    return Replay(state, names, record.seconds, record, debug_command)


# The store is imported late, as pasted moves and `arena play` have no need of it.


def stored_replay(folder: Path, match_id: int) -> Replay:
    """A match of a results folder, checked against the rules."""
    from arena.store.importer import verify
    from arena.store.reader import open_store

    with open_store(folder) as store:
        record = store.record(match_id)
        with error_prefix(f"match {match_id} of {folder}"):
            verify(record)
        # Imported results do not say where their bots are.
        debuggable = record.end is not End.RULES and store.meta("base") is not None
        command = shlex.join(["arena", "debug", str(store.folder), str(record.id)])
    return replay_of(record, command if debuggable else None)


def stored_records(folders: Iterable[str], ids: Iterable[int]) -> Iterator[Record]:
    """The match with each id, from the folder beside it. Each is read when it is asked for."""
    from arena.store.reader import open_store

    with ExitStack() as stack:
        stores = {}
        for folder, match_id in zip(folders, ids, strict=True):
            if folder not in stores:
                stores[folder] = stack.enter_context(open_store(Path(folder)))
            yield stores[folder].record(match_id)


def read_replay(path: Path) -> Replay:
    """The record, or the unfinished game, in a JSON file, checked against the rules."""
    from arena.store.database import DATABASE
    from arena.store.importer import read_record_file, verify

    if path.is_dir() or path.name == DATABASE:
        raise InputError(f"which match of {path}? Add its id; arena matches lists them")
    if unfinished := _read_unfinished(path):
        return unfinished
    record = read_record_file(path)
    with error_prefix(str(path)):
        verify(record)
    return replay_of(record)


def _read_unfinished(path: Path) -> Replay | None:
    """The game in a file that is marked as unfinished; None for any other file."""
    if not path.is_file() or path.stat().st_size > _MAX_UNFINISHED_BYTES:
        return None
    try:
        saved = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return None
    if not isinstance(saved, dict) or saved.get("unfinished") is not True:
        return None
    try:
        game = stored_game(saved["game"], saved["size"], saved["options"], saved.get("rules"))
        state = read_moves(game, " ".join(saved["moves"]))
    except KeyError as error:
        raise InputError(f"{path}: the field {error} is missing") from None
    except (TypeError, InputError) as error:
        raise InputError(f"{path}: {error}") from None
    names = {color: str(saved.get(color, NAMELESS[color])) for color in Color}
    return Replay(state, names)
