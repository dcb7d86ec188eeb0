//! A bot at the far end of the official protocol.

use std::io::{self, BufRead, Write};

use saltern_formats::protocol::{self, EngineFeed, FeedError};
use saltern_game::{PlayerId, State};

use crate::Bot;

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
    /// The function that is called after each turn failed.
    #[error("cannot record the bot's thoughts: {0}")]
    Thoughts(io::Error),
}

/// Plays one game under `name` for the engine that started this process. `start` makes the bot
/// from the first position and its seat.
pub fn serve<B: Bot + 'static>(
    name: &str,
    start: impl Fn(&State, PlayerId) -> B,
) -> Result<(), ServeError> {
    let start = |state: &State, me| Box::new(start(state, me)) as Box<dyn Bot>;
    serve_on(io::stdin().lock(), io::stdout().lock(), name, start, |_, _| Ok(()))
}

/// As [`serve`], on any streams. `after_turn` is called before each answer is sent, since an engine
/// kills its bots as soon as it has their last answers.
pub fn serve_on(
    input: impl BufRead,
    mut output: impl Write,
    name: &str,
    start: impl Fn(&State, PlayerId) -> Box<dyn Bot>,
    mut after_turn: impl FnMut(&dyn Bot, &State) -> io::Result<()>,
) -> Result<(), ServeError> {
    let mut feed = EngineFeed::connect(input)?;
    let mut answer =
        |line: String| output.write_all((line + "\n").as_bytes()).and_then(|()| output.flush());
    answer(name.replace(['\r', '\n'], " "))?;
    // The greeting leaves out what a snapshot placed, so the bot starts from the first frame.
    let mut bot: Option<Box<dyn Bot>> = None;
    while let Some(state) = feed.next_state()? {
        let bot = bot.get_or_insert_with(|| start(&state, feed.me()));
        let commands = bot.play(&state);
        after_turn(bot.as_ref(), &state).map_err(ServeError::Thoughts)?;
        answer(protocol::encode_commands(&commands))?;
    }
    Ok(())
}
