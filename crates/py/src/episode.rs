//! A game that remembers its commands, which is far cheaper than recording a replay as it goes.

use std::{sync::Arc, time::Duration};

use saltern_formats::{
    Opening,
    replay::{Playback, Recorder, Rejection, Replay},
};
use saltern_game::{Command, Game, PlayerId, Setup, Standing, State};

#[derive(Clone)]
pub(crate) struct Episode {
    pub names: Vec<String>,
    opening: Arc<Opening>,
    game: Game,
    commands: Vec<Command>,
    /// How many of the commands each seat gave, turn after turn.
    counts: Vec<u32>,
    /// Who failed to answer for which turn in the replay that this game continues. 0 is the start.
    terminations: Vec<(u32, PlayerId)>,
}

impl Episode {
    pub fn new(opening: Opening) -> Self {
        Self {
            names: opening.state.player_ids().map(|id| format!("player_{id}")).collect(),
            game: Game::new(opening.state.clone(), opening.seed),
            opening: Arc::new(opening),
            commands: Vec::new(),
            counts: Vec::new(),
            terminations: Vec::new(),
        }
    }

    /// The game in `replay` after its first `turns` turns.
    pub fn from_replay(replay: &Replay, turns: usize) -> Result<Self, Rejection> {
        let mut playback = Playback::new(replay)?;
        let mut episode = Self::new(replay.opening()?);
        episode.names = replay.players.iter().map(|player| player.name.clone()).collect();
        episode.copy_terminations(0, playback.game());
        for turn in (1..).take(turns) {
            playback.advance()?;
            episode.copy_terminations(turn, playback.game());
            episode.step(playback.orders());
        }
        Ok(episode)
    }

    fn copy_terminations(&mut self, turn: u32, original: &Game) {
        let is_out = |game: &Game, id| game.standing(id) == Standing::Terminated;
        for id in original.state().player_ids() {
            if is_out(original, id) && !is_out(&self.game, id) {
                self.terminations.push((turn, id));
                put_out(&mut self.game, turn, id);
            }
        }
    }

    pub fn opening(&self) -> &Opening {
        &self.opening
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn state(&self) -> &State {
        self.game.state()
    }

    /// Plays a turn. `orders` has an entry for every seat.
    pub fn step(&mut self, orders: &[impl AsRef<[Command]>]) {
        for commands in orders.iter().map(AsRef::as_ref) {
            self.commands.extend_from_slice(commands);
            self.counts.push(commands.len() as u32);
        }
        self.game.step(orders);
    }

    /// A replay that `verify` matches. If the game is not over, its turn limit is the turns so far.
    pub fn replay(&self) -> Replay {
        if self.game.is_over() {
            return self.record();
        }
        let mut opening = Opening::clone(&self.opening);
        let setup = opening.state.to_setup();
        let constants = setup.constants.with_turn_limit(self.state().turn() - 1);
        opening.state = State::new(Setup { constants, ..setup }).expect("only the limit is lower");
        self.record_from(&opening)
    }

    /// The turns so far under the game's own turn limit, from which it can go on.
    pub fn record(&self) -> Replay {
        self.record_from(&self.opening)
    }

    fn record_from(&self, opening: &Opening) -> Replay {
        let terminate = |game: &mut Game, turn| {
            let due = self.terminations.iter().filter(|termination| termination.0 == turn);
            due.for_each(|&(_, id)| put_out(game, turn, id));
        };
        let mut game = Game::new(opening.state.clone(), opening.seed);
        terminate(&mut game, 0);
        let mut recorder = Recorder::new(opening, &game, self.names.iter().cloned());
        let mut rest = &self.commands[..];
        for (counts, turn) in self.counts.chunks(self.state().players().len()).zip(1..) {
            let take = |&count: &u32| rest.split_off(..count as usize).unwrap_or_default();
            let orders: Vec<_> = counts.iter().map(take).collect();
            recorder.before_turn(&game);
            terminate(&mut game, turn);
            game.step(&orders);
            recorder.after_turn(&game, &orders);
        }
        recorder.finish(&game, Duration::ZERO)
    }
}

fn put_out(game: &mut Game, turn: u32, id: PlayerId) {
    if turn == 0 { game.withdraw(id) } else { game.terminate(id) }
}
