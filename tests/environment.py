"""A throwaway Python environment for tests that install something."""

import os
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

COMMANDS = {"arena": "-P -m arena", "pip": "-m pip", "pytest": "-P -m pytest"}


class Environment:
    """Sees every package of the running environment, but what pip installs stays in `folder`.

    It is made in milliseconds, and its pip needs no network.
    """

    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.python = folder / "bin" / "python"
        packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
        shared = [f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages()]
        (packages / "shared.pth").write_text("".join(shared))
        for name, arguments in COMMANDS.items():
            script = folder / "bin" / name
            script.write_text(f'#!/bin/sh\nexec "{self.python}" {arguments} "$@"\n')
            script.chmod(0o755)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
        self.variables = inherited | {
            "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "VIRTUAL_ENV": str(folder),
            "PIP_NO_INDEX": "1",
            "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one backwards: 0 turns isolation off
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        }

    def shell(self, script, cwd, status=0):
        """What a bash script prints on both streams. It stops at the first command that fails."""
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=cwd,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert done.returncode == status, f"{script}\nexited with {done.returncode}:\n{done.stdout}"
        return done.stdout
