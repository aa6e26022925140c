"""The layout that `arena bots` and `arena games` share."""

from collections.abc import Mapping, Sequence

import click

from arena.plugins import Plugin


def show_plugins(plugins: Sequence[Plugin], facts: Sequence[tuple[str, Mapping[str, str]]]) -> None:
    """`facts` has a summary and labelled details for each plugin."""
    width = max((len(plugin.name) for plugin in plugins), default=0) + 2
    for plugin, (summary, details) in zip(plugins, facts, strict=True):
        rivals = [
            other.package
            for other in plugins
            if other.name.lower() == plugin.name.lower() and other.target != plugin.target
        ]
        labelled = {**details, "from": plugin.package, "unusable, as also in": ", ".join(rivals)}
        click.echo(f"{plugin.name:{width}}{summary}".rstrip())
        for label, text in labelled.items():
            if text:
                click.echo(f"{'':{width}}  {label}: {text}")
