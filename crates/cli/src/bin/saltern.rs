//! The `saltern` command.

fn main() -> std::process::ExitCode {
    saltern::saltern(std::env::args_os()).into()
}
