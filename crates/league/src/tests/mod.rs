//! Whole leagues, whose builds and games are made up so that no process is started.

mod cases;
mod fake;
mod released;
mod terms;
