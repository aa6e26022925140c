"""The fixtures of 0.2.0, and the commands that both the release and today's arena run on them."""

from pathlib import Path

FIXTURES = Path(__file__).absolute().with_name("fixtures") / "0.2.0"

SWARM = ["--game", "swarm", "--size", "3", "--time", "60s"]

# Each is run in a copy of project/, and plays into results/ under its name here.
PLAY = {
    "cup": ["run", "cup.yaml"],
    "ladder": ["ladder", "play", "--matches", "24"],
    "tuning": ["tune", "./steady.py", "whim=0.0..1.0", "--matches", "20", *SWARM],
    "balance": ["balance", "swarm", "--size", "3", "--by", "./steady.py", "--matches", "2"],
}
PLAY["balance"] += ["--time", "60s"]
ANALYSE = ["analyse", "results/analysed", "1", "--by", "mcts(iterations=20)", "--time", "60s"]


def play(name):
    return [*PLAY[name], "--out", f"results/{name}", "--workers", "1"]
