//! A replay that opens can be verified, and the part of it that is sound can be sought.
#![no_main]

use saltern_formats::{Recording, replay::Replay};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(replay) = Replay::from_bytes(bytes) else { return };
    let verdict = replay.verify();
    if let Ok((recording, rejection)) = Recording::from_replay_prefix(&replay) {
        assert!(verdict.is_err() || rejection.is_none());
        let turn = recording.turns();
        if let Some(state) = recording.state_before(turn) {
            assert_eq!(&state, recording.seek(turn).state());
        }
    }
});
