//! A game that is to be played, with all that decides its result.

use saltern_arena::JobSettings;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::ids::{FinalId, RequestId, VersionId};

/// Why a game is played.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// It moves the ratings.
    Ranked,
    /// A student asked for it.
    Requested,
    /// It is for a `solo` rule.
    Solo,
    /// It is for a `beat` rule before the deadline, or in a league that has none.
    Practice,
    /// It is for a `beat` rule, on the maps that were drawn after the deadline.
    Mark,
    /// It is part of a final.
    Final,
}

impl Purpose {
    /// The words that pages show.
    pub fn label(self) -> &'static str {
        match self {
            Self::Ranked => "ranked",
            Self::Requested => "requested, unranked",
            Self::Solo | Self::Mark => "for marks",
            Self::Practice => "for marks, on a practice map",
            Self::Final => "final",
        }
    }

    /// Whether its map must stay unknown to those who can still hand in.
    pub(crate) fn has_hidden_map(self) -> bool {
        matches!(self, Self::Mark | Self::Final)
    }
}

/// The settings that can change the result of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Rules {
    /// `None` is the usual length for the map's size.
    pub turns: Option<u32>,
    pub turn_ms: u64,
    pub memory_mib: u64,
    pub processes: u64,
    pub disk_mib: u64,
}

impl Rules {
    pub fn job_settings(&self) -> JobSettings {
        let mut settings =
            JobSettings { turn_timeout_ms: Some(self.turn_ms), ..JobSettings::default() };
        if let Some(turns) = self.turns {
            settings.constants = settings.constants.with_turn_limit(turns);
        }
        settings
    }
}

/// The settings from which a final's maps follow.
#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct FinalFormats {
    pub players: Vec<usize>,
    pub sizes: Vec<usize>,
    pub maps: usize,
}

impl FinalFormats {
    /// The number of players and the size of each map. The formats take turns, and each gets a map.
    pub fn maps(&self) -> Vec<(usize, usize)> {
        let (counts, sizes) = (self.players.len(), self.sizes.len());
        // After this many maps, stepping through both lists would repeat itself.
        let period = (1..).map(|rounds| rounds * sizes).find(|steps| steps % counts == 0);
        let format = |index: usize| {
            let shift = index / period.unwrap_or(1);
            (self.players[index % counts], self.sizes[(index + shift) % sizes])
        };
        (0..self.maps.max(counts * sizes)).map(format).collect()
    }
}

/// What a game belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Event {
    Request(RequestId),
    Final(FinalId),
}

/// Unless it is ranked, an equal fixture is played only once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fixture {
    pub purpose: Purpose,
    pub event: Option<Event>,
    /// By seat.
    pub versions: Vec<VersionId>,
    pub size: usize,
    pub seed: u32,
    pub rules: Rules,
}

/// The seed of map number `index`. Bots see their maps' seeds, and the hash keeps one seed from
/// giving away the others.
pub(crate) fn map_seed(secret: u64, index: u64) -> u32 {
    let hash = Sha256::digest([secret.to_le_bytes(), index.to_le_bytes()].concat());
    // Several official kits read the seed into a signed 32-bit number.
    u32::from_le_bytes([hash[0], hash[1], hash[2], hash[3]]) >> 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_gets_a_map() {
        let maps = |sizes: &[usize], maps| {
            FinalFormats { players: vec![2, 4], sizes: sizes.to_vec(), maps }.maps()
        };
        assert_eq!(maps(&[32, 40], 5), [(2, 32), (4, 40), (2, 40), (4, 32), (2, 32)]);
        assert_eq!(maps(&[8], 1), [(2, 8), (4, 8)]);
        for count in 1..=6 {
            let mut formats = maps(&[8, 16, 24, 32, 40, 48][..count], 1);
            formats.sort();
            formats.dedup();
            assert_eq!(formats.len(), 2 * count);
        }
    }
}
