//! Greedy mining, the baseline for the network: each ship heads for the cell with the most halite
//! for the turns that it takes, and no two for the same.

use saltern_game::{Ship, Torus};
use saltern_tactics::{Rings, Targets, inspiration};

use super::{Costs, Parameters};
use crate::{steering::progress, view::PlayerView};

/// The cells for which each ship competes.
const CHOICES: usize = 16;
/// What a step away from its cell costs a ship, on the scale of the network's logits.
const STEP_COST: f32 = 2.0;

#[derive(Clone)]
pub(super) struct Greedy {
    rings: Rings,
    targets: Targets,
}

impl Greedy {
    pub fn new(torus: Torus) -> Self {
        Self { rings: Rings::new(torus), targets: Targets::new(torus, CHOICES) }
    }

    /// The costs for each of `miners`.
    pub fn costs<'a>(
        &mut self,
        view: PlayerView<'_>,
        p: &Parameters,
        miners: impl Iterator<Item = &'a Ship> + Clone,
    ) -> Vec<Costs> {
        let state = view.state;
        let inspired = inspiration(state, &self.rings, view.me);
        self.targets.clear();
        for ship in miners.clone() {
            self.targets.add(|list| {
                for (cell, distance) in self.rings.within(ship.cell, p.greedy_radius) {
                    let factor = if inspired[cell] { p.greedy_inspiration } else { 1.0 };
                    let patience = if distance == 0 { p.greedy_patience } else { 1.0 };
                    let worth = state.halite()[cell] as f32 * factor * patience;
                    list.offer(cell, worth / (distance as f32 + p.greedy_stay));
                }
            });
        }
        let targets = miners.zip(self.targets.chosen());
        let costs = targets.map(|(ship, target)| {
            progress(view, ship, target.map_or(ship.cell, |it| it.0)).map(|steps| STEP_COST * steps)
        });
        costs.collect()
    }
}
