"""A bot as it is entered, and the limits that it plays under."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from arena.players.makeup import Makeup
from arena.players.program import Program
from arena.players.time_control import TimeControl


@dataclass(frozen=True, slots=True)
class Entrant:
    """A name in the standings: a program, with parameters and a clock."""

    name: str
    program: Program
    params: dict[str, Any] = field(default_factory=dict)
    time: TimeControl = TimeControl(1)  # noqa: RUF009 (it is frozen)
    fingerprint: str = ""  # of its makeup, with the parameters that it was entered with
    makeup: Makeup = field(default_factory=lambda: Makeup("", ""), compare=False)  # so far

    def with_params(self, params: Mapping[str, Any] | None) -> Self:
        """These replace its own parameters of the same names, and the others stay."""
        return replace(self, params={**self.params, **params}) if params else self

    def with_makeup(self, makeup: Makeup) -> Self:
        return replace(self, makeup=makeup, fingerprint=makeup.fingerprint)

    def with_problem(self, problem: str) -> Self:
        """The same entrant, unable to start."""
        return replace(self, program=replace(self.program, problem=problem))


@dataclass(frozen=True, slots=True)
class Limits:
    startup: float = 30.0
    grace: float = 0.1
    memory: int = 2 << 30
    sandbox: bool | None = None  # None confines strangers' bots, and no others
    hidden: tuple[Path, ...] = ()  # from a sandboxed bot, even inside a folder that it sees

    def confines(self, program: Program) -> bool:
        return program.stranger if self.sandbox is None else self.sandbox
