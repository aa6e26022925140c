"""The referee: a job in, a record out. Knows nothing of tournaments."""
