//! Finding the replays that a command line names.

use std::path::PathBuf;

use anyhow::Context;
use saltern_formats::replay::{Replay, ReplayError};
use walkdir::{DirEntry, WalkDir};

use crate::failure::{Failure, Outcome};

/// A file that may hold a replay.
pub(crate) struct Candidate {
    pub path: PathBuf,
    /// Whether it is meant to: it was named, or ends in `.hlt`. Other files in a folder, such as
    /// logs, may be passed over when they turn out to be something else.
    pub expected: bool,
}

impl Candidate {
    /// The replay, or `None` if the file is something else and may be passed over.
    pub fn read(&self) -> Option<Result<Replay, ReplayError>> {
        match Replay::read(&self.path) {
            Err(ReplayError::Foreign(_) | ReplayError::Empty) if !self.expected => None,
            read => Some(read),
        }
    }
}

/// The files among `paths`, and those below the folders among them, by name.
pub(crate) fn find(paths: &[PathBuf]) -> Outcome<Vec<Candidate>> {
    let mut found = Vec::new();
    for path in paths {
        if !path.metadata().with_context(|| path.display().to_string())?.is_dir() {
            found.push(Candidate { path: path.clone(), expected: true });
            continue;
        }
        let visible = |entry: &DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(visible) {
            let path = entry?.into_path();
            if path.is_file() {
                found.push(Candidate {
                    expected: path.extension().is_some_and(|it| it.eq_ignore_ascii_case("hlt")),
                    path,
                });
            }
        }
    }
    if found.is_empty() { Err(none_in(paths)) } else { Ok(found) }
}

pub(crate) fn none_in(paths: &[PathBuf]) -> Failure {
    let paths: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    Failure::input(format!("there are no replays in {}", paths.join(", ")))
}
