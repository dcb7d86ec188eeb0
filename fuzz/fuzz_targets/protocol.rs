//! What an engine sends: every position that a bot is given can be stepped.
#![no_main]

use saltern_formats::protocol::EngineFeed;
use saltern_game::{Command, Turn};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut feed) = EngineFeed::connect(bytes) else { return };
    while let Ok(Some(mut state)) = feed.next_state() {
        assert!(feed.me().index() < state.players().len());
        let mut report = Turn::new(&state);
        state.step(&[[Command::Spawn]], &mut report);
    }
});
