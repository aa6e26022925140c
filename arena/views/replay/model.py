"""A match that is ready to be shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from arena.games import Color, Game
from arena.match.record import End, Record
from arena.views.board.frames import Frame, frames_of, score_text
from arena.views.plain import one_line

NAMELESS = {Color.BLACK: "Black", Color.WHITE: "White"}
FORFEITS = {
    End.TIMEOUT: "ran out of time",
    End.ILLEGAL: "made an illegal move",
    End.CRASH: "crashed",
    End.MEMORY: "ran out of memory",
}


@dataclass(frozen=True, slots=True)
class Replay:
    game: Game
    frames: Sequence[Frame]  # frame n follows move n
    names: Mapping[Color, str] = field(default_factory=NAMELESS.copy)
    seconds: Sequence[float | None] = ()  # may be shorter than the moves
    record: Record | None = None  # None for moves that were pasted or played by hand
    debug_command: str | None = None

    @property
    def moves(self) -> list[str]:
        return [frame.move for frame in self.frames[1:]]

    @property
    def forfeited(self) -> bool:
        return self.record is not None and self.record.end is not End.RULES

    def name(self, color: Color, width: int = 100) -> str:
        return one_line(self.names[color], width)

    def title(self) -> str:
        return f"{self.name(Color.BLACK)} vs {self.name(Color.WHITE)}"

    def subtitle(self) -> str:
        if self.record is None:
            return str(self.game)
        return f"{self.game}, match {self.record.id}, round {self.record.round}"

    def time_of(self, number: int) -> str:
        """How long move `number` took, in words."""
        if self.record and 0 < number <= self.record.opening:
            return "opening"
        seconds = self.seconds[number - 1] if 0 < number <= len(self.seconds) else None
        return "" if seconds is None else duration(seconds)

    def result(self) -> str:
        last = self.frames[-1]
        if self.record and self.forfeited and (winner := self.record.winner):
            loser = self.name(winner.opponent)
            return f"{self._side(winner)} wins by forfeit: {loser} {FORFEITS[self.record.end]}"
        if last.winner:
            scores = (score_text(last.score[side]) for side in (last.winner, last.winner.opponent))
            return f"{self._side(last.winner)} wins, {' to '.join(scores)}"
        return f"Unfinished, {last.turn} to move" if last.turn else "A draw"

    def _side(self, color: Color) -> str:
        name = self.name(color)
        return name if name == NAMELESS[color] else f"{name} ({color})"


def replay_of(record: Record, debug_command: str | None = None) -> Replay:
    game = record.load_game()
    names = {color: record.bot(color) for color in Color}
    return Replay(game, frames_of(game, record.moves), names, record.seconds, record, debug_command)


def duration(seconds: float) -> str:
    if seconds >= 0.9995:
        return f"{seconds:.2f} s" if seconds < 10 else f"{seconds:,.0f} s"
    return f"{seconds * 1000:.0f} ms" if seconds >= 0.00995 else f"{seconds * 1000:.1f} ms"
