//! `_saltern.native`, the compiled part of the Python package.
//!
//! Nothing here is public. `python/saltern` checks the arguments and gives the results their types,
//! and `python/_saltern/native.pyi` describes this module to the type checker.

mod arena;
mod bots;
mod cluster;
mod commands;
mod convert;
mod episodes;
mod fleet;
mod game;
mod outputs;
mod replay;
mod review;
mod samples;
mod settings;
mod shell_bot;
mod single_ship;
mod state;
mod weights;

#[pyo3::pymodule]
mod native {
    #[pymodule_export]
    use crate::{
        arena::run_arena,
        bots::{BuiltInBot, Feed},
        cluster::play_job,
        commands::{run_halite, run_saltern},
        episodes::{BoardSettings, Episodes, are_actions},
        fleet::{FleetEncoder, FleetRules, Policy, describe_ships, nearby_gains},
        game::Game,
        outputs::{Output, read_settings},
        replay::{Replay, ReplayError},
        review::review_games,
        samples::{Demonstration, encode_samples},
        settings::GameSettings,
        shell_bot::ShellBot,
        single_ship::SingleShips,
        state::{State, plane_names},
        weights::{UNet, canonical_weights, read_weights},
    };

    #[pymodule_init]
    fn init(module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        pyo3::types::PyModuleMethods::add(module, "BUILD", saltern_arena::build())
    }

    #[pymodule_export]
    const SHIP_BYTES: usize = saltern_models::fleet::BYTES;

    #[pymodule_export]
    const POLICY_BYTES: usize = saltern_models::fleet::POLICY_BYTES;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
