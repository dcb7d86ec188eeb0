//! Ratings, and the sums that they are fitted to.

use std::collections::HashMap;

use rusqlite::params;
use saltern_stats::rating::{self, Pair, Prior, Rating};

use super::Store;
use crate::{Result, settings::now};

impl Store {
    pub fn ranked_games(&self) -> Result<u64> {
        Ok(self.value("SELECT ranked_games FROM league", [])?.unwrap_or(0))
    }

    /// How many ranked games the last fit did not see.
    pub fn unfitted_games(&self) -> Result<u64> {
        Ok(self.value("SELECT ranked_games - fitted_games FROM league", [])?.unwrap_or(0))
    }

    pub fn set_rating(&self, version: i64, rating: Rating) -> Result {
        let sql = "UPDATE versions SET rating = ?, deviation = ? WHERE id = ?";
        self.execute(sql, params![rating.mean, rating.deviation, version]).map(drop)
    }

    pub(super) fn rate_game(&self, versions: &[i64], ranks: Vec<u32>) -> Result {
        let ratings = versions.iter().map(|&id| Ok(self.version(id)?.rating));
        let (mut ratings, pairs) = (ratings.collect::<Result<Vec<_>>>()?, rating::pairs_of(&ranks));
        rating::update(&mut ratings, &pairs);
        for (&version, rating) in versions.iter().zip(ratings) {
            self.set_rating(version, rating)?;
            self.execute("UPDATE versions SET games = games + 1 WHERE id = ?", [version])?;
        }
        for Pair { a, b, weight, won } in pairs {
            let (a, b) = (versions[a], versions[b]);
            let sql = "INSERT INTO pairs VALUES (?1, ?2, ?3, ?4)
                ON CONFLICT DO UPDATE SET weight = weight + ?3, won = won + ?4";
            let won = if a < b { won } else { weight - won };
            self.execute(sql, params![a.min(b), a.max(b), weight, won])?;
        }
        self.execute("UPDATE league SET ranked_games = ranked_games + 1", []).map(drop)
    }

    /// Fits all ratings to all games, and adds those in play to the history.
    pub fn fit_ratings(&self) -> Result {
        type VersionRow = (i64, Option<i64>, f64, f64);
        let (games, versions, sums) = self.snapshot(|| {
            let query = "SELECT id, previous, rating, deviation FROM versions ORDER BY id";
            let versions: Vec<VersionRow> = self.rows(query, [], |row| row.try_into())?;
            let sums = self.rows("SELECT * FROM pairs", [], |row| row.try_into())?;
            Ok((self.ranked_games()?, versions, sums))
        })?;
        let index: HashMap<i64, usize> = versions.iter().map(|it| it.0).zip(0..).collect();
        let pair = |(a, b, weight, won)| Pair { a: index[&a], b: index[&b], weight, won };
        let pairs: Vec<_> = sums.into_iter().map(pair).collect();
        let start = |&(_, previous, mean, deviation): &VersionRow| {
            let prior = previous.map_or(Prior::First, |id| Prior::After(index[&id]));
            (Rating { mean, deviation }, if deviation == 0.0 { Prior::Fixed } else { prior })
        };
        let (mut ratings, priors): (Vec<_>, Vec<_>) = versions.iter().map(start).unzip();
        rating::fit(&mut ratings, &priors, &pairs);
        self.transaction(|| {
            for (version, rating) in versions.iter().zip(ratings).filter(|it| it.1.deviation > 0.0)
            {
                self.set_rating(version.0, rating)?;
            }
            for entrant in self.entrants(i64::MAX)?.iter().filter(|it| it.games > 0) {
                if let Some(Rating { mean, deviation }) = entrant.active().map(|it| it.rating) {
                    let sql = "REPLACE INTO history VALUES (?, ?, ?, ?, ?)";
                    self.execute(sql, params![entrant.id, games, now(), mean, deviation])?;
                }
            }
            self.execute("UPDATE league SET fitted_games = ?", [games]).map(drop)
        })
    }

    /// At most about 100 of an entrant's ratings, each with the league's games and the time.
    pub fn history(&self, entrant: i64) -> Result<Vec<(u64, i64, Rating)>> {
        let query = "SELECT ranked_games, at, rating, deviation FROM history WHERE entrant = ?
            ORDER BY ranked_games DESC";
        let all = self.rows(query, [entrant], |row| {
            let (games, at, mean, deviation) = row.try_into()?;
            Ok((games, at, Rating { mean, deviation }))
        })?;
        Ok(all.iter().step_by(all.len() / 100 + 1).rev().copied().collect())
    }
}
