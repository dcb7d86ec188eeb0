//! All fitting that is done in Rust.
