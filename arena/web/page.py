"""Joining a template, its styles and its scripts into one HTML file."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from arena.wording import printable

HERE = Path(__file__).parent


def render(
    template: str | Path,
    *,
    styles: Sequence[str | Path],
    scripts: Sequence[str | Path],
    data: Any,
    **values: Any,
) -> str:
    """A page that loads nothing and runs no script but its own, which is given `data`.

    A name stands for one of the shared files here. A feature gives the paths of its own.
    """
    path = HERE / "templates" / template
    script = _joined("js", "dom", *scripts)
    return (
        _environment(path.parent)
        .get_template(path.name)
        .render(
            style=_joined("css", "page", *styles),
            script=script,
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
            data=data,
            **values,
        )
    )


@cache  # a server would otherwise compile its templates for every request
def _environment(folder: Path) -> Environment:
    environment = Environment(
        loader=FileSystemLoader([folder, HERE / "templates"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["printable"] = printable
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment


@cache
def _joined(kind: str, *names: str | Path) -> Markup:
    paths = (name if isinstance(name, Path) else HERE / kind / f"{name}.{kind}" for name in names)
    return Markup("\n".join(path.read_text("utf-8") for path in paths))
