//! What a whole database holds: its runs, and each bot's rating over all of them.

use std::collections::BTreeMap;

use saltern_stats::rating::{self, Pair, Rating};
use serde::Serialize;

use crate::{Archive, NamedBot, Result, bots::Identity, plan::RunSettings, store::from_json};

/// A run in a database.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ListedRun {
    /// Its number, from 1.
    pub run: u64,
    /// When it began, as in `2027-01-31T12:00:00Z`.
    pub date: String,
    /// The seed of its first map.
    pub seed: u32,
    /// How many games are stored.
    pub games: u64,
    /// Whether it has played all that it was asked to.
    pub finished: bool,
    /// The names of its bots.
    pub bots: Vec<String>,
}

impl Archive {
    /// Every run, the oldest first.
    pub fn runs(&self) -> Result<Vec<ListedRun>> {
        let query = "SELECT id, strftime('%Y-%m-%dT%H:%M:%SZ', started) AS date, seed, finished, settings,
                     (SELECT count(*) FROM games WHERE run = runs.id) AS games FROM runs ORDER BY id";
        self.0.read(|database| {
            let mut statement = database.prepare(query)?;
            let runs = statement.query_map([], |row| {
                Ok(ListedRun {
                    run: row.get("id")?,
                    date: row.get("date")?,
                    seed: row.get("seed")?,
                    games: row.get("games")?,
                    finished: row.get("finished")?,
                    bots: from_json::<RunSettings>(row, "settings")?.names,
                })
            })?;
            runs.collect()
        })
    }

    /// For each of `bots`, under whatever names it played: its games against other bots in all runs,
    /// and its rating from all the games in the database.
    pub fn ratings(&self, bots: &[NamedBot]) -> Result<Vec<(u64, Option<Rating>)>> {
        let meetings = "WITH played AS (SELECT run, game, rank, hash, players FROM seats
                            JOIN games USING (run, game) JOIN bots ON bots.id = bot)
                        SELECT a.hash, b.hash, total(2.0 / a.players),
                            total((1 + sign(b.rank - a.rank)) * 1.0 / a.players)
                        FROM played AS a JOIN played AS b USING (run, game)
                        WHERE a.hash < b.hash GROUP BY a.hash, b.hash";
        let meetings: Vec<(String, String, f64, f64)> = self.0.read(|database| {
            database.prepare(meetings)?.query_map([], |row| row.try_into())?.collect()
        })?;
        let mut places = BTreeMap::new();
        let mut place = |hash: String| {
            let next = places.len();
            *places.entry(hash).or_insert(next)
        };
        let pairs = meetings.into_iter().map(|(a, b, weight, won)| Pair {
            a: place(a),
            b: place(b),
            weight,
            won,
        });
        let pairs: Vec<_> = pairs.collect();
        let mut fixed = vec![None; places.len()];
        for bot in saltern_bots::BuiltIn::all() {
            let rating = bot.rating();
            let bot = NamedBot::new("", crate::Program::BuiltIn(bot));
            if let Some(&place) = places.get(&Identity::of(&bot).hash()) {
                fixed[place] = rating;
            }
        }
        let ratings = rating::fit_field(&fixed, &pairs);
        let games = "SELECT count(*) FROM (SELECT DISTINCT run, game FROM seats
                     JOIN games USING (run, game) JOIN bots ON bots.id = bot WHERE hash = ? AND players > 1)";
        let of_bot = |bot: &NamedBot| {
            let hash = Identity::of(bot).hash();
            let games =
                self.0.read(|database| database.query_row(games, [&hash], |row| row.get(0)))?;
            Ok((games, places.get(&hash).map(|&place| ratings[place])))
        };
        bots.iter().map(of_bot).collect()
    }
}
