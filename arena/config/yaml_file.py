"""Reading YAML as people save it, and remembering the line of every value.

Scalars stay text, and the field that they belong to gives them a type. YAML's own guesses
would turn a bot named `no` into False, `007` into 7, and a time of `1:10` into 70.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from arena.errors import InputError, did_you_mean

MAX_BYTES = 1 << 20  # of the file, and of its text once aliases are expanded
MAX_VALUES = 100_000
MAX_DEPTH = 20
# Text that is copied from a web page has no-break spaces where YAML needs plain ones.
_LAYOUT = re.compile(r"(?:^|(?<=[-:,]))[ \xa0]+", re.MULTILINE)
_MERGE = yaml.ScalarNode("tag:yaml.org,2002:merge", "<<")
_TEXT = "tag:yaml.org,2002:str"

Location = tuple[str | int, ...]


class Unquoted(str):
    """A scalar without quotes, which may stand for a number or a truth value."""


class _Composer(yaml.SafeLoader):
    """It guesses no scalar's type, so a tag of `str` is one that was written: `!!str 007`."""

    def resolve(self, kind: type[yaml.Node], value: Any, implicit: Any) -> Any:
        return "?" if kind is yaml.ScalarNode else super().resolve(kind, value, implicit)  # type: ignore[no-untyped-call]


@dataclass(frozen=True)
class Places:
    """Where each value of a file was written, for messages."""

    label: str
    lines: Mapping[Location, int] = field(default_factory=dict)

    def where(self, *location: str | int) -> str:
        """The file and line of a value, or of the nearest thing around it that has one."""
        around = (location[:length] for length in range(len(location), -1, -1))
        line = next((self.lines[part] for part in around if part in self.lines), None)
        return self.label if line is None else f"{self.label}, line {line}"

    def error(self, location: Location, cause: object) -> InputError:
        return InputError(f"{self.where(*location)}: {cause}")


@dataclass(frozen=True, kw_only=True)
class Document(Places):
    data: Any


def read_document(path: Path) -> Document:
    text = "\n".join(
        line.rstrip() for line in read_text_file(path, "a tournament file").splitlines()
    )
    text = _LAYOUT.sub(lambda spaces: " " * len(spaces[0]), text)
    try:
        root = yaml.compose(text + "\n", _Composer)
        if root is None:
            raise InputError(f"{path}, line 1: the file is empty; it needs games and bots")
        root = _Expansion(path).of(root)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, text, error) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line}: a control character is not allowed") from None
    except RecursionError:
        raise InputError(
            f"{path}, line 1: the values are nested more than {MAX_DEPTH} deep"
        ) from None
    lines: dict[Location, int] = {}
    return Document(str(path), lines, data=_plain(root, (), lines))


def read_text_file(path: Path, kind: str, save_as: str = "UTF-8") -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        hint = did_you_mean(str(path), map(str, path.parent.glob("*.*")))
        raise InputError(f"cannot read {path}: {error.strerror}{hint}") from None
    if len(raw) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of 1 MB for {kind}")
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        why = f"this is not UTF-8; save the file as {save_as}"
        raise InputError(f"{path}, line {line}: {why}") from None


def _syntax_error(path: Path, text: str, error: yaml.MarkedYAMLError) -> InputError:
    lines = text.split("\n")
    number = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    cause = f"{error.problem}"
    if error.context and error.context_mark:
        cause += f" ({error.context} on line {error.context_mark.line + 1})"
    if "\t" in lines[number]:
        cause = "YAML does not allow a tab here; use spaces"
    elif lines[number].startswith("```"):
        cause = "``` belongs to Markdown, not YAML; remove these lines"
    elif "alias" in cause and "*" in lines[number]:
        cause += "; a pattern that starts with * needs ./ before it"
    return InputError(f"{path}, line {number + 1}: {cause}")


def _plain(node: yaml.Node, location: Location, lines: dict[Location, int]) -> Any:
    """Lists, dicts and text, with the line of each entered in `lines`."""
    lines.setdefault(location, node.start_mark.line + 1)
    if isinstance(node, yaml.MappingNode):
        lines |= {(*location, key.value): key.start_mark.line + 1 for key, _ in node.value}
        items = {key.value: item for key, item in node.value}
        return {name: _plain(item, (*location, name), lines) for name, item in items.items()}
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*location, i), lines) for i, item in enumerate(node.value)]
    if getattr(node, "style", None) or node.tag == _TEXT:
        return node.value
    return None if node.value in ("", "~") else Unquoted(node.value)


class _Expansion:
    """Copies nodes with every alias written out, within the limits that stop an alias bomb.

    PyYAML merges on the copy: among shared nodes it can let a later source win over an earlier.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._values = self._characters = 0

    def of(self, node: yaml.Node, depth: int = 0) -> yaml.Node:
        self._values += 1
        self._characters += len(node.value)
        if depth > MAX_DEPTH:
            raise self._error(node, f"the values are nested more than {MAX_DEPTH} deep")
        if self._values > MAX_VALUES or self._characters > MAX_BYTES:
            limit = f"the limit of {MAX_VALUES:,} values or 1 MB"
            raise self._error(node, f"with its aliases expanded, the file exceeds {limit}")
        if isinstance(node, yaml.SequenceNode):
            items = [self.of(item, depth + 1) for item in node.value]
            return yaml.SequenceNode(node.tag, items, node.start_mark)
        if isinstance(node, yaml.MappingNode):
            node = yaml.MappingNode(node.tag, self._entries(node, depth), node.start_mark)
            yaml.constructor.SafeConstructor().flatten_mapping(node)
        return node

    def _entries(self, node: yaml.Node, depth: int) -> list[tuple[yaml.Node, yaml.Node]]:
        entries: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        sources = yaml.SequenceNode("", [])  # of several `<<`, PyYAML would heed only the last
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, "a key must be a word")
            if key.value == "<<":
                item = self.of(item, depth)
                sources.value += item.value if isinstance(item, yaml.SequenceNode) else [item]
                entries["<<"] = _MERGE, sources
            elif key.value in entries:
                first = entries[key.value][0].start_mark.line + 1
                raise self._error(key, f"{key.value} is given twice (first on line {first})")
            else:
                key = yaml.ScalarNode(key.tag, key.value, key.start_mark)
                entries[key.value] = self.of(key, depth), self.of(item, depth + 1)
        return list(entries.values())

    def _error(self, node: yaml.Node, cause: str) -> InputError:
        return InputError(f"{self._path}, line {node.start_mark.line + 1}: {cause}")
