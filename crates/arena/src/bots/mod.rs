//! The bots of a run: how they are named, frozen, sent elsewhere and recognised later.

mod advice;
mod folder;
mod freeze;
mod identity;
mod listing;
mod named;
pub mod placeholders;
mod program;
mod roster;
mod saved;
mod versions;
mod watch;

pub use freeze::enclose;
pub(crate) use identity::{Identity, in_words};
pub use named::{NamedBot, shared, tell_apart};
pub use program::{Program, Seating};
pub use saved::SavedBot;
pub use versions::{Version, Versions};
pub(crate) use watch::{FileWatch, Outputs, play_watched};

/// The SHA-256 of `bytes`, in hexadecimal.
pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    use sha2::Digest;
    format!("{:x}", sha2::Sha256::digest(bytes))
}
