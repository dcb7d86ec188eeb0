//! Matching ships to their next cells, so that no two meet by accident.

use saltern_game::{Cell, Command, Direction, PlayerId, Ship, ShipId, State};

use crate::Assignment;

/// Costs are cut off here, so that no sum of them outweighs the two rules below.
const HIGHEST_COST: f32 = 1e6;
const ENTERING_RESERVED: f32 = 1e10;
const UNMATCHED: f32 = 1e13;

/// What each move would cost one ship.
#[derive(Clone, Copy, Debug)]
pub struct MoveCosts {
    /// The ship.
    pub ship: Ship,
    /// The costs, in the order of [`Direction::ALL`]. Infinity bars a move, but a ship that has no
    /// other choice stays. Finite costs count up to a million either way.
    pub costs: [f32; 5],
    /// Whether it may sink on its owner's structure with others, which still banks the cargo.
    pub may_stack: bool,
}

impl MoveCosts {
    /// The costs of a ship that pays `cost` for the cell on which it ends the turn.
    #[inline]
    pub fn by_cell(state: &State, ship: &Ship, mut cost: impl FnMut(Cell) -> f32) -> Self {
        let costs = Direction::ALL.map(|way| cost(state.torus().step(ship.cell, way)));
        Self { ship: *ship, costs, may_stack: false }
    }

    /// The same costs, with [`Self::may_stack`] set.
    #[must_use]
    pub fn stacking(self, may_stack: bool) -> Self {
        Self { may_stack, ..self }
    }
}

/// One ship's move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The ship.
    pub ship: ShipId,
    /// Where it goes.
    pub direction: Direction,
    /// Where it ends the turn.
    pub to: Cell,
}

/// A step for each ship, in the same order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Moves(pub Vec<Step>);

impl Moves {
    /// The commands for the ships that do not stay.
    pub fn commands(&self) -> impl Iterator<Item = Command> + '_ {
        let moving = self.0.iter().filter(|step| step.direction != Direction::Still);
        moving.map(|step| Command::Move(step.ship, step.direction))
    }

    /// Whether none of these ships ends the turn on `cell`. Ask this before a spawn.
    pub fn leave_clear(&self, cell: Cell) -> bool {
        self.0.iter().all(|step| step.to != cell)
    }
}

/// A reusable matcher of one player's ships to moves. It allows swaps and rotations.
#[derive(Clone, Debug, Default)]
pub struct MoveSolver {
    assignment: Assignment,
}

impl MoveSolver {
    /// The commands for [`Self::resolve`], with a spawn if `spawns` and the shipyard can be cleared.
    pub fn commands(
        &mut self,
        state: &State,
        player: PlayerId,
        fleet: &[MoveCosts],
        spawns: bool,
    ) -> Vec<Command> {
        let shipyard = state.player(player).shipyard;
        let moves = self.resolve(state, fleet, spawns.then_some(shipyard));
        let spawn = (spawns && moves.leave_clear(shipyard)).then_some(Command::Spawn);
        moves.commands().chain(spawn).collect()
    }

    /// The moves with the least total cost among those that put no two ships on a cell and ask no
    /// ship for fuel that it lacks. `fleet` holds every ship but those that become dropoffs.
    /// The `reserved` cell, usually the shipyard before a spawn, is left clear if that is possible.
    pub fn resolve(&mut self, state: &State, fleet: &[MoveCosts], reserved: Option<Cell>) -> Moves {
        let torus = state.torus();
        self.assignment.clear();
        for (row, costs) in fleet.iter().enumerate() {
            let options = options(state, costs, row, reserved).map(|it| (it.column, it.cost));
            self.assignment.add(options, UNMATCHED);
        }
        let steps = fleet.iter().zip(self.assignment.columns()).enumerate();
        let steps = steps.map(|(row, (costs, column))| {
            let leads_there =
                |way: &Direction| Some(torus.index(torus.step(costs.ship.cell, *way))) == column;
            // On a very narrow map, or when ships may stack, several directions share a column.
            let direction = if costs.may_stack || torus.width().min(torus.height()) < 3 {
                let ways =
                    options(state, costs, row, reserved).filter(|it| Some(it.column) == column);
                ways.min_by(|a, b| a.cost.total_cmp(&b.cost)).map(|way| way.direction)
            } else {
                Direction::CARDINAL.into_iter().find(leads_there)
            };
            let direction = direction.unwrap_or(Direction::Still);
            Step { ship: costs.ship.id, direction, to: torus.step(costs.ship.cell, direction) }
        });
        Moves(steps.collect())
    }
}

struct MoveOption {
    direction: Direction,
    column: usize,
    cost: f32,
}

fn options(
    state: &State,
    costs: &MoveCosts,
    row: usize,
    reserved: Option<Cell>,
) -> impl Iterator<Item = MoveOption> {
    let (torus, ship) = (state.torus(), costs.ship);
    let mobile = state.can_move(&ship);
    // Under strict errors a pile-up would abort the game.
    let may_stack = costs.may_stack && !state.constants().strict_errors;
    Direction::ALL.into_iter().zip(costs.costs).rev().filter_map(move |(direction, cost)| {
        let allowed = cost < f32::INFINITY;
        if direction != Direction::Still && !(mobile && allowed) {
            return None;
        }
        let to = torus.step(ship.cell, direction);
        let cost =
            if allowed { cost.clamp(-HIGHEST_COST, HIGHEST_COST) } else { 2.0 * HIGHEST_COST };
        let shared = may_stack && state.structure_at(to) == Some(ship.owner);
        Some(MoveOption {
            direction,
            column: if shared { torus.area() + row } else { torus.index(to) },
            cost: if reserved == Some(to) { ENTERING_RESERVED } else { cost },
        })
    })
}

#[cfg(test)]
mod tests {
    use saltern_game::Setup;

    use super::*;

    /// The moves of ships that all want to be on the shipyard.
    fn homeward(setup: Setup, may_stack: bool, spawns: bool) -> String {
        let state = setup.into_state();
        let player = state.player(PlayerId(0));
        let cost = |cell| state.torus().distance(cell, player.shipyard) as f32;
        let costs = |ship| MoveCosts::by_cell(&state, ship, cost).stacking(may_stack);
        let fleet: Vec<_> = player.ships.iter().map(costs).collect();
        let moves =
            MoveSolver::default().resolve(&state, &fleet, spawns.then_some(player.shipyard));
        moves.0.iter().map(|step| step.direction.letter()).collect()
    }

    #[test]
    fn ships_queue_unless_they_may_stack() {
        let board = || Setup::drawn_on(9, 9, 0, "a A a a");
        assert_eq!(homeward(board(), false, false), "oww");
        assert_eq!(homeward(board(), true, false), "eww");
        let mut strict = board();
        strict.constants.strict_errors = true;
        assert_eq!(homeward(strict, true, false), "oww");
    }

    #[test]
    fn a_spawn_clears_the_shipyard_if_it_can() {
        assert_eq!(homeward(Setup::drawn("A/a a . . a/500"), false, true), "eeo");
        assert_eq!(homeward(Setup::drawn("A/a a/500 a/500"), false, true), "ooo");
    }

    #[test]
    fn any_costs_give_moves_without_a_warning() {
        let (mut rng, mut solver) = (fastrand::Rng::with_seed(4), MoveSolver::default());
        for _ in 0..300 {
            let mut drawing = String::from("A/");
            let (width, height) = (rng.usize(1..7), rng.usize(1..7));
            for index in 1..=width * height {
                drawing += [".", "a", "a/500", "a:90/500"][rng.usize(..4)];
                drawing.push(if index % width == 0 { '\n' } else { ' ' });
            }
            let mut state = Setup::drawn(&drawing).into_state();
            let costs = [0.0, 1.0, 2.5, -1e30, 1e30, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
            let of_ship =
                |ship| MoveCosts::by_cell(&state, ship, |_| costs[rng.usize(..costs.len())]);
            let fleet: Vec<_> = state.ships().map(of_ship).collect();
            let commands = solver.commands(&state, PlayerId(0), &fleet, true);
            let mut turn = saltern_game::Turn::new(&state);
            state.step(&[commands], &mut turn);
            assert_eq!((turn.warnings, turn.violations), (vec![], vec![]), "{drawing}");
        }
    }
}
