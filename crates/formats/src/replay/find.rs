//! Finding the replays among files and folders.

use std::{
    io,
    path::{Path, PathBuf},
};

use walkdir::{DirEntry, WalkDir};

use super::{Replay, ReplayError};

/// A file that may hold a replay.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The file.
    pub path: PathBuf,
    /// Whether it must be a replay: it was named, or ends in `.hlt`. Other files in a folder, such
    /// as logs, are skipped if they turn out to be something else.
    pub expected: bool,
}

impl Candidate {
    /// The replay, or `None` if the file is something else and may be skipped.
    pub fn read(&self) -> Option<Result<Replay, ReplayError>> {
        match Replay::read(&self.path) {
            Err(ReplayError::Foreign(_) | ReplayError::Empty) if !self.expected => None,
            read => Some(read),
        }
    }
}

/// The files among `paths`, and those below the folders among them, by name. Finding none is an
/// error, and every error names its path.
pub fn find(paths: &[PathBuf]) -> io::Result<Vec<Candidate>> {
    let mut found = Vec::new();
    for path in paths {
        let named =
            |cause: io::Error| io::Error::new(cause.kind(), format!("{}: {cause}", path.display()));
        if !path.metadata().map_err(named)?.is_dir() {
            found.push(Candidate { path: path.clone(), expected: true });
            continue;
        }
        let visible = |entry: &DirEntry| {
            entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        for entry in WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(visible) {
            let path = entry?.into_path();
            if path.is_file() {
                found.push(Candidate { expected: is_hlt(&path), path });
            }
        }
    }
    if found.is_empty() { Err(none_in(paths)) } else { Ok(found) }
}

/// The error for `paths` in which no file was a replay.
pub fn none_in(paths: &[PathBuf]) -> io::Error {
    let paths: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    io::Error::other(format!("there are no replays in {}", paths.join(", ")))
}

fn is_hlt(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("hlt"))
}
