"""The folders of `arena new-bot --language`. test_packages.py builds and plays every one."""

import subprocess
from pathlib import Path
from random import Random

import pytest

from arena import load_game
from arena.games import native
from arena.games.state import perft
from arena.players.entrant import Limits
from arena.players.lookup import find_bot
from arena.players.process.client import UgiClient
from arena.players.starter import write_starter
from arena.players.time_control import TimeControl
from tests.conftest import needs
from tests.processes import match

# Prints what game.h says of each position of a match, whose moves it reads.
PROBE = """
#include <iostream>
#include "game.h"

template <class Rules>
void follow(const Rules& rules) {
    State<Rules> state(rules);
    std::vector<Move<Rules>> moves;
    for (std::string played; std::cin >> played && played != "end"; state.push(played)) {
        int touching = 0, height = 0;
        for (int cell : state.cells()) {
            height += state.height_at(cell);
            if (state.color_at(cell) == BLACK) state.each_neighbor(cell, [&](int) { ++touching; });
        }
        std::cout << touching << ' ' << height << ' ' << state.score(WHITE);
        state.legal_moves(moves);
        for (const auto& move : moves) {
            State<Rules> child = state;
            child.push(move);
            std::cout << ' ' << state.text(move) << '=' << child.key();
        }
        std::cout << '\\n';
    }
    std::cout << "bw-"[state.winner()] << ' ' << state.position() << '\\n';
}

int main() {
    for (int size : {3, 4}) follow(Swarm(size, true));
    for (int size : {5, 9}) follow(Cilchefor(size, true, MAX_SETS));
}
"""


def test_a_python_folder_plays_at_once(arena, tmp_path):
    steps = arena("new-bot", "bot", "--language", "python").stdout.partition("Next:")[2]
    assert "arena check ./bot/\n" in steps
    assert match(find_bot("./bot/(playouts=5)", tmp_path)).end == "rules"


def test_the_cpp_folder_has_the_rules_that_arena_uses(tmp_path):
    write_starter("wren", False, tmp_path, "cpp")
    ours = Path(native.__file__).with_name("rules")
    copies = {path.name: path.read_text() for path in (tmp_path / "wren" / "rules").iterdir()}
    assert {"swarm.h", "cilchefor.cpp"} <= copies.keys()
    assert copies == {name: (ours / name).read_text() for name in copies}


def test_a_folder_is_refused_where_it_would_clash(arena, tmp_path):
    (tmp_path / "wren").mkdir()
    for arguments, message in [
        ("wren --language rust", "wren exists already"),
        ("mcts --language cpp", "taken by a bot from hexarena"),
        ("lark --language java --single-file", "cannot go with --single-file"),
        ("lark --language cobol", "'javascript'"),
    ]:
        assert message in arena("new-bot", *arguments.split(), status=2).stderr
    assert list(tmp_path.rglob("*")) == [tmp_path / "wren"]


@pytest.mark.slow
@needs("g++")
def test_the_cpp_starter(tmp_path):
    write_starter("wren", False, tmp_path, "cpp")
    folder = tmp_path / "wren"
    flags = "-std=c++17 -Wall -Wextra -Werror -D_GLIBCXX_ASSERTIONS"  # unoptimised, to build soon
    subprocess.run(["make", f"CXXFLAGS={flags}"], cwd=folder, check=True)
    build = ["g++", *flags.split(), "-o", "probe", "rules.o", "-x", "c++", "-"]
    subprocess.run(build, input=PROBE, text=True, cwd=folder, check=True)
    header_agrees_with_python(folder / "probe")
    engine_speaks_ugi(find_bot("cmd:./bot(Playouts=300)", folder))


def header_agrees_with_python(probe):
    ends, script = [], ""
    for board in ("swarm-3", "swarm-4", "cilchefor-5", "cilchefor-9"):
        state, rng = load_game(board, pie=True).new_state(), Random(0)
        while not state.is_over():
            state.push(state.random_move(rng))
        ends.append(state)
        script += " ".join([*state.history, "end\n"])
    said = subprocess.run(probe, input=script, capture_output=True, text=True, check=True)
    lines = iter(said.stdout.splitlines())
    for end in ends:
        game, state = end.game, end.game.new_state()
        for played in end.history:
            touching, height, score, *moves = next(lines).split()
            assert int(touching) == sum(len(game.neighbors(c)) for c in state.cells_of("black"))
            assert int(height) == sum(map(state.height_at, game.cells))
            points = state.score("white")
            assert float(score) == (max(points, default=0) if game.name == "swarm" else points)
            assert sorted(moves) == sorted(
                f"{m}={state.child(m).key()}" for m in state.legal_moves()
            )
            state.push(played)
        assert next(lines) == f"{end.winner().value[0]} {end.position()}"


def engine_speaks_ugi(entrant):
    game = load_game("swarm", 3)

    def answers(seed, time):
        with UgiClient(entrant, game, TimeControl.parse(time), seed, Limits()) as client:
            assert {"Exploration", "ExpandAfter"} <= {each.name for each in client.process.declared}
            assert client.perft(game.new_state(), 3, 60) == perft(game.new_state(), 3)
            turns = [client.suggest(game.new_state().child(cell)) for cell in game.cells[:6]]
        for turn in turns:
            assert turn.note.text == "300 playouts" and turn.note.line[0] == turn.move
            assert 0 < turn.note.value < 1
        return [turn.move for turn in turns]

    assert answers(1, "60s") == answers(1, "600s+1s") != answers(2, "60s")
