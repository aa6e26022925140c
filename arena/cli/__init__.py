"""The `arena` command: the table of its subcommands, and how each of them ends."""

import gc
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any

import click

from arena.api import NO_WINDOWS
from arena.cli.interrupts import handle_interrupts, was_interrupted
from arena.cli.output import Unread, color_allowed, guard_streams, note, warn
from arena.errors import ArenaError, InputError, did_you_mean
from arena.games.faults import rules_blamed

# A command's module is imported only when it is asked for, and imports what is heavy only when
# it runs, so that `arena --help` is quick and no plugin can break it.
JOBS = {
    "Write a bot": {
        "new-bot": "arena.cli.bots:new_bot_command",
        "check": "arena.check.command:command",
        "play": "arena.play.command:command",
        "engine": "arena.cli.bots:engine_command",
        "bots": "arena.cli.installed:bots_command",
    },
    "Improve it": {
        "duel": "arena.cli.run:duel_command",
        "ladder": "arena.ladder.command:command",
        "tune": "arena.tuning.command:command",
        "analyse": "arena.analysis.command:command",
        "debug": "arena.check.debug_command:command",
    },
    "Run a tournament": {
        "unpack": "arena.submissions.command:command",
        "run": "arena.cli.run:run_command",
        "watch": "arena.watch.command:command",
        "redo": "arena.cli.matches:redo_command",
    },
    "Hold a contest": {
        "contest": "arena.contest.command:command",
        "submit": "arena.contest.command:submit_command",
    },
    "Read the results": {
        "report": "arena.cli.report:command",
        "matches": "arena.cli.matches:matches_command",
        "replay": "arena.cli.replay:command",
        "export": "arena.cli.matches:export_command",
        "import": "arena.cli.matches:import_command",
    },
    "Design a game": {
        "balance": "arena.balance.command:command",
        "train": "arena.training.command:command",
        "games": "arena.cli.installed:games_command",
        "trust": "arena.cli.trust:command",
    },
}
COMMANDS = {name: place for names in JOBS.values() for name, place in names.items()}
ALIASES = {"analyze": "analyse"}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        cmd_name = ALIASES.get(cmd_name, cmd_name)
        if cmd_name not in COMMANDS:
            if not ctx.resilient_parsing:
                ctx.fail(f"no command is called {cmd_name!r}{did_you_mean(cmd_name, COMMANDS)}")
            return None
        command: click.Command = resolve_name(COMMANDS[cmd_name])
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for job, names in JOBS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(job):
                formatter.write_dl(
                    (name.ljust(width), command.get_short_help_str(formatter.width - 6 - width))
                    for name, command in commands.items()
                    if command
                )

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with plain_endings(ctx):  # --help and --version print from here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with plain_endings(ctx):
            return super().invoke(ctx)


@contextmanager
def plain_endings(ctx: click.Context) -> Iterator[None]:
    """Turn what is no bug into a message and an exit status."""
    try:
        with rules_blamed():
            yield
        sys.stdout.flush()
    except Unread:
        # The reader has what it wanted. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        ctx.exit(0)
    except KeyboardInterrupt as interrupt:
        note(" ".join(["\nInterrupted.", *map(str, interrupt.args)]))
        ctx.exit(130)
    except (ArenaError, OSError) as error:
        note(f"Error: {error}")
        ctx.exit(2 if isinstance(error, InputError) else 1)
    except Exception as error:
        if not was_interrupted() or isinstance(error, click.exceptions.Exit | click.Abort):
            raise
        note("\nInterrupted.")
        ctx.exit(130)


def show_version(ctx: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted and not ctx.resilient_parsing:
        from importlib.metadata import version

        from arena.games import native

        rules = "native" if native.in_use() else "pure Python"
        click.echo(f"arena {version('hexarena')} ({rules} rules)")
        ctx.exit()


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--version",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=show_version,
    help="Show the version and which rules are in use.",
)
def arena() -> None:
    """Run bot tournaments and rate the bots.

    \b
    Example:
      arena duel mcts greedy --matches 10

    \b
    For completion, put this in ~/.bashrc (or with zsh_source in ~/.zshrc):
      eval "$(_ARENA_COMPLETE=bash_source arena)"
    """


def main() -> None:
    if sys.platform == "win32":
        sys.exit(f"Error: {NO_WINDOWS}")
    guard_streams()
    handle_interrupts()
    gc.set_threshold(20_000)  # or a command's imports are searched for garbage a hundred times
    # pydantic would read every package's entry points, and fail on a garbled one.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
        warnings.filterwarnings("default", module=r"arena(_bots)?\.", category=RuntimeWarning)
        warnings.showwarning = lambda message, *_, **__: warn(str(message))
    arena(prog_name="arena", color=None if color_allowed() else False)
