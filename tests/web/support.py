"""Games, bots and results for the tests of replays, pages and play."""

import os
import pty
import re
import select
import subprocess
import time
from contextlib import contextmanager
from dataclasses import replace
from itertools import combinations
from math import nan

from arena import Color, load_game
from arena.formats.summary import Chart, Column, Panel
from tests.conftest import ARENA
from tests.samples import fingerprints, random_record

SCRIPT_TAG = "</script><img src=x onerror=alert(1)>"
MATHTEXT = r"$\frac$"

# Cilchefor 5. After these moves, e4 has the outcomes e4xd4xf4 and e4xe5.
TWO_OUTCOMES = ["e3", "d4", "a1", "e5", "i1", "f4"]
# Cilchefor 5. Black closes a ring round e5.
RING = ["d4", "a1", "d5", "a3", "e6", "a5", "f5", "i1", "f4", "i3", "e4"]
# Swarm 3. Black's c2 and c4 capture c3.
CAPTURE = ["c2", "a1", "c4", "c3", "c3"]

BOTS = """
from pathlib import Path
from arena import Bot

class Scripted(Bot):
    def __init__(self, moves: str = ""):
        self.moves = moves.split()

    def choose_move(self, state, clock):
        ahead = self.moves[len(state.history) :]
        return ahead[0] if ahead and state.is_legal(ahead[0]) else state.legal_moves()[0]

class Crasher(Bot):
    def choose_move(self, state, clock):
        print("thinking \\x1b[2J\\x07<img src=x>")
        return state.legal_moves()[0] if len(state.history) < 4 else 1 / 0

class CrashesOnce(Bot):
    def choose_move(self, state, clock):
        if not (flag := Path(__file__).with_name("crashed")).exists():
            flag.touch()
            raise RuntimeError("only this once")
        return state.legal_moves()[0]
"""

PLUGINS = """
from arena import Color, Game, HexGame, State

class Turns(State):
    @property
    def turn(self):
        return list(Color)[len(self.history) % 2]

    def apply(self, move):
        pass

class NimState(Turns):
    def legal_moves(self):
        return [str(n) for n in (1, 2, 3) if n + sum(map(int, self.history)) <= 7]

    def winner(self):
        return None if self.legal_moves() else self.turn.opponent

class Nim(Game):
    'Take one to three of seven sticks.'
    name, state_class = "nim", NimState

class FillState(Turns):
    def legal_moves(self):
        return [cell for cell in self.game.cells if cell not in self.history]

    def winner(self):
        return None

class Fill(HexGame):
    name, state_class = "fill", FillState
"""


def write_bots(folder):
    (folder / "bots.py").write_text(BOTS)


def scripted(moves):
    return f"bots.py:Scripted(moves={' '.join(moves)})"


def install_plugins(folder):
    """Nim has no board and numbers for moves; Fill is hexagonal and always drawn."""
    info = folder / "site" / "toys-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: toys\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[arena.games]\nnim = toys:Nim\nfill = toys:Fill\n")
    (folder / "site" / "toys.py").write_text(PLUGINS)
    return {"PYTHONPATH": str(folder / "site")}


def round_robin(bots, boards, rounds=1):
    """Legal records in which the bot listed earlier wins, except in every seventh match."""
    pools = {}
    for board in boards:
        played = [random_record(n, game=load_game(*board)) for n in range(14)]
        pools |= {(board, c): [r for r in played if r.winner is c] for c in Color}
    sides = [
        (round, board, *colours)
        for round in range(1, rounds + 1)
        for pairing in combinations(range(len(bots)), 2)
        for board in boards
        for colours in (pairing, pairing[::-1])
    ]
    records = []
    for id, (round, board, black, white) in enumerate(sides, 1):
        pool = pools[board, Color.BLACK if (black < white) == bool(id % 7) else Color.WHITE]
        names = {"black": bots[black], "white": bots[white]}
        record = replace(pool[id // 2 % len(pool)], fingerprint=fingerprints(**names))
        records.append(replace(record, id=id, pair=(id + 1) // 2, round=round, **names))
    return records


@contextmanager
def running(folder, *args, env=None, **streams):
    process = subprocess.Popen(
        [*ARENA, *map(str, args)], cwd=folder, env=os.environ | (env or {}), **streams
    )
    with process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving(folder, *args, env=None):
    """`arena play --web`, as its process and its address."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with running(folder, "play", *args, "--web", env=env, **pipes) as process:
        address = process.stdout.readline().strip()
        assert address, process.stderr.read()
        yield process, address


class Terminal:
    def __init__(self, keyboard, line, process):
        self.keyboard, self.line, self.process = keyboard, line, process
        self.unread = ""

    def type(self, keys):
        os.write(self.keyboard, keys.encode())

    def expect(self, text):
        """Everything up to `text`, without its styles."""
        deadline = time.monotonic() + 60
        while text not in (shown := re.sub(r"\x1b\[[\d;]*m", "", self.unread)):
            assert time.monotonic() < deadline, f"no {text!r} in {shown!r}"
            if select.select([self.keyboard], [], [], 0.2)[0]:
                self.unread += os.read(self.keyboard, 65536).decode(errors="replace")
        before, _, self.unread = shown.partition(text)
        return before


@contextmanager
def on_terminal(folder, *args):
    keyboard, line = pty.openpty()
    env = {"LINES": "40", "COLUMNS": "100"}
    try:
        with running(folder, *args, env=env, stdin=line, stdout=line, stderr=line) as process:
            yield Terminal(keyboard, line, process)
    finally:
        os.close(keyboard)
        os.close(line)


def with_panel(report, lead=False):
    """With a panel of every kind of chart, and text that must stay text."""
    steps = range(1, 2001)
    rate = [0.001 * 1.004**step for step in steps]
    names = ["first@1", MATHTEXT, SCRIPT_TAG]
    axes = {"x_title": "Matches", "y_title": "Value"}
    charts = [
        Chart(
            title="Three",
            x=[1, 2, 3],
            y=[0, 80, 60],
            low=[0, 40, 10],
            high=[0, 120, 110],
            labels=names,
            **axes,
        ),
        Chart(
            title="Many",
            x=steps,
            y=rate,
            low=[r / 2 for r in rate],
            high=[2 * r for r in rate],
            log=True,
            **axes,
        ),
        Chart(title="Flat", x=[0, 1, 2], y=[5, nan, 5], y_range=(1, 9), **axes),
        Chart(title="Empty", x=[], y=[], **axes),
    ]
    table = [Column("Name", names, left=True), Column("Gain", ["0", "+80", "+60"])]
    panel = Panel(
        name="found", title="Findings", lines=[f"{SCRIPT_TAG} won."], table=table, charts=charts
    )
    return replace(report, summary=replace(report.summary, panels=(panel,), panels_lead=lead))
