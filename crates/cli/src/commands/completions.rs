//! `saltern completions`

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, failure::Outcome};

#[derive(clap::Args)]
#[command(after_help = "\
To turn them on, add a line to the shell's start-up file:
  bash         source <(saltern completions bash)
  zsh          source <(saltern completions zsh)
  fish         saltern completions fish | source
  PowerShell   saltern completions powershell | Out-String | Invoke-Expression")]
pub(crate) struct Arguments {
    /// The shell to complete commands in
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(crate) fn run(Arguments { shell }: Arguments) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "saltern", &mut script);
    say!("{}", String::from_utf8(script)?);
    Ok(())
}
