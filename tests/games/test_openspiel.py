import json
import pickle
import re
import shlex
import sys
from random import Random

import pyspiel
import pytest

from arena import Color, load_game, play_match
from arena.check.rules import check_rules
from arena.config.reader import load_config
from arena.errors import InputError
from arena.games import openspiel
from arena.store.importer import import_records
from tests.processes import play, records, write_tournament

FIT = [
    kind.short_name
    for kind in pyspiel.registered_games()
    if kind.min_num_players <= 2 <= kind.max_num_players
    and kind.default_loadable
    and (kind.chance_mode.name, kind.information.name, kind.dynamics.name)
    == ("DETERMINISTIC", "PERFECT_INFORMATION", "SEQUENTIAL")
]


def spiel(name, **options):
    return load_game("openspiel", game=name, **options)


def after(game, *moves):
    state = game.new_state()
    for move in moves:
        state.push(move)
    return state


def test_a_board_is_named_by_its_parameters():
    game = load_game("openspiel(game=hex, board_size=7)")
    assert str(game) == "openspiel(game=hex, board_size=7)"
    assert game == load_game("OpenSpiel(game=Hex)", size=7) == pickle.loads(pickle.dumps(game))
    assert game != spiel("hex") and len(game.new_state().legal_moves()) == 49
    assert game.size == 7
    assert len(spiel("gomoku", board_size=5).new_state().legal_moves()) == 25
    keys = {"games": [{"name": "openspiel", "game": "hex", "board_size": 7}]}
    assert load_config(keys | {"bots": ["random", "mcts"]}).boards == (game,)


def test_their_quirks():
    chess = after(spiel("chess"), "f3", "e5", "g4", "Qh4#")
    assert spiel("chess").new_state().turn is Color.BLACK and chess.winner() is Color.WHITE
    assert after(spiel("amazons"), "X_From_(7,_1)").turn is Color.BLACK
    assert "a1" in after(spiel("havannah", board_size=4, swap=True), "a1").legal_moves()


def test_moves_are_taken_back_beyond_the_kept_positions():
    state, rng, seen = spiel("go", board_size=9).new_state(), Random(1), []
    for _ in range(80):
        seen.append(str(state))
        state.push(rng.choice(state.legal_moves()[:-1]))
    while seen:
        state.pop()
        assert str(state) == seen.pop()


def test_a_match_that_would_pass_the_referees_limit_is_a_draw(monkeypatch):
    monkeypatch.setattr(openspiel, "DRAWN_AFTER", 30)
    game = spiel("chinese_checkers")
    state = play_match("random", "random", game, seed=1)
    assert (len(state.history), state.winner(), state.legal_moves()) == (30, None, [])
    assert game.new_state().playout(Random(1)) is None


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("openspiel", "say which"),
        ("openspiel(game=hexx)", "did you mean 'hex'?"),
        ("openspiel(game=backgammon)", "has chance"),
        ("openspiel(game=dark_hex)", "has hidden information"),
        ("openspiel(game=matrix_rps)", "is not played in turns"),
        ("openspiel(game=quoridor, players=3)", "is not for two players"),
        ("openspiel(game=hex, boardsize=3)", "did you mean 'board_size'?"),
        ("openspiel(game=hex, board_size=0)", "from 2 to 100"),
        ("openspiel(game=hex, board_size=big)", "expected a whole number"),
        ("openspiel(game=hex, num_cols=1)", "a player is left with no move"),
        ("openspiel(game=havannah, board_size=17)", "it cannot name the moves"),
        (
            "openspiel(game=connect_four, rows=0)",
            "openspiel(game=connect_four, rows=0) is no board",
        ),
        ("openspiel(game=clobber, rows=1)", "clobber"),
    ],
)
def test_what_cannot_be_played_is_named(spec, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        load_game(spec)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(ValueError, match=re.escape("hexarena[openspiel]")):
        spiel("hex")


def test_a_person_plays_one_and_is_told_how_to_see_it_again(arena):
    said = arena(
        "play", "openspiel(game=nim)", "--against", "random", input="pile:1,_take:1;\nquit\n"
    )
    command = shlex.split(said.stdout[said.stdout.index("arena replay") :].splitlines()[0])
    assert "pile:1,_take:1;" in arena(*command[1:]).stdout


@pytest.mark.slow
def test_a_tournament_is_played_replayed_exported_and_imported(arena, tmp_path):
    games = ["openspiel(game=hex, board_size=4)", "openspiel(game=dots_and_boxes)"]
    bots = ["random", "greedy", "mcts(iterations=100)", "alphabeta(depth=2)"]
    write_tournament(tmp_path, games=games, bots=bots)
    played = records(folder := play(tmp_path, workers=1).folder)
    assert {record.end for record in played} == {"rules"} and len(played) == 24
    report = json.loads(arena("report", folder, "--format", "json").stdout)
    assert list(report["boards"]) == games and report["standings"][0]["bot"] in bots[2:]
    chosen = json.loads(arena("report", folder, "--size", 4, "--format", "json").stdout)
    assert list(chosen["boards"]) == games[:1]
    assert played[2].moves[-1] in arena("replay", folder, 3).stdout
    (tmp_path / "all.jsonl").write_text(arena("export", folder).stdout)
    import_records(tmp_path / "all.jsonl", tmp_path / "copy")
    assert records(tmp_path / "copy") == played


def test_matches_of_two_versions_of_openspiel_are_not_mixed_unnoticed(tmp_path, monkeypatch):
    keys = {"games": ["openspiel(game=nim)"], "bots": ["random", "greedy"]}
    write_tournament(tmp_path, **keys)
    play(tmp_path, workers=1)
    write_tournament(tmp_path, **keys, rounds=2)
    monkeypatch.setattr(pyspiel, "__version__", "99.0")
    with pytest.raises(InputError, match="the game openspiel: OpenSpiel's version differs"):
        play(tmp_path, workers=1)


@pytest.mark.slow
@pytest.mark.parametrize("name", FIT)
def test_each_game_passes_the_conformance_suite(name):
    findings = check_rules([spiel(name)], seconds=2)
    assert findings and not [finding for finding in findings if finding.cause]
