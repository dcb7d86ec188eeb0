//! Fingerprints the rules and the built-in bots, so that a run notices when a rebuild changed them.

use std::{
    hash::{DefaultHasher, Hasher},
    path::Path,
};

fn main() -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in ["../game", "../tactics", "../learn", "../bots"].map(Path::new) {
        if !folder.exists() {
            continue;
        }
        println!("cargo::rerun-if-changed={}", folder.display());
        let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|it| it.path().file_stem() != Some("tests".as_ref())) {
            let entry = entry?;
            if entry.file_type().is_file() {
                hasher.write(&std::fs::read(entry.path())?);
            }
        }
    }
    println!("cargo::rustc-env=SALTERN_BOTS_FINGERPRINT={:016x}", hasher.finish());
    Ok(())
}
