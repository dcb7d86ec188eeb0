//! Games with their inputs, replays and logs, and requests for games.

use rusqlite::{Row, ToSql, params};
use saltern_arena::{Fault, Finish, GameResult, Result};

use super::{
    columns::Columns,
    database::{Store, stored_as_text},
};
use crate::{
    fixture::{Event, Fixture, Purpose, Rules},
    ids::{EntrantId, GameId, RequestId, RulesId, VersionId},
    time::Time,
};

/// How much of the end of a bot's log is kept.
const LOG_BYTES: usize = 64 << 10;
/// How much of the start of a bot's error is kept.
const ERROR_CHARACTERS: usize = 4000;

stored_as_text!(Purpose {
    Ranked = "ranked",
    Requested = "requested",
    Solo = "solo",
    Practice = "practice",
    Mark = "mark",
    Final = "final",
});

/// A stored game.
#[derive(Clone, Debug)]
pub struct Game {
    /// Later games have higher ids.
    pub id: GameId,
    /// When it ended.
    pub at: Time,
    /// Why it was played.
    pub purpose: Purpose,
    /// The side of its map.
    pub size: usize,
    pub(crate) rules: RulesId,
    /// Whether its replay and logs are still kept.
    pub has_replay: bool,
    /// In the order of the players.
    pub seats: Vec<Seat>,
}

/// How a game went for one player.
#[derive(Clone, Debug)]
pub struct Seat {
    /// Who played.
    pub entrant: EntrantId,
    /// With which version.
    pub version: VersionId,
    /// From 1. Players who tie share the better rank.
    pub rank: u32,
    /// The halite at the end.
    pub score: i64,
    /// The kind and turn of a termination, with none of the bot's own words.
    pub fault: Option<String>,
}

/// What a bot wrote in a game, which is for its author and the teacher.
#[derive(Clone, Debug)]
pub struct Log {
    /// The engine's warnings, and the end of the bot's stderr.
    pub text: String,
    /// Why the bot was terminated, if it was.
    pub error: Option<String>,
}

/// A game that a student asked for, and that is still to be played.
pub(crate) struct Request {
    pub id: RequestId,
    pub entrant: EntrantId,
    pub version: VersionId,
    pub opponent: VersionId,
    pub size: usize,
}

/// The games that the public sees: the ranked and requested ones of those who are not withdrawn.
const IS_PUBLIC: &str = "(purpose IN ('ranked', 'requested') AND NOT EXISTS (SELECT 1 FROM seats s
    JOIN entrants e ON e.id = s.entrant WHERE s.game = games.id AND withdrawn AND role = 'entrant'))";
const COLUMNS: &str = "games.id, at, purpose, size, rules,
    EXISTS (SELECT 1 FROM replays WHERE replays.game = games.id) AS has_replay";

impl Fixture {
    fn event_id(&self) -> &dyn ToSql {
        match &self.event {
            Some(Event::Request(id)) => id,
            Some(Event::Final(id)) => id,
            None => &0,
        }
    }
}

impl Store {
    /// `None` if no game was ever stored under these rules.
    pub fn rules_id(&self, rules: &Rules) -> Result<Option<RulesId>> {
        let query = "SELECT id FROM rules
            WHERE (turns, turn_ms, memory_mib, processes, disk_mib) = (?, ?, ?, ?, ?)";
        self.value(query, rule_values(rules))
    }

    pub(super) fn add_rules(&self, rules: &Rules) -> Result<RulesId> {
        let sql = "INSERT INTO rules VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id";
        self.rules_id(rules)?.map_or_else(|| self.sure_value(sql, rule_values(rules)), Ok)
    }

    /// Stores a game unless it is there already, and drops the oldest replays past `budget` bytes.
    pub fn add_game(&self, fixture: &Fixture, played: &GameResult, budget: u64) -> Result {
        let Fixture { purpose, versions, size, seed, .. } = fixture;
        self.transaction(|| {
            let (rules, lineup) =
                (self.add_rules(&fixture.rules)?, serde_json::to_string(versions)?);
            let sql = "INSERT OR IGNORE INTO games (at, purpose, event, lineup, size, seed, rules)
                VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id";
            let values =
                params![Time::now(), purpose, fixture.event_id(), lineup, size, seed, rules];
            let Some(game) = self.value::<GameId>(sql, values)? else { return Ok(()) };
            let replay = played.replay.as_deref().unwrap_or_default();
            let (mut bytes, ranks) = (replay.len(), ranks_with_draws(&played.seats));
            for (seat, finish) in played.seats.iter().enumerate() {
                bytes += self.add_seat(game, fixture, seat, finish, ranks[seat])?;
            }
            self.execute("INSERT INTO replays VALUES (?, ?, ?)", params![game, bytes, replay])?;
            self.execute("UPDATE league SET kept_bytes = kept_bytes + ?", [bytes])?;
            self.drop_replays_past(budget)?;
            if let Some(Event::Request(id)) = fixture.event {
                self.execute("UPDATE requests SET played = 1 WHERE id = ?", [id])?;
            }
            if *purpose == Purpose::Ranked {
                self.rate_game(rules, versions, &ranks)
            } else {
                Ok(())
            }
        })
    }

    /// Returns the bytes of the seat's log.
    fn add_seat(
        &self,
        game: GameId,
        fixture: &Fixture,
        seat: usize,
        finish: &Finish,
        rank: u32,
    ) -> Result<usize> {
        let (version, fault) = (fixture.versions[seat], finish.fault.as_ref());
        let sql = "INSERT INTO seats SELECT ?, ?, id, entrant, ?, ?, ? FROM versions WHERE id = ?";
        self.execute(
            sql,
            params![game, seat, rank, finish.score, fault.map(public_words), version],
        )?;
        let error: Option<String> =
            fault.map(|fault| fault.message.chars().take(ERROR_CHARACTERS).collect());
        // An error may quote the map's seed, and the student sees `last_fault` at once.
        if !fixture.purpose.has_hidden_map() {
            let sql = "UPDATE versions SET played = played + 1, faults = faults + (?1 NOT NULL),
                last_fault = coalesce(?1, last_fault) WHERE id = ?2";
            self.execute(sql, params![error, version])?;
        }
        let log = log_of(finish);
        if !log.is_empty() {
            self.execute("INSERT INTO logs VALUES (?, ?, ?, ?)", params![game, seat, log, error])?;
        }
        Ok(log.len() + error.map_or(0, |error| error.len()))
    }

    fn drop_replays_past(&self, budget: u64) -> Result {
        while self.value("SELECT kept_bytes FROM league", [])? > Some(budget)
            && let Some(game) = self.value::<GameId>("SELECT min(game) FROM replays", [])?
        {
            let sql = "UPDATE league
                SET kept_bytes = kept_bytes - (SELECT bytes FROM replays WHERE game = ?)";
            self.execute(sql, [game])?;
            self.execute("DELETE FROM replays WHERE game = ?", [game])?;
            self.execute("DELETE FROM logs WHERE game = ?", [game])?;
        }
        Ok(())
    }

    /// The stored game with the inputs of an unranked `fixture`.
    pub fn played(&self, fixture: &Fixture) -> Result<Option<GameId>> {
        let Fixture { purpose, versions, size, seed, rules, .. } = fixture;
        let query = "SELECT games.id FROM rules CROSS JOIN games ON rules = rules.id
            WHERE (turns, turn_ms, memory_mib, processes, disk_mib) = (?, ?, ?, ?, ?)
            AND purpose != 'ranked' AND (purpose, event, lineup, size, seed) = (?, ?, ?, ?, ?)";
        let ([turns, turn_ms, memory, processes, disk], lineup) =
            (rule_values(rules), serde_json::to_string(versions)?);
        let event = fixture.event_id();
        let values =
            params![turns, turn_ms, memory, processes, disk, purpose, event, lineup, size, seed];
        self.value(query, values)
    }

    pub fn game_count(&self) -> Result<u64> {
        Ok(self.value("SELECT max(id) FROM games", [])?.unwrap_or(0))
    }

    pub fn game(&self, id: GameId) -> Result<Option<Game>> {
        Ok(self
            .read_games(&format!("SELECT {COLUMNS} FROM games WHERE id = ?"), params![id])?
            .pop())
    }

    pub fn is_public(&self, game: GameId) -> Result<bool> {
        let query = format!("SELECT {IS_PUBLIC} FROM games WHERE id = ?");
        Ok(self.value(&query, [game])?.unwrap_or(false))
    }

    /// The latest public games before `before`, of one entrant or of all, and also those that have
    /// one of the `private` purposes.
    pub fn games(
        &self,
        entrant: Option<EntrantId>,
        private: &[Purpose],
        before: Option<GameId>,
        most: u32,
    ) -> Result<Vec<Game>> {
        let keys: Vec<_> = private.iter().map(|purpose| format!("'{}'", purpose.key())).collect();
        let is_shown = match private {
            [] => IS_PUBLIC.to_owned(),
            _ => format!("(purpose IN ({}) OR {IS_PUBLIC})", keys.join(", ")),
        };
        let (from, id) = match entrant {
            Some(_) => ("seats CROSS JOIN games ON games.id = game WHERE entrant = ?1", "game"),
            None => ("games WHERE ?1 IS NULL", "id"),
        };
        let query = format!(
            "SELECT {COLUMNS} FROM {from} AND {id} < coalesce(?2, 1 << 62) AND {is_shown}
             GROUP BY {id} ORDER BY {id} DESC LIMIT ?3"
        );
        self.read_games(&query, params![entrant, before, most])
    }

    pub fn requested_games(&self, entrant: EntrantId, most: u32) -> Result<Vec<Game>> {
        let query = format!(
            "SELECT {COLUMNS} FROM games WHERE purpose != 'ranked' AND purpose = 'requested'
             AND event IN (SELECT r.id FROM requests r JOIN versions v ON v.id = version
             WHERE entrant = ?) ORDER BY event DESC LIMIT ?"
        );
        self.read_games(&query, params![entrant, most])
    }

    fn read_games(&self, query: &str, values: &[&dyn ToSql]) -> Result<Vec<Game>> {
        let read = |row: &Row<'_>| {
            let row = Columns::of(row);
            Ok(Game {
                id: row.get("id")?,
                at: row.get("at")?,
                purpose: row.get("purpose")?,
                size: row.get("size")?,
                rules: row.get("rules")?,
                has_replay: row.get("has_replay")?,
                seats: Vec::new(),
            })
        };
        self.snapshot(|| {
            let games = self.rows(query, values, read)?.into_iter();
            games.map(|game| Ok(Game { seats: self.seats(game.id)?, ..game })).collect()
        })
    }

    pub fn seats(&self, game: GameId) -> Result<Vec<Seat>> {
        let query =
            "SELECT entrant, version, rank, score, fault FROM seats WHERE game = ? ORDER BY seat";
        let seats = self.rows(query, [game], |row| {
            let row = Columns::of(row);
            Ok(Seat {
                entrant: row.get("entrant")?,
                version: row.get("version")?,
                rank: row.get("rank")?,
                score: row.get("score")?,
                fault: row.get("fault")?,
            })
        })?;
        if seats.is_empty() { Err(self.damaged("a game has no players")) } else { Ok(seats) }
    }

    pub fn replay(&self, game: GameId) -> Result<Option<Vec<u8>>> {
        self.value("SELECT data FROM replays WHERE game = ?", [game])
    }

    /// Of an entrant with two seats, the log of a seat that failed, or else the first.
    pub fn log(&self, game: GameId, entrant: EntrantId) -> Result<Option<Log>> {
        let query = "SELECT text, error FROM logs JOIN seats USING (game, seat)
            WHERE game = ? AND entrant = ? ORDER BY error IS NULL, seat LIMIT 1";
        let read = |row: &Row<'_>| Ok(Log { text: row.get("text")?, error: row.get("error")? });
        Ok(self.rows(query, params![game, entrant], read)?.pop())
    }

    pub fn add_request(&self, version: VersionId, opponent: VersionId, size: usize) -> Result {
        let sql = "INSERT INTO requests (at, version, opponent, size) VALUES (?, ?, ?, ?)";
        self.execute(sql, params![Time::now(), version, opponent, size])
    }

    pub fn open_requests(&self) -> Result<Vec<Request>> {
        let query = "SELECT r.id, entrant, version, opponent, size FROM requests r
            JOIN versions v ON v.id = version WHERE NOT r.played AND status = 'playing'";
        self.rows(query, [], |row| {
            Ok(Request {
                id: row.get("id")?,
                entrant: row.get("entrant")?,
                version: row.get("version")?,
                opponent: row.get("opponent")?,
                size: row.get("size")?,
            })
        })
    }
}

fn rule_values(rules: &Rules) -> [u64; 5] {
    let Rules { turns, turn_ms, memory_mib, processes, disk_mib } = *rules;
    [turns.unwrap_or(0).into(), turn_ms, memory_mib, processes, disk_mib]
}

/// The engine breaks every tie, in the end by chance. Here players who lasted equally long and have
/// the same score share a rank.
fn ranks_with_draws(seats: &[Finish]) -> Vec<u32> {
    let ending =
        |seat: &Finish| (seat.score, seat.eliminated, seat.fault.as_ref().map(|fault| fault.turn));
    let best_rank = |seat: &Finish| {
        let equals = seats.iter().filter(|other| ending(other) == ending(seat));
        equals.fold(seat.rank, |best, other| best.min(other.rank))
    };
    seats.iter().map(best_rank).collect()
}

/// What anyone may know of a fault. Its message quotes the bot, and is for the author alone.
fn public_words(fault: &Fault) -> String {
    let kind = fault.kind.replace('_', " ");
    match fault.turn {
        0 => format!("{kind} at its start"),
        turn => format!("{kind} on turn {turn}"),
    }
}

fn log_of(finish: &Finish) -> String {
    let log = crate::builder::end_of(&finish.log, LOG_BYTES);
    match finish.fault.as_ref().and_then(|fault| fault.message.lines().next()) {
        Some(cause) => format!("{cause}\n\n{log}"),
        None => log,
    }
}
