"""A bracket's layout, which every view shares, and the bracket as lines of text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby

from rich.cells import cell_len

from arena.formats.summary import Decision, Pairing
from arena.labels import short_names
from arena.report.layout import pad
from arena.wording import points, printable

NAME_WIDTH = 28
FEWEST_LETTERS = 20  # of a name in text; rather than cut it further, the rounds go in stages
ROWS = 3  # of text, from one box to the next
JOINT = 4  # characters between two rounds


@dataclass(frozen=True)
class Slot:
    """One bot's line of a box. Its texts are empty until they are known."""

    bot: str
    label: str
    seed: str
    score: str
    won: bool


@dataclass(frozen=True)
class PairingBox:
    round: int
    title: str
    slots: tuple[Slot, Slot]
    played: bool
    column: int
    y: float  # downwards; the boxes of a column are at least 1 apart
    heads: bool = False  # its title is shown: above its column, or if `aside` above the box
    aside: bool = False  # it is no part of the tree, as that for third place
    to: tuple[float, int] | None = None  # the `y` and the slot that its winner goes to


def lay_out(bracket: Sequence[Pairing], name_width: int = NAME_WIDTH) -> list[PairingBox]:
    """Of any consecutive rounds, in their order. A bye has no box, and takes no room."""
    labels = short_names(_bots(bracket), name_width)
    rounds = [list(own) for _, own in groupby(bracket, lambda pairing: pairing.round)]
    aside = rounds[-1].pop(0) if rounds[-1][0].title != rounds[-1][-1].title else None
    boxes: dict[tuple[int, int], PairingBox] = {}
    leaves = count()

    def box(pairing: Pairing, column: int, y: float) -> PairingBox:
        def slot(bot: str | None, seed: int | None, won: float) -> Slot:
            name, score = printable(bot or ""), points(won) if pairing.matches else ""
            is_winner = bot is not None and bot == pairing.winner
            return Slot(name, labels.get(name, ""), str(seed or ""), score, is_winner)

        first = slot(pairing.first, pairing.first_seed, pairing.first_points)
        second = slot(pairing.second, pairing.second_seed, pairing.second_points)
        played = bool(pairing.matches)
        return PairingBox(pairing.round, pairing.title, (first, second), played, column, y)

    def place(column: int, at: int) -> bool:
        """Midway between the boxes that lead to it. False if there is none to place."""
        if column < 0 or rounds[column][at].decided_by is Decision.BYE:
            return False
        feeders = [(column - 1, n) for n in (2 * at, 2 * at + 1) if place(column - 1, n)]
        y = sum(boxes[key].y for key in feeders) / len(feeders) if feeders else next(leaves)
        boxes[column, at] = box(rounds[column][at], column, y)
        boxes.update({key: replace(boxes[key], to=(y, key[1] % 2)) for key in feeders})
        return True

    for at in range(len(rounds[-1])):
        place(len(rounds) - 1, at)
    columns = groupby((boxes[key] for key in sorted(boxes)), lambda each: each.column)
    laid = [replace(each, heads=not n) for _, own in columns for n, each in enumerate(own)]
    if aside:
        below = box(aside, laid[-1].column, laid[-1].y + 1.5)
        laid.append(replace(below, heads=True, aside=True))
    return laid


def bracket_lines(bracket: Sequence[Pairing], width: int) -> list[str]:
    """Rounds that do not fit side by side go in stages, one below the other."""
    slots = [slot for box in lay_out(bracket) for slot in box.slots]
    seeds, scores = (max(len(getattr(s, key)) for s in slots) for key in ("seed", "score"))
    longest = max(cell_len(slot.label) for slot in slots)
    titles = max(len(pairing.title) for pairing in bracket)
    figures = seeds + scores + 4  # with the spaces and the winner's star
    narrowest = max(figures + min(longest, FEWEST_LETTERS), titles - JOINT + 2)
    first, last = bracket[0].round, bracket[-1].round
    across = min(max(1, (width + JOINT) // (narrowest + JOINT)), last - first + 1)
    room = (width + JOINT) // across - JOINT - figures
    letters = max(1, min(room, max(longest, narrowest - figures)))
    # Cut once for all stages, so that a bot has the same label in each.
    labels = short_names(_bots(bracket), min(letters, NAME_WIDTH))

    def line(slot: Slot) -> str:
        name = pad(labels.get(slot.bot, "..."[:letters]), letters)
        return f"{slot.seed:>{seeds}} {name} {slot.score:>{scores}}{' *' if slot.won else '  '}"

    lines: list[str] = []
    for _, stage in groupby(bracket, lambda pairing: (last - pairing.round) // across):
        rows: defaultdict[int, dict[int, str]] = defaultdict(dict)  # pieces, by where they start
        for box in lay_out(list(stage)):
            top, left = int(ROWS * box.y), box.column * (figures + letters + JOINT)
            top += box.aside  # a row for its title
            if box.heads:
                rows[top - 1 if box.aside else -1][left] = box.title
            for row, slot in enumerate(box.slots, top):
                rows[row][left] = line(slot)
            if box.to:
                for row, joint in _joint(top, int(ROWS * box.to[0]) + box.to[1]):
                    rows[row][left + figures + letters] = joint
        lines += ["", *(_joined(rows[row]) for row in range(-1, max(rows) + 1))]
    return lines[1:]


def _bots(bracket: Sequence[Pairing]) -> list[str]:
    return [printable(bot) for p in bracket for bot in (p.first, p.second) if bot]


def _joint(top: int, goal: int) -> Iterator[tuple[int, str]]:
    """By row, the line from the box at `top` to the row that its winner goes to."""
    down = goal > top
    near, far = (top + 1, top) if down else (top, top + 1)
    corner, fork, turn, end = "┐┴┐└" if down else "┘┬┘┌"
    yield far, corner
    yield near, fork + ("──" if near == goal else turn)
    yield from ((row, " │") for row in range(min(near, goal) + 1, max(near, goal)))
    if near != goal:
        yield goal, f" {end}─"


def _joined(pieces: dict[int, str]) -> str:
    line = ""
    for left in sorted(pieces):
        line = pad(line, left) + pieces[left]
    return line.rstrip()
