-- Version 1. Times are milliseconds since 1970.

CREATE TABLE league (
    secret INTEGER NOT NULL,  -- from which the maps of marks follow
    teacher_token BLOB,       -- SHA-256
    address TEXT,             -- where the site last listened
    ranked_games INTEGER NOT NULL DEFAULT 0,
    fitted_games INTEGER NOT NULL DEFAULT 0,  -- how many the last fit of the ratings saw
    kept_bytes INTEGER NOT NULL DEFAULT 0     -- the sum of replays.bytes
) STRICT;

CREATE TABLE entrants (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,  -- in lower case
    role TEXT NOT NULL,                -- entrant, yardstick or house
    withdrawn INTEGER NOT NULL DEFAULT 0,
    token BLOB UNIQUE                  -- SHA-256
) STRICT;

CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    entrant INTEGER NOT NULL REFERENCES entrants,
    number INTEGER NOT NULL,
    at INTEGER NOT NULL,
    digest BLOB NOT NULL,
    status TEXT NOT NULL,              -- waiting, playing, build_failed or check_failed
    language TEXT NOT NULL DEFAULT '', -- 'built-in' for a built-in bot
    command TEXT NOT NULL DEFAULT '',
    previous INTEGER REFERENCES versions,  -- whose rating it started from
    rating REAL NOT NULL,
    deviation REAL NOT NULL,           -- 0 for a fixed rating
    games INTEGER NOT NULL DEFAULT 0,  -- ranked
    reason TEXT NOT NULL DEFAULT '',   -- why it failed
    UNIQUE (entrant, number)
) STRICT;

CREATE TABLE hand_ins (
    version INTEGER PRIMARY KEY REFERENCES versions,
    zip BLOB NOT NULL
) STRICT;

CREATE TABLE build_logs (
    version INTEGER PRIMARY KEY REFERENCES versions,
    text TEXT NOT NULL
) STRICT;

-- Each hand-in, and each return to an earlier version. The last one that works plays.
CREATE TABLE choices (
    id INTEGER PRIMARY KEY,
    entrant INTEGER NOT NULL REFERENCES entrants,
    version INTEGER NOT NULL REFERENCES versions,
    at INTEGER NOT NULL
) STRICT;
CREATE INDEX choices_by_entrant ON choices (entrant, id);

CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    key TEXT UNIQUE,  -- NULL if ranked; else mark/…, final/… or request/…
    size INTEGER NOT NULL,
    seed INTEGER NOT NULL
) STRICT;

CREATE TABLE seats (
    game INTEGER NOT NULL REFERENCES games,
    seat INTEGER NOT NULL,
    version INTEGER NOT NULL REFERENCES versions,
    entrant INTEGER NOT NULL REFERENCES entrants,
    rank INTEGER NOT NULL,
    score INTEGER NOT NULL,
    fault TEXT,  -- its kind and turn, and none of the bot's words
    PRIMARY KEY (game, seat)
) STRICT, WITHOUT ROWID;
CREATE INDEX seats_by_entrant ON seats (entrant, game);

CREATE TABLE replays (
    game INTEGER PRIMARY KEY REFERENCES games,
    bytes INTEGER NOT NULL,  -- with the game's logs
    data BLOB NOT NULL
) STRICT;

CREATE TABLE logs (
    game INTEGER NOT NULL REFERENCES games,
    seat INTEGER NOT NULL,
    text TEXT NOT NULL,
    UNIQUE (game, seat)
) STRICT;

-- The sums of all ranked meetings of two versions, a < b.
CREATE TABLE pairs (
    a INTEGER NOT NULL REFERENCES versions,
    b INTEGER NOT NULL REFERENCES versions,
    weight REAL NOT NULL,
    won REAL NOT NULL,
    PRIMARY KEY (a, b)
) STRICT, WITHOUT ROWID;

CREATE TABLE history (
    entrant INTEGER NOT NULL REFERENCES entrants,
    ranked_games INTEGER NOT NULL,
    at INTEGER NOT NULL,
    rating REAL NOT NULL,
    deviation REAL NOT NULL,
    PRIMARY KEY (entrant, ranked_games)
) STRICT, WITHOUT ROWID;

CREATE TABLE requests (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    version INTEGER NOT NULL REFERENCES versions,
    opponent INTEGER NOT NULL REFERENCES versions,
    size INTEGER NOT NULL,
    played INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX open_requests ON requests (id) WHERE NOT played;

CREATE TABLE finals (
    id INTEGER PRIMARY KEY,
    plan TEXT NOT NULL,  -- JSON: the seed, the versions and the maps
    result TEXT          -- JSON: each version's points, once all games are played
) STRICT;
