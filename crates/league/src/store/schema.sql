-- Version 2. Times are milliseconds since 1970. An upgrade runs this too, and keeps the tables that
-- have not changed.

CREATE TABLE league (
    practice_seed INTEGER NOT NULL,  -- gives the maps of `beat` rules until the deadline
    hidden_seed INTEGER,             -- gives the maps that count, and is drawn after the deadline
    teacher_token BLOB,              -- SHA-256
    address TEXT,                    -- where the site last listened
    zone TEXT,                       -- of deadlines that name none
    deadline_text TEXT NOT NULL DEFAULT '',
    deadline INTEGER,                -- what that text meant when it was first read
    upgraded_rules INTEGER,          -- the rules at an upgrade, until the next ranked game
    upgraded_at INTEGER,
    ranked_games INTEGER NOT NULL DEFAULT 0,
    fitted_games INTEGER NOT NULL DEFAULT 0,  -- how many the last fit of the ratings saw
    kept_bytes INTEGER NOT NULL DEFAULT 0     -- the sum of replays.bytes
) STRICT;

CREATE TABLE entrants (
    id INTEGER PRIMARY KEY,
    role TEXT NOT NULL,                    -- entrant, yardstick or house
    name TEXT NOT NULL,                    -- the real name, which others may share
    alias TEXT NOT NULL,
    alias_by_student INTEGER NOT NULL DEFAULT 0,
    student_id TEXT NOT NULL DEFAULT '',   -- the id that exports show
    number TEXT NOT NULL DEFAULT '',       -- this and the next three are from the class list
    username TEXT NOT NULL DEFAULT '',
    email TEXT NOT NULL DEFAULT '',
    section TEXT NOT NULL DEFAULT '',
    withdrawn INTEGER NOT NULL DEFAULT 0,
    extension INTEGER,
    token BLOB UNIQUE,                     -- SHA-256
    revoked INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The ids by which course sites name students in their downloads.
CREATE TABLE site_ids (
    site TEXT NOT NULL,
    id TEXT NOT NULL,
    entrant INTEGER NOT NULL REFERENCES entrants,
    UNIQUE (site, id)
) STRICT;

CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    entrant INTEGER NOT NULL REFERENCES entrants,
    number INTEGER NOT NULL,
    at INTEGER NOT NULL,
    digest BLOB NOT NULL,
    status TEXT NOT NULL,                  -- waiting, playing, build_failed or check_failed
    reason TEXT NOT NULL DEFAULT '',       -- why it failed
    build_rules TEXT,                      -- a hash of the settings under which it was built
    league_error TEXT NOT NULL DEFAULT '', -- why this machine could not build it
    language TEXT NOT NULL DEFAULT '',     -- 'built-in' for a built-in bot
    source TEXT NOT NULL DEFAULT '',       -- the path of the main file that was used
    is_picked INTEGER NOT NULL DEFAULT 0,  -- the teacher chose that file
    notes TEXT NOT NULL DEFAULT '',        -- of its build, a line each
    command TEXT NOT NULL DEFAULT '',      -- of a built-in bot
    build TEXT,                            -- JSON: what finds its archive in builds/
    previous INTEGER REFERENCES versions,  -- whose rating it started from
    rating REAL NOT NULL,
    deviation REAL NOT NULL,               -- 0 for a fixed rating
    games INTEGER NOT NULL DEFAULT 0,      -- ranked
    played INTEGER NOT NULL DEFAULT 0,     -- this and the next two leave out games on hidden maps
    faults INTEGER NOT NULL DEFAULT 0,
    last_fault TEXT NOT NULL DEFAULT '',
    UNIQUE (entrant, number)
) STRICT;
CREATE INDEX waiting_versions ON versions (id) WHERE status = 'waiting';

CREATE TABLE IF NOT EXISTS hand_ins (
    version INTEGER PRIMARY KEY REFERENCES versions,
    zip BLOB NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS build_logs (
    version INTEGER PRIMARY KEY REFERENCES versions,
    text TEXT NOT NULL
) STRICT;

-- Each hand-in, and each return to an earlier version. The last one that works plays.
CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    entrant INTEGER NOT NULL REFERENCES entrants,
    version INTEGER NOT NULL REFERENCES versions,
    origin TEXT NOT NULL,        -- teacher, download, upload or revert
    received INTEGER NOT NULL,
    position INTEGER NOT NULL,   -- the time by which records are ordered
    site_time TEXT,              -- as the course site gave it, with or without an offset
    site_number INTEGER,         -- the course site's number of the attempt, which grows with time
    site_late INTEGER NOT NULL DEFAULT 0,
    granted INTEGER NOT NULL     -- the teacher said that it is on time
) STRICT;
CREATE INDEX records_by_entrant ON records (entrant, position, id);

CREATE TABLE rules (
    id INTEGER PRIMARY KEY,
    turns INTEGER NOT NULL,  -- 0 for the usual length
    turn_ms INTEGER NOT NULL,
    memory_mib INTEGER NOT NULL,
    processes INTEGER NOT NULL,
    disk_mib INTEGER NOT NULL,
    UNIQUE (turns, turn_ms, memory_mib, processes, disk_mib)
) STRICT;

CREATE TABLE games (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    purpose TEXT NOT NULL,   -- ranked, requested, solo, practice, mark or final
    event INTEGER NOT NULL,  -- the id of its final or its request, or 0
    lineup TEXT NOT NULL,    -- the versions by seat, as JSON
    size INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    rules INTEGER NOT NULL REFERENCES rules
) STRICT;
CREATE UNIQUE INDEX games_by_inputs ON games (purpose, event, lineup, size, seed, rules)
    WHERE purpose != 'ranked';
CREATE INDEX public_games ON games (id) WHERE purpose IN ('ranked', 'requested');

CREATE TABLE IF NOT EXISTS seats (
    game INTEGER NOT NULL REFERENCES games,
    seat INTEGER NOT NULL,
    version INTEGER NOT NULL REFERENCES versions,
    entrant INTEGER NOT NULL REFERENCES entrants,
    rank INTEGER NOT NULL,
    score INTEGER NOT NULL,
    fault TEXT,  -- its kind and turn, and none of the bot's words
    PRIMARY KEY (game, seat)
) STRICT, WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS seats_by_entrant ON seats (entrant, game);

CREATE TABLE IF NOT EXISTS replays (
    game INTEGER PRIMARY KEY REFERENCES games,
    bytes INTEGER NOT NULL,  -- with the game's logs
    data BLOB NOT NULL
) STRICT;

CREATE TABLE IF NOT EXISTS logs (
    game INTEGER NOT NULL REFERENCES games,
    seat INTEGER NOT NULL,
    text TEXT NOT NULL,
    error TEXT,  -- why the bot was terminated, with its last stderr
    UNIQUE (game, seat)
) STRICT;

-- The sums of all ranked meetings of two versions, a < b.
CREATE TABLE pairs (
    rules INTEGER NOT NULL REFERENCES rules,
    a INTEGER NOT NULL REFERENCES versions,
    b INTEGER NOT NULL REFERENCES versions,
    weight REAL NOT NULL,
    won REAL NOT NULL,
    PRIMARY KEY (rules, a, b)
) STRICT, WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS history (
    entrant INTEGER NOT NULL REFERENCES entrants,
    ranked_games INTEGER NOT NULL,
    at INTEGER NOT NULL,
    rating REAL NOT NULL,
    deviation REAL NOT NULL,
    PRIMARY KEY (entrant, ranked_games)
) STRICT, WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS requests (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    version INTEGER NOT NULL REFERENCES versions,
    opponent INTEGER NOT NULL REFERENCES versions,
    size INTEGER NOT NULL,
    played INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX IF NOT EXISTS open_requests ON requests (id) WHERE NOT played;

-- The last row is the final. Its result is stored once all of its games are.
CREATE TABLE finals (
    id INTEGER PRIMARY KEY,
    seed TEXT NOT NULL,  -- in decimal, since it has 64 bits without a sign
    inputs TEXT,         -- JSON: the settings, maps and versions of the result
    points BLOB          -- what each version won from each, in eighths, as little-endian u16
) STRICT;
