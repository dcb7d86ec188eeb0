//! The optional rule by which outnumbered ships change sides.

use super::{Event, Fate, Turn, order};
use crate::{MAX_PLAYERS, PlayerId, Ship, State};

impl State {
    pub(super) fn capture(&mut self, turn: &mut Turn) {
        let tie_order = order::of(&self.players, |_| true);
        let captives = &mut turn.scratch.captives;
        captives.clear();
        captives.extend(
            self.ships().filter_map(|ship| Some((*ship, self.captor_of(ship, &tie_order)?))),
        );
        if captives.is_empty() {
            return;
        }
        for (old, _) in captives.iter() {
            self.ship_indexes[old.cell] = None;
            let notes = &mut turn.scratch.plans[old.owner.index()].notes;
            if let Ok(index) = notes.before.binary_search_by_key(&old.id, |ship| ship.id) {
                notes.progress[index].fate = Fate::Captured;
            }
        }
        for owner in self.player_ids() {
            self.players[owner.index()].ships.retain(|ship| self.ship_indexes[ship.cell].is_some());
            self.renumber_ships(owner);
        }
        for &(old, captor) in captives.iter() {
            let new = Ship::new(self.new_ship_id(), captor, old.cell, old.cargo);
            self.add_ship(new);
            turn.events.push(Event::Capture { old, new });
        }
    }

    fn captor_of(&self, ship: &Ship, tie_order: &[PlayerId]) -> Option<PlayerId> {
        let (torus, radius) = (self.torus(), self.constants.capture_radius as i32);
        // Offsets up to half a side reach every cell once, even on a tiny map.
        let span = |side: usize, reach: i32| {
            (-reach).max(-((side as i32 - 1) / 2))..=reach.min(side as i32 / 2)
        };
        let mut counts = [0u32; MAX_PLAYERS];
        for dy in span(torus.height(), radius) {
            for dx in span(torus.width(), radius - dy.abs()) {
                if let Some(ship_index) = self.ship_indexes[torus.shift(ship.cell, dx, dy)] {
                    counts[ship_index.owner().index()] += 1;
                }
            }
        }
        let enemies = tie_order.iter().copied().filter(|&id| id != ship.owner);
        let strongest = enemies.min_by_key(|id| std::cmp::Reverse(counts[id.index()]))?;
        let needed =
            counts[ship.owner.index()].saturating_add(self.constants.ships_above_for_capture);
        (counts[strongest.index()] >= needed).then_some(strongest)
    }
}
