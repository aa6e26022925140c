"""The frames that the report's page works out are those that Python would have made."""

import json
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from random import Random

import pytest

from arena import Color, load_game
from arena.board.frames import Kind, frames_of
from arena.games import traits_of
from arena.match.record import End
from arena.replay.replay import replay_of
from arena.replay.viewer import SpriteSheet, replay_json
from arena.report.page_replays import ScriptedReplays
from arena.web.page import HERE
from tests.samples import random_record

pytestmark = pytest.mark.browser

BOARDS = [(name, size) for name in ("swarm", "cilchefor") for size in load_game(name).sizes]
SECONDS = [0.0001, 0.0099, 0.01, 0.9995, None, 1234.5, 6000]
COMPARE = Path(__file__).with_name("compare_frames.js")


def varied_records(game):
    records = [random_record(n, game=game) for n in range(1, 2 + 900 // len(game.cells))]
    swapping = game.new_state().child(game.cells[0]).child("swap")
    rng = Random(0)
    while not swapping.is_over():
        swapping.push(swapping.random_move(rng))
    times = tuple(islice(cycle(SECONDS), len(swapping.history)))
    records.append(replace(records[0], moves=swapping.history, seconds=times, opening=3))
    for length, end in [(0, End.CRASH), (9, End.TIMEOUT), (10, End.RESIGN)]:
        cut = {"moves": records[0].moves[:length], "seconds": records[0].seconds[:length]}
        records.append(replace(records[0], end=end, winner=Color.BLACK, **cut))
    return records


@pytest.mark.parametrize(("name", "size"), BOARDS)
def test_the_page_makes_the_same_frames_as_python(page, name, size):
    game = load_game(name, size, pie=True)
    replays = [replay_of(record) for record in varied_records(game)]
    scripted, sheet = ScriptedReplays(game), SpriteSheet(game)
    data = {
        "ours": [scripted.add(replay) for replay in replays],
        "sheet": scripted.sheet_json(),
        "theirs": [replay_json(r, frames_of(game, r.moves), sheet) for r in replays],
        "drawn": sheet.sprites,
    }
    kinds = {Kind.MERGE} if traits_of(name).merges else {Kind.FLIP, Kind.LOOP}
    assert {kind for kind, _ in sheet.sprites} == {Kind.PLAYED, Kind.STONE, *kinds}
    assert traits_of(name).merges or any("pass" in replay.moves for replay in replays)
    game_script = traits_of(name).replay_script
    for script in (HERE / "js/viewer.js", HERE / "js/report/frames.js", game_script, COMPARE):
        page.add_script_tag(path=script)
    assert page.evaluate("firstDifference", json.dumps(data)) is None
