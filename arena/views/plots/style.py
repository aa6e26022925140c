"""How the plots look, and how a user's text stays text in them."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from arena.views.fonts import fonts_for, spelt_out

Label = Callable[[str], str]

# Okabe and Ito's palette for colour-blind readers, less its faint yellow. Markers differ too.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "osD^vPX"
GREY = "#BBBBBB"
LONGEST_LABEL = 40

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
    families, missing = fonts_for("".join(texts))

    def label(text: str) -> str:
        if len(text) > LONGEST_LABEL:  # versions of a bot tend to differ at the end
            text = f"{text[: LONGEST_LABEL // 2 - 1]}…{text[-LONGEST_LABEL // 2 :]}"
        return spelt_out(text, missing)

    style = _STYLE | {"font.family": families}
    with matplotlib.style.context(style, after_reset=True), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about glyphs and tight layouts
        yield label


def blank(message: str) -> Figure:
    figure = Figure(figsize=(6, 2))
    figure.text(0.5, 0.5, message, ha="center", va="center", color="#555555")
    return figure
