"""Points, tie-breaks and rank, and which bots can be compared at all."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from arena.stats import BY_PLACE, BY_RATING
from arena.stats.curves import normal_cdf
from arena.stats.ratings.outcomes import Fit, Flags, Floats, Ints, Tally
from arena.stats.summaries import totals

SURE = 0.975  # beyond this chance, the 95% interval of a difference leaves out 0

COLUMNS = [
    *("rank", "bot", "points", "mu", "sigma", "low", "high"),
    *("matches", "wins", "draws", "losses", "forfeits"),
    *("buchholz", "sonneborn_berger", "group", "chance_over_next", "close_to_next"),
]


class Standings(NamedTuple):
    table: pd.DataFrame
    ranked_by: tuple[str, ...]  # what decided, which may not be what the format asked for


def standings(
    sides: pd.DataFrame,
    games: Flags,
    fit: Fit,
    groups: Ints,
    byes: Iterable[tuple[int, str, float, bool]],
    ranked_by: tuple[str, ...],
    places: Mapping[str, int],
) -> Standings:
    """One row for each category of `sides["bot"]`, which `games`, `fit` and `groups` follow too.

    A row of `sides` may be the sum of many, if a column `pairings` says in how many rounds.
    `games` is from `games_played`. A bye is a round, a bot, its points, and if it was a walkover.
    `places` are the order of finish, if the format gives one for these matches.
    """
    table = totals(sides, ["bot"], every_bot=True).reset_index().astype({"bot": str})
    bye_points: dict[str, float] = defaultdict(float)
    for _, bot, points, _ in byes:
        bye_points[bot] += points
    given = np.array([bye_points[bot] for bot in table["bot"]])
    table["points"] += given
    group = _numbered(groups)
    mu = np.where(group > 0, fit.mu, np.nan)
    table = table.assign(
        mu=mu,
        sigma=np.where(group > 0, fit.sigma, np.nan),
        low=mu - fit.margin,
        high=mu + fit.margin,
        group=group,
        **_tie_breaks(sides, table["points"]),
    )
    at_stake = (table["matches"] + given).round(5)
    by_points = ranked_by not in (BY_RATING, BY_PLACE)
    if places:
        place = table["bot"].map(places)
        table = _ranked(table, place.notna().astype(int), pd.DataFrame({"place": -place}))
    elif by_points and at_stake[at_stake > 0].nunique() <= 1 and _share_games(games):
        table = _ranked(table, (at_stake > 0).astype(int), table[list(ranked_by)])
    else:
        keys = _rating_keys(table, sides) if fit.has_prior else table[list(BY_RATING)]
        table, ranked_by = _ranked(table, table["group"], keys), tuple(keys.columns)
    chance = _chance_over_next(table, fit)
    close = chance.between(1 - SURE, SURE).astype("boolean").where(table["group"] > 0)
    table = table.assign(chance_over_next=chance, close_to_next=close)
    return Standings(table[COLUMNS].reset_index(drop=True), ranked_by)


def games_played(bots: int, first: Ints, second: Ints, game: Ints) -> Flags:
    """A row for each bot and a column for each game, from the two bots and game of each match."""
    played = np.zeros((bots, game.max(initial=0) + 1), dtype=np.bool_)
    played[first, game] = played[second, game] = True
    return played


def comparable(bots: int, first: Ints, second: Ints, game: Ints) -> Flags:
    """Which of these matches may be rated together: as a rule, all.

    But no chain of them may link two bots that have no game in common. In a group where one
    would, only the matches between bots of just the same games count, which parts it.
    """
    games, ones = games_played(bots, first, second, game), np.ones_like(first)
    if _share_games(games):
        return ones > 0
    groups = Tally(bots, first, second, ones == 0, ones).groups
    sound = [group for group in np.unique(groups) if _share_games(games[groups == group])]
    kinds = np.unique(games, axis=0, return_inverse=True)[1].ravel()
    kept: Flags = np.isin(groups[first], sound) | (kinds[first] == kinds[second])
    return kept


def _share_games(games: Flags) -> bool:
    """Whether every two bots that have played have a game in common."""
    kinds = np.unique(games[games.any(axis=1)], axis=0)
    return bool((kinds @ kinds.T).all())


def opponents_points(
    points: ArrayLike, bots: ArrayLike, opponents: ArrayLike, weights: ArrayLike
) -> Floats:
    """For each bot, the weighted sum of its opponents' points. Bots count from 0.

    Buchholz weighs each pairing as 1, and Sonneborn-Berger by what the bot scored in it.
    """
    scores = np.asarray(points, np.float64)
    terms = scores[np.asarray(opponents, np.intp)] * np.asarray(weights)
    return np.bincount(np.asarray(bots, np.intp), terms, len(scores)).astype(np.float64)


def _tie_breaks(sides: pd.DataFrame, points: "pd.Series[float]") -> dict[str, np.ndarray]:
    bot, opponent = (sides[name].cat.codes.to_numpy() for name in ("bot", "opponent"))
    summed = "pairings" in sides
    pairings = sides["pairings"] if summed else ~sides.duplicated(["round", "bot", "opponent"])
    return {
        "buchholz": opponents_points(points, bot, opponent, pairings),
        "sonneborn_berger": opponents_points(points, bot, opponent, sides["points"]),
    }


def _numbered(groups: Ints) -> Ints:
    """Groups from 1, the largest first; 0 for a bot with no rated match."""
    sizes = np.bincount(groups)
    number = np.argsort(np.argsort(-sizes, kind="stable")) + 1
    return np.where(sizes > 1, number, 0)[groups]


def _rating_keys(table: pd.DataFrame, sides: pd.DataFrame) -> pd.DataFrame:
    """The rating, but a bot that won every match goes just above the best that it beat.

    A few wins cannot lift a rating far from the prior, so that bot's may well be the higher.
    """
    mu, group = table["mu"].round(5).to_numpy(), table["group"].to_numpy()
    bot, opponent = (sides[name].cat.codes.to_numpy() for name in ("bot", "opponent"))
    perfect = (table["wins"] == table["matches"]).to_numpy()
    passes = perfect[bot] & (group[bot] == group[opponent]) & (mu[bot] <= mu[opponent])
    if not passes.any():
        return pd.DataFrame({"mu": mu})
    lifted = mu.copy()
    np.maximum.at(lifted, bot[passes], mu[opponent[passes]])
    return pd.DataFrame({"mu": lifted, "head_to_head": table.index.isin(bot[passes]).astype(int)})


def _ranked(table: pd.DataFrame, pool: "pd.Series[int]", by: pd.DataFrame) -> pd.DataFrame:
    """Each pool is ranked apart, and the bots of pool 0 come last with no rank.

    Bots that are level on all that counts share a rank, and are listed by rating.
    """
    keys = -by.assign(listed=table["mu"]).round(5)
    keys.insert(0, "pool", pool.where(pool > 0))
    keys = keys.sort_values(list(keys.columns), kind="stable")
    place = keys.groupby("pool").cumcount() + 1
    rank = place.groupby([keys[name] for name in ("pool", *by.columns)]).transform("min")
    return table.assign(rank=rank.astype("Int64")).loc[keys.index]


def _chance_over_next(table: pd.DataFrame, fit: Fit) -> "pd.Series[float]":
    this, below = table.index.to_numpy()[:-1], table.index.to_numpy()[1:]
    errors = fit.covariance
    variance = errors[this, this] + errors[below, below] - 2 * errors[this, below]
    chance = pd.Series(normal_cdf((fit.mu[this] - fit.mu[below]) / np.sqrt(variance)), index=this)
    alike = (table["group"] > 0) & (table["group"] == table["group"].shift(-1))
    return chance.reindex(table.index).where(alike)
