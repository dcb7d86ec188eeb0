//! Where a player's halite came from and went.

mod recorder;
#[cfg(test)]
mod tests;

use std::ops::{Index, IndexMut};

use saltern_game::Halite;
use serde::{Deserialize, Serialize};

pub use recorder::LedgerRecorder;

/// Declares each entry once, as a field of [`Ledger`] and a variant of [`Entry`].
macro_rules! entries {
    ($(#[doc = $meaning:literal] $sign:literal $field:ident $variant:ident $label:literal,)*) => {
        /// One player's accounts. No amount is negative: [`Entry::sign`] says which way it counts.
        ///
        /// Entries are added up from what happens in turns, and [`Self::bank`] is read from the
        /// game, so [`Self::balances`] is a real check.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub struct Ledger<T = Halite> {
            $(#[doc = $meaning] pub $field: T,)*
            /// The bank. It is the score, unless the player is out of the game.
            pub bank: T,
        }

        /// A line of a [`Ledger`], which it also indexes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Entry {
            $(#[doc = $meaning] $variant,)*
        }

        impl Entry {
            /// Every entry, income first.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The key in JSON and CSV.
            pub const fn key(self) -> &'static str {
                match self { $(Self::$variant => stringify!($field),)* }
            }

            /// The heading on a page.
            pub const fn label(self) -> &'static str {
                match self { $(Self::$variant => $label,)* }
            }

            /// A sentence on what it counts.
            pub const fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning.trim_ascii_start(),)* }
            }

            /// 1 for income, and -1 for halite that did not reach the bank or left it.
            pub const fn sign(self) -> i8 {
                match self { $(Self::$variant => $sign,)* }
            }
        }

        impl<T> Index<Entry> for Ledger<T> {
            type Output = T;

            fn index(&self, entry: Entry) -> &T {
                match entry { $(Entry::$variant => &self.$field,)* }
            }
        }

        impl<T> IndexMut<Entry> for Ledger<T> {
            fn index_mut(&mut self, entry: Entry) -> &mut T {
                match entry { $(Entry::$variant => &mut self.$field,)* }
            }
        }
    };
}

entries! {
    /// The first bank, and any cargo that a snapshot placed.
    1 start Start "Start",
    /// Halite taken from cells.
    1 mined Mined "Mined",
    /// Halite gained beyond that, by inspiration.
    1 bonus Bonus "Inspiration bonus",
    /// The cargo of other players' ships that sank on its structures.
    1 wrecks Wrecks "Wrecks received",
    /// The halite in the cells on which it built dropoffs.
    1 sites Sites "Dropoff sites",
    /// The cargo of ships that it captured.
    1 captured Captured "Cargo captured",
    /// Halite burned by moves.
    -1 fuel Fuel "Fuel",
    /// The price of its ships.
    -1 ships Ships "Ships",
    /// The full price of its dropoffs.
    -1 dropoffs Dropoffs "Dropoffs",
    /// The cargo of its ships that sank anywhere but on its own structures.
    -1 sunk Sunk "Cargo sunk",
    /// The cargo of its ships that were captured.
    -1 surrendered Surrendered "Cargo surrendered",
    /// The bank and cargo that it lost by being terminated.
    -1 forfeited Forfeited "Forfeited",
    /// The cargo that is still in its ships.
    -1 afloat Afloat "Cargo afloat",
}

impl Ledger {
    /// Whether the entries add up to the bank exactly.
    pub fn balances(&self) -> bool {
        let signed = |&entry: &Entry| i128::from(entry.sign()) * i128::from(self[entry]);
        Entry::ALL.iter().map(signed).sum::<i128>() == self.bank.into()
    }
}

/// The mean of many ledgers. It can be collected from them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MeanLedger {
    count: u64,
    /// Whole numbers, so that the order of the games changes nothing.
    sums: Ledger<i128>,
}

impl MeanLedger {
    /// Counts one more ledger.
    pub fn add(&mut self, ledger: &Ledger) {
        self.count += 1;
        self.sums.bank += i128::from(ledger.bank);
        Entry::ALL.iter().for_each(|&entry| self.sums[entry] += i128::from(ledger[entry]));
    }

    /// How many there are.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Their mean, which is all zeros if there are none.
    pub fn mean(&self) -> Ledger<f64> {
        let share = |sum: i128| sum as f64 / self.count.max(1) as f64;
        let mut mean = Ledger { bank: share(self.sums.bank), ..Ledger::default() };
        Entry::ALL.iter().for_each(|&entry| mean[entry] = share(self.sums[entry]));
        mean
    }
}

impl<'a> FromIterator<&'a Ledger> for MeanLedger {
    fn from_iter<I: IntoIterator<Item = &'a Ledger>>(ledgers: I) -> Self {
        let mut means = Self::default();
        ledgers.into_iter().for_each(|ledger| means.add(ledger));
        means
    }
}
