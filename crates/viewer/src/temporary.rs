//! Pages that are written only to be opened in the browser.

use std::{
    cmp::Reverse,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

/// How many pages stay, so that their tabs can be reloaded.
const KEPT: usize = 5;
const PREFIX: &str = "saltern-page-";

/// Writes `page` into the temporary `folder`, for its owner alone to read, and deletes the oldest
/// such pages. The same page gets the same name.
pub fn write_temporary(folder: &Path, page: &str) -> io::Result<PathBuf> {
    let hash = format!("{:x}", Sha256::digest(page));
    let path = folder.join(format!("{PREFIX}{}.html", &hash[..16]));
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(page.as_bytes())?;
    file.persist(&path)?;

    let mut others: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    others.retain(|other| *other != path && is_temporary(other));
    others.sort_by_cached_key(|other| Reverse(other.metadata().and_then(|it| it.modified()).ok()));
    for old in others.iter().skip(KEPT - 1) {
        // Another user's pages cannot be deleted, and need not be.
        let _ = fs::remove_file(old);
    }
    Ok(path)
}

fn is_temporary(path: &Path) -> bool {
    let hash =
        path.file_name().and_then(|it| it.to_str()?.strip_prefix(PREFIX)?.strip_suffix(".html"));
    hash.is_some_and(|hash| hash.len() == 16 && hash.bytes().all(|it| it.is_ascii_hexdigit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_do_not_pile_up_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let own = folder.path().join("saltern-page-mine.html");
        fs::write(&own, "kept").unwrap();
        let write = |page: &str| write_temporary(folder.path(), page).unwrap();
        assert_eq!(write("same"), write("same"));
        for page in (0..3 * KEPT).map(|number| number.to_string()) {
            assert_eq!(fs::read_to_string(write(&page)).unwrap(), page);
        }
        assert_eq!(folder.path().read_dir().unwrap().count(), KEPT + 1);
        assert!(own.exists());
    }
}
