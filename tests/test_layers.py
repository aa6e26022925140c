"""The shape of the source, as docs/architecture.md gives it."""

import ast
import re
from collections import Counter
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

import arena
from arena.formats import FORMATS

ROOT = Path(__file__).parents[1]
# Each may import only from those before it.
CORE = ["errors", "wording", "labels", "seeds", "specs", "atomic", "plugins", "origin"]
CORE += ["games", "board", "players", "match", "pettingzoo", "stats", "store", "config", "formats"]
CORE += ["execution", "tournament", "web", "replay", "report", "api", "__init__", "cli", "__main__"]
FEATURES = ["check", "play", "watch", "analysis", "tuning", "ladder", "balance", "submissions"]
FEATURES += ["contest", "training"]


@cache
def trees(folder):
    paths = sorted((ROOT / folder).rglob("*.py"))
    assert paths, f"there is no {folder}"
    return {path.relative_to(ROOT): ast.parse(path.read_text()) for path in paths}


def nodes(folder):
    for path, tree in trees(folder).items():
        yield from ((path, node) for node in ast.walk(tree))


def module_at(path):
    return ".".join(path.with_suffix("").parts).removesuffix(".__init__")


MODULES = {module_at(path): path for path in trees("arena")}


def imported(node):
    """What a statement imports from arena, as (module, name)."""
    if isinstance(node, ast.ImportFrom):
        assert not node.level, f"a relative import: {ast.unparse(node)}"
        found = [(node.module, alias.name) for alias in node.names]
    else:
        found = [(alias.name, "") for alias in node.names] if isinstance(node, ast.Import) else []
    for module, name in found:
        if module.partition(".")[0] == "arena":
            yield (f"{module}.{name}", "") if f"{module}.{name}" in MODULES else (module, name)


def imports(folder):
    """As (file, module, name), with those inside functions and those for type checkers."""
    return [(path, *each) for path, node in nodes(folder) for each in imported(node)]


def executed(node):
    """The nodes that can run, in functions too."""
    yield node
    for_types = isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"
    for child in node.orelse if for_types else ast.iter_child_nodes(node):
        yield from executed(child)


def part_of(path):
    return path.parts[1].removesuffix(".py")


def test_every_part_is_in_the_core_or_is_a_feature():
    assert set(map(part_of, MODULES.values())) == {*CORE, *FEATURES}


def test_a_part_imports_only_from_the_core_above_it():
    allowed = {part: CORE[: place + 1] for place, part in enumerate(CORE)}
    allowed |= {feature: [*CORE, feature] for feature in FEATURES}
    allowed["contest"] += ["check", "ladder", "submissions"]
    assert not {
        (str(path), module)
        for path, module, _ in imports("arena")
        if part_of(MODULES[module]) not in allowed[part_of(path)]
    }


def test_no_modules_import_each_other_in_a_circle():
    graph = {
        module_at(path): {module for node in executed(tree) for module, _ in imported(node)}
        for path, tree in trees("arena").items()
    }
    TopologicalSorter(graph).prepare()  # raises CycleError, which names the modules


def test_the_core_names_a_feature_only_in_its_two_tables():
    named = re.compile(rf"\barena\.({'|'.join(FEATURES)})\b")
    files = {path for path in MODULES.values() if named.search((ROOT / path).read_text())}
    tables = {str(path) for path in files if part_of(path) in CORE}
    assert tables == {"arena/cli/__init__.py", "arena/formats/__init__.py"}


def test_no_two_classes_share_a_name():
    names = Counter(node.name for _, node in nodes("arena") if isinstance(node, ast.ClassDef))
    assert not [name for name, count in names.items() if count > 1]


def test_only_commands_print_or_exit():
    banned = {"print", "exit", "sys.exit", "click.echo", "click.secho", "echo", "secho"}
    callers = {
        path
        for path, node in nodes("arena")
        if isinstance(node, ast.Call) and ast.unparse(node.func) in banned
    }
    # A module that is run as a process of its own has streams of its own.
    programs = {c for c in callers if '__name__ == "__main__"' in (ROOT / c).read_text()}
    terminal = ("command", "debug_command", "dialogue", "progress")
    commands = {c for c in callers if part_of(c) in FEATURES and c.stem in terminal}
    assert set(map(part_of, callers - programs - commands)) == {"cli"}


def test_bots_use_only_the_public_names():
    for path, module, name in imports("bots"):
        assert module == "arena" and name in ("", *arena.__all__), path


VIEWS = ("board", "web", "replay", "report")


def source_of(*parts):
    """Each line of these parts, as (file, line)."""
    for path in sorted(p for part in parts for p in (ROOT / "arena" / part).rglob("*")):
        if path.suffix in (".py", ".js", ".html"):
            yield from ((path, line) for line in path.read_text().splitlines())


def test_only_the_formats_ask_which_format_it_is():
    names = "|".join(FORMATS)
    parts = ["check", "stats", "store", "execution", "tournament", "play", "watch", *VIEWS]
    assert not [
        found for found in source_of(*parts) if re.search(rf"['\"]({names})['\"]", found[1])
    ]
    modules = {module for part in [*parts, "cli"] for _, module, _ in imports(f"arena/{part}")}
    named = {module for module in modules if module.startswith("arena.formats.")}
    assert named == {"arena.formats.base", "arena.formats.summary"}


def test_no_format_sees_the_store():
    lines = [found for found in source_of("formats") if found[0].name != "__init__.py"]
    lines += [found for found in source_of(*FEATURES) if found[0].name == "format.py"]
    assert not [found for found in lines if re.search(r"\b(Writable)?Store\b", found[1])]


def test_views_store_and_stats_know_no_game_by_name():
    lines = source_of("store", "stats", "watch", *VIEWS)
    assert not [found for found in lines if re.search("['\"](swarm|cilchefor)", found[1], re.I)]


def test_no_part_touches_the_private_attributes_of_anothers_objects():
    touched = {
        (str(path), ast.unparse(node))
        for part in ("store", "stats", "play", "watch", *VIEWS)
        for path, node in nodes(f"arena/{part}")
        if isinstance(node, ast.Attribute)
        and re.fullmatch("_[a-z].*", node.attr)
        and ast.unparse(node.value) not in ("self", "cls")
    }
    assert not touched


def test_stats_have_no_database_and_views_start_no_process():
    for parts, banned in (["stats"], "sqlite3|arena.store"), (VIEWS, "subprocess|players.process"):
        assert not [f for f in source_of(*parts) if re.search(rf"(import|from) .*({banned})", f[1])]


def test_the_public_names():
    classes = ["Bot", "Clock", "Color", "Game", "HexGame", "IllegalMoveError"]
    classes += ["SquareGame", "State"]
    functions = ["load_bot", "load_game", "load_results", "play_match", "run_tournament"]
    assert arena.__all__ == [*classes, *functions]


def test_a_name_that_is_read_from_results_never_reaches_what_would_run_a_file():
    readers = ("match", "stats", "store", "ladder", "analysis", "watch", *VIEWS)
    found = (each for part in readers for each in imports(f"arena/{part}"))
    loaders = {path for path, _, name in found if name in ("load_game", "game_class")}
    assert {path.name for path in loaders} <= {"command.py"}  # which loads what the user types
