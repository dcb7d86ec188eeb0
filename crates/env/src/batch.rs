//! Many episodes side by side.

use saltern_formats::Recording;
use saltern_game::PlayerId;

use crate::{
    episode::{Episode, Opponent},
    threads::ThreadPool,
};

/// A game to put in a place of a [`Batch`], with the bot of each seat that has one.
pub type Start = (usize, Recording, Vec<Option<Opponent>>);

/// Episodes with learners in the same seats. Arrays have a row for each game, and in it each learner.
pub struct Batch {
    pub(crate) episodes: Vec<Episode>,
    pub(crate) learners: Vec<PlayerId>,
    pub(crate) threads: ThreadPool,
}

impl Batch {
    /// A batch without games yet.
    pub fn new(learners: Vec<PlayerId>, threads: ThreadPool) -> Self {
        Self { episodes: Vec::new(), learners, threads }
    }

    /// Replaces the episodes in these places. A place past the end adds one.
    pub fn start(&mut self, starts: Vec<Start>) -> std::io::Result<()> {
        let start = |(place, recording, opponents): Start| {
            (place, Episode::new(recording, &opponents, &self.learners))
        };
        for (place, episode) in self.threads.map(starts, start)? {
            match self.episodes.get_mut(place) {
                Some(old) => *old = episode,
                None => self.episodes.push(episode),
            }
        }
        Ok(())
    }

    /// The episodes, by place.
    pub fn episodes(&mut self) -> &mut [Episode] {
        &mut self.episodes
    }
}
