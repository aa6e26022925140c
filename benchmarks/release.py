"""An earlier arena in its own environment, so that a benchmark can time it in the same run."""

import subprocess
import venv
from pathlib import Path

ROOT = Path(__file__).absolute().parents[1]
FOLDER = ROOT / "build/release"
RELEASES = {"0.1.0": ("56c4b50", FOLDER), "0.2.0": ("17ca7d0", ROOT / "build/release-0.2.0")}


def released_python(version: str = "0.1.0") -> Path:
    """It is built from the repository's history the first time, which takes a minute or two."""
    commit, folder = RELEASES[version]
    python, ready = folder / ".venv/bin/python", folder / ".ready"
    if not ready.exists():
        folder.mkdir(parents=True, exist_ok=True)
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", commit])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        venv.create(folder / ".venv", with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", folder], check=True)
        ready.touch()
    return python
