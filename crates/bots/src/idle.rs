//! `idle`: the opponent that stays out of the way.

use saltern_game::{Command, PlayerId, State};

use crate::{Bot, definition::Definition};

parameters! {
    /// `idle` has nothing to set.
    pub(crate) struct Parameters {}
}

#[derive(Clone)]
pub(crate) struct Idle;

impl Definition for Idle {
    const NAME: &str = "idle";
    const REVISION: u32 = 1;
    const SUMMARY: &str = "Does nothing, and keeps its starting bank";
    type Parameters = Parameters;

    fn start(_: &Parameters, _: &State, _: PlayerId) -> Self {
        Self
    }
}

impl Bot for Idle {
    fn play(&mut self, _: &State) -> Vec<Command> {
        Vec::new()
    }
}
