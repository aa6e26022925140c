"""Reports and lists of matches as text, for a terminal or as Markdown."""
