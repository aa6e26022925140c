"""No page holds a bot's output, its source or a local path."""

import base64
import html
import json
import re
import sys
from urllib.parse import unquote
from urllib.request import Request, urlopen

import pytest
from matplotlib.text import Text

from arena.match.record import End
from arena.replay.public import distinct_without_paths, public_detail, without_paths
from arena.report.plots import draw_plots
from arena.report.plotted import plotted
from arena.report.report import build_report
from arena.watch.server import watch_app
from arena.watch.watcher import watching
from tests.processes import running

QUICK = ("--size", 3, "--time", "20s")
ONE = ("--workers", 1)
CRASHER = """
from arena import Bot

class Ada(Bot):
    def __init__(self, book: str = "", depth: int = 1):
        pass

    def choose_move(self, state, clock):
        print("MARKER printed")
        self.info(value=1, note="meant to be seen")
        if len(state.history) > 5:
            raise ValueError("MARKER raised in " + __file__)  # MARKER in the source
        return state.legal_moves()[0]
"""
CHEAT = """
from arena import Bot

class Ben(Bot):
    def choose_move(self, state, clock):
        return "MARKERmove"
"""


def decoded(page):
    """The page, and all that it holds as JSON, entities, percent signs or base64."""
    blocks = re.findall(r'<script type="application/json"[^>]*>(.*?)</script>', page, re.S)
    blocks += [page] if page.startswith("{") else []
    texts = [page, *(json.dumps(json.loads(block), ensure_ascii=False) for block in blocks)]
    texts += [base64.b64decode(b).decode("latin-1") for b in re.findall(r"base64,([\w+/=]+)", page)]
    return unquote(html.unescape("\n".join(texts)))


def watched(folder):
    with watching(folder) as watcher:
        snapshot = watcher.refresh()
    client = watch_app(lambda: snapshot).test_client()

    def get(route):
        response = client.get(route, base_url="http://127.0.0.1:8123")
        assert response.status_code == 200
        return response.text

    keys = json.loads(get("/state.json"))["matches"]
    return {
        route: get(route) for route in ("/", "/state.json", *(f"/match/{k}.json" for k in keys))
    }


def texts_in_plots(folders, monkeypatch):
    texts, set_text = [], Text.set_text
    with monkeypatch.context() as patch:
        patch.setattr(Text, "set_text", lambda self, s: (texts.append(str(s)), set_text(self, s)))
        assert list(draw_plots(plotted(build_report(folders))))
    return "\n".join(texts)


def played(folder, *args):
    """Every route of `play --web` until the bot fails, and what the terminal then says."""
    with running(folder, "play", "swarm", *QUICK, "--web", *args) as process:
        address = process.stdout.readline().strip()

        def ask(route, body=None):
            data = None if body is None else json.dumps(body).encode()
            with urlopen(
                Request(address + route, data, {"Content-Type": "application/json"})
            ) as got:
                return got.read().decode()

        pages = {"reply": ask("reply", {})}
        while "error" not in (view := json.loads(pages["reply"])):
            pages["move"] = ask("move", {"move": view["moves"][0]["move"]})
            pages["reply"] = ask("reply", {})
        pages |= {"/": ask(""), "record": ask("record.json"), "new": ask("black", {})}
        process.kill()
        return pages, process.stderr.read()


@pytest.mark.slow
def test_no_page_or_route_holds_a_marker(arena, tmp_path, monkeypatch):
    home = tmp_path / "MARKER folder"
    ada, twin, ben = home / "old/ada.py", home / "new/ada.py", home / "ben.py"
    sources = {ada: CRASHER, twin: CRASHER + "# new", ben: CHEAT}
    sources |= {home / "cy.py": "import MARKER_module", home / "di.py": "raise OSError('MARKER')"}
    for path, source in sources.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source)
    engine = f"cmd:{sys.executable} -m arena engine '{ben}'"
    bots = [{"use": str(ada), "params": {"book": f"{home}/book.bin"}}, "random"]
    bots += [{"name": "engine", "use": engine}, *(f"{home}/{n}.py" for n in ("ben", "cy", "di"))]
    games = [{"name": "swarm", "size": 3}]
    cup = {"games": games, "bots": bots, "time": "20s", "matches_per_pairing": 2}
    (home / "cup.yaml").write_text(json.dumps(cup))
    run, duel, again, tune, ladder = (
        home / n for n in ("cup", "a/duel", "b/duel", "tune", "steps")
    )
    arena("run", home / "cup.yaml", "--skip-broken", *ONE, "--out", run)
    arena("duel", ada, twin, "--matches", 2, "--openings", "none", *QUICK, *ONE, "--out", duel)
    arena("duel", ada, ben, "--matches", 2, *QUICK, *ONE, "--out", again)
    arena("report", duel, again, "--out", home / "merged")
    arena("tune", ada, "depth=1..9", "--matches", 24, *QUICK, *ONE, "--out", tune)
    arena("ladder", "add", twin, *QUICK, "--out", ladder)
    arena("ladder", "add", "random", "--matches", 2, *ONE, "--out", ladder)
    for name in ("match.html", "match.svg"):
        arena("replay", duel, 1, "--out", home / name)
    routes, terminal = played(tmp_path, "--against", ada, "--out", home / "played.html")

    files = [*home.rglob("*.html"), home / "match.svg"]
    assert len(files) == 9
    pages = {str(file.relative_to(home)): file.read_text() for file in files}
    pages |= {f"play {route}": page for route, page in routes.items()}
    for folder in (run, duel, tune, ladder, home / "nothing yet"):
        pages |= {f"watch {folder.name} {route}": page for route, page in watched(folder).items()}
    pages["plots"] = texts_in_plots([duel, again], monkeypatch)
    pages = {name: decoded(page) for name, page in pages.items()}
    private = "|".join(["MARKER", re.escape(tmp_path.name), re.escape(sys.prefix), "Traceback"])
    found = {name: re.findall(f".{{0,60}}(?:{private})", page)[:2] for name, page in pages.items()}
    assert not {name: where for name, where in found.items() if where}

    for name in ("match.html", "cup/report.html", "tune/report.html", "play reply"):
        assert "crashed (ValueError)" in pages[name]
    for name in ("match.html", "a/duel/report.html", "watch duel /state.json", "plots"):
        assert "…/old/ada.py" in pages[name] and "…/new/ada.py" in pages[name]
    assert "meant to be seen" in pages["match.html"]
    assert "cy was skipped: it crashed (ModuleNotFoundError)" in pages["cup/report.html"]
    assert "MARKER raised" in terminal
    arena("replay", duel, 1, "--logs", "--out", "logs.html")
    for text in (arena("replay", duel, 1).stdout, (tmp_path / "logs.html").read_text()):
        assert all(f"MARKER {what}" in text for what in ("printed", "raised", "in the source"))


def test_logs_are_only_for_a_page(arena):
    done = arena("replay", "--game", "swarm", "--moves", "c2", "--logs", "--out", "a.png", status=2)
    assert "--logs is for a page" in done.stderr


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("cmd:/home/me/venv/bin/python /home/me/e.py", "cmd:…/python …/e.py"),
        ("e(book='/srv/My Books (2)/x/b.bin', c=1)", "e(book='…/My Books (2)…/b.bin', c=1)"),
        ("cmd:e -w/opt/nets/a --log=~/x/log", "cmd:e -w…/a --log=…/log"),
        ("../../home/me/a.py and file:///srv/a/b", "…/a.py and …/b"),
        ("'/srv/my bots/a.py(depth=1)'", "'…/a.py(depth=1)'"),
        ("dir: /home/me", "dir: …"),
        ("/a/duel + /Users/Ada King/duel", "…/duel + …/duel"),
        *((same, same) for same in ("./class/*/x/bot.py", "bots/a/b.py", "1/2 and 1/2", "a / b")),
        *((same, same) for same in ("https://example.org/a/b", "</b><i/>", "…/old/ada.py")),
    ],
)
def test_a_path_keeps_its_last_part(text, shown):
    assert without_paths(text) == shown


def test_names_stay_distinct():
    names = ["/x/old/src/a.py", "/x/new/src/a.py", "/home/ada/b.py", "/home/ben/b.py", "…/b.py"]
    cut = f"/home/someone/{'x' * 83}/c.py"[-98:]
    assert distinct_without_paths([*names, cut, "random"]) == {
        "/x/old/src/a.py": "…/old/src/a.py",
        "/x/new/src/a.py": "…/new/src/a.py",
        "/home/ada/b.py": "…/b.py#2",
        "/home/ben/b.py": "…/b.py#3",
        cut: "…/c.py",
    }


@pytest.mark.parametrize(
    ("detail", "end", "shown"),
    [
        ("black raised KeyError: 'x' (a.py, line 3)", End.CRASH, "black crashed (KeyError)"),
        ("black raised OwnIdea: x", End.CRASH, "black crashed"),
        ("white played 'x': no such cell", End.ILLEGAL, "white made an illegal move"),
        ("white did not move within 0.5 s", End.TIMEOUT, "white did not move within 0.5 s"),
        ("white exited with status 3, and more", End.CRASH, "white exited with status 3"),
        (woke := "black kept waking itself during its rival's turn", End.CRASH, woke),
        ("words of another program", End.CRASH, "crashed"),
    ],
)
def test_a_cause_is_in_arenas_own_words(detail, end, shown):
    assert public_detail(detail, end) == shown
