"""An engine with arena's rules, which answers `go perft` in the manner of its argument."""

import sys
import time

from arena import load_game

manner = sys.argv[1]


def moves(state):
    legal, cells = state.legal_moves(), state.game.cells
    if manner == "optional-captures" and legal:
        return sorted({*legal, *(cell for cell in cells if state.color_at(cell) is None)})
    if manner == "no-swap":
        return [move for move in legal if move != "swap"]
    if manner == "endless":
        return legal or ["a1"]
    if manner in ("stacks", "stacks-crash") and any(state.height_at(cell) > 1 for cell in cells):
        return [*legal, "a1"] if manner == "stacks" else sys.exit("what is a stack?")
    return legal


def perft(state, depth):
    if depth == 1:
        return len(moves(state))
    return sum(perft(state.child(move), depth - 1) for move in state.legal_moves())


options = {}
for line in sys.stdin:
    word, *rest = line.split()
    if word in ("ugi", "isready"):
        print("ugiok" if word == "ugi" else "readyok", flush=True)
    elif word == "setoption":
        options[rest[1]] = rest[3]
    elif word == "uginewgame":
        game = load_game(options["Game"], int(options["Size"]), pie=options["Pie"])
    elif word == "position":
        state = game.new_state()
        for move in rest[2:]:
            state.push(move)
    elif word == "go" and (rest[0] != "perft" or manner == "moves"):
        print("bestmove", moves(state)[-1], flush=True)
    elif word == "go" and manner == "dies":
        sys.exit(3)
    elif word == "go" and manner == "thinks":
        while True:
            print("info depth 1 nodes 5", flush=True)
            time.sleep(0.001)
    elif word == "go":
        print("info nodes 1\nnodes", perft(state, int(rest[1])), flush=True)
