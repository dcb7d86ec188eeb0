//! The text that passes between an engine and a bot, for both ends.

mod answer;
mod bot_end;
mod engine_end;
mod order;

pub use answer::{DecodeError, decode_commands, decode_name, encode_commands};
pub use bot_end::{EngineFeed, FeedError};
pub use engine_end::{write_frame, write_greeting};
pub use order::OfficialOrder;
