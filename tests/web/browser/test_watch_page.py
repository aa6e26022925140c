from contextlib import contextmanager
from threading import Thread

import pytest
from playwright.sync_api import expect

from arena.match.record import End
from arena.store.writer import write_store
from arena.watch.server import watch_app
from arena.watch.watcher import watching
from arena.web.server import listen
from tests.leagues import AWKWARD_NAMES
from tests.processes import running, write_tournament
from tests.samples import random_record, save_results
from tests.web.support import install_plugins

pytestmark = pytest.mark.browser

SCROLLS = """() => [document.documentElement.scrollWidth > innerWidth,
                    document.querySelector('main').getBoundingClientRect().bottom > innerHeight]"""


@contextmanager
def served(folder):
    with watching(folder) as watcher:
        snapshot = watcher.refresh()
    server = listen(watch_app(lambda: snapshot))
    Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://{server.host}:{server.port}/"
    server.shutdown()


def test_it_follows_a_run_with_no_reload_and_plays_its_matches_out(page, tmp_path):
    folder, (ann, bob) = tmp_path / "cup", AWKWARD_NAMES[-2:]
    with running(tmp_path, "watch", folder, "--web") as watch:
        page.goto(watch.stdout.readline().strip())
        expect(page.locator("#state")).to_have_text("Waiting")
        with write_store(folder) as store:
            with store.transaction():
                bots = {ann: {}, bob: {}}
                settings = {"format": "round-robin", "bots": bots, "boards": ["swarm-3"]}
                store.set_meta("settings", settings | {"name": "<img src=y>"})
                store.add([random_record(1, ann, bob)])
            expect(page.locator("#progress")).to_contain_text("1 of 2 matches")
            expect(page.locator("#state")).to_have_text("Going")
        expect(page.locator("#state")).to_have_text("Stopped")
        expect(page.locator("h1")).to_have_text("<img src=y>: Round-robin")
        expect(page.locator("#tables td.name", has_text=ann)).to_have_count(1)
        expect(page.locator(".match .sides")).to_contain_text(ann)
        page.wait_for_function("() => document.querySelectorAll('.match .stone').length > 2")
        with write_store(folder) as store, store.transaction():
            store.add(
                [
                    random_record(
                        2, bob, ann, end=End.CRASH, detail="white raised OSError: <img src=z>"
                    )
                ]
            )
        expect(page.locator("#state")).to_have_text("Finished")
        expect(page.locator("#forfeits")).to_contain_text("crashed (OSError)")
        expect(page.locator(".match")).to_have_count(2)
        page.goto("about:blank")


def test_a_large_field_fits_one_screen_and_turns_its_pages(page, phone, tmp_path):
    names = [f"a-long-name-that-all-of-them-share-{n}" for n in range(40)]
    matches = [random_record(n, *names[n - 1 : n + 1]) for n in range(1, 40)]
    with served(save_results(tmp_path / "cup", matches)) as address:
        page.clock.install()
        for width, height in [(1440, 800), (1920, 1080)]:
            page.set_viewport_size({"width": width, "height": height})
            page.goto(address)
            expect(page.locator(".match svg")).to_have_count(4)
            assert page.evaluate(SCROLLS) == [False, False]
        shown = page.locator("#tables td.name")
        assert len(set(shown.all_inner_texts())) == 40
        expect(shown.first).to_be_in_viewport()
        expect(shown.nth(30)).not_to_be_in_viewport()
        page.clock.fast_forward(7000)
        expect(shown.nth(30)).to_be_in_viewport()
        phone.goto(address)
        expect(phone.locator(".match svg")).to_have_count(2)
        expect(phone.locator("#tables th", has_text="Vs next")).to_be_visible()
        assert not phone.evaluate(SCROLLS)[0]
        for each in (page, phone):
            each.goto("about:blank")


def test_a_chart_is_read_by_pointer_and_keeps_its_reader_when_drawn_again(page, tmp_path, arena):
    arena("tune", "mcts(iterations=5)", "exploration=0.1..2", "--matches", 40, "--out", "tuned")
    with served(tmp_path / "tuned") as address:
        page.set_viewport_size({"width": 1920, "height": 1080})
        page.goto(address)
        chart, reading = page.locator("#charts svg"), page.locator("#charts figcaption")
        expect(reading).not_to_contain_text("Matches 0:")
        chart.locator("text[text-anchor=middle]").get_by_text("0", exact=True).hover()
        expect(reading).to_contain_text("Matches 0:")
        chart.press("ArrowRight")
        second, drawn = reading.inner_text(), chart.get_attribute("viewBox")
        assert "Matches 0:" not in second
        page.mouse.move(0, 0)
        page.set_viewport_size({"width": 800, "height": 1080})
        expect(chart).not_to_have_attribute("viewBox", drawn)
        expect(chart).to_be_focused()
        expect(reading).to_have_text(second)
        page.goto("about:blank")


def test_a_game_without_a_picture_is_shown_as_text(page, tmp_path, arena, monkeypatch):
    for name, value in install_plugins(tmp_path).items():
        monkeypatch.setenv(name, value)
    write_tournament(tmp_path, games=["nim"], openings=0, bots=["random", "greedy"])
    arena("run", "cup.yaml", "--workers", 1)
    with running(tmp_path, "watch", "results/cup", "--web") as watch:
        page.goto(watch.stdout.readline().strip())
        expect(page.locator(".match pre").first).not_to_be_empty()
        expect(page.locator(".match .outcome").first).to_contain_text("wins")
        page.goto("about:blank")
