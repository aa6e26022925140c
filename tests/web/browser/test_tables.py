"""The tables of the report and of the live page, at the sizes at which people read them."""

import csv
import socket
from dataclasses import replace
from io import StringIO

import pytest
from playwright.sync_api import expect

from arena.formats.summary import Column, Panel
from arena.report.export import write_ratings_csv
from arena.report.layout import as_text
from arena.report.page import report_page
from arena.report.report import build_report
from arena.report.text import in_full
from arena.store.writer import write_store
from tests.balance.test_study import CLAIM, RACE
from tests.balance.test_study import play as study
from tests.leagues import score
from tests.processes import running, write_tournament
from tests.samples import save_results
from tests.tournament.test_mid_event import play, stop_after
from tests.web.browser.conftest import overflow
from tests.web.browser.test_watch_page import served

pytestmark = pytest.mark.browser

NOTE = "prefers the centre, and searches one move deeper when the board is nearly full"
NAMES = [
    f"{name}_final_submission"
    for name in (
        "alexandra",
        "bartholomew",
        "christopher",
        "dominique",
        "evangeline",
        "ferdinand",
        "gwendolyn",
        "hildegard",
    )
]
SETTLE = "async () => { for (let n = 0; n < 3; n++) await new Promise(requestAnimationFrame) }"
# The words that run over two lines, and the cells that their text sticks out of.
BROKEN = """() => [...document.querySelectorAll('td, th, .sides')].flatMap((cell) => {
  const found = cell.scrollWidth > cell.clientWidth + 1 ? [cell.textContent] : [];
  const texts = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/[a-z]+/gi)) {
    const range = new Range();
    range.setStart(texts.currentNode, word.index);
    range.setEnd(texts.currentNode, word.index + word[0].length);
    if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) found.push(word[0]);
  }
  return found;
})"""


def screens(page):
    """Each width, in light and in dark. The page is checked for what no table may do."""
    for width, height in [(1366, 650), (1920, 1080), (360, 740)]:
        page.set_viewport_size({"width": width, "height": height})
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            page.evaluate(SETTLE)
            assert page.evaluate(BROKEN) == [] and not overflow(page)
            yield width


def open_report(page, report, tmp_path):
    (tmp_path / "report.html").write_text(report_page(report))
    page.goto((tmp_path / "report.html").as_uri())


def assert_names_stay(table):
    table.locator("th").last.evaluate(
        "cell => cell.scrollIntoView({block: 'center', inline: 'end'})"
    )
    expect(table.locator("th").last).to_be_in_viewport(ratio=0.95)
    expect(table.locator("td.name").first).to_be_in_viewport(ratio=0.95)


@pytest.fixture
def ladder(tmp_path):
    """One in which TrueSkill's prior puts the versions in another order than Elo's."""
    a, b, c, d = bots = [f"my_searching_bot@{n}" for n in range(1, 5)]
    records = [*score(a, b, 0, 4), *score(c, a, 37, 3), *score(d, c, 2, 4)]
    known = {"added": "2026-01-02", "commit": "1a2b3c4", "note": NOTE, "yardstick": False}
    return save_results(
        tmp_path / "ladder",
        [replace(r, id=n, moves=(f"m{n}",)) for n, r in enumerate(records, 1)],
        format="ladder",
        boards=["swarm-3"],
        bots={bot: {"params": {}, "time": "1s"} for bot in bots},
        withdrawn=[d],
        ladder={"versions": dict.fromkeys(bots, known)},
    )


@pytest.fixture
def swiss(tmp_path):
    """A bot withdraws in round 2, which gives a walkover. Round 3 then has a bye."""
    keys = {"bots": [{"name": name, "use": "random"} for name in NAMES], "format": "swiss"}
    write_tournament(tmp_path, rounds=2, **keys)
    folder = play(tmp_path).folder
    last = build_report([folder]).matches.iloc[-1]
    stop_after(folder, 15)
    write_tournament(tmp_path, rounds=3, withdrawn=last["black"], **keys)
    return play(tmp_path).folder, last["black"], last["white"]


def test_a_ladder_has_one_order_and_says_by_what(page, ladder, tmp_path):
    report = build_report([ladder])
    versions = sorted(report.summary.fields["ladder"]["versions"], key=lambda row: -row["elo"])
    order = [row["version"] for row in versions]
    assert list(build_report([ladder], "trueskill").overall.standings["bot"]) != order
    open_report(page, report, tmp_path)
    expect(page.locator("#standings button.bot")).to_have_text(order)
    expect(page.locator("#ladder td.name")).to_have_text(order)
    for section in ("#ladder", "#standings"):
        expect(page.locator(section)).to_contain_text("by Elo against")
    assert "TrueSkill" not in page.locator("main").inner_text() + as_text(in_full(report))
    write_ratings_csv(report, out := StringIO())
    rows = list(csv.DictReader(StringIO(out.getvalue())))
    assert [row["bot"] for row in rows] == order
    plotted = report.history.groupby("bot").last().loc[order]
    for column, key in (("mu", "elo"), ("low", "low"), ("high", "high")):
        expected = pytest.approx([row[key] for row in versions], abs=0.01)
        assert [float(row[column]) for row in rows] == expected == list(plotted[column])
    for _ in screens(page):
        assert_names_stay(page.locator("#ladder table"))


def test_a_panel_sorts_by_its_figures_and_not_by_their_spelling(page, ladder, tmp_path):
    report = build_report([ladder])
    table = [
        Column("Name", [*"abcde"], left=True),
        Column("Gain", ["+9", "-", "1,200", "-30", "-4"]),
    ]
    panel = Panel(name="found", title="Found", table=table)
    open_report(page, replace(report, summary=replace(report.summary, panels=(panel,))), tmp_path)
    for order in ("caedb", "deacb"):
        page.get_by_role("button", name="Gain").click()
        expect(page.locator("#found td.name")).to_have_text([*order])


def test_a_balance_report_shows_the_chosen_board(page, tmp_path):
    report = study(tmp_path / "study", RACE, CLAIM, workers=1, by="greedy", matches=8)
    open_report(page, report, tmp_path)
    for _ in screens(page):
        assert_names_stay(page.locator("#levels-1 table"))
    other, chosen = (board.label for board in report.boards)
    menu, titles = page.get_by_label("Board", exact=True), page.locator(".panel:visible h2")
    menu.select_option(label=chosen)
    expect(titles).to_have_text([f"Levels: {chosen}", f"First moves: {chosen}"])
    verdict = page.locator(".verdict").inner_text()
    assert f"{chosen}: " in verdict and f"{other}: " not in verdict
    assert other not in page.locator("nav .links").inner_text()
    menu.select_option(label="All boards")
    expect(titles).to_have_count(5)


def test_a_withdrawal_is_marked_and_a_walkover_is_no_bye(page, swiss, tmp_path):
    folder, gone, rival = swiss
    open_report(page, build_report([folder]), tmp_path)
    for _ in screens(page):
        expect(page.locator("#standings tr", has=page.get_by_title(gone))).to_contain_text(
            "withdrawn"
        )
        walkover, bye = (page.locator(f"[data-round='{n}'] tr").last for n in (2, 3))
        expect(walkover.locator(".bot")).to_have_attribute("title", rival)
        expect(walkover.locator("td").last).to_have_text("walkover")
        expect(bye.locator("td").last).to_have_text("bye")


def test_live_swiss_has_rank_first_and_its_whole_round(page, swiss):
    folder = swiss[0]
    with write_store(folder) as store, store.transaction():  # as in round 1, when few have met
        store.db.execute("DELETE FROM matches WHERE id > 8")
    with served(folder) as address:
        page.goto(address)
        standings, round_ = page.locator("#tables table").all()
        for width in screens(page):
            assert standings.locator("th").all_inner_texts()[:3] == ["Rank", "Bot", "Group"]
            assert_names_stay(standings)
            if width > 360:
                for cell in (standings.locator("td").first, round_.locator("td").last):
                    expect(cell).to_be_in_viewport(ratio=0.95)
        expect(round_.locator("tr").last).to_contain_text("bye")
        standings.get_by_role("button", name="Bot").click()
        page.set_viewport_size({"width": 1366, "height": 650})
        expect(standings.locator("td.name")).to_have_text(NAMES)
        page.goto("about:blank")


def test_live_ladder_shows_its_notes(page, ladder):
    with served(ladder) as address:
        page.goto(address)
        for width in screens(page):
            assert_names_stay(page.locator("#tables table"))
            if width > 360:
                expect(page.get_by_text(f"[retired] {NOTE}")).to_be_in_viewport(ratio=0.95)
        page.goto("about:blank")


def test_live_tuning_shows_each_effect(page, arena, tmp_path):
    options = ["iterations=1..4", "exploration=0.5..2.0", "--matches", 40, "--time", "20s"]
    arena("tune", "mcts(iterations=2)", *options, "--workers", 1, "--out", "tuned")
    open_report(page, build_report([tmp_path / "tuned"]), tmp_path)
    for _ in screens(page):
        assert_names_stay(page.locator("#parameters table"))
    with served(tmp_path / "tuned") as address:
        page.goto(address)
        for width in screens(page):
            if width > 360:
                expect(page.locator("#tables th", has_text="Effect")).to_be_in_viewport(ratio=0.95)
        page.goto("about:blank")


def test_live_sprt_is_headed_by_its_test_and_fills_towards_a_bound(page, tmp_path):
    write_tournament(tmp_path, bots=["greedy", "random"], sprt={"elo0": 0, "elo1": 50})
    stop_after(folder := play(tmp_path).folder, 12)
    test = build_report([folder]).summary.fields["duel"]["sprt"]
    with served(folder) as address:
        page.goto(address)
        for _ in screens(page):
            expect(page.locator("h1")).to_have_text("cup: SPRT (0 against 50 Elo)")
            expect(page.locator("#progress")).to_contain_text(f"LLR {test['llr']:+.2f}")
        share = page.locator("progress").evaluate("bar => bar.value")
        assert 0.01 < share == pytest.approx(test["llr"] / test["bounds"][1])
        page.goto("about:blank")


def test_a_watcher_that_is_started_again_keeps_its_address(page, ladder, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for _ in range(2):
        with running(tmp_path, "watch", ladder, "--web", "--port", port) as watch:
            assert watch.stdout.readline().strip() == f"http://127.0.0.1:{port}/"
            page.goto(f"http://127.0.0.1:{port}/")
            expect(page.locator("h1")).to_have_text("Ladder")
            page.goto("about:blank")
