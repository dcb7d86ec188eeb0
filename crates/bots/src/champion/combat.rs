//! Step 3: what a collision is worth, which depends on who recovers the cargo.

use std::sync::Arc;

use saltern_game::{Cell, Direction, Grid, Halite, Player, PlayerId, Ship, State};
use saltern_models::moves::{Forecaster, MoveModel};
use saltern_tactics::Blur;

use super::{context::TurnContext, outlook::Outlook};
use crate::{
    Thought, Topic,
    intent::thought,
    parameters::forms::{ByPhase, ByPlayers},
    view::PlayerView,
};

parameters! {
    /// A side's strength at a cell counts its ships nearby, an empty one on the cell as 1.
    pub(super) struct Parameters {
        /// The share of a ship's strength, in the race to a wreck, that is kept with each step.
        control_decay: ByPlayers, 0.4..=1.0;
        /// The share of its strength that a full ship lacks.
        full_ship_discount: ByPlayers, 0.0..=1.0;
        /// The strength of a structure, in empty ships.
        structure_strength: ByPlayers, 0.0..=6.0;
        /// The strength of each side with nothing near.
        base_strength: ByPlayers, 0.05..=2.0;
        /// The strength taken off ours around an enemy, for the ship that would sink with it.
        attacker_strength: ByPlayers, 0.0..=1.5;
        /// The weight of the enemies' strength.
        enemy_strength_weight: ByPlayers, 0.3..=2.5;
        /// The share of a spill that is recovered, with inspiration.
        salvage: ByPhase, 0.0..=3.0;
        /// The weight of an opponent's loss of cargo.
        enemy_loss_weight: ByPlayers, 0.0..=3.0;
        /// The weight of our ship's value in a collision.
        ship_worth: ByPhase, 0.0..=2.5;
        /// The halite added to the cost of trading ships, while they are worth their price.
        trade_cost: ByPlayers, -300.0..=800.0;
        /// The halite that losing our last ship costs, with no money for another. With n ships, or
        /// the money for them, a loss costs 1 / (n √n) of it.
        elimination_cost: ByPlayers, 0.0..=20_000.0;
        /// The weight of a good collision in the choice of a move.
        boldness: ByPhase, 0.0..=2.0;
        /// The weight of a bad collision in the choice of a move.
        caution: ByPhase, 0.0..=3.0;
        /// What is added to the forecast chance of a bad collision.
        extra_collision_chance: ByPlayers, 0.0..=0.6;
        /// Whether enemy moves are forecast. If not, all five are taken to be as likely.
        forecasts: ByPlayers<bool>;
        /// The share of a good collision's value that counts as halite on the enemy's cell.
        hunting: ByPhase, 0.0..=1.5;
        /// The share of that which counts on the cells beside it.
        hunting_beside: ByPlayers, 0.0..=1.0;
        /// The share of a bad collision's cost that counts two steps from the enemy.
        far_danger: ByPlayers, 0.0..=1.0;
    }
}

/// With this many turns left a spill is lost, and this many turns earlier it is fully recovered.
const SALVAGE_ENDS: f32 = 4.0;
const SALVAGE_FADES: f32 = 20.0;
/// The share of a trade's cost that counts on our own structure, which we must keep clear.
const HOME_TRADE: f32 = 0.25;

/// The halite that a collision with a certain enemy adds to our lead, as a function of our cargo.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CollisionValue {
    empty: f32,
    per_cargo: f32,
}

impl CollisionValue {
    #[inline]
    pub fn at(self, cargo: f32) -> f32 {
        self.empty + self.per_cargo * cargo
    }

    fn times(self, factor: f32) -> Self {
        Self { empty: factor * self.empty, per_cargo: factor * self.per_cargo }
    }
}

/// The collisions that one move may lead to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Risk {
    /// What they add to the cost of the move.
    pub cost: f32,
    /// Their expected number, and what they are expected to add to our lead and to spill of the
    /// enemy's cargo.
    pub chance: f32,
    pub gain: f32,
    pub enemy_cargo: f32,
}

#[derive(Clone)]
pub(super) struct CombatModel {
    control: Blur,
    forecaster: Forecaster,
}

pub(super) struct Combat<'a> {
    turn: &'a TurnContext<'a>,
    pub p: &'a Parameters,
    control: &'a Blur,
    /// The strength at each cell: ours, and the enemies'.
    pub friends: Grid<f32>,
    pub enemies: Grid<f32>,
    /// For each cell, the worst and the best collision with an enemy near it.
    pub danger: Grid<CollisionValue>,
    pub loot: Grid<CollisionValue>,
    /// Whether an enemy could meet a ship that starts the turn on a cell.
    is_exposed: Grid<bool>,
    /// The chance of each move of the enemy on a cell.
    chances: Grid<[f32; 5]>,
    /// The halite that trading a ship for an enemy's costs us.
    pub trade: f32,
    /// The part of that which is the danger of being eliminated.
    elimination: f32,
    /// The share of a spill that is recovered. It can pass 1, since wrecks are mined inspired.
    salvage: f32,
}

impl CombatModel {
    pub fn new(p: &Parameters, model: Arc<MoveModel>, state: &State, me: PlayerId) -> Self {
        let control = Blur::new(state.torus(), p.control_decay, 7);
        Self { control, forecaster: Forecaster::new(model, state, me) }
    }

    pub fn assess<'a>(
        &'a mut self,
        turn: &'a TurnContext,
        p: &'a Parameters,
        outlook: &Outlook,
    ) -> Combat<'a> {
        let (view, factors) = (turn.view, turn.factors);
        let (state, torus) = (view.state, view.state.torus());
        let mut sides = [(); 2].map(|()| Grid::filled(torus, 0.0));
        for id in state.player_ids() {
            let (side, player) = (&mut sides[usize::from(id != view.me)], state.player(id));
            player.ships.iter().for_each(|ship| side[ship.cell] += strength(turn, p, ship));
            player.structures().for_each(|cell| side[cell] += p.structure_strength);
        }
        let [friends, enemies] = sides.map(|side| self.control.sum(&side));
        self.forecaster.follow(state);
        let mut chances = Grid::filled(torus, [0.2; 5]);
        if p.forecasts {
            self.forecaster.forecasts().for_each(|(ship, forecast)| chances[ship.cell] = forecast);
        }
        // The smaller fleet loses more of its share with each ship.
        let ours = view.ships().len() as f32 + 1.0;
        let theirs = view.enemies().count() as f32 * factors.opponent_weight + 1.0;
        let trade = outlook.ship_value * (1.0 - factors.opponent_weight * ours / theirs);
        let extra_cost = p.trade_cost * (outlook.ship_value / factors.ship_cost).min(1.0);
        let elimination = p.elimination_cost * elimination_weight(view);
        let time_to_salvage = (state.turns_left() as f32 - SALVAGE_ENDS) / SALVAGE_FADES;
        let mut combat = Combat {
            turn,
            p,
            control: &self.control,
            friends,
            enemies,
            danger: Grid::filled(torus, CollisionValue::default()),
            loot: Grid::filled(torus, CollisionValue::default()),
            is_exposed: Grid::filled(torus, false),
            chances,
            trade: trade * p.ship_worth + extra_cost + elimination,
            elimination,
            salvage: p.salvage * time_to_salvage.clamp(0.0, 1.0),
        };
        view.enemies().for_each(|enemy| combat.mark_around(enemy));
        combat
    }

    /// The likely moves of the enemies near our ships.
    pub fn thoughts(&self, state: &State) -> impl Iterator<Item = Thought> {
        self.forecaster.forecasts().flat_map(|(ship, chances)| {
            let likely =
                Direction::ALL.into_iter().zip(chances).filter(|forecast| forecast.1 >= 0.1);
            likely.map(|(way, chance)| {
                let text = format!("ship {} comes here: {:.0}%", ship.id, 100.0 * chance);
                thought(state.torus().step(ship.cell, way), Topic::Danger, text)
            })
        })
    }
}

impl Combat<'_> {
    fn mark_around(&mut self, enemy: &Ship) {
        let (turn, p, hold) = (self.turn, self.p, self.turn.factors.hold);
        let friends = (self.friends[enemy.cell] - p.attacker_strength).max(0.0);
        let value = self.value(enemy, friends, self.enemies[enemy.cell] - strength(turn, p, enemy));
        for (cell, distance) in turn.rings.within(enemy.cell, 2) {
            self.is_exposed[cell] = true;
            let danger = value.times([1.0, 1.0, p.far_danger][distance as usize]);
            if danger.at(hold) < self.danger[cell].at(hold) {
                self.danger[cell] = danger;
            }
            let loot = value.times([1.0, p.hunting_beside, 0.0][distance as usize]);
            if loot.empty > self.loot[cell].empty {
                self.loot[cell] = loot;
            }
        }
    }

    /// `friends` and `enemies` are the strengths around the wreck, without the two that sink.
    fn value(&self, enemy: &Ship, friends: f32, enemies: f32) -> CollisionValue {
        let loss_weight = self.turn.factors.opponent_weight * self.p.enemy_loss_weight;
        let [friends, enemies] = [friends, enemies * self.p.enemy_strength_weight]
            .map(|strength| strength.max(0.0) + self.p.base_strength)
            .map(|strength| strength * strength);
        let our_share = friends / (friends + enemies);
        let gain_per_spilled = self.salvage * (our_share - loss_weight * (1.0 - our_share));
        CollisionValue {
            empty: (gain_per_spilled + loss_weight) * enemy.cargo as f32 - self.trade,
            per_cargo: gain_per_spilled - 1.0,
        }
    }

    /// The risk of each of `ship`'s moves, whose cost is multiplied by `weight`.
    pub fn risks(&self, ship: &Ship, weight: f32, cells: &[Cell; 5]) -> [Risk; 5] {
        match self.is_exposed[ship.cell] {
            true => cells.map(|cell| self.risk(ship, weight, cell)),
            false => Default::default(),
        }
    }

    fn risk(&self, ship: &Ship, weight: f32, cell: Cell) -> Risk {
        let (view, p) = (self.turn.view, self.p);
        let mut risk = Risk::default();
        for way in Direction::ALL {
            let from = view.state.torus().step(cell, way.opposite());
            let Some(enemy) = view.enemy_at(from) else { continue };
            let chance = self.chances[from][way as usize];
            if chance > 0.0 {
                let value = self.value_on(cell, ship, enemy);
                let weighted_chance = match value > 0.0 {
                    true => p.boldness * chance,
                    false => p.caution * (chance + p.extra_collision_chance),
                };
                risk.cost -= weight * weighted_chance * value;
                risk.chance += chance;
                risk.gain += chance * value;
                risk.enemy_cargo += chance * enemy.cargo as f32;
            }
        }
        risk
    }

    /// The halite that the collision of two ships on `cell` adds to our lead.
    fn value_on(&self, cell: Cell, ship: &Ship, enemy: &Ship) -> f32 {
        let without = |side: &Grid<f32>, ship: &Ship| {
            let weight = self.control.weight(u32::from(ship.cell != cell));
            side[cell] - strength(self.turn, self.p, ship) * weight
        };
        // A wreck on a structure is banked by its owner.
        match self.turn.view.state.structure_at(cell) {
            Some(owner) if owner == ship.owner => {
                let is_banked = (ship.cargo + enemy.cargo) as f32 >= self.turn.factors.ship_cost;
                let trade = HOME_TRADE * (self.trade - self.elimination).max(0.0);
                enemy.cargo as f32 - trade - if is_banked { 0.0 } else { self.elimination }
            }
            Some(_) => -((ship.cargo + enemy.cargo) as f32) - self.trade,
            None => self
                .value(enemy, without(&self.friends, ship), without(&self.enemies, enemy))
                .at(ship.cargo as f32),
        }
    }
}

/// From 1 if losing a ship would eliminate us, falling with the ships that we have or could buy. It
/// is 0 in a duel in which we have more of those, and so would outlast any run of trades.
fn elimination_weight(view: PlayerView) -> f32 {
    let price = view.state.constants().new_entity_energy_cost;
    let lives =
        |player: &Player| Some(player.ships.len() as Halite + player.bank.checked_div(price)?);
    let Some(ours) = lives(view.player()) else { return 0.0 };
    // With equal fleets the danger still counts: trading down to one ship each leaves the game to luck.
    if !view.has_over_two_players() && view.opponents().all(|other| lives(other) < Some(ours)) {
        return 0.0;
    }
    let ours = ours.max(1) as f32;
    1.0 / (ours * ours.sqrt())
}

/// What a ship counts for in the race to a wreck.
fn strength(turn: &TurnContext, p: &Parameters, ship: &Ship) -> f32 {
    1.0 - p.full_ship_discount * (ship.cargo as f32 / turn.factors.hold).min(1.0)
}
