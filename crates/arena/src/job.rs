//! One game as a message: all that is needed to play it anywhere, and what comes back.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use saltern_analysis::{Ledger, LedgerRecorder};
use saltern_formats::{Opening, constants, replay::Encoding};
use saltern_game::{Constants, Game, Generator, Halite, Standing, Torus};
use saltern_referee::{FaultKind, Limits, Observer, Options, Report};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Error, bots::Player, error::Result};

/// What all the games of a run have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rules {
    /// The constants, before they are adjusted to a map.
    #[serde(serialize_with = "write_constants", deserialize_with = "read_constants")]
    pub constants: Constants,
    /// The milliseconds that a shell command has for a turn. `None` lifts every time limit.
    pub turn_timeout_ms: Option<u64>,
}

impl Default for Rules {
    fn default() -> Self {
        Self { constants: Constants::default(), turn_timeout_ms: Some(2000) }
    }
}

impl Rules {
    /// The start of a game on a generated map.
    pub fn opening(&self, size: usize, players: usize, seed: u32) -> Result<Opening> {
        let generate = |torus| {
            let constants = self.constants;
            Opening::generate(Generator::Fractal, torus, players, players, seed, constants)
        };
        Torus::new(size, size).and_then(generate).map_err(Error::input)
    }
}

fn write_constants<S: Serializer>(constants: &Constants, to: S) -> Result<S::Ok, S::Error> {
    constants::to_table(constants).serialize(to)
}

fn read_constants<'de, D: Deserializer<'de>>(from: D) -> Result<Constants, D::Error> {
    constants::from_table(&constants::Table::deserialize(from)?).map_err(de::Error::custom)
}

/// A kind of game whose replay is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Keep {
    /// The run's first bot played, and did not come first.
    Losses,
    /// A bot was terminated.
    Faults,
    /// Any.
    All,
}

/// A game to be played. Only the same build of Saltern is sure to read its serialised form.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub(crate) players: Vec<Arc<Player>>,
    pub(crate) size: usize,
    pub(crate) seed: u32,
    pub(crate) rules: Arc<Rules>,
    pub(crate) keep: Vec<Keep>,
    /// The seats whose losses are kept.
    pub(crate) watched: Vec<usize>,
}

/// The result of a [`Job`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Played {
    /// How it went for each seat.
    pub seats: Vec<Finish>,
    /// The halite on the map at the start.
    pub map_halite: Halite,
    /// The bytes of a replay file.
    pub(crate) replay: Option<Vec<u8>>,
}

/// How a game went for one seat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finish {
    pub(crate) rank: u32,
    pub(crate) score: Halite,
    /// Where its halite came from and went.
    pub ledger: Ledger,
    pub(crate) turns: u32,
    pub(crate) total_ms: f64,
    pub(crate) worst_ms: f64,
    /// Why it was terminated, if it was.
    pub fault: Option<Fault>,
}

/// Why a bot was terminated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    /// One of [`Self::KINDS`].
    pub kind: String,
    /// 0 is the start.
    pub turn: u32,
    /// Who, when and why, with its last stderr.
    pub message: String,
}

impl Fault {
    /// The kinds, as they are stored.
    pub const KINDS: [&str; 4] = ["crashed", "timed_out", "garbled", "illegal"];

    fn of(fault: &saltern_referee::Fault) -> Self {
        let [crashed, timed_out, garbled, illegal] = Self::KINDS;
        let kind = match fault.kind {
            FaultKind::TimedOut => timed_out,
            FaultKind::Garbled => garbled,
            FaultKind::Illegal => illegal,
            _ => crashed,
        };
        Self { kind: kind.to_owned(), turn: fault.turn, message: fault.to_string() }
    }
}

impl Finish {
    /// When every bot fails, one still has the first rank, but has not won.
    pub fn won(&self) -> bool {
        self.rank == 1 && self.fault.is_none()
    }
}

impl Played {
    /// The terminations in the game.
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.seats.iter().filter_map(|seat| seat.fault.as_ref())
    }
}

impl Job {
    /// A game between `players`, in seat order, whose replay is not wanted.
    pub fn new(players: Vec<Arc<Player>>, size: usize, seed: u32, rules: Arc<Rules>) -> Self {
        Self { players, size, seed, rules, keep: Vec::new(), watched: Vec::new() }
    }

    /// Plays the game on this thread.
    pub fn play(&self) -> Result<Played> {
        self.play_until(&AtomicBool::new(false))
    }

    /// Breaks the game off once `abandon` is set, and the result then means nothing.
    pub(crate) fn play_until(&self, abandon: &AtomicBool) -> Result<Played> {
        let (mut played, report) = self.referee(!self.keep.is_empty(), abandon)?;
        if self.keep.iter().any(|&keep| self.wants(keep, &played)) {
            played.replay = report.replay.map(|replay| replay.to_bytes(Encoding::Zstd));
        }
        Ok(played)
    }

    pub(crate) fn referee(&self, record: bool, abandon: &AtomicBool) -> Result<(Played, Report)> {
        let opening = self.rules.opening(self.size, self.players.len(), self.seed)?;
        let entrants: Vec<_> = self.players.iter().map(|it| it.entrant.contestant()).collect();
        let turn_limit = self.rules.turn_timeout_ms.map(Duration::from_millis);
        let mut options = Options::default();
        options.limits = turn_limit.map_or(Limits::NONE, Limits::with_turn).excluding_load();
        options.names = self.players.iter().map(|player| player.name.clone()).collect();
        options.record = record;
        let mut clerk = Clerk { books: LedgerRecorder::new(&opening.state), abandon };
        let report = saltern_referee::play(&opening, &entrants, &options, &mut clerk)
            .map_err(|cause| Error::Run(cause.to_string()))?;

        let seats = report.outcome.players.iter().zip(&report.seats).zip(clerk.books.ledgers());
        let seats = seats.map(|((player, seat), &ledger)| Finish {
            rank: player.rank,
            score: player.final_production,
            ledger,
            turns: seat.timing.turns,
            total_ms: seat.timing.total.as_secs_f64() * 1e3,
            worst_ms: seat.timing.worst.as_secs_f64() * 1e3,
            fault: seat.fault.as_ref().map(Fault::of),
        });
        let map_halite = opening.total_halite();
        Ok((Played { seats: seats.collect(), map_halite, replay: None }, report))
    }

    fn wants(&self, keep: Keep, played: &Played) -> bool {
        let won = |&seat: &usize| played.seats.get(seat).is_some_and(Finish::won);
        match keep {
            Keep::Losses => !self.watched.is_empty() && !self.watched.iter().any(won),
            Keep::Faults => played.faults().next().is_some(),
            Keep::All => true,
        }
    }
}

struct Clerk<'a> {
    books: LedgerRecorder,
    abandon: &'a AtomicBool,
}

impl Observer for Clerk<'_> {
    fn turn(&mut self, game: &Game) {
        self.books.record(game);
    }

    /// A failed start ends the whole run, so the others need not play on.
    fn stops(&mut self, game: &Game) -> bool {
        let out = |id| game.standing(id) == Standing::Terminated;
        let failed_start = game.state().turn() == 1 && game.state().player_ids().any(out);
        failed_start || self.abandon.load(Ordering::Relaxed)
    }
}
