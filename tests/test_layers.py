"""The shape of the source, as docs/architecture.md gives it."""

import ast
import re
from pathlib import Path

import arena
from arena.formats import FORMATS

ROOT = Path(__file__).parents[1]
# Each may import only from those before it.
LAYERS = [
    "errors",
    "names",
    "wording",
    "seeds",
    "specs",
    "plugins",
    "private",
    "origin",
    "games",
    "players",
]
LAYERS += ["match", "pettingzoo", "check", "stats", "store", "results.summary", "config"]
LAYERS += ["submissions", "formats", "results"]
LAYERS += ["execution", "tournament", "ladder", "analysis", "play", "views"]
LAYERS += ["api", "__init__", "cli", "__main__"]
# A notebook asks the state itself for its picture.
UPWARD = {("arena/games/state.py", "arena.views.board.svg")}


def nodes(folder):
    for path in sorted((ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text())):
            yield path.relative_to(ROOT), node


def imports(folder):
    """What is imported from arena, as (file, module, name)."""
    for path, node in nodes(folder):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            found = [(node.module, alias.name) for alias in node.names]
        else:
            found = [(a.name, "") for a in node.names] if isinstance(node, ast.Import) else []
        yield from ((path, *each) for each in found if each[0].partition(".")[0] == "arena")


def layer(module, name=""):
    if (whole := module.removeprefix("arena.")) in LAYERS:
        return LAYERS.index(whole)
    part = module.split(".")[1] if "." in module else name if name in LAYERS else "__init__"
    return LAYERS.index(part)


def test_a_part_imports_only_from_the_parts_above_it():
    upward = {
        (str(path), module)
        for path, module, name in imports("arena")
        if layer(module, name) > layer(".".join(path.with_suffix("").parts))
    }
    assert upward == UPWARD


def test_only_the_cli_prints_or_exits():
    banned = {"print", "exit", "sys.exit", "click.echo", "click.secho", "echo", "secho"}
    callers = {
        path
        for path, node in nodes("arena")
        if isinstance(node, ast.Call) and ast.unparse(node.func) in banned
    }
    # A module that is run as a process of its own has streams of its own.
    programs = {c for c in callers if '__name__ == "__main__"' in (ROOT / c).read_text()}
    assert {caller.parts[1] for caller in callers - programs} == {"cli"}


def test_bots_use_only_the_public_names():
    for path, module, name in imports("bots"):
        assert module == "arena" and name in ("", *arena.__all__), path


def source_of(*parts):
    """Each line of these parts, as (file, line)."""
    for path in sorted(p for part in parts for p in (ROOT / "arena" / part).rglob("*")):
        if path.suffix in (".py", ".js", ".html"):
            yield from ((path, line) for line in path.read_text().splitlines())


def test_only_the_formats_ask_which_format_it_is():
    names = "|".join(kind.name for kind in FORMATS)
    parts = ["check", "stats", "store", "results", "execution", "tournament", "play", "views"]
    assert not [
        found for found in source_of(*parts) if re.search(rf"['\"]({names})['\"]", found[1])
    ]
    modules = {module for part in [*parts, "cli"] for _, module, _ in imports(f"arena/{part}")}
    named = {module for module in modules if module.startswith("arena.formats.")}
    assert named == {"arena.formats.base"}


def test_no_format_sees_the_store():
    lines = [found for found in source_of("formats") if found[0].name != "__init__.py"]
    assert not [found for found in lines if re.search(r"\b(Writable)?Store\b", found[1])]


def test_views_store_and_stats_know_no_game_by_name():
    lines = source_of("views", "store", "stats", "results")
    assert not [found for found in lines if re.search("['\"](swarm|cilchefor)", found[1], re.I)]


def test_no_part_touches_the_private_attributes_of_anothers_objects():
    touched = {
        (str(path), ast.unparse(node))
        for part in ("views", "store", "stats", "results", "play")
        for path, node in nodes(f"arena/{part}")
        if isinstance(node, ast.Attribute)
        and re.fullmatch("_[a-z].*", node.attr)
        and ast.unparse(node.value) not in ("self", "cls")
    }
    assert not touched


def test_stats_have_no_database_and_views_start_no_process():
    for part, banned in (("stats", "sqlite3|arena.store"), ("views", "subprocess|players.process")):
        assert not [f for f in source_of(part) if re.search(rf"(import|from) .*({banned})", f[1])]


def test_the_public_names():
    classes = ["Bot", "Clock", "Color", "Game", "HexGame", "IllegalMoveError"]
    classes += ["SquareGame", "State"]
    functions = ["load_bot", "load_game", "load_results", "play_match", "run_tournament"]
    assert arena.__all__ == [*classes, *functions]


def test_a_name_that_is_read_from_results_never_reaches_what_would_run_a_file():
    readers = ("match", "stats", "store", "results", "ladder", "analysis", "views")
    names = {(str(path), name) for part in readers for path, _, name in imports(f"arena/{part}")}
    assert not {found for found in names if found[1] in ("load_game", "game_class")}
