"""The list of matches, the forfeits' reasons and the embedded replays, as the page's data."""

import json
import shlex
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import pandas as pd

from arena.errors import ArenaError
from arena.match.record import Record
from arena.stats.report import Report
from arena.store.reader import open_store
from arena.views.plain import one_line
from arena.views.replay.film import Stage
from arena.views.replay.model import FORFEITS, replay_of
from arena.views.report.figures import rows_of
from arena.views.report.selection import annotated, select, varied_forfeits

MAX_LISTED = 30_000  # a larger run lists only the matches that it says something about
MAX_REASONS = 500


def matches_json(report: Report, room: int) -> dict[str, Any]:
    """The replays take at most `room` bytes."""
    matches = annotated(report)
    with ExitStack() as stack:
        stores = {str(f): stack.enter_context(open_store(f)) for f in report.folders}

        def records(rows: pd.DataFrame) -> Iterator[tuple[Any, Record]]:
            for key, folder, id_ in zip(rows.index, rows["folder"], rows["id"], strict=True):
                yield key, stores[folder].record(id_)

        films, stages = _films(records(select(matches)), room)
        forfeits = records(varied_forfeits(matches).head(MAX_REASONS))
        reasons = {key: one_line(record.detail) for key, record in forfeits}
    listed = matches if len(matches) <= MAX_LISTED else matches.loc[sorted({*films, *reasons})]
    boards = {section.label: place for place, section in enumerate(report.boards)}
    table = listed.drop(columns=["size", "forfeit"]).assign(
        folder=listed["folder"].cat.codes,
        board=listed["board"].astype(str).map(boards),
        upset=listed["upset"].round(3),
        reason=listed.index.map(reasons.get),
        film=listed.index.map({key: place for place, key in enumerate(films)}.get),
    )
    return {
        "folders": [shlex.quote(str(folder)) for folder in report.folders],
        "matches": {"columns": list(table.columns), "rows": rows_of(table)},
        "causes": FORFEITS,
        "films": list(films.values()),
        "stages": {label: stage.as_json() for label, stage in stages.items()},
    }


def _films(
    records: Iterator[tuple[Any, Record]], room: int
) -> tuple[dict[Any, Any], dict[str, Stage]]:
    films: dict[Any, Any] = {}
    stages: dict[str, Stage] = {}
    for key, record in records:
        try:
            replay = replay_of(record)
        except ArenaError:  # the game's plugin is missing here, or its rules have changed
            continue
        stage = stages.setdefault(str(replay.game), Stage(replay.game))
        drawn = len(stage.parts)
        film = stage.film(replay)
        room -= bytes_in_page([film, stage.parts[drawn:]])
        if room < 0:
            break
        films[key] = film
    return films, stages


def bytes_in_page(value: Any) -> int:
    text = json.dumps(value, separators=(",", ":"))
    return len(text) + 5 * sum(map(text.count, "<>&'"))  # each of which is escaped
