//! Serves one of the sparring bots, which look for holes in the champion. `bench/sparring/play`
//! builds this program and plays them all.

mod pool;

use std::process::ExitCode;

fn main() -> ExitCode {
    let name = std::env::args().nth(1).unwrap_or_default();
    let Some(&(_, start)) = pool::BOTS.iter().find(|bot| bot.0 == name) else {
        eprintln!("usage: sparring {}", pool::BOTS.map(|bot| bot.0).join("|"));
        return ExitCode::from(2);
    };
    let (input, output) = (std::io::stdin().lock(), std::io::stdout().lock());
    let served = saltern_kit::serve_on(input, output, &name, start, |_, _| Ok(()));
    served
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
