//! Ratings, and the sums that they are fitted to.

use std::collections::HashMap;

use rusqlite::{Row, params};
use saltern_arena::Result;
use saltern_stats::rating::{self, Pair, Prior, Rating};

use super::database::Store;
use crate::{
    ids::{EntrantId, RulesId, VersionId},
    time::Time,
};

/// An entrant's rating at one moment.
#[derive(Clone, Copy, Debug)]
pub struct RatingPoint {
    /// How many ranked games the league had played.
    pub games: u64,
    /// When that was.
    pub at: Time,
    /// The rating of the version that played then.
    pub rating: Rating,
}

fn read_rating(row: &Row<'_>) -> rusqlite::Result<Rating> {
    Ok(Rating { mean: row.get("rating")?, deviation: row.get("deviation")? })
}

impl Store {
    pub fn ranked_games(&self) -> Result<u64> {
        self.sure_value("SELECT ranked_games FROM league", [])
    }

    /// How many ranked games the last fit saw.
    pub fn fitted_games(&self) -> Result<u64> {
        self.sure_value("SELECT fitted_games FROM league", [])
    }

    /// When the league was upgraded, if that was under `rules` and no ranked game has followed.
    pub fn unplayed_since_upgrade(&self, rules: RulesId) -> Result<Option<Time>> {
        self.value("SELECT upgraded_at FROM league WHERE upgraded_rules = ?", [rules])
    }

    pub fn set_rating(&self, version: VersionId, rating: Rating) -> Result {
        let sql = "UPDATE versions SET rating = ?, deviation = ? WHERE id = ?";
        self.execute(sql, params![rating.mean, rating.deviation, version])
    }

    pub(super) fn rate_game(
        &self,
        rules: RulesId,
        versions: &[VersionId],
        ranks: &[u32],
    ) -> Result {
        let ratings = versions.iter().map(|&id| Ok(self.version(id)?.rating));
        let (mut ratings, pairs) = (ratings.collect::<Result<Vec<_>>>()?, rating::pairs_of(ranks));
        rating::update(&mut ratings, &pairs);
        for (&version, rating) in versions.iter().zip(ratings) {
            self.set_rating(version, rating)?;
            self.execute("UPDATE versions SET games = games + 1 WHERE id = ?", [version])?;
        }
        for Pair { a, b, weight, won } in pairs {
            let (a, b) = (versions[a], versions[b]);
            let sql = "INSERT INTO pairs VALUES (?1, ?2, ?3, ?4, ?5)
                ON CONFLICT DO UPDATE SET weight = weight + ?4, won = won + ?5";
            let won = if a < b { won } else { weight - won };
            self.execute(sql, params![rules, a.min(b), a.max(b), weight, won])?;
        }
        self.execute("UPDATE league SET ranked_games = ranked_games + 1, upgraded_rules = NULL", [])
    }

    /// The ranked meetings among `versions`, by their places in it, under one set of rules or all.
    pub fn pairs(&self, versions: &[VersionId], rules: Option<RulesId>) -> Result<Vec<Pair>> {
        let places: HashMap<_, _> = versions.iter().copied().zip(0..).collect();
        let query = "SELECT a, b, weight, won FROM pairs WHERE rules = coalesce(?, rules)";
        let pairs = self.rows(query, [rules], |row| {
            let (a, b): (VersionId, VersionId) = (row.get("a")?, row.get("b")?);
            let (weight, won) = (row.get("weight")?, row.get("won")?);
            Ok(places.get(&a).zip(places.get(&b)).map(|(&a, &b)| Pair { a, b, weight, won }))
        });
        Ok(pairs?.into_iter().flatten().collect())
    }

    /// Fits all ratings to all games, and adds those of the versions `in_play` to the history.
    pub fn fit_ratings(&self, in_play: &[VersionId]) -> Result {
        let (games, ids, starts, pairs) = self.snapshot(|| {
            let query = "SELECT id, previous, rating, deviation FROM versions ORDER BY id";
            let read = |row: &Row<'_>| {
                Ok((
                    row.get::<_, VersionId>("id")?,
                    (row.get::<_, Option<VersionId>>("previous")?, read_rating(row)?),
                ))
            };
            let (ids, starts): (Vec<_>, Vec<_>) = self.rows(query, [], read)?.into_iter().unzip();
            let pairs = self.pairs(&ids, None)?;
            Ok((self.ranked_games()?, ids, starts, pairs))
        })?;
        let prior = |&(previous, rating): &(Option<VersionId>, Rating)| {
            let previous = previous.and_then(|id| ids.binary_search(&id).ok());
            let free = previous.map_or(Prior::First, Prior::After);
            if rating.deviation == 0.0 { Prior::Fixed } else { free }
        };
        let priors: Vec<_> = starts.iter().map(prior).collect();
        let mut ratings: Vec<_> = starts.iter().map(|&(_, rating)| rating).collect();
        rating::fit(&mut ratings, &priors, &pairs);
        self.transaction(|| {
            for (&id, rating) in ids.iter().zip(ratings) {
                if rating.deviation > 0.0 {
                    self.set_rating(id, rating)?;
                }
            }
            let sql = "REPLACE INTO history
                SELECT entrant, ?, ?, rating, deviation FROM versions WHERE id = ?";
            in_play.iter().try_for_each(|id| self.execute(sql, params![games, Time::now(), id]))?;
            self.execute("UPDATE league SET fitted_games = ?", [games])
        })
    }

    /// At most about 100 of an entrant's ratings, the oldest first.
    pub fn history(&self, entrant: EntrantId) -> Result<Vec<RatingPoint>> {
        let query = "SELECT ranked_games, at, rating, deviation FROM history WHERE entrant = ?
            ORDER BY ranked_games DESC";
        let all = self.rows(query, [entrant], |row| {
            let (games, at) = (row.get("ranked_games")?, row.get("at")?);
            Ok(RatingPoint { games, at, rating: read_rating(row)? })
        })?;
        Ok(all.iter().step_by(all.len() / 100 + 1).rev().copied().collect())
    }
}
