"""The fast paths for a usual move must answer as the general ones do."""

import os
from contextlib import ExitStack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena import load_game
from arena.players import ugi
from arena.players.host.server import UgiServer
from arena.players.process.pipes import Pipes
from arena_bots.random_bot import RandomBot

GO = "go movetime 100\n"


class FakeClass:
    """`BotClass` without its hold on this process's imports and generators."""

    cls, games = RandomBot, None

    def build(self, seed):
        bot = RandomBot()
        bot.rng.seed(seed)
        return bot


def line_by_line(server, text):
    return "\n".join(filter(None, map(server.answer, text.splitlines())))


@settings(max_examples=50)
@given(st.randoms(use_true_random=True))
def test_a_server_answers_alike_whatever_comes_between_turns(rng):
    plain, quick, state = (
        UgiServer(FakeClass()),
        UgiServer(FakeClass()),
        load_game("swarm").new_state(),
    )
    fast_answers = 0
    while not state.is_over():
        state.push(state.random_move(rng))
        usual = ugi.position(state.history) + GO
        unusual = [
            ugi.position([*state.history, "z9"]) + GO,
            ugi.position(state.history[:-2]) + GO,
            usual.replace("100", "1000"),
            usual.replace("\n", " \n", 1),
            usual + GO,
            " a1\n" + GO,
            ugi.position(state.history).replace("\n", "1\n") + GO,
            "uginewgame\n",
            "setoption name Size value 3\n",
            "query result\n",
            GO,
        ]
        for text in [usual, *rng.sample(unusual, rng.choice([0, 0, 0, 1, 2]))]:
            reply = quick.answer_turn(text)
            fast_answers += bool(reply)
            assert (reply[:-1] or line_by_line(quick, text)) == line_by_line(plain, text)
    assert fast_answers


@pytest.mark.parametrize(
    ("writes", "quick", "lines"),
    [
        ([b"bestmove a1\n"], b"bestmove a1", []),
        ([b"bestmove a", b"1\n"], None, [b"bestmove a1"]),
        ([b"info x\n", b"bestmove a1\n"], None, [b"info x", b"bestmove a1"]),
        ([b"bestmove a1\nbestmove a2\n"], None, [b"bestmove a1", b"bestmove a2"]),
        ([b"bestmove " + b"a" * 999 + b"\n"], None, [b"bestmove " + b"a" * 999]),
        ([b"", b"bestmove a1\n"], None, [b"bestmove a1"]),
    ],
)
def test_all_but_the_usual_answer_is_left_to_be_read(writes, quick, lines):
    with ExitStack() as cleanup:
        stdin, stdout, stderr, control = ends = [os.pipe() for _ in range(4)]
        for fd in sum(ends, ()):
            cleanup.callback(os.close, fd)
        pipes = Pipes(stdin[1], stdout[0], stderr[0], control[0])
        os.write(stdout[1], writes[0])
        pipes.send(b"go\n")
        assert pipes.whole_line(b"bestmove ", 1) == quick
        os.write(stdout[1], b"".join(writes[1:]))
        pipes.drain()
        assert (os.read(stdin[0], 99), list(pipes.lines)) == (b"go\n", lines)
