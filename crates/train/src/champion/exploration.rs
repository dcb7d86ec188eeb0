//! Noise on the corrected costs, and the record of it from which the network learns.

use arrayvec::ArrayVec;
use fastrand::Rng;
use saltern_bots::training::{Explorer, Features, Shortlisted};
use saltern_game::Ship;
use saltern_tactics::MoveCosts;

/// The softmax's temperature, in the network's unit. At 1 the noise costs a third of a score, and
/// what is learned in such games does not suit real ones.
const TEMPERATURE: f32 = 0.4;
/// A move whose gradient is smaller is recorded only sometimes, and then with this gradient. That keeps
/// the mean, and drops most of the work of learning.
const LEAST_GRADIENT: f32 = 0.04;

/// One ship's draw of a favourite among its moves, from a softmax of their costs.
#[derive(Clone, Debug)]
pub(super) struct Decision {
    /// The ship, before its move.
    pub ship: Ship,
    /// Whether any of its moves could meet an enemy.
    pub may_collide: bool,
    /// The features of its cheapest move before any correction, which do not depend on the draw.
    pub position: Features,
    /// Moves, each with the gradient of the draw's log probability by that move's logit.
    pub moves: Vec<(Features, f32)>,
    /// The draw's surprise less the mean surprise, times the softmax's temperature in halite.
    pub entropy_bonus: f32,
}

pub(super) struct Exploration {
    /// Without one there is no noise, and only positions are recorded.
    rng: Option<Rng>,
    pub decisions: Vec<Decision>,
    /// What trading a ship for an enemy's cost us in the latest turn.
    pub trade_cost: f32,
    pub wants_ship: bool,
}

impl Exploration {
    pub fn new(seed: Option<u64>) -> Self {
        Self {
            rng: seed.map(Rng::with_seed),
            decisions: Vec::new(),
            trade_cost: 0.0,
            wants_ship: true,
        }
    }
}

impl Explorer for Exploration {
    fn begin_turn(&mut self, trade_cost: f32, wants_ship: bool) {
        (self.trade_cost, self.wants_ship) = (trade_cost, wants_ship);
    }

    /// Adds Gumbel noise, which makes the cheapest move a draw from the softmax and still leaves
    /// the matching a cost for every other.
    fn explore(&mut self, ship: &Shortlisted, rows: &[Features], costs: &mut MoveCosts) {
        let mut decision = Decision {
            ship: costs.ship,
            may_collide: ship.may_collide,
            position: rows[0],
            moves: Vec::new(),
            entropy_bonus: 0.0,
        };
        if let Some(rng) = self.rng.as_mut().filter(|_| ship.ways.len() > 1) {
            let temperature = TEMPERATURE * ship.unit;
            let least = ship.ways.iter().fold(f32::MAX, |least, &way| costs.costs[way].min(least));
            let logits: ArrayVec<f32, 5> =
                ship.ways.iter().map(|&way| (least - costs.costs[way]) / temperature).collect();
            let odds: ArrayVec<f32, 5> = logits.iter().map(|&logit| libm::expf(logit)).collect();
            let total: f32 = odds.iter().sum();
            let mut drawn = (0, f32::MAX);
            for (place, &way) in ship.ways.iter().enumerate() {
                costs.costs[way] += temperature * libm::logf(-libm::logf(rng.f32().max(1e-7)));
                if costs.costs[way] < drawn.1 {
                    drawn = (place, costs.costs[way]);
                }
            }
            let mean: f32 = logits.iter().zip(&odds).map(|(logit, odds)| logit * odds).sum();
            decision.entropy_bonus = temperature * (mean / total - logits[drawn.0]);
            for (place, (row, odds)) in rows.iter().zip(odds).enumerate() {
                let gradient = f32::from(u8::from(place == drawn.0)) - odds / total;
                if gradient.abs() > LEAST_GRADIENT * rng.f32() {
                    decision
                        .moves
                        .push((*row, gradient.abs().max(LEAST_GRADIENT).copysign(gradient)));
                }
            }
        }
        self.decisions.push(decision);
    }
}
