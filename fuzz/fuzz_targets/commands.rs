//! What a bot sends: commands survive being written, played and recorded.
#![no_main]

use std::sync::LazyLock;

use saltern_formats::{Opening, Recording, protocol};
use saltern_game::PlayerId;

static START: LazyLock<Recording> =
    LazyLock::new(|| Recording::new(Opening::standard(4, 2, 1).expect("it is a legal size")));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    protocol::decode_name(bytes);
    let mut recording = START.clone();
    for line in bytes.split(|&byte| byte == b'\n') {
        let (mut commands, mut again) = (Vec::new(), Vec::new());
        if recording.game().is_over() || protocol::decode_commands(line, &mut commands).is_err() {
            break;
        }
        let written = protocol::encode_commands(&commands);
        assert_eq!(protocol::decode_commands(written.as_bytes(), &mut again), Ok(()));
        assert_eq!(again, commands);
        recording.step(&[commands]);
        assert!(recording.commands(recording.turns(), PlayerId(0)).eq(again));
    }
    assert_eq!(recording.seek(u32::MAX).state(), recording.state());
});
