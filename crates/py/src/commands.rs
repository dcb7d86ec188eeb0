//! The commands `saltern` and `halite`, inside a Python process.

use std::{ffi::OsString, io::Write};

use pyo3::prelude::*;

#[pyfunction]
pub(crate) fn run_saltern(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| flushed(saltern::saltern_with_cluster(arguments, &crate::cluster::connect)))
}

#[pyfunction]
pub(crate) fn run_halite(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| flushed(saltern::halite(arguments)))
}

/// Only a Rust program flushes Rust's stdout when it ends.
fn flushed(status: u8) -> u8 {
    let _ = std::io::stdout().flush();
    status
}
