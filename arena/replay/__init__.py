"""One match, shown as text, as pictures or as a page."""
