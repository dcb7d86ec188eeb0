//! A whole game in little memory, from which any turn is quickly made again.

use saltern_formats::replay::{Playback, Rejection, Replay};
use saltern_game::{
    Cell, Command, Constants, Grid, Halite, Player, PlayerId, Setup, Standing, State, Turn,
};

use crate::planes::Action;

/// The most turns between stored positions: fewer cost memory, and more cost time.
const STRIDE: u32 = 32;

/// A checked game as a byte for each action, and a position now and then.
///
/// Its positions are those of the replay, but for the numbering of ships and dropoffs.
#[derive(Clone, Debug)]
pub struct Recording {
    constants: Constants,
    keyframes: Vec<Keyframe>,
    played: Decisions,
    advised: Option<Decisions>,
    /// Each dropoff that was built: the turn, the owner and the place.
    dropoffs: Vec<(u32, PlayerId, Cell)>,
    players: usize,
}

#[derive(Clone, Debug, Default)]
struct Decisions {
    /// For each turn, and in it each seat.
    entries: Vec<Decision>,
    actions: Vec<Action>,
}

/// What one seat did in one turn.
#[derive(Clone, Copy, Debug)]
struct Decision {
    /// Where its ships' actions begin, and how many there are.
    first: u32,
    ships: u16,
    spawn: bool,
    answered: bool,
}

#[derive(Clone, Debug)]
struct Keyframe {
    turn: u32,
    halite: Grid<u32>,
    players: Vec<Player>,
}

impl Recording {
    /// Re-simulates `replay`, and fails where `verify` would.
    pub fn new(replay: &Replay) -> Result<Self, Rejection> {
        let mut playback = Playback::new(replay)?;
        let mut before = playback.game().state().clone();
        let mut recording = Self {
            constants: *before.constants(),
            keyframes: Vec::new(),
            played: Decisions::default(),
            advised: None,
            dropoffs: Vec::new(),
            players: before.players().len(),
        };
        let (mut due, mut playing) = (true, recording.players);
        while playback.advance()? {
            if due {
                recording.keyframes.push(Keyframe::of(&before)?);
            }
            let answered = |id| playback.game().standing(id) != Standing::Terminated;
            for (id, commands) in before.player_ids().zip(playback.orders()) {
                recording.played.note(&before, id, commands, answered(id));
                let standing = &playback.game().state().player(id).dropoffs;
                let new = standing.iter().filter(|it| before.structure_at(it.cell).is_none());
                recording.dropoffs.extend(new.map(|it| (before.turn(), id, it.cell)));
            }
            // Actions do not tell of a termination, so the position after one is stored.
            let left = before.player_ids().filter(|&id| answered(id)).count();
            due = before.turn().is_multiple_of(STRIDE) || left != playing;
            playing = left;
            before.clone_from(playback.game().state());
        }
        recording.played.actions.shrink_to_fit();
        Ok(recording)
    }

    /// As [`Self::new`], but [`Self::label`] tells what `adviser` would have done. It is asked for
    /// the commands of every seat in every turn, in order.
    pub fn advised(
        replay: &Replay,
        mut adviser: impl FnMut(&State, PlayerId) -> Vec<Command>,
    ) -> Result<Self, Rejection> {
        let (mut playback, mut advice) = (Playback::new(replay)?, Decisions::default());
        let mut before = playback.game().state().clone();
        while playback.advance()? {
            before
                .player_ids()
                .for_each(|id| advice.note(&before, id, &adviser(&before, id), true));
            before.clone_from(playback.game().state());
        }
        Ok(Self { advised: Some(advice), ..Self::new(replay)? })
    }

    /// The number of players.
    pub fn players(&self) -> usize {
        self.players
    }

    /// How many turns `player` played, from the first, before the end or its termination.
    pub fn turns(&self, player: PlayerId) -> u32 {
        let own = self.played.entries.iter().skip(player.index()).step_by(self.players);
        own.take_while(|decision| decision.answered).count() as u32
    }

    /// The position before `turn`, if that turn was played.
    pub fn state(&self, turn: u32) -> Option<State> {
        if turn as usize > self.played.entries.len() / self.players {
            return None;
        }
        let latest = self.keyframes.partition_point(|it| it.turn <= turn).checked_sub(1)?;
        let mut state = self.keyframes[latest].state(self.constants);
        let (mut report, mut orders) = (Turn::new(&state), vec![Vec::new(); self.players]);
        while state.turn() < turn {
            for (id, commands) in state.player_ids().zip(&mut orders) {
                let (actions, spawn) = self.played.get(self.place(state.turn(), id));
                let ships = state.player(id).ships.iter().zip(actions);
                commands.clear();
                commands.extend(ships.filter_map(|(ship, action)| action.command(ship.id)));
                commands.extend(spawn.then_some(Command::Spawn));
            }
            state.step(&orders, &mut report);
        }
        Some(state)
    }

    /// What `player` did in `turn`, or was advised to: an action for each of its ships in
    /// [`Self::state`], and whether to buy one. A move without fuel counts as staying.
    ///
    /// # Panics
    ///
    /// If that turn was not played.
    pub fn label(&self, turn: u32, player: PlayerId) -> (&[Action], bool) {
        self.advised.as_ref().unwrap_or(&self.played).get(self.place(turn, player))
    }

    /// The turn and the place of each dropoff that `player` built.
    pub fn dropoffs(&self, player: PlayerId) -> impl Iterator<Item = (u32, Cell)> {
        self.dropoffs.iter().filter(move |it| it.1 == player).map(|&(turn, _, cell)| (turn, cell))
    }

    fn place(&self, turn: u32, player: PlayerId) -> usize {
        (turn as usize - 1) * self.players + player.index()
    }
}

impl Decisions {
    fn note(&mut self, state: &State, id: PlayerId, commands: &[Command], answered: bool) {
        let (first, ships) = (self.actions.len(), &state.player(id).ships);
        self.actions.resize(first + ships.len(), Action::Stay);
        for (ship, action) in commands.iter().copied().filter_map(Action::of) {
            if let Ok(index) = ships.binary_search_by_key(&ship, |it| it.id)
                && action.is_legal(state, &ships[index])
            {
                self.actions[first + index] = action;
            }
        }
        let (first, ships) = (first as u32, ships.len() as u16);
        let spawn = commands.contains(&Command::Spawn);
        self.entries.push(Decision { first, ships, spawn, answered });
    }

    fn get(&self, place: usize) -> (&[Action], bool) {
        let decision = self.entries[place];
        (&self.actions[decision.first as usize..][..decision.ships.into()], decision.spawn)
    }
}

impl Keyframe {
    fn of(state: &State) -> Result<Self, Rejection> {
        if state.halite().values().iter().any(|&amount| amount > u32::MAX.into()) {
            return Err(Rejection::Unsupported(format!("a cell holds over {} halite", u32::MAX)));
        }
        // A clone would keep the room for a large fleet.
        let tight = |it: &Player| Player {
            dropoffs: it.dropoffs.to_vec(),
            ships: it.ships.to_vec(),
            ..*it
        };
        Ok(Self {
            turn: state.turn(),
            halite: state.halite().map(|&amount| amount as u32),
            players: state.players().iter().map(tight).collect(),
        })
    }

    fn state(&self, constants: Constants) -> State {
        let halite = self.halite.map(|&amount| Halite::from(amount));
        State::new(Setup { constants, halite, players: self.players.clone(), turn: self.turn })
            .expect("it was a position when it was stored")
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    /// The recorded games have wrecks, dropoffs, captures, snapshots and terminations.
    #[test]
    fn every_turn_of_the_official_games_is_made_again() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/conformance");
        let files = ["games", "errors", "cli"].map(|it| root.join(it).read_dir().unwrap());
        let (mut turns, mut cut_short) = (0, 0);
        for path in files.into_iter().flatten().map(|entry| entry.unwrap().path()) {
            let Some(replay) = Replay::read(&path).ok().filter(|it| it.verify().is_ok()) else {
                continue;
            };
            let recording = Recording::new(&replay).unwrap();
            let mut playback = Playback::new(&replay).unwrap();
            while !playback.game().is_over() {
                let expected = playback.game().state();
                let state = recording.state(expected.turn()).unwrap();
                assert_eq!(unnumbered(&state), unnumbered(expected), "{}", path.display());
                playback.advance().unwrap();
                turns += 1;
            }
            let end = playback.game().state().turn();
            assert!(recording.state(0).is_none() && recording.state(end).is_none());
            for id in PlayerId::all(recording.players()) {
                let terminated = playback.game().standing(id) == Standing::Terminated;
                assert_eq!(recording.turns(id) < end - 1, terminated, "{}", path.display());
                cut_short += u32::from(terminated);
            }
        }
        assert!(turns > 1000 && cut_short > 10, "{turns} turns, {cut_short} terminations");
    }

    fn unnumbered(state: &State) -> Setup {
        let mut setup = state.to_setup();
        for player in &mut setup.players {
            player.ships.iter_mut().for_each(|ship| ship.id = Default::default());
            player.dropoffs.iter_mut().for_each(|dropoff| dropoff.id = 0);
            player.dropoffs.sort_by_key(|dropoff| dropoff.cell);
        }
        setup
    }
}
