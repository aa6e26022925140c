"""report.html: a whole tournament in one file."""
