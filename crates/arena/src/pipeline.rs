//! Puts results back into the order in which their games were planned.

use std::{collections::VecDeque, ops::ControlFlow};

use crate::{Error, GameResult, Job, Work, error::Result};

/// The most games between the first that is not counted and the last that is planned.
const WINDOW: usize = 2048;

/// A sequence of games, numbered from 1, whose later ones may depend on the earlier.
pub trait GameSequence: Send {
    /// What a game is for.
    type Fixture: Send;
    /// What is kept of its result.
    type Outcome: Send;

    /// The next game, or `None` until more have been counted.
    fn plan(&mut self) -> Option<Self::Fixture>;

    /// The outcome, if an earlier process has stored it.
    fn recall(&mut self, number: u64, fixture: &Self::Fixture) -> Result<Option<Self::Outcome>>;

    /// The game to play for a fixture.
    fn job(&self, fixture: &Self::Fixture) -> Job;

    /// Stores a game that has just ended.
    fn store(
        &mut self,
        number: u64,
        of: &Self::Fixture,
        played: GameResult,
    ) -> Result<Self::Outcome>;

    /// Takes the outcomes in order.
    fn count(&mut self, fixture: Self::Fixture, outcome: Self::Outcome) -> ControlFlow<()>;
}

/// The [`Work`] of a [`GameSequence`].
pub struct Pipeline<'a, C: GameSequence> {
    sequence: &'a mut C,
    /// The number of the game at the front of the window.
    first: u64,
    window: VecDeque<(C::Fixture, Option<C::Outcome>)>,
    flow: ControlFlow<()>,
}

impl<'a, C: GameSequence> Pipeline<'a, C> {
    /// Begins at the first game.
    pub fn new(sequence: &'a mut C) -> Self {
        Self { sequence, first: 1, window: VecDeque::new(), flow: ControlFlow::Continue(()) }
    }

    fn count_what_is_due(&mut self) {
        while self.flow.is_continue()
            && self.window.front().is_some_and(|(_, outcome)| outcome.is_some())
            && let Some((fixture, Some(outcome))) = self.window.pop_front()
        {
            self.first += 1;
            self.flow = self.sequence.count(fixture, outcome);
        }
    }
}

impl<C: GameSequence> Work for Pipeline<'_, C> {
    fn take(&mut self) -> Result<Option<(u64, Job)>> {
        while self.flow.is_continue()
            && self.window.len() < WINDOW
            && let Some(fixture) = self.sequence.plan()
        {
            // Looking up the games of a long run takes seconds, in which no game notices a signal.
            if saltern_referee::is_interrupted() {
                return Err(Error::Interrupted);
            }
            let number = self.first + self.window.len() as u64;
            let outcome = self.sequence.recall(number, &fixture)?;
            let job = outcome.is_none().then(|| self.sequence.job(&fixture));
            self.window.push_back((fixture, outcome));
            if let Some(job) = job {
                return Ok(Some((number, job)));
            }
            self.count_what_is_due();
        }
        Ok(None)
    }

    fn finish(&mut self, ticket: u64, played: GameResult) -> Result<ControlFlow<()>> {
        if let Some(fault) = played.faults().find(|fault| fault.turn == 0) {
            return Err(Error::Run(format!("a bot cannot start: {}", fault.message)));
        }
        let place =
            ticket.checked_sub(self.first).and_then(|place| self.window.get_mut(place as usize));
        // An executor that retries may report a game twice.
        if let Some((fixture, outcome @ None)) = place {
            if !played.outputs.is_empty() {
                self.sequence.job(fixture).learn_outputs(&played);
            }
            *outcome = Some(self.sequence.store(ticket, fixture, played)?);
            self.count_what_is_due();
        }
        Ok(self.flow)
    }
}
