//! The `halite` command: a drop-in replacement for the official engine.

fn main() -> std::process::ExitCode {
    saltern::halite(std::env::args_os()).into()
}
