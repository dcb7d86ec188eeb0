//! `genetic`: the parameterised bot of lnmangione's study. Its defaults are evolved by the command
//! in `bench/study/train`.

use saltern_game::{Cell, Direction, PlayerId, Ship, State};
use saltern_tactics::{Rings, last_call};

use super::{Homing, Pilot, Solo, is_open, towards};
use crate::{registry::Design, seat::Seat};

parameters! {
    /// The genes.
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

pub(crate) type Genetic = Solo<Genome>;

#[derive(Clone)]
pub(crate) struct Genome {
    genes: Parameters,
    rings: Rings,
    homing: Homing,
    target: Option<Cell>,
}

impl Design for Genetic {
    const NAME: &str = "genetic";
    const REVISION: u32 = 1;
    const SUMMARY: &str = "One ship: seeks the nearest rich cell, by evolved thresholds";
    type Parameters = Parameters;

    fn start(parameters: &Parameters, state: &State, me: PlayerId) -> Self {
        let (genes, rings) = (parameters.clone(), Rings::new(state.torus()));
        Self { me, pilot: Genome { genes, rings, homing: Homing::default(), target: None } }
    }
}

impl Pilot for Genome {
    fn steer(&mut self, seat: Seat<'_>, ship: &Ship) -> Direction {
        let (genes, state) = (&self.genes, seat.state);
        self.target = None;
        let distance = seat.distance(ship.cell, seat.player().shipyard);
        let is_late = last_call(state, distance, genes.late_margin);
        let enough = if is_late { genes.late_share } else { genes.return_share };
        if let Some(way) = self.homing.step(seat, ship, seat.load(ship) as f32 >= 1000.0 * enough) {
            return way;
        }
        let scarcity = self.scarcity(state, ship);
        if state.halite()[ship.cell] as f32 > scarcity {
            return Direction::Still;
        }
        let wanted = scarcity + genes.target_excess * state.constants().max_energy as f32;
        self.target = self.scan(seat, ship, wanted);
        self.target.map_or(Direction::Still, |target| towards(seat, ship, target))
    }

    fn remark(&self) -> String {
        self.target.map_or_else(|| self.homing.remark(), |target| format!("heading for {target}"))
    }
}

impl Genome {
    /// The halite below which a cell is not worth a turn.
    fn scarcity(&self, state: &State, ship: &Ship) -> f32 {
        let around = self.rings.within(ship.cell, self.genes.local_radius);
        let cells = around.len() as f32;
        let local = around.map(|(cell, _)| state.halite()[cell] as f32).sum::<f32>() / cells;
        let mean = state.halite_left() as f32 / state.torus().area() as f32;
        (self.genes.map_scarcity * mean).max(self.genes.local_scarcity * local)
    }

    /// The richest of the nearest cells with the `wanted` halite, or else the richest in sight.
    fn scan(&self, seat: Seat<'_>, ship: &Ship, wanted: f32) -> Option<Cell> {
        let halite = |cell: &Cell| seat.state.halite()[*cell];
        let mut richest = None;
        for radius in 1..=self.genes.scan_radius {
            let ring = self.rings.between(ship.cell, radius, radius).map(|(cell, _)| cell);
            richest = ring.filter(|&cell| is_open(seat, cell)).chain(richest).max_by_key(halite);
            if richest.is_some_and(|cell| halite(&cell) as f32 >= wanted) {
                break;
            }
        }
        richest
    }
}
