"""The report page. Python works out the figures; the page's scripts lay them out."""

import json
from typing import Any

from arena.stats.report import Report
from arena.views.plain import one_line
from arena.views.report.figures import figures_json
from arena.views.report.games import games_json
from arena.views.report.matches import bytes_in_page, matches_json
from arena.views.tables.wording import sprt_lines, unfinished
from arena.views.web import render

FORMATS = {"round-robin": "Round-robin", "import": "Imported", "merged": "Merged results"}
SCRIPTS = ["table", "standings", "cross", "lines", "rounds", "balance", "matches", "main"]
MAX_WARNINGS = 5  # in plain sight; the rest fold away
PAGE_BYTES = 19_000_000
FILM_BYTES = 10_000_000
LIST_BYTES = 3_000_000  # set aside for the list of matches, the scripts and the styles
BOT_BYTES = 1_000  # and for each bot's rows in the markup


def report_page(report: Report) -> str:
    """Reads the report's folders again, for the moves of the matches that it embeds."""
    data = figures_json(report) | {"games": games_json(report)}
    room = PAGE_BYTES - bytes_in_page(data) - LIST_BYTES - BOT_BYTES * len(data["bots"])
    data |= matches_json(report, min(room, FILM_BYTES))
    return render(
        "report.html",
        styles=["viewer", "report", "charts"],
        scripts=["score-chart", "viewer", *(f"report/{name}" for name in SCRIPTS)],
        data=data,
        report=report,
        format=FORMATS.get(report.format, report.format.title()),
        max_warnings=MAX_WARNINGS,
        describe=_describe,
        lines=_lines,
        sprt_lines=sprt_lines,
        unfinished=unfinished(report),
    )


def _lines(value: Any, key: str = "") -> str:
    """A setting with a line for each of its parts."""
    if isinstance(value, dict):
        parts = [{name: part} for name, part in value.items()]
    else:
        parts = value if key == "boards" else [value]
    return "\n".join(_describe(part, key) for part in parts)


def _describe(value: Any, key: str = "") -> str:
    """A setting in few words."""
    if isinstance(value, dict):
        parts = ((name, _describe(part, f"{key}.{name}")) for name, part in value.items())
        text = ", ".join(f"{name}: {part}" for name, part in parts)
    elif isinstance(value, list):
        text = ", ".join(" ".join(map(str, v)) if isinstance(v, list) else str(v) for v in value)
    elif key in ("limits.startup", "limits.grace") and isinstance(value, int | float):
        text = f"{value:g}s"
    elif key == "limits.memory" and isinstance(value, int):
        text = f"{value / 2**30:.3g}GB"
    else:
        text = value if isinstance(value, str) else json.dumps(value)
    return one_line(text, 400)
