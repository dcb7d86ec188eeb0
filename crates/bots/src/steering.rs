//! Moving towards a target one step at a time, for the bots that search no paths.

use saltern_game::{Cell, Direction, Grid, Halite, Ship};

use crate::{Thought, Topic, intent::thought, view::PlayerView};

/// For each cell, the least cargo of an enemy that can end the turn there.
pub(crate) struct Threats(Grid<Option<Halite>>);

impl Threats {
    /// Our structures count as safe, since cargo that sinks there is ours.
    pub fn new(view: PlayerView<'_>) -> Self {
        let mut lightest = Grid::filled(view.state.torus(), None);
        for enemy in view.enemies() {
            let load = view.load(enemy);
            for cell in view.reach(enemy).filter(|&cell| !view.is_home(cell)) {
                lightest[cell] = Some(load.min(lightest[cell].unwrap_or(load)));
            }
        }
        Self(lightest)
    }

    /// In thousandths of a hold.
    pub fn lightest(&self, cell: Cell) -> Option<Halite> {
        self.0[cell]
    }

    pub fn thoughts(&self) -> Vec<Thought> {
        let remark = |cell| {
            let text = format!("in reach of an enemy with cargo {}", self.0[cell]?);
            Some(thought(cell, Topic::Danger, text))
        };
        self.0.torus().cells().filter_map(remark).collect()
    }
}

/// How far each move in [`Direction::ALL`] leaves `ship` from `target`, compared with staying.
/// Fractions favour cheap ground and the longer axis, which keeps two ways open.
pub(crate) fn progress(view: PlayerView<'_>, ship: &Ship, target: Cell) -> [f32; 5] {
    let (state, torus) = (view.state, view.state.torus());
    let (dx, dy) = torus.offset(ship.cell, target);
    let hold = state.constants().max_energy.max(1) as f32;
    Direction::ALL.map(|direction| {
        if direction == Direction::Still {
            return 0.0;
        }
        let cell = torus.step(ship.cell, direction);
        let change = view.distance(cell, target) as f32 - view.distance(ship.cell, target) as f32;
        let longer_axis = (direction.offset().0 != 0) == (dx.abs() >= dy.abs());
        let fuel = if cell == target { 0.0 } else { (state.halite()[cell] as f32 / hold).min(1.0) };
        // Going round an obstacle beats going back, so the longer axis is worse when it leads away.
        change + 0.4 * fuel + if longer_axis { 0.02 * change } else { 0.0 }
    })
}
