"""The files that a new bot starts from. The templates lie beside this one."""

import keyword
import re
import sys
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from string import Template

from arena import plugins
from arena.errors import InputError, quoted
from arena.games import native

MAX_NAME = 40
_NAME = re.compile(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", re.ASCII | re.IGNORECASE)
_FILES = {
    "cpp": ("search.h", "evaluate.h", "options.h", "game.h", "main.cpp", "Makefile"),
    "rust": ("main.rs", "Makefile"),
    "java": ("Bot.java", "Makefile"),
    "javascript": ("bot.js", "package.json", "Makefile"),
}


def write_starter(
    name: str, single_file: bool, folder: Path, language: str | None = None
) -> list[Path]:
    """Write all the files or none, and return their paths within `folder`, the bot's first.

    With a `language` they make a folder that plays as it is, and otherwise a Python package.
    """
    if not _NAME.fullmatch(name) or len(name) > MAX_NAME:
        raise InputError(
            f"{quoted(name)} cannot name a bot: start with a letter, and use up to {MAX_NAME} "
            "letters, digits and single hyphens, as in my-bot"
        )
    module = _module(name)
    if language:
        files = {Path(name, path): text for path, text in _folder(name, language).items()}
    else:
        templates = _single_file(module) if single_file else _package(name, module)
        files = {path: starter_text(each, name, single_file) for path, each in templates.items()}
    for top in sorted({path.parts[0] for path in files}):
        if (folder / top).exists() or (folder / top).is_symlink():
            raise InputError(
                f"{top} exists already, so nothing was written; move it, or use another folder"
            )
    if owner := _bot_named(name) or ("" if language else _module_owner(name, single_file)):
        raise InputError(f"the name {name} is taken by {owner}; try my-{name}")
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with (folder / path).open("x", encoding="utf-8") as file:
            file.write(text)
    return list(files)


def starter_text(template: str, name: str, single_file: bool = True) -> str:
    module = _module(name)
    words = "".join(map(str.capitalize, module.split("_")))
    values = {
        "name": name,
        "module": module,
        "cls": words if words.endswith("Bot") and words != "Bot" else f"{words}Bot",
        "spec": f"./{module}.py" if single_file else name,
    }
    text = Path(__file__).with_name(f"{template}.in").read_text(encoding="utf-8")
    return Template(text).substitute(values)


def _module(name: str) -> str:
    return name.lower().replace("-", "_")


def _folder(name: str, language: str) -> dict[str, str]:
    if language == "python":
        return {"bot.py": starter_text("bot.py", name)}
    sources = {each: Path(__file__).with_name(language) / each for each in _FILES[language]}
    if language == "cpp":
        rules = sorted(Path(native.__file__).with_name("rules").iterdir())
        # The batched playouts would double the time of every build.
        sources |= {f"rules/{path.name}": path for path in rules if path.stem != "playouts"}
    return {
        path: source.read_text(encoding="utf-8").replace("@NAME@", name)
        for path, source in sources.items()
    }


def _single_file(module: str) -> dict[Path, str]:
    return {Path(f"{module}.py"): "bot.py", Path("tournament.yaml"): "tournament.yaml"}


def _package(name: str, module: str) -> dict[Path, str]:
    return {
        Path(name, "src", module, "__init__.py"): "bot.py",
        Path(name, "tests", f"test_{module}.py"): "test.py",
        Path(name, "pyproject.toml"): "pyproject.toml",
        Path(name, "tournament.yaml"): "tournament.yaml",
    }


def _bot_named(name: str) -> str:
    for plugin in plugins.installed("bot"):
        if plugin.name.lower() in (name.lower(), _module(name)):
            return f"a bot from {plugin.package}"
    return ""


def _module_owner(name: str, single_file: bool) -> str:
    """What has this name already. A module of the same name would hide or replace it."""
    module = _module(name)
    if module in ("arena", "bot"):
        return "arena itself"
    if keyword.iskeyword(module) or module in sys.stdlib_module_names:
        return "Python"
    if not single_file and (
        getattr(find_spec(module), "origin", None) or [*distributions(name=name)]
    ):
        return "an installed package"
    return ""
