"""The list of matches, the forfeits' reasons and the embedded replays, as the page's data."""

import json
import shlex
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from arena.errors import ArenaError
from arena.games import traits_of
from arena.replay.analysis import latest_analysis
from arena.replay.notes import notes_json
from arena.replay.public import Public
from arena.replay.replay import FORFEITS, stored_records
from arena.replay.viewer import analysis_json
from arena.report.page_figures import bot_places, rows_of
from arena.report.page_replays import FramedReplays, replays_of
from arena.report.report import Report
from arena.stats.summaries import CAUSES

MAX_LISTED = 30_000  # a larger run lists only the matches that it says something about
MAX_REASONS = 500
# Making a frame costs roughly in proportion to the board's cells. This much takes a few seconds.
WORK = 8_000_000
SCRIPTED_WORK = 12  # of a move whose frame the page makes
MAX_REPLAYS = 2_000
NOTES_BYTES = 2_000_000


def matches_json(report: Report, public: Public, room: int) -> dict[str, Any]:
    """Of a report that `public` has copied. The replays take at most `room` bytes."""
    matches = annotated(report)
    replays, embedded = _replays(_worth_embedding(matches), public, room)
    forfeits = _varied_forfeits(matches).head(MAX_REASONS)
    records = zip(forfeits.index, stored_records(forfeits["folder"], forfeits["id"]), strict=True)
    reasons = {key: public(record).detail for key, record in records}
    listed = matches if len(matches) <= MAX_LISTED else matches.loc[sorted({*replays, *reasons})]
    boards = {section.label: place for place, section in enumerate(report.boards)}
    table = listed.drop(columns=["game", "size", "forfeit"]).assign(
        folder=listed["folder"].cat.codes,
        board=listed["board"].astype(str).map(boards),
        upset=listed["upset"].round(3),
        reason=listed.index.map(reasons.get),
        replay=listed.index.map({key: place for place, key in enumerate(replays)}.get),
    )
    return {
        "folders": [shlex.quote(str(folder)) for folder in report.folders],
        "matches": {"columns": list(table.columns), "rows": rows_of(table)},
        "causes": FORFEITS,
        "replays": list(replays.values()),
        "sheets": {public(str(board.game)): board.sheet_json() for board in embedded.values()},
    }


def _replays(
    matches: pd.DataFrame, public: Public, room: int
) -> tuple[dict[Any, Any], dict[str, FramedReplays]]:
    replays: dict[Any, Any] = {}
    boards: dict[str, FramedReplays] = {}
    records = stored_records(matches["folder"], matches["id"])
    rows = zip(matches.index, matches["folder"], matches["board"], records, strict=True)
    for key, folder, label, record in rows:
        try:
            if label not in boards:
                boards[label] = replays_of(record.stored_game())
                room -= bytes_in_page(boards[label].sheet_json())
            replay = boards[label].replay_of(record, public)
        except ArenaError:  # the game's plugin is missing here, or its rules have changed
            continue
        sprites = boards[label].sheet.sprites
        drawn = len(sprites)
        shown = boards[label].add(replay)
        if (analysis := latest_analysis(Path(folder), replay)) and analysis.moves:
            shown["analysis"] = analysis_json(replay, public(analysis))
        room -= bytes_in_page([shown, sprites[drawn:]])
        if room < 0:
            break
        replays[key] = shown
    noted = matches.loc[[key for key, shown in replays.items() if "values" in shown]]
    _add_notes(noted, replays, public, min(room, NOTES_BYTES))
    return replays, boards


def _add_notes(matches: pd.DataFrame, replays: dict[Any, Any], public: Public, room: int) -> None:
    """Afterwards, so that what bots said never crowds out a replay."""
    records = stored_records(matches["folder"], matches["id"])
    for key, record in zip(matches.index, records, strict=True):
        words = notes_json(public(record))
        room -= bytes_in_page(words)
        if room < 0:
            break
        replays[key]["notes"] = words


def bytes_in_page(value: Any) -> int:
    text = json.dumps(value, separators=(",", ":"))
    return len(text) + 5 * sum(map(text.count, "<>&'"))  # each of which is escaped


def annotated(report: Report) -> pd.DataFrame:
    """The matches, with the bots as places in the standings, and the columns forfeit, loser and
    upset (by how much the loser is rated above the winner, or 0 unless the winner's rating is
    below the loser's whole interval: between equals, no result is a surprise)."""
    matches, places = report.matches, bot_places(report)
    black, white = (_places(matches[side], places) for side in ("black", "white"))
    mu, low, group = (report.overall.standings[key].to_numpy() for key in ("mu", "low", "group"))
    black_won, forfeit = matches["winner"] == "black", matches["end"].isin(CAUSES)
    winner, loser = np.where(black_won, black, white), np.where(black_won, white, black)
    fought = matches["winner"].notna() & ~forfeit & report.summary.rates_bots
    fought &= group[black] == group[white]
    kept = ["id", "folder", "round", "board", "game", "size", "winner", "end", "length"]
    return matches[kept].assign(
        black=black,
        white=white,
        loser=loser,
        forfeit=forfeit,
        upset=np.where(fought & (mu[winner] < low[loser]), mu[loser] - mu[winner], 0),
    )


def _varied_forfeits(matches: pd.DataFrame) -> pd.DataFrame:
    """In an order that shows each bot's every kind of failure before any kind twice."""
    forfeits = matches[matches["forfeit"]]
    turn = forfeits.groupby(["loser", "end"], observed=True).cumcount()
    return forfeits.loc[turn.sort_values(kind="stable").index]


def _worth_embedding(matches: pd.DataFrame) -> pd.DataFrame:
    """All if they fit. Otherwise forfeits and then the greatest upsets get up to a third of the
    room each, and the rest goes round the pairings, from the top of the standings down."""
    upsets = matches[matches["upset"] > 0].sort_values("upset", ascending=False, kind="stable")
    first = pd.concat([_fitting(_varied_forfeits(matches), 1 / 3), _fitting(upsets, 1 / 3)])
    return _fitting(pd.concat([first, _round_the_pairings(matches.drop(first.index))]), 1)


def _round_the_pairings(matches: pd.DataFrame) -> pd.DataFrame:
    black, white = matches["black"].to_numpy(), matches["white"].to_numpy()
    upper, lower = np.minimum(black, white), np.maximum(black, white)
    on_board = matches.groupby([upper, lower, "board"], observed=True).cumcount().to_numpy()
    # Each pairing starts on another board, so that no board is left out.
    boards = matches["board"].cat
    shifted = (boards.codes.to_numpy() + upper + lower) % max(1, len(boards.categories))
    # Sorting a million matches would take longer than embedding the few.
    early = np.flatnonzero(on_board <= np.bincount(on_board).cumsum().searchsorted(MAX_REPLAYS))
    order = np.lexsort([key[early] for key in (upper, lower, shifted, on_board)])
    return matches.iloc[early[order[:MAX_REPLAYS]]]


def _fitting(matches: pd.DataFrame, share: float) -> pd.DataFrame:
    matches = matches.head(int(share * MAX_REPLAYS))
    size = matches["size"].clip(3, 13)
    scripted = [game for game in matches["game"].cat.categories if traits_of(game).replay_script]
    each = (3 * size * (size - 1) + 1).mask(matches["game"].isin(scripted), SCRIPTED_WORK)
    return matches[((matches["length"] + 1) * each).cumsum() <= share * WORK]


def _places(bots: "pd.Series[str]", places: dict[str, int]) -> "np.typing.NDArray[np.int64]":
    by_code = np.array([places[bot] for bot in bots.cat.categories], dtype=np.int64)
    return by_code[bots.cat.codes.to_numpy()]
