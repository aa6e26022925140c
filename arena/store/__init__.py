"""Results on disk: the SQLite store, and records in and out."""
