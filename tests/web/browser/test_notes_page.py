import pytest
from playwright.sync_api import expect

from arena.replay.files import write_replay
from arena.replay.replay import replay_of
from tests.replay.test_notes import noted_record

pytestmark = pytest.mark.browser


def test_each_move_shows_its_note_as_text_under_a_graph_of_both_values(page, tmp_path):
    replay = replay_of(noted_record())
    write_replay(replay, tmp_path / "match.html", 1, logs=True)
    page.goto((tmp_path / "match.html").as_uri())
    said = page.locator(".said")
    expect(said).to_have_text(
        f"Black gives itself 62% to win{replay.time_of(1)}Expects c3 d4depth 5"
    )
    expect(page.locator(".params.black")).to_have_text("c=0.5, say=<b>")
    page.keyboard.press("ArrowRight")
    expect(said).to_contain_text("No note.")
    page.keyboard.press("ArrowRight")
    expect(said).to_contain_text("claims a win")
    expect(said.locator("pre")).to_contain_text("\\x1b[2J</script><img")
    # White's 80% is drawn as Black's 20%, and its claimed loss at the top.
    heights = page.locator(".chance-chart path.white").get_attribute("d").split("L")
    assert [float(heights[n].split(",")[1]) for n in (0, -1)] == pytest.approx([63.2, 4])
    page.locator(".chance-chart .plot").click(position={"x": 2, "y": 40})
    expect(page.locator(".counter")).to_contain_text("0 /")
