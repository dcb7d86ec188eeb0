CREATE TABLE runs (
    id       INTEGER PRIMARY KEY,
    started  TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    saltern  TEXT NOT NULL,    -- the version that began it
    settings TEXT NOT NULL,    -- JSON
    seed     INTEGER NOT NULL,
    finished INTEGER NOT NULL DEFAULT FALSE
);

-- A row for each version of each bot.
CREATE TABLE bots (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL,
    command    TEXT NOT NULL,  -- a shell command, or a built-in name
    parameters TEXT,           -- JSON, for a built-in bot
    files      TEXT NOT NULL,  -- JSON: the hash of each file, and a built-in bot's revision
    hash       TEXT NOT NULL,  -- of the three above
    outputs    TEXT NOT NULL DEFAULT '[]',  -- JSON: the files that it writes, with # for a number
    UNIQUE (name, hash)
);

CREATE TABLE entries (
    run   INTEGER NOT NULL REFERENCES runs,
    entry INTEGER NOT NULL,    -- the place in the run's list of bots, from 0
    bot   INTEGER NOT NULL REFERENCES bots,
    PRIMARY KEY (run, entry)
) WITHOUT ROWID;

CREATE TABLE games (
    run         INTEGER NOT NULL REFERENCES runs,
    game        INTEGER NOT NULL,  -- from 1
    observation INTEGER NOT NULL,  -- the same for the games on one map
    seed        INTEGER NOT NULL,
    size        INTEGER NOT NULL,
    players     INTEGER NOT NULL,
    map_halite  INTEGER NOT NULL,
    replay      TEXT,              -- a path, from the database's folder
    PRIMARY KEY (run, game)
) WITHOUT ROWID;

CREATE TABLE seats (
    run           INTEGER NOT NULL,
    game          INTEGER NOT NULL,
    seat          INTEGER NOT NULL,
    entry         INTEGER NOT NULL,
    bot           INTEGER NOT NULL REFERENCES bots,
    rank          INTEGER NOT NULL,  -- in this game, so 1 when it played alone
    score         INTEGER NOT NULL,
    ledger        TEXT NOT NULL,   -- JSON
    turns         INTEGER NOT NULL,
    total_ms      REAL NOT NULL,
    worst_ms      REAL NOT NULL,
    fault         TEXT,            -- crashed, timed_out, garbled, illegal or over_limit
    fault_turn    INTEGER,
    fault_message TEXT,
    eliminated    INTEGER,         -- the turn on which it had no ship and could buy none
    PRIMARY KEY (run, game, seat),
    FOREIGN KEY (run, game) REFERENCES games
) WITHOUT ROWID;

-- Tunings and studies.
CREATE TABLE tunings (
    id       INTEGER PRIMARY KEY,
    started  TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    settings TEXT NOT NULL,    -- JSON
    bots     TEXT NOT NULL,    -- JSON: the ids of the tuned bot and its opponents
    seed     INTEGER NOT NULL
);

-- The games of a tuning, by the hash of their bots and map.
CREATE TABLE trials (
    tuning     INTEGER NOT NULL REFERENCES tunings,
    job        BLOB NOT NULL,
    map_halite INTEGER NOT NULL,
    seats      TEXT NOT NULL,  -- JSON: the rank, score, failure and deposits of each seat
    PRIMARY KEY (tuning, job)
) WITHOUT ROWID;

-- What the bots answered in the worst losses and first terminations of games with a shell command.
CREATE TABLE transcripts (
    run      INTEGER NOT NULL,
    game     INTEGER NOT NULL,
    commands BLOB NOT NULL,  -- text in zstd: a line of JSON, then a line for each turn and seat
    PRIMARY KEY (run, game)
);
