//! Settings of the graded bots.

use crate::BuiltIn;

/// For each bot that builds dropoffs by a rule, the setting that stops it.
const NO_DROPOFFS: [(&str, &str, f64); 5] = [
    ("adept", "ships_per_structure", 200.0),
    ("priority", "most_structures", 1.0),
    ("hpt", "first_dropoff_ships", 200.0),
    ("hungarian", "dropoffs_until", 0.0),
    ("champion", "site_worth", 0.0),
];

impl BuiltIn {
    /// The same bot, set to build no dropoffs, if it has such a setting.
    pub fn without_dropoffs(&self) -> Option<Self> {
        let &(_, parameter, value) = NO_DROPOFFS.iter().find(|(name, ..)| *name == self.name())?;
        let mut bot = self.clone();
        bot.set(parameter, value).expect("a test sets each");
        Some(bot)
    }
}
