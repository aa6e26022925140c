"""Replays in and out of files. The writers of pages and pixels are imported only if needed."""

import json
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.games import Color, Game, load_game
from arena.match.record import RECORD_FORMAT, End, Record, plain_score
from arena.views.board.frames import frames_of
from arena.views.board.svg import picture_svg
from arena.views.replay.model import NAMELESS, Replay
from arena.views.replay.pasted import read_moves
from arena.views.replay.pictures import grid_of, picture_at

SUFFIXES = (".html", ".gif", ".png", ".svg", ".json")
SVG_WIDTH = 640
_MAX_UNFINISHED_BYTES = 1 << 20


def check_target(path: Path, game: Game) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {path}: its name must end in {', '.join(SUFFIXES)}")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if path.is_dir():
        raise InputError(f"cannot write {path}: it is a folder")
    if path.suffix.lower() in (".gif", ".png", ".svg"):
        grid_of(game)


def write_replay(replay: Replay, path: Path, at: int | None = None) -> None:
    """`at` is where a page opens, where an animation ends, and what a still picture shows."""
    check_target(path, replay.game)
    content = _content(replay, path.suffix.lower(), at)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def as_json(replay: Replay) -> dict[str, Any]:
    """A record. A game that is not over has no result, and is marked as unfinished."""
    if replay.record:
        return replay.record.as_json()
    game, last = replay.game, replay.frames[-1]
    untimed = [None] * (len(replay.moves) - len(replay.seconds))
    fields = Record(
        id=1,
        pair=None,
        round=1,
        game=game.name,
        size=game.size,
        options=game.options,
        black=replay.names[Color.BLACK],
        white=replay.names[Color.WHITE],
        seed=0,
        opening=0,
        time=None,
        fingerprint=None,
        moves=tuple(replay.moves),
        seconds=(*replay.seconds, *untimed),
        winner=last.winner,
        end=End.RULES,
        score={color.value: plain_score(last.score[color]) for color in Color},
        detail="",
    ).as_json()
    if last.turn is None:
        return fields
    kept = ("game", "size", "options", "black", "white", "moves")
    return {"format": RECORD_FORMAT, "unfinished": True, **{key: fields[key] for key in kept}}


def read_unfinished(path: Path) -> Replay | None:
    """The game in a file that is marked as unfinished; None for any other file."""
    if not path.is_file() or path.stat().st_size > _MAX_UNFINISHED_BYTES:
        return None
    try:
        saved = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        return None
    if not isinstance(saved, dict) or saved.get("unfinished") is not True:
        return None
    try:
        game = load_game(saved["game"], saved["size"], **saved["options"])
        moves = read_moves(game, " ".join(saved["moves"]))
    except KeyError as error:
        raise InputError(f"{path}: the field {error} is missing") from None
    except (TypeError, InputError) as error:
        raise InputError(f"{path}: {error}") from None
    names = {color: str(saved.get(color, NAMELESS[color])) for color in Color}
    return Replay(game, frames_of(game, moves), names)


def _content(replay: Replay, suffix: str, at: int | None) -> str | bytes:
    last = len(replay.moves) if at is None else at
    if suffix == ".json":
        return json.dumps(as_json(replay)) + "\n"
    if suffix == ".svg":
        return picture_svg(picture_at(replay, last), SVG_WIDTH) + "\n"
    if suffix == ".html":
        from arena.views.replay.page import replay_page

        return replay_page(replay, last)
    from arena.views.board.raster import gif, png

    if suffix == ".png":
        return png(picture_at(replay, last))
    return gif([picture_at(replay, number) for number in range(last + 1)])
