//! What a fleet does by rule: buying ships and dropoffs, and keeping its ships apart.

use saltern_game::{Command, Direction, Halite, PlayerId, Ship, State};
use saltern_tactics::{MoveCosts, MoveSolver};
use serde::{Deserialize, Serialize};

use crate::{planes::Action, ship::way_home};

/// In these last turns, ships may sink each other on their own structures.
const STACKING_TURNS: u32 = 15;
/// A dropoff is built only this far from the player's structures, and with so many turns left.
const DROPOFF_DISTANCE: i32 = 9;
const DROPOFF_TURNS: u32 = 120;
/// A site is judged by the mean halite within this distance.
const SITE_RADIUS: i32 = 4;

/// How much one ship wants each action.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scores {
    /// In the order of [`Direction::ALL`].
    pub moves: [f32; 5],
    /// It counts only where the learner makes the purchases.
    pub construct: f32,
}

/// The rules around a policy. They are stored with its weights.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FleetRules {
    /// A player buys ships while it has fewer than this.
    pub ships: u32,
    /// It buys them only in this share of the game.
    pub spawn_until: f64,
    /// It buys them only while the map has this much halite for each ship at sea.
    pub spawn_halite: u32,
    /// It builds a dropoff once it has this many ships for each structure. With 0, it builds none.
    pub dropoff_ships: u32,
    /// The mean halite that a site needs around it.
    pub dropoff_halite: u32,
    /// Whether one assignment over the scores keeps the player's ships from meeting.
    pub avoid_collisions: bool,
}

impl FleetRules {
    /// Legal commands from `scores` for each of the player's ships. With a `spawn`, the purchases
    /// are the learner's, and not these rules'.
    pub fn commands(
        &self,
        state: &State,
        me: PlayerId,
        scores: &[Scores],
        spawn: Option<bool>,
    ) -> Vec<Command> {
        let player = state.player(me);
        let site = if spawn.is_none() { self.site(state, me) } else { None };
        let (mut bank, mut commands, mut movers) = (player.bank, Vec::new(), Vec::new());
        for (ship, &Scores { moves, construct }) in player.ships.iter().zip(scores) {
            let chooses = spawn.is_some() && moves.iter().all(|&score| construct > score);
            let builds = (chooses || site == Some(ship)) && Action::Construct.is_legal(state, ship);
            if builds && state.construct_cost(ship) <= bank {
                bank -= state.construct_cost(ship);
                commands.push(Command::Construct(ship.id));
            } else {
                let may_stack = state.turns_left() <= STACKING_TURNS;
                movers.push(MoveCosts { ship: *ship, costs: moves.map(|score| -score), may_stack });
            }
        }
        // While a ship is on a site, the bank is saved for the dropoff.
        let wanted = spawn.unwrap_or_else(|| site.is_none() && self.wants_ship(state, me));
        let spawns = wanted && bank >= state.constants().new_entity_energy_cost;
        if self.avoid_collisions {
            commands.extend(MoveSolver::default().commands(state, me, &movers, spawns));
            return commands;
        }
        let mut is_clear = true;
        for MoveCosts { ship, costs, .. } in movers {
            let ways =
                Direction::ALL.into_iter().zip(costs).rev().filter(|_| state.can_move(&ship));
            let way =
                ways.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(Direction::Still, |best| best.0);
            is_clear &= state.torus().step(ship.cell, way) != player.shipyard;
            commands.push(Command::Move(ship.id, way));
        }
        commands.extend((spawns && (is_clear || spawn.is_some())).then_some(Command::Spawn));
        commands
    }

    /// Whether they would have the player spend its money on ships.
    pub fn wants_ship(&self, state: &State, me: PlayerId) -> bool {
        let last_turn = self.spawn_until * f64::from(state.constants().max_turns);
        state.player(me).ships.len() < self.ships as usize
            && f64::from(state.turn()) <= last_turn.max(1.0)
            && state.halite_left()
                >= Halite::from(self.spawn_halite) * state.ships().count() as Halite
    }

    /// The ship on the richest site, if a dropoff is due.
    fn site<'a>(&self, state: &'a State, me: PlayerId) -> Option<&'a Ship> {
        let player = state.player(me);
        let fleet = self.dropoff_ships as usize * player.structures().count();
        if !(1..=player.ships.len()).contains(&fleet) || state.turns_left() < DROPOFF_TURNS {
            return None;
        }
        let is_remote = |ship: &&Ship| {
            let (dx, dy) = way_home(state, ship);
            dx.abs() + dy.abs() >= DROPOFF_DISTANCE && state.structure_at(ship.cell).is_none()
        };
        let row =
            |dy: i32| (dy.abs() - SITE_RADIUS..=SITE_RADIUS - dy.abs()).map(move |dx| (dx, dy));
        let around = (-SITE_RADIUS..=SITE_RADIUS).flat_map(row);
        let halite = |ship: &Ship| -> Halite {
            around
                .clone()
                .map(|(dx, dy)| state.halite()[state.torus().shift(ship.cell, dx, dy)])
                .sum()
        };
        let least = Halite::from(self.dropoff_halite) * around.clone().count() as Halite;
        let sites = player.ships.iter().filter(is_remote).map(|ship| (halite(ship), ship));
        sites.filter(|site| site.0 >= least).max_by_key(|site| site.0).map(|site| site.1)
    }
}
