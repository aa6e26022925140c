"""Whether a tournament may go on in a folder that already has results."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.specs import write_scalar
from arena.stats.sprt import Sprt
from arena.store.database import DATABASE
from arena.store.reader import EmptyStore, open_store
from arena.tournament.config import Config
from arena.tournament.sequential import SequentialTest

_FIXED = ("format", "seed", "matches_per_pairing", "openings", "sandbox", "limits", "sprt")
_ADVICE = "--fresh (moves the old results aside) or --out"


@dataclass(frozen=True)
class Earlier:
    """What a results folder holds from earlier runs."""

    folder: Path
    settings: dict[str, Any]
    skipped: dict[str, str]
    have_played: set[str]
    matches: int
    decided: bool  # by its SPRT


def read_earlier(folder: Path) -> Earlier | None:
    """None if no match has been stored there, so that nothing can be mixed."""
    if not (folder / DATABASE).exists():
        return None
    try:
        with open_store(folder) as store:
            settings, skipped = store.meta("settings"), store.meta("skipped") or {}
            sprt = settings.get("sprt") if settings else None
            decided = bool(sprt and SequentialTest(Sprt(**sprt), store).decided)
            have_played = set(store.fingerprints())
            earlier = Earlier(folder, settings, skipped, have_played, store.played(), decided)
    except EmptyStore:
        return None
    return earlier if earlier.matches else None


def check_settings(config: Config, earlier: Earlier) -> None:
    if earlier.settings["format"] == "import":
        raise InputError(f"{earlier.folder} holds imported matches; use {_ADVICE}")
    if differences := list(_differences(earlier.settings, config.settings())):
        raise InputError(
            f"{earlier.folder} holds results that were played with other settings:\n"
            + "".join(f"  {difference}\n" for difference in differences)
            + f"Undo the change, or start anew with {_ADVICE}."
        )


def changed_bots(config: Config, earlier: Earlier) -> list[str]:
    """Those whose code is not what their stored matches were played with."""
    return [
        entrant.name
        for entrant in (side.entrant for side in config.sides)
        if entrant.name in earlier.have_played
        and entrant.fingerprint not in ("", earlier.settings["bots"][entrant.name]["fingerprint"])
    ]


def refuse_changed(names: list[str], earlier: Earlier) -> InputError:
    return InputError(
        f"the code of {', '.join(names)} has changed since the matches in {earlier.folder} were "
        f"played.\nStart anew with {_ADVICE}, or keep the old matches with --allow-changed."
    )


def _differences(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for key in _FIXED:
        yield from _compare(key, old[key], new[key])
    if new["rounds"] < old["rounds"]:
        yield from _compare("rounds", old["rounds"], new["rounds"])
    for key in ("boards", "bots"):
        yield from (f"{key}: {name} was removed" for name in old[key] if name not in new[key])
        if old["format"] == "swiss" or old["sprt"]:
            fixed = "an SPRT" if old["sprt"] else "a Swiss"
            added = (name for name in new[key] if name not in old[key])
            yield from (f"{key}: {name} was added, but {fixed} has begun" for name in added)
    if old["format"] == "gauntlet" or old["sprt"]:
        yield from _compare("the first bot", next(iter(old["bots"])), next(iter(new["bots"])))
    for name, was in old["bots"].items():
        if now := new["bots"].get(name):
            moved = was["fingerprint"] == now["fingerprint"]
            for key in ("params", "time") if moved else ("use", "params", "time"):
                yield from _compare(f"{name}: {key}", was[key], now[key])


def _compare(label: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _compare(f"{label}: {key}", old.get(key), new.get(key))
    elif old != new and write_scalar(old) != write_scalar(new):
        was, now = ("not set" if value is None else write_scalar(value) for value in (old, new))
        yield f"{label}: was {was}, now {now}"
