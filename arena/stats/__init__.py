"""Standings, ratings and SPRT: pure functions of records."""
