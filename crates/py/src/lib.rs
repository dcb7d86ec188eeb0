//! `_saltern.native`, the compiled part of the Python package.
//!
//! Nothing here is public. `python/saltern` checks the arguments and gives the results their types,
//! and `python/_saltern/native.pyi` describes this module to the type checker.

mod bots;
mod cluster;
mod commands;
mod convert;
mod crew;
mod env;
mod game;
mod replay;
mod rules;
mod samples;
mod ships;
mod state;
mod unet;

#[pyo3::pymodule]
mod native {
    #[pymodule_export]
    use crate::{
        bots::{BuiltInBot, Feed},
        cluster::play_job,
        commands::{run_halite, run_saltern},
        env::Games,
        game::Game,
        replay::{Replay, ReplayError},
        rules::Rules,
        samples::{Recording, encode_samples},
        ships::Ships,
        state::{State, plane_names},
        unet::UNet,
    };

    #[pymodule_export]
    const BUILD: &str = saltern_arena::BUILD;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
