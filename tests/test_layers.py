"""The shape of the source, as docs/architecture.md gives it."""

import ast
from pathlib import Path

import arena

ROOT = Path(__file__).parents[1]
# Each may import only from those before it.
LAYERS = ["errors", "names", "specs", "plugins", "games", "players", "match", "store", "stats"]
LAYERS += ["tournament", "views", "results", "api", "__init__", "cli", "__main__"]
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
    part = module.split(".")[1] if "." in module else name if name in LAYERS else "__init__"
    return LAYERS.index(part)


def test_a_part_imports_only_from_the_parts_above_it():
    upward = {
        (str(path), module)
        for path, module, name in imports("arena")
        if layer(module, name) > LAYERS.index(path.parts[1].removesuffix(".py"))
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
    private = {
        path.parts[2]
        for path, module, name in imports("bots")
        if module != "arena" or name not in arena.__all__
    }
    assert private == {"champion"}  # its search is compiled into the native module


def test_the_public_names():
    classes = ["Bot", "Clock", "Color", "Game", "HexGame", "IllegalMoveError", "State"]
    assert arena.__all__ == [*classes, "load_game", "load_results", "run_tournament"]
