"""Bots: their API, how they are found, and the processes that they run in."""
