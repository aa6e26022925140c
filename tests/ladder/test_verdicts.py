"""What a ladder says of its latest version, given chosen results."""

from dataclasses import asdict

import pandas as pd
import pytest

from arena.formats.summary import Summary
from arena.ladder.findings import with_findings
from arena.ladder.format import Budget, Ladder


def summary_of(scores, end="rules"):
    """`scores` has the wins of each of two versions. The second's losses `end` so."""
    names = [f"bot@{number}" for number in range(1, max(map(max, scores)) + 1)]
    facts = {"added": "", "note": "", "commit": None, "yardstick": False}
    own = {"versions": dict.fromkeys(names, facts), "budget": asdict(Budget())}
    bots = {name: {"params": {}, "time": "50ms"} for name in names}
    ladder = Ladder(Ladder.read({"seed": 0, "boards": ["swarm-3"], "bots": bots, "ladder": own}))
    rows = [
        (names[first - 1], names[second - 1], *result)
        for (first, second), (wins, losses) in scores.items()
        for result in [("black", end)] * wins + [("white", "rules")] * losses
    ]
    matches = pd.DataFrame(rows, columns=["black", "white", "winner", "end"])
    matches = matches.astype(dict.fromkeys(["black", "white"], pd.CategoricalDtype(names)))
    matches = matches.assign(id=2 * matches.index + 1, repeat=False)  # each a pair of its own
    summary = Summary(format="ladder", title="Ladder", scheduled=0, planned=0)
    return with_findings(summary, ladder, matches, "")


@pytest.mark.parametrize(
    ("others", "against_first", "result"),
    [
        ((170, 30), (84, 116), "worse"),
        ((102, 98), (84, 116), "unclear"),
        ((102, 98), (70, 130), "worse"),
    ],
    ids=["a lone best", "the luckiest of many", "far behind many"],
)
def test_the_best_of_many_near_equals_may_be_only_the_luckiest(others, against_first, result):
    scores = {(1, other): others for other in range(2, 20)} | {(20, 1): against_first}
    best = summary_of(scores).fields["ladder"]["verdict"]["best"]
    assert (best["against"], best["result"]) == ("bot@1", result)
    assert (abs(best["elo"]) > best["margin"]) == (result == "worse")


def test_a_verdict_that_rests_on_the_rivals_forfeits_says_so():
    verdict = summary_of({(2, 1): (47, 13)}, end="crash").verdict
    assert verdict[0].startswith("bot@2 is better than bot@1")
    assert verdict[1].startswith("bot@1 forfeited 47 of its 60 matches")
