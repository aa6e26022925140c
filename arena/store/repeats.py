"""What makes a match a repeat, and so no new evidence.

It repeats an earlier one with the same board, bots, colours and ending if they share either hash:

- `digest`, of all the moves, wherever the opening ended;
- `continuation`, of the position that the opening reached and the moves from there.
"""

import json
from collections.abc import Hashable, Sequence
from functools import lru_cache
from hashlib import blake2b
from sqlite3 import Connection

from arena.games import Game
from arena.match.record import Record

# SQL for the match in the table of this name. With no position known, it has only its digest.
CONTINUATION = "ifnull((SELECT continuation FROM continuations WHERE id = {0}.id), {0}.digest)"


def marks(setting: Hashable, digest: int, continuation: int) -> set[Hashable]:
    """A repeat shares one with an earlier match. `setting` tells board, bots and ending apart."""
    return {(setting, digest), (setting, continuation)}


def digest(record: Record) -> int:
    return _hashed(record.moves, record)


class Continuations:
    """Replays only the opening, and that once for the matches that share it."""

    def __init__(self) -> None:
        self._games: dict[str, Game | None] = {}
        self._key = lru_cache(maxsize=4096)(self._key_after)

    def of(self, record: Record) -> int | None:
        """None without an opening, or without rules that can tell where it led."""
        if not record.opening:
            return None
        board = repr((record.game, record.size, record.options, record.rules))
        try:
            if board not in self._games:
                self._games[board] = None  # one that does not load is tried once
                self._games[board] = record.stored_game()
            key = self._key(board, record.moves[: record.opening])
        except Exception:  # untrusted, missing or faulty rules must not cost anyone a match
            return None
        return (
            None if key is None else _hashed((f"{key}\n", *record.moves[record.opening :]), record)
        )

    def keep(self, db: Connection, record: Record) -> None:
        if (found := self.of(record)) is not None:
            db.execute("REPLACE INTO continuations VALUES (?, ?)", (record.id, found))

    def _key_after(self, board: str, opening: tuple[str, ...]) -> int | None:
        if (game := self._games[board]) is None:
            return None
        state = game.new_state()
        for move in opening:
            state.push(move)
        return state.key()


def _hashed(words: Sequence[str], record: Record) -> int:
    # With other parameters, the same moves are no repeat.
    played = " ".join(words) + (json.dumps(record.params) if record.params else "")
    return int.from_bytes(blake2b(played.encode(), digest_size=7).digest())
