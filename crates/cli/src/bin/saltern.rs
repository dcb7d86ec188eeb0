//! The `saltern` command.

fn main() -> std::process::ExitCode {
    let run = || saltern::saltern(std::env::args_os()).into();
    // MinGW gives the first thread a finer x87 precision than the others, so the last digits of
    // a logarithm would depend on which thread took a result.
    if cfg!(all(windows, target_env = "gnu")) {
        return std::thread::spawn(run).join().unwrap_or(std::process::ExitCode::FAILURE);
    }
    run()
}
