"""What `run` and `duel` share: playing with progress shown, then the standings."""

from pathlib import Path

from arena.cli.progress import Display
from arena.tournament.config import Config
from arena.tournament.run import Options, run


def run_and_report(config: Config, folder: Path, options: Options, to_resume: str) -> None:
    """`to_resume` says how to go on after an interrupt."""
    try:
        with Display(config.name) as display:
            run(config, folder, options, display)
        from arena.cli.report import publish

        publish(folder)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"Finished matches are kept. To go on, {to_resume}.") from None
