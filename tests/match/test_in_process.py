import gc
import random
import sys

import pytest

from arena import Bot, Clock, IllegalMoveError, load_bot, load_game, play_match, run_tournament

SWARM = load_game("swarm")
BOT = """from arena import Bot
import helper
class Mine(Bot):
    def __init__(self, extra: int = 0): self.extra, self.drawn = extra, self.rng.random()
    def choose_move(self, state, clock):
        from parts.late import INDEX
        return state.legal_moves()[helper.INDEX + INDEX + self.extra]
"""


class Global(Bot):
    def choose_move(self, state, clock):
        return random.choice(state.legal_moves())


def answering(answer):
    return type("Stubborn", (Bot,), {"choose_move": lambda *_: answer})()


def write_version(folder, index):
    (folder / "parts").mkdir(parents=True, exist_ok=True)
    (folder / "mine.py").write_text(BOT)
    for helper in ("helper.py", "parts/late.py"):
        (folder / helper).write_text(f"INDEX = {index}")
    return folder / "mine.py"


def first_move(bot):
    return bot.choose_move(SWARM.new_state(), Clock(1))


def test_versions_load_side_by_side_and_an_edit_is_seen(tmp_path):
    path = [*sys.path]
    old, new = (load_bot(write_version(tmp_path / n, i)) for n, i in (("old", 0), ("new", 1)))
    assert (first_move(old), first_move(new)) == ("a1", "a3")
    assert first_move(load_bot(f"{write_version(tmp_path / 'new', 2)}(extra='1')")) == "b3"
    assert "helper" not in sys.modules and sys.path == path
    assert not list(tmp_path.rglob("__pycache__"))
    assert load_bot(tmp_path / "old/mine.py", seed=5).drawn == random.Random(5).random()


def test_a_bots_modules_go_with_it(tmp_path):
    file = write_version(tmp_path, 0)
    gc.collect()
    before = len(sys.meta_path), len([name for name in sys.modules if "_arena_bot_" in name])
    for _ in range(5):
        first_move(load_bot(file))
    assert (len(sys.meta_path), len([n for n in sys.modules if "_arena_bot_" in n])) == before


@pytest.mark.parametrize(
    ("spec", "cause"),
    [("mcts(iteration=3)", "did you mean 'iterations'"), ("cmd:ls", "engine"), ("x.py", "no file")],
)
def test_a_bad_spec_is_a_value_error(spec, cause):
    with pytest.raises(ValueError, match=cause):
        load_bot(spec)


def test_a_seed_repeats_a_match_and_leaves_the_callers_generator_alone():
    bot, before = load_bot("mcts(iterations=5)"), random.getstate()
    one, again, other = (play_match(bot, Global(), SWARM, seed=n, time=60) for n in (1, 1, 2))
    assert one.is_over() and one.history == again.history != other.history
    assert random.getstate() == before
    assert play_match("greedy", "random", "cilchefor-5", time="60s+1s").is_over()


def test_faults_reach_the_caller():
    with pytest.raises(IllegalMoveError) as caught:
        play_match("random", answering("z9"), SWARM)
    assert caught.value.__notes__[0].startswith("Stubborn (white) returned 'z9'")
    with pytest.raises(ValueError, match=r"write Global\(\)"):
        play_match(Global, "random", SWARM)
    with pytest.warns(RuntimeWarning, match="resigned"):
        assert len(play_match("random", answering("resign"), SWARM).history) == 1


def test_a_tournament_without_a_report_writes_only_its_store(tmp_path):
    keys = {"games": ["swarm"], "bots": ["random", "greedy"], "time": "20s"}
    assert len(run_tournament(keys, tmp_path, workers=1, report=False).matches) == 2
    assert [path.name for path in tmp_path.iterdir()] == ["matches.db"]
