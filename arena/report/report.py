"""Everything that any view shows of some results."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from arena.formats.summary import Summary
from arena.report import Results, warnings
from arena.report.sources import FolderFacts, Merged, read_folders
from arena.report.warnings import remarks_on, with_remarks
from arena.stats import BY_PLACE, LADDER_ELO, summaries
from arena.stats.duel import Duel, summarize_duel
from arena.stats.ratings.outcomes import Fit, Ints, Outcomes
from arena.stats.ratings.paired import fit_ladder
from arena.stats.ratings.rater import Rater, outcomes_of
from arena.stats.standings import comparable, games_played, standings
from arena.store.frames import with_plays
from arena.store.reader import Board, Bye, open_store


@dataclass(frozen=True)
class Section:
    """The figures of one board, or of all together. Frames with a row a bot are in rank order.

    standings: rank (shared when level; NA if nothing ranks the bot), bot, points, mu, sigma, low,
        high (95% interval), matches, wins, draws, losses, forfeits, buchholz, sonneborn_berger,
        group (from 1), chance_over_next (NaN if the next row is no bot of its group),
        close_to_next (the data cannot tell the two apart). A bot with no rated match has group 0,
        and no value from mu to high or in the last two
    cross: bot, opponent, matches, wins, draws, losses, points; a row each way for two that met
    colors: bot, black_matches, black_points, black_score (0 to 1, or NaN), and so for white
    forfeits: bot, timeout, illegal, crash, memory
    time: bot, moves, seconds (in all), mean, slowest (seconds a move; NaN without moves)
    """

    board: Board | None
    played: int
    distinct: int  # matches that are no repeats
    standings: pd.DataFrame
    ranked_by: tuple[str, ...]  # what decided the ranks of these standings
    cross: pd.DataFrame
    colors: pd.DataFrame
    forfeits: pd.DataFrame
    time: pd.DataFrame
    byes: tuple[Bye, ...]  # at what they are worth on this section's boards

    @property
    def label(self) -> str:
        return self.board.label if self.board else "overall"

    @property
    def ranks_strength(self) -> bool:
        """An order of finish makes no claim that a bot is stronger than the next."""
        return self.ranked_by != BY_PLACE

    @property
    def rated(self) -> list[str]:
        return list(self.standings["bot"][self.standings["group"] > 0])

    @property
    def groups(self) -> int:
        """The number of groups whose ratings do not compare; 1 as a rule."""
        return int(self.standings["group"].to_numpy().max(initial=0))


@dataclass(frozen=True)
class Report:
    """Of merged folders, `settings` and `versions` are the first one's; `sources` has them all.

    matches: the columns of the `matches` table, in schedule order, and game, size, folder (as
        text; ids are unique only within one) and continuation and repeat (store/repeats.py has
        both) and mirror (a repeat only because two names are one program). board
        (its label), black, white (names), winner ("black", "white" or NaN), end, first_move, game
        and folder are categorical
    history: matches (rated so far), bot, mu, low, high; the overall ratings at checkpoints
    rounds: round, first, second, first_points, second_points; a row a pairing, if the format
        goes by rounds
    """

    title: str
    sources: tuple[FolderFacts, ...]
    summary: Summary
    method: str
    played: int  # like the summary's counts, on every board, selected or not
    matches: pd.DataFrame
    overall: Section
    boards: tuple[Section, ...]  # those with a match
    rate_history: Callable[[], pd.DataFrame]
    byes: tuple[Bye, ...]
    rounds: pd.DataFrame
    duel: Duel | None  # if there are two bots and they have played
    unrated: int  # forfeits that `rating: {forfeits: false}` leaves out
    remarks: Mapping[str, str]  # by bot, for its row of any standings
    warnings: tuple[str, ...]  # skipped bots are among them

    @cached_property
    def history(self) -> pd.DataFrame:
        """Worked out only if it is shown, since it takes a fit for each checkpoint."""
        return self.rate_history()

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

    @cached_property
    def rated_by_board(self) -> list[str]:
        """The bots that have a rating on some board but none overall, as their games differ."""
        only = {bot for section in self.boards for bot in section.rated} - {*self.overall.rated}
        return [bot for bot in self.overall.standings["bot"] if bot in only]

    @property
    def unit(self) -> str:
        """What to call a rating."""
        return "Elo" if self.method in ("elo", LADDER_ELO) else "TrueSkill"


def build_report(
    folders: Sequence[Path],
    method: str | None = None,
    game: str | None = None,
    size: int | None = None,
    *,
    copy_of: Path | None = None,
) -> Report:
    """Rate the matches of all `folders` together, or just those of one game or size.

    If the folder is a copy, `copy_of` is the original, which the format's advice should name.
    """
    merged = read_folders(folders, game, size, copy_of)
    sources, boards, matches = merged.sources, merged.boards, merged.matches
    filtered = game is not None or size is not None
    if filtered:
        matches = _without_idle_bots(matches)
    rules = _Rules.of(merged, method)
    overall = rules.section(matches, boards)
    sections = _board_sections(rules, matches, boards, overall)
    rated = rules.rated(matches)
    bots = list(matches["black"].cat.categories)
    summary = rules.summary.without_findings() if filtered else rules.summary
    title, remarks = _title(sources), remarks_on(sources)
    return Report(
        title=f"{title} ({', '.join(board.label for board in boards)})" if filtered else title,
        sources=tuple(sources),
        summary=summary,
        method=rules.rater.method,
        played=sum(source.played for source in sources),
        matches=matches,
        overall=overall,
        boards=sections,
        rate_history=lambda: rules.history(matches),
        byes=overall.byes,
        rounds=summaries.pairing_scores(matches if summary.by_round else matches[:0]),
        duel=summarize_duel(rated) if len(bots) == 2 and len(rated) else None,
        unrated=len(matches) - len(rated),
        remarks=remarks,
        warnings=(
            # Where the standings are not shown first, there is no row to carry a remark.
            *(f"{bot}: {said}" for bot, said in remarks.items() if not summary.standings_lead),
            *warnings.about_sources(sources),
            *warnings.about_names(bots),
            *(warnings.about_repeats(matches) if summary.rates_bots else ()),
            *(warnings.about_mirrors(matches, sources) if summary.rates_bots else ()),
            *summary.warnings,
            *warnings.about_forfeits(len(matches) - len(rated)),
            *warnings.about_idlers(overall.standings, overall.time),
        ),
    )


def read_results(folder: Path) -> Results:
    """The matches and the default standings, without the cost of a whole report."""
    merged = read_folders([folder])
    section = _Rules.of(merged).section(merged.matches, merged.boards)
    # Categories save memory, but surprise whoever groups or compares by them.
    texts = merged.matches.select_dtypes("category").columns
    matches = merged.matches.astype(dict.fromkeys(texts, object)).infer_objects()
    matches = matches.drop(columns=["folder", "digest", "continuation", "mirror"])
    black_won, decided = matches["winner"] == "black", matches["winner"].notna()
    matches["winner_bot"] = matches["black"].where(black_won, matches["white"]).where(decided)
    matches["loser_bot"] = matches["white"].where(black_won, matches["black"]).where(decided)
    table = with_remarks(section.standings, remarks_on(merged.sources))
    with open_store(merged.sources[0].folder) as store:
        return Results(store.folder, with_plays(store, matches), table)


def standings_among(folder: Path, bots: Sequence[str]) -> pd.DataFrame:
    """As a report would have them, if only the matches between these bots had been played."""
    merged = read_folders([folder])
    matches = merged.matches
    matches = matches[matches["black"].isin(bots) & matches["white"].isin(bots)]
    matches = matches.assign(**{s: matches[s].cat.set_categories(bots) for s in ("black", "white")})
    return _Rules.of(merged).section(matches, merged.boards).standings


@dataclass(frozen=True)
class _Rules:
    """How these results are scored, rated and ranked."""

    summary: Summary
    rater: Rater
    rates_forfeits: bool
    byes: tuple[Bye, ...]
    all_boards: int

    @classmethod
    def of(cls, merged: Merged, method: str | None = None) -> "_Rules":
        first, summaries = merged.sources[0], merged.summaries
        rating = dict(first.settings.get("rating") or {})
        forfeits = rating.pop("forfeits", True)
        if len(summaries) == 1:
            rater = Rater(method or summaries[0].method, rating)
            return cls(summaries[0], rater, forfeits, tuple(first.byes), len(first.boards))
        scheduled = sum(summary.scheduled for summary in summaries)
        summary = Summary(format="merged", title="Merged", scheduled=scheduled, planned=scheduled)
        return cls(summary, Rater(method or summary.method, rating), forfeits, (), 0)

    def rated(self, matches: pd.DataFrame) -> pd.DataFrame:
        """Mirrors count, since without them one name would have had only Black's matches."""
        matches = matches.assign(repeat=matches["repeat"] & ~matches["mirror"])
        return matches if self.rates_forfeits else matches[~matches["end"].isin(summaries.CAUSES)]

    def section(self, matches: pd.DataFrame, boards: Sequence[Board]) -> Section:
        outcomes, sides = self._outcomes(matches), summaries.sides_of(matches)
        fit, groups = next(self._fits(matches, outcomes, [len(outcomes)])), outcomes.tally().groups
        byes = self._byes_on(len(boards))
        games = games_played(*_who_played_what(matches))
        places = self.summary.places if len(boards) == self.all_boards else {}
        table, ranked_by = standings(
            sides, games, fit, groups, byes, self.summary.ranked_by, places
        )

        def in_rank_order(by_bot: pd.DataFrame) -> pd.DataFrame:
            return by_bot.set_axis(by_bot.index.astype(str)).loc[table["bot"]].reset_index()

        return Section(
            board=None,
            played=len(matches),
            distinct=int((~matches["repeat"]).sum()),
            standings=table,
            ranked_by=ranked_by,
            cross=summaries.cross_table(sides),
            colors=in_rank_order(summaries.color_scores(sides)),
            forfeits=in_rank_order(summaries.forfeits_by_cause(sides)),
            time=in_rank_order(summaries.time_use(sides)),
            byes=byes,
        )

    def history(self, matches: pd.DataFrame) -> pd.DataFrame:
        outcomes, bots = self._outcomes(matches), list(matches["black"].cat.categories)
        return self.rater.history(outcomes, bots, partial(self._fits, matches))

    def _outcomes(self, matches: pd.DataFrame) -> Outcomes:
        return outcomes_of(_comparable(self.rated(matches)))

    def _fits(
        self, matches: pd.DataFrame, outcomes: Outcomes, stops: Sequence[int]
    ) -> Iterator[Fit]:
        """A ladder rates every match, and by pairs, of which `outcomes` know nothing."""
        if self.rater.method == LADDER_ELO:
            return (fit_ladder(matches[:stop]) for stop in stops)
        return self.rater.fits(outcomes, stops)

    def _byes_on(self, boards: int) -> tuple[Bye, ...]:
        """A bye stands for a pairing on every board, so each board has its share."""
        whole = max(self.all_boards, 1)
        return tuple(Bye(b.round, b.bot, b.points * boards / whole, b.walkover) for b in self.byes)


def _who_played_what(matches: pd.DataFrame) -> tuple[int, Ints, Ints, Ints]:
    black, white, game = (
        np.asarray(matches[key].cat.codes, np.int64) for key in ("black", "white", "game")
    )
    return len(matches["black"].cat.categories), black, white, game


def _comparable(matches: pd.DataFrame) -> pd.DataFrame:
    kept = comparable(*_who_played_what(matches))
    return matches if kept.all() else matches[kept]


def _title(sources: Sequence[FolderFacts]) -> str:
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
