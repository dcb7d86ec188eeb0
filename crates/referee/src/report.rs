//! What a finished game leaves behind.

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
    time::Duration,
};

use saltern_formats::{Opening, Placing, Recording, Results, replay::Replay, snapshot::Snapshot};
use saltern_game::{Halite, Outcome, PlayerId, Torus};

/// The lines of stderr that a [`Fault`] shows.
const SHOWN_LINES: usize = 12;
const SHOWN_COLUMNS: usize = 300;
const COMMAND_FORMS: &str = "the commands are `g`, `c ID`, and `m ID D` where D is n, s, e, w or o; \
    print anything else to stderr";

/// A finished game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// Ranks, scores and statistics.
    pub outcome: Outcome,
    /// How each bot behaved.
    pub seats: Vec<SeatReport>,
    /// The whole game.
    pub recording: Recording,
    /// The replay, if one was asked for.
    pub replay: Option<Replay>,
    /// The last position.
    pub snapshot: Snapshot,
    /// How long the game took.
    pub execution_time: Duration,
}

impl Report {
    /// The official results object, as yet without the paths of any files.
    pub fn results(&self, opening: &Opening) -> Results {
        let placings = self
            .outcome
            .players
            .iter()
            .map(|player| Placing { rank: player.rank, score: player.final_production });
        let logged = self.seats.iter().enumerate().filter(|(_, seat)| !seat.log.is_empty());
        Results {
            error_logs: BTreeMap::new(),
            execution_time: self.execution_time.as_millis() as u64,
            final_snapshot: self.snapshot.to_string(),
            map_generator: opening.generator.to_string(),
            map_height: opening.state.torus().height(),
            map_seed: opening.seed,
            map_total_halite: opening.total_halite(),
            map_width: opening.state.torus().width(),
            replay: None,
            stats: placings
                .enumerate()
                .map(|(seat, placing)| (seat.to_string(), placing))
                .collect(),
            terminated: logged
                .map(|(index, seat)| (index.to_string(), seat.fault.is_some()))
                .collect(),
        }
    }
}

/// How one bot behaved.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SeatReport {
    /// The name that it gave, or was given.
    pub name: String,
    /// Why it was terminated.
    pub fault: Option<Fault>,
    /// When and why it was eliminated.
    pub eliminated: Option<Elimination>,
    /// The text of its log file: warnings, errors and stderr. It is empty if there were none.
    pub log: String,
    /// How long it took over its turns.
    pub timing: Timing,
}

/// A player was left with no ship and too little for one, and so ranks below all who lasted longer.
/// It displays as the rest of a sentence that starts with the player's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Elimination {
    /// The turn that left it so.
    pub turn: u32,
    /// What it had in the bank.
    pub halite: Halite,
    /// What a ship costs.
    pub ship_cost: Halite,
}

impl fmt::Display for Elimination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { turn, halite, ship_cost } = self;
        write!(f, "was eliminated on turn {turn}: ")?;
        write!(f, "it had no ship, and {halite} halite where one costs {ship_cost}")
    }
}

/// The wall-clock times of a bot's turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Timing {
    /// The turns that it was asked to play.
    pub turns: u32,
    /// Their sum.
    pub total: Duration,
    /// The longest.
    pub worst: Duration,
}

impl Timing {
    pub(crate) fn add(&mut self, time: Duration) {
        *self =
            Self { turns: self.turns + 1, total: self.total + time, worst: self.worst.max(time) };
    }
}

/// Why a bot was terminated. It displays as a message with the seat, the command and the stderr.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// Whose it was.
    pub seat: PlayerId,
    /// The bot's command, or the name of an in-process one.
    pub command: String,
    /// The turn, or 0 if it failed to start.
    pub turn: u32,
    /// What kind of failure it was.
    pub kind: FaultKind,
    /// The engine's explanation.
    pub reason: String,
    /// The line that it sent, if that was no list of commands.
    pub line: Option<String>,
    /// The end of what it wrote to stderr.
    pub stderr: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let when = if self.turn == 0 {
            "at its start".to_owned()
        } else {
            format!("on turn {}", self.turn)
        };
        write!(f, "player {} (`{}`) {} {when}", self.seat, self.command, self.kind)?;
        // The official words for a closed pipe end in "(Success)", which only confuses.
        if !self.reason.contains("errno was") {
            write!(f, ": {}", self.reason)?;
        }
        if let Some(line) = &self.line {
            write!(f, "\n  it sent: {}\n  {COMMAND_FORMS}", shown(line))?;
        }
        let lines: Vec<&str> = self.stderr.lines().rev().take(SHOWN_LINES).collect();
        if !lines.is_empty() {
            f.write_str("\n  its last stderr:")?;
        }
        lines.iter().rev().try_for_each(|line| write!(f, "\n    {}", shown(line)))
    }
}

/// The start of a bot's line, without what a terminal would act on.
fn shown(line: &str) -> String {
    let printable = line.chars().filter(|&letter| letter == '\t' || !letter.is_control());
    printable.take(SHOWN_COLUMNS).collect()
}

/// The ways in which a bot can fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// It exited, closed a pipe or panicked.
    Crashed,
    /// It answered too late, or did not read its input.
    TimedOut,
    /// Its line was not a list of commands.
    Garbled,
    /// Its commands broke the rules.
    Illegal,
    /// It broke a limit of its sandbox.
    OverLimit,
}

impl fmt::Display for FaultKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Crashed => "exited",
            Self::TimedOut => "ran out of time",
            Self::Garbled => "sent an unreadable line",
            Self::Illegal => "broke the rules",
            Self::OverLimit => "went over a limit",
        })
    }
}

/// The official names of a game's files, which carry the time, the seed and the size.
#[derive(Clone, Debug)]
pub struct FileStem {
    stamp: String,
    seed: u32,
}

impl FileStem {
    /// For a game that ends now.
    pub fn now(seed: u32) -> Self {
        Self { stamp: jiff::ZonedDateTime::now().strftime("%Y%m%d-%H%M%S%z").to_string(), seed }
    }

    /// The replay's path in `folder`, then the paths to try if that is taken.
    pub fn replay(&self, folder: &Path, torus: Torus) -> impl Iterator<Item = PathBuf> {
        self.paths(folder, "replay", torus, ".hlt".to_owned())
    }

    /// The same for a player's log.
    pub fn log(
        &self,
        folder: &Path,
        torus: Torus,
        seat: PlayerId,
    ) -> impl Iterator<Item = PathBuf> {
        self.paths(folder, "errorlog", torus, format!("-{seat}.log"))
    }

    /// A repeat is marked in the stamp, so that the seed, size and seat stay where scripts look.
    fn paths(
        &self,
        folder: &Path,
        kind: &str,
        torus: Torus,
        ending: String,
    ) -> impl Iterator<Item = PathBuf> {
        (1u32..).map(move |attempt| {
            let (Self { stamp, seed }, width, height) = (self, torus.width(), torus.height());
            let repeat = if attempt == 1 { String::new() } else { format!("_{attempt}") };
            folder.join(format!("{kind}-{stamp}{repeat}-{seed}-{width}-{height}{ending}"))
        })
    }
}
