"""Terminal tables, plots, board pictures and pages."""
