"""`arena ladder`: the versions of a bot, frozen and rated against each other."""
