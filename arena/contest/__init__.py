"""A contest that runs for weeks: entrants upload bots, and each version plays for its rating."""
