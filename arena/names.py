"""What a bot may be called, in a tournament file and in a record alike."""

MAX_NAME = 100
SPACES_AND_JOINERS = "\xa0\u3000\u200c\u200d"  # at home in names, though Python won't print them


def is_name(text: str) -> bool:
    printable = all(c.isprintable() or c in SPACES_AND_JOINERS for c in text)
    return printable and bool(text.strip()) and len(text) <= MAX_NAME
