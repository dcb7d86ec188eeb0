//! Step 8: what a learned network adds to the cost of each move.

mod features;
mod surroundings;

use std::sync::{Arc, LazyLock};

use saltern_formats::output::Kind;
use saltern_game::Torus;
use saltern_models::{Weights, WeightsError, network::Mlp};
use saltern_tactics::{Blur, MoveCosts, Nearest};

pub use self::features::{FEATURES, Features};
use self::{
    features::{ENCODERS, Encoder},
    surroundings::Surroundings,
};
use super::{orders::Options, scoring::Scorer, tasks::TaskPlanner};
use crate::parameters::forms::ByPlayers;

parameters! {
    pub(super) struct Parameters {
        /// The weight of the learned corrections to the costs of moves.
        correction: ByPlayers, 0.0..=2.0;
        /// A move is corrected if it costs at most this many turns more than the ship's cheapest.
        correction_range: f32, 0.0..=8.0;
        /// After the opening, a smaller fleet than this gets the corrections in proportion to its
        /// size. The network has seldom seen one, and makes its ships dawdle.
        correction_fleet: u32, 0..=20;
    }
}

const SHIPPED: &[u8] = include_bytes!("../../../data/corrections.safetensors");
const MODEL: &str = "corrections";
/// The network's unit is this share of a turn's earnings, plus this share of what is at stake in
/// collisions, of which at most this share of a hold counts.
const UNIT_TURNS: f32 = 0.25;
const UNIT_STAKE: f32 = 0.1;
const HIGHEST_STAKE: f32 = 0.5;
/// In the opening, a fleet is expected to have a ship for each so many turns.
const TURNS_PER_SHIP: u32 = 20;
/// The network sees the halite of a ship's region through this filter.
const REGION_DECAY: f32 = 0.88;
const REGION_RADIUS: usize = 10;

/// A network that gives a move's [`Features`] a logit. A higher one makes the move cheaper.
#[derive(Clone, Debug)]
pub struct Corrections(pub Mlp);

impl Corrections {
    /// Its weights, as an output.
    pub const OUTPUT: Kind =
        Kind { name: "file of corrections", recognises: |head| Weights::begins(head, MODEL) };

    /// The network in a weights file.
    pub fn read(weights: &Weights) -> Result<Self, WeightsError> {
        let (_, inputs) = ENCODERS[weights.check(MODEL, &ENCODERS.map(|(name, _)| name))?];
        Ok(Self(Mlp::read(weights, inputs, 1)?.with_inputs(FEATURES)))
    }

    /// A weights file of this kind without arrays, for [`Mlp::store`].
    pub fn empty_file(training: serde_json::Value) -> Weights {
        Weights::new(MODEL, ENCODERS[0].0, training)
    }

    pub(super) fn is_in(weights: &Weights) -> bool {
        weights.model() == MODEL
    }

    pub(super) fn shipped() -> Arc<Self> {
        static PARSED: LazyLock<Arc<Corrections>> = LazyLock::new(|| {
            let weights = Weights::from_bytes(SHIPPED);
            Arc::new(weights.and_then(|file| Corrections::read(&file)).expect("the tests read it"))
        });
        PARSED.clone()
    }
}

/// The moves of one ship that are near enough to its cheapest to be corrected, the cheapest first.
pub struct Shortlisted {
    /// The ship's place in the fleet.
    index: usize,
    /// The moves, as places in [`MoveCosts::costs`].
    pub ways: arrayvec::ArrayVec<usize, 5>,
    /// The halite that a logit of 1 stands for.
    pub unit: f32,
    /// Whether any of its moves could meet an enemy.
    pub may_collide: bool,
}

/// A trainer's view of the corrections in one turn.
pub trait Explorer {
    /// Gives the halite that trading a ship for an enemy's would cost, cargo aside, and whether
    /// the bot would spend more money on ships.
    fn begin_turn(&mut self, trade_cost: f32, wants_ship: bool);

    /// Gives one ship's corrected `costs`, to be changed, with a row of features for each
    /// shortlisted move. It is called for every ship that does not become a dropoff, by id.
    fn explore(&mut self, ship: &Shortlisted, rows: &[Features], costs: &mut MoveCosts);
}

#[derive(Clone)]
pub(super) struct Corrector {
    network: Arc<Corrections>,
    enemy_homes: Nearest,
    region: Blur,
}

impl Corrector {
    pub fn new(network: Arc<Corrections>, torus: Torus) -> Self {
        let region = Blur::new(torus, REGION_DECAY, REGION_RADIUS);
        Self { network, enemy_homes: Nearest::new(torus, []), region }
    }

    /// The corrected costs of each ship of `fleet`.
    pub fn costs(
        &mut self,
        p: &Parameters,
        scorer: &Scorer,
        tasks: &TaskPlanner,
        turn_value: f32,
        fleet: &[Options],
        mut explorer: Option<&mut dyn Explorer>,
    ) -> Vec<MoveCosts> {
        let mut costs: Vec<_> = fleet.iter().map(Options::costs).collect();
        if p.correction == 0.0 {
            return costs;
        }
        if let Some(explorer) = &mut explorer {
            let forecasts = scorer.cells.forecasts;
            explorer.begin_turn(forecasts.combat.trade, forecasts.outlook.wants_ship);
        }
        let enemy_homes = scorer.turn.view.opponents().flat_map(|player| player.structures());
        self.enemy_homes.update(enemy_homes.map(|cell| (cell, 0)));
        let listed = fleet.iter().zip(&costs).enumerate().map(|(index, (options, costs))| {
            shortlist(p, scorer, turn_value, index, options, &costs.costs)
        });
        let mut ships: Vec<_> = listed.collect();
        let wishes = costs.iter().zip(ships.iter().map(|ship| ship.ways[0]));
        let around = Surroundings::new(scorer, &self.enemy_homes, &self.region, turn_value, wishes);
        let mut encoder = Encoder::new(scorer, tasks, &self.enemy_homes, turn_value, around);
        // The critic of a training run values the ships without a choice too.
        ships.retain(|ship| ship.ways.len() > 1 || explorer.is_some());
        let mut rows = Vec::with_capacity(5 * ships.len());
        for ship in &ships {
            encoder.encode(&fleet[ship.index], &costs[ship.index].costs, ship, &mut rows);
        }
        let expected = p.correction_fleet.min(scorer.turn.view.state.turn() / TURNS_PER_SHIP);
        let weight = p.correction * (fleet.len() as f32 / expected as f32).min(1.0);
        let (logits, mut first) = (self.network.0.forward(rows.as_flattened()), 0);
        for ship in ships {
            let (own, costs) = (first..first + ship.ways.len(), &mut costs[ship.index]);
            first = own.end;
            for (&way, logit) in ship.ways.iter().zip(&logits[own.clone()]) {
                costs.costs[way] -= weight * ship.unit * (logit - logits[own.start]);
            }
            if let Some(explorer) = &mut explorer {
                explorer.explore(&ship, &rows[own], costs);
            }
        }
        costs
    }
}

fn shortlist(
    p: &Parameters,
    scorer: &Scorer,
    turn_value: f32,
    index: usize,
    options: &Options,
    costs: &[f32; 5],
) -> Shortlisted {
    let stake = options.risks.iter().fold(0.0, |most, risk| risk.cost.abs().max(most));
    let stake = stake.min(HIGHEST_STAKE * scorer.turn.factors.hold);
    let unit = UNIT_TURNS * turn_value + UNIT_STAKE * stake;
    let can_move = scorer.turn.view.state.can_move(&options.intent.ship);
    let allowed = if can_move { 0..5 } else { 4..5 };
    let cheapest =
        allowed.clone().fold(4, |best, way| if costs[way] < costs[best] { way } else { best });
    let limit = costs[cheapest] + p.correction_range / UNIT_TURNS * unit;
    let others = allowed.filter(|&way| way != cheapest && costs[way] < limit);
    Shortlisted {
        index,
        ways: std::iter::once(cheapest).chain(others).collect(),
        unit,
        may_collide: stake > 0.0,
    }
}
