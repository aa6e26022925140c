"""Tournament files, formats, openings, the run loop, and where matches are played."""
