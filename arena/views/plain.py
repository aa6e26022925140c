"""Text from bots and files, made safe to show."""

from arena.names import SPACES_AND_JOINERS

_KEPT = "\n\t" + SPACES_AND_JOINERS


def harmless(text: str) -> str:
    """Spell out control characters, which could drive a terminal. Line breaks and tabs stay."""
    text = text.replace("\r\n", "\n")
    return "".join(c if c.isprintable() or c in _KEPT else ascii(c)[1:-1] for c in text)


def one_line(text: str, width: int = 300) -> str:
    """Harmless, on one line, and cut to `width` characters."""
    line = " ".join(harmless(text[: 4 * width]).split())
    return line if len(line) <= width else f"{line[: width - 1]}…"
