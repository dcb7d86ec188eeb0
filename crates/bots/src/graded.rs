//! The graded bots: a scale of opponents with measured ratings.

use crate::BuiltIn;

/// Elo ratings in duels on the contest's sizes, weakest first. `bench/ratings` measures them.
const RATINGS: &[(&str, f64)] = &[
    ("random", 120.0),
    ("quitter-3", 350.0),
    ("idle", 420.0),
    ("quitter-2", 580.0),
    ("quitter-1", 760.0),
    ("novice", 1000.0),
    ("apprentice", 1260.0),
    ("adept-late-20", 1370.0),
    ("adept", 1670.0),
    ("priority-late-15", 1770.0),
    ("priority", 2000.0),
    ("hpt-late-24", 2090.0),
    ("hpt-late-16", 2240.0),
    ("hpt-late-8", 2320.0),
    ("hpt", 2460.0),
    ("hungarian", 2540.0),
    ("fleet-late-24", 2830.0),
    ("fleet-late-18", 2880.0),
    ("fleet-late-12", 3140.0),
    ("unet", 3190.0),
    ("champion-late-36", 3240.0),
    ("champion-late-30", 3370.0),
    ("fleet", 3520.0),
    ("champion-late-24", 3550.0),
    ("champion-late-20", 3770.0),
    ("champion-late-17", 3890.0),
    ("champion-late-11", 4130.0),
    ("champion-late-5", 4360.0),
    ("champion", 4650.0),
];

/// The graded bots that each mark a step in how a bot plays, weakest first.
const MILESTONES: [&str; 8] =
    ["random", "novice", "apprentice", "adept", "priority", "hpt", "hungarian", "champion"];

/// For each bot that builds dropoffs by a rule, the setting that stops it.
const NO_DROPOFFS: [(&str, &str, f64); 5] = [
    ("adept", "ships_per_structure", 200.0),
    ("priority", "most_structures", 1.0),
    ("hpt", "first_dropoff_ships", 200.0),
    ("hungarian", "dropoffs_until", 0.0),
    ("champion", "site_worth", 0.0),
];

impl BuiltIn {
    /// Every bot that has a [rating](Self::rating), weakest first.
    pub fn graded() -> impl Iterator<Item = Self> {
        RATINGS.iter().filter_map(|(name, _)| Self::named(name))
    }

    /// The few graded bots that each play better than the last in a way of their own, weakest first.
    pub fn milestones() -> impl Iterator<Item = Self> {
        MILESTONES.into_iter().filter_map(Self::named)
    }

    /// Its measured Elo rating in duels, on the scale where `novice` has 1,000. A bot whose
    /// parameters or weights are not the defaults has none.
    pub fn rating(&self) -> Option<f64> {
        let &(name, rating) = RATINGS.iter().find(|(name, _)| *name == self.name())?;
        (Self::named(name)?.to_toml() == self.to_toml()).then_some(rating)
    }

    /// The same bot, set to build no dropoffs, if it has such a setting.
    pub fn without_dropoffs(&self) -> Option<Self> {
        let &(_, parameter, value) = NO_DROPOFFS.iter().find(|(name, ..)| *name == self.name())?;
        let mut bot = self.clone();
        bot.set(parameter, value).expect("a test sets each");
        Some(bot)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_step_of_the_scale_is_over_300() {
        let ratings: Vec<f64> = BuiltIn::graded().map(|bot| bot.rating().unwrap()).collect();
        assert_eq!(ratings.len(), RATINGS.len());
        assert!(ratings.windows(2).all(|pair| (0.0..=300.0).contains(&(pair[1] - pair[0]))));
        let milestones: Vec<_> = BuiltIn::milestones().map(|bot| bot.rating().unwrap()).collect();
        assert!(milestones.len() == MILESTONES.len() && milestones.is_sorted());
    }

    #[test]
    fn a_changed_bot_has_no_rating() {
        for (name, ..) in NO_DROPOFFS {
            let bot = BuiltIn::named(name).unwrap();
            assert!(bot.rating().is_some() && bot.without_dropoffs().unwrap().rating().is_none());
        }
    }
}
