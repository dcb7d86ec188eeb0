//! The answers of the first three steps, which every later one uses.

use super::{combat::Combat, inspiration::Inspiration, outlook::Outlook};

pub(super) struct Forecasts<'a> {
    pub outlook: Outlook,
    pub inspiration: Inspiration,
    pub combat: Combat<'a>,
}
