CREATE TABLE transcripts (
    run      INTEGER NOT NULL,
    game     INTEGER NOT NULL,
    commands BLOB NOT NULL,  -- text in zstd: a line of JSON, then a line for each turn and seat
    PRIMARY KEY (run, game)
);
