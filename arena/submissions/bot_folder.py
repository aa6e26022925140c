"""From what one student handed in to the files of a folder with a bot.py or a Makefile."""

import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import BytesIO
from keyword import iskeyword
from pathlib import PurePosixPath

from arena.errors import InputError
from arena.players.program import FOLDER_BOT
from arena.players.recipe import MAKEFILES, PRODUCT
from arena.submissions.archive import (
    MAX_ZIPS,
    Files,
    Member,
    PastLimit,
    Reader,
    members_of,
    open_zip,
)
from arena.submissions.source import PythonFile, imported_by, read_sources
from arena.wording import few, one_line

BOT = PurePosixPath(FOLDER_BOT)
ENTRIES = (FOLDER_BOT, *MAKEFILES)  # a folder with one of these is a bot
# Canvas adds -1 to a name that it has seen before, or after -7 a UUID. Browsers add (1).
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_COPY = re.compile(
    rf"(?P<stem>[^.].*?)(?:-\d{{1,3}}|-{_UUID}| ?\(\d{{1,3}}\))(?P<suffix>(?:\.[A-Za-z]\w*)*)"
)
_SIDE_FOLDERS = {"test", "tests", "examples", "build", "dist", "arena_bots", "old", "backup"}
_PICKLES = (".pkl", ".pickle", ".joblib", ".pt", ".pth")  # they name the modules of their classes
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz", ".xz", ".bz2")
_ALIAS = b"""\
# Written by arena unpack: this file became bot.py, and others import it by its old name.
import sys

import bot

sys.modules[__name__] = bot
"""
_ENTRY = "# Written by arena unpack: the bot is in a package.\nfrom {module} import {classes}\n"


@dataclass(frozen=True)
class BotFolder:
    files: Files  # bot.py first, if there is one
    problem: str  # why it will not play as it is
    notes: tuple[str, ...]  # choices that the organiser may want to overrule
    size: int  # of all that was read
    is_past_limit: bool

    @property
    def has_bot(self) -> bool:
        return any(str(path) in ENTRIES for path in self.files)


def bot_folder(members: Sequence[Member], reader: Reader, in_order: bool = False) -> BotFolder:
    """`in_order` says that later uploads come last among the members."""
    files: Files = {}
    is_past_limit = False
    try:
        files = _opened(reader.read(members), reader, in_order)
        files = _arranged(files, reader)
    except InputError as error:
        is_past_limit = isinstance(error, PastLimit)
        if not reader.problems or is_past_limit:  # else it is a mere consequence
            reader.problems.append(str(error))
        # For the organiser to look at. Without one of the `ENTRIES` nothing enters by mistake.
        files = _set_aside(_without_top(files), ENTRIES)
    problem = one_line("; ".join(reader.problems[:3]))
    notes = tuple(map(one_line, reader.notes))
    return BotFolder(files, problem, notes, reader.size, is_past_limit)


def _opened(files: Files, reader: Reader, in_order: bool) -> Files:
    """ZIPs are opened only until a bot is found: one beside a bot is its data, or a copy."""
    for depth in range(MAX_ZIPS + 1):
        files = _with_first_names(files, reader, in_order and depth == 0)
        zips = [path for path in files if path.suffix.lower() == ".zip"]
        if not zips:
            break
        sources = _sources(files)
        if any(source.bots for source in _likely(sources)) or _makefiles(files, sources):
            reader.notes.append(f"did not open {few(zips)}, as there is a bot outside")
            break
        if depth == MAX_ZIPS:
            raise PastLimit(f"has ZIPs inside ZIPs past the limit of {MAX_ZIPS}")
        for path in zips:
            try:
                archive = open_zip(BytesIO(files[path]), path.name)
            except InputError as error:
                reader.problems.append(str(error))
                continue
            del files[path]
            place = path.parent / path.stem.strip(".") if len(zips) > 1 else path.parent
            with archive:
                inside = [replace(m, path=place / m.path) for m in members_of(archive)]
                files |= reader.read(inside)
    return files


def _with_first_names(files: Files, reader: Reader, in_order: bool) -> Files:
    """Undo the numbering of copies, unless the code goes by it.

    Of several copies the last counts, but only if they are known to be `in_order` of upload.
    """
    copies = {path: found for path in files if (found := _COPY.fullmatch(path.name))}
    code = b"\n".join(text for path, text in files.items() if copies and _is_python(path))
    words = set(re.findall(r"[\w.-]+", code.decode(errors="replace")))
    versions: dict[PurePosixPath, list[PurePosixPath]] = {}
    for path in files:
        first = path
        if copy := copies.get(path):
            # As in "layer-1.npy" or f"layer-{n}.npy".
            is_meant = not words.isdisjoint([path.name, path.stem, f"{copy['stem']}-"])
            if _is_python(path) or not is_meant:
                first = path.with_name(copy["stem"] + copy["suffix"])
        versions.setdefault(first, []).append(path)
    renamed: Files = {}
    for first, paths in versions.items():
        is_used = first.name in words or first.suffix.lower() in (".py", ".zip")
        if not ((in_order or is_used) if len(paths) == 1 else (in_order and is_used)):
            renamed |= {path: files[path] for path in paths}
            continue
        renamed[first] = files[paths[-1]]
        if older := [path.name for path in paths if files[path] != renamed[first]]:
            reader.notes.append(f"took {paths[-1].name} as a later copy of {few(older)}")
    return renamed


def _is_python(path: PurePosixPath) -> bool:
    return path.suffix.lower() == ".py"


def _sources(files: Files) -> list[PythonFile]:
    if python := {path: text for path, text in files.items() if _is_python(path)}:
        return read_sources(python)
    # Notepad saves bot.py.txt.
    texts = {path: text for path, text in files.items() if path.suffix.lower() in ("", ".txt")}
    return [source for source in read_sources(texts) if source.bots and not source.error]


def _likely(sources: list[PythonFile]) -> list[PythonFile]:
    """Without tests and old versions, which often define bots too."""
    return [
        source
        for source in sources
        if not re.fullmatch(r"tests?(_.*)?|.*_test|conftest|setup", source.path.stem.lower())
        and _SIDE_FOLDERS.isdisjoint(name.lower() for name in source.path.parent.parts)
    ]


def _arranged(files: Files, reader: Reader) -> Files:
    files = _without_top(files)
    sources = _sources(files)
    if makefiles := _makefiles(files, sources):
        return _to_build(files, makefiles)
    bot = _choose(sources, files, reader)
    used = imported_by(bot, sources)
    reader.problems += [source.error for source in used if source.error]
    if not any(source.bots or source.error for source in used):
        reader.problems.append(f"{bot.path.name} has no subclass of Bot")
    if package := _package(bot, files):
        module = bot.path.relative_to(package.parent).with_suffix("").parts
        names = ".".join(name for name in module if name != "__init__")
        entry = _ENTRY.format(module=names, classes=", ".join(bot.bots))
        return {BOT: entry.encode()} | _set_aside(_rooted(files, package.parent))
    others = _rooted({p: text for p, text in files.items() if p != bot.path}, bot.path.parent)
    if BOT in others and any("bot" in source.packages for source in used):
        raise InputError(f"the bot is in {bot.path}, but imports a helper that is called {BOT}")
    return {BOT: files[bot.path]} | _alias(bot, used, others) | _set_aside(others)


def _makefiles(files: Files, sources: list[PythonFile]) -> list[PurePosixPath]:
    """The topmost, unless the bot is in Python: such a project may have one for its chores."""
    found = [path for path in files if path.name in MAKEFILES]
    depth = min((len(path.parts) for path in found), default=0)
    is_python = any(
        source.bots
        or source.path.name.lower() == FOLDER_BOT
        or (source.error and b"choose_move" in files[source.path])
        or len(source.path.parts) < depth
        for source in _likely(sources)
    )
    return [] if is_python else [path for path in found if len(path.parts) == depth]


def _to_build(files: Files, makefiles: list[PurePosixPath]) -> Files:
    if len(folders := {path.parent for path in makefiles}) > 1:
        raise InputError(f"has several bots, and none is clearly the entry: {few(makefiles)}")
    files = _set_aside(_rooted(files, folders.pop()))
    return {path: data for path, data in files.items() if str(path) != PRODUCT}


def _choose(sources: list[PythonFile], files: Files, reader: Reader) -> PythonFile:
    """The file that is the bot. Raises `InputError` rather than guess between equals."""
    if not sources:
        raise InputError(_without_python(files))
    likely = _likely(sources)
    named = [source for source in likely if source.path.name.lower() == FOLDER_BOT]
    named = [s for s in named if any(u.bots or u.error for u in imported_by(s, sources))]
    bots = [source for source in likely if source.bots] or [s for s in sources if s.bots]
    attempts = [source for source in likely if b"choose_move" in files[source.path]]
    found = [source for source in named if len(source.path.parts) == len(named[0].path.parts)]
    found = found or bots or attempts or likely or sources
    found = list({files[source.path]: source for source in reversed(found)}.values())[::-1]
    helpers = {name for source in found for name in source.imports - {source.module}}
    found = [source for source in found if source.module not in helpers] or found
    if len(found) > 1:
        paths = few(sorted(source.path for source in found))
        if named or bots:
            raise InputError(f"has several bots, and none is clearly the entry: {paths}")
        raise InputError(f"has no subclass of Bot in {paths}")
    chosen = found[0]
    passed_over = [source.path for source in bots if files[source.path] != files[chosen.path]]
    if passed_over and chosen.bots:
        reader.notes.append(f"took {chosen.path} as the bot, and not {few(passed_over)}")
    return chosen


def _without_python(files: Files) -> str:
    if not files:
        return "handed in no files"
    packed = any(path.suffix.lower() in _OTHER_ARCHIVES for path in files)
    advice = " (only ZIPs are opened)" if packed else ""
    return f"has no Python file, only {few([path.name for path in files], 3)}{advice}"


def _package(bot: PythonFile, files: Files) -> PurePosixPath | None:
    """The folder that the bot must be imported from, if it cannot stand as a script."""
    package = None
    is_relative = "" in bot.packages or bot.path.stem == "__init__"
    for folder in bot.path.parents[:-1] if bot.bots and _is_module(bot.path.stem) else ():
        if not _is_module(folder.name):
            break
        is_relative = is_relative and (package is None or folder / "__init__.py" in files)
        beside = bot.path.with_name(folder.name)
        is_hidden = any(beside in (path.with_suffix(""), *path.parents) for path in files)
        if is_relative or (folder.name in bot.packages and not is_hidden and _is_free(folder.name)):
            package = folder
    return package


def _is_module(name: str) -> bool:
    return name.isidentifier() and not iskeyword(name)


def _is_free(module: str) -> bool:
    return module not in ("arena", "arena_bots", "bot", "numpy", *sys.stdlib_module_names)


def _alias(bot: PythonFile, used: list[PythonFile], others: Files) -> Files:
    name = bot.path.stem
    pickles = (data for path, data in others.items() if path.suffix in _PICKLES)
    is_wanted = any(name in source.packages for source in used[1:]) or any(
        name.encode() in data for data in pickles
    )
    return {PurePosixPath(f"{name}.py"): _ALIAS} if is_wanted and _is_free(name) else {}


def _without_top(files: Files) -> Files:
    """Without the folders that hold everything, up to one that Python may know by name."""
    while len(tops := {path.parts[0] for path in files}) == 1:
        top = tops.pop()
        if PurePosixPath(top) in files or PurePosixPath(top, "__init__.py") in files:
            break
        named = re.compile(rb"\b(?:from|import) +(?:\.|%s\b)" % re.escape(top.encode()))
        if any(_is_python(path) and named.search(text) for path, text in files.items()):
            break
        files = {path.relative_to(top): data for path, data in files.items()}
    return files


def _rooted(files: Files, root: PurePosixPath) -> Files:
    """With `root` at the top. What lay around it comes along, but yields to what is nearer."""
    placed: Files = {}
    left = dict(files)
    for folder in (root, *root.parents):
        for path in [path for path in left if folder in path.parents]:
            place = path.relative_to(folder)
            placed[PurePosixPath("outside", path) if place in placed else place] = left.pop(path)
    return placed


def _set_aside(files: Files, names: Sequence[str] = (FOLDER_BOT,)) -> Files:
    """With another name for each of these, as it is not the bot."""
    return {
        path.with_name(f"{path.name}.txt") if str(path).lower() in names else path: data
        for path, data in files.items()
    }
