//! A mark, and how it came about.

use crate::{
    ids::GameId,
    store::{Entrant, Version},
    time::Time,
};

/// One student's mark.
#[derive(Clone, Debug)]
pub struct Mark {
    /// Whose it is.
    pub entrant: Entrant,
    /// The latest version that works and was on time.
    pub version: Option<Version>,
    /// When that was handed in.
    pub handed_in: Option<Time>,
    /// Whether anyone can still hand in, so that the mark may change.
    pub provisional: bool,
    /// Why a later version, or none, is marked. The student may read these.
    pub notes: Vec<String>,
    /// One for each rule.
    pub parts: Vec<MarkPart>,
}

/// What one rule gives.
#[derive(Clone, Debug)]
pub struct MarkPart {
    /// The rule's name.
    pub name: String,
    /// The most that the rule gives.
    pub out_of: f64,
    /// What it gives, to hundredths, or why that is not known.
    pub points: Result<f64, Blank>,
    /// How the points came about, or why there are none yet.
    pub detail: String,
    /// The games behind them, in the mark of a single student.
    pub games: Vec<MarkedGame>,
}

/// A game that counts for a mark.
#[derive(Clone, Debug)]
pub struct MarkedGame {
    /// Which game it is.
    pub id: GameId,
    /// Its map and its result.
    pub text: String,
}

/// Why points are not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blank {
    /// The student's version has no verdict yet.
    Unbuilt,
    /// The league's machine could not build the student's version.
    Machine,
    /// Another student's version has no verdict yet, and may change the ranks.
    RivalUnbuilt,
    /// Games are missing under today's rules.
    Games,
    /// Some marked version has not met the others in ranked games, and can still do so.
    RankedGames,
    /// Some marked version has not met the others in ranked games, and the deadline has passed.
    NoFinal,
    /// The final lacks games of the marked versions under today's rules.
    Final,
}

impl Blank {
    /// The reason, which names nobody.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Unbuilt => "the hand-in is still to be built",
            Self::Machine => "the league's machine could not build the hand-in",
            Self::RivalUnbuilt => "another student's hand-in is still to be built",
            Self::Games => "games under today's rules are still to be played",
            Self::RankedGames => "some marked versions have no ranked games under today's rules",
            Self::NoFinal => "the final is still to be played",
            Self::Final => "the final lacks games of the marked versions under today's rules",
        }
    }

    /// What follows `saltern league` in the command that completes the mark.
    pub fn command(self) -> &'static str {
        match self {
            Self::NoFinal | Self::Final => "final",
            _ => "run",
        }
    }
}

impl Mark {
    /// The sum of the parts, unless one is blank.
    pub fn total(&self) -> Option<f64> {
        self.parts.iter().map(|part| part.points.ok()).sum::<Option<f64>>().map(rounded)
    }

    /// The first reason why there is no total.
    pub fn blank(&self) -> Option<Blank> {
        self.blanks().first().copied()
    }

    /// Every reason why there is no total, once each.
    pub fn blanks(&self) -> Vec<Blank> {
        let mut blanks: Vec<_> = self.parts.iter().filter_map(|part| part.points.err()).collect();
        blanks.sort();
        blanks.dedup();
        blanks
    }
}

/// Points with their explanation.
pub(super) struct Earned {
    pub points: f64,
    pub detail: String,
    pub games: Vec<MarkedGame>,
}

/// To hundredths, and never -0.
pub(super) fn rounded(points: f64) -> f64 {
    (points * 100.0).round() / 100.0 + 0.0
}
