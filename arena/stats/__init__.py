"""Standings, ratings and SPRT: pure functions of frames."""

METHODS = ("trueskill", "online", "elo")
LADDER_ELO = "ladder-elo"  # a ladder's method, which cannot be asked of other results
BY_RATING = ("mu",)  # what decides rank, unless a format has points that compare
BY_PLACE = ("place",)  # the format gives the order of finish itself
