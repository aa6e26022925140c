"""A replay as one HTML file."""

from arena.views.plain import harmless
from arena.views.replay.film import Stage
from arena.views.replay.model import Replay
from arena.views.replay.text import final_position, output_tails
from arena.views.web import render


def replay_page(replay: Replay, start: int) -> str:
    stage = Stage(replay.game)
    film = stage.film(replay)
    return render(
        "replay.html",
        styles=["viewer"],
        scripts=["score-chart", "viewer", "replay"],
        data={"film": film, "stage": stage.as_json(), "start": start},
        replay=replay,
        position=harmless(final_position(replay)),
        outputs=output_tails(replay.record) if replay.record else {},
    )
