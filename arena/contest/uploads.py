"""An upload's way from the form to the registry, and from there to a folder that can play."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import replace
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from tempfile import mkdtemp
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from arena.contest.limits import MAX_UNPACKED, Refused
from arena.contest.registry import DAY, Registry, Upload
from arena.contest.settings import Contest
from arena.errors import InputError
from arena.players.entrant import Entrant
from arena.players.lookup import locate
from arena.players.makeup import LENGTH
from arena.submissions.archive import Files, Reader, members_of, open_zip
from arena.submissions.bot_folder import BotFolder, bot_folder
from arena.submissions.class_folder import write_submission

LONGEST_PATH = 4_000
CODE = "code"  # the folder of the versions that have played; the registry can fill it again


def receive(
    contest: Contest, registry: Registry, bot: str, sent: Mapping[str, bytes], now: float
) -> Upload:
    """Store these files, by name, or raise `Refused`. Once it returns, they are on the disk."""
    if not contest.is_open(now):
        assert contest.deadline
        raise Refused(403, f"the deadline was {contest.when(contest.deadline.timestamp())}")
    made = _arranged(sent)
    files = {path: data for path, data in made.files.items() if not path.name.startswith(".")}
    digest = _digest(files)
    code = None if made.problem else _zipped({str(path): data for path, data in files.items()})
    with registry.transaction():
        for last in registry.uploads("bot = ?", bot)[-1:]:
            if last.digest == digest and last.state != "failed" and not made.problem:
                return last
        if len(today := registry.in_last_day("uploads", bot, now)) >= contest.uploads_per_day:
            again = contest.when(today[-contest.uploads_per_day] + DAY + 60)
            limit = f"{contest.uploads_per_day} uploads in 24 hours"
            raise Refused(429, f"you have reached the limit of {limit}; try again at {again}")
        upload = registry.add_upload(bot, now, digest, code)
        problem = re.sub("^(?=has |handed )", "It ", made.problem)  # a roster needs no subject
        return registry.settle(upload, problem) if problem else upload


def _arranged(sent: Mapping[str, bytes]) -> BotFolder:
    """As `arena unpack` does it, so a bot plays here as it will when it is marked."""
    if not sent:
        raise Refused(400, "no file was sent; choose a file, a folder or a ZIP")
    if any(len(name) > LONGEST_PATH for name in sent):
        raise Refused(400, f"a file's name is longer than the limit of {LONGEST_PATH:,} characters")
    (name, data), *others = sent.items()
    is_zip = name.lower().endswith(".zip") and not others
    try:
        archive = open_zip(BytesIO(data if is_zip else _zipped(sent)), name)
    except InputError as error:
        raise Refused(400, str(error)) from None
    with archive:
        made = bot_folder(members_of(archive), Reader(max_bytes=MAX_UNPACKED))
    if made.is_past_limit:
        raise Refused(413, f"the upload {made.problem}")
    return made


def _zipped(files: Mapping[str, bytes]) -> bytes:
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED, 1)
    return packed.getvalue()


def _digest(files: Files) -> str:
    parts = (sha256(part).digest() for p in sorted(files) for part in (bytes(p), files[p]))
    return sha256(b"".join(parts)).hexdigest()


def write_code(registry: Registry, upload: Upload, folder: Path) -> None:
    """Into a new folder, which is marked as a stranger's."""
    with open_zip(BytesIO(registry.code(upload) or b""), f"upload {upload.id}") as archive:
        write_submission({member.path: member.read() for member in members_of(archive)}, folder)


def folder_of(registry: Registry, upload: Upload) -> Path:
    return registry.folder / CODE / upload.digest[:32]


def entrant_of(contest: Contest, registry: Registry, upload: Upload) -> Entrant:
    """It is confined, whatever the organiser has trusted."""
    if not (folder := folder_of(registry, upload)).exists():
        folder.parent.mkdir(mode=0o700, exist_ok=True)
        draft = Path(mkdtemp(dir=folder.parent))
        try:
            write_code(registry, upload, draft / folder.name)
            (draft / folder.name).rename(folder)
        except OSError:
            if not folder.exists():  # else another thread was quicker
                raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    found = locate(f"./{folder.name}/", folder.parent)
    return replace(
        found,
        name=upload.version or upload.bot,
        program=replace(found.program, stranger=True),
        time=contest.time,
        fingerprint=upload.digest[:LENGTH],
    )
