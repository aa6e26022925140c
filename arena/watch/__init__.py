"""`arena watch`: a run as it goes, in a terminal and on a page."""
