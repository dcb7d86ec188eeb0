//! What a running site keeps between requests. All of it can be made again.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use maud::Markup;
use sha2::{Digest, Sha256};

use crate::{EntrantId, Error, GameId, Result, VersionId};

pub(super) struct Memory {
    pub takes_uploads: bool,
    secret: [u8; 32],
    reviews: Mutex<HashMap<EntrantId, StudentReview>>,
    map_picture: Mutex<Option<(GameId, Markup)>>,
}

/// A student's latest review.
#[derive(Clone)]
pub(super) struct StudentReview {
    pub version: VersionId,
    /// How many games it covers.
    pub games: usize,
    /// The title of the finding that costs most.
    pub top_finding: Option<String>,
    pub html: Markup,
}

impl Memory {
    pub fn new(takes_uploads: bool) -> Result<Self> {
        let mut secret = [0; 32];
        getrandom::fill(&mut secret).map_err(|cause| Error::Run(cause.to_string()))?;
        Ok(Self { takes_uploads, secret, reviews: Mutex::default(), map_picture: Mutex::default() })
    }

    /// The query that opens one game as the player in `seat`, until the site restarts.
    ///
    /// A browser sends no token when it follows a link, so private pages link to games with this.
    pub fn game_query(&self, game: GameId, seat: usize) -> String {
        format!("?seat={seat}&pass={}", self.pass(game, seat))
    }

    pub fn is_pass(&self, pass: &str, game: GameId, seat: usize) -> bool {
        // Comparing hashes takes a time that says nothing about the pass.
        Sha256::digest(pass) == Sha256::digest(self.pass(game, seat))
    }

    fn pass(&self, game: GameId, seat: usize) -> String {
        let hash = Sha256::new_with_prefix(self.secret).chain_update(format!("{game}/{seat}"));
        format!("{:.24x}", hash.finalize())
    }

    pub fn review(&self, student: EntrantId, version: VersionId) -> Option<StudentReview> {
        let reviews = self.reviews.lock().unwrap_or_else(PoisonError::into_inner);
        reviews.get(&student).filter(|review| review.version == version).cloned()
    }

    pub fn keep_review(&self, student: EntrantId, review: StudentReview) {
        self.reviews.lock().unwrap_or_else(PoisonError::into_inner).insert(student, review);
    }

    /// The picture of the front page's game, which is drawn again only when that game changes.
    pub fn map_picture(&self, game: GameId, draw: impl Fn() -> Result<Markup>) -> Result<Markup> {
        let mut kept = self.map_picture.lock().unwrap_or_else(PoisonError::into_inner);
        match &*kept {
            Some((id, picture)) if *id == game => Ok(picture.clone()),
            _ => Ok(kept.insert((game, draw()?)).1.clone()),
        }
    }
}
