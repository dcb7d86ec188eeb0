//! What a run shows, in sentences: who is best, by how much, and how surely.

use saltern_stats::{Estimate, Evidence, Measure, Verdict};

use super::{BotSummary, Summary};
use crate::Pairing;

impl Summary {
    pub(super) fn opening_line(&self) -> String {
        let (Self { run, seed, games, .. }, maps) = (self, self.tally.maps);
        format!("Run {run}, seed {seed}: {games} games on {maps} maps. Intervals are 95%.")
    }

    /// What the run shows, and how often each bot was terminated in it.
    pub(super) fn conclusion(&self) -> String {
        let counts = self.bots.iter().map(|bot| (&bot.name, bot.faults.values().sum::<u64>()));
        let counts =
            counts.filter(|&(_, count)| count > 0).map(|(name, count)| format!("{name} {count}"));
        match &counts.collect::<Vec<_>>()[..] {
            [] => self.finding(),
            counts => format!("{} Terminations: {}.", self.finding(), counts.join(", ")),
        }
    }

    fn finding(&self) -> String {
        let (settings, order) = (&self.tally.settings, self.order());
        match (&self.sprt, &order[..]) {
            (_, []) => "No game has been played yet.".to_owned(),
            (Some(test), _) => self.verdict(&test.evidence, test.decided_by_faults),
            (_, &[only]) => {
                let BotSummary { name, overall, .. } = &self.bots[only];
                format!("{name} ends a game with {} halite.", overall.score.with_error(0))
            }
            _ if settings.pairing == Pairing::Paired => self.variants_against_baseline(),
            _ if settings.fixed_bots() > 0 && order.len() > 2 => self.against_the_field(),
            (_, [0, 1]) if self.bots[0].overall.wins < self.bots[1].overall.wins => {
                self.best_against_next(1, 0)
            }
            (_, &[first, second, ..]) => self.best_against_next(first, second),
        }
    }

    fn best_against_next(&self, first: usize, second: usize) -> String {
        let (best, next) = (&self.bots[first], &self.bots[second].name);
        let (name, count) = (&best.name, self.bots.len());
        let lead = if count > 2 {
            format!("{name} comes first of {count} bots, and {next} second. ")
        } else {
            String::new()
        };
        let Some(against) = best.opponents.iter().find(|against| against.bot == second) else {
            return lead + "They have not met.";
        };
        let has_two_maps = against.relative_margin.interval().is_some();
        let finding = match against.ahead.map(|share| share - 0.5).sign() {
            1 if has_two_maps => format!("{name} is stronger than {next}"),
            -1 if has_two_maps => format!("{name} is weaker than {next} where they meet"),
            _ => format!("{name} is not clearly stronger or weaker than {next}"),
        };
        format!(
            "{lead}{finding}: it finished ahead in {} of {} games, with a margin of {}%.",
            share(against.ahead),
            against.games,
            against.relative_margin.percent().signed(1),
        )
    }

    fn against_the_field(&self) -> String {
        let BotSummary { name, overall, .. } = &self.bots[0];
        let (games, par) = (overall.games, overall.par_win_rate);
        format!(
            "{name} is {} its opponents: it won {} of {games} games, where par is {:.0}%, with a \
             margin of {}%.",
            compared(overall.win_rate.map(|share| share - par).sign()),
            share(overall.win_rate),
            par * 100.0,
            overall.relative_margin.percent().signed(1),
        )
    }

    fn variants_against_baseline(&self) -> String {
        let (Some(best), Some(baseline)) =
            (self.ranked_variants().next(), self.tally.settings.baseline())
        else {
            return "No map is complete yet.".to_owned();
        };
        let (name, baseline, count) =
            (&self.bots[best.bot].name, &self.bots[baseline].name, self.variants.len());
        let mut text = format!(
            "{name} is {} {baseline} against the same opponents: over {} maps its margin differs by {} \
             points, and its halite by {}.",
            compared(best.relative_margin.sign()),
            best.maps,
            best.relative_margin.percent().signed(1),
            best.score.signed(0),
        );
        if count > 1 {
            let with_sign = |sign| {
                self.variants
                    .iter()
                    .filter(|variant| variant.relative_margin.sign() == sign)
                    .count()
            };
            text = format!(
                "{name} did best of {count} variants. {text} Clearly stronger than {baseline}: {} of {count}. Clearly weaker: {}.",
                with_sign(1),
                with_sign(-1)
            );
        }
        text
    }

    fn verdict(&self, evidence: &Evidence, decided_by_faults: bool) -> String {
        let Evidence { test, observations, llr, verdict, capped, mean, .. } = *evidence;
        let ([low, high], [fail, pass]) = (test.bounds, test.thresholds());
        let (name, gains) = (&self.bots[0].name, &self.tally.gains[0]);
        let unit = if test.measure == Measure::Wins { " Elo" } else { "%" };
        let finding = match verdict {
            Verdict::Passed => format!("passed: {name} gains more than {low}{unit}"),
            Verdict::Failed => format!("failed: {name} gains less than {high}{unit}"),
            Verdict::Undecided => format!("is undecided between gains of {low} and {high}{unit}"),
        };
        let is_paired = self.tally.settings.pairing == Pairing::Paired;
        let over = if is_paired { format!(" over {}", self.bots[1].name) } else { String::new() };
        let measured = match test.measure {
            Measure::Wins if is_paired => format!("{:+.1} points", mean * 100.0),
            Measure::Wins => format!("{:.1}%", 50.0 + mean * 100.0),
            Measure::Margin => format!("{:+.1}%", mean * 100.0),
        };
        let mut text = format!(
            "SPRT {finding}{over} in {}. It measured {measured} on {observations} maps (LLR {llr:.2}, \
             limits {fail:.2} and {pass:.2}).",
            statistic(evidence),
        );
        if capped > 0 {
            let uncapped = gains.relative_margin.estimate().percent().signed(1);
            text += &format!(" The cap applied on {capped}; without it the mean is {uncapped}%.");
        }
        if decided_by_faults {
            text += " Faults decided it, not play.";
        }
        text
    }

    /// What a reader must know to make sense of the standings.
    pub(super) fn notes(&self) -> Vec<String> {
        let (names, mut notes) = (&self.tally.settings.names, Vec::new());
        for (&twin, &original) in &self.tally.settings.twins {
            notes.push(format!("{} is the same bot as {}.", names[twin], names[original]));
        }
        if self.tally.maps > self.observations {
            notes.push("A seating that would repeat a game was played on a new map.".to_owned());
        }
        if 2 * self.tally.mirrored_maps > self.tally.maps {
            notes.push(format!(
                "On {} maps the scores were the same from both seats. The intervals allow for that, \
                 and --one-game-per-seed would learn as much from fewer games.",
                self.tally.mirrored_maps
            ));
        }
        let eliminated = self.ranked().filter(|bot| bot.eliminations > 0);
        let eliminated = eliminated.map(|bot| format!("{} {}", bot.name, bot.eliminations));
        if let list @ [_, ..] = &eliminated.collect::<Vec<_>>()[..] {
            notes.push(format!(
                "Eliminations: {}. A bot with no ship and too little halite for one is out, and \
                 scores 0. If one bot is left, the game ends, and it wins with what it has so far.",
                list.join(", ")
            ));
        }
        let waiting = self.bots.iter().filter(|bot| bot.overall.games == 0).map(|bot| &*bot.name);
        if let list @ [_, ..] = &waiting.collect::<Vec<_>>()[..] {
            notes.push(format!("Not ranked, for want of games: {}.", list.join(", ")));
        }
        notes
    }
}

/// What a test is about.
pub(super) fn statistic(evidence: &Evidence) -> String {
    match evidence.test.measure {
        Measure::Wins => "the share of opponents beaten".to_owned(),
        Measure::Margin => format!("mean margin, capped at ±{:.0}% a map", evidence.cap * 100.0),
    }
}

/// As in `70% (60-78)`.
fn share(estimate: Estimate) -> String {
    estimate.percent().with_range(0).replace(" (", "% (")
}

fn compared(sign: i8) -> &'static str {
    match sign {
        1 => "stronger than",
        -1 => "weaker than",
        _ => "not clearly stronger or weaker than",
    }
}
