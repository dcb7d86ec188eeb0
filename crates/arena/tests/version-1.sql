-- A dump of `saltern arena idle random --games 2 --seed 1 --sizes 8 --turns 30`. Never change it.
PRAGMA foreign_keys = OFF;
PRAGMA application_id = 1398893684;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE bots (
    id         INTEGER PRIMARY KEY,
    name       TEXT NOT NULL,
    command    TEXT NOT NULL,  -- a shell command, or a built-in name
    parameters TEXT,           -- JSON, for a built-in bot
    files      TEXT NOT NULL,  -- JSON: the hash of each file
    hash       TEXT NOT NULL,  -- of the three above
    UNIQUE (name, hash)
);
INSERT INTO "bots" VALUES(1,'idle','idle','{}','{"Saltern''s built-in code":"ecf6fd070b4cd808"}','857cbfd8cfd3fac8ccdd60365d9e916f5cccbb19e22f707e187eab92f62c160c');
INSERT INTO "bots" VALUES(2,'random','random','{"poor_cell":100.0,"salt":0.0,"spawn_until":0.5}','{"Saltern''s built-in code":"ecf6fd070b4cd808"}','455414187df2b57a65a10447e194e3750eb9511423521eee71abca57dbcc500c');
CREATE TABLE entries (
    run   INTEGER NOT NULL REFERENCES runs,
    entry INTEGER NOT NULL,    -- the place in the run's list of bots, from 0
    bot   INTEGER NOT NULL REFERENCES bots,
    PRIMARY KEY (run, entry)
) WITHOUT ROWID;
INSERT INTO "entries" VALUES(1,0,1);
INSERT INTO "entries" VALUES(1,1,2);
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
INSERT INTO "games" VALUES(1,1,1,1,8,2,15966,NULL);
INSERT INTO "games" VALUES(1,2,1,1,8,2,15966,NULL);
CREATE TABLE runs (
    id       INTEGER PRIMARY KEY,
    started  TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    saltern  TEXT NOT NULL,    -- the version that began it
    settings TEXT NOT NULL,    -- JSON
    seed     INTEGER NOT NULL,
    finished INTEGER NOT NULL DEFAULT FALSE
);
INSERT INTO "runs" VALUES(1,'2026-12-25 14:18:39','0.1.0','{"names":["idle","random"],"pairing":"round_robin","format":{"players":[2],"sizes":[8],"fill":"even","rules":{"constants":{"CAPTURE_ENABLED":false,"CAPTURE_RADIUS":3,"DEFAULT_MAP_HEIGHT":48,"DEFAULT_MAP_WIDTH":48,"DROPOFF_COST":4000,"DROPOFF_PENALTY_RATIO":4,"EXTRACT_RATIO":4,"FACTOR_EXP_1":2.0,"FACTOR_EXP_2":2.0,"INITIAL_ENERGY":5000,"INSPIRATION_ENABLED":true,"INSPIRATION_RADIUS":4,"INSPIRATION_SHIP_COUNT":2,"INSPIRED_BONUS_MULTIPLIER":2.0,"INSPIRED_EXTRACT_RATIO":4,"INSPIRED_MOVE_COST_RATIO":10,"MAX_CELL_PRODUCTION":1000,"MAX_ENERGY":1000,"MAX_PLAYERS":16,"MAX_TURNS":30,"MAX_TURN_THRESHOLD":64,"MIN_CELL_PRODUCTION":900,"MIN_TURNS":30,"MIN_TURN_THRESHOLD":32,"MOVE_COST_RATIO":10,"NEW_ENTITY_ENERGY_COST":1000,"PERSISTENCE":0.7,"SHIPS_ABOVE_FOR_CAPTURE":3,"STRICT_ERRORS":false},"turn_timeout_ms":2000}},"one_game_per_seed":false,"sprt":null}',1,1);
CREATE TABLE seats (
    run           INTEGER NOT NULL,
    game          INTEGER NOT NULL,
    seat          INTEGER NOT NULL,
    entry         INTEGER NOT NULL,
    bot           INTEGER NOT NULL REFERENCES bots,
    rank          INTEGER NOT NULL,
    score         INTEGER NOT NULL,
    ledger        TEXT NOT NULL,   -- JSON
    turns         INTEGER NOT NULL,
    total_ms      REAL NOT NULL,
    worst_ms      REAL NOT NULL,
    fault         TEXT,            -- crashed, timed_out, garbled or illegal
    fault_turn    INTEGER,
    fault_message TEXT,
    PRIMARY KEY (run, game, seat),
    FOREIGN KEY (run, game) REFERENCES games
) WITHOUT ROWID;
INSERT INTO "seats" VALUES(1,1,0,0,1,1,5000,'{"start":5000,"mined":0,"bonus":0,"wrecks":0,"sites":0,"captured":0,"fuel":0,"ships":0,"dropoffs":0,"sunk":0,"surrendered":0,"forfeited":0,"afloat":0,"bank":5000}',30,0.001722,0.000351,NULL,NULL,NULL);
INSERT INTO "seats" VALUES(1,1,1,1,2,2,1021,'{"start":5000,"mined":3849,"bonus":0,"wrecks":0,"sites":0,"captured":0,"fuel":412,"ships":5000,"dropoffs":0,"sunk":0,"surrendered":0,"forfeited":0,"afloat":2416,"bank":1021}',30,1.11939999999999990898e-02,0.002535,NULL,NULL,NULL);
INSERT INTO "seats" VALUES(1,2,0,1,2,2,36,'{"start":5000,"mined":3104,"bonus":0,"wrecks":0,"sites":0,"captured":0,"fuel":274,"ships":5000,"dropoffs":0,"sunk":0,"surrendered":0,"forfeited":0,"afloat":2794,"bank":36}',30,0.01645,0.006863,NULL,NULL,NULL);
INSERT INTO "seats" VALUES(1,2,1,0,1,1,5000,'{"start":5000,"mined":0,"bonus":0,"wrecks":0,"sites":0,"captured":0,"fuel":0,"ships":0,"dropoffs":0,"sunk":0,"surrendered":0,"forfeited":0,"afloat":0,"bank":5000}',30,0.001525,0.000271,NULL,NULL,NULL);
CREATE TABLE trials (
    tuning     INTEGER NOT NULL REFERENCES tunings,
    job        BLOB NOT NULL,
    map_halite INTEGER NOT NULL,
    seats      TEXT NOT NULL,  -- JSON: the rank, score and failure of each seat
    PRIMARY KEY (tuning, job)
) WITHOUT ROWID;
CREATE TABLE tunings (
    id       INTEGER PRIMARY KEY,
    started  TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    settings TEXT NOT NULL,    -- JSON
    bots     TEXT NOT NULL,    -- JSON: the ids of the tuned bot and its opponents
    seed     INTEGER NOT NULL
);
COMMIT;
