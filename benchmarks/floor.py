"""The least that a move can cost: three Python processes that only pass its lines over pipes.

`python floor.py MATCHES LENGTH` is the referee. There are no rules, clocks or records.
"""

import os
import sys
from subprocess import PIPE, Popen


def answer() -> None:
    for line in sys.stdin.buffer:
        if line.startswith(b"go"):
            os.write(1, b"bestmove a1\n")


def ask(matches: int, length: int) -> None:
    command = [sys.executable, "-I", "-S", __file__]
    bots = [Popen(command, stdin=PIPE, stdout=PIPE) for _ in range(2)]
    ends = [(bot.stdin.fileno(), bot.stdout) for bot in bots]
    for _ in range(matches):
        position = b"position startpos moves"
        for move in range(length):
            commands, replies = ends[move % 2]
            os.write(commands, position + b"\ngo movetime 1000\n")
            position += b" " + replies.readline().split()[1]
    for bot in bots:
        bot.communicate()


if __name__ == "__main__":
    if sys.argv[1:]:
        ask(*map(int, sys.argv[1:]))
    else:
        answer()
