//! The model at play, learning each opponent's boldness as the game goes.

use std::sync::Arc;

use saltern_game::{Direction, Halite, PlayerId, Ship, State};

use super::{
    MoveModel,
    features::{ENEMIES_BESIDE, Encoder, MoveFeatures, RAMS, STAYS},
};
use crate::network::softmax;

/// The kinds of bold move: ramming, entering a contested cell, and staying beside an enemy.
const KINDS: usize = 3;
/// The chances of a ship without the fuel to move.
const STAYING: [f32; 5] = [0.0, 0.0, 0.0, 0.0, 1.0];

/// Forecasts the moves of the enemy ships that could meet one player's.
#[derive(Clone, Debug)]
pub struct Forecaster {
    model: Arc<MoveModel>,
    encoder: Encoder,
    me: PlayerId,
    learning_rate: f32,
    /// For each seat, what is added to the score of each kind of bold move.
    boldness: Vec<[f32; KINDS]>,
    forecasts: Vec<Forecast>,
}

#[derive(Clone, Debug)]
struct Forecast {
    ship: Ship,
    chances: [f32; 5],
    kinds: [Option<usize>; 5],
    /// What each move's cell held, since a rise shows where the ship sank.
    halite: [Halite; 5],
}

impl Forecaster {
    /// A forecaster for seat `me`. A `learning_rate` of 0 treats all opponents alike.
    pub fn new(model: Arc<MoveModel>, state: &State, me: PlayerId, learning_rate: f32) -> Self {
        let (encoder, boldness) = (Encoder::new(state), vec![[0.0; KINDS]; state.players().len()]);
        Self { model, encoder, me, learning_rate, boldness, forecasts: Vec::new() }
    }

    /// Learns from the turn that led to `state`, and forecasts the next. Call it every turn.
    pub fn follow(&mut self, state: &State) {
        for forecast in std::mem::take(&mut self.forecasts) {
            self.learn(state, &forecast);
        }
        self.encoder.follow(state);
        let near = |ship: &&Ship| {
            ship.owner != self.me
                && self.encoder.neighbours(state, ship).any(|it| it.owner == self.me)
        };
        let ships: Vec<_> = state.ships().filter(near).collect();
        let mobile = ships.iter().filter(|ship| state.can_move(ship));
        let features: Vec<_> = mobile.map(|ship| self.encoder.encode(state, ship)).collect();
        let logits = self.model.logits(&features);
        let mut scored = features.iter().zip(logits.as_chunks().0);
        let forecast = |ship: &Ship| {
            let halite = Direction::ALL.map(|it| state.halite()[state.torus().step(ship.cell, it)]);
            let scored = if state.can_move(ship) { scored.next() } else { None };
            let (chances, kinds) = scored.map_or((STAYING, [None; 5]), |(features, &logits)| {
                let kinds = kinds(features);
                (self.chances(ship.owner, logits, kinds), kinds)
            });
            Forecast { ship: *ship, chances, kinds, halite }
        };
        self.forecasts = ships.into_iter().map(forecast).collect();
    }

    /// Each enemy within two steps of our ships, and the chance of each of [`Direction::ALL`].
    pub fn forecasts(&self) -> impl Iterator<Item = (&Ship, [f32; 5])> {
        self.forecasts.iter().map(|forecast| (&forecast.ship, forecast.chances))
    }

    fn chances(
        &self,
        owner: PlayerId,
        mut logits: [f32; 5],
        kinds: [Option<usize>; 5],
    ) -> [f32; 5] {
        for (logit, kind) in logits.iter_mut().zip(kinds) {
            *logit += kind.map_or(0.0, |kind| self.boldness[owner.index()][kind]);
        }
        softmax(logits)
    }

    /// One step up the likelihood of the move that was made.
    fn learn(&mut self, state: &State, forecast: &Forecast) {
        let Forecast { ship, chances, kinds, halite } = forecast;
        let now = state.player(ship.owner).ship(ship.id);
        let made = Direction::ALL.into_iter().position(|way| {
            let cell = state.torus().step(ship.cell, way);
            now.map_or(state.halite()[cell] > halite[way as usize], |now| now.cell == cell)
        });
        for (way, kind) in kinds.iter().enumerate() {
            if let Some((kind, made)) = kind.zip(made) {
                let surprise = f32::from(u8::from(way == made)) - chances[way];
                self.boldness[ship.owner.index()][kind] += self.learning_rate * surprise;
            }
        }
    }
}

fn kinds(moves: &MoveFeatures) -> [Option<usize>; 5] {
    moves.each_ref().map(|features| {
        match (features[RAMS] > 0.0, features[ENEMIES_BESIDE] > 0.0, features[STAYS] > 0.0) {
            (true, ..) => Some(0),
            (_, true, false) => Some(1),
            (_, true, true) => Some(2),
            _ => None,
        }
    })
}

#[cfg(test)]
mod tests {
    use saltern_game::Setup;

    use super::*;

    fn chances(forecaster: &mut Forecaster, drawing: &str) -> [f32; 5] {
        // So poor a map is met only late in a game.
        let setup = Setup { turn: 280, ..Setup::drawn_on(32, 32, 60, drawing) };
        forecaster.follow(&setup.into_state());
        forecaster.forecasts().next().unwrap().1
    }

    fn forecaster(learning_rate: f32) -> Forecaster {
        Forecaster::new(
            MoveModel::shipped(),
            &Setup::drawn_on(32, 32, 60, "A B").into_state(),
            PlayerId(0),
            learning_rate,
        )
    }

    #[test]
    fn the_shipped_model_finds_obvious_moves() {
        let mining = chances(&mut forecaster(0.0), "A . . a:200 . b:200/600 . . . B");
        assert!(mining[Direction::Still as usize] > 0.8, "{mining:?}");
        let homing = chances(&mut forecaster(0.0), "A . . a:200 . b:990/20 . . . B");
        assert!(homing[Direction::East as usize] > 0.5, "{homing:?}");
    }

    #[test]
    fn an_opponent_that_never_flees_is_expected_to_stay() {
        let stays = |learning_rate| {
            let mut forecaster = forecaster(learning_rate);
            let seen: Vec<_> = (0..40)
                .map(|_| chances(&mut forecaster, "A . . a:10/0 b:800/30 . . . . B"))
                .collect();
            seen[39][Direction::Still as usize]
        };
        assert!(stays(0.0) < 0.5 && stays(0.3) > 0.7, "{} {}", stays(0.0), stays(0.3));
    }
}
