"""The report page. Python works out the figures; the page's scripts lay them out."""

import json
from pathlib import Path
from typing import Any

from arena.formats.summary import Column
from arena.report.page_figures import columns_json, figures_json, games_json
from arena.report.page_matches import bytes_in_page, matches_json
from arena.report.page_replays import game_scripts
from arena.report.public import PublicReport
from arena.report.report import Report
from arena.report.text import unfinished
from arena.web.page import render
from arena.wording import one_line

SCRIPTS = ["table", "standings", "cross", "lines", "panels", "rounds", "balance", "matches"]
SCRIPTS += ["navigation", "main"]
# The keys of the settings that say something to a reader. The bots have a table of their own.
SETTINGS = (
    *("name", "format", "boards", "rounds", "matches_per_pairing", "openings", "seed"),
    *("sprt", "withdrawn", "limits", "sandbox", "rating"),
)
MAX_WARNINGS = 5  # in plain sight; the rest fold away
PAGE_BYTES = 19_000_000
REPLAY_BYTES = 10_000_000
LIST_BYTES = 3_000_000  # set aside for the list of matches, the scripts and the styles
BOT_BYTES = 1_000  # and for each bot's rows in the markup


def report_page(report: Report) -> str:
    """Reads the report's folders again, for the moves of the matches that it embeds."""
    public = PublicReport(report)
    report = public(report)
    data = figures_json(report) | {"games": games_json(report)}
    data["entered"] = [_entered(source.settings.get("bots") or {}) for source in report.sources]
    room = PAGE_BYTES - bytes_in_page(data) - LIST_BYTES - BOT_BYTES * len(data["bots"])
    data |= matches_json(report, public, min(room, REPLAY_BYTES))
    replaying: list[str | Path] = ["score-chart", "viewer", "analysis", "report/frames"]
    return render(
        "report.html",
        styles=["viewer", "analysis", "table", "report", "charts", "bracket"],
        scripts=[
            *replaying,
            "bracket",
            *game_scripts(report),
            *(f"report/{name}" for name in SCRIPTS),
        ],
        data=data,
        report=report,
        max_warnings=MAX_WARNINGS,
        lines=_lines,
        shown=_shown,
        unfinished=unfinished(report),
    )


def _entered(bots: dict[str, Any]) -> list[dict[str, Any]]:
    titles = {"use": "Uses", "params": "Parameters", "time": "Time", "fingerprint": "Fingerprint"}
    cells = {
        t: [_describe(bot.get(key) or "") for bot in bots.values()] for key, t in titles.items()
    }
    return columns_json([Column(*each, left=True) for each in ({"Bot": [*bots]} | cells).items()])


def _shown(settings: dict[str, Any]) -> dict[str, str]:
    texts = {key: _lines(settings[key], key) for key in SETTINGS if settings.get(key) is not None}
    return {key: text for key, text in texts.items() if text}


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
