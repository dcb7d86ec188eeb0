//! Replays as bytes: zstd or plain JSON, recognised by content.

use std::{fs::File, io::Read, path::Path};

use saltern_game::{Cell, MAX_PLAYERS, MAX_TURNS, PlayerId};
use serde_json::error::Category;

use super::{EventRecord, Frame, Replay, scan, zstd};
use crate::{files, output::Kind};

pub(super) const FILE_VERSION: u32 = 3;
const MAX_BYTES: u64 = 1 << 30;

/// How a replay is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    /// One zstd frame that states its content's size, which one-shot readers need.
    #[default]
    Zstd,
    /// Plain JSON.
    Json,
}

/// Why a file is not a readable replay.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum ReplayError {
    #[error(transparent)]
    Unreadable(#[from] std::io::Error),
    #[error("the replay is larger than the limit of 1 GiB")]
    TooLarge,
    #[error("the file is empty")]
    Empty,
    #[error("the replay is truncated")]
    Truncated,
    #[error("not a Halite III replay: {0}")]
    Foreign(&'static str),
    #[error("the replay is damaged: {0}")]
    Damaged(String),
    #[error(
        "the replay's format is version {0}, and this Saltern reads up to version {FILE_VERSION}"
    )]
    Newer(u32),
}

impl Replay {
    /// Replays, for the guard of outputs.
    pub const OUTPUT: Kind = Kind { name: "replay", recognises: begins_a_replay };

    /// Reads the replay in a file of any name.
    pub fn read(path: &Path) -> Result<Self, ReplayError> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        Self::from_bytes(&read_to_limit(file, size)?)
    }

    /// Reads zstd or plain JSON, in any layout and any usual text encoding.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReplayError> {
        if bytes.starts_with(&zstd::MAGIC) {
            Self::from_json(&decompress(bytes)?)
        } else {
            Self::from_json(bytes)
        }
    }

    /// The contents of a replay file.
    pub fn to_bytes(&self, encoding: Encoding) -> Vec<u8> {
        let json = serde_json::to_vec(self).expect("a replay has only numbers and strings as keys");
        match encoding {
            Encoding::Json => json,
            Encoding::Zstd => zstd::compress(&json),
        }
    }

    fn from_json(bytes: &[u8]) -> Result<Self, ReplayError> {
        let scanned = scan::take_frames(bytes).and_then(|(full_frames, rest)| {
            let rest = Self::parse(&rest).ok().filter(|rest| rest.full_frames.is_empty())?;
            Some(Self { full_frames, ..rest })
        });
        let mut replay = scanned.map_or_else(|| Self::parse(bytes), Ok)?;
        if replay.file_version > FILE_VERSION {
            return Err(ReplayError::Newer(replay.file_version));
        }
        replay.players.sort_by_key(|player| player.player_id);
        replay.game_statistics.player_statistics.sort_by_key(|player| player.player_id);
        if replay.engine_version.is_empty()
            && replay.players.first().is_some_and(|first| first.player_id.0 == 1)
        {
            replay.count_seats_from_zero();
        }
        replay.complete();
        replay.check().map_err(ReplayError::Damaged)?;
        Ok(replay)
    }

    fn parse(bytes: &[u8]) -> Result<Self, ReplayError> {
        let foreign = ReplayError::Foreign("it is neither zstd nor a JSON object");
        let text = match files::decode_text(bytes) {
            Ok(text) => text,
            Err(cause) if bytes.starts_with(b"{\"ENGINE_VERSION") => return Err(cause.into()),
            Err(_) => return Err(foreign),
        };
        match text.trim_start().chars().next() {
            Some('{') => {}
            Some(_) => return Err(foreign),
            None => return Err(ReplayError::Empty),
        }
        serde_json::from_str(&text).map_err(|error| match error.classify() {
            Category::Eof => ReplayError::Truncated,
            _ if !text.contains("\"GAME_CONSTANTS\"") => {
                ReplayError::Foreign("its JSON has no GAME_CONSTANTS")
            }
            _ => ReplayError::Damaged(error.to_string()),
        })
    }

    /// Some prototypes of the official engine numbered the players from 1.
    fn count_seats_from_zero(&mut self) {
        let lower = |seat: &mut PlayerId| seat.0 = seat.0.wrapping_sub(1);
        self.players.iter_mut().for_each(|player| lower(&mut player.player_id));
        self.game_statistics
            .player_statistics
            .iter_mut()
            .for_each(|player| lower(&mut player.player_id));
        for frame in &mut self.full_frames {
            let amounts =
                frame.energy.0.iter_mut().chain(&mut frame.deposited.0).map(|entry| &mut entry.0);
            let fleets = frame.entities.0.iter_mut().map(|entry| &mut entry.0);
            let moves = frame.moves.0.iter_mut().map(|entry| &mut entry.0);
            amounts.chain(fleets).chain(moves).for_each(|seat| *seat = seat.wrapping_sub(1));
            for event in &mut frame.events {
                if let EventRecord::Spawn { owner, .. } | EventRecord::Construct { owner, .. } =
                    event
                {
                    lower(owner);
                }
            }
        }
    }

    fn check(&self) -> Result<(), String> {
        let count = self.players.len();
        let numbered = self.players.iter().map(|player| player.player_id).eq(PlayerId::all(count));
        if !(1..=MAX_PLAYERS).contains(&count) || !numbered {
            return Err(format!("it must have 1 to {MAX_PLAYERS} players, numbered from 0"));
        }
        if !(2..=MAX_TURNS as usize + 2).contains(&self.full_frames.len()) {
            return Err(format!(
                "it must have 2 to {} frames, and has {}",
                MAX_TURNS + 2,
                self.full_frames.len()
            ));
        }
        self.constants().map_err(|error| error.to_string())?;
        self.check_cells(self.players.iter().map(|player| player.factory_location))?;
        let mut frames = self.full_frames.iter().enumerate();
        frames.try_for_each(|(turn, frame)| {
            self.check_frame(frame).map_err(|cause| format!("frame {turn}: {cause}"))
        })
    }

    fn check_frame(&self, frame: &Frame) -> Result<(), String> {
        self.check_cells(frame.cells.iter().map(|record| record.cell()))?;
        self.check_cells(
            frame.entities.iter().flat_map(|(_, fleet)| fleet.iter()).map(|(_, ship)| ship.cell()),
        )?;
        self.check_cells(frame.events.iter().map(EventRecord::cell))?;
        let owners = frame.events.iter().filter_map(|event| match *event {
            EventRecord::Spawn { owner, .. } | EventRecord::Construct { owner, .. } => Some(owner),
            EventRecord::Capture { old_owner, new_owner, .. } => Some(old_owner.max(new_owner)),
            EventRecord::Shipwreck { .. } => None,
        });
        let amounts = frame.energy.iter().chain(frame.deposited.iter()).map(|(seat, _)| seat);
        let lists = frame
            .entities
            .iter()
            .map(|(seat, _)| seat)
            .chain(frame.moves.iter().map(|(seat, _)| seat));
        let mut seats = amounts.chain(lists).chain(owners.map(|owner| owner.0.into()));
        let stranger = seats.find(|seat| !(0..self.players.len() as i64).contains(seat));
        stranger.map_or(Ok(()), |seat| Err(format!("there is no player {seat}")))
    }

    fn check_cells(&self, mut cells: impl Iterator<Item = Cell>) -> Result<(), String> {
        let outside = cells.find(|&cell| !self.production_map.torus().contains(cell));
        outside.map_or(Ok(()), |cell| Err(format!("{cell} is not on the map")))
    }
}

fn begins_a_replay(head: &[u8]) -> bool {
    const FIRST_KEY: &[u8; 18] = b"{\"ENGINE_VERSION\":";
    let mut start = [0; FIRST_KEY.len()];
    let unpacked = zstd::decoder(head).and_then(|mut text| text.read_exact(&mut start));
    head.starts_with(FIRST_KEY) || (unpacked.is_ok() && start == *FIRST_KEY)
}

fn decompress(bytes: &[u8]) -> Result<Vec<u8>, ReplayError> {
    read_to_limit(zstd::decoder(bytes)?, zstd::stated_size(bytes).unwrap_or(0)).map_err(|error| {
        match error {
            ReplayError::Unreadable(cause) if cause.kind() == std::io::ErrorKind::UnexpectedEof => {
                ReplayError::Truncated
            }
            ReplayError::Unreadable(cause) => ReplayError::Damaged(format!("zstd says: {cause}")),
            other => other,
        }
    })
}

/// All of `source`, which says that it has `size` bytes.
fn read_to_limit(source: impl Read, size: u64) -> Result<Vec<u8>, ReplayError> {
    if size > MAX_BYTES {
        return Err(ReplayError::TooLarge);
    }
    // With room for the whole text, zstd unpacks it in one pass and copies nothing.
    let (mut source, mut bytes) = (source.take(MAX_BYTES + 1), vec![0; size as usize]);
    let first = source.read(&mut bytes)?;
    bytes.truncate(first);
    source.read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES { Err(ReplayError::TooLarge) } else { Ok(bytes) }
}
