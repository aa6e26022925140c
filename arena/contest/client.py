"""An entrant's side of a contest: sending a bot, and waiting for its verdict."""

import json
import os
import re
from collections.abc import Iterator
from http.client import HTTPException
from io import BytesIO
from pathlib import Path
from time import monotonic, sleep
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen
from zipfile import ZIP_DEFLATED, ZipFile

from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from arena.contest.limits import MAX_UPLOAD, TOO_LARGE
from arena.errors import InputError
from arena.players.program import FOLDER_BOT
from arena.players.recipe import makefile_in, source_files
from arena.submissions.archive import MAX_FILES, is_litter_name, is_tool_folder

POLL_SECONDS = 0.1  # at first; it grows with the wait
PATIENCE = 60  # seconds for which a server may be away, as when it restarts
_LINK = re.compile(r"(?P<site>https?://[^\s/]+\S*?)/join/(?P<token>[\w-]+)/?", re.ASCII)


class Unreachable(InputError):
    pass


class Account:
    """Its token goes only in a header, and is in no message."""

    def __init__(self, link: str) -> None:
        if not (found := _LINK.fullmatch(link.strip())):
            raise InputError(
                "that is not a contest's link; give the whole of the one that you were sent, "
                "which looks like https://HOST/join/TOKEN"
            )
        self.site, self._token = found["site"], found["token"]

    def send(self, path: Path) -> dict[str, Any]:
        name, data = _packed(path)
        boundary, body = encode_multipart({"file": FileStorage(BytesIO(data), name)})
        kind = {"Content-Type": f'multipart/form-data; boundary="{boundary}"'}
        return self._ask(Request(f"{self.site}/submissions", body, kind))

    def verdict(self, upload: dict[str, Any]) -> dict[str, Any]:
        started = answered = monotonic()
        while upload["state"] == "checking":
            if reason := upload.get("problem"):
                raise InputError(
                    f"your upload has to wait. {reason} The organiser has been told, and "
                    "your page will show its verdict. You can upload another meanwhile"
                )
            sleep(min(POLL_SECONDS + (monotonic() - started) / 20, 3))
            try:
                upload = self._ask(Request(f"{self.site}/submissions/{upload['id']}"))
                answered = monotonic()
            except Unreachable as error:
                if monotonic() - answered > PATIENCE:
                    later = "Your upload is stored, and your page will show its verdict"
                    raise Unreachable(f"{error}. {later}") from None
        return upload

    def _ask(self, request: Request) -> dict[str, Any]:
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            try:
                response = urlopen(request, timeout=PATIENCE)
            except HTTPError as error:
                response = error
            with response:
                body = response.read(1 << 20)
        except (OSError, HTTPException, ValueError) as error:
            raise Unreachable(
                f"cannot reach {self.site}: {getattr(error, 'reason', error)}"
            ) from None
        is_json = response.headers.get_content_subtype() == "json"
        answer: dict[str, Any] = json.loads(body) if is_json else {}
        match answer:
            case {"id": int(), "state": str()}:
                return answer
            case {"problem": str(cause)}:
                raise InputError(f"the contest refused it: {cause}")
        raise Unreachable(
            f"{self.site} did not answer as a contest: {response.status} {response.reason}"
        )


def _packed(path: Path) -> tuple[str, bytes]:
    """A folder goes as a ZIP, without hidden files, which may hold secrets, and without what is
    known to be a product of its Makefile."""
    if not path.exists():
        raise InputError(f"there is no file or folder {path}")
    files = [*_files_under(path)] if path.is_dir() else [path]
    if path.is_dir() and makefile_in(path) and not (path / FOLDER_BOT).exists():
        sources = set(source_files(path, ()).values())
        files = [file for file in files if file in sources]
    if len(files) > MAX_FILES:
        raise InputError(f"{path} has more than the limit of {MAX_FILES:,} files")
    if sum(file.stat().st_size for file in files) > MAX_UPLOAD:
        raise InputError(TOO_LARGE)
    if not path.is_dir():
        return path.name, path.read_bytes()
    with ZipFile(packed := BytesIO(), "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in files:
            archive.write(file, Path(path.resolve().name, file.relative_to(path)))
    return "folder.zip", packed.getvalue()


def _files_under(folder: Path) -> Iterator[Path]:
    for place, folders, names in os.walk(folder):
        if place != str(folder) and is_tool_folder([*folders, *names]):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not is_litter_name(name))
        paths = (Path(place, name) for name in sorted(names) if not is_litter_name(name))
        yield from filter(Path.is_file, paths)
