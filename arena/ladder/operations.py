"""What adding, playing and retiring do to a ladder. Each needs the folder to be `claimed`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from arena.config.config import MAX_BOTS, Config
from arena.errors import InputError
from arena.ladder.candidate import Candidate, outside_files
from arena.ladder.folder import LadderState
from arena.players.lookup import locate
from arena.players.versions import Version, out_argument
from arena.tournament.loop import RunObserver
from arena.tournament.preflight import CannotStart
from arena.wording import counted, few

MATCHES = 200


def add(
    state: LadderState, candidate: Candidate, note: str, matches: int | None, observer: RunObserver
) -> LadderState | None:
    """Freeze the bot and plan its matches. None if it is there already, and has played them."""
    matches = MATCHES if matches is None else matches
    versions = state.entrants()
    if same := next(filter(candidate.is_same_as, versions), None):
        if same.name not in state.stored:  # a kill came between its folder and the store
            return state.with_budget(matches, same.name)
        if state.left and state.budget.newcomer == same.name:
            return _finishing(state, observer)
        retired = same.name in state.retired
        again = f"retire {same.name} --undo" if retired else f"play {same.name}"
        observer.note(
            f"Nothing was added: this is {same.name}, with the same files and parameters. "
            f"For more of its matches: arena ladder {again}{out_argument(state.folder)}"
        )
        return None
    if len(state.names) >= MAX_BOTS:
        raise InputError(f"a ladder holds at most {MAX_BOTS:,} versions; start another with --out")
    require_playable(state.config())
    kin = (each for each in versions if each.name.rpartition("@")[0] == candidate.stem)
    wanted = {name for each in kin for name, digest in each.makeup.files.items() if not digest}
    version = candidate.freeze(state.folder.absolute(), note, state.names, wanted)
    _describe(version, observer)
    return state.with_budget(matches, version.name)


def play(
    state: LadderState, version: str | None, matches: int | None, observer: RunObserver
) -> LadderState:
    """Plan more matches. A repeated command finishes those that it planned before."""
    if version and state.known(version) in state.retired:
        undo = f"arena ladder retire {version} --undo{out_argument(state.folder)}"
        raise InputError(f"{version} is retired; bring it back: {undo}")
    if len(state.active) < 2:
        add = f"arena ladder add BOT{out_argument(state.folder)}"
        raise InputError(f"it takes two versions to play; add one: {add}")
    budget = state.budget
    if state.left and version in (None, budget.newcomer) and matches in (None, 2 * budget.pairs):
        return _finishing(state, observer)
    return state.with_budget(matches or MATCHES, version)


def retire(state: LadderState, versions: Sequence[str], undo: bool) -> LadderState:
    named = [*map(state.known, dict.fromkeys(versions))]
    others = [name for name in state.retired if name not in named]
    state = replace(state, retired=tuple(others if undo else others + named))
    budget = state.budget
    if budget.newcomer in state.retired or len(state.active) < 2:
        begun = max(state.scheduled - budget.start, 0)
        return replace(state, budget=replace(budget, pairs=begun, newcomer=None))
    return state


def require_playable(config: Config) -> None:
    playing = (entrant for entrant in config.entrants if entrant.name not in config.withdrawn)
    if broken := {
        e.name: f"cannot play: {e.program.problem}" for e in playing if e.program.problem
    }:
        raise refusal(CannotStart(broken), config.base)


def refusal(error: CannotStart, folder: Path) -> InputError:
    return InputError(
        f"{error}\nUndo what changed, or retire what cannot play. "
        "Retiring keeps the matches so far: "
        f"arena ladder retire {' '.join(error.bots)}{out_argument(folder)}"
    )


def _finishing(state: LadderState, observer: RunObserver) -> LadderState:
    observer.note(f"Finishing the {counted(state.left, 'match')} that an earlier command left.")
    return state


def _describe(version: Version, observer: RunObserver) -> None:
    paths = sorted(path for path in version.folder.rglob("[!.]*") if path.is_file())
    files = few([path.relative_to(version.folder) for path in paths])
    observer.note(f"Froze {version.name}: {files}" if files else f"Added {version.name}.")
    if outside := outside_files(locate(f"./{version.name}", version.folder.parent)):
        observer.note(
            f"This version still reads {few(outside)} outside its copy, and cannot play if that "
            "changes. A file is frozen only if the bot finds it relative to its own folder."
        )
