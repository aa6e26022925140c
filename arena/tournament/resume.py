"""Whether a tournament may go on in a folder that already has results."""

import json
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from arena.config.config import Config
from arena.errors import InputError, did_you_mean, quoted
from arena.formats.base import RoundByRound, StoppableFormat
from arena.games.digests import changed_rules
from arena.players.entrant import Entrant
from arena.players.makeup import Makeup, Reading, digest_or_absent
from arena.players.secrets import masked_params
from arena.players.upgrades import upgraded
from arena.specs import plain_numbers, write_scalar
from arena.store import schedule as stored
from arena.store.database import DATABASE
from arena.store.reader import Board, EmptyStore, open_store
from arena.store.redo import set_aside_ids, set_aside_records
from arena.tournament.plan import Plan
from arena.wording import few

_FIXED = ("format", "seed", "matches_per_pairing", "openings", "limits", "sprt")
_ADVICE = "--fresh (moves the old results aside) or --out"


class NeedsOption(InputError):
    """The way out that the message names is an option of `arena run`."""


@dataclass(frozen=True)
class Earlier:
    """What a results folder holds from earlier runs."""

    folder: Path
    settings: dict[str, Any]
    skipped: dict[str, str]
    have_played: set[str]
    matches: int
    boards: tuple[Board, ...]
    makeups: dict[str, Makeup]


def read_earlier(folder: Path) -> Earlier | None:
    """None if no match has been stored there, so that nothing can be mixed."""
    if not (folder / DATABASE).exists():
        return None
    try:
        with open_store(folder) as store:
            settings, skipped = store.meta("settings"), store.meta("skipped") or {}
            have_played = set(store.fingerprints())
            have_played |= {bot for r in set_aside_records(store) for bot in (r.black, r.white)}
            boards = tuple(store.boards().values())
            earlier = Earlier(
                folder, settings, skipped, have_played, store.played(), boards, store.makeups()
            )
            return earlier if earlier.matches or set_aside_ids(store) else None
    except EmptyStore:
        return None


def continued(plan: Plan, earlier: Earlier | None) -> Plan:
    """Refuses settings that do not fit the earlier runs."""
    if earlier and "bots" not in earlier.settings:
        raise NeedsOption(f"{earlier.folder} holds imported matches; use {_ADVICE}")
    plan = replace(plan, earlier=earlier.settings if earlier else None).checked()
    known = [*plan.format().field, *(earlier.skipped if earlier else ())]
    if unknown := next((name for name in plan.config.withdrawn if name not in known), None):
        cause = f"withdrawn: no bot is called {quoted(unknown)}{did_you_mean(unknown, known)}"
        cause += " (a bot that was never entered need not be withdrawn)"
        raise plan.config.places.error(("withdrawn",), cause)
    if earlier is None:
        return plan
    plan = _recognising(plan, earlier)
    # Whether a bot that was skipped comes in is known only once it has been tried.
    absent = earlier.skipped.keys() - earlier.settings["bots"].keys()
    entered = tuple(entrant for entrant in plan.entrants if entrant.name not in absent)
    check_settings(replace(plan, entrants=entered), earlier)
    return plan


def check_settings(plan: Plan, earlier: Earlier) -> None:
    format = plan.format()
    differences = [
        *_differences(earlier.settings, plan.settings(), plan.changed),
        *_other_defaults(plan.config, earlier),
        *(format.conflicts(format.earlier) if format.earlier else ()),
    ]
    if differences:
        raise NeedsOption(
            f"{earlier.folder} holds results that were played with other settings:\n"
            + "".join(f"  {difference}\n" for difference in differences)
            + f"Undo the change, or start anew with {_ADVICE}."
        )


def with_readings(
    plan: Plan, readings: Mapping[str, Sequence[Reading]], earlier: Earlier | None
) -> Plan:
    """With what each bot read as it was started once, which may show that it has changed."""
    entrants, changed = [], dict(plan.changed)
    for entrant in plan.entrants:
        name, own = entrant.name, readings.get(entrant.name, ())
        if own and not entrant.program.problem:
            makeup, conflicts = entrant.makeup.after(own, entrant.program)
            if conflicts:
                changed.setdefault(name, entrant.makeup.describe(conflicts, entrant.program))
                if entrant.program.version:
                    raise InputError(f"{name} is not as it was frozen: {few(changed[name])}")
                makeup, _ = _anew(entrant, entrant.makeup, conflicts).makeup.after(
                    own, entrant.program
                )
            entrant = entrant.with_makeup(makeup)
        if earlier and name in changed and name not in earlier.makeups:
            was = earlier.settings["bots"].get(name, {})
            if was.get("fingerprint") == entrant.fingerprint:  # all that format 1 can tell
                del changed[name]
        entrants.append(entrant)
    return replace(plan, entrants=tuple(entrants), changed=changed)


def check_code(plan: Plan, earlier: Earlier) -> None:
    """Refuse bots and games that are not what the stored matches were played with."""
    playing = {entrant.name for entrant in plan.entrants if not entrant.program.problem}
    changed = {n: files for n, files in plan.changed.items() if n in earlier.have_played & playing}
    rules = _changed_rules(plan.config, earlier.settings)
    changed |= {f"the game {game}": files for game, files in rules.items()}
    if changed:
        raise refusal(plan, changed, f"since the matches in {earlier.folder} were played")


def refusal(plan: Plan, changed: Mapping[str, Sequence[str]], when: str) -> NeedsOption:
    lines = [f"the code of {', '.join(changed)} has changed {when}."]
    lines += [f"  {name}: {few(files, 5)}" for name, files in changed.items()]
    lines.append(
        "Undo that and run the same command. To keep the old matches and go on with the new "
        f"code, add --allow-changed. Or start anew with {_ADVICE}."
    )
    if any(entrant.makeup.blind for entrant in plan.entrants if entrant.name in changed):
        lines.append(
            "This system does not let arena see what a bot reads, so its whole folder counts. "
            "If it writes there itself, list what it reads under `files`."
        )
    return NeedsOption("\n".join(lines))


def check_rules(plan: Plan, earlier: Earlier, advice: str) -> None:
    """For a caller that checks its bots in its own way."""
    for game, files in _changed_rules(plan.config, earlier.settings).items():
        raise InputError(
            f"the rules of {game} have changed since the matches in {earlier.folder} were played "
            f"({few(files)}). {advice}"
        )


def _recognising(plan: Plan, earlier: Earlier) -> Plan:
    """A bot that has not changed goes on with the makeup that it has built up."""
    entrants, changed, old = [], {}, earlier.settings
    for entrant in plan.entrants:
        name, program, now = entrant.name, entrant.program, entrant.makeup
        if name in old["bots"] and old["bots"][name]["fingerprint"] and not program.problem:
            was = earlier.makeups.get(name) or upgraded(old["bots"][name], program, now)
            changes = was.changes(program) if was else {}
            if was is None:
                changed[name] = ["these results are too old to tell which files it had"]
            elif was.launch != now.launch:
                changed[name] = [
                    "its command, class, `env`, a secret or its built-in revision differs"
                ]
            elif changes:
                changed[name] = was.describe(changes, program)
            if was and not program.version and name in changed:
                entrant = _anew(entrant, was, changes)
            elif was and name not in changed:
                entrant = entrant.with_makeup(was)
        entrants.append(entrant)
    config = plan.config
    if mixed := {*old.get("changed_rules", ()), *_changed_rules(config, old)}:
        config = replace(config, changed_rules=tuple(sorted(mixed)))
    return replace(plan, entrants=tuple(entrants), config=config, changed=changed)


def _anew(entrant: Entrant, was: Makeup, changes: Mapping[str, str]) -> Entrant:
    """Its next version. The changed files count at once, or it might pass for the last one."""
    makeup, program = Makeup.of(entrant.program, entrant.params), entrant.program
    digests = {name: digest_or_absent(was.path_of(name, program)) for name in changes}
    makeup.files |= {name: digest for name, digest in digests.items() if digest}
    return entrant.with_makeup(replace(makeup, written=set(was.written)))


def _changed_rules(config: Config, old: Mapping[str, Any]) -> dict[str, list[str]]:
    return {
        game: [f"{file} differs" for file in files]
        for game, was in old.get("rules", {}).items()
        if (files := changed_rules(was, config.rules.get(game, was)))
    }


def matches_left(plan: Plan, earlier: Earlier | None) -> int:
    """At most."""
    format = plan.format()
    if earlier is None:
        return format.matches
    with open_store(earlier.folder) as store:
        if isinstance(format, StoppableFormat | RoundByRound):
            for result in stored.results(store):
                format.add(result)
        if isinstance(format, StoppableFormat) and format.finished:
            return 0
        return format.planned(stored.extent(store, format.withdrawn)) - earlier.matches


def _differences(
    old: Mapping[str, Any], new: Mapping[str, Any], changed: Container[str]
) -> Iterator[str]:
    for key in _FIXED:
        yield from _compare(key, old.get(key), new.get(key))
    if True in (old.get("sandbox"), new["sandbox"]):  # a bot may play otherwise where it sees less
        yield from _compare("sandbox", old.get("sandbox"), new["sandbox"])
    if new["rounds"] < old["rounds"]:
        yield from _compare("rounds", old["rounds"], new["rounds"])
    for key in ("boards", "bots"):
        advice = " (to keep its matches, list it under withdrawn)" if key == "bots" else ""
        gone = (name for name in old[key] if name not in new[key])
        yield from (f"{key}: {name} was removed{advice}" for name in gone)
    for name, was in old["bots"].items():
        if now := new["bots"].get(name):
            moved = name not in changed and now["fingerprint"]
            for key in ("params", "time") if moved else ("use", "dir", "params", "time"):
                yield from _compare(f"{name}: {key}", masked_params(was.get(key)), now.get(key))


def _other_defaults(config: Config, earlier: Earlier) -> Iterator[str]:
    """A label leaves out the default options, which an edit of the game may have changed."""
    now = {str(board): json.loads(json.dumps(board.options)) for board in config.boards}
    for board in earlier.boards:
        yield from _compare(board.label, board.options, now.get(board.label, board.options))


def _compare(label: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _compare(f"{label}: {key}", old.get(key), new.get(key))
    elif _spelt(old) != _spelt(new):
        was, now = ("not set" if value is None else write_scalar(value) for value in (old, new))
        yield f"{label}: was {was}, now {now}"


def _spelt(value: Any) -> str:
    """1, 1.0 and "1" are alike, but true is not 1."""
    value = plain_numbers(value)
    return json.dumps(value, sort_keys=True) if isinstance(value, list) else write_scalar(value)
