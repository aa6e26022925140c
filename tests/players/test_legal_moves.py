"""The option LegalMoves, by which an engine plays without knowing the rules."""

import pytest

from arena import Color
from arena.check.debug_session import Turn, script
from arena.players.entrant import Limits
from arena.players.lookup import engine_spec, locate
from tests.processes import match

# It plays the last move that it was offered, and else a1, and repeats all that it is told.
ECHO = """move=a1
while read -r word rest; do
    case $word in
        ugi) echo "$1"; echo ugiok ;;
        isready) echo readyok ;;
        legal) move=${rest##* }; echo "legal $rest" >&2 ;;
        position) echo position >&2 ;;
        go) echo go >&2; echo "bestmove $move" ;;
    esac
done
"""


def echo(folder, declaration):
    (folder / "echo.sh").write_text(ECHO)
    return locate(engine_spec(["sh", "echo.sh", declaration]), folder)


@pytest.mark.parametrize("time", ["20s", "60s+1s"])
@pytest.mark.parametrize("option", ["LegalMoves type check default true", "legalmoves type check"])
def test_the_legal_moves_come_between_the_position_and_go(tmp_path, option, time):
    engine = echo(tmp_path, f"option name {option}")
    record = match(engine, time=time)
    assert record.end == "rules"
    state, expected = record.stored_game().new_state(), []
    for move in record.moves:
        if state.turn is Color.BLACK:
            expected += ["position", "legal " + " ".join(state.legal_moves()), "go"]
        state.push(move)
    assert record.output["black"].splitlines() == expected

    again = script(record, Turn(Color.BLACK, 3), engine, Limits()).splitlines()
    assert [line for line in again if line.startswith("legal")] == expected[1:6:3]


@pytest.mark.parametrize("option", ["Hash type check", "LegalMoves type string"])
def test_other_engines_are_not_sent_them(tmp_path, option):
    record = match(echo(tmp_path, f"option name {option}"))
    assert set(record.output["black"].split()) == {"position", "go"}
