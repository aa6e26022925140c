"""What arena keeps in this user's data folder, and never in results, which are passed on."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path


def data_folder() -> Path:
    from platformdirs.unix import Unix  # here, so that a bot's process does without it

    return Unix("arena").user_data_path


def seal(secret: str) -> str:
    """It shows that a secret has changed. Without this user's key, no guess can be tried on it."""
    import hmac

    return hmac.digest(_key(data_folder() / "key"), os.fsencode(secret), "sha256").hex()


@cache
def _key(path: Path) -> bytes:
    """Where it cannot be kept it lasts for one command, so that a later one sees a change."""
    from tempfile import NamedTemporaryFile

    key = os.urandom(32)
    with suppress(OSError):
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
                draft.write(key)
                with suppress(FileExistsError):  # another command was first
                    path.hardlink_to(draft.name)
        return path.read_bytes()
    return key
