"""A game's options never displace the match's, whatever they are called."""

import json
import sys

import pytest

from arena import load_game
from arena.errors import InputError
from arena.players import ugi

# Its only move spells out its size and options.
GAME = """from arena import Color, Game, State
class Said(State):
    turn = Color.BLACK
    def legal_moves(self):
        said = "-".join(map(str, [self.game.size, *self.game.options.values()]))
        return [] if self.history else [said]
    def apply(self, move): pass
    def winner(self): return None
class Maze(Game):
    name, state_class, sizes = "maze", Said, (1, 2)
    default_options = %r
"""
ENGINE = """import sys
answers = {"ugi": "ugiok", "isready": "readyok", "go": "bestmove resign"}
for line in sys.stdin:
    word = line.split()[0]
    if line.lower().startswith("setoption name seed "):
        print(line.split()[-1], file=open("seeds.log", "a"))
    if word in answers: print(answers[word], flush=True)
"""


@pytest.mark.parametrize(
    ("defaults", "given", "move"),
    [
        ({"seed": 7, "walls": 1}, {"seed": 8, "walls": 3}, "2-8-3"),
        ({"SEED": 7, "game": "x"}, {"game": "y"}, "2-7-y"),
        ({"Size": 6}, {"Size": 9}, "2-9"),
        ({"komi": 1, "Komi": 2}, {"komi": 3}, "2-3-2"),
        ({"iterations": 1}, {"iterations": 4}, "2-4"),  # the bot has such a parameter
    ],
)
def test_arena_engine_reads_back_the_board(arena, tmp_path, defaults, given, move):
    (file := tmp_path / "maze.py").write_text(GAME % defaults)
    options = ugi.match_options(load_game(str(file), 2, **given), 11)
    assert (options["Size"], options["Seed"]) == (2, 11)
    assert len({name.lower() for name in options}) == len(options)
    options["Game"] = options["Game"].replace("maze", "./maze.py")
    lines = "".join(f"setoption name {name} value {value}\n" for name, value in options.items())
    said = arena("engine", "mcts(iterations=2)", input=f"{lines}uginewgame\ngo movetime 9000\n")
    assert said.stdout.splitlines()[-1] == f"bestmove {move}"


def test_an_option_that_no_spec_could_set_is_refused(tmp_path):
    (file := tmp_path / "maze.py").write_text(GAME % {"size": 7})
    with pytest.raises(InputError, match="cannot have an option called size"):
        load_game(str(file))


def test_an_engine_gets_a_new_seed_for_each_match(arena, tmp_path):
    (tmp_path / "maze.py").write_text(GAME % {"seed": 7})
    (tmp_path / "engine.py").write_text(ENGINE)
    bots = [{"name": "engine", "command": [sys.executable, "engine.py"]}, "random"]
    keys = {"games": ["./maze.py"], "bots": bots, "openings": "none", "matches_per_pairing": 6}
    (tmp_path / "cup.yaml").write_text(json.dumps(keys | {"time": "10s"}))
    done = arena("run", "cup.yaml", "--workers", "1")
    assert done.returncode == 0, done.stderr
    assert len(set((tmp_path / "seeds.log").read_text().split())) >= 6
