//! What each ship is to do: mine a certain cell, return, or see the game out.

use std::fmt;

use saltern_game::{Cell, Ship};

use super::{
    Mind, Scene, endgame,
    prospects::{Prospects, Seeker},
    trips::Claims,
};
use crate::intent::Intent;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Mining {
        rate: f32,
    },
    /// `delays` counts the recent turns that brought it no nearer.
    Returning {
        delays: u8,
    },
    Recalled {
        spare: i32,
    },
    Raiding,
}

impl Role {
    pub fn is_homebound(self) -> bool {
        matches!(self, Self::Returning { .. } | Self::Recalled { .. })
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mining { rate } => write!(f, "mining for {rate:.0} a turn"),
            Self::Returning { .. } => f.write_str("returning"),
            Self::Recalled { spare } => write!(f, "recalled with {spare} turns to spare"),
            Self::Raiding => f.write_str("raiding"),
        }
    }
}

/// A ship does not return early with fewer turns than this left after it.
const SHORTEST_TRIP: u32 = 20;
/// A ship that is this many turns behind its schedule gives up on getting home.
const HOPELESS: i32 = 4;

impl Mind {
    /// `homes` come from [`Self::appraise_homes`].
    pub(super) fn assign_tasks(
        &mut self,
        scene: Scene,
        prospects: &Prospects,
        homes: &[(Cell, f32)],
    ) {
        let seat = scene.seat;
        let before = std::mem::take(&mut self.intents);
        let mut seekers = Vec::new();
        self.targets.clear();
        for (ship, spare) in seat.ships().iter().zip(endgame::spare_turns(scene, &self.homes)) {
            let last =
                before.binary_search_by_key(&ship.id, |it| it.ship.id).ok().map(|it| before[it]);
            let duty = self.duty(scene, ship, last, spare);
            if duty.is_none() {
                let mining = last.filter(|it| matches!(it.role, Role::Mining { .. }));
                let seeker = prospects.seeker(ship, mining.map(|it| it.target));
                self.bid(prospects, ship, seeker);
                seekers.push((self.intents.len(), seeker));
            }
            // A ship for which no cell is found has only this left to do.
            let idle = if endgame::is_empty(scene, ship) {
                Role::Raiding
            } else {
                Role::Recalled { spare }
            };
            let target = self.future_homes.site(ship.cell);
            self.intents.push(Intent { ship: *ship, role: duty.unwrap_or(idle), target });
        }
        let mut claims = Claims::new(seat.state.torus());
        for ((index, seeker), chosen) in seekers.into_iter().zip(self.targets.chosen()) {
            let (intent, Some((cell, _))) = (&mut self.intents[index], chosen) else { continue };
            mine_or_return(prospects, intent, seeker, cell, homes);
            if scene.style.stops > 0 && !intent.role.is_homebound() {
                let ship = intent.ship.id;
                claims.add(ship, &self.claims.trip(prospects, ship, seeker, cell));
            }
        }
        self.claims = claims;
        let mut taken = Vec::new();
        for Intent { ship, target, .. } in
            self.intents.iter_mut().filter(|it| it.role == Role::Raiding)
        {
            *target = endgame::ambush(scene, ship, &mut taken).unwrap_or(ship.cell);
        }
    }

    /// Enters a ship into the matching, with its best cells by the formula, and by their trips.
    fn bid(&mut self, prospects: &Prospects, ship: &Ship, seeker: Seeker) {
        self.targets.add(|shortlist| {
            if prospects.scene.style.stops == 0 {
                return prospects.offer(seeker, shortlist);
            }
            self.candidates.clear();
            prospects.offer(seeker, &mut self.candidates);
            for &(cell, score) in self.candidates.best() {
                let trip = self.claims.trip(prospects, ship.id, seeker, cell);
                shortlist.offer(cell, prospects.revise(seeker, score, trip.turns));
            }
        });
    }

    /// The role of a ship that is not free to mine.
    fn duty(
        &self,
        scene: Scene,
        ship: &Ship,
        last: Option<Intent<Role>>,
        spare: i32,
    ) -> Option<Role> {
        let (style, homes) = (scene.style, &self.future_homes);
        if scene.seat.is_home(ship.cell) {
            return None;
        }
        if spare <= style.recall_margin as i32 {
            let raids = endgame::is_empty(scene, ship) || spare < -HOPELESS;
            return Some(if raids { Role::Raiding } else { Role::Recalled { spare } });
        }
        match last.map(|it| (it.role, it.ship.cell)) {
            Some((Role::Returning { delays }, from)) => {
                let nearer = homes.distance(ship.cell) < homes.distance(from);
                let delays =
                    if nearer { delays.saturating_sub(1) } else { delays.saturating_add(2) };
                Some(Role::Returning { delays })
            }
            _ => (ship.cargo as f32 >= style.full_cargo * scene.rules.hold)
                .then_some(Role::Returning { delays: 0 }),
        }
    }
}

/// Mining on at `cell` must beat leaving that room to the next trip, if there is time for one.
fn mine_or_return(
    prospects: &Prospects,
    intent: &mut Intent<Role>,
    seeker: Seeker,
    cell: Cell,
    homes: &[(Cell, f32)],
) {
    let (Scene { seat, style, rules, .. }, Intent { ship, role, target }) =
        (prospects.scene, intent);
    let prospect = prospects.judge(seeker, cell, seat.distance(ship.cell, cell));
    let usual = homes.iter().find(|home| home.0 == *target).map_or(0.0, |home| home.1);
    let slow = prospects.delay(seeker, prospect) > style.patience * usual * seeker.room;
    let time = seat.state.turns_left() > seat.distance(ship.cell, *target) + SHORTEST_TRIP;
    if slow && time && ship.cargo as f32 > style.least_cargo * rules.hold {
        *role = Role::Returning { delays: 0 };
    } else {
        (*role, *target) = (Role::Mining { rate: 1.0 / prospect.slowness }, cell);
    }
}
