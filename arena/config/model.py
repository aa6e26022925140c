"""The keys of a tournament file. `make schema` makes schema.json from them, for editors."""

import json
from collections.abc import Mapping
from os import PathLike
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_core import ErrorDetails

from arena.config import fields
from arena.config.fields import Number, Whole
from arena.config.yaml_file import Document, Unquoted
from arena.errors import InputError, did_you_mean, quoted
from arena.players.entrant import Limits
from arena.players.time_control import TimeControl

File = TypeVar("File", bound="MatchKeys")

_DEFAULT = Limits()
# On an optional field with a validator, pydantic writes bounds under its own names.
_KEYWORDS = {"ge": "minimum", "le": "maximum"}


class KeysModel(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,  # only the outermost model needs a validator
        use_attribute_docstrings=__name__ == "__main__",  # slow, and only for the schema
    )

    @model_validator(mode="before")
    @classmethod
    def _blank_is_default(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            keys = ", ".join(cls.model_fields)
            raise InputError(f"expected a mapping with keys among {keys}; found {quoted(data)}")
        return {k: v for k, v in data.items() if k not in cls.model_fields or not cls._blank(k, v)}

    @classmethod
    def _blank(cls, key: str, value: Any) -> bool:
        if isinstance(value, Unquoted) and value.lower() == "null":
            return not (cls is BotEntry and key == "name")  # a bot may be called anything
        return value is None


class GameEntry(KeysModel):
    """A game, with its options (such as `pie`) as further keys."""

    model_config = ConfigDict(extra="allow")

    name: fields.Text
    """A registered game (swarm, cilchefor), or a .py file that holds one."""
    sizes: fields.Sizes | None = None
    """Board sizes: 3, [3, 4] or 5-7. Default: the game's own."""
    size: fields.Sizes | None = None
    """The same as sizes."""

    @model_validator(mode="after")
    def _one_spelling(self) -> Self:
        if self.size and self.sizes:
            raise InputError("give either `size` or `sizes`, not both")
        return self


class BotEntry(KeysModel):
    name: fields.Name | None = None
    """What the results call it. Default: its registered name, file or folder."""
    use: fields.Text | None = None
    """A registered name, package.module:Class, or a path or pattern of .py files."""
    command: fields.Command | None = None
    """A program that speaks UGI, with its arguments."""
    params: fields.Params = Field(default_factory=dict)
    """Arguments for a Python bot's __init__, or an engine's options."""
    time: fields.Time | None = None
    """This bot's own time control."""
    games: fields.GameNames | None = None
    """The games that an engine can play."""
    dir: fields.Folder | None = None
    """The folder that it runs in. Its command is read from there, and a sandbox shows it that."""
    files: fields.Paths | None = None
    """Files, folders or patterns that a sandbox shows it, and that are copied with it."""
    env: fields.Env | None = None
    """Environment variables for it. Their values are never stored or shown."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.use is None) == (self.command is None):
            raise InputError(
                "a bot needs either `use` (for a Python bot) or `command` (for an engine)"
            )
        return self


class LimitsEntry(KeysModel):
    startup: fields.Seconds = _DEFAULT.startup
    """For importing a bot and its __init__."""
    grace: fields.Seconds = _DEFAULT.grace
    """How long after its limit a move still counts."""
    memory: fields.Memory = Field(default_factory=lambda: _DEFAULT.memory)
    """RAM for a bot and its child processes. Default: 2GB."""


class RatingEntry(KeysModel):
    mu: Number | None = Field(None, ge=-1e6, le=1e6)
    """The rating that a bot starts with."""
    sigma: Number | None = Field(None, ge=1e-3, le=1e6)
    """How uncertain that is."""
    beta: Number | None = Field(None, ge=1e-3, le=1e6)
    """How much a bot's play varies from match to match."""
    forfeits: fields.Truth | None = None
    """false rates only the matches that were played out or resigned. Points are unchanged."""


class SprtEntry(KeysModel):
    elo0: Number = Field(0, ge=-1000, le=1000)
    """The first bot's lead if it is no better."""
    elo1: Number = Field(10, ge=-1000, le=1000)
    """Its lead if it is better."""
    alpha: Number = Field(0.05, gt=0, lt=0.5)
    """The chance of wrongly finding it better."""
    beta: Number = Field(0.05, gt=0, lt=0.5)
    """The chance of wrongly finding it no better."""

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.elo0 >= self.elo1:
            raise InputError("elo0 must be less than elo1")
        return self


def entries_of(entry: Any, key: str) -> BeforeValidator:
    """A list in which a bare spec is short for `{key: spec}`."""

    def expand(value: Any) -> list[Any]:
        items = fields.listed(value)
        return [{key: x} if isinstance(x, str | PathLike) else x for x in items]

    return BeforeValidator(expand, json_schema_input_type=list[str | entry] | str)


class MatchKeys(KeysModel):
    """What every event that is written in a file has."""

    name: fields.FolderName | None = None
    """Results go to results/<name>. Default: the file's stem."""
    seed: Whole = 0
    """Fixes openings, Swiss lots and the bots' random numbers."""
    time: fields.Time = Field(default_factory=lambda: TimeControl(1))
    """For each move (100ms), or a bank with an increment (10s+100ms). Default: 1s."""
    openings: fields.Openings = "auto"
    """auto, balanced, none, a number of random moves, a list of move sequences, or their file."""
    games: Annotated[list[GameEntry], entries_of(GameEntry, "name")]
    """The games and board sizes to play."""
    withdrawn: fields.Names = ()
    """Bots that play no more. Their matches stand."""
    limits: LimitsEntry = Field(default_factory=LimitsEntry)


class TournamentFile(MatchKeys):
    """A tournament for `arena run`."""

    format: fields.Text = Field(
        "round-robin", examples=["round-robin", "swiss", "gauntlet", "knockout"]
    )
    """round-robin, swiss, knockout, or gauntlet (the first bot against each other)."""
    seeding: fields.Folder | None = None
    """Knock-out: the results folder whose standings give the seeds. Default: the order of bots."""
    top: Whole | None = Field(None, ge=2)
    """Knock-out: only so many of the best seeds enter."""
    rounds: Whole | None = Field(None, ge=1)
    """Default: 1; for Swiss, log2 of the number of bots, rounded up."""
    matches_per_pairing: Whole = Field(2, ge=2)
    """On each board. Even, so that colours balance."""
    bots: Annotated[list[BotEntry], entries_of(BotEntry, "use")]
    """At least two."""
    sandbox: fields.Sandbox = None
    """Which bots are confined: strangers' (auto, the default), all (true) or none (false)."""
    rating: RatingEntry = Field(default_factory=RatingEntry)
    """TrueSkill's parameters."""
    sprt: SprtEntry | None = None
    """Two bots only: stop as soon as it is clear whether the first is better."""

    @field_validator("matches_per_pairing")
    @classmethod
    def _even(cls, matches: int) -> int:
        if matches % 2:
            raise InputError(
                f"must be even, so that each bot plays both colours; did you mean {matches + 1}?"
            )
        return matches


_SECTIONS: dict[object, type[KeysModel]] = {
    "bots": BotEntry,
    "limits": LimitsEntry,
    "rating": RatingEntry,
    "sprt": SprtEntry,
}


def validate(document: Document, model: type[File]) -> File:
    """Raises one `InputError` that lists what is wrong, each with its line."""
    try:
        return model.model_validate(document.data)
    except ValidationError as invalid:
        errors = sorted(invalid.errors(), key=lambda error: error["type"] == "missing")[:10]
        causes = [f"{document.where(*error['loc'])}: {_cause(error, model)}" for error in errors]
        raise InputError("\n".join(causes)) from None


def _cause(error: ErrorDetails, model: type[KeysModel]) -> str:
    location = error["loc"]
    key = next((part for part in reversed(location) if isinstance(part, str)), "")
    if error["type"] == "extra_forbidden":
        known = (_SECTIONS[location[0]] if len(location) > 1 else model).model_fields
        hint = did_you_mean(key, known) or f"; the keys here are {', '.join(known)}"
        if key in LimitsEntry.model_fields and location[0] != "limits":
            hint = f"; it belongs under limits: {{{key}: ...}}"
        return f"unknown key {quoted(key)}{hint}"
    if error["type"] == "missing":
        return f"the key {key!r} is missing"
    if error["type"] == "value_error":
        cause = str(error["ctx"]["error"])
    else:
        cause = f"{error['msg'].removeprefix('Input ')}, not {quoted(error['input'])}"
    return f"{key}: {cause}" if key else cause


def _tidied(node: Any) -> Any:
    if isinstance(node, list):
        return [_tidied(item) for item in node]
    if isinstance(node, dict):
        return {_KEYWORDS.get(k, k): _tidied(v) for k, v in node.items() if k != "title"}
    return node


if __name__ == "__main__":
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    print(json.dumps(dialect | _tidied(TournamentFile.model_json_schema()), indent=2))
