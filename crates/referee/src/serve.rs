//! A built-in bot at the far end of the official protocol.

use std::io::{self, BufRead, Write};

use saltern_bots::{Bot, BuiltIn};
use saltern_formats::protocol::{self, EngineFeed, FeedError};

/// Why a bot stopped before its engine did.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServeError {
    /// The engine's messages make no sense.
    #[error(transparent)]
    Feed(#[from] FeedError),
    /// The answer could not be sent.
    #[error("cannot answer the engine: {0}")]
    Answer(#[from] io::Error),
}

/// Plays one game as `built_in` for the engine behind `input` and `output`, until the input ends.
pub fn serve(
    built_in: &BuiltIn,
    input: impl BufRead,
    mut output: impl Write,
) -> Result<(), ServeError> {
    let mut feed = EngineFeed::connect(input)?;
    let mut answer =
        |line: String| output.write_all((line + "\n").as_bytes()).and_then(|()| output.flush());
    answer(built_in.name().to_owned())?;
    // The greeting leaves out what a snapshot placed, so the bot starts from the first frame.
    let mut bot: Option<Box<dyn Bot>> = None;
    while let Some(state) = feed.next_state()? {
        let bot = bot.get_or_insert_with(|| built_in.start(&state, feed.me()));
        answer(protocol::encode_commands(&bot.play(&state)))?;
    }
    Ok(())
}
