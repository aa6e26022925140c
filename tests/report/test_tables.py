import csv
import html
import json
import re
from io import StringIO

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len

from arena.match.record import End
from arena.report.export import write_json, write_ratings_csv
from arena.report.layout import as_markdown, as_text
from arena.report.report import build_report
from arena.report.text import in_full, summary
from arena.stats import METHODS
from arena.store.writer import write_store
from tests.leagues import AWKWARD_NAMES, everyone_meets, league, match, score


def written(write, report):
    out = StringIO()
    write(report, out)
    return out.getvalue()


def strict_json(report):
    return json.loads(written(write_json, report), parse_constant=pytest.fail)


def first_markdown_table(report):
    page = MarkdownIt().enable("table").render(as_markdown(in_full(report)))
    assert not re.search("<(img|em|a|code|strong)", page)
    table = page[: page.index("</table>")]
    cells = [re.findall("<t[hd] .*?>(.*)</t", row) for row in table.split("<tr>")[1:]]
    titles, *rows = [[re.sub(" +", " ", html.unescape(cell)) for cell in row] for row in cells]
    return [dict(zip(titles, row, strict=True)) for row in rows]


def first_text_table(report):
    lines = as_text(in_full(report)).split("\n\n")[2].splitlines()
    assert len(set(map(cell_len, lines))) == 1
    return lines[1:]


@pytest.mark.parametrize("method", METHODS)
def test_the_four_formats_agree_and_names_stay_text(tmp_path, method):
    matches = everyone_meets(AWKWARD_NAMES) + everyone_meets(AWKWARD_NAMES[:3], size=4)
    report = build_report([league(tmp_path, matches)], method)
    document = strict_json(report)
    assert document["method"] == method
    assert [row["bot"] for row in document["standings"]] == AWKWARD_NAMES
    sheet = list(csv.DictReader(StringIO(written(write_ratings_csv, report))))
    tables = (sheet, first_markdown_table(report), first_text_table(report))
    for row, cells, shown, line in zip(document["standings"], *tables, strict=True):
        assert cells["bot"] == row["bot"].replace("=cmd", "'=cmd")
        for key in ("rank", "points", "mu", "sigma", "low", "high", "matches", "wins", "losses"):
            assert float(cells[key]) == row[key]
        mu, low, high = (f"{row[k]:z.{int(method != 'elo')}f}" for k in ("mu", "low", "high"))
        expected = [row["bot"], f"{row['wins']}-{row['losses']}", mu, f"{low} to {high}"]
        assert [shown[key] for key in ("Bot", "W-L", report.unit, "95% interval")] == expected
        assert all(text in " ".join(line.split()) for text in expected)
    on_four = {row["bot"]: row["mu"] for row in document["boards"]["swarm-4"]["standings"]}
    assert (float(sheet[1]["swarm-4 mu"]), sheet[-1]["swarm-4 mu"]) == (on_four['a"b,c'], "")


def test_a_usual_report_fits_80_columns(tmp_path):
    matches = everyone_meets(["alphabeta", "mcts", "greedy", "random"])
    matches += score("mcts", "random", 2, end=End.TIMEOUT, size=4)
    text = as_text(in_full(build_report([league(tmp_path, matches)])))
    assert max(map(len, text.splitlines())) <= 80
    assert re.search(r"random .* 2 timeout", text)
    assert re.search(r"1  alphabeta +- +3/4 +3/4 +3/4", text)
    assert "swarm-4: 2 matches (all distinct)" in text


def test_a_swiss_with_long_names_fits_too(tmp_path):
    matches = score("mcts(iterations=20)", "random", 12, 2, end=End.CRASH)
    plan = {"rounds": 3, "matches_per_pairing": 14, "boards": ["swarm-3"]}
    bots = {name: {} for name in (matches[0].black, matches[0].white)}
    folder = league(tmp_path, matches, format="swiss", bots=bots, **plan)
    text = as_text(summary(build_report([folder])))
    assert max(map(len, text.splitlines())) <= 80
    assert "14 of 42 scheduled" in " ".join(text.split())


def test_nothing_is_cut_from_a_large_report(tmp_path):
    bots = ["x" * 100, *(f"bot {number}" for number in range(39))]
    text = as_text(in_full(build_report([league(tmp_path, everyone_meets(bots))])))
    assert all(text.count(f"{bot}  ") == 2 for bot in bots)


def test_groups_skipped_bots_and_unplayed_matches_are_told(tmp_path):
    league(tmp_path, [match("a", "b"), match("x", "y")], format="import")
    with write_store(tmp_path) as store:
        store.set_meta("skipped", {"broken": "SyntaxError"})
        store.db.execute("INSERT INTO pairs VALUES (5, 1, 1, 1, 2, 0)")
    report = build_report([tmp_path])
    text = " ".join(as_text(summary(report)).split())
    for part in ("Group Rank", "never met", "could not start: broken", "2 of 10 scheduled"):
        assert part in text
    assert strict_json(report)["skipped"] == {"broken": "SyntaxError"}


def test_no_matches(tmp_path):
    report = build_report([league(tmp_path, [])])
    assert "no matches yet" in as_markdown(in_full(report))
    assert strict_json(report)["standings"] == []
    assert written(write_ratings_csv, report).startswith("rank,bot,points,mu,")


@pytest.mark.parametrize(
    ("wins", "losses", "elos", "verdict"),
    [
        (30, 10, None, "Verdict: new is stronger."),
        (10, 30, None, "Verdict: old is stronger."),
        (22, 18, None, "cannot tell the two apart"),
        (4, 0, (0, 100), "no verdict yet"),
        (40, 0, (0, 100), "H1 accepted: new is stronger than old."),
        (0, 40, (0, 100), "H0 accepted: new is not 100 Elo stronger than old."),
        (40, 0, (-100, 0), "H1 accepted: new is not 100 Elo weaker than old."),
        (0, 40, (-100, 0), "H0 accepted: new is weaker than old."),
    ],
)
def test_a_duel_in_words(tmp_path, wins, losses, elos, verdict):
    sprt = elos and {"elo0": elos[0], "elo1": elos[1], "alpha": 0.05, "beta": 0.05}
    report = build_report([league(tmp_path, score("new", "old", wins, losses), sprt=sprt)])
    text = as_text(summary(report))
    assert f"Score of new against old: {wins} to {losses}" in text and verdict in text
    duel = strict_json(report)["duel"]
    assert f"Elo difference: {duel['elo']:+.1f} +/- {duel['margin']:.1f}" in text
