"""Standings, ratings and SPRT: pure functions of records."""

METHODS = ("trueskill", "online", "elo")
