//! `saltern bench`

use std::time::{Duration, Instant};

use saltern_game::Workload;
use serde_json::json;

use crate::failure::{Failure, Outcome};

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
    let with_statistics = turns_per_second(&workload, time, Workload::play_game)?;
    let state_only = turns_per_second(&workload, time, Workload::step_state)?;
    let mean_ships = workload.mean_ships();
    if json {
        let figures = json!({
            "turns_per_second": with_statistics.round(),
            "state_turns_per_second": state_only.round(),
            "mean_ships": mean_ships,
        });
        say!("{figures:#}");
    } else {
        say!("64 x 64, 4 players, {mean_ships:.0} ships on average, one core");
        say!(
            "{with_statistics:>9.0} turns a second ({:.2} µs) for whole games, with statistics",
            1e6 / with_statistics
        );
        say!("{state_only:>9.0} turns a second ({:.2} µs) for the state alone", 1e6 / state_only);
    }
    Ok(())
}

fn turns_per_second(
    workload: &Workload,
    time: Duration,
    play: fn(&Workload) -> bool,
) -> Outcome<f64> {
    let (began, mut turns) = (Instant::now(), 0);
    while turns == 0 || began.elapsed() < time {
        if !play(workload) {
            return Err(Failure::run("the same commands led to another position"));
        }
        turns += workload.turns();
    }
    Ok(turns as f64 / began.elapsed().as_secs_f64())
}
