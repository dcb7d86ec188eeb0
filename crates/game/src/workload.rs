//! The game on which the engine is timed.

use crate::{
    Command, Constants, Direction, Game, Generator, Grid, Halite, PlayerId, Setup, SetupError,
    State, Torus, Turn,
};

const SIZE: usize = 64;
const PLAYERS: usize = 4;
const SEED: u32 = 1;
const FLEET: usize = 50;
const RICH_START: Halite = 100_000;

/// One game's commands, worked out beforehand so that only the engine is timed.
#[derive(Debug)]
pub struct Workload {
    start: State,
    orders: Vec<Vec<Vec<Command>>>,
    end: State,
    ship_turns: usize,
}

impl Workload {
    /// Plays the game once: 64 x 64, with four players of 50 ships.
    pub fn record() -> Result<Self, SetupError> {
        let constants = Constants { initial_energy: RICH_START, ..Constants::default() };
        let torus = Torus::new(SIZE, SIZE)?;
        let constants = constants.for_game(torus, SEED);
        let map = Generator::Fractal.generate(torus, PLAYERS, SEED, &constants)?;
        let start = State::new(Setup::on(&map, constants, PLAYERS)?)?;
        let mut game = Game::new(start.clone(), SEED);
        let turn_of =
            |game: &Game| start.player_ids().map(|id| wander(game.state(), id)).collect::<Vec<_>>();
        // The turns in which the fleets are still growing would flatter the engine.
        while !game.is_over() && game.state().ships().count() < PLAYERS * FLEET {
            let turn = turn_of(&game);
            game.step(&turn);
        }
        let full_fleets = game.state().clone();
        let (mut orders, mut ship_turns) = (Vec::new(), 0);
        while !game.is_over() {
            let turn = turn_of(&game);
            ship_turns += game.state().ships().count();
            game.step(&turn);
            orders.push(turn);
        }
        Ok(Self { start: full_fleets, orders, end: game.state().clone(), ship_turns })
    }

    /// The turns that one repeat plays.
    pub fn turns(&self) -> usize {
        self.orders.len()
    }

    /// The ships on the map in an average turn.
    pub fn mean_ships(&self) -> f64 {
        self.ship_turns as f64 / self.turns() as f64
    }

    /// Repeats it as a [`Game`], and returns whether it reached the expected position.
    pub fn play_game(&self) -> bool {
        let mut game = Game::new(self.start.clone(), SEED);
        for orders in &self.orders {
            game.step(orders);
        }
        std::hint::black_box(game.outcome());
        *game.state() == self.end
    }

    /// As [`Self::play_game`], without the statistics.
    pub fn step_state(&self) -> bool {
        let (mut state, mut turn) = (self.start.clone(), Turn::new(&self.start));
        for orders in &self.orders {
            state.step(orders, &mut turn);
        }
        state == self.end
    }
}

/// The strategy of `bench/wander.c`: each ship mines and drifts south-east by turns.
fn wander(state: &State, me: PlayerId) -> Vec<Command> {
    let (player, turn) = (state.player(me), i64::from(state.turn()));
    let mut taken = Grid::from_fn(state.torus(), |cell| state.ship_at(cell).is_some());
    let mut commands = Vec::new();
    for ship in
        player.ships.iter().filter(|ship| (ship.id.0 + turn) % 2 == 0 && state.can_move(ship))
    {
        let direction =
            if (ship.id.0 * 7 + turn) % 3 == 0 { Direction::South } else { Direction::East };
        if !std::mem::replace(&mut taken[state.torus().step(ship.cell, direction)], true) {
            commands.push(Command::Move(ship.id, direction));
        }
    }
    let affordable = player.bank >= state.constants().new_entity_energy_cost;
    if player.ships.len() < FLEET && affordable && !taken[player.shipyard] {
        commands.push(Command::Spawn);
    }
    commands
}
