//! A snapshot that parses is written back as itself, and one that opens can be played.
#![no_main]

use saltern_formats::{Recording, snapshot::Snapshot};
use saltern_game::{Command, Constants};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(snapshot) = text.parse::<Snapshot>() else { return };
    let written = snapshot.to_string();
    assert_eq!(written.parse::<Snapshot>().expect("it was written by us").to_string(), written);
    if let Ok(opening) = snapshot.open(snapshot.players.len(), Constants::default()) {
        Recording::new(opening).step(&[[Command::Spawn]]);
    }
});
