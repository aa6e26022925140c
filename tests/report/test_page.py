import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from arena import Color
from arena.match.record import End
from arena.players.notes import Note
from arena.replay.notes import notes_json
from arena.report import page, page_matches
from arena.report.report import build_report
from tests.samples import random_record, save_results
from tests.web.support import MATHTEXT, SCRIPT_TAG, round_robin

BOTS = ["ann", SCRIPT_TAG, MATHTEXT, "dan", "eve"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    records = round_robin(BOTS, [("swarm", 3), ("cilchefor", 5)], rounds=2)
    records[-1] = replace(records[-1], end=End.CRASH, detail="oops", output={"black": "private"})
    return save_results(tmp_path_factory.mktemp("my results") / "cup", records)


def data_of(text):
    data = json.loads(re.search(r'id="data">(.*?)</script>', text)[1])
    listed = data["matches"]
    return data, [dict(zip(listed["columns"], row, strict=True)) for row in listed["rows"]]


def test_a_small_run_is_embedded_whole_and_refers_to_nothing_outside(folder):
    text = page.report_page(build_report([folder]))
    data, listed = data_of(text)
    assert len(listed) == len(data["replays"]) == 80
    for match in listed:
        replay = data["replays"][match["replay"]]
        assert f"match {match['id']}," in replay["subtitle"]
        assert replay["names"]["black"] == data["bots"][match["black"]]
        assert len(replay["moves"].split()) == match["length"]
    assert set(re.findall(r"https?://[\w./]+", text)) == {"http://www.w3.org/2000/svg"}
    assert "<img" not in text
    assert "private" not in text, "a report is posted, so bots' output stays out of it"
    assert data["folders"] == ["'…/cup'"]


def test_a_large_run_embeds_forfeits_and_upsets_first_and_then_every_pairing(folder, monkeypatch):
    monkeypatch.setattr(page_matches, "MAX_REPLAYS", 18)
    monkeypatch.setattr(page_matches, "MAX_LISTED", 50)
    report = build_report([folder])
    _, listed = data_of(page.report_page(report))
    listed.sort(key=lambda match: match["replay"])
    assert len(listed) == 18
    assert (listed[0]["id"], listed[0]["reason"]) == (80, "crashed")
    greatest = page_matches.annotated(report)["upset"].nlargest(6)
    assert [match["upset"] for match in listed[1:7]] == pytest.approx(list(greatest), abs=1e-3)
    assert len({frozenset([match["black"], match["white"]]) for match in listed}) == 10
    assert {match["board"] for match in listed[7:]} == {0, 1}


def test_between_equals_no_result_is_an_upset(tmp_path):
    winners = ["ann"] * 6 + ["bob"] * 5 + ["cy"]
    losers = ["bob"] * 6 + ["ann"] * 6
    pairs = [*zip(winners, losers, strict=True), *[("ann", "cy"), ("bob", "cy")] * 12]
    records = [random_record(n, *pair, winner=Color.BLACK) for n, pair in enumerate(pairs, 1)]
    listed = page_matches.annotated(build_report([save_results(tmp_path / "r", records)]))
    assert list(listed.query("upset > 0")["id"]) == [12]


def test_replays_give_way_to_the_limit_on_the_pages_size(folder, monkeypatch):
    monkeypatch.setattr(page, "PAGE_BYTES", 300_000)
    monkeypatch.setattr(page, "LIST_BYTES", 200_000)
    text = page.report_page(build_report([folder]))
    assert len(text.encode()) < 300_000
    assert 0 < len(data_of(text)[0]["replays"]) < 80


def test_a_match_that_no_longer_replays_is_still_listed(tmp_path):
    first, second = round_robin(BOTS[:2], [("swarm", 3)])
    folder = save_results(tmp_path / "r", [replace(first, moves=("c3", "c3")), second])
    _, listed = data_of(page.report_page(build_report([folder])))
    assert [match["replay"] for match in listed] == [None, 0]


@pytest.mark.slow
def test_the_balance_study_fills_in_every_board(arena, tmp_path):
    study = (Path(__file__).parents[2] / "tournaments/balance.yaml").read_text()
    study = re.sub(r"(iterations|matches_per_pairing): \d+", r"\1: 4", study)
    (tmp_path / "balance.yaml").write_text(study)
    arena("run", "balance.yaml", "--workers", 1)
    data, _ = data_of((tmp_path / "results/balance/report.html").read_text())
    assert [game["fromStart"] for game in data["games"]] == [4] * 5
    assert sum(game["pie"] for game in data["games"]) == 2


def test_a_report_never_holds_what_a_bot_printed(tmp_path):
    note = Note(text="said", printed="a secret")
    records = round_robin(BOTS[:2], [("swarm", 3)])
    noted = [replace(r, notes=(note,) * len(r.moves), output={"black": "secret"}) for r in records]
    text = page.report_page(build_report([save_results(tmp_path, noted)]))
    assert '"said"' in text and "secret" not in text


def test_notes_are_embedded_while_there_is_room_and_crowd_out_no_replay(tmp_path, monkeypatch):
    records = round_robin(BOTS[:2], [("swarm", 3)])
    note = Note(value=0.5, text="x" * 100)
    noted = [replace(record, notes=(note,) * len(record.moves)) for record in records]
    monkeypatch.setattr(
        page_matches, "NOTES_BYTES", page_matches.bytes_in_page(notes_json(noted[0]))
    )
    data, _ = data_of(page.report_page(build_report([save_results(tmp_path / "r", noted)])))
    assert [("values" in r, "notes" in r) for r in data["replays"]] == [(True, True), (True, False)]
