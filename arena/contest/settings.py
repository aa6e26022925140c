"""contest.yaml. A running server follows the changes to it that leave the ratings comparable."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, PlainValidator

from arena.config import fields
from arena.config.config import Config
from arena.config.model import BotEntry, MatchKeys, TournamentFile, entries_of, validate
from arena.config.reader import config_of
from arena.config.yaml_file import read_document
from arena.errors import ArenaError, InputError, quoted
from arena.players.entrant import Limits
from arena.players.process.build import MissingToolchain
from arena.players.process.sandbox import prepared
from arena.players.program import Program
from arena.players.time_control import TimeControl


def _read_deadline(value: Any) -> datetime:
    text = str(value).strip().upper()
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f"write it like 2031-03-01 18:00+01:00, not {quoted(value)}") from None
    if len(text) <= len(str(date.min)):
        raise InputError(f"add the time of day, as in {moment.date()} 23:59")
    return moment if moment.tzinfo else moment.astimezone()


class ContestFile(MatchKeys):
    bots: Annotated[list[BotEntry], entries_of(BotEntry, "use")] = Field(default_factory=list)
    deadline: Annotated[datetime, PlainValidator(_read_deadline)] | None = None
    uploads_per_day: fields.Whole = Field(10, ge=1, le=10_000)
    matches_per_version: fields.Whole = Field(200, ge=2, le=100_000)


@dataclass(frozen=True)
class Contest:
    path: Path
    folder: Path  # of its results
    config: Config  # whose entrants are the organiser's own bots
    time: TimeControl
    deadline: datetime | None
    uploads_per_day: int
    matches_per_version: int

    @classmethod
    def read(cls, path: Path, out: Path | None) -> Self:
        file = validate(document := read_document(path), ContestFile)
        shared = {key: value for key, value in file if key in TournamentFile.model_fields}
        config = config_of(TournamentFile.model_construct(**shared), document, path)
        for bot in (bot for bot in config.entrants if "@" in bot.name):
            raise InputError(f"{config.place_of(bot.name)}: give {bot.name} a name with no @")
        folder = (out or Path("results", config.name)).absolute()
        limits = file.uploads_per_day, file.matches_per_version
        return cls(path, folder, config, file.time, file.deadline, *limits)

    @property
    def terms(self) -> dict[str, Any]:
        """What every rated match must have in common."""
        config = self.config
        games = sorted(map(str, config.boards))
        return {"games": games, "the game's file": config.rules, "time": str(self.time)}

    def require_terms(self, earlier: dict[str, Any]) -> None:
        if changed := [key for key, value in self.terms.items() if earlier[key] != value]:
            raise InputError(
                f"{self.path}: {changed[0]} cannot change, since the uploads in {self.folder} were "
                "checked and rated as it was. Undo the change, or start another contest with --out"
            )

    def reread(self) -> Self:
        """Raises `InputError`."""
        new = self.read(self.path, self.folder)
        new.require_terms(self.terms)
        return replace(new, config=replace(new.config, name=self.config.name))

    @property
    def limits(self) -> Limits:
        return self.config.limits

    def confined(self) -> Self:
        """With limits that hide the results and the organiser's files from every upload."""
        config, folder = self.config, self.folder
        programs = [bot.program for bot in config.entrants]
        programs.append(Program(use="", folder=folder, base=folder, stranger=True))
        try:
            limits = prepared(config.limits, programs, folder, config.base)
        except (InputError, MissingToolchain):  # of building the organiser's own bots
            raise
        except ArenaError as error:
            cause = str(error).rpartition("\n")[0]  # its last line offers --no-sandbox
            raise ArenaError(f"a contest runs uploads only in the sandbox, but {cause}") from None
        return replace(self, config=replace(config, limits=limits))

    def is_open(self, now: float) -> bool:
        return self.deadline is None or now <= self.deadline.timestamp()

    def has_withdrawn(self, bot: str) -> bool:
        return bot.casefold() in map(str.casefold, self.config.withdrawn)

    def when(self, moment: float) -> str:
        """In the deadline's time zone, or else the server's."""
        zone = self.deadline.tzinfo if self.deadline else None
        return datetime.fromtimestamp(moment).astimezone(zone).isoformat(" ", "minutes")
