"""Makes fixtures/0.2.0/ with the installed arena, which must be that release. See README.md."""

import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

from make import ARENA, arena
from second_release import ANALYSE, FIXTURES, SWARM, play

SCRATCH = Path("/tmp/arena-fixture")  # a store may keep the path at which it was made

# At which start of steady.py each command is stopped. The first starts are arena's checks.
STOPS = {"cup": 8, "ladder": 6, "tuning": 22, "balance": 19}
LITTER = shutil.ignore_patterns("*-shm", "__pycache__", "report.html", "plots", "ratings.csv")


def keep(name, folder):
    shutil.rmtree(FIXTURES / name, ignore_errors=True)
    shutil.copytree(folder, FIXTURES / name / folder.parts[0], ignore=LITTER)
    return FIXTURES / name


def keep_results(name):
    folder = Path("results", name)
    kept = keep(name, folder)
    (kept / "export.jsonl").write_bytes(arena("export", folder))
    (kept / "report.json").write_bytes(arena("report", folder, "--format", "json"))
    return kept


def play_half(name):
    countdown = SCRATCH / "countdown"
    countdown.write_text(str(STOPS[name]))
    env = os.environ | {"STEADY_COUNTDOWN": str(countdown)}
    with subprocess.Popen([*ARENA, *play(name)], env=env) as run:
        while countdown.read_text() != "0":
            assert run.poll() is None, "the run ended before it could be stopped"
            time.sleep(0.05)
        time.sleep(1.5)  # for the finished matches to be stored
        run.send_signal(signal.SIGINT)
    assert run.returncode == 130, "the run was not interrupted; is this script in the background?"


def add_versions():
    def add(bot, *options):
        arena("ladder", "add", bot, "--matches", "2", "--workers", "1", *options)

    helper = Path("habits.py")
    text = helper.read_text()
    helper.write_text(text.replace("// 2", "// 3"))  # so steady@1 has a helper that is nowhere else
    add("./steady.py", "--note", "a third", "--game", "cilchefor", "--size", "5", "--time", "60s")
    helper.write_text(text)
    add("greedy")
    add("cmd:./engine.sh")
    add("./ada/bot.py")
    add("./steady.py", "--note", "a half")


def make_half_played(name):
    if name == "ladder":
        add_versions()
    play_half(name)
    kept = keep_results(name)
    arena(*play(name))
    (kept / "resumed.json").write_bytes(arena("report", f"results/{name}", "--format", "json"))
    (kept / "resumed.jsonl").write_bytes(arena("export", f"results/{name}"))


def make_analysed():
    arena("duel", "./steady.py", "greedy", "--matches", "2", *SWARM, "--out", "results/analysed")
    analysis = arena(*ANALYSE, "--format", "json")
    (keep_results("analysed") / "analysis.json").write_bytes(analysis)


def make_class():
    def download(name, files):
        with zipfile.ZipFile(name, "w") as archive:
            for file, text in files.items():
                archive.writestr(zipfile.ZipInfo(file, (2025, 1, 6, 12, 0, 0)), text)

    bot = Path("ada/bot.py").read_text()
    monday = {
        "ada_11_501_my_bot.py": bot,
        "ada_11_502_stride.txt": "7\n",
        "ben_12_503_steady.py": Path("steady.py").read_text(),
        "ben_12_504_habits.py": Path("habits.py").read_text(),
        "eve_15_505_report.pdf": "",
    }
    later = {
        "ada_11_502_stride.txt": "5\n",
        "flo_LATE_16_506_bot.py": bot,
        "flo_LATE_16_507_stride.txt": "3\n",
    }
    download("monday.zip", monday)
    download("thursday.zip", monday | later)
    arena("unpack", "monday.zip", "--out", "class")
    kept = keep("class", Path("class"))
    for name in ("monday.zip", "thursday.zip"):
        shutil.copy(name, kept)
    arena("unpack", "thursday.zip", "--out", "class")
    shutil.copy("class/roster.csv", kept / "thursday.csv")


def main(parts):
    SCRATCH.mkdir()
    try:
        os.environ.update(HOME=str(SCRATCH), XDG_DATA_HOME=str(SCRATCH / "data"))
        os.chdir(shutil.copytree(FIXTURES / "project", SCRATCH / "project"))
        others = {"analysed": make_analysed, "class": make_class}
        for part in parts or [*STOPS, *others]:
            if part in others:
                others[part]()
            else:
                make_half_played(part)
    finally:
        shutil.rmtree(SCRATCH)


if __name__ == "__main__":
    main(sys.argv[1:])
