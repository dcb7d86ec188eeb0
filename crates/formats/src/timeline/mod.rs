//! What happened in a replay of any engine: its positions, each ship's history, and its events.
//!
//! Positions and events are read from the frames, and ships keep the replay's ids. The frames do not
//! say what a ship mined or burned, so that is what today's rules give for each recorded position.
//!
//! ```
//! use saltern_formats::{Opening, Recording, timeline::{EventKind, Timeline}};
//! use saltern_game::Command;
//!
//! let mut game = Recording::new(Opening::standard(32, 1, 7)?);
//! game.step(&[[Command::Spawn]]);
//! game.step(&[[Command::Spawn]]);
//! let timeline = Timeline::new(&game.to_replay(Default::default()))?;
//! assert_eq!(timeline.events.last().unwrap().kind, EventKind::SelfCollision);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod event;
mod exits;
mod playback;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub use event::{EventKind, EventShip, GameEvent};
use foldhash::fast::RandomState;
pub use playback::{Playback, PositionError, positions};
use saltern_game::{Cell, Halite, PlayerId, Ship, ShipId, State};

use crate::replay::{MoveRecord, Replay};

/// A whole replay. To follow one turn by turn, use [`Playback`].
#[derive(Clone, Debug)]
pub struct Timeline {
    /// The position before the first turn.
    pub start: State,
    /// For each turn, the cells whose halite changed, with what they gained.
    pub changes: Vec<Vec<(Cell, Halite)>>,
    /// By seat, the bank before each turn and at the end.
    pub banks: Vec<Vec<Halite>>,
    /// Every ship that was in a position, in the order of their appearance.
    pub ships: Vec<ShipHistory>,
    /// Every event, in order.
    pub events: Vec<GameEvent>,
    /// Why it ends before the replay does.
    pub error: Option<PositionError>,
}

/// The life of one ship.
#[derive(Clone, Debug)]
pub struct ShipHistory {
    /// The turn of its first step.
    pub first_turn: u32,
    /// A step for each position that it is in. The last position of the game has no turn to follow it.
    pub steps: Vec<ShipStep>,
    /// The place among [`Timeline::events`] of the one that ended it.
    pub fate: Option<usize>,
}

/// A ship in one position, and what it did in the turn that followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ShipStep {
    /// The ship before the turn.
    pub ship: Ship,
    /// What it was told to do.
    pub order: Option<MoveRecord>,
    /// Halite taken from its cell.
    pub mined: Halite,
    /// Halite gained beyond that, by inspiration.
    pub bonus: Halite,
    /// Cargo that reached its owner's bank.
    pub delivered: Halite,
}

/// The place among the histories of each ship that has one.
type Places = HashMap<(PlayerId, ShipId), usize, RandomState>;

impl Timeline {
    /// Follows `replay` as far as its positions are possible. It fails only if the first is not.
    pub fn new(replay: &Replay) -> Result<Self, PositionError> {
        let (mut playback, mut places) = (Playback::new(replay)?, Places::default());
        let start = playback.state().clone();
        let (mut halite, banks) = (start.halite().clone(), vec![Vec::new(); start.players().len()]);
        let (changes, ships, events, error) = Default::default();
        let mut timeline = Self { start, changes, banks, ships, events, error };
        loop {
            timeline.add_position(playback.state(), &mut places);
            match playback.advance() {
                Ok(true) => timeline.add_turn(&playback, &places),
                end => return Ok(Self { error: end.err(), ..timeline }),
            }
            let changes = playback.frame().cells.iter().filter_map(|record| {
                let (cell, now) = (record.cell(), playback.state().halite()[record.cell()]);
                let gain = now - std::mem::replace(&mut halite[cell], now);
                (gain != 0).then_some((cell, gain))
            });
            timeline.changes.push(changes.collect());
        }
    }

    fn add_position(&mut self, state: &State, places: &mut Places) {
        self.banks
            .iter_mut()
            .zip(state.players())
            .for_each(|(banks, player)| banks.push(player.bank));
        for &ship in state.ships() {
            let place = places.entry((ship.owner, ship.id)).or_insert(usize::MAX);
            let goes_on = |history: &ShipHistory| {
                history.first_turn + history.steps.len() as u32 == state.turn()
            };
            if !self.ships.get(*place).is_some_and(goes_on) {
                *place = self.ships.len();
                self.ships.push(ShipHistory {
                    first_turn: state.turn(),
                    steps: Vec::new(),
                    fate: None,
                });
            }
            let step = ShipStep { ship, order: None, mined: 0, bonus: 0, delivered: 0 };
            self.ships[*place].steps.push(step);
        }
    }

    fn add_turn(&mut self, playback: &Playback<'_>, places: &Places) {
        for flows in playback.last_turn().all_ships() {
            if let Some(step) = self.latest_step(places, flows.ship.owner, flows.ship.id) {
                (step.mined, step.bonus) = (flows.mined, flows.bonus);
                // Under the earliest rules a docked ship kept its cargo until it was told to deposit.
                let docked = flows.docked.then(|| playback.state().ship_at(flows.to)).flatten();
                step.delivered =
                    (flows.deposited - flows.site - docked.map_or(0, |ship| ship.cargo)).max(0);
            }
        }
        for (seat, orders) in playback.frame().moves.iter() {
            for (ship, &order) in orders.iter().filter_map(|order| Some((order.ship()?, order))) {
                if let Some(step) = self.latest_step(places, PlayerId(seat as u8), ship) {
                    step.order = Some(order);
                }
            }
        }
        for event in playback.events() {
            let ended = event.ships.iter().filter(|_| event.kind != EventKind::Spawn);
            for EventShip { ship, .. } in ended.filter(|ended| ended.is_numbered) {
                if let Some(&place) = places.get(&(ship.owner, ship.id)) {
                    self.ships[place].fate = Some(self.events.len());
                }
            }
            self.events.push(event.clone());
        }
    }

    fn latest_step(
        &mut self,
        places: &Places,
        owner: PlayerId,
        ship: ShipId,
    ) -> Option<&mut ShipStep> {
        self.ships[*places.get(&(owner, ship))?].steps.last_mut()
    }
}
