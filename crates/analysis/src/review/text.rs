//! A review as text for a terminal.

use std::fmt::{self, Display, Formatter};

use saltern_formats::files::printable;

use super::{Finding, Review, TurningPoint};

const WIDTH: usize = 100;
/// So many findings show all their examples, and the others one.
const IN_FULL: usize = 4;

/// A whole number with commas between the thousands.
pub fn thousands(number: f32) -> String {
    let mut text = (number.round() as i64).unsigned_abs().to_string();
    for place in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(place, ',');
    }
    if number.round() < 0.0 { format!("-{text}") } else { text }
}

/// A mean count, with a decimal while that matters.
pub(super) fn number(count: f32) -> String {
    match count {
        _ if count >= 10.0 || count.fract() == 0.0 => thousands(count),
        ..0.1 => format!("{count:.2}"),
        _ => format!("{count:.1}"),
    }
}

impl Display for Review {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (player, score) = (printable(&self.player), thousands(self.mean_score as f32));
        match (self.games_reviewed, self.wins) {
            (1, 1) => writeln!(f, "{player} came first with {score}.")?,
            (1, _) => writeln!(f, "{player} lost with {score}.")?,
            (games, wins) => {
                writeln!(f, "{player} won {wins} of {games} games, with {score} on average.")?;
            }
        }
        self.notes.iter().try_for_each(|note| paragraph(f, "", note))?;
        if self.findings.is_empty() {
            writeln!(f, "\nNo fault costs it enough to list.")?;
        }
        for (index, finding) in self.findings.iter().enumerate() {
            let Finding { kind, title, cost, games, .. } = finding;

            let cost = thousands(*cost as f32);
            write!(f, "\n{}. {title} ({}): {cost} halite a game", index + 1, kind.key())?;
            match self.games_reviewed {
                1 => writeln!(f)?,
                all => writeln!(f, ", in {games} of {all} games")?,
            }
            details(f, finding, index < IN_FULL)?;
        }
        if !self.turning_points.is_empty() {
            writeln!(f, "\nIts chance of coming first fell most:")?;
        }
        for (replay, point) in &self.turning_points {
            let TurningPoint { first_turn, last_turn, before, after, why, .. } = point;
            let game = if self.games_reviewed > 1 { format!("{replay}, ") } else { String::new() };
            let turns = match last_turn - first_turn {
                0 => format!("turn {first_turn}"),
                _ => format!("turns {first_turn} to {last_turn}"),
            };
            let (before, after) = (100.0 * before, 100.0 * after);
            paragraph(f, "   - ", &format!("{game}{turns}, {before:.0}% to {after:.0}%: {why}."))?;
        }
        Ok(())
    }
}

/// All of a finding if `in_full`, and otherwise its summary, advice and worst example.
fn details(f: &mut Formatter<'_>, finding: &Finding, in_full: bool) -> fmt::Result {
    paragraph(f, "   ", &format!("{} {}", finding.summary, finding.advice))?;
    for example in finding.examples.iter().take(if in_full { usize::MAX } else { 1 }) {
        let place = format!("Turn {} at ({}, {})", example.turn, example.x, example.y);
        paragraph(f, "   - ", &format!("{place}: {}", example.text))?;
        writeln!(f, "     {}", printable(&example.command))?;
    }
    Ok(())
}

/// Writes `text` in lines that fit, the first after `prefix` and the others indented as far.
fn paragraph(f: &mut Formatter<'_>, prefix: &str, text: &str) -> fmt::Result {
    let mut line = prefix.to_owned();
    for word in text.split_whitespace().map(printable) {
        if line.len() > prefix.len() && line.chars().count() + word.chars().count() > WIDTH {
            writeln!(f, "{}", line.trim_end())?;
            line = " ".repeat(prefix.len());
        }
        line = line + &word + " ";
    }
    writeln!(f, "{}", line.trim_end())
}
