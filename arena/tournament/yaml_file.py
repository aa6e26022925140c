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

Location = tuple[str | int, ...]


class Unquoted(str):
    """A scalar without quotes, which may stand for a number or a truth value."""


@dataclass(frozen=True)
class Document:
    label: str
    data: Any
    lines: Mapping[Location, int] = field(default_factory=dict)

    def where(self, *location: str | int) -> str:
        """The file and line of a value, or of the nearest thing around it that has one."""
        around = (location[:length] for length in range(len(location), -1, -1))
        line = next((self.lines[part] for part in around if part in self.lines), None)
        return self.label if line is None else f"{self.label}, line {line}"

    def error(self, location: Location, cause: object) -> InputError:
        return InputError(f"{self.where(*location)}: {cause}")


def read_document(path: Path) -> Document:
    text = "\n".join(line.rstrip() for line in _read_text(path).splitlines())
    text = _LAYOUT.sub(lambda spaces: " " * len(spaces[0]), text)
    try:
        root = yaml.compose(text + "\n", yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, text, error) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"{path}, line {line}: a control character is not allowed") from None
    except RecursionError:
        raise InputError(f"{path}, line 1: nested more than {MAX_DEPTH} deep") from None
    if root is None:
        raise InputError(f"{path}, line 1: the file is empty; it needs games and bots")
    expansion = _Expansion(path)
    return Document(str(path), expansion.value(root, ()), expansion.lines)


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        hint = did_you_mean(str(path), map(str, path.parent.glob("*.y*ml")))
        raise InputError(f"cannot read {path}: {error.strerror}{hint}") from None
    if len(raw) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of 1 MB for a tournament file")
    try:
        return raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line}: this is not UTF-8; save the file as UTF-8"
        ) from None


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


class _Expansion:
    """Turns nodes into lists, dicts and text, within the limits that stop an alias bomb."""

    def __init__(self, path: Path) -> None:
        self.lines: dict[Location, int] = {}
        self._path = path
        self._values = 0
        self._characters = 0

    def value(self, node: yaml.Node, location: Location, depth: int = 0) -> Any:
        self.lines.setdefault(location, node.start_mark.line + 1)
        self._count(node, depth)
        if isinstance(node, yaml.MappingNode):
            found = {}
            for name, (key, item) in self._entries(node, depth).items():
                self.lines[(*location, name)] = key.start_mark.line + 1
                found[name] = self.value(item, (*location, name), depth + 1)
            return found
        if isinstance(node, yaml.SequenceNode):
            return [self.value(x, (*location, i), depth + 1) for i, x in enumerate(node.value)]
        if getattr(node, "style", None):
            return node.value
        return None if node.value in ("", "~") else Unquoted(node.value)

    def _entries(self, node: yaml.Node, depth: int) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        if not isinstance(node, yaml.MappingNode):
            raise self._error(node, "<< must merge a mapping")
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, item in node.value:
            self._count(key, depth)
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, "a key must be a word")
            if key.value == "<<":
                for source in item.value if isinstance(item, yaml.SequenceNode) else [item]:
                    self._count(source, depth)
                    merged = self._entries(source, depth + 1) | merged
            elif key.value in own:
                first = own[key.value][0].start_mark.line + 1
                raise self._error(key, f"{key.value} is given twice (first on line {first})")
            else:
                own[key.value] = key, item
        return merged | own

    def _count(self, node: yaml.Node, depth: int) -> None:
        self._values += 1
        self._characters += len(node.value)
        if depth > MAX_DEPTH:
            raise self._error(node, f"nested more than {MAX_DEPTH} deep")
        if self._values > MAX_VALUES or self._characters > MAX_BYTES:
            limit = f"{MAX_VALUES:,} values or 1 MB"
            raise self._error(
                node, f"with its aliases expanded, the file passes the limit of {limit}"
            )

    def _error(self, node: yaml.Node, cause: str) -> InputError:
        return InputError(f"{self._path}, line {node.start_mark.line + 1}: {cause}")
