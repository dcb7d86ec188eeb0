//! `saltern new`

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::Context;
use saltern_formats::files;

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder for the bot. No file in it is ever written over
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The bot's language
    #[arg(long, value_name = "LANGUAGE", ignore_case = true, default_value = "python")]
    lang: Language,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Language {
    /// Needs only python3
    Python,
    /// Needs only cargo
    Rust,
}

impl Language {
    /// Each file's path and text. The one to edit comes first.
    fn files(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Python => &[
                ("bot.py", include_str!("../../starters/python/bot.py")),
                ("halite.py", include_str!("../../starters/python/halite.py")),
            ],
            Self::Rust => &[
                ("src/main.rs", include_str!("../../starters/rust/main.rs")),
                ("src/halite.rs", include_str!("../../starters/rust/halite.rs")),
                // Under its own name, Cargo would leave its folder out of a source package.
                ("Cargo.toml", include_str!("../../starters/rust/manifest.toml")),
            ],
        }
    }

    fn first_commands(self) -> &'static [&'static str] {
        match self {
            Self::Python => &["saltern play 'python3 bot.py' random"],
            Self::Rust => &["cargo build --release", "saltern play target/release/bot random"],
        }
    }
}

pub(crate) fn run(Arguments { folder, lang }: Arguments) -> Outcome {
    let files: Vec<_> = lang.files().iter().map(|(name, text)| (folder.join(name), text)).collect();
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Failure::input(format!("{} exists already", taken.display())));
    }
    for (path, text) in &files {
        write(path, text).with_context(|| format!("cannot write {}", path.display()))?;
    }
    say!("The strategy is in {}. To see it play:\n", files[0].0.display());
    // So that `cd` takes no name for a flag.
    let folder = Path::new(".").join(folder).display().to_string();
    say!("    cd {}", shlex::try_quote(&folder)?);
    lang.first_commands().iter().for_each(|command| say!("    {command}"));
    Ok(())
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(files::folder_of(path))?;
    files::create([path.to_owned()], text.as_bytes()).map(drop)
}
