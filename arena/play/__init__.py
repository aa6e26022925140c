"""`arena play`: a person against a bot, in the terminal or the browser."""
