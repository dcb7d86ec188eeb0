//! `genetic`: the parameterised bot of lnmangione's study. Its defaults are evolved by the command
//! in `docs/study.md`.

use saltern_game::{Cell, Direction, PlayerId, Ship, State};
use saltern_tactics::{Rings, must_return};

use super::{ReturnState, ShipPolicy, SingleShip, is_open, towards};
use crate::{definition::Definition, view::PlayerView};

parameters! {
    /// The thresholds that were evolved.
    pub(crate) struct Parameters {
        /// The ship returns when its hold is this full.
        return_share: f32 = 0.9565, 0.5..=1.0;
        /// At the end of the game it returns when its hold is this full.
        late_share: f32 = 0.01, 0.01..=0.7;
        /// The end begins this many turns before the last that still gets the ship home.
        late_margin: u32 = 0, 0..=15;
        /// A cell is scarce below this multiple of the map's mean halite.
        map_scarcity: f32 = 0.582, 0.1..=1.5;
        /// A cell is also scarce below this multiple of the mean around the ship.
        local_scarcity: f32 = 0.3, 0.1..=1.5;
        /// The radius of that mean.
        local_radius: u32 = 2, 1..=5;
        /// How far the ship looks for a target.
        scan_radius: u32 = 20, 1..=20;
        /// How far above scarcity a target must be, in holds.
        target_excess: f32 = 0.1614, 0.0..=0.2;
    }
}

pub(crate) type Genetic = SingleShip<GeneticPolicy>;

#[derive(Clone)]
pub(crate) struct GeneticPolicy {
    genes: Parameters,
    rings: Rings,
    returning: ReturnState,
    target: Option<Cell>,
}

impl Definition for Genetic {
    const NAME: &str = "genetic";
    const REVISION: u32 = 1;
    const SUMMARY: &str = "One ship: seeks the nearest rich cell, by evolved thresholds";
    type Parameters = Parameters;

    fn start(parameters: &Parameters, state: &State, me: PlayerId) -> Self {
        let (genes, rings) = (parameters.clone(), Rings::new(state.torus()));
        Self {
            me,
            policy: GeneticPolicy { genes, rings, returning: ReturnState::default(), target: None },
        }
    }
}

impl ShipPolicy for GeneticPolicy {
    fn choose_move(&mut self, view: PlayerView<'_>, ship: &Ship) -> Direction {
        let (genes, state) = (&self.genes, view.state);
        self.target = None;
        let distance = view.distance(ship.cell, view.player().shipyard);
        let is_late = must_return(state, distance, genes.late_margin);
        let enough = if is_late { genes.late_share } else { genes.return_share };
        if let Some(way) =
            self.returning.step(view, ship, view.load(ship) as f32 >= 1000.0 * enough)
        {
            return way;
        }
        let scarcity = self.scarcity(state, ship);
        if state.halite()[ship.cell] as f32 > scarcity {
            return Direction::Still;
        }
        let wanted = scarcity + genes.target_excess * state.constants().max_energy as f32;
        self.target = self.scan(view, ship, wanted);
        self.target.map_or(Direction::Still, |target| towards(view, ship, target))
    }

    fn describe(&self) -> String {
        self.target
            .map_or_else(|| self.returning.describe(), |target| format!("heading for {target}"))
    }
}

impl GeneticPolicy {
    /// The halite below which a cell is not worth a turn.
    fn scarcity(&self, state: &State, ship: &Ship) -> f32 {
        let around = self.rings.within(ship.cell, self.genes.local_radius);
        let cells = around.len() as f32;
        let local = around.map(|(cell, _)| state.halite()[cell] as f32).sum::<f32>() / cells;
        let mean = state.halite_left() as f32 / state.torus().area() as f32;
        (self.genes.map_scarcity * mean).max(self.genes.local_scarcity * local)
    }

    /// The richest of the nearest cells with the `wanted` halite, or else the richest in sight.
    fn scan(&self, view: PlayerView<'_>, ship: &Ship, wanted: f32) -> Option<Cell> {
        let halite = |cell: &Cell| view.state.halite()[*cell];
        let mut richest = None;
        for radius in 1..=self.genes.scan_radius {
            let ring = self.rings.between(ship.cell, radius, radius).map(|(cell, _)| cell);
            richest = ring.filter(|&cell| is_open(view, cell)).chain(richest).max_by_key(halite);
            if richest.is_some_and(|cell| halite(&cell) as f32 >= wanted) {
                break;
            }
        }
        richest
    }
}
