"""What the shell offers for an argument that names a bot or a game."""

from glob import escape
from pathlib import Path

import click
from click.shell_completion import CompletionItem

from arena import plugins


def complete_game(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    return _registered("game", typed)


def complete_bot(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    names = _registered("bot", typed)
    if not names:
        return [CompletionItem(typed, type="file")]
    # A shell cannot mix words with its own file completion.
    files = sorted(path.name for path in Path().glob(f"{escape(typed)}*"))
    return [CompletionItem(name) for name in [*names, *files] if not name.startswith(".")]


def _registered(kind: str, typed: str) -> list[str]:
    return [plugin.name for plugin in plugins.installed(kind) if plugin.name.startswith(typed)]
