//! The files that a bot is made of: finding them, and noticing when they change.
//!
//! No system says portably which files a process reads. So [`search`] follows what the command and
//! the code mention, and takes in whole folders where the code cannot be read. That also finds the
//! bot's logs, which [`watch`] tells from the rest by seeing them written whenever the bot plays.

mod fingerprint;
mod kind;
mod launchers;
mod mentions;
mod outputs;
mod search;
#[cfg(test)]
mod tests;
mod watch;

use std::{collections::BTreeMap, path::PathBuf};

use fingerprint::Stamp;
pub(crate) use fingerprint::sha256;
use kind::FileKind;
pub(crate) use launchers::find_program;
pub(crate) use outputs::Outputs;
use serde::{Deserialize, Serialize};
pub(crate) use watch::{FileWatch, Manifest, play_watched};

/// The fingerprint of each file, by its path from the working folder.
pub(crate) type Fingerprints = BTreeMap<String, String>;

/// Where the search for a bot's files begins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Origin {
    /// Empty for a built-in bot.
    pub command: String,
    /// Where the command runs.
    pub folder: PathBuf,
    /// Files and folders that belong to the bot in any case.
    pub listed: Vec<PathBuf>,
}

/// Why a file is taken to be part of a bot, from the weakest reason up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Link {
    /// It is an interpreter or a package, of which another machine has its own.
    Installed,
    /// It lies near compiled code.
    Nearby,
    /// It fits a name that the bot computes, or is in a folder that the bot names.
    Matched,
    Named,
}

#[derive(Clone, Debug)]
struct Part {
    fingerprint: String,
    link: Link,
    kind: FileKind,
    is_binary: bool,
    /// An environment variable has none.
    stamp: Option<Stamp>,
}

/// A bot's files at one moment.
#[derive(Debug, Default)]
struct Scan {
    parts: BTreeMap<String, Part>,
    /// Files that would be parts if they held anything.
    empty: BTreeMap<String, Stamp>,
    /// Files that the bot plainly writes.
    written: Vec<String>,
    /// Why the parts may not be all.
    doubt: Option<String>,
    /// Whether the command compiles the bot.
    builds: bool,
    /// Every file and folder on which the parts depend.
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    /// Whether a write may have come too soon after the last for a stamp to show it.
    is_unsettled: bool,
}

impl Scan {
    /// Whether a new search would find the same.
    fn is_current(&self) -> bool {
        !self.is_unsettled && self.stamps.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }

    fn fingerprints(&self) -> Fingerprints {
        self.parts.iter().map(|(key, part)| (key.clone(), part.fingerprint.clone())).collect()
    }
}
