"""What the commands that play share: a run with its progress shown, then the report."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli.output import note
from arena.cli.progress import Display
from arena.config.config import Config
from arena.errors import InputError
from arena.players.entrant import Entrant
from arena.players.parameters import Parameter
from arena.players.process.probe import Probe, run_probe
from arena.tournament.plan import Plan
from arena.tournament.run import Options, run

if TYPE_CHECKING:
    from arena.report.report import Report

RESULTS = Path("results")


def run_and_report(
    config: Config, folder: Path, options: Options, form: str = "table", named: bool = True
) -> "Report":
    """`named` says that the same command finds this folder again."""
    with resumable(folder, options, named):
        with Display(config.name) as display:
            run(config, folder, options, display)
        from arena.cli.report import publish

        return publish(folder, form)


@contextmanager
def resumable(folder: Path, options: Options, named: bool) -> Iterator[None]:
    """After an interrupt, say how to go on."""
    try:
        yield
    except KeyboardInterrupt:
        changes = [] if named else [f"with --out {shlex.quote(str(folder))}"]
        changes += ["without --fresh"] if options.fresh else []
        again = f"run the same command {' and '.join(changes) or 'again'}"
        raise KeyboardInterrupt(f"Finished matches are kept. To go on, {again}.") from None


def new_folder(stem: str) -> Path:
    """It is made at once, so that no other command takes it, and removed if it stays empty."""
    made = [] if RESULTS.exists() else [RESULTS]
    for number in count(1):
        with suppress(FileExistsError):
            (folder := RESULTS / f"{stem}-{number}").mkdir(parents=True)
            break

    @click.get_current_context().call_on_close
    def remove_if_empty() -> None:
        with suppress(OSError):
            for each in (folder, *made):
                each.rmdir()

    return folder


def probe_bot(config: Config, entrant: Entrant, spec: str, folder: Path) -> tuple[Parameter, ...]:
    """Start a bot once, to see that it can and what parameters it declares."""
    limits = Plan(config, config.entrants, config.limits).sandboxed(folder, note).limits
    probed = run_probe(Probe(0, entrant, config.boards, limits))
    if probed.problem:
        raise InputError(f"nothing was played: {spec} {probed.problem}")
    return probed.parameters
