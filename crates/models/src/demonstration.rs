//! A recorded game with the actions that a network is to learn from it.

use saltern_formats::Recording;
use saltern_game::{Cell, Command, PlayerId, State};

use crate::planes::Action;

/// A game, and a label for each ship in each of its turns.
#[derive(Clone, Debug)]
pub struct Demonstration {
    recording: Recording,
    /// For each turn, and in it each seat: its ships' actions, and whether it spawned.
    labels: Vec<(Box<[Action]>, bool)>,
    /// Each dropoff that was built: the turn, the owner and the place.
    dropoffs: Vec<(u32, PlayerId, Cell)>,
}

impl Demonstration {
    /// `adviser` is asked about every seat in every turn, in order. Commands that it gives become
    /// the labels, in place of those that were played.
    pub fn new(
        recording: Recording,
        mut adviser: impl FnMut(&State, PlayerId) -> Option<Vec<Command>>,
    ) -> Self {
        let (mut labels, mut dropoffs) = (Vec::new(), Vec::new());
        let mut cursor = recording.seek(1);
        let mut before = cursor.state().clone();
        while cursor.advance() {
            for (id, played) in before.player_ids().zip(cursor.orders()) {
                labels.push(label(&before, id, adviser(&before, id).as_ref().unwrap_or(played)));
                let new = &cursor.state().player(id).dropoffs[before.player(id).dropoffs.len()..];
                dropoffs.extend(new.iter().map(|dropoff| (before.turn(), id, dropoff.cell)));
            }
            before.clone_from(cursor.state());
        }
        Self { recording, labels, dropoffs }
    }

    /// The number of players.
    pub fn players(&self) -> usize {
        self.recording.names.len()
    }

    /// How many turns `player` played, from the first, before the end or its termination.
    pub fn turns(&self, player: PlayerId) -> u32 {
        let end = self.recording.termination(player);
        end.map_or(self.recording.turns(), |turn| turn.saturating_sub(1))
    }

    /// The position before `turn`, if that turn was played.
    pub fn state(&self, turn: u32) -> Option<State> {
        self.recording.state_before(turn)
    }

    /// An action for each of `player`'s ships in [`Self::state`], and whether to buy one. A move
    /// without fuel counts as staying.
    ///
    /// # Panics
    ///
    /// If that turn was not played.
    pub fn label(&self, turn: u32, player: PlayerId) -> (&[Action], bool) {
        let (actions, spawn) = &self.labels[(turn as usize - 1) * self.players() + player.index()];
        (actions, *spawn)
    }

    /// The turn and the place of each dropoff that `player` built.
    pub fn dropoffs(&self, player: PlayerId) -> impl Iterator<Item = (u32, Cell)> {
        self.dropoffs
            .iter()
            .filter(move |dropoff| dropoff.1 == player)
            .map(|&(turn, _, cell)| (turn, cell))
    }
}

fn label(state: &State, id: PlayerId, commands: &[Command]) -> (Box<[Action]>, bool) {
    let ships = &state.player(id).ships;
    let mut actions = vec![Action::Stay; ships.len()];
    for (ship, action) in commands.iter().copied().filter_map(Action::of) {
        if let Ok(index) = ships.binary_search_by_key(&ship, |candidate| candidate.id)
            && action.is_legal(state, &ships[index])
        {
            actions[index] = action;
        }
    }
    (actions.into(), commands.contains(&Command::Spawn))
}
