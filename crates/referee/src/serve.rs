//! A built-in bot at the far end of the official protocol.

use std::io::{self, BufRead, Write};

use saltern_bots::{Bot, BuiltIn, Thought};
use saltern_formats::protocol::{self, EngineFeed, FeedError};
use saltern_game::State;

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
    /// The listener to its thoughts failed.
    #[error("cannot record the bot's thoughts: {0}")]
    Thoughts(io::Error),
}

/// Plays one game as `built_in` for the engine behind `input` and `output`, until the input ends.
pub fn serve(
    built_in: &BuiltIn,
    input: impl BufRead,
    output: impl Write,
) -> Result<(), ServeError> {
    converse(built_in, input, output, |_, _| Ok(()))
}

/// As [`serve`], and tells `listen` each turn's number and thoughts. It does so before answering,
/// since an engine kills its bots as soon as it has their last answers.
pub fn serve_aloud(
    built_in: &BuiltIn,
    input: impl BufRead,
    output: impl Write,
    mut listen: impl FnMut(u32, &[Thought]) -> io::Result<()>,
) -> Result<(), ServeError> {
    converse(built_in, input, output, |bot, state| listen(state.turn(), &bot.thoughts(state)))
}

fn converse(
    built_in: &BuiltIn,
    input: impl BufRead,
    mut output: impl Write,
    mut reflect: impl FnMut(&dyn Bot, &State) -> io::Result<()>,
) -> Result<(), ServeError> {
    let mut feed = EngineFeed::connect(input)?;
    let mut answer =
        |line: String| output.write_all((line + "\n").as_bytes()).and_then(|()| output.flush());
    answer(built_in.name().to_owned())?;
    // The greeting leaves out what a snapshot placed, so the bot starts from the first frame.
    let mut bot: Option<Box<dyn Bot>> = None;
    while let Some(state) = feed.next_state()? {
        let bot = bot.get_or_insert_with(|| built_in.start(&state, feed.me()));
        let commands = bot.play(&state);
        reflect(bot.as_ref(), &state).map_err(ServeError::Thoughts)?;
        answer(protocol::encode_commands(&commands))?;
    }
    Ok(())
}
