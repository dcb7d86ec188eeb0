//! Pages that are written only to be opened in the browser.

use std::{
    cmp::Reverse,
    fs,
    hash::{BuildHasher, RandomState},
    io::{self, Write},
    path::{Path, PathBuf},
};

use maud::html;
use sha2::{Digest, Sha256};

use super::GamePage;
use crate::html::{PAGE_GENERATOR, application, data_block, data_script};

/// How many pages stay, so that their tabs can be reloaded.
const KEPT: usize = 5;
const PREFIX: &str = "saltern-page-";

impl GamePage<'_> {
    /// Writes the page into the temporary `folder`, and deletes the oldest such pages.
    ///
    /// It calls `open` as soon as the game can be shown. The analysis follows as a script that the
    /// open page loads, and is then also written into the page.
    pub fn write_temporary(&self, folder: &Path, open: impl FnOnce(&Path)) -> io::Result<()> {
        let game = self.game_blocks("");
        let hash = format!("{:x}", Sha256::digest(&game.0));
        let page = folder.join(format!("{PREFIX}{}.html", &hash[..16]));
        // The name is random so that no other user of the folder can supply the script.
        let script = format!("{PREFIX}{:016x}.js", RandomState::new().hash_one(()));
        let write_page =
            |block| write(&page, &application(PAGE_GENERATOR, &html! { (game) (block) }));
        write_page(data_block("analysis-address", &script))?;
        open(&page);

        let (analysis, script) = (self.analysis(), folder.join(script));
        write(&script, &data_script(&analysis))?;
        // Windows refuses while the browser reads the page, which has the script to go on with.
        let _ = write_page(data_block("analysis", &analysis));
        delete_older(folder, &page, KEPT - 1)?;
        delete_older(folder, &script, 0)
    }
}

/// Only the owner can read the file, and a reader never sees part of it.
fn write(path: &Path, text: &str) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(saltern_formats::files::folder_of(path))?;
    file.write_all(text.as_bytes())?;
    file.persist(path)?;
    Ok(())
}

/// Deletes our other files with the ending of `newest`, but for the latest `kept`.
fn delete_older(folder: &Path, newest: &Path, kept: usize) -> io::Result<()> {
    let is_ours = |path: &PathBuf| {
        let hash = path.file_stem().and_then(|stem| stem.to_str()?.strip_prefix(PREFIX));
        hash.is_some_and(|hash| {
            hash.len() == 16 && hash.bytes().all(|digit| digit.is_ascii_hexdigit())
        })
    };
    let mut others: Vec<_> =
        fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(is_ours).collect();
    others.retain(|other| other != newest && other.extension() == newest.extension());
    others.sort_by_cached_key(|other| {
        Reverse(other.metadata().and_then(|file| file.modified()).ok())
    });
    for old in others.iter().skip(kept) {
        // Another user's files cannot be deleted, and need not be.
        let _ = fs::remove_file(old);
    }
    Ok(())
}
