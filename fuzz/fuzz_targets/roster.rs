//! A roster in either form gives bots, or an error that names the file. No bot is started.
#![no_main]

use std::fs;

use saltern_arena::NamedBot;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // A roster names files, and these must stay in the scratch folder.
    if bytes.contains(&b'/') || bytes.contains(&b'\\') || bytes.windows(2).any(|it| it == b"..") {
        return;
    }
    let folder = tempfile::tempdir().expect("a scratch folder");
    for name in ["roster.txt", "roster.toml"] {
        let path = folder.path().join(name);
        fs::write(&path, bytes).expect("a scratch file");
        match NamedBot::roster(&path) {
            Ok(bots) => assert!(!bots.is_empty()),
            Err(error) => assert!(error.to_string().contains(name), "{error}"),
        }
    }
});
