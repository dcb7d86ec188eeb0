//! A bot's Elo rating, on the scale that the graded bots' measured ratings fix.

use std::fmt;

use saltern_arena::{Result, require};
use saltern_bots::BuiltIn;
use saltern_formats::files::printable;
use saltern_stats::rating::{Pair, Rating, fit_field};
use serde::Serialize;

use crate::{
    MatchRecord, Session,
    session::{has_won, named},
};

/// The games between two fits of the rating, at first. Later it is half of the games so far.
const FIRST_BATCH: usize = 4;
/// The standard errors on each side of a 95% interval.
const ERRORS: f64 = 1.96;

/// A bot's rating. It displays as text for a terminal.
#[derive(Clone, Debug, Serialize)]
pub struct BotRating {
    /// The bot.
    pub bot: String,
    /// The most probable rating.
    pub rating: f64,
    /// The lower end of its 95% interval, with the graded bots' ratings taken as exact.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The games in all.
    pub games: usize,
    /// The games in which it was terminated. They count as losses.
    pub terminations: usize,
    /// The error of the first of those.
    pub error: Option<String>,
    /// Its record against each opponent, weakest first.
    pub matches: Vec<MatchRecord>,
}

impl Session<'_> {
    /// Plays `games` duels, each against one of the two graded bots nearest to the rating so far.
    pub fn rate(&mut self, games: usize) -> Result<BotRating> {
        require(self.has_only_duels(), "ratings are of duels: --players must be 2")?;
        self.begin_stage("against the graded bots", games as u64);
        let graded: Vec<_> = BuiltIn::graded().collect();
        // The bot has the index after theirs.
        let fixed: Vec<_> = graded.iter().map(BuiltIn::rating).chain([None]).collect();
        let (me, mut rating) = (graded.len(), Rating::after(None));
        let mut pairs: Vec<_> = (0..me).map(|b| Pair { a: me, b, weight: 0.0, won: 0.0 }).collect();
        let record = |bot: &BuiltIn| MatchRecord { opponent: bot.name().into(), games: 0, wins: 0 };
        let mut matches: Vec<_> = graded.iter().map(record).collect();
        let (mut played, mut terminations, mut error) = (0, 0, None);
        while played < games {
            let gap = |&index: &usize| (fixed[index].unwrap_or_default() - rating.mean).abs();
            let mut nearest: Vec<_> = (0..me).collect();
            nearest.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
            let opponent = |map: usize| nearest[map / 2 % 2];
            let maps = played..games.min(played + FIRST_BATCH.max(played / 2));
            let jobs = maps.clone().map(|map| self.job(&named(graded[opponent(map)].clone()), map));
            let results = self.play(jobs.collect(), |_, result| Ok(result.seats))?;
            for (map, seats) in maps.clone().zip(results) {
                let (index, seat) = (opponent(map), self.seat(map));
                let [won, lost] = [seat, 1 - seat].map(|seat| has_won(&seats, seat));
                pairs[index].weight += 1.0;
                pairs[index].won += (1.0 + f64::from(won) - f64::from(lost)) / 2.0;
                matches[index].games += 1;
                matches[index].wins += usize::from(won);
                if let Some(fault) = &seats[seat].fault {
                    terminations += 1;
                    error.get_or_insert_with(|| fault.message.clone());
                }
            }
            (played, rating) = (maps.end, fit_field(&fixed, &pairs)[me]);
        }
        matches.retain(|record| record.games > 0);
        let [low, rating, high] =
            [-ERRORS, 0.0, ERRORS].map(|errors| (rating.mean + errors * rating.deviation).round());
        let bot = self.bot.name.clone();
        Ok(BotRating { bot, rating, low, high, games, terminations, error, matches })
    }
}

impl fmt::Display for BotRating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bot, rating, low, high, games, terminations, .. } = self;
        let bot = printable(bot);
        writeln!(
            f,
            "{bot} is rated {rating} Elo (95% interval: {low} to {high}), from {games} games.\n"
        )?;
        let rows = self.matches.iter().map(|MatchRecord { opponent, games, wins }| {
            let rating = BuiltIn::named(opponent).and_then(|bot| bot.rating()).unwrap_or_default();
            [opponent.clone(), rating.to_string(), games.to_string(), wins.to_string()]
        });
        let headings = ["opponent", "rating", "games", "won"].map(String::from);
        f.write_str(&saltern_report::text_table([headings].into_iter().chain(rows), &[0]))?;
        if let Some(error) = &self.error {
            write!(
                f,
                "\n\nIt was terminated in {terminations} games, which count as losses. The first:"
            )?;
            error.lines().try_for_each(|line| write!(f, "\n  {}", printable(line)))?;
        }
        Ok(())
    }
}
