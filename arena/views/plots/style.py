"""How the plots look, and how a user's text stays text in them."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import matplotlib.style
from matplotlib import font_manager
from matplotlib.figure import Figure

Label = Callable[[str], str]

# Okabe and Ito's palette for colour-blind readers, less its faint yellow. Markers differ too.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^vPX"
GREY = "#BBBBBB"
LONGEST_LABEL = 40

_FONT = "DejaVu Sans"
_STYLE: dict[str, Any] = {
    "text.parse_math": False,
    "figure.dpi": 130,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.1,
    "figure.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.titlesize": "medium",
    "grid.color": "#E8E8E8",
    "legend.frameon": False,
}


@contextmanager
def house_style(texts: Iterable[str]) -> Iterator[Label]:
    """Draw inside this, passing each of `texts` through the function that it yields."""
    families, missing = _fonts_for({ord(char) for text in texts for char in text})

    def label(text: str) -> str:
        if len(text) > LONGEST_LABEL:  # versions of a bot tend to differ at the end
            text = f"{text[: LONGEST_LABEL // 2 - 1]}…{text[-LONGEST_LABEL // 2 :]}"
        return "".join(f"[U+{ord(c):04X}]" if ord(c) in missing else c for c in text)

    style = _STYLE | {"font.family": families}
    with matplotlib.style.context(style, after_reset=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about glyphs and tight layouts
        yield label


def blank(message: str) -> Figure:
    figure = Figure(figsize=(6, 2))
    figure.text(0.5, 0.5, message, ha="center", va="center", color="#555555")
    return figure


def _fonts_for(characters: set[int]) -> tuple[list[str], set[int]]:
    """Installed font families that have these characters, and the characters that none has."""
    families, missing = [_FONT], characters - _characters_of(_FONT)
    installed = {font.name for font in font_manager.fontManager.ttflist}
    for family in sorted(installed, key=lambda name: ("Sans" not in name, "Mono" in name, name)):
        if not missing:
            break
        if not family.startswith("Last Resort") and (found := missing & _characters_of(family)):
            families.append(family)
            missing -= found
    return families, missing


def _characters_of(family: str) -> set[int]:
    with suppress(OSError, RuntimeError, ValueError):
        path = font_manager.findfont(
            font_manager.FontProperties(family=[family]), fallback_to_default=False
        )
        font = font_manager.get_font(path)
        return set(font.get_charmap()) if font.scalable else set()
    return set()
