//! `random`: the baseline that any bot should beat.

use fastrand::Rng;
use saltern_game::{Command, Direction, Halite, PlayerId, State};

use crate::{Bot, definition::Definition};

parameters! {
    /// The parameters of `random`.
    pub(crate) struct Parameters {
        /// A ship wanders on from a cell with less halite than this.
        poor_cell: Halite = 100, 0..=1000;
        /// Ships are bought until this share of the game has passed.
        spawn_until: f32 = 0.5, 0.0..=1.0;
        /// Changes every choice that the bot makes.
        salt: u32 = 0, 0..=1_000_000;
    }
}

#[derive(Clone)]
pub(crate) struct Random {
    parameters: Parameters,
    me: PlayerId,
    rng: Rng,
}

impl Definition for Random {
    const NAME: &str = "random";
    const REVISION: u32 = 1;
    const SUMMARY: &str = "Mines, and wanders at random from poor cells";
    type Parameters = Parameters;

    fn start(parameters: &Parameters, state: &State, me: PlayerId) -> Self {
        // Seeded by the map, so that the same game is played in-process and over the protocol.
        let seed =
            (state.halite_left() as u64) << 24 ^ u64::from(parameters.salt) << 4 ^ u64::from(me.0);
        Self { parameters: parameters.clone(), me, rng: Rng::with_seed(seed) }
    }
}

impl Bot for Random {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let (player, constants) = (state.player(self.me), state.constants());
        let mut commands = Vec::new();
        let mut claimed = Vec::new();
        for ship in &player.ships {
            let restless = state.halite()[ship.cell] < self.parameters.poor_cell
                || ship.cargo >= constants.max_energy;
            let direction = Direction::CARDINAL[usize::from(self.rng.u8(..4))];
            let target = state.torus().step(ship.cell, direction);
            if restless
                && state.can_move(ship)
                && state.ship_at(target).is_none()
                && !claimed.contains(&target)
            {
                claimed.push(target);
                commands.push(Command::Move(ship.id, direction));
            }
        }
        let early =
            (state.turn() as f32) < self.parameters.spawn_until * constants.max_turns as f32;
        let clear = state.ship_at(player.shipyard).is_none() && !claimed.contains(&player.shipyard);
        if early && clear && player.bank >= constants.new_entity_energy_cost {
            commands.push(Command::Spawn);
        }
        commands
    }
}
