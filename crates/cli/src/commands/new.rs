//! `saltern new`

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::Context;
use saltern_formats::files;

use crate::{
    failure::{Failure, Outcome},
    starters::{Language, Shell},
};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The folder for the bot. No file in it is ever written over
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The bot's language
    #[arg(long, value_name = "LANGUAGE", ignore_case = true, default_value = "python")]
    lang: Language,
}

pub(crate) fn run(Arguments { folder, lang }: Arguments) -> Outcome {
    let starter = lang.starter();
    let is_taken = |path: &Path| path.symlink_metadata().is_ok();
    let files: Vec<_> =
        starter.files.iter().map(|(name, text)| (folder.join(name), text)).collect();
    if let Some((taken, _)) = files.iter().find(|(path, _)| is_taken(path)) {
        return Err(Failure::input(format!("{} exists already", taken.display())));
    }
    for (path, text) in &files {
        write(path, text)?;
    }
    // A new repository often has a README of its own.
    let readme = folder.join("README.md");
    if !is_taken(&readme) {
        write(&readme, &starter.readme())?;
    }
    say!("The strategy is in {}. To see it play:\n", files[0].0.display());
    // So that `cd` takes no name for a flag.
    say!(
        "    cd {}",
        saltern_formats::shell::quote(&Path::new(".").join(folder).to_string_lossy())
    );
    starter.commands(Shell::NATIVE).iter().for_each(|command| say!("    {command}"));
    Ok(())
}

fn write(path: &Path, text: &str) -> anyhow::Result<()> {
    let create = || -> io::Result<_> {
        fs::create_dir_all(files::folder_of(path))?;
        files::create([path.to_owned()], text.as_bytes())
    };
    create().map(drop).with_context(|| format!("cannot write {}", path.display()))
}
