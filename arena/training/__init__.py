"""Learning any game by self-play, into a bot that plays it."""
