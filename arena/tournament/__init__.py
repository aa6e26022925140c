"""A run: checking the bots, resuming, and the loop that plays the matches."""
