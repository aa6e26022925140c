"""`arena balance`: a study of whether a game is fair, and whether skill counts in it."""
