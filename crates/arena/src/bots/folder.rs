//! The bounded walk of a bot's folders.

use std::{
    collections::{HashSet, VecDeque},
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

use ignore::gitignore::Gitignore;
use saltern_formats::replay::Replay;

use super::listing::{Listing, is_cache, is_environment};
use crate::{Error, Result};

/// A file in a bot's folder with the patterns, as in `.gitignore`, of what is not the bot's.
pub(super) const IGNORE_FILE: &str = ".salternignore";

/// The files that a walk found, the named ones first and then the nearest.
pub(super) struct Walk {
    pub files: Vec<PathBuf>,
    /// Whether it reached its limit before its end.
    pub is_cut_short: bool,
}

/// Lists up to `limit` of a bot's files. Unless it `follows_links`, a link is listed as a file.
pub(super) fn walk(listing: &Listing, limit: usize, follows_links: bool) -> Result<Walk> {
    let (mut files, folders): (Vec<_>, Vec<_>) =
        listing.named.iter().cloned().partition(|path| path.is_file());
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.clone()));
    for root in listing.own_folder.iter().chain(&folders) {
        let ignored = ignored_in(root)?;
        let mut waiting = VecDeque::from([root.clone()]);
        while let Some(folder) = waiting.pop_front() {
            for (path, is_folder) in entries(&folder, listing, follows_links) {
                let from_root = path.strip_prefix(root).unwrap_or(&path);
                let is_left_out = ignored.matched(from_root, is_folder).is_ignore()
                    || if is_folder { is_tool_folder(&path) } else { is_database(&path) };
                if is_left_out || !seen.insert(path.clone()) {
                    continue;
                }
                // Folders count too, or a tree of empty ones would have no bound.
                if files.len() >= limit || seen.len() > 2 * limit {
                    return Ok(Walk { files, is_cut_short: true });
                }
                if is_folder { waiting.push_back(path) } else { files.push(path) }
            }
        }
    }
    Ok(Walk { files, is_cut_short: false })
}

fn ignored_in(folder: &Path) -> Result<Gitignore> {
    let path = folder.join(IGNORE_FILE);
    let mut builder = ignore::gitignore::GitignoreBuilder::new(".");
    if path.exists() {
        let text = saltern_formats::files::read_settings(&path);
        for line in text.map_err(|cause| Error::in_file(&path, cause))?.lines() {
            builder.add_line(None, line).map_err(|cause| Error::in_file(&path, cause))?;
        }
    }
    builder.build().map_err(|cause| Error::in_file(&path, cause))
}

/// Each file and folder that is neither hidden nor a log, with the bot's code first.
fn entries(folder: &Path, listing: &Listing, follows_links: bool) -> Vec<(PathBuf, bool)> {
    let mut entries = Vec::new();
    // A folder that we may not read is one that the bot may not read either.
    for entry in fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten() {
        let (name, Ok(mut kind)) = (entry.file_name(), entry.file_type()) else { continue };
        if kind.is_symlink() && follows_links {
            let Ok(target) = entry.path().metadata() else { continue };
            kind = target.file_type();
        }
        let is_listed = kind.is_dir() || kind.is_file() || kind.is_symlink();
        let text = name.to_string_lossy();
        if is_listed && !text.starts_with('.') && (kind.is_dir() || !is_log(&text)) {
            let is_code = Listing::is_code(listing.main.as_deref(), Path::new(&name));
            entries.push((!is_code, name, kind.is_dir()));
        }
    }
    entries.sort_unstable();
    entries.into_iter().map(|(_, name, is_folder)| (folder.join(name), is_folder)).collect()
}

/// Logs, replays, pages, and the journals and locks beside a database.
fn is_log(name: &str) -> bool {
    const ENDINGS: [&str; 8] =
        [".log", ".flog", ".hlt", ".html", "-journal", "-wal", "-shm", "nohup.out"];
    let is_run_lock =
        name.strip_suffix(".lock").is_some_and(|stem| stem.ends_with(char::is_numeric));
    is_run_lock || name.contains(".log.") || ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn is_tool_folder(folder: &Path) -> bool {
    folder.ends_with("__pycache__") || is_cache(folder) || is_environment(folder)
}

fn is_database(path: &Path) -> bool {
    let head = first_bytes(path, 72);
    head.starts_with(b"SQLite format 3\0") && head.ends_with(b"Salt")
}

/// Whether Saltern wrote the file, or printed what a shell saved in it.
pub(super) fn is_saltern_output(path: &Path) -> bool {
    const HEADS: [&str; 8] = [
        "Beginning ",
        "Resuming ",
        "Run ",
        "# Tuning ",
        "{\n  \"run\": ",
        "{\"version\":1,\"run\":",
        "game,observation,",
        "\u{feff}game,observation,",
    ];
    let head = first_bytes(path, 4096);
    HEADS.iter().any(|text| head.starts_with(text.as_bytes())) || (Replay::OUTPUT.recognises)(&head)
}

fn first_bytes(path: &Path, count: u64) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(count as usize);
    // A link may lead to a pipe, which would never open.
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(count).read_to_end(&mut bytes));
    }
    bytes
}
