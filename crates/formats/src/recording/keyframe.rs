//! Positions kept now and then, from which any turn is quickly reached.

use saltern_game::{Grid, Halite, NextIds, Player, Setup, State, Turn};

use super::{Recording, packed};

/// The most turns between keyframes: fewer cost memory, and more cost time.
const STRIDE: u32 = 32;

#[derive(Clone, Debug)]
pub(super) struct Keyframe {
    turn: u32,
    halite: Box<[u8]>,
    players: Vec<Player>,
    next_ids: NextIds,
}

impl Keyframe {
    pub fn all(recording: &Recording) -> Vec<Self> {
        let mut cursor = recording.seek(1);
        let mut keyframes = vec![Self::of(cursor.state())];
        while cursor.advance() {
            let played = cursor.state().turn() - 1;
            // Commands do not tell of a termination, so the position after one is kept.
            if played.is_multiple_of(STRIDE) || recording.terminations.contains(&Some(played)) {
                keyframes.push(Self::of(cursor.state()));
            }
        }
        keyframes
    }

    fn of(state: &State) -> Self {
        let mut halite = Vec::new();
        for &amount in state.halite().values() {
            packed::push_number(&mut halite, amount as u64);
        }
        // A clone would keep the room for a large fleet.
        let tight = |player: &Player| Player {
            dropoffs: player.dropoffs.to_vec(),
            ships: player.ships.to_vec(),
            ..*player
        };
        Self {
            turn: state.turn(),
            halite: halite.into(),
            players: state.players().iter().map(tight).collect(),
            next_ids: state.next_ids(),
        }
    }

    pub fn turn(&self) -> u32 {
        self.turn
    }

    /// The position before `turn`, with no keyframe between it and this one.
    pub fn play_to(&self, turn: u32, recording: &Recording) -> State {
        let (first, mut bytes) = (&recording.opening.state, &self.halite[..]);
        let setup = Setup {
            constants: *first.constants(),
            halite: Grid::from_fn(first.torus(), |_| {
                packed::take_number(&mut bytes).unwrap_or(0) as Halite
            }),
            players: self.players.clone(),
            turn: self.turn,
        };
        let mut state = State::restore(setup, self.next_ids);
        let (mut report, mut orders) = (Turn::new(&state), vec![Vec::new(); self.players.len()]);
        while state.turn() < turn {
            for (seat, commands) in state.player_ids().zip(&mut orders) {
                commands.clear();
                commands.extend(recording.commands(state.turn(), seat));
            }
            state.step(&orders, &mut report);
        }
        state
    }
}
