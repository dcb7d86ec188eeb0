//! Caution early, when a lost ship costs the most, and attack later.

use saltern_game::{Cell, Grid, Halite, Ship};
use saltern_tactics::{Rings, count_nearby};

use super::{Order, Parameters};
use crate::{intent::Intent, steering::Threats, view::PlayerView};

pub(super) struct CombatRules<'a> {
    pub view: PlayerView<'a>,
    /// Our ships near each cell.
    pub friends: Grid<u32>,
    /// Other ships near each cell.
    pub enemies: Grid<u32>,
    threats: Threats,
    /// The surplus of cargo that makes an enemy worth attacking, if attacks have begun.
    surplus: Option<Halite>,
    majority: u32,
    /// The surplus of our own at which a ship will not enter an enemy's reach.
    wary_margin: Halite,
    flight_margin: Halite,
}

impl<'a> CombatRules<'a> {
    pub fn new(p: &Parameters, view: PlayerView<'a>, rings: &Rings, share_left: f32) -> Self {
        let fights = share_left <= p.attack_below;
        let cautious = !fights || view.progress() < p.cautious_until;
        Self {
            view,
            friends: count_nearby(
                rings,
                view.ships().iter().map(|ship| ship.cell),
                p.control_radius,
            ),
            enemies: count_nearby(rings, view.enemies().map(|ship| ship.cell), p.control_radius),
            threats: Threats::new(view),
            surplus: fights.then_some(p.attack_surplus),
            majority: p.attack_majority,
            wary_margin: if cautious { Halite::MIN } else { p.wary_margin },
            flight_margin: p.flight_margin,
        }
    }

    /// Sends explorers at the richest enemy beside them, one attacker to each.
    pub fn order_attacks(&self, intents: &mut [Intent<Order>]) {
        let (view, Some(surplus)) = (self.view, self.surplus) else { return };
        let mut victims = Vec::new();
        for intent in intents.iter_mut().filter(|intent| intent.role == Order::Explore) {
            let is_victim = |enemy: &&Ship| {
                view.load(enemy) > view.load(&intent.ship) + surplus
                    && self.friends[enemy.cell] >= self.enemies[enemy.cell] + self.majority
                    && view.state.structure_at(enemy.cell).is_none()
                    && !victims.contains(&enemy.id)
            };
            let beside = view.reach(&intent.ship).filter_map(|cell| view.enemy_at(cell));
            if let Some(victim) = beside.filter(is_victim).max_by_key(|enemy| enemy.cargo) {
                victims.push(victim.id);
                (intent.role, intent.target) = (Order::Attack, victim.cell);
            }
        }
    }

    pub fn is_dangerous(&self, Intent { ship, role, target }: &Intent<Order>, cell: Cell) -> bool {
        let Some(lightest) = self.threats.lightest(cell) else { return false };
        let surplus = self.view.load(ship) - lightest;
        if *role == Order::Attack && cell == *target {
            false
        } else if cell == ship.cell {
            surplus >= self.flight_margin
        } else {
            // Near the end, waiting for a safe way would lose the cargo anyway.
            let desperate = *role == Order::Recall
                && self.view.distance(ship.cell, *target) + 1 >= self.view.state.turns_left();
            !desperate && (surplus >= self.wary_margin || self.view.enemy_at(cell).is_some())
        }
    }
}
