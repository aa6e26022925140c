import json
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

SHIPPED = json.loads((files("arena.tournament") / "schema.json").read_text())
VALIDATOR = Draft202012Validator(SHIPPED)
TOURNAMENTS = sorted((Path(__file__).parents[2] / "tournaments").rglob("*.yaml"))
LEAST = {"games": ["swarm"], "bots": ["random", "mcts"]}
EVERY_KEY = """
name: cup
seed: 1
format: knockout
seeding: ./results/class
top: 8
rounds: 3
matches_per_pairing: 4
time: 10s+100ms
openings: [a1 b2, [c3]]
games: [swarm, {name: cilchefor, sizes: [5, 7], pie: false}]
bots:
  - random
  - {name: quick, use: mcts, params: {iterations: 200}, time: 0.5}
  - {command: [./engine, --quiet], games: [swarm], dir: e, files: [e/*.bin], env: {GPU: 0}}
withdrawn: [quick]
limits: {startup: 30s, grace: 100ms, memory: 2GB}
sandbox: false
rating: {mu: 25, sigma: 8.333, beta: 4.167}
sprt: {elo0: 0, elo1: 10, alpha: 0.05, beta: 0.05}
"""


def test_the_shipped_schema_is_in_step_with_the_model():
    made = subprocess.check_output([sys.executable, "-m", "arena.config.model"])
    assert json.loads(made) == SHIPPED, "run: make schema"
    Draft202012Validator.check_schema(SHIPPED)


@pytest.mark.parametrize("path", TOURNAMENTS, ids=lambda path: path.name)
def test_accepts_the_ready_made_tournaments(path):
    VALIDATOR.validate(yaml.safe_load(path.read_text()))


def test_accepts_every_key():
    document = yaml.safe_load(EVERY_KEY)
    VALIDATOR.validate(document)
    assert document.keys() == SHIPPED["properties"].keys()


@pytest.mark.parametrize(
    "change",
    [
        {"round": 2},
        {"bots": [{"use": "mcts", "param": {}}, "random"]},
        {"limits": {"ram": "1GB"}},
        {"rating": {"tau": 1}},
        {"sprt": {"elo2": 1}},
        {"rounds": 0},
        {"rating": {"sigma": 0}},
        {"games": None},
    ],
    ids=str,
)
def test_refuses_unknown_keys_and_wrong_values(change):
    assert VALIDATOR.is_valid(LEAST)
    assert not VALIDATOR.is_valid(LEAST | change)
