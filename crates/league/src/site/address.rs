//! The addresses of the pages.

use sha2::{Digest, Sha256};

use crate::GameId;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Page {
    Front,
    Standings,
    /// The results of the entrant with this [`public_key`].
    Entrant(String),
    Games,
    Game(GameId),
    Replay(GameId),
    Private,
}

impl Page {
    pub fn named(name: &str) -> Option<Self> {
        let (stem, ending) = name.rsplit_once('.')?;
        match (stem.split_once('-').unwrap_or((stem, "")), ending) {
            (("index", ""), "html") => Some(Self::Front),
            (("standings", ""), "html") => Some(Self::Standings),
            (("games", ""), "html") => Some(Self::Games),
            (("private", ""), "html") => Some(Self::Private),
            (("entrant", key), "html") => Some(Self::Entrant(key.to_owned())),
            (("game", id), "html") => id.parse().ok().map(Self::Game),
            (("game", id), "hlt") => id.parse().ok().map(Self::Replay),
            _ => None,
        }
    }

    pub fn address(&self) -> String {
        match self {
            Self::Front => "index.html".to_owned(),
            Self::Standings => "standings.html".to_owned(),
            Self::Games => "games.html".to_owned(),
            Self::Private => "private.html".to_owned(),
            Self::Entrant(key) => format!("entrant-{key}.html"),
            Self::Game(id) => format!("game-{id}.html"),
            Self::Replay(id) => format!("game-{id}.hlt"),
        }
    }
}

/// What stands for an entrant in public addresses. It follows from the alias alone, since the
/// league's own ids follow the class list, whose order would tell who is who.
pub(super) fn public_key(alias: &str) -> String {
    format!("{:.12x}", Sha256::digest(alias))
}
