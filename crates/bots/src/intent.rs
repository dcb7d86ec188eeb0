//! What the bots remember of a turn, so that they can explain it.

use saltern_game::{Cell, Ship};

use crate::{Thought, Topic};

/// What one ship is doing, in a bot's own terms `R`, and where.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Intent<R> {
    pub ship: Ship,
    pub role: R,
    pub target: Cell,
}

impl<R: std::fmt::Display> Intent<R> {
    /// Remarks on the ship, its target, and the cells of `path` between them.
    pub fn thoughts(&self, path: impl IntoIterator<Item = Cell>) -> Vec<Thought> {
        let Self { ship, role, target } = self;
        let mut thoughts = vec![
            thought(ship.cell, Topic::Ship, format!("ship {}: {role}, at {target}", ship.id)),
            thought(*target, Topic::Target, format!("target of ship {}", ship.id)),
        ];
        let between = path.into_iter().filter(|cell| ![ship.cell, *target].contains(cell));
        thoughts.extend(
            between.map(|cell| thought(cell, Topic::Path, format!("way of ship {}", ship.id))),
        );
        thoughts
    }
}

pub(crate) fn thought(cell: Cell, topic: Topic, text: impl Into<String>) -> Thought {
    Thought { cell, topic, text: text.into() }
}
