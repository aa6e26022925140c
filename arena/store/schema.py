"""The tables of matches.db. A change to them needs a new FORMAT and a migration."""

FORMAT = 3  # PRAGMA user_version
APPLICATION_ID = 0x4152454E  # "AREN"

# Format 1. A new store is made so, and then migrated like a released one.
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);  -- values are JSON

CREATE TABLE boards (
    id INTEGER PRIMARY KEY,
    label TEXT NOT NULL UNIQUE,
    game TEXT NOT NULL,
    size INTEGER NOT NULL,
    options TEXT NOT NULL
);

CREATE TABLE bots (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);

-- The schedule. Pair n is matches 2n - 1, where `first` is Black, and 2n. It is the `nth` pair
-- of these two bots on this board, from 0.
CREATE TABLE pairs (
    id INTEGER PRIMARY KEY,
    round INTEGER NOT NULL,
    board INTEGER NOT NULL REFERENCES boards,
    first INTEGER NOT NULL REFERENCES bots,
    second INTEGER NOT NULL REFERENCES bots,
    nth INTEGER NOT NULL
);

CREATE TABLE byes (
    round INTEGER PRIMARY KEY,
    bot INTEGER NOT NULL REFERENCES bots,
    points REAL NOT NULL
);

-- What statistics need, kept narrow so that a million rows read quickly.
CREATE TABLE matches (
    id INTEGER PRIMARY KEY,
    pair INTEGER,
    round INTEGER NOT NULL,
    board INTEGER NOT NULL REFERENCES boards,
    black INTEGER NOT NULL REFERENCES bots,
    white INTEGER NOT NULL REFERENCES bots,
    winner TEXT,
    "end" TEXT NOT NULL,
    opening INTEGER NOT NULL,
    length INTEGER NOT NULL,
    first_move TEXT,
    swapped INTEGER NOT NULL,
    margin REAL,
    digest INTEGER NOT NULL,
    black_moves INTEGER NOT NULL,
    black_seconds REAL NOT NULL,
    black_slowest REAL NOT NULL,
    white_moves INTEGER NOT NULL,
    white_seconds REAL NOT NULL,
    white_slowest REAL NOT NULL
);

-- The rest of each record, as a JSON object.
CREATE TABLE plays (id INTEGER PRIMARY KEY REFERENCES matches, play TEXT NOT NULL);

-- Each fingerprint under which a bot has played.
CREATE TABLE fingerprints (
    bot INTEGER NOT NULL REFERENCES bots,
    fingerprint TEXT NOT NULL,
    PRIMARY KEY (bot, fingerprint)
) WITHOUT ROWID;
"""

# Later formats only add tables, so an older store reads as one in which those are empty.
_ADDED = {
    2: [
        # Its opening's place in the list, and as JSON the parameters that a format gave each bot.
        "pair_details (pair INTEGER PRIMARY KEY, opening INTEGER, params TEXT)",
        # Scheduled matches of withdrawn bots, and the bot that gets the point, if one does.
        # A `walkover` of 0 marks a void match: one paired from a result that was later redone.
        "cancelled (id INTEGER PRIMARY KEY, walkover INTEGER)",
        # What the bots said of their moves, as zlib-compressed JSON, for the matches that have any.
        "notes (id INTEGER PRIMARY KEY, notes BLOB NOT NULL)",
        # The records that `arena redo` took out, each as the JSON of its row and then its notes.
        "set_aside (id INTEGER NOT NULL, record TEXT NOT NULL)",
    ],
    3: [
        # As JSON, what each bot is made of in its present version, which the settings name.
        "makeups (bot TEXT PRIMARY KEY, makeup TEXT NOT NULL)",
        # For the matches that have an opening; see repeats.py.
        "continuations (id INTEGER PRIMARY KEY, continuation INTEGER NOT NULL)",
    ],
}


def added_since(version: int) -> list[str]:
    """The definitions of the tables that a store of this format lacks."""
    return [table for format_, tables in _ADDED.items() if format_ > version for table in tables]


def migration(version: int) -> str:
    return "".join(f"CREATE TABLE {table};" for table in added_since(version))
