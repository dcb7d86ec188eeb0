//! Caution early, when a lost ship costs the most, and attack later.

use saltern_game::{Cell, Grid, Halite, Ship};
use saltern_tactics::{Rings, census};

use super::{Order, Parameters};
use crate::{intent::Intent, seat::Seat, steering::Threats};

pub(super) struct Combat<'a> {
    pub seat: Seat<'a>,
    /// Our ships near each cell.
    pub friends: Grid<u32>,
    /// Other ships near each cell.
    pub foes: Grid<u32>,
    threats: Threats,
    /// The surplus of cargo that makes an enemy worth attacking, if attacks have begun.
    surplus: Option<Halite>,
    majority: u32,
    /// The surplus of our own at which a ship will not enter an enemy's reach.
    wary_margin: Halite,
    flight_margin: Halite,
}

impl<'a> Combat<'a> {
    pub fn new(p: &Parameters, seat: Seat<'a>, rings: &Rings, share_left: f32) -> Self {
        let fights = share_left <= p.attack_below.of(seat.state);
        let cautious = !fights || seat.progress() < p.cautious_until;
        Self {
            seat,
            friends: census(rings, seat.ships().iter().map(|ship| ship.cell), p.control_radius),
            foes: census(rings, seat.enemies().map(|ship| ship.cell), p.control_radius),
            threats: Threats::new(seat),
            surplus: fights.then_some(p.attack_surplus.of(seat.state)),
            majority: p.attack_majority.of(seat.state),
            wary_margin: if cautious { Halite::MIN } else { p.wary_margin },
            flight_margin: p.flight_margin,
        }
    }

    /// Sends explorers at the richest enemy beside them, one attacker to each.
    pub fn order_attacks(&self, intents: &mut [Intent<Order>]) {
        let (seat, Some(surplus)) = (self.seat, self.surplus) else { return };
        let mut victims = Vec::new();
        for intent in intents.iter_mut().filter(|intent| intent.role == Order::Explore) {
            let is_prey = |enemy: &&Ship| {
                seat.load(enemy) > seat.load(&intent.ship) + surplus
                    && self.friends[enemy.cell] >= self.foes[enemy.cell] + self.majority
                    && seat.state.structure_at(enemy.cell).is_none()
                    && !victims.contains(&enemy.id)
            };
            let beside = seat.reach(&intent.ship).filter_map(|cell| seat.enemy_at(cell));
            if let Some(victim) = beside.filter(is_prey).max_by_key(|enemy| enemy.cargo) {
                victims.push(victim.id);
                (intent.role, intent.target) = (Order::Attack, victim.cell);
            }
        }
    }

    pub fn is_dangerous(&self, Intent { ship, role, target }: &Intent<Order>, cell: Cell) -> bool {
        let Some(lightest) = self.threats.lightest(cell) else { return false };
        let surplus = self.seat.load(ship) - lightest;
        if *role == Order::Attack && cell == *target {
            false
        } else if cell == ship.cell {
            surplus >= self.flight_margin
        } else {
            // Near the end, cargo that waits is lost as surely as cargo that sinks.
            let desperate = *role == Order::Recall
                && self.seat.distance(ship.cell, *target) + 1 >= self.seat.state.turns_left();
            !desperate && (surplus >= self.wary_margin || self.seat.enemy_at(cell).is_some())
        }
    }
}
