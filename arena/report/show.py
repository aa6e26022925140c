"""A knock-out as a show for a room: one page, which gives each result at the presenter's key."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from arena.errors import ArenaError
from arena.formats.summary import Decision, Pairing
from arena.games import Color
from arena.match.record import End
from arena.replay.public import Public
from arena.replay.replay import stored_replay
from arena.report.page_replays import FramedReplays
from arena.report.public import PublicReport
from arena.report.report import Report
from arena.web.page import render

_OF_A_REPLAY = ("board", "frames", "result")


def bracket_of(report: Report) -> Sequence[Pairing]:
    """Empty unless the report is of a knock-out."""
    return next((panel.bracket for panel in report.summary.panels if panel.bracket), ())


def show_page(report: Report) -> str:
    """Of a knock-out in which every pairing has its winner."""
    public = PublicReport(report)
    boards: dict[str, FramedReplays] = {}
    pairings = [
        asdict(public(pairing)) | {"match": _match_json(report, pairing, public, boards)}
        for pairing in bracket_of(report)
    ]
    sheets = {label: board.sheet_json() for label, board in boards.items()}
    return render(
        "show.html",
        styles=["show"],
        scripts=["show-bracket", "show"],
        data={"pairings": pairings, "sheets": sheets},
        title=public(report.title),
    )


def deciding_match(pairing: Pairing, matches: pd.DataFrame) -> int | None:
    """The last that the winner won, if possible on the board. A higher seed may only have drawn."""
    if pairing.decided_by in (Decision.BYE, Decision.WALKOVER):
        return None
    own = matches[matches["id"].isin(pairing.matches)]
    won = (own["winner"] == "black") & (own["black"] == pairing.winner)
    won |= (own["winner"] == "white") & (own["white"] == pairing.winner)
    return int(max(zip(won, own["end"] == End.RULES, own["id"], strict=True))[-1])


def _match_json(
    report: Report, pairing: Pairing, public: Public, boards: dict[str, FramedReplays]
) -> dict[str, Any] | None:
    if (match_id := deciding_match(pairing, report.matches)) is None:
        return None
    try:
        replay = public(stored_replay(report.folders[0], match_id))
    except ArenaError:  # the game's plugin is missing here, or its rules have changed
        return None
    shown = boards.setdefault(replay.board, FramedReplays(replay.game)).add(replay)
    return {key: shown[key] for key in _OF_A_REPLAY} | {"black": replay.names[Color.BLACK]}
