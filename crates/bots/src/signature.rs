//! The signature of a bot's play, like Stockfish's `bench` number.

use saltern_game::{Game, Setup, Ship, ShipId};

use crate::BuiltIn;

/// A stretch of a game. One that begins late gives each player a fleet, so that dropoffs,
/// collisions and the final recall come up in few turns.
struct Stretch {
    size: usize,
    players: usize,
    seed: u32,
    first_turn: u32,
    turns: u32,
    ships: usize,
}

const STRETCHES: [Stretch; 5] = [
    Stretch { size: 32, players: 2, seed: 1, first_turn: 1, turns: 400, ships: 0 },
    Stretch { size: 40, players: 4, seed: 2, first_turn: 366, turns: 60, ships: 16 },
    Stretch { size: 48, players: 1, seed: 3, first_turn: 1, turns: 40, ships: 0 },
    Stretch { size: 56, players: 4, seed: 4, first_turn: 150, turns: 16, ships: 24 },
    Stretch { size: 64, players: 2, seed: 5, first_turn: 200, turns: 24, ships: 32 },
];

impl Stretch {
    fn game(&self) -> Game {
        let mut setup =
            Setup::standard(self.size, self.players, self.seed).expect("a contest format");
        setup.turn = self.first_turn;
        let torus = setup.halite.torus();
        let owners = saltern_game::PlayerId::all(self.players).cycle();
        for (index, owner) in owners.take(self.players * self.ships).enumerate() {
            // The stride is a prime, so no two ships share a cell.
            let (cell, cargo) = (torus.cell(index * 211 % torus.area()), index as i64 * 137 % 1000);
            let ship = Ship::new(ShipId(index as i64), owner, cell, cargo);
            setup.players[owner.index()].ships.push(ship);
        }
        Game::new(setup.into_state(), self.seed)
    }
}

impl BuiltIn {
    /// A hash of all the commands in a few games between copies of this bot, which pins its play.
    pub fn signature(&self) -> String {
        // FNV-1a, which unlike the standard library's hasher is the same in every release.
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut games: Vec<_> = STRETCHES.iter().map(|stretch| (self.clone(), stretch)).collect();
        for effort in [0.0, 1.0] {
            let mut bot = self.clone();
            games.extend(bot.set("effort", effort).is_ok().then_some((bot, &STRETCHES[1])));
        }
        for (bot, stretch) in games {
            let mut game = stretch.game();
            let mut bots: Vec<_> =
                game.state().player_ids().map(|id| bot.start(game.state(), id)).collect();
            for _ in 0..stretch.turns {
                if game.is_over() {
                    break;
                }
                let orders: Vec<_> = bots.iter_mut().map(|bot| bot.play(game.state())).collect();
                for commands in &orders {
                    let line: String =
                        commands.iter().map(|command| format!("{command} ")).collect();
                    for byte in line.bytes().chain([b'\n']) {
                        hash = (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
                    }
                }
                game.step(&orders);
            }
        }
        format!("{hash:016x}")
    }
}
