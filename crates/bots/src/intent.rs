//! What the bots remember of a turn, so that they can explain it.

use saltern_game::{Cell, Direction, Ship, Torus};

use crate::{Thought, Topic};

/// What one ship is doing, in a bot's own terms `R`, and where.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Intent<R> {
    pub ship: Ship,
    pub role: R,
    pub target: Cell,
}

impl<R: std::fmt::Display> Intent<R> {
    /// Remarks on the ship, then its target, and then the cells of `path` between them.
    pub fn thoughts(&self, path: impl IntoIterator<Item = Cell>) -> Vec<Thought> {
        let Self { ship, role, target } = self;
        let mut thoughts = vec![
            thought(ship.cell, Topic::Ship, format!("ship {}: {role}, at {target}", ship.id)),
            thought(*target, Topic::Target, format!("target of ship {}", ship.id)),
        ];
        let between = path.into_iter().filter(|cell| ![ship.cell, *target].contains(cell));
        let way = format!("way of ship {}", ship.id);
        thoughts.extend(between.map(|cell| thought(cell, Topic::Path, way.clone())));
        thoughts.iter_mut().for_each(|thought| thought.ship = Some(ship.id));
        thoughts
    }
}

pub(crate) fn thought(cell: Cell, topic: Topic, text: impl Into<String>) -> Thought {
    Thought::new(cell, topic, text)
}

/// A shortest way from `from` to `to`, both included, that always takes the longer axis.
pub(crate) fn straight_path(torus: Torus, from: Cell, to: Cell) -> impl Iterator<Item = Cell> {
    std::iter::successors(Some(from), move |&cell| {
        let direction = match torus.offset(cell, to) {
            (0, 0) => return None,
            (dx, dy) if dx.abs() >= dy.abs() && dx > 0 => Direction::East,
            (dx, dy) if dx.abs() >= dy.abs() => Direction::West,
            (_, dy) if dy > 0 => Direction::South,
            _ => Direction::North,
        };
        Some(torus.step(cell, direction))
    })
}

/// The thoughts of ships that head straight for their targets.
pub(crate) fn along_straight_paths<R: std::fmt::Display>(
    intents: &[Intent<R>],
    torus: Torus,
) -> impl Iterator<Item = Thought> {
    intents.iter().flat_map(move |intent| {
        intent.thoughts(straight_path(torus, intent.ship.cell, intent.target))
    })
}

/// The intent of `ship` in `intents`, which are sorted by ship id.
pub(crate) fn intent_of<'a, R>(intents: &'a [Intent<R>], ship: &Ship) -> Option<&'a Intent<R>> {
    let index = intents.binary_search_by_key(&ship.id, |intent| intent.ship.id).ok()?;
    Some(&intents[index])
}

pub(crate) fn role_of<R: Copy>(intents: &[Intent<R>], ship: &Ship) -> Option<R> {
    intent_of(intents, ship).map(|intent| intent.role)
}
