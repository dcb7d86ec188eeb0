-- Copies the tables of version 1, which are there as old_NAME. `today` has one row.

-- After the deadline, the maps that were played stay the ones that count.
INSERT INTO league (practice_seed, hidden_seed, teacher_token, address, ranked_games, fitted_games, kept_bytes,
    upgraded_rules, upgraded_at)
SELECT secret, iif(now > deadline, secret, NULL), teacher_token, address, ranked_games, fitted_games, kept_bytes,
    rules, now
FROM old_league, today;

-- Names were public, so each is also the alias.
INSERT INTO entrants (id, role, name, alias, withdrawn, token)
SELECT id, role, name, name, withdrawn, token FROM old_entrants;

INSERT INTO versions (id, entrant, number, at, digest, status, reason, build_rules, language, command,
    previous, rating, deviation, games)
SELECT id, entrant, number, at, digest, status, reason,
    iif(id IN (SELECT version FROM hand_ins), build_rules, NULL), language,
    iif(language = 'built-in', command, ''), previous, rating, deviation, games
FROM old_versions, today;

-- `--on-time` stored the deadline's instant in place of the time. Such a time is today's deadline,
-- or is earlier than its version by more than a command waits for the database.
INSERT INTO records (id, entrant, version, origin, received, position, granted)
SELECT c.id, c.entrant, version, 'teacher', iif(c.at < v.at - 120000, v.at, c.at),
    max(max(c.at, v.at)) OVER (PARTITION BY c.entrant ORDER BY c.id),
    c.at < v.at - 120000 OR c.at IS deadline
FROM old_choices c JOIN old_versions v ON v.id = version, today;

INSERT INTO pairs SELECT rules, a, b, weight, won FROM old_pairs, today;

-- A final that had not ended did not replace the one before it. `->` gives the seed as text,
-- where `->>` would round a large one.
INSERT INTO finals (id, seed)
SELECT id, plan -> 'seed' FROM old_finals
WHERE id <= coalesce((SELECT max(id) FROM old_finals WHERE result NOT NULL), id);

-- Keys were mark/[VERSIONS]/SIZE/SEED/TURNS, final/ID/MAP/A/B and request/ID.
CREATE TEMP TABLE inputs AS
SELECT g.id, at, size, seed,
    CASE
        WHEN key IS NULL THEN 'ranked'
        WHEN key LIKE 'request/%' THEN 'requested'
        WHEN key LIKE 'final/%' THEN 'final'
        WHEN key NOT LIKE '%,%' THEN 'solo'
        WHEN now > deadline THEN 'mark'
        ELSE 'practice'
    END AS purpose,
    coalesce(CAST(substr(key, instr(key, '/') + 1) AS INTEGER), 0) AS event,
    (SELECT json_group_array(version ORDER BY seat) FROM seats WHERE game = g.id) AS lineup,
    CASE
        WHEN key LIKE 'mark/%' THEN CAST(substr(key, length(rtrim(key, '0123456789')) + 1) AS INTEGER)
        WHEN key LIKE 'final/%' THEN
            (SELECT coalesce(plan ->> 'turns', 0) FROM old_finals f WHERE f.id = CAST(substr(key, 7) AS INTEGER))
        ELSE (SELECT turns FROM rules)
    END AS turns
FROM old_games g, today;

INSERT OR IGNORE INTO rules (turns, turn_ms, memory_mib, processes, disk_mib)
SELECT DISTINCT inputs.turns, turn_ms, memory_mib, processes, disk_mib FROM inputs, rules;

INSERT INTO games (id, at, purpose, event, lineup, size, seed, rules)
SELECT inputs.id, at, purpose, event, lineup, size, seed, rules.id FROM inputs JOIN rules USING (turns);

-- A new final may get the id of one that was left out, and must not get its games.
UPDATE games SET event = -event WHERE purpose = 'final' AND event NOT IN (SELECT id FROM finals);

UPDATE versions SET played = counts.played, faults = counts.faults, last_fault = counts.fault
FROM (
    SELECT version, count(*) AS played, count(fault) AS faults, coalesce(max(fault), '') AS fault
    FROM seats JOIN games ON id = game WHERE purpose NOT IN ('mark', 'final') GROUP BY version
) AS counts
WHERE id = counts.version;

UPDATE logs SET error = substr(text, 1, instr(text, char(10)) - 1)
WHERE (game, seat) IN (SELECT game, seat FROM seats WHERE fault NOT NULL);
