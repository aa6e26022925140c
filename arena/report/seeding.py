"""A knock-out's seeds. It is here because standings come from a report."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from arena.config.config import Config
from arena.config.reader import load_config
from arena.errors import InputError, did_you_mean
from arena.formats import SEEDED, is_spelling_of
from arena.wording import few


def load_tournament(source: str | os.PathLike[str] | Mapping[str, Any]) -> Config:
    """With its bots in the order of `seeding`, and only the `top` of them."""
    config = load_config(source)
    if not config.seeding and not config.top:
        return config
    if not is_spelling_of(config.format, SEEDED):
        key = "seeding" if config.seeding else "top"
        raise config.places.error((key,), f"{key}: this key needs format: {SEEDED}")
    entrants = {entrant.name: entrant for entrant in config.entrants}
    names = list(entrants)
    if config.seeding:
        try:
            names = _by_standings(config, names)
        except InputError as error:
            raise config.places.error(("seeding",), f"seeding: {error}") from None
    left_out = set(names[config.top or len(names) :])
    return replace(
        config,
        entrants=tuple(entrants[n] for n in names if n in entrants and n not in left_out),
        withdrawn=tuple(name for name in config.withdrawn if name not in left_out),
        seeding=None,
        top=None,
    )


def _by_standings(config: Config, names: list[str]) -> list[str]:
    from arena.report.report import build_report

    assert config.seeding
    report = build_report([config.seeding])
    if report.played < report.summary.planned and not report.summary.verdict:
        raise InputError(f"{config.seeding} has matches left to play; finish that run first")
    # One that has left the earlier event must not keep another out of the `top`.
    gone = report.settings.get("withdrawn", ())
    ranked = sorted(report.overall.standings["bot"], key=lambda bot: bot in gone)
    unranked = [name for name in names if name not in ranked]
    if missing := [name for name in unranked if name not in config.withdrawn]:
        hint = did_you_mean(missing[0], {*ranked} - {*names}) or "."
        raise InputError(
            f"the standings in {config.seeding} do not have {few(missing, 10)}{hint} "
            "To go on without a bot, take it out of `bots` or list it under `withdrawn`"
        )
    return [name for name in ranked if name in names or name in config.withdrawn] + unranked
