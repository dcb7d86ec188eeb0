//! The games of a run.

use std::{
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use rusqlite::{Row, params};

use super::{Run, Sql, Store, from_json, to_json};
use crate::{
    error::Result,
    job::{Fault, Finish},
    schedule::Fixture,
};

/// A game as it is stored.
#[derive(Clone, Debug)]
pub(crate) struct GameRecord {
    pub number: u64,
    pub fixture: Fixture,
    /// The id of each seat's bot, in the version that played.
    pub bots: Vec<u64>,
    pub finishes: Vec<Finish>,
    pub map_halite: i64,
    /// From the working folder.
    pub replay: Option<PathBuf>,
}

impl GameRecord {
    pub const ALL: RangeInclusive<u64> = 1..=i64::MAX as u64;

    /// Each seat's entry and result.
    pub fn seats(&self) -> impl Iterator<Item = (usize, &Finish)> {
        self.fixture.entries.iter().copied().zip(&self.finishes)
    }
}

impl Store {
    /// Stores a game. It can be read after the next commit.
    pub(crate) fn insert(
        &self,
        run: &Run,
        game: &GameRecord,
        transcript: Option<Vec<u8>>,
    ) -> Result {
        let (run, game) = (run.id, game.clone());
        let replay = game.replay.as_deref().map(|path| self.portable(path));
        self.store_outputs()?;
        self.write_soon(move |database| {
            let GameRecord { number, fixture: Fixture { group, seed, size, entries }, .. } = &game;
            let values = (run, number, group, seed, size, entries.len(), game.map_halite, &replay);
            database
                .prepare_cached("INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?)")?
                .execute(values)?;
            if let Some(transcript) = &transcript {
                let insert = "REPLACE INTO transcripts VALUES (?, ?, ?)";
                database.prepare_cached(insert)?.execute((run, number, transcript))?;
            }
            let mut insert = database.prepare_cached(
                "INSERT INTO seats VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            )?;
            for (seat, (entry, finish)) in game.seats().enumerate() {
                let fault = finish.fault.as_ref();
                insert.execute(params![
                    run,
                    number,
                    seat,
                    entry,
                    game.bots[seat],
                    finish.rank,
                    finish.score,
                    to_json(&finish.ledger),
                    finish.turns,
                    finish.total_ms,
                    finish.worst_ms,
                    fault.map(|fault| &fault.kind),
                    fault.map(|fault| fault.turn),
                    fault.map(|fault| &fault.message),
                    finish.eliminated,
                ])?;
            }
            Ok(())
        })
    }

    /// A path below the database's folder is stored from there, so that both can be moved.
    fn portable(&self, path: &Path) -> String {
        let absolute = |path: &Path| std::path::absolute(Path::new(".").join(path));
        let whole = absolute(path).unwrap_or_else(|_| path.to_owned());
        let below = absolute(self.folder()).ok().and_then(|folder| whole.strip_prefix(folder).ok());
        below.unwrap_or(&whole).to_string_lossy().into_owned()
    }

    /// How many games a run has, and the highest number among them.
    pub(crate) fn extent(&self, run: &Run) -> Result<(u64, u64)> {
        let query = "SELECT count(*), coalesce(max(game), 0) FROM games WHERE run = ?";
        self.read(|database| database.query_row(query, [run.id], |row| row.try_into()))
    }

    pub(crate) fn game(&self, run: &Run, number: u64) -> Result<Option<GameRecord>> {
        let mut found = None;
        self.each_game(run, number..=number, |game| {
            found = Some(game);
            Ok(())
        })?;
        Ok(found)
    }

    /// Whether a run has a game of its bot number `entry`.
    pub(crate) fn has_played(&self, run: &Run, entry: usize) -> Result<bool> {
        let query = "SELECT EXISTS (SELECT * FROM seats WHERE run = ? AND entry = ?)";
        self.read(|database| database.query_row(query, (run.id, entry), |row| row.get(0)))
    }

    /// As [`Self::each_game`], map by map. Bots that played alone have their ranks on the map.
    pub(crate) fn each_group(
        &self,
        run: &Run,
        numbers: RangeInclusive<u64>,
        mut visit: impl FnMut(Vec<GameRecord>) -> Result,
    ) -> Result {
        let mut group: Vec<GameRecord> = Vec::new();
        self.each_game(run, numbers, |game| {
            if group.first().is_some_and(|first| first.fixture.group != game.fixture.group) {
                visit(with_solo_ranks(std::mem::take(&mut group)))?;
            }
            group.push(game);
            Ok(())
        })?;
        if group.is_empty() { Ok(()) } else { visit(with_solo_ranks(group)) }
    }

    /// Shows `visit` the games with these numbers, in order. It must not call the store.
    fn each_game(
        &self,
        run: &Run,
        numbers: RangeInclusive<u64>,
        mut visit: impl FnMut(GameRecord) -> Result,
    ) -> Result {
        let eliminated = if self.version == 1 { "NULL AS eliminated" } else { "eliminated" };
        let query = format!(
            "SELECT game, observation, seed, size, players, map_halite, replay, entry, bot, rank, score,
             ledger, turns, total_ms, worst_ms, fault, fault_turn, fault_message, {eliminated}
             FROM games JOIN seats USING (run, game)
             WHERE run = ? AND game BETWEEN ? AND ? ORDER BY game, seat"
        );
        let database = self.connection();
        let refuse = |cause| self.refusal(cause);
        let mut statement = database.prepare_cached(&query).map_err(refuse)?;
        let mut rows = statement.query((run.id, numbers.start(), numbers.end())).map_err(refuse)?;
        let mut begun: Option<GameRecord> = None;
        while let Some(row) = rows.next().map_err(refuse)? {
            let (game, players) = self.with_seat(begun.take(), row).map_err(refuse)?;
            let strange =
                game.fixture.entries.iter().any(|&entry| entry >= run.settings.names.len());
            if strange || row.get("game") != Ok(game.number) {
                return Err(
                    self.refusal(format!("game {} of run {} is damaged", game.number, run.id))
                );
            }
            if game.finishes.len() == players { visit(game)? } else { begun = Some(game) }
        }
        Ok(())
    }

    /// The game with the row's seat added, and its number of players.
    fn with_seat(&self, begun: Option<GameRecord>, row: &Row<'_>) -> Sql<(GameRecord, usize)> {
        let (group, seed, size) = (row.get("observation")?, row.get("seed")?, row.get("size")?);
        let mut game = begun.unwrap_or(GameRecord {
            number: row.get("game")?,
            fixture: Fixture { group, seed, size, entries: Vec::new() },
            bots: Vec::new(),
            finishes: Vec::new(),
            map_halite: row.get("map_halite")?,
            replay: row.get::<_, Option<String>>("replay")?.map(|path| self.folder().join(path)),
        });
        let fault = |kind| {
            Sql::Ok(Fault {
                kind,
                turn: row.get("fault_turn")?,
                message: row.get("fault_message")?,
            })
        };
        game.fixture.entries.push(row.get("entry")?);
        game.bots.push(row.get("bot")?);
        game.finishes.push(Finish {
            rank: row.get("rank")?,
            score: row.get("score")?,
            ledger: from_json(row, "ledger")?,
            turns: row.get("turns")?,
            total_ms: row.get("total_ms")?,
            worst_ms: row.get("worst_ms")?,
            fault: row.get::<_, Option<String>>("fault")?.map(fault).transpose()?,
            eliminated: row.get("eliminated")?,
            log: String::new(),
        });
        Ok((game, row.get("players")?))
    }

    /// Forgets the games that ran ahead of a test's verdict, and their replays.
    pub(crate) fn discard_after(&self, run: &Run, last: u64) -> Result {
        self.flush()?;
        self.each_game(run, last + 1..=*GameRecord::ALL.end(), |game| {
            game.replay.into_iter().for_each(|path| drop(std::fs::remove_file(path)));
            Ok(())
        })?;
        self.write(|database| {
            ["transcripts", "seats", "games"].iter().try_for_each(|table| {
                let delete = format!("DELETE FROM {table} WHERE run = ? AND game > ?");
                database.execute(&delete, (run.id, last)).map(drop)
            })
        })
    }
}

/// Bots that played alone are ranked by score, and equal scores share a rank.
fn with_solo_ranks(mut group: Vec<GameRecord>) -> Vec<GameRecord> {
    if group[0].finishes.len() == 1 {
        let scores: Vec<_> = group.iter().map(|game| game.finishes[0].score).collect();
        for finish in group.iter_mut().map(|game| &mut game.finishes[0]) {
            finish.rank = 1 + scores.iter().filter(|&&score| score > finish.score).count() as u32;
        }
    }
    group
}
