//! One game as a message: all that is needed to play it anywhere, and what comes back.

use std::{
    collections::BTreeMap,
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use saltern_analysis::{Ledger, LedgerRecorder};
use saltern_bots::{RunningTakeover, Takeover};
use saltern_formats::{Opening, constants, replay::Encoding};
use saltern_game::{Command, Constants, Game, Generator, Halite, PlayerId, Standing, State, Torus};
use saltern_referee::{FaultKind, GameOptions, Limits, Observer, PlayError, Report};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{
    Error, Program, SavedBot, Seating,
    bots::{NamedBot, Outputs, play_watched},
    error::Result,
};

/// What all the games of a run have in common.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobSettings {
    /// The constants, before they are adjusted to a map.
    #[serde(serialize_with = "write_constants", deserialize_with = "read_constants")]
    pub constants: Constants,
    /// The milliseconds that a shell command has for a turn. `None` lifts every time limit.
    pub turn_timeout_ms: Option<u64>,
    /// Whether the arena puts each shell command in a sandbox with its own files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sandbox: bool,
}

impl Default for JobSettings {
    fn default() -> Self {
        Self { constants: Constants::default(), turn_timeout_ms: Some(2000), sandbox: false }
    }
}

impl JobSettings {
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
    pub(crate) players: Vec<Arc<NamedBot>>,
    pub(crate) size: usize,
    pub(crate) seed: u32,
    pub(crate) rules: Arc<JobSettings>,
    /// When the replay is wanted.
    pub keep: Vec<Keep>,
    /// The seats whose losses are kept.
    pub(crate) watched: Vec<usize>,
    pub(crate) transcribe: bool,
    /// Whether the others play on when a bot cannot start.
    pub play_after_failed_start: bool,
    /// Whether each [`Finish`] gets its log.
    pub keep_logs: bool,
    /// The part of one seat's play that the champion takes over.
    pub takeover: Option<Takeover>,
}

/// The result of a [`Job`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GameResult {
    /// How it went for each seat.
    pub seats: Vec<Finish>,
    /// The halite on the map at the start.
    pub map_halite: Halite,
    /// The bytes of a replay file.
    pub replay: Option<Vec<u8>>,
    /// What the bots answered, if the job asked for it.
    pub(crate) transcript: Option<Vec<u8>>,
    /// From a worker: the files that it has seen each seat's bot write.
    pub(crate) outputs: BTreeMap<usize, Outputs>,
}

/// How a game went for one seat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Finish {
    /// From 1.
    pub rank: u32,
    /// Its final halite.
    pub score: Halite,
    /// Where its halite came from and went.
    pub ledger: Ledger,
    /// The turns that it was asked to play.
    pub turns: u32,
    /// The time that they took.
    pub total_ms: f64,
    /// The time of the longest.
    pub worst_ms: f64,
    /// Why it was terminated, if it was.
    pub fault: Option<Fault>,
    /// The turn on which it had no ship and could buy none.
    pub eliminated: Option<u32>,
    /// The engine's warnings and the end of its stderr, if the job asked for them.
    pub log: String,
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
    pub const KINDS: [&str; 5] = ["crashed", "timed_out", "garbled", "illegal", "over_limit"];

    fn of(fault: &saltern_referee::Fault, program: &Program) -> Self {
        let [crashed, timed_out, garbled, illegal, over_limit] = Self::KINDS;
        let kind = match fault.kind {
            FaultKind::TimedOut => timed_out,
            FaultKind::Garbled => garbled,
            FaultKind::Illegal => illegal,
            FaultKind::OverLimit => over_limit,
            _ => crashed,
        };
        let advice = (fault.turn == 0)
            .then(|| program.start_advice())
            .flatten()
            .map(|advice| format!("\n{advice}"));
        let message = format!("{fault}{}", advice.unwrap_or_default());
        Self { kind: kind.to_owned(), turn: fault.turn, message }
    }
}

impl Finish {
    /// Its score, or `None` if it was terminated.
    pub fn earned(&self) -> Option<Halite> {
        self.fault.is_none().then_some(self.score)
    }

    /// When every bot fails, one still has the first rank, but has not won.
    pub fn won(&self) -> bool {
        self.rank == 1 && self.fault.is_none()
    }
}

impl GameResult {
    /// The terminations in the game.
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.seats.iter().filter_map(|seat| seat.fault.as_ref())
    }
}

impl Job {
    /// A game between `players`, in seat order, whose replay is not wanted.
    pub fn new(
        players: Vec<Arc<NamedBot>>,
        size: usize,
        seed: u32,
        rules: Arc<JobSettings>,
    ) -> Self {
        let (keep, watched) = Default::default();
        Self {
            players,
            size,
            seed,
            rules,
            keep,
            watched,
            transcribe: false,
            play_after_failed_start: false,
            keep_logs: false,
            takeover: None,
        }
    }

    /// How many of its bots are processes.
    pub(crate) fn processes(&self) -> usize {
        self.players.iter().filter(|player| !player.program.is_built_in()).count()
    }

    /// The frozen bots, whose archives a worker needs.
    pub fn saved_bots(&self) -> impl Iterator<Item = &SavedBot> {
        self.players.iter().filter_map(|player| match &player.program {
            Program::Saved(bot) => Some(bot),
            _ => None,
        })
    }

    /// Looks for the archives of its frozen bots in `store`, where a worker has put them.
    pub fn use_store(&mut self, store: &Path) {
        for player in &mut self.players {
            if let Program::Saved(bot) = &mut Arc::make_mut(player).program {
                bot.move_to(store);
            }
        }
    }

    pub(crate) fn learn_outputs(&self, played: &GameResult) {
        for (&seat, outputs) in &played.outputs {
            let watch = self.players.get(seat).and_then(|player| player.watch.as_ref());
            watch.inspect(|watch| watch.add_outputs(outputs));
        }
    }

    /// Plays the game on this thread. It fails if a bot is no longer the one that was entered.
    pub fn play(&self) -> Result<GameResult> {
        self.play_until(&AtomicBool::new(false))
    }

    /// Breaks the game off once `abandon` is set.
    pub(crate) fn play_until(&self, abandon: &AtomicBool) -> Result<GameResult> {
        let watches = self
            .players
            .iter()
            .enumerate()
            .filter_map(|(seat, bot)| Some((seat, &*bot.name, bot.game_watch()?)));
        let bots: Vec<_> = watches.clone().map(|(_, name, watch)| (name, watch)).collect();
        let (mut played, report) =
            play_watched(&bots, || self.referee(!self.keep.is_empty(), abandon))?;
        let on_worker = watches.filter(|(.., watch)| watch.is_on_worker());
        played.outputs = on_worker
            .map(|(seat, _, watch)| (seat, watch.outputs()))
            .filter(|(_, outputs)| !outputs.0.is_empty())
            .collect();
        if self.keep.iter().any(|&keep| self.wants(keep, &played)) {
            played.replay = report.replay.map(|replay| replay.to_bytes(Encoding::Zstd));
        }
        Ok(played)
    }

    pub(crate) fn referee(
        &self,
        record: bool,
        abandon: &AtomicBool,
    ) -> Result<(GameResult, Report)> {
        let opening = self.rules.opening(self.size, self.players.len(), self.seed)?;
        self.players
            .iter()
            .try_for_each(|player| player.program.check_players(&[self.players.len()]))?;
        let seating = Seating::new(self.players.iter().map(|player| &player.program))?;
        let turn_limit = self.rules.turn_timeout_ms.map(Duration::from_millis);
        let mut options = GameOptions::default();
        options.limits = turn_limit.map_or(Limits::NONE, Limits::with_turn).excluding_load();
        options.names = self.players.iter().map(|player| player.name.clone()).collect();
        options.record = record;
        let takeover = self.takeover.as_ref().map(|takeover| takeover.start(&opening.state));
        let recorder = LedgerRecorder::new(&opening.state);
        let mut observer = LedgerObserver { recorder, takeover, job: self, abandon };
        let report =
            match saltern_referee::play(&opening, &seating.contestants, &options, &mut observer) {
                Ok(report) if !abandon.load(Ordering::Relaxed) => report,
                Ok(_) | Err(PlayError::Interrupted) => return Err(Error::Interrupted),
                Err(cause) => return Err(Error::Run(cause.to_string())),
            };

        let seats =
            report.outcome.players.iter().zip(&report.seats).zip(observer.recorder.ledgers());
        let seats = seats.zip(&self.players).map(|(((player, seat), &ledger), bot)| Finish {
            rank: player.rank,
            score: player.final_production,
            ledger,
            turns: seat.timing.turns,
            total_ms: seat.timing.total.as_secs_f64() * 1e3,
            worst_ms: seat.timing.worst.as_secs_f64() * 1e3,
            fault: seat.fault.as_ref().map(|fault| Fault::of(fault, &bot.program)),
            eliminated: seat.eliminated.as_ref().map(|elimination| elimination.turn),
            log: if self.keep_logs { seat.log.clone() } else { String::new() },
        });
        let map_halite = opening.total_halite();
        Ok((
            GameResult {
                seats: seats.collect(),
                map_halite,
                replay: None,
                transcript: self.transcribe.then(|| crate::transcript::write(&report.recording)),
                outputs: BTreeMap::new(),
            },
            report,
        ))
    }

    fn wants(&self, keep: Keep, played: &GameResult) -> bool {
        let won = |&seat: &usize| played.seats.get(seat).is_some_and(Finish::won);
        match keep {
            Keep::Losses => !self.watched.is_empty() && !self.watched.iter().any(won),
            Keep::Faults => played.faults().next().is_some(),
            Keep::All => true,
        }
    }
}

struct LedgerObserver<'a> {
    recorder: LedgerRecorder,
    takeover: Option<RunningTakeover>,
    job: &'a Job,
    abandon: &'a AtomicBool,
}

impl Observer for LedgerObserver<'_> {
    fn amend(&mut self, state: &State, seat: PlayerId, commands: &mut Vec<Command>) {
        self.takeover.iter_mut().for_each(|takeover| takeover.amend(state, seat, commands));
    }

    fn turn(&mut self, game: &Game) {
        self.recorder.record(game);
    }

    /// A failed start ends the whole run, so the others need not play on.
    fn stops(&mut self, game: &Game) -> bool {
        let out = |id| game.standing(id) == Standing::Terminated;
        let failed_start = game.state().turn() == 1 && game.state().player_ids().any(out);
        failed_start && !self.job.play_after_failed_start || self.abandon.load(Ordering::Relaxed)
    }
}
