//! `novice`, `apprentice` and `adept`: one plain fleet in three grades, to fill the gap between a
//! starter bot and `priority`. Each grade adds what an author would add next.

use saltern_game::{Cell, Command, Grid, Halite, PlayerId, Ship, ShipId, State};
use saltern_tactics::{
    MoveCosts, MoveSolver, Nearest, Rings, inspiration, must_return, queue_turns,
};

use crate::{
    Bot, Thought,
    definition::Definition,
    intent::{self, Intent},
    steering::{self, Threats},
    view::PlayerView,
};

pub(crate) type Novice = Graded<0>;
pub(crate) type Apprentice = Graded<1>;
pub(crate) type Adept = Graded<2>;

/// From this grade a ship leaves its cell for a much richer one, and counts inspiration.
const APPRENTICE: usize = 1;
/// From this grade the bot keeps away from lighter enemies, and builds dropoffs.
const ADEPT: usize = 2;

parameters! {
    /// The numbers of `novice`, `apprentice` and `adept`.
    pub(crate) struct Parameters {
        /// A ship with this much cargo returns.
        full_cargo: Halite = 900, 1..=1000;
        /// A ship of `novice` leaves a cell with less halite than this.
        poor_cell: Halite = 50, 0..=1000;
        /// A ship of `apprentice` or `adept` leaves for a cell that holds more than its own times
        /// the distance plus this.
        patience: f32 = 2.0, 0.0..=20.0;
        /// How far a ship looks for a better cell.
        sight: u32 = 8, 1..=32;
        /// Ships are bought until this share of the game has passed.
        spawn_until: f32 = 0.5, 0.0..=1.0;
        /// `adept` builds another dropoff when it has this many ships for each structure.
        ships_per_structure: usize = 18, 1..=200;
        /// The least distance between the structures of `adept`.
        dropoff_spacing: u32 = 12, 1..=64;
    }
}

#[derive(Clone)]
pub(crate) struct Graded<const GRADE: usize> {
    parameters: Parameters,
    me: PlayerId,
    returning: Vec<ShipId>,
    intents: Vec<Intent<&'static str>>,
    homes: Nearest,
    rings: Rings,
    solver: MoveSolver,
}

impl<const GRADE: usize> Definition for Graded<GRADE> {
    const NAME: &str = ["novice", "apprentice", "adept"][GRADE];
    const REVISION: u32 = 1;
    const SUMMARY: &str = [
        "A beginner's fleet: mines nearby cells, and comes home full and at the end",
        "novice, which also leaves poor cells early and seeks inspiration",
        "apprentice, which also avoids lighter enemies and builds dropoffs",
    ][GRADE];
    type Parameters = Parameters;

    fn start(parameters: &Parameters, state: &State, me: PlayerId) -> Self {
        Self {
            parameters: parameters.clone(),
            me,
            returning: Vec::new(),
            intents: Vec::new(),
            homes: Nearest::homes(state, me),
            rings: Rings::new(state.torus()),
            solver: MoveSolver::default(),
        }
    }
}

impl<const GRADE: usize> Bot for Graded<GRADE> {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let view = PlayerView { state, me: self.me };
        self.homes.update(view.player().structures().map(|cell| (cell, 0)));
        let is_returning = |ship: &&Ship| {
            let was_returning = self.returning.contains(&ship.id);
            !view.is_home(ship.cell)
                && (was_returning || view.load(ship) >= self.parameters.full_cargo)
        };
        self.returning = view.ships().iter().filter(is_returning).map(|ship| ship.id).collect();

        let site = self.dropoff_site(view);
        let bank = view.player().bank - site.map_or(0, |ship| state.construct_cost(ship));
        let builder = site.filter(|_| bank >= 0).map(|ship| ship.id);
        let spawns = bank >= state.constants().new_entity_energy_cost
            && view.progress() < self.parameters.spawn_until;

        let (mut values, threats) = (self.cell_values(view), Threats::new(view));
        let sailing = view.ships().iter().filter(|ship| Some(ship.id) != builder);
        let fleet: Vec<_>;
        (self.intents, fleet) =
            sailing.map(|ship| self.move_costs(view, ship, &mut values, &threats)).unzip();
        let mut commands = self.solver.commands(state, self.me, &fleet, spawns);
        commands.extend(builder.map(Command::Construct));
        commands
    }

    fn thoughts(&self, state: &State) -> Vec<Thought> {
        intent::along_straight_paths(&self.intents, state.torus()).collect()
    }
}

impl<const GRADE: usize> Graded<GRADE> {
    fn cell_values(&self, view: PlayerView<'_>) -> Grid<f32> {
        let mut values = view.state.halite().map(|&halite| halite as f32);
        if GRADE >= APPRENTICE {
            let factor = 1.0 + view.state.constants().inspired_bonus_multiplier.max(0.0) as f32;
            let inspired = inspiration(view.state, &self.rings, self.me);
            let cells = values.values_mut().iter_mut().zip(inspired.values());
            cells.filter(|(_, inspired)| **inspired).for_each(|(value, _)| *value *= factor);
        }
        values
    }

    fn move_costs(
        &self,
        view: PlayerView<'_>,
        ship: &Ship,
        values: &mut Grid<f32>,
        threats: &Threats,
    ) -> (Intent<&'static str>, MoveCosts) {
        let margin = queue_turns(view.state, self.me) + 3;
        let is_recalled = must_return(view.state, self.homes.distance(ship.cell), margin);
        let (role, target) = if is_recalled || self.returning.contains(&ship.id) {
            (if is_recalled { "recalled" } else { "returning" }, self.homes.site(ship.cell))
        } else {
            ("mining", self.claim_cell(view, ship, values))
        };
        let is_risky = |cell| {
            let lighter = threats.lightest(cell).is_some_and(|cargo| cargo + 200 < view.load(ship));
            !view.is_home(cell) && (view.enemy_at(cell).is_some() || GRADE >= ADEPT && lighter)
        };
        let mut moves =
            MoveCosts::by_cell(view.state, ship, |cell| f32::from(is_risky(cell)) * 10.0);
        let progress = steering::progress(view, ship, target);
        moves.costs.iter_mut().zip(progress).for_each(|(cost, progress)| *cost += progress);
        (Intent { ship: *ship, role, target }, moves.stacking(is_recalled))
    }

    /// The cell that `ship` should mine. It is struck from `values`, so that no other ship picks it.
    fn claim_cell(&self, view: PlayerView<'_>, ship: &Ship, values: &mut Grid<f32>) -> Cell {
        let Parameters { poor_cell, patience, sight, .. } = self.parameters;
        let others = self.rings.between(ship.cell, 1, sight);
        let free = others.filter(|&(cell, _)| view.state.ship_at(cell).is_none());
        let offset = if GRADE >= APPRENTICE { patience } else { 1.0 };
        let worth = free.map(|(cell, distance)| (cell, values[cell] / (distance as f32 + offset)));
        let (best, worth) = worth.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((ship.cell, 0.0));
        let enough = if GRADE >= APPRENTICE { worth } else { poor_cell as f32 };
        let stays = values[ship.cell] >= enough && !view.is_home(ship.cell);
        let target = if stays { ship.cell } else { best };
        values[target] = 0.0;
        target
    }

    /// The ship that stands on the richest ground far from home, if a dropoff is due.
    fn dropoff_site<'a>(&self, view: PlayerView<'a>) -> Option<&'a Ship> {
        let Parameters { ships_per_structure, dropoff_spacing, .. } = self.parameters;
        let structures = view.player().structures().count();
        let is_due = view.ships().len() >= ships_per_structure * structures;
        if GRADE < ADEPT || !is_due || view.progress() > 0.7 {
            return None;
        }
        let around = |ship: &Ship| -> Halite {
            self.rings.within(ship.cell, 5).map(|(cell, _)| view.state.halite()[cell]).sum()
        };
        let is_far = |ship: &&Ship| {
            self.homes.distance(ship.cell) >= dropoff_spacing
                && view.state.structure_at(ship.cell).is_none()
        };
        let ship = view.ships().iter().filter(is_far).max_by_key(|ship| around(ship))?;
        (around(ship) >= 3 * view.state.constants().dropoff_cost).then_some(ship)
    }
}
