//! How fast the map is being mined, and whether another ship would earn its price.

use std::collections::VecDeque;

use saltern_game::{Grid, Halite, State};

use super::Parameters;
use crate::view::PlayerView;

#[derive(Clone)]
pub(super) struct Economy {
    initial_halite: Halite,
    /// From 0 on a poor map to 1 on a rich one.
    richness: f32,
    halite: Grid<Halite>,
    /// What all players took from the map in each recent turn, the latest first.
    mined: VecDeque<Halite>,
    memory: usize,
}

impl Economy {
    pub fn new(p: &Parameters, state: &State) -> Self {
        let mean = state.halite_left() as f32 / state.torus().area() as f32;
        Self {
            initial_halite: state.halite_left(),
            richness: ((mean - p.poor_map) / (p.rich_map - p.poor_map).max(1.0)).clamp(0.0, 1.0),
            halite: state.halite().clone(),
            mined: VecDeque::new(),
            memory: p.rate_window + p.rate_lag,
        }
    }

    /// Counts only what cells lost, so neither inspiration nor a wreck adds to the rate.
    pub fn observe(&mut self, state: &State) {
        let miners = state.ships().map(|ship| ship.cell);
        self.mined
            .push_front(miners.map(|cell| (self.halite[cell] - state.halite()[cell]).max(0)).sum());
        self.mined.truncate(self.memory);
        self.halite.clone_from(state.halite());
    }

    pub fn share_left(&self, state: &State) -> f32 {
        (state.halite_left() as f32 / self.initial_halite.max(1) as f32).min(1.0)
    }

    pub fn by_richness(&self, poor: u32, rich: u32) -> u32 {
        (poor as f32 + self.richness * (rich as f32 - poor as f32)).round() as u32
    }

    pub fn wants_ship(&self, p: &Parameters, view: PlayerView<'_>) -> bool {
        let state = view.state;
        let opening = self.by_richness(p.opening_if_poor, p.opening_if_rich);
        let rival = view.opponents().map(|player| player.ships.len()).max();
        let price = state.constants().new_entity_energy_cost as f32;
        let pays =
            self.rate_per_ship(p, state) * state.turns_left() as f32 > p.wanted_return * price;
        // With no ship on the map there is no rate to go by.
        let untried = state.ships().next().is_none();
        state.turns_left() > p.spawn_turns
            && (state.turn() <= opening
                || untried
                || (pays
                    && rival.is_none_or(|rival| view.ships().len() < rival + p.fleet_lead)
                    && self.share_left(state) >= p.spawn_above))
    }

    /// The moving average, carried on by its recent change.
    fn rate_per_ship(&self, p: &Parameters, state: &State) -> f32 {
        let average = |age| {
            self.mined.iter().skip(age).take(p.rate_window).sum::<Halite>() as f32
                / p.rate_window as f32
        };
        (2.0 * average(0) - average(p.rate_lag)) / state.ships().count().max(1) as f32
    }
}
