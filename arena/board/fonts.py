"""Fonts for names in any script. Pixels, unlike pages, cannot leave this to the reader's system."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from matplotlib import font_manager

FAMILY = "DejaVu Sans"  # it comes with matplotlib
_TWO_SPELT_OUT = 16  # characters


def fonts_for(text: str) -> tuple[list[str], set[str]]:
    """Installed families that between them have these characters, and those that none has."""
    families, missing = [FAMILY], set(text) - _characters_of(FAMILY)
    for family in _installed():
        if not missing:
            break
        if found := missing & _characters_of(family):
            families.append(family)
            missing -= found
    return families, missing


def one_font_for(text: str) -> tuple[str | None, str]:
    """The file of a font that has all of `text`, if the usual one has not, and the text to draw."""
    if missing := set(text) - _characters_of(FAMILY):
        for family in _installed():
            if set(text) <= _characters_of(family):
                return _file_of(family), text
    # The text was cut to fit its place, so spelling it out must not make it much longer.
    spelt, room = spelt_out(text, missing), max(len(text), _TWO_SPELT_OUT)
    return None, spelt if len(spelt) <= room else f"{spelt[:room]}…"


def spelt_out(text: str, missing: set[str]) -> str:
    return "".join(f"[U+{ord(char):04X}]" if char in missing else char for char in text)


def _installed() -> Iterator[str]:
    """The plainest first. Matplotlib would log a complaint about any without a regular weight."""
    regular = {f.name for f in font_manager.fontManager.ttflist if f.weight in (400, "normal")}
    ordered = sorted(regular, key=lambda name: ("Sans" not in name, "Mono" in name, name))
    return (family for family in ordered if not family.startswith("Last Resort"))


def _file_of(family: str) -> str:
    wanted = font_manager.FontProperties(family=[family])
    return font_manager.findfont(wanted, fallback_to_default=False)


@cache
def _characters_of(family: str) -> frozenset[str]:
    with suppress(OSError, RuntimeError, ValueError):
        font = font_manager.get_font(_file_of(family))
        return frozenset(map(chr, font.get_charmap()) if font.scalable else ())
    return frozenset()
