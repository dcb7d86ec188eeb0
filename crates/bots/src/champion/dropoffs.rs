//! Step 4: where a dropoff would repay its price, and how to have the money there in time.

use saltern_game::{Cell, PlayerId, Ship, State};
use saltern_tactics::{Blur, Nearest};

use super::{
    context::{TurnContext, zip},
    forecasts::Forecasts,
    outlook::Outlook,
    role::Role,
};
use crate::{
    Thought, Topic,
    intent::{Intent, thought},
    parameters::forms::ByPlayers,
};

parameters! {
    pub(super) struct Parameters {
        /// The ships that the first dropoff needs.
        first_site_ships: ByPlayers, 2.0..=40.0;
        /// The further ships for each further dropoff.
        next_site_ships: ByPlayers, 2.0..=30.0;
        /// The weight of the turns of hauling that a dropoff saves.
        site_worth: ByPlayers, 0.0..=3.0;
        /// That is multiplied by (the map's side / 40) to this power.
        site_size_exponent: ByPlayers, -1.5..=2.5;
        /// Its logarithm grows by this from the middle of the game to the end.
        site_by_progress: ByPlayers, -4.0..=4.0;
        /// Its logarithm grows by this with each dropoff that we have beyond two.
        site_by_dropoffs: ByPlayers, -1.0..=1.0;
        /// The share of the map's mean halite that is taken off the halite around a site.
        site_by_mean_halite: ByPlayers, -1.0..=2.0;
        /// The weight of the halite around a site that is kept with each step.
        site_decay: ByPlayers, 0.5..=1.0;
        /// The distance from our structures at which a dropoff saves nothing.
        site_spacing: ByPlayers, 0.0..=16.0;
        /// The distance beyond which it saves no more.
        site_reach: ByPlayers, 8.0..=32.0;
        /// The share of the saving that is lost with each step beyond that.
        site_distance_discount: ByPlayers, 0.0..=0.15;
        /// The weight of the inspiration around a site.
        site_inspiration: ByPlayers, 0.0..=1.5;
        /// The weight of the enemies that would share its halite.
        site_enemy_weight: ByPlayers, 0.0..=2.0;
        /// The weight of our ships that are already there.
        site_presence: ByPlayers, 0.0..=2.0;
        /// The distance from an enemy's structure within which a site is worth less.
        site_enemy_distance: ByPlayers, 1.0..=20.0;
        /// The share of the fleet's remaining harvest that one dropoff can serve.
        site_fleet_share: ByPlayers, 0.02..=1.0;
        /// The turns in which a new dropoff serves nothing.
        site_idle_turns: ByPlayers, 0.0..=200.0;
        /// The turns by which a planned site draws miners.
        site_pull: ByPlayers, 0.0..=20.0;
        /// The spare money, in ships' prices, that allows a spawn while a dropoff is planned.
        site_reserve: ByPlayers, -1.0..=3.0;
        /// The shortfall, in holds, with which ships still head for a planned site.
        site_credit: ByPlayers, 0.0..=2.0;
    }
}

/// The turns between two searches for a site.
const SEARCH_EVERY: u32 = 4;
/// The cells that a dropoff serves: those within seven steps.
const SERVED_CELLS: f32 = 113.0;
/// The ships that a fleet may lose without giving up the site that it has planned.
const FLEET_SLACK: f32 = 2.0;
/// The share of a cargo that is left after the fuel for the way home.
const DELIVERED: f32 = 0.9;
/// With no ship on its way, the builder is taken to come with this share of a hold, having spent
/// this share of the usual turns on filling it.
const BUILDER_CARGO: f32 = 0.8;
const BUILDER_DELAY: f32 = 0.3;

#[derive(Clone)]
pub(super) struct DropoffPlanner {
    surroundings: Blur,
    built: Nearest,
    with_planned: Nearest,
    planned: Option<Cell>,
}

/// Where ships unload.
pub(super) struct Homes<'a> {
    pub p: &'a Parameters,
    /// Our structures, without and with the planned dropoff.
    pub built: &'a Nearest,
    pub with_planned: &'a Nearest,
    pub planned: Option<Cell>,
}

/// What the bank pays for in this turn.
pub(super) struct Purchases {
    /// The ship that becomes a dropoff.
    pub builder: Option<Ship>,
    pub spawns: bool,
    /// Whether the planned dropoff will be paid for soon enough for ships to head there.
    pub is_site_funded: bool,
}

impl DropoffPlanner {
    pub fn new(p: &Parameters, state: &State, me: PlayerId) -> Self {
        let (surroundings, built) =
            (Blur::new(state.torus(), p.site_decay, 7), Nearest::homes(state, me));
        Self { surroundings, with_planned: built.clone(), built, planned: None }
    }

    /// `turn_value` is the halite per turn that a ship earns.
    pub fn plan<'a>(
        &'a mut self,
        turn: &TurnContext,
        p: &'a Parameters,
        forecasts: &Forecasts,
        turn_value: f32,
    ) -> Homes<'a> {
        let state = turn.view.state;
        let built = turn.view.player().structures().map(|cell| (cell, 0));
        self.built.update(built.clone());
        self.planned = self.planned.filter(|&site| state.structure_at(site).is_none());
        if state.turn().is_multiple_of(SEARCH_EVERY) {
            self.planned = self.best_site(turn, p, forecasts, turn_value);
        }
        self.with_planned.update(built.chain(self.planned.map(|site| (site, 0))));
        Homes { p, built: &self.built, with_planned: &self.with_planned, planned: self.planned }
    }

    pub fn thought(&self) -> Option<Thought> {
        self.planned.map(|site| thought(site, Topic::Dropoff, "planned dropoff"))
    }

    /// The site whose saving in hauling most exceeds its price, if any does.
    fn best_site(
        &self,
        turn: &TurnContext,
        p: &Parameters,
        Forecasts { inspiration, combat, .. }: &Forecasts,
        turn_value: f32,
    ) -> Option<Cell> {
        let (view, factors) = (turn.view, turn.factors);
        let (state, torus) = (view.state, view.state.torus());
        let (ships, built) = (view.ships().len() as f32, view.player().dropoffs.len() as f32);
        let slack = if self.planned.is_some() { FLEET_SLACK } else { 0.0 };
        if ships + slack < p.first_site_ships + built * p.next_site_ships {
            return None;
        }
        let mean_halite =
            self.surroundings.mean(&zip(&turn.halite, &inspiration.later, |halite, chance| {
                halite * (1.0 + p.site_inspiration * factors.bonus * chance)
            }));
        let turns_of_use = (state.turns_left() as f32 - p.site_idle_turns).max(0.0);
        let most_halite = p.site_fleet_share * ships * turn_value * turns_of_use;
        // The turns are saved later, at a rate between today's and the usual one.
        let learned = p.site_size_exponent * libm::logf((torus.area() as f32).sqrt() / 40.0)
            + p.site_by_progress * (2.0 * view.progress() - 1.0)
            + p.site_by_dropoffs * (built - 2.0);
        let halite_per_turn =
            p.site_worth * (turn_value * factors.usual_turn_value()).sqrt() * libm::expf(learned);
        let plain_halite = p.site_by_mean_halite * state.halite_left() as f32 / torus.area() as f32;
        let enemy_sites: Vec<Cell> =
            view.opponents().flat_map(|player| player.structures()).collect();
        let profit = |cell: Cell| {
            let distance = self.built.distance(cell) as f32;
            let saved_steps = distance.min(p.site_reach) - p.site_spacing;
            if saved_steps <= 0.0 || state.structure_at(cell).is_some() {
                return 0.0;
            }
            let (friends, enemies) = (combat.friends[cell], combat.enemies[cell]);
            let our_share = (friends + 1.0) / (friends + 1.0 + p.site_enemy_weight * enemies);
            let presence = 1.0 + p.site_presence * (friends / (friends + 1.0) - 0.5);
            let served = SERVED_CELLS * (mean_halite[cell] - plain_halite).max(0.0);
            let halite = (served * our_share).min(most_halite) * presence;
            let nearness = 1.0 - p.site_distance_discount * (distance - p.site_reach).max(0.0);
            let saved_turns = 2.0 * saved_steps * nearness * halite / factors.hold;
            let saving = saved_turns * halite_per_turn;
            let price = factors.dropoff_cost + factors.ship_cost - turn.halite[cell];
            if saving <= price {
                return 0.0;
            }
            let nearest = enemy_sites.iter().map(|&site| view.distance(site, cell)).min();
            saving * (nearest.unwrap_or(u32::MAX) as f32 / p.site_enemy_distance).min(1.0) - price
        };
        let profits = torus.cells().map(|cell| (cell, profit(cell)));
        profits
            .filter(|profit| profit.1 > 0.0)
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|profit| profit.0)
    }
}

impl Homes<'_> {
    /// Builds the planned dropoff if a ship is there, and buys a ship if that does not delay it.
    pub fn purchases(
        &self,
        turn: &TurnContext,
        intents: &[Intent<Role>],
        outlook: &Outlook,
        turn_value: f32,
    ) -> Purchases {
        let (state, bank, factors) = (turn.view.state, turn.view.player().bank, turn.factors);
        let surplus = self
            .planned
            .map_or(f32::INFINITY, |site| self.surplus(turn, site, intents, turn_value));
        let builder = (self.planned.and_then(|site| state.ship_at(site)).copied())
            .filter(|ship| ship.owner == turn.view.me && state.construct_cost(ship) <= bank);
        let left = bank - builder.map_or(0, |ship| state.construct_cost(&ship));
        // A new ship sinks if an enemy ends the turn on the shipyard.
        let is_last = turn.view.ships().is_empty() && (left as f32) < 2.0 * factors.ship_cost;
        let shipyard = turn.view.player().shipyard;
        let is_threatened = |enemy: &Ship| turn.view.reach(enemy).any(|cell| cell == shipyard);
        let spawns = outlook.wants_ship
            && !(is_last && turn.view.enemies().any(is_threatened))
            && left as f32 >= factors.ship_cost
            && (builder.is_some() || surplus >= factors.ship_cost * self.p.site_reserve);
        // Once a ship waits on the site, only deposits elsewhere can make up a shortfall.
        let waits = |intent: &Intent<Role>| {
            intent.role.is_homebound() && Some(intent.ship.cell) == self.planned
        };
        let has_credit = builder.is_some() || !intents.iter().any(waits);
        let credit = if has_credit { self.p.site_credit * factors.hold } else { 0.0 };
        Purchases { builder, spawns, is_site_funded: surplus >= -credit }
    }

    /// The halite that will be spare when the first ship reaches `site`, or else is lacking.
    fn surplus(
        &self,
        turn: &TurnContext,
        site: Cell,
        intents: &[Intent<Role>],
        turn_value: f32,
    ) -> f32 {
        let (view, factors) = (turn.view, turn.factors);
        let homebound =
            intents.iter().filter(|intent| intent.role.is_homebound()).map(|intent| &intent.ship);
        let to_site = |ship: &Ship| view.distance(ship.cell, site) as f32;
        let to_home = |ship: &Ship| self.built.distance(ship.cell) as f32;
        let builders = homebound.clone().filter(|ship| to_site(ship) < to_home(ship));
        let arrivals = builders.map(|ship| (to_site(ship), ship.cargo as f32));
        let (turns, cargo) = arrivals.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_else(|| {
            let turns = |ship| to_site(ship) + BUILDER_DELAY * view.room(ship) as f32 / turn_value;
            (view.ships().iter().map(turns).fold(f32::MAX, f32::min), BUILDER_CARGO * factors.hold)
        });
        let sooner = homebound.filter(|ship| to_home(ship) <= to_site(ship).min(turns));
        let deposits: f32 = sooner.map(|ship| DELIVERED * ship.cargo as f32).sum();
        view.player().bank as f32 + deposits + (turn.halite[site] + cargo) - factors.dropoff_cost
    }
}
