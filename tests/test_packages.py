"""Each way to install arena, in a new environment outside the checkout. Needs a package index.

Python 3.11 and 3.13 must be on PATH or in pyenv, or be named by PYTHON311 and PYTHON313.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

pytestmark = pytest.mark.dist

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
VARIABLES = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith(("PYTHON", "PYTEST_", "ARENA_", "VIRTUAL_ENV"))
}
CUP = """
games: [swarm, {name: cilchefor, sizes: [5]}]
bots: [random, greedy, 'mcts(iterations=3)']
format: swiss
time: 20s
"""


STARTERS = {
    "python": "./in-python/(playouts=20)",
    "cpp": "./in-cpp/(Playouts=20)",
    "rust": "./in-rust/",
    "java": "./in-java/",
    "javascript": "./in-javascript/",
}
PLAY_STARTERS = """
import sys, arena
matches = arena.run_tournament(
    {
        "games": ["swarm-3", "cilchefor-5"],
        "bots": ["random", *sys.argv[1:]],
        "format": "gauntlet",
        "matches_per_pairing": 2,
        "time": "60s+1s",
    },
    "starters",
    report=False,
).matches
assert list(matches["end"]) == ["rules"] * 4 * len(sys.argv[1:]), matches
"""


def run(*command, cwd, variables=VARIABLES):
    done = subprocess.run(
        command, cwd=cwd, env=variables, capture_output=True, text=True, timeout=1200
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done


def interpreter(version):
    variable = "PYTHON" + version.replace(".", "")
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"), "versions")
    found = [sys.executable, shutil.which(f"python{version}")]
    found += sorted(pyenv.glob(f"{version}.*/bin/python"))
    for python in [os.environ[variable]] if variable in os.environ else found:
        if python and shutil.which(python):
            said = subprocess.run([python, "--version"], capture_output=True, text=True).stdout
            if said.startswith(f"Python {version}."):
                return shutil.which(python)
    pytest.fail(f"Python {version} is needed: put python{version} on PATH, or set {variable}")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as one commit, so that what is not committed yet is tested too."""
    folder = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.stdout.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "Test"]):
        run(*git, *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def sdist(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    run(sys.executable, "-m", "build", "--sdist", "--outdir", folder, repository, cwd=folder)
    return next(folder.glob("*.tar.gz"))


class Home:
    """A new environment and a folder to work in. Without a compiler, PATH holds only git."""

    def __init__(self, folder, version, compiler):
        self.folder, self.bin = folder, folder / "venv" / "bin"
        self.packages = folder / "venv" / "lib" / f"python{version}" / "site-packages"
        run(interpreter(version), "-m", "venv", "--without-pip", "venv", cwd=folder)
        self.variables = {k: v for k, v in VARIABLES.items() if compiler or k not in ("CC", "CXX")}
        if not compiler:
            for program in ("git", "uname"):
                (self.bin / program).symlink_to(shutil.which(program))
            self.variables["PATH"] = str(self.bin)

    def run(self, program, *arguments, **variables):
        return run(
            self.bin / program, *arguments, cwd=self.folder, variables=self.variables | variables
        )

    def pip(self, *arguments):
        return self.run("python", "-m", "pip", *arguments)


@pytest.fixture(scope="module")
def dependencies(tmp_path_factory):
    """For a Python version, a site-packages with pip and exactly the declared dependencies.

    They take longer to install than all else, so environments link to these files. On the oldest
    Python they are at their lower bounds, and on the newest as new as allowed.
    """
    made = {}

    def site_packages(version):
        if version not in made:
            home = Home(tmp_path_factory.mktemp("dependencies"), version, compiler=False)
            wanted = PROJECT["dependencies"]
            if PROJECT["requires-python"] == f">={version}":
                wanted = [each.replace(">=", "==") for each in wanted]
            home.run("python", "-m", "ensurepip")
            home.pip("install", "--no-compile", *wanted)
            home.run("python", "-c", "import matplotlib.pyplot, pandas, scipy.stats")  # compiles
            made[version] = home.packages
        return made[version]

    return site_packages


@pytest.mark.parametrize("compiler", [True, False], ids=["compiler", "no-compiler"])
@pytest.mark.parametrize("source", ["wheel", "sdist", "git"])
@pytest.mark.parametrize(
    "version", [pytest.param(v, marks=pytest.mark.xdist_group(v)) for v in ("3.11", "3.13")]
)
def test_an_install_plays_and_reports(
    version, source, compiler, repository, sdist, dependencies, tmp_path
):
    home = Home(tmp_path, version, compiler)
    shutil.copytree(dependencies(version), home.packages, copy_function=os.link, dirs_exist_ok=True)
    before = set(home.packages.iterdir())
    if source == "wheel":
        home.pip("wheel", "--no-deps", "--no-cache-dir", repository)
        (target,) = tmp_path.glob("*.whl")
    else:
        target = sdist if source == "sdist" else f"git+{repository.as_uri()}"
        # The wheel has tried the optimised build of these same files, which takes far longer.
        home.variables["SKBUILD_CMAKE_BUILD_TYPE"] = "None"
    home.pip("install", "--no-cache-dir", target)

    info = f"hexarena-{PROJECT['version']}.dist-info"
    assert {p.name for p in set(home.packages.iterdir()) - before} == {"arena", "arena_bots", info}
    shipped = ["arena/py.typed", "arena_bots/py.typed"]
    shipped += ["arena_bots/champion/_search.pyi", "arena_bots/champion/cilchefor.weights"]
    sources = [path for kind in ("h", "cpp") for path in home.packages.glob(f"arena*/**/*.{kind}")]
    assert {path.parent.name for path in sources} == {"rules", "cpp"}  # for the C++ starter
    for name in [*shipped, "arena/tournament/schema.json", f"{info}/licenses/LICENSE"]:
        assert (home.packages / name).is_file()
    rules = "native" if compiler else "pure Python"
    assert home.run("arena", "--version").stdout.endswith(f"({rules} rules)\n")

    (tmp_path / "cup.yaml").write_text(CUP.replace("mcts", "champion") if compiler else CUP)
    done = home.run("arena", "run", "cup.yaml")
    assert "greedy" in done.stdout and "0 forfeits" in done.stderr
    warnings = [line for line in done.stderr.splitlines() if "warning" in line.lower()]
    assert ["native rules" in line for line in warnings] == ([] if compiler else [True])
    results = tmp_path / "results" / "cup"
    assert "greedy" in (results / "ratings.csv").read_text()
    assert "greedy" in (results / "report.html").read_text()
    assert list(results.glob("plots/*.png"))
    home.run("arena", "new-bot", "my-bot")

    if source == "wheel" and compiler:
        # The command hides other packages' warnings. The API cannot, so there must be none.
        script = "import arena; arena.run_tournament('cup.yaml', 'again').standings"
        assert home.run("python", "-c", script).stderr == ""
        for kind in ("gif", "png", "html"):
            home.run("arena", "replay", results, "1", "--out", f"match.{kind}")
        home.run("python", "-c", "import arena.play.server")
        if version == "3.13":
            every_starter_builds_and_plays(home)


def every_starter_builds_and_plays(home):
    for language in STARTERS:
        home.run("arena", "new-bot", f"in-{language}", "--language", language)
    home.run("python", "-c", PLAY_STARTERS, *STARTERS.values(), XDG_CACHE_HOME=str(home.folder))


def test_every_dependency_has_both_bounds():
    extras = PROJECT["optional-dependencies"]
    for requirement in [*PROJECT["dependencies"], *extras["cluster"]]:
        assert ">=" in requirement and ",<" in requirement
