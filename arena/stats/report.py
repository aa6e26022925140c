"""Everything that any view shows of some results."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from arena.stats import cautions, summaries
from arena.stats.duel import Duel, summarize_duel
from arena.stats.ratings import Rater, outcomes_of
from arena.stats.sources import Source, read_folders
from arena.stats.standings import BY_RATING, RANKED_BY, standings
from arena.store.reader import Board, Bye


@dataclass(frozen=True)
class Section:
    """The figures of one board, or of all together. Frames with a row a bot are in rank order.

    standings: rank (shared when level), bot, points, mu, sigma, low, high (95% interval), matches,
        wins, draws, losses, forfeits, buchholz, sonneborn_berger, group (from 1; 0 if the bot
        has not played), chance_over_next (NaN if the next row is no bot of its group),
        close_to_next (the data cannot tell the two apart)
    cross: bot, opponent, matches, wins, draws, losses, points; a row each way for two that met
    colors: bot, black_matches, black_points, black_score (0 to 1, or NaN), and so for white
    forfeits: bot, timeout, illegal, crash, memory
    time: bot, moves, seconds (in all), mean, slowest (seconds a move; NaN without moves)
    """

    board: Board | None
    played: int
    distinct: int  # matches that are no repeats
    standings: pd.DataFrame
    cross: pd.DataFrame
    colors: pd.DataFrame
    forfeits: pd.DataFrame
    time: pd.DataFrame

    @property
    def label(self) -> str:
        return self.board.label if self.board else "overall"

    @property
    def groups(self) -> int:
        """The number of groups of bots that never met; 1 as a rule."""
        return int(self.standings["group"].to_numpy().max(initial=0))


@dataclass(frozen=True)
class Report:
    """Of merged folders, `settings` and `versions` are the first one's; `sources` has them all.

    matches: the columns of the `matches` table, in schedule order, and game, size, folder (as
        text; ids are unique only within one) and repeat (the same board, bots, colours and moves
        as an earlier match). board (its label), black, white (names), winner
        ("black", "white" or NaN), end, first_move, game and folder are categorical
    history: matches (played so far), bot, mu, low, high; the overall ratings at checkpoints
    rounds: round, first, second, first_points, second_points; a row a pairing, of a Swiss only
    """

    title: str
    sources: tuple[Source, ...]
    format: str  # round-robin, swiss, gauntlet, import or merged
    method: str
    ranked_by: tuple[str, ...]  # columns of the standings
    played: int  # this and `scheduled` count every board, selected or not
    scheduled: int
    matches: pd.DataFrame
    overall: Section
    boards: tuple[Section, ...]  # those with a match
    history: pd.DataFrame
    byes: tuple[Bye, ...]
    rounds: pd.DataFrame
    duel: Duel | None  # if there are two bots and they have played
    warnings: tuple[str, ...]  # skipped bots are among them

    @property
    def folders(self) -> tuple[Path, ...]:
        return tuple(source.folder for source in self.sources)

    @property
    def settings(self) -> dict[str, Any]:
        return self.sources[0].settings

    @property
    def versions(self) -> dict[str, str] | None:
        return self.sources[0].versions

    @property
    def skipped(self) -> dict[str, str]:
        """The bots that could not start, and why."""
        return {name: why for source in self.sources for name, why in source.skipped.items()}

    @property
    def unit(self) -> str:
        """What to call a rating."""
        return "Elo" if self.method == "elo" else "TrueSkill"


def build_report(
    folders: Sequence[Path],
    method: str = "trueskill",
    game: str | None = None,
    size: int | None = None,
) -> Report:
    """Rate the matches of all `folders` together, or just those of one game or size."""
    sources, boards, matches = read_folders(folders, game, size)
    filtered = game is not None or size is not None
    if filtered:
        matches = _without_idle_bots(matches)
    rules = _Rules.of(sources, method)
    overall = rules.section(matches, boards)
    bots = list(matches["black"].cat.categories)
    sprt = sources[0].sprt if len(sources) == 1 and not filtered else None
    title = _title(sources)
    return Report(
        title=f"{title} ({', '.join(board.label for board in boards)})" if filtered else title,
        sources=tuple(sources),
        format=rules.format,
        method=method,
        ranked_by=rules.ranked_by,
        played=sum(source.played for source in sources),
        scheduled=sum(source.scheduled for source in sources),
        matches=matches,
        overall=overall,
        boards=_board_sections(rules, matches, boards, overall),
        history=rules.rater.history(outcomes_of(matches), bots),
        byes=rules.byes,
        rounds=summaries.swiss_rounds(matches if rules.format == "swiss" else matches[:0]),
        duel=summarize_duel(matches, sprt) if len(bots) == 2 and len(matches) else None,
        warnings=(
            *cautions.about_sources(sources),
            *cautions.about_names(bots),
            *cautions.about_repeats(matches, sprt is not None),
            *cautions.about_idlers(overall.standings, overall.time),
            *cautions.about_groups(overall.standings),
        ),
    )


def overall_standings(folder: Path) -> tuple[Path, pd.DataFrame, pd.DataFrame]:
    """The folder, its matches and its default standings, without the cost of a whole report."""
    sources, boards, matches = read_folders([folder])
    section = _Rules.of(sources, "trueskill").section(matches, boards)
    return sources[0].folder, matches, section.standings


@dataclass(frozen=True)
class _Rules:
    """How these results are scored, rated and ranked."""

    format: str
    rater: Rater
    byes: tuple[Bye, ...]
    all_boards: int

    @classmethod
    def of(cls, sources: Sequence[Source], method: str) -> "_Rules":
        first = sources[0]
        rater = Rater(method, first.settings.get("rating") or {})
        if len(sources) > 1:
            return cls("merged", rater, (), 0)
        return cls(first.settings["format"], rater, tuple(first.byes), len(first.boards))

    @property
    def ranked_by(self) -> tuple[str, ...]:
        return RANKED_BY.get(self.format, BY_RATING)

    def section(self, matches: pd.DataFrame, boards: Sequence[Board]) -> Section:
        outcomes, sides = outcomes_of(matches), summaries.sides_of(matches)
        fit, groups = self.rater.fit(outcomes), outcomes.tally().groups
        table = standings(sides, fit, groups, self._bye_points(len(boards)), self.ranked_by)

        def in_rank_order(by_bot: pd.DataFrame) -> pd.DataFrame:
            return by_bot.set_axis(by_bot.index.astype(str)).loc[table["bot"]].reset_index()

        return Section(
            board=None,
            played=len(matches),
            distinct=int((~matches["repeat"]).sum()),
            standings=table,
            cross=summaries.cross_table(sides),
            colors=in_rank_order(summaries.color_scores(sides)),
            forfeits=in_rank_order(summaries.forfeits_by_cause(sides)),
            time=in_rank_order(summaries.time_use(sides)),
        )

    def _bye_points(self, boards: int) -> Mapping[str, float]:
        """A bye stands for a pairing on every board, so each board has its share."""
        points: dict[str, float] = defaultdict(float)
        for bye in self.byes:
            points[bye.bot] += bye.points * boards / max(self.all_boards, 1)
        return points


def _title(sources: Sequence[Source]) -> str:
    names = [str(source.settings["name"]) for source in sources]
    alike = len(set(names)) < len(names)  # as those of duels are
    return " + ".join([str(source.folder) for source in sources] if alike else names)


def _board_sections(
    rules: _Rules, matches: pd.DataFrame, boards: Sequence[Board], overall: Section
) -> tuple[Section, ...]:
    if len(boards) == 1 and overall.played:
        return (replace(overall, board=boards[0]),)
    parts = ((board, matches[matches["board"] == board.label]) for board in boards)
    return tuple(
        replace(rules.section(_without_idle_bots(part), [board]), board=board)
        for board, part in parts
        if len(part)
    )


def _without_idle_bots(matches: pd.DataFrame) -> pd.DataFrame:
    active = {*matches["black"].unique(), *matches["white"].unique()}
    bots = [bot for bot in matches["black"].cat.categories if bot in active]
    return matches.assign(**{s: matches[s].cat.set_categories(bots) for s in ("black", "white")})
