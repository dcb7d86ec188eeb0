//! The table of a league.

use serde::Serialize;

use crate::{
    FinalTable, League, Result, Role, Status,
    store::{Entrant, Version},
};

/// The version of the JSON.
const FORMAT_VERSION: u32 = 1;

/// The table of a league. Both of its lists have the best first.
#[derive(Clone, Debug, Serialize)]
pub struct Standings {
    format_version: u32,
    /// The league's.
    pub title: String,
    /// How many ranked games have been played.
    pub games: u64,
    /// All who were added or invited.
    pub entrants: Vec<StandingsRow>,
    /// The house bots.
    pub house: Vec<StandingsRow>,
    /// The latest final that has ended.
    #[serde(rename = "final")]
    pub final_table: Option<FinalTable>,
}

/// One row of the [`Standings`].
#[derive(Clone, Debug, Serialize)]
pub struct StandingsRow {
    #[serde(skip)]
    pub(crate) id: i64,
    /// Among entrants who play. Built-in bots have none.
    pub rank: Option<usize>,
    /// Its name.
    pub name: String,
    /// Why it is in the league.
    pub role: Role,
    /// It is `Playing` while any of its versions works.
    pub status: Status,
    /// The version that plays, or else the latest.
    pub version: Option<u32>,
    /// That version's.
    pub language: String,
    /// The ranked games of all its versions.
    pub games: u64,
    /// On the Elo scale, once it has played.
    pub rating: Option<f64>,
    /// The standard error of the rating.
    pub deviation: Option<f64>,
    /// The latest version, if that does not play.
    pub problem: Option<Attempt>,
}

/// How the build and the check of a version went.
#[derive(Clone, Debug, Serialize)]
pub struct Attempt {
    /// Its number.
    pub version: u32,
    /// The result.
    pub status: Status,
    /// Why it failed, with the compiler's or the bot's own words.
    pub reason: String,
}

impl From<&Version> for Attempt {
    fn from(version: &Version) -> Self {
        Self { version: version.number, status: version.status, reason: version.reason.clone() }
    }
}

impl From<&Entrant> for StandingsRow {
    fn from(entrant: &Entrant) -> Self {
        let shown = entrant.playing.as_ref().or(entrant.latest.as_ref());
        let rating = entrant.playing.as_ref().map(|version| version.rating);
        let rating = rating.filter(|rating| entrant.games > 0 || rating.deviation == 0.0);
        let problem = entrant.latest.as_ref().filter(|it| it.status != Status::Playing);
        Self {
            id: entrant.id,
            rank: None,
            name: entrant.name.clone(),
            role: entrant.role,
            status: entrant.status(),
            version: shown.map(|version| version.number),
            language: shown.map(|version| version.language.clone()).unwrap_or_default(),
            games: entrant.games,
            rating: rating.map(|rating| rating.mean),
            deviation: rating.map(|rating| rating.deviation),
            problem: problem.map(Attempt::from),
        }
    }
}

impl StandingsRow {
    /// The rating with its 95% interval, or a dash.
    pub fn rating_text(&self) -> String {
        match self.rating.zip(self.deviation) {
            Some((rating, 0.0)) => format!("{rating:.0} fixed"),
            Some((rating, deviation)) => format!("{rating:.0} ± {:.0}", 2.0 * deviation),
            None => "-".to_owned(),
        }
    }

    fn order(&self, other: &Self) -> std::cmp::Ordering {
        let rating =
            |row: &Self| row.rating.filter(|_| row.status == Status::Playing).unwrap_or(f64::MIN);
        let rest = |row: &Self| (row.status != Status::Playing, row.name.to_lowercase());
        rating(other).total_cmp(&rating(self)).then_with(|| rest(self).cmp(&rest(other)))
    }
}

impl Standings {
    /// Entrants and house bots together, the best first.
    pub fn rows(&self) -> Vec<&StandingsRow> {
        let mut rows: Vec<_> = self.entrants.iter().chain(&self.house).collect();
        rows.sort_by(|a, b| a.order(b));
        rows
    }
}

/// The rank of each value, from 1 for the highest. Equal values share the better rank.
pub(crate) fn ranks(values: &[f64]) -> Vec<usize> {
    let mut sorted = values.to_vec();
    sorted.sort_by(|a, b| b.total_cmp(a));
    values.iter().map(|value| 1 + sorted.partition_point(|other| other > value)).collect()
}

impl League {
    /// The table as it stands.
    pub fn standings(&self) -> Result<Standings> {
        let (entrants, games, final_table) = self.store.snapshot(|| {
            Ok((self.store.entrants(i64::MAX)?, self.store.ranked_games()?, self.final_table()?))
        })?;
        let shown = entrants.iter().filter(|it| it.role != Role::House || !it.withdrawn);
        let mut rows: Vec<_> = shown.map(StandingsRow::from).collect();
        rows.sort_by(StandingsRow::order);
        let is_ranked = |it: &StandingsRow| {
            (it.role, it.status) == (Role::Entrant, Status::Playing) && it.rating.is_some()
        };
        let ratings: Vec<_> =
            rows.iter().filter(|it| is_ranked(it)).filter_map(|it| it.rating).collect();
        for (row, rank) in rows.iter_mut().filter(|it| is_ranked(it)).zip(ranks(&ratings)) {
            row.rank = Some(rank);
        }
        let (house, entrants) = rows.into_iter().partition(|row| row.role == Role::House);
        let title = self.settings.title.clone();
        Ok(Standings { format_version: FORMAT_VERSION, title, games, entrants, house, final_table })
    }
}
