//! The compression of replays. A build for the browser has no C compiler, and uses a library in Rust.

use std::io::{self, Read};

/// The first bytes of every frame.
pub(super) const MAGIC: [u8; 4] = [0x28, 0xB5, 0x2F, 0xFD];

/// One frame that states the size of its content, which one-shot readers need.
#[cfg(not(target_family = "wasm"))]
pub(super) fn compress(bytes: &[u8]) -> Vec<u8> {
    // The official level 22 takes far longer than the game.
    zstd::bulk::compress(bytes, 3).expect("zstd sizes its own buffer")
}

#[cfg(not(target_family = "wasm"))]
pub(super) fn decoder(bytes: &[u8]) -> io::Result<impl Read> {
    zstd::Decoder::with_buffer(bytes)
}

/// The size that the first frame states for its content.
#[cfg(not(target_family = "wasm"))]
pub(super) fn stated_size(bytes: &[u8]) -> Option<u64> {
    zstd::zstd_safe::get_frame_content_size(bytes).ok()?
}

#[cfg(target_family = "wasm")]
pub(super) fn compress(bytes: &[u8]) -> Vec<u8> {
    use ruzstd::encoding::{CompressionLevel, compress_to_vec};
    let mut frame = compress_to_vec(bytes, CompressionLevel::Fastest);
    // This library states no size. By RFC 8878, 3.1.1.1, the top two bits of the header's first byte
    // announce eight bytes of size, which follow the byte that gives the window.
    if frame[4] & 0b1110_0011 == 0 {
        frame[4] |= 0b1100_0000;
        frame.splice(6..6, (bytes.len() as u64).to_le_bytes());
    }
    frame
}

#[cfg(target_family = "wasm")]
pub(super) fn decoder(bytes: &[u8]) -> io::Result<impl Read> {
    use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

    struct Decoder<'a>(StreamingDecoder<&'a [u8], FrameDecoder>);

    impl Read for Decoder<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            // This library's errors have no kind, so the end of its input tells a cut file.
            self.0.read(buffer).map_err(|cause| match self.0.get_ref().is_empty() {
                true => io::ErrorKind::UnexpectedEof.into(),
                false => cause,
            })
        }
    }

    StreamingDecoder::new(bytes).map(Decoder).map_err(io::Error::other)
}

#[cfg(target_family = "wasm")]
pub(super) fn stated_size(bytes: &[u8]) -> Option<u64> {
    let decoder = ruzstd::decoding::StreamingDecoder::new(bytes).ok()?;
    Some(decoder.decoder.content_size())
}
