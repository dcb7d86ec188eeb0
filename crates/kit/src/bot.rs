//! What every bot is.

use saltern_game::{Command, State};

use crate::Thought;

/// A player of one game. Its commands depend on nothing but its parameters and the states it saw.
pub trait Bot: Fork + Send {
    /// The commands for the coming turn.
    fn play(&mut self, state: &State) -> Vec<Command>;

    /// What lay behind the latest commands, which were given in `state`. It is asked only when
    /// someone wants to see, so a bot works the answer out here and not while it plays.
    fn thoughts(&self, _state: &State) -> Vec<Thought> {
        Vec::new()
    }
}

/// Copying a running bot, to play a position on in two ways. Every bot that is `Clone` has it.
pub trait Fork {
    /// A bot that will answer any further states as this one would.
    fn fork(&self) -> Box<dyn Bot>;
}

impl<B: Bot + Clone + 'static> Fork for B {
    fn fork(&self) -> Box<dyn Bot> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn Bot> {
    fn clone(&self) -> Self {
        self.as_ref().fork()
    }
}
