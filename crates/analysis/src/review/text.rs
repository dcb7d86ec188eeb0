//! A review as text for a terminal.

use std::fmt::{self, Display, Formatter, Write};

use saltern_formats::files::printable;

use super::{Example, Finding, Review, TurningPoint};

const WIDTH: usize = 100;
/// So many findings show all their examples, and the others one.
const IN_FULL: usize = 4;
/// The most characters of an error that are quoted.
const LONGEST_ERROR: usize = 600;

/// A bot's error as one line of limited length.
pub fn excerpt(error: &str) -> String {
    let words = error.split_whitespace().collect::<Vec<_>>().join(" ");
    let letters: Vec<char> = words.chars().collect();
    if letters.len() <= LONGEST_ERROR {
        return words;
    }
    // The verdict comes first, and a traceback ends with its cause.
    let (start, end) =
        (&letters[..LONGEST_ERROR / 2], &letters[letters.len() - LONGEST_ERROR / 2..]);
    format!("{} ... {}", String::from_iter(start), String::from_iter(end))
}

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

/// Text for a terminal, in lines that fit.
#[derive(Default)]
pub struct Text(String);

impl Text {
    /// Adds a line as it is.
    pub fn line(&mut self, line: impl Display) {
        let _ = writeln!(self.0, "{line}");
    }

    /// Adds `words`, the first line after `prefix` and the others indented as far.
    pub fn paragraph(&mut self, prefix: &str, words: &str) {
        let mut line = prefix.to_owned();
        for word in words.split_whitespace().map(printable) {
            if line.len() > prefix.len() && line.chars().count() + word.chars().count() > WIDTH {
                self.line(line.trim_end());
                line = " ".repeat(prefix.len());
            }
            line = line + &word + " ";
        }
        self.line(line.trim_end());
    }

    /// Adds an example after `prefix`, and the command that draws it.
    pub fn example(&mut self, prefix: &str, example: &Example) {
        let Example { turn, x, y, text, command, .. } = example;
        self.paragraph(prefix, &format!("Turn {turn} at ({x}, {y}): {text}"));
        self.line(format_args!("{}{}", " ".repeat(prefix.len()), printable(command)));
    }
}

impl From<Text> for String {
    fn from(text: Text) -> Self {
        text.0
    }
}

impl Review {
    /// How the player did, in a sentence.
    pub fn record(&self) -> String {
        let (player, score) = (&self.player, thousands(self.mean_score as f32));
        match (self.games_reviewed, self.wins, self.gap.gap) {
            (1, _, None) => format!("{player} scored {score} alone."),
            (games, _, None) => {
                format!("{player} scored {score} on average in {games} solo games.")
            }
            (1, 1, _) => format!("{player} came first with {score}."),
            (1, _, Some(0)) => format!("{player} drew with {score}."),
            (1, ..) => format!("{player} lost with {score}."),
            (games, wins, _) => {
                format!("{player} won {wins} of {games} games, with {score} on average.")
            }
        }
    }
}

impl Display for Review {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut text = Text::default();
        text.line(printable(&self.record()));
        self.gap.sentences().iter().chain(&self.notes).for_each(|words| text.paragraph("", words));
        if self.findings.is_empty() {
            text.line("\nNo fault costs it enough to list.");
        }
        for (index, finding) in self.findings.iter().enumerate() {
            let Finding { kind, title, cost, games, summary, advice, examples, .. } = finding;
            let (number, key, cost) = (index + 1, kind.key(), thousands(*cost as f32));
            let spread = match self.games_reviewed {
                1 => String::new(),
                all => format!(", in {games} of {all} games"),
            };
            text.line(format_args!(
                "\n{number}. {title} ({key}): an estimated {cost} a game{spread}"
            ));
            text.paragraph("   ", &format!("{summary} {advice}"));
            let shown = examples.iter().take(if index < IN_FULL { usize::MAX } else { 1 });
            shown.for_each(|example| text.example("   - ", example));
        }
        if !self.turning_points.is_empty() {
            text.line("\nIts chance of coming first fell most:");
        }
        for (game, point) in &self.turning_points {
            let game = if self.games_reviewed > 1 { format!("{game}, ") } else { String::new() };
            text.paragraph("   - ", &format!("{game}{}, {}", point.turns(), point.fall()));
        }
        f.write_str(&text.0)
    }
}

impl TurningPoint {
    /// As in `turns 20 to 31`.
    pub fn turns(&self) -> String {
        match self.last_turn - self.first_turn {
            0 => format!("turn {}", self.first_turn),
            _ => format!("turns {} to {}", self.first_turn, self.last_turn),
        }
    }

    /// As in `60% to 35%: it lost a ship carrying 900.`
    pub fn fall(&self) -> String {
        format!("{:.0}% to {:.0}%: {}.", 100.0 * self.before, 100.0 * self.after, self.why)
    }
}
