//! What the page says about a game besides what happened: chances, findings and the champion's orders.

use saltern_analysis::{
    PositionError,
    evaluation::evaluate_game,
    review::{Example, GameReview, GameSource, TurningPoint},
};
use saltern_formats::replay::Replay;
use saltern_game::{Halite, PlayerId};
use saltern_report::ExampleLink;
use serde::Serialize;

use super::champion::{self, ChampionOrders};

#[derive(Default, Serialize)]
pub(super) struct Analysis {
    /// The chance of coming first in thousandths, by seat and then by moment.
    chances: Vec<Vec<u16>>,
    /// The expected final score, likewise.
    scores: Vec<Vec<Halite>>,
    reviews: Vec<SeatReview>,
    /// For the reviewed seats.
    champion: Vec<ChampionOrders>,
    /// Why something is missing.
    notes: Vec<String>,
}

#[derive(Serialize)]
struct SeatReview {
    seat: usize,
    /// The findings as HTML, with an `a.example` for each of `examples`.
    findings: String,
    examples: Vec<PageExample>,
    turning_points: Vec<TurningPoint>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct PageExample {
    /// The number of its finding, from 1, and that finding's title.
    finding: (usize, &'static str),
    #[serde(flatten)]
    example: Example,
}

impl SeatReview {
    fn new(GameReview { seat, findings, turning_points, notes, .. }: GameReview) -> Self {
        let link = |Example { turn, x, y, .. }: &Example| ExampleLink {
            label: format!("Turn {turn} at ({x}, {y})"),
            href: format!("#turn={turn}"),
        };
        let html = saltern_report::findings(&findings, 1, link).into_string();
        let examples = (1..).zip(findings).flat_map(|(number, finding)| {
            let examples = finding.examples.into_iter();
            examples.map(move |example| PageExample { finding: (number, finding.title), example })
        });
        Self { seat, findings: html, examples: examples.collect(), turning_points, notes }
    }
}

impl Analysis {
    /// The chances of all players, and the reviews of `seats`.
    pub fn new(replay: &Replay, seats: &[PlayerId], source: &GameSource) -> Self {
        let (reviewed, (champion, note)) = rayon::join(
            || Self::reviewed(replay, seats, source),
            || champion::orders(replay, seats),
        );
        let mut analysis = reviewed.unwrap_or_else(|cause| Self {
            notes: vec![format!("This game cannot be reviewed: {cause}.")],
            ..Self::default()
        });
        analysis.notes.extend(note);
        Self { champion, ..analysis }
    }

    fn reviewed(
        replay: &Replay,
        seats: &[PlayerId],
        source: &GameSource,
    ) -> Result<Self, PositionError> {
        let reviews = GameReview::of_seats(replay, seats, source)?;
        let turns = reviews
            .first()
            .map_or_else(|| evaluate_game(replay), |review| Ok(review.evaluation.clone()))?;
        let of_seat = |seat: usize| {
            let thousandths = |chance: f32| (1000.0 * chance).round() as u16;
            turns.iter().map(|turn| (thousandths(turn.win_chance[seat]), turn.score[seat])).unzip()
        };
        let (chances, scores) = (0..replay.players.len()).map(of_seat).unzip();
        Ok(Self {
            chances,
            scores,
            reviews: reviews.into_iter().map(SeatReview::new).collect(),
            ..Self::default()
        })
    }
}
