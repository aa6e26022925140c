import csv

import pytest
from playwright.sync_api import expect

from arena.contest.limits import MAX_UPLOAD
from tests.contest.contests import Event, bot, zipped
from tests.web.browser.conftest import overflow, windows

pytestmark = pytest.mark.browser

RIVAL = "<img src=x onerror=alert(1)> & a_long_name_for_a_team"[:50]
NOISE = "<img src=x onerror=alert(2)>"


def test_from_invitation_to_marks(page, tmp_path, arena):
    event = Event(tmp_path)
    event.invite(f"name,id,bot\nAda Lovelace,1,\nBen,2,{RIVAL}\nCy,3,\n")
    with event:
        public = page.context.browser.new_page()
        public.goto(event.url)
        expect(public.locator("tbody tr")).to_have_count(1)

        page.goto(event.link("ada_lovelace"))
        assert page.url == f"{event.url}me"
        with page.expect_download() as starter:
            page.get_by_role("link", name="Download the starter").click()
        assert starter.value.suggested_filename == "my_bot.py"
        code = starter.value.path().read_text().replace("1000", "20")

        def upload(label, path):
            page.get_by_label(label).set_input_files(path)
            with page.expect_navigation():
                page.get_by_role("button", name="Upload").click()
            return page.locator(".upload").first

        (tmp_path / "a.zip").write_bytes(zipped({"a.py": code.replace("rng.shuffle", "rng.mix")}))
        expect(upload("Files or a ZIP", tmp_path / "a.zip")).to_contain_text("bot.py, line 19")
        (folder := tmp_path / "mine").mkdir()
        (folder / "words.py").write_text(f"NOISE = {NOISE!r}")
        (folder / ".git").mkdir()
        (folder / ".git/pack").write_bytes(bytes(MAX_UPLOAD))
        loud = code.replace("lead =", "print(NOISE); lead =")
        (folder / "my_bot.py").write_text(f"from words import NOISE\n{loud}")
        expect(upload("or a folder", folder)).to_contain_text("ada_lovelace@1 is playing")

        event.upload(RIVAL, bot())
        expect(page.locator("#history polyline")).to_have_count(1)
        page.get_by_label("Rival").select_option(RIVAL)
        page.get_by_role("button", name="Challenge").click()
        expect(page.locator("#challenged a")).to_have_count(4)
        assert not any(overflow(page) > 0 for _ in windows(page))
        page.locator("#matches a").first.click()
        expect(page.locator("#log")).to_contain_text(NOISE)
        assert not any(overflow(page) > 0 for _ in windows(page))

        expect(public.locator("tbody tr")).to_have_count(3)  # with no reload
        assert not any(overflow(public) > 0 for _ in windows(public))
        public.get_by_role("link", name=RIVAL, exact=True).click()
        expect(public.locator("#place h2")).to_have_text(RIVAL)
        public.goto(page.url)
        expect(public.locator("h2").first).to_contain_text("ada_lovelace@1")
        assert "alert(2)" not in public.content()
        public.close()

        page.get_by_role("link", name="Your page").click()
        page.get_by_role("button", name="Sign out").click()
        page.get_by_role("link", name="Rules").click()
        expect(page.get_by_role("heading", name="The rules of swarm")).to_be_visible()
        assert not page.context.cookies()

    event.command("collect", "class")
    (tmp_path / "class.yaml").write_text("games: [swarm]\ntime: 2s\nbots: [./class/*/bot.py]\n")
    arena("run", "class.yaml")
    marks = arena("report", "results/class", "--format", "csv", "--roster", "class/roster.csv")
    rows = list(csv.DictReader(marks.stdout.splitlines()))
    assert [(row["id"], row["matches"]) for row in rows] == [("1", "2"), ("2", "2"), ("3", "")]
    assert rows[2]["reason"] == "not entered: uploaded nothing in time"


def test_an_update_in_mid_click_does_not_take_the_link_away(page, tmp_path):
    with Event(tmp_path, "ada") as event:
        event.upload("ada", bot())
        event.rested()
        page.goto(event.url)
        page.locator("#matches a").first.hover()
        page.mouse.down()
        page.locator("[data-live]").evaluate_all("all => all.forEach(part => part.title = 'old')")
        expect(page.locator("#standings")).not_to_have_attribute("title", "old")
        page.mouse.up()
        expect(page.locator(".board > svg")).to_be_visible()
        page.goto("about:blank")
