"""Holding each match of a run to its bots' makeups, so that none is stored under another's code."""

import errno
import os
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from arena.execution.pool import Lost
from arena.games import Color
from arena.match.record import Record
from arena.origin import foreign_folder
from arena.players.entrant import Entrant, Limits
from arena.players.folders import is_file
from arena.players.makeup import ENTRY, Makeup, Reading, digest_or_absent, is_among, shown
from arena.players.process.observer import ABSENT
from arena.players.versions import Version
from arena.store.writer import WritableStore

_LEFT_OUT = "was not frozen with it (add the bot again, and it will be)"
ON_A_WORKER = "on a worker of the cluster"
_FEW_MATCHES = 1_000  # to renew a fingerprint in; with more, that waits for the end of the run


@dataclass
class _Account:
    entrant: Entrant
    fingerprint: str  # that its stored matches have
    version: Version | None
    foreign_ladder: Path | None  # that of a version which is confined as someone else's
    passed: Reading | Makeup | None = None  # the last that was in order, as most repeat it


@dataclass
class _Match:
    record: Record
    seen: dict[str, Makeup]  # by bot
    doubts: dict[str, dict[str, str]] = field(default_factory=dict)  # by bot, then by file


class Ledger:
    """A file that seems changed may be one that the bot has written in a match still under way.

    So a match in doubt is held back, and no more are begun, until those have ended.
    """

    def __init__(self, entrants: Iterable[Entrant], limits: Limits, store: WritableStore) -> None:
        self._store = store
        self._held: list[_Match] = []
        self._unsaved: set[str] = set()
        self._accounts: dict[str, _Account] = {}
        self._kin: defaultdict[object, list[_Account]] = defaultdict(list)
        for entrant in entrants:
            program = entrant.program
            version = Version.read(program.copy) if program.copy and not program.problem else None
            confined = version and limits.confines(program)
            ladder = foreign_folder(version.folder.parent) if version and confined else None
            account = _Account(entrant, entrant.fingerprint, version, ladder)
            self._accounts[entrant.name] = account
            self._kin[program.use, program.folder].append(account)

    @property
    def in_doubt(self) -> bool:
        return bool(self._held)

    def sift(self, outcomes: Iterable[Record | Lost]) -> Iterator[Record | Lost]:
        """Pass on the matches that are sure. One whose files were only touched is played again."""
        for outcome in outcomes:
            if isinstance(outcome, Lost):
                yield outcome
            else:
                self._held.append(_Match(outcome, dict(self._see(outcome))))
        held, self._held = self._held, []
        for match in held:
            doubts = ((bot, self._doubts(self._accounts[bot], s)) for bot, s in match.seen.items())
            match.doubts = {bot: files for bot, files in doubts if files} or self._hampered(match)
            if match.doubts:
                self._held.append(match)
            else:
                yield self._touched(match) or self._enter(match)

    def labelled(self, record: Record) -> Record:
        """Call it just before the record is stored, as a fingerprint may have been renewed."""
        if prints := record.fingerprint:
            prints["black"] = self._accounts[record.black].fingerprint
            prints["white"] = self._accounts[record.white].fingerprint
        return record

    def save(self, played: int) -> None:
        """Inside the transaction that stores the matches, and before them."""
        while self._unsaved:
            account = self._accounts[self._unsaved.pop()]
            self._store.set_makeup(account.entrant.name, account.entrant.makeup)
            if played < _FEW_MATCHES:
                self._renew(account)

    def close(self) -> dict[str, list[str]]:
        """Renew the fingerprints, and return the files that stopped the run, by bot."""
        stopped: dict[str, list[str]] = {}
        for match in self._held:
            for bot, doubts in match.doubts.items():
                account = self._accounts[bot]
                makeup, program = account.entrant.makeup, account.entrant.program
                makeup.hold_to(doubts)
                # The next version of this bot is to be frozen with them.
                makeup.files |= {name: ABSENT for name, how in doubts.items() if how == _LEFT_OUT}
                self._unsaved.add(bot)
                stopped.setdefault(bot, makeup.describe(doubts, program))
        with self._store.transaction():
            self.save(0)
            for account in self._accounts.values():
                self._renew(account)
        return stopped

    def _renew(self, account: _Account) -> None:
        entrant = account.entrant
        if (
            not entrant.program.problem
            and (now := entrant.makeup.fingerprint) != account.fingerprint
        ):
            self._store.renew_fingerprint(entrant.name, account.fingerprint, now)
            account.fingerprint, settings = now, self._store.meta("settings")
            settings["bots"][entrant.name]["fingerprint"] = now
            self._store.set_meta("settings", settings)

    def _see(self, record: Record) -> Iterator[tuple[str, Makeup]]:
        for color, reading in record.readings.items():
            account = self._accounts[record.bot(Color(color))]
            if reading == account.passed:
                continue
            makeup, program = account.entrant.makeup, account.entrant.program
            seen = makeup.seen(reading, program) if isinstance(reading, Reading) else reading
            # One program may play under several names, and each reads what the others write.
            for each in self._kin[program.use, program.folder] if seen.written else ():
                self._add(each.entrant, Makeup("", seen.home, written=seen.written))
            yield account.entrant.name, seen

    def _doubts(self, account: _Account, seen: Makeup) -> dict[str, str]:
        makeup, program = account.entrant.makeup, account.entrant.program
        doubts = makeup.conflicts(seen)
        if seen.stale:
            doubts |= {
                name: how for name, how in makeup.changes(program).items() if name in seen.stale
            }
        for name, digest in makeup.news(seen).items():
            path, version = makeup.path_of(name, program), account.version
            if seen.elsewhere and is_file(path) and digest != digest_or_absent(path):
                doubts[name] = f"{'differs' if digest else 'is missing'} {ON_A_WORKER}"
            elif version and not digest and version.lacks(path):
                doubts[name] = _LEFT_OUT
            elif version and digest and version.is_older_than(path):
                doubts[name] = "has changed since it was frozen"
        return doubts

    def _hampered(self, match: _Match) -> dict[str, dict[str, str]]:
        """Someone else's version was frozen outside the sandbox, and may need what that denies."""
        record = match.record
        for color in Color if record.readings else ():
            account = self._accounts[bot := record.bot(color)]
            if (ladder := account.foreign_ladder) is None:
                continue
            makeup, program = account.entrant.makeup, account.entrant.program
            how = f"which the sandbox forbids; to allow it: arena trust {shlex.quote(str(ladder))}"
            for name in makeup.files:
                if not any(map(makeup.path_of(name, program).is_relative_to, program.files)):
                    return {bot: {name: f"lies outside its copy, {how}"}}
            said = record.output.get(color, "") if record.end.is_forfeit else ""
            if os.strerror(errno.EROFS) in said:
                return {bot: {ENTRY: f"writes a file, {how}"}}
        return {}

    def _touched(self, match: _Match) -> Lost | None:
        for bot, seen in match.seen.items():
            makeup, program = (entrant := self._accounts[bot].entrant).makeup, entrant.program
            for name in (name for name in seen.stale if not is_among(name, makeup.written)):
                file = shown(makeup.path_of(name, program), program)
                return Lost(match.record.id, f"{file} was touched while {bot} played")
        return None

    def _enter(self, match: _Match) -> Record:
        record = match.record
        for color, reading in record.readings.items():
            account = self._accounts[bot := record.bot(Color(color))]
            if bot in match.seen:
                self._add(account.entrant, match.seen[bot])
                account.passed = reading
        return record

    def _add(self, entrant: Entrant, seen: Makeup) -> None:
        if entrant.makeup.add(seen):
            self._unsaved.add(entrant.name)
