import json
from dataclasses import replace
from io import BytesIO
from itertools import pairwise
from math import dist

import pytest
from PIL import Image
from playwright.sync_api import expect

from arena import load_game
from arena.match.record import End
from arena.report import page_matches
from arena.report.page import report_page
from arena.report.report import build_report
from arena.stats.fairness import score_of
from tests.leagues import score
from tests.samples import random_record, save_results
from tests.web.browser.conftest import FIREFOX, overflow
from tests.web.support import MATHTEXT, SCRIPT_TAG, install_plugins, round_robin, with_panel

pytestmark = pytest.mark.browser

BOTS = ["zed", SCRIPT_TAG, MATHTEXT, "Zoë 李"]
BOARDS = [("swarm", 3), ("cilchefor", 5)]


@pytest.fixture
def show(page, tmp_path):
    def show(*runs, at="", method="trueskill", **keys):
        folders = [save_results(tmp_path / f"cup {n}", run, **keys) for n, run in enumerate(runs)]
        report = build_report(folders, method)
        (tmp_path / "report.html").write_text(report_page(report))
        page.goto((tmp_path / "report.html").as_uri() + at)
        return report

    return show


def titles(names):
    return names.evaluate_all("names => names.map(name => name.title)")


def test_standings_sort_and_switch_by_board(page, show):
    report = show(round_robin(BOTS, BOARDS, rounds=2))
    names, points = (
        page.locator("#standings button.bot"),
        page.locator("#standings td:nth-child(3)"),
    )
    standings = report.overall.standings
    assert titles(names) == list(standings["bot"])
    top = standings.iloc[0]
    expect(page.locator("#standings")).to_contain_text(f"{top.low:.1f} to {top.high:.1f}")
    for ascending in (False, True):
        page.get_by_role("button", name="Points").click()
        expected = standings["points"].sort_values(ascending=ascending)
        expect(points).to_have_text([f"{value:g}" for value in expected])
    board = report.boards[1]
    page.get_by_label("Board", exact=True).select_option(label=board.label)
    expect(points).to_have_text([f"{value:g}" for value in sorted(board.standings["points"])])
    apart = {*pairwise(board.standings["bot"])} - {*pairwise(titles(names))}
    assert (
        {*titles(page.locator("#standings .over .bot"))} == {lower for _, lower in apart} != set()
    )
    expect(page.locator(".game > h3")).to_have_text([board.label])


def test_two_clicks_lead_from_the_cross_table_to_a_replay_with_its_own_link(page, show):
    records = round_robin(BOTS, BOARDS)
    show(records)
    theirs = [r for r in records if {r.black, r.white} == {"zed", SCRIPT_TAG}]
    wins = sum(r.bot(r.winner) == "zed" for r in theirs)
    page.get_by_label(f"zed {wins} : {4 - wins} {SCRIPT_TAG}").click()
    rows = page.locator("#list-dialog tbody tr")
    expect(rows).to_have_count(4)
    rows.nth(1).click()
    expect(page.locator("#replay-title")).to_have_text(f"{SCRIPT_TAG} vs zed")
    page.keyboard.press("ArrowLeft")
    last = len(theirs[1].moves)
    page.wait_for_url(f"**#match=2&move={last - 1}")
    page.reload()
    expect(page.locator(".counter")).to_have_text(f"{last - 1} / {last}")
    page.keyboard.press("Escape")
    expect(page.locator(".viewer")).to_be_hidden()


def test_back_and_the_keyboard_lead_out_the_way_they_led_in(page, show):
    report = show(round_robin(BOTS, BOARDS), at="#match=9999")
    listing, replay = page.locator("#list-dialog"), page.locator("#replay-dialog")
    expect(replay).to_contain_text("No match 9999 here")
    page.keyboard.press("Escape")
    page.wait_for_url("**/report.html")
    page.get_by_role("link", name="Cross-table").click()
    menu, label = page.get_by_label("Board", exact=True), report.boards[1].label
    menu.select_option(label=label)

    cell, link = page.locator(".cross button").nth(1), listing.locator("a").first
    page.locator(".cross button").first.press("ArrowRight")
    for leave in (page.go_back, lambda: page.keyboard.press("Escape")):
        expect(cell).to_be_focused()
        page.keyboard.press("Space")
        link.press("Space")
        expect(replay.locator(".board svg")).to_be_visible()
        leave()
        expect(replay).to_be_hidden()
        page.wait_for_url("**#cross")
        expect(link).to_be_focused()
        leave()
        expect(listing).to_be_hidden()
        page.wait_for_function("() => !history.state.list")
    expect(cell).to_be_focused()

    for go in (page.reload, page.go_back):
        go()
        expect(menu.locator(":checked")).to_have_text(label)
        expect(page.locator("#standings .on-board")).to_have_text(label)


@pytest.mark.parametrize("width", [360, 1440])
def test_long_names_are_told_apart_and_no_column_is_out_of_reach(page, show, width):
    page.set_viewport_size({"width": width, "height": 800})
    bots = [f"introduction_to_ai_2026_{n:02}_final_submission" for n in range(28)]
    bots += [f"mcts(iterations=2000, exploration={c}, rollout=heavy)" for c in (1.4, 1.5)]
    records = [random_record(n, bots[n - 1], bots[n % 30]) for n in range(1, 31)]
    show([replace(records[0], end=End.CRASH), *records[1:]])
    shown = page.locator(".bot").evaluate_all(
        "all => all.map(n => [n.title, n.textContent, n.scrollWidth > n.clientWidth + 1])"
    )
    expect(page.locator("#over-run .series text")).to_have_count(6)
    shown += page.locator("#over-run .series:has(text)").evaluate_all(
        "all => all.map(n => [n.firstChild.textContent, n.lastChild.textContent, false])"
    )
    assert len(shown) > 60
    assert page.locator("#over-run svg").bounding_box()["width"] > 300
    for name, label, clipped in shown:
        differs = name[24:26] if name.startswith("intro") else name[33:37]
        assert label.startswith(name[:3]) and differs in label and not clipped

    for section, title in (
        ("standings", "95% interval"),
        ("standings", "Vs next"),
        ("standings", "Forfeits"),
        ("matches", "Board"),
    ):
        header = page.locator(f"#{section}").get_by_role("button", name=title)
        header.click()
        expect(header).to_be_in_viewport()
        expect(page.locator(f"#{section} td.pinned").first).to_be_in_viewport()
    expect(page.locator("#standings .sideways")).to_be_visible(visible=width == 360)
    assert not overflow(page)


@pytest.mark.parametrize(("rated", "said"), [(True, "rated like"), (False, "left out of the rat")])
def test_the_page_says_whether_forfeits_are_rated(page, show, rated, said):
    records = round_robin(BOTS, BOARDS)
    records[0] = replace(records[0], end=End.CRASH)
    show(records, rating={"forfeits": rated})
    expect(page.locator("#forfeits")).to_contain_text(f"1 match was lost by forfeit, and {said}")


def test_a_bot_with_no_rated_match_is_shown_no_rating(page, show):
    records = [*score("a", "b", 3, 1), *score("a", "c", 3, 1), *score("a", "c", 3, 1, size=4)]
    records += [*score("a", "b", 2, size=4, end=End.CRASH), *score("a", "d", 2, end=End.CRASH)]
    numbered = [replace(r, id=n, moves=(f"m{n}",)) for n, r in enumerate(records, 1)]
    show(numbered, rating={"forfeits": False})
    expect(page.locator("#by-board .series circle")).to_have_count(5)
    expect(page.locator("#standings tbody tr").last.locator("td").nth(3)).to_have_text("\u2013")
    expect(page.locator("#over-run text", has_text="rated matches")).to_be_visible()


def test_the_labels_of_boards_with_long_options_stay_apart(page, show):
    specs = ["hex, board_size=4", "hex, board_size=5", "dots_and_boxes", "nim"]
    games = [load_game(f"openspiel(game={spec})") for spec in specs]
    show([random_record(n, game=game) for n, game in enumerate(games, 1)])
    labels = page.locator("#by-board text", has_text="(game=")
    expect(labels).to_have_count(4)
    boxes = [label.bounding_box() for label in labels.all()]
    assert all(one["x"] + one["width"] < other["x"] for one, other in pairwise(boxes))
    expect(page.locator("#by-board text").get_by_text("1", exact=True)).to_have_count(0)


def test_charts_forfeits_and_the_games(page, show):
    records = round_robin(BOTS, BOARDS)
    records[0] = replace(records[0], end=End.ILLEGAL, detail=f"played {SCRIPT_TAG}")
    show(records)
    for chart in ("#by-board", "#over-run"):
        expect(page.locator(f"{chart} .series")).to_have_count(4)
        expect(page.locator(f"{chart} text", has_text=MATHTEXT)).to_be_visible()
    expect(page.locator("#forfeits")).to_contain_text("made an illegal move")
    counted = [r for r in records[1:] if r.game == "swarm"]
    swarm = page.locator(".game", has_text="swarm-3")
    expect(swarm).to_contain_text(f"{sum(r.winner == 'black' for r in counted)} of 11")
    corners = [r for r in counted if r.moves[0] in ("a1", "a3", "c1", "c5", "e1", "e3")]
    share = score_of(sum(r.winner == "black" for r in corners), len(corners))
    interval = f"{share.low:.0%} to {share.high:.0%}"
    expect(swarm.locator(".map tr", has_text="a1 +5 alike")).to_contain_text(interval)
    swarm.get_by_label("Pool cells").press("Tab")
    for _ in range(2):
        page.keyboard.press("ArrowLeft")
    expect(swarm.locator(".reading")).to_contain_text(f"e3: played {len(corners)} time")
    expect(swarm.locator(".reading")).to_contain_text(interval)
    swarm.get_by_label("Pool cells").uncheck()
    expect(swarm.locator(".map circle")).to_have_count(len({r.moves[0] for r in counted}))
    bars = swarm.locator(".histogram").first.locator("rect title")
    expect(bars.first).to_be_attached()
    assert sum(int(text.split()[-2]) for text in bars.all_text_contents()) == 11
    expect(page.locator(".game", has_text="cilchefor-5")).to_contain_text("White swaps")


@pytest.mark.parametrize(
    ("black", "white", "verdict"),
    [
        (2, 0, "Too few matches to tell"),
        (16, 14, "No advantage is shown"),
        (25, 5, "Black has the advantage"),
        (5, 25, "White has the advantage"),
    ],
)
def test_a_link_leads_to_the_verdict_on_a_board(page, show, black, white, verdict):
    played = [random_record(n) for n in range(1, 80)]
    won = {color: [r for r in played if r.winner == color] for color in ("black", "white")}
    given = [replace(record, opening=2) for record in won["black"][black:]]
    show(won["black"][:black] + won["white"][:white] + given, at="#balance")
    expect(page.locator(".histogram svg")).to_have_count(2)
    expect(page.locator(".game .lead b")).to_have_text(f"{verdict}.")
    expect(page.locator(".game .lead")).to_be_in_viewport()
    expect(page.locator(".share")).to_contain_text(f"{black} of {black + white}")


def test_time_use(page, show):
    record = random_record()
    seconds = (None, None, 2.5, *[0.02] * (len(record.moves) - 3))
    show([replace(record, opening=2, seconds=seconds)])
    moves = len(record.moves) // 2 - 1
    cells = ["bob", "20 ms", "", "20 ms", str(moves), f"{20 * moves} ms"]
    expect(page.locator("#time tr", has_text="bob").locator("td")).to_have_text(cells)
    expect(page.locator("#time tr", has_text="ann")).to_contain_text("2.50 s")


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("sight", ["protanopia", "deuteranopia", "tritanopia"])
def test_the_heat_map_tells_won_from_lost_to_the_colour_blind(page, show, scheme, sight):
    if FIREFOX:
        pytest.skip("only Chromium simulates colour blindness")
    page.emulate_media(color_scheme=scheme)
    show([random_record()])
    devtools = page.context.new_cdp_session(page)
    devtools.send("Emulation.setEmulatedVisionDeficiency", {"type": sight})
    page.wait_for_selector(".histogram svg")
    cells = [Image.open(BytesIO(c.screenshot())) for c in page.locator(".cross button").all()]
    won, lost = (cell.convert("RGB").getpixel((10, 10)) for cell in cells)
    assert dist(won, lost) > 100


def test_a_match_that_is_not_embedded_gives_its_command(page, show, tmp_path, monkeypatch):
    monkeypatch.setattr(page_matches, "MAX_REPLAYS", 3)
    show(round_robin(BOTS, BOARDS), at="#match=24")
    expect(page.locator("#matches .lead")).to_contain_text("3 of the 24 matches")
    command = page.locator("#replay-dialog code")
    expect(command).to_have_text("arena replay '…/cup 0' 24")
    expect(page.locator(".viewer")).to_be_hidden()


def test_merged_folders_keep_their_matches_apart(page, show):
    runs = round_robin(BOTS[:2], BOARDS[:1]), round_robin(BOTS[2:], BOARDS[1:])
    show(*runs, at="#match=1&folder=1", method="elo")
    expect(page.locator("#replay-title")).to_have_text(f"{MATHTEXT} vs Zoë 李")


def test_no_matches(page, show):
    show([])
    expect(page.locator("main")).to_contain_text("No match has been played yet")


@pytest.mark.parametrize("bots", [2, 40])
def test_it_fits_a_phone(page, show, bots):
    page.set_viewport_size({"width": 360, "height": 740})
    show(round_robin([SCRIPT_TAG, *(f"{n}{'W' * 90}" for n in range(1, bots))], BOARDS[:1]))
    expect(page.locator(".cross button")).to_have_count(bots * (bots - 1))
    expect(page.locator(".histogram svg")).to_have_count(2)
    assert not overflow(page)


def test_a_narrow_axis_has_a_scale(page, show):
    page.set_viewport_size({"width": 360, "height": 740})
    show(round_robin(BOTS, BOARDS, rounds=2))  # 48 matches
    marks = page.locator("#over-run text[text-anchor=middle]")
    expect(marks).to_have_text(["0", "20", "40", "matches played"])


def test_charts_fit_a_narrowed_window_before_they_are_drawn_again(page, show, tmp_path):
    report = with_panel(show(round_robin(BOTS, BOARDS)), lead=True)
    (tmp_path / "report.html").write_text(report_page(report))
    page.reload()
    expect(page.locator(".plot:not(dialog *):not(:has(svg, p))")).to_have_count(0)
    page.evaluate("() => { requestAnimationFrame = () => {} }")
    page.set_viewport_size({"width": 360, "height": 740})
    assert not overflow(page)


def test_a_real_swiss_of_plugin_games(arena, page, tmp_path):
    bots = [{"name": name, "use": "random"} for name in BOTS[:3]]
    games = ["nim", "fill"]
    settings = {"name": "cup", "format": "swiss", "time": "20s", "games": games, "bots": bots}
    (tmp_path / "cup.yaml").write_text(json.dumps(settings))
    arena("run", "cup.yaml", "--workers", 1, env=install_plugins(tmp_path))
    page.goto((tmp_path / "results/cup/report.html").as_uri())
    expect(page.locator("#standings")).to_contain_text("Buchholz")
    expect(page.locator("#standings thead")).to_contain_text("Byes")
    expect(page.locator("#standings tbody")).to_contain_text("~ ")
    expect(page.locator(".round td", has_text="bye")).to_have_count(2)
    expect(page.locator("#settings")).to_contain_text("python")
    expect(page.locator("#settings")).to_contain_text(SCRIPT_TAG)
    byes = page.locator(".round tr", has_text="bye").locator("td:nth-child(2)")
    expect(byes).to_have_text(["+4", "+4"])
    page.get_by_label("Board", exact=True).select_option(label="nim-1")
    expect(byes).to_have_text(["+2", "+2"])
    filtered = build_report([tmp_path / "results/cup"], game="nim")
    assert [bye.points for bye in filtered.byes] == [2, 2]
    assert filtered.overall.standings["points"].sum() == filtered.overall.played + 4
    page.locator(".round .opens").first.click()
    page.locator("#list-dialog tbody tr").first.click()
    expect(page.locator(".board pre")).to_contain_text("wins")


@pytest.mark.parametrize("width", [360, 1440])
def test_a_formats_own_panel_is_a_section_with_charts_that_fit(page, show, tmp_path, width):
    page.set_viewport_size({"width": width, "height": 800})
    report = with_panel(show(round_robin(BOTS[:2], BOARDS[:1])), lead=True)
    (tmp_path / "report.html").write_text(report_page(report))
    page.reload()
    expect(page.locator("nav a").first).to_have_text("Findings")
    expect(page.locator(".duel")).to_have_count(0)
    expect(page.locator("#found .findings")).to_have_text(f"{SCRIPT_TAG} won.")
    expect(page.locator("#found svg")).to_have_count(3)
    three = page.locator("#found figure").first
    three.locator("circle").nth(1).hover()
    expect(three.locator("figcaption")).to_have_text(f"{MATHTEXT}: 80 (40 to 120)")
    three.locator("svg").press("ArrowRight")
    expect(three.locator("figcaption")).to_have_text(f"{SCRIPT_TAG}: 60 (10 to 110)")
    line = page.locator("#found polyline").first.get_attribute("points").split()
    heights = [float(point.split(",")[1]) for point in line]
    assert heights[1000] == pytest.approx((heights[0] + heights[-1]) / 2, abs=1)  # a log scale
    assert not overflow(page)
