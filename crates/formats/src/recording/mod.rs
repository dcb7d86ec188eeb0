//! The one type for a recorded game.

mod keyframe;
mod packed;
#[cfg(test)]
mod tests;

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use saltern_game::{Command, Game, PlayerId, Setup, ShipId, Standing, State};

use crate::Opening;
use keyframe::Keyframe;
use packed::CommandLog;

/// A game as its opening and its commands, at about two bytes a command.
///
/// It is made by playing, or from a replay with [`Self::from_replay`]. It can be walked from any
/// turn with [`Self::seek`], and played on from any turn with [`Self::fork`].
///
/// ```
/// use saltern_formats::{Opening, Recording};
/// use saltern_game::Command;
///
/// let mut recording = Recording::new(Opening::standard(32, 1, 7)?);
/// recording.step(&[[Command::Spawn]]);
/// assert_eq!(recording.state().ships().count(), 1);
/// assert_eq!(recording.fork(1).state().ships().count(), 0);
/// # Ok::<(), saltern_game::SetupError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Recording {
    /// The players' names, by seat.
    pub names: Vec<String>,
    opening: Arc<Opening>,
    commands: CommandLog,
    /// By seat, the turn in which it was terminated. 0 is a failure to start.
    terminations: Vec<Option<u32>>,
    /// The replay's ids, where they differ from this engine's.
    pub(crate) recorded_ids: HashMap<ShipId, ShipId>,
    /// These two are made on demand, so that a data set of many games stays small.
    end: OnceLock<Box<Game>>,
    keyframes: OnceLock<Vec<Keyframe>>,
}

impl Recording {
    /// A game of which no turn has been played.
    pub fn new(opening: Opening) -> Self {
        let seats = opening.state.player_ids();
        Self {
            names: seats.clone().map(|id| format!("player_{id}")).collect(),
            commands: CommandLog::new(seats.len()),
            terminations: vec![None; seats.len()],
            opening: Arc::new(opening),
            recorded_ids: HashMap::new(),
            end: OnceLock::new(),
            keyframes: OnceLock::new(),
        }
    }

    /// The start of the game.
    pub fn opening(&self) -> &Opening {
        &self.opening
    }

    /// How many turns have been played.
    pub fn turns(&self) -> u32 {
        self.commands.turns()
    }

    /// The last turn that can be played from a recorded position, or 0 for a game without turns.
    pub fn last_playable_turn(&self) -> u32 {
        self.turns() + u32::from(!self.game().is_over())
    }

    /// The game after the last recorded turn.
    #[inline]
    pub fn game(&self) -> &Game {
        self.end.get_or_init(|| Box::new(self.seek(u32::MAX).game))
    }

    /// The position after the last recorded turn.
    #[inline]
    pub fn state(&self) -> &State {
        self.game().state()
    }

    /// The turn in which `seat` was terminated, which is 0 if it failed to start.
    pub fn termination(&self, seat: PlayerId) -> Option<u32> {
        self.terminations[seat.index()]
    }

    /// Whether `seat` was terminated in `turn` or before it.
    pub fn is_terminated_by(&self, seat: PlayerId, turn: u32) -> bool {
        self.termination(seat).is_some_and(|when| when <= turn)
    }

    /// What `seat` ordered in `turn`: nothing, if it gave no answer or that turn was not played.
    pub fn commands(&self, turn: u32, seat: PlayerId) -> impl Iterator<Item = Command> + Clone {
        self.commands.get(turn, seat)
    }

    /// The number that the replay gives to a ship. Other builds of the official engine number ships
    /// differently, and every position here has this engine's ids.
    pub fn recorded_id(&self, ship: ShipId) -> ShipId {
        self.recorded_ids.get(&ship).copied().unwrap_or(ship)
    }

    /// The game just before `turn`, or at the nearer end of the recording.
    pub fn seek(&self, turn: u32) -> Cursor<'_> {
        let mut game = Game::new(self.opening.state.clone(), self.opening.seed);
        let seats = game.state().player_ids();
        seats.clone().filter(|&id| self.is_terminated_by(id, 0)).for_each(|id| game.withdraw(id));
        let mut cursor = Cursor { recording: self, game, orders: vec![Vec::new(); seats.len()] };
        while cursor.state().turn() < turn && cursor.advance() {}
        cursor
    }

    /// The position before `turn`, if that turn was played. After the first call it takes the same
    /// short time for any turn, so it suits random access better than [`Self::seek`].
    pub fn state_before(&self, turn: u32) -> Option<State> {
        let keyframes = self.keyframes.get_or_init(|| Keyframe::all(self));
        let latest =
            keyframes.partition_point(|keyframe| keyframe.turn() <= turn).checked_sub(1)?;
        (turn <= self.turns()).then(|| keyframes[latest].play_to(turn, self))
    }

    /// The turns before `turn`, as a game that can be played on. It has this engine's ship ids.
    #[must_use]
    pub fn fork(&self, turn: u32) -> Self {
        let turns = turn.saturating_sub(1).min(self.turns());
        let kept = |termination: &Option<u32>| termination.filter(|&when| when <= turns);
        Self {
            names: self.names.clone(),
            opening: self.opening.clone(),
            commands: self.commands.first_turns(turns),
            terminations: self.terminations.iter().map(kept).collect(),
            recorded_ids: HashMap::new(),
            end: OnceLock::new(),
            keyframes: OnceLock::new(),
        }
    }

    /// The same turns as a finished game: if it is not over, its limit becomes the turns so far.
    #[must_use]
    pub fn ended_here(&self) -> Self {
        if self.game().is_over() { self.fork(u32::MAX) } else { self.with_turn_limit(self.turns()) }
    }

    /// The first `turns` turns at most, as a game of that length. It has this engine's ship ids.
    ///
    /// # Panics
    ///
    /// If `turns` is over [`saltern_game::MAX_TURNS`].
    #[must_use]
    pub fn with_turn_limit(&self, turns: u32) -> Self {
        let (mut limited, setup) = (self.fork(turns + 1), self.opening.state.to_setup());
        let constants = setup.constants.with_turn_limit(turns);
        Arc::make_mut(&mut limited.opening).state = Setup { constants, ..setup }.into_state();
        limited
    }

    /// Puts out a player that failed to start. Call it before the first turn.
    pub fn withdraw(&mut self, seat: PlayerId) {
        self.game_mut().withdraw(seat);
        self.terminations[seat.index()] = Some(0);
    }

    /// Puts out a player that failed to answer for the coming turn, unless it is out already.
    pub fn terminate(&mut self, seat: PlayerId) {
        if self.termination(seat).is_none() {
            self.game_mut().terminate(seat);
            self.terminations[seat.index()] = Some(self.turns() + 1);
        }
    }

    /// Plays and records one turn, as [`Game::step`] does.
    pub fn step(&mut self, orders: &[impl AsRef<[Command]>]) {
        self.game_mut().step(orders);
        let turn = self.turns() + 1;
        for seat in self.state().player_ids() {
            let given = orders.get(seat.index()).filter(|_| self.termination(seat).is_none());
            self.commands.push(given.map_or(&[], AsRef::as_ref));
            if self.game().standing(seat) == Standing::Terminated {
                self.terminations[seat.index()].get_or_insert(turn);
            }
        }
    }

    /// Frees what can be made again.
    pub(crate) fn shrink(&mut self) {
        self.end.take();
        self.commands.shrink();
    }

    fn game_mut(&mut self) -> &mut Game {
        self.keyframes.take();
        self.game();
        self.end.get_mut().expect("the line above made it")
    }
}

/// A place in a [`Recording`], which moves forward a turn at a time.
#[derive(Clone, Debug)]
pub struct Cursor<'a> {
    recording: &'a Recording,
    game: Game,
    orders: Vec<Vec<Command>>,
}

impl Cursor<'_> {
    /// The game so far.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The position before the coming turn.
    pub fn state(&self) -> &State {
        self.game.state()
    }

    /// Each seat's commands in the latest turn.
    pub fn orders(&self) -> &[Vec<Command>] {
        &self.orders
    }

    /// Plays the next recorded turn, or returns false if there is none.
    pub fn advance(&mut self) -> bool {
        let turn = self.state().turn();
        if turn > self.recording.turns() {
            return false;
        }
        for (seat, orders) in self.game.state().player_ids().zip(&mut self.orders) {
            orders.clear();
            orders.extend(self.recording.commands(turn, seat));
            // A player whose commands broke a rule is terminated by the step itself.
            if self.recording.termination(seat) == Some(turn) && orders.is_empty() {
                self.game.terminate(seat);
            }
        }
        self.game.step(&self.orders);
        true
    }
}
