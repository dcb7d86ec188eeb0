//! The review of many games. It keeps only totals, so its memory does not grow with the games.

use saltern_game::Halite;
use serde::Serialize;

use super::{
    Finding, GameReview, TurningPoint,
    finding::{self, Measurement},
    gap::{Gap, GapTotals},
};

const MOST_NOTES: usize = 3;
const MOST_TURNING_POINTS: usize = 3;

/// What a player should mend, over all its reviewed games. It displays as text for a terminal.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// The player's name in the first game.
    pub player: String,
    /// How many games there were.
    pub games_reviewed: usize,
    /// In how many of them it beat all its opponents. A solo game is no win.
    pub wins: usize,
    /// Its mean score.
    pub mean_score: Halite,
    /// The faults that cost most, by falling cost.
    pub findings: Vec<Finding>,
    /// How far it is behind its opponents, and why.
    #[serde(flatten)]
    pub gap: Gap,
    /// The deepest falls of its chance, each with the name of its game.
    #[serde(skip)]
    pub turning_points: Vec<(String, TurningPoint)>,
    /// The first few notes of the games.
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// Adds up the reviews of games. It can be collected from them.
#[derive(Clone, Debug, Default)]
pub struct ReviewTotals {
    review: Review,
    score: f64,
    notes: usize,
    gap: GapTotals,
    measurements: Vec<Measurement>,
}

impl ReviewTotals {
    /// Counts one more game.
    pub fn add(&mut self, game: &GameReview) {
        let Self { review, measurements, .. } = self;
        if review.games_reviewed == 0 {
            review.player.clone_from(&game.names[game.seat]);
        }
        review.games_reviewed += 1;
        review.wins += usize::from(game.has_won());
        self.gap.add(&game.gap);
        self.score += game.scores[game.seat] as f64;
        for new in &game.measurements {
            match measurements.iter_mut().find(|total| total.cause == new.cause) {
                Some(total) => total.add(new),
                None => measurements.push(new.clone()),
            }
        }
        self.notes += game.notes.len();
        review
            .notes
            .extend(game.notes.iter().map(|note| format!("{}: {note}", game.source.name())));
        review.notes.truncate(MOST_NOTES);
        let points = &mut review.turning_points;
        points.extend(game.turning_points.iter().map(|point| (game.source.name(), point.clone())));
        if points.len() > MOST_TURNING_POINTS {
            points.sort_by(|(_, a), (_, b)| (a.after - a.before).total_cmp(&(b.after - b.before)));
            points.truncate(MOST_TURNING_POINTS);
        }
    }

    /// The review of the games so far.
    pub fn review(&self) -> Review {
        let (mut review, games) = (self.review.clone(), self.review.games_reviewed.max(1));
        review.mean_score = (self.score / games as f64).round() as Halite;
        review.findings = finding::findings(&self.measurements, games, review.mean_score as f32);
        review.gap = self.gap.gap(&review.findings);
        if self.notes > MOST_NOTES {
            review.notes.push(format!("More such notes: {}.", self.notes - MOST_NOTES));
        }
        review
    }
}

impl<'a> FromIterator<&'a GameReview> for ReviewTotals {
    fn from_iter<I: IntoIterator<Item = &'a GameReview>>(games: I) -> Self {
        let mut totals = Self::default();
        games.into_iter().for_each(|game| totals.add(game));
        totals
    }
}
