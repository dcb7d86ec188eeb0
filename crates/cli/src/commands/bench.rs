//! `saltern bench`

use std::time::{Duration, Instant};

use saltern_formats::Opening;
use saltern_game::{
    Command, Constants, Direction, Game, Generator, Grid, Halite, PlayerId, State, Torus, Turn,
};
use serde_json::json;

use crate::failure::{Failure, Outcome};

const SIZE: usize = 64;
const PLAYERS: usize = 4;
const SEED: u32 = 1;
const FLEET: usize = 50;
const RICH_START: Halite = 100_000;

#[derive(clap::Subcommand)]
pub(crate) enum Benchmark {
    /// Turns a second on one core: 64 x 64, four players, about 200 ships
    Engine {
        /// How long to measure
        #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u64).range(0..=3600))]
        seconds: u64,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
}

pub(crate) fn run(Benchmark::Engine { seconds, json }: Benchmark) -> Outcome {
    let workload = Workload::record()?;
    let time = Duration::from_secs(seconds) / 2;
    let with_statistics = workload.turns_per_second(time, Workload::play_game)?;
    let state_only = workload.turns_per_second(time, Workload::step_state)?;
    let mean_ships = workload.ship_turns as f64 / workload.orders.len() as f64;
    if json {
        let figures = json!({
            "turns_per_second": with_statistics.round(),
            "state_turns_per_second": state_only.round(),
            "mean_ships": mean_ships,
        });
        say!("{figures:#}");
    } else {
        say!("{SIZE} x {SIZE}, {PLAYERS} players, {mean_ships:.0} ships on average, one core");
        say!(
            "{with_statistics:>9.0} turns a second ({:.2} µs) for whole games, with statistics",
            1e6 / with_statistics
        );
        say!("{state_only:>9.0} turns a second ({:.2} µs) for the state alone", 1e6 / state_only);
    }
    Ok(())
}

/// One game's commands, worked out beforehand so that only the engine is timed.
struct Workload {
    start: State,
    orders: Vec<Vec<Vec<Command>>>,
    end: State,
    ship_turns: usize,
}

impl Workload {
    fn record() -> Outcome<Self> {
        let constants = Constants { initial_energy: RICH_START, ..Constants::default() };
        let start = Opening::generate(
            Generator::Fractal,
            Torus::new(SIZE, SIZE)?,
            PLAYERS,
            PLAYERS,
            SEED,
            constants,
        )?
        .state;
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

    fn turns_per_second(&self, time: Duration, play: fn(&Self) -> bool) -> Outcome<f64> {
        let (began, mut turns) = (Instant::now(), 0);
        while turns == 0 || began.elapsed() < time {
            if !play(self) {
                return Err(Failure::run("the same commands led to another position"));
            }
            turns += self.orders.len();
        }
        Ok(turns as f64 / began.elapsed().as_secs_f64())
    }

    /// This and [`Self::step_state`] return whether they reached the expected position.
    fn play_game(&self) -> bool {
        let mut game = Game::new(self.start.clone(), SEED);
        for orders in &self.orders {
            game.step(orders);
        }
        std::hint::black_box(game.outcome());
        *game.state() == self.end
    }

    fn step_state(&self) -> bool {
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
