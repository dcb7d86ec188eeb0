//! Many single-ship games in step.

use saltern_game::{Command, Game, Halite, PlayerId, Setup, SetupError, Ship, State};
use saltern_models::ship::ShipEncoder;

const ME: PlayerId = PlayerId(0);

/// Games of one ship on a map for two. Each begins after the turn that buys the ship.
#[derive(Clone, Debug)]
pub struct SingleShips {
    games: Vec<Game>,
    encoder: ShipEncoder,
}

impl SingleShips {
    /// A game on the map of each seed.
    pub fn new(
        seeds: &[u32],
        size: usize,
        turns: u32,
        encoder: ShipEncoder,
    ) -> Result<Self, SetupError> {
        let start = |&seed: &u32| {
            let mut setup = Setup::standard(size, 2, seed)?;
            setup.constants = setup.constants.with_turn_limit(turns.max(1));
            let mut game = Game::new(State::new(setup)?, seed);
            game.step(&[&[Command::Spawn][..], &[]]);
            Ok(game)
        };
        Ok(Self { games: seeds.iter().map(start).collect::<Result<_, SetupError>>()?, encoder })
    }

    /// Each game's position and ship.
    pub fn ships(&self) -> impl Iterator<Item = (&State, &Ship)> {
        self.games.iter().map(|game| (game.state(), ship(game)))
    }

    /// What each ship sees, with the shape of the whole.
    pub fn observe(&self) -> (Vec<f32>, [usize; 4]) {
        let [planes, rows, columns] = self.encoder.shape();
        let mut inputs = Vec::with_capacity(self.games.len() * planes * rows * columns);
        self.ships().for_each(|(state, ship)| self.encoder.encode(state, ship, &mut inputs));
        (inputs, [self.games.len(), planes, rows, columns])
    }

    /// Plays a turn. Returns each ship's cargo, and all that it has deposited.
    pub fn step(&mut self, actions: &[i64]) -> Result<Vec<[Halite; 2]>, &'static str> {
        if actions.len() != self.games.len()
            || actions.iter().any(|action| !(0..5).contains(action))
        {
            return Err("each game needs an action from 0 to 4");
        }
        for (game, &action) in self.games.iter_mut().zip(actions).filter(|pair| !pair.0.is_over()) {
            let way = self.encoder.directions(game.state(), ship(game))[action as usize];
            let command = Command::Move(ship(game).id, way);
            game.step(&[&[command][..], &[]]);
        }
        Ok(self.games.iter().map(|game| [ship(game).cargo, game.deposited(ME)]).collect())
    }
}

/// It cannot sink, as there is no other.
fn ship(game: &Game) -> &Ship {
    &game.state().player(ME).ships[0]
}
