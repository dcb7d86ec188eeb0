//! A network that was trained by reinforcement, together with the rules that it was trained under.

use std::sync::Arc;

use fastrand::Rng;
use saltern_game::{Command, Direction, PlayerId, State};
use saltern_kit::{Bot, Thought, Topic};

use super::{BYTES, Encoder, FleetRules, NAME, Scores, on_map};
use crate::{
    Weights, WeightsError,
    network::{Mlp, softmax},
    planes::{Action, BoardEncoder, SeatView},
    unet::UNet,
};

/// What the network's inputs are, for each byte of the encoder.
const INPUT_SCALE: f32 = 0.01;

/// A network that gives each ship five logits, and its rules.
#[derive(Clone, Debug)]
pub struct Policy {
    network: Network,
    rules: FleetRules,
}

#[derive(Clone, Debug)]
enum Network {
    Local(Mlp),
    Board(Box<UNet>),
}

impl Policy {
    /// The policy in a weights file of `fleet`, or in one of `unet` that has rules.
    pub fn new(weights: &Weights) -> Result<Self, WeightsError> {
        let network = if weights.model() == "unet" {
            Network::Board(Box::new(UNet::new(weights)?))
        } else {
            weights.check("fleet", &[NAME])?;
            Network::Local(Mlp::read(weights, BYTES, 5)?)
        };
        let rules = weights.rules().ok_or_else(|| WeightsError::damaged("they have no rules"))?;
        let rules = serde::Deserialize::deserialize(rules).map_err(WeightsError::damaged)?;
        Ok(Self { network, rules })
    }

    /// Whether it has the inputs for a game of so many players.
    pub fn plays(&self, players: usize) -> bool {
        !matches!(&self.network, Network::Board(network) if !network.plays(players))
    }

    /// The encoder of its planes, if it sees the whole board.
    pub fn board_encoder(&self) -> Option<BoardEncoder> {
        match &self.network {
            Network::Local(_) => None,
            Network::Board(network) => Some(network.encoder()),
        }
    }
}

/// One turn of a [`PolicyBot`].
#[derive(Clone, Debug)]
pub struct Decision {
    /// The bytes that each ship saw, unless the network sees the whole board.
    pub observations: Vec<u8>,
    /// The action that each ship drew, as the network numbers them. The rules may have changed it.
    pub actions: Vec<u8>,
    /// The player's commands.
    pub commands: Vec<Command>,
}

/// A policy in one seat of one game.
#[derive(Clone, Debug)]
pub struct PolicyBot {
    policy: Arc<Policy>,
    me: PlayerId,
    encoder: Encoder,
    /// Each ship's latest, by the map's directions.
    logits: Vec<[f32; 5]>,
}

impl PolicyBot {
    /// Before its first turn.
    pub fn new(policy: Arc<Policy>, me: PlayerId) -> Self {
        Self { policy, me, encoder: Encoder::default(), logits: Vec::new() }
    }

    /// Draws each ship's move from the network's chances, and applies the rules.
    pub fn decide(&mut self, state: &State) -> Decision {
        let view = SeatView::of(state, self.me);
        // For each ship and each of the map's directions, the number of the network's action.
        let (observations, numbers): (_, Vec<[u8; 5]>) = match &self.policy.network {
            Network::Local(network) => {
                let bytes = self.encoder.encode(state, self.me);
                let inputs: Vec<_> =
                    bytes.iter().map(|&byte| f32::from(byte) * INPUT_SCALE).collect();
                let number = |ship| {
                    on_map(state, ship, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0])
                        .moves
                        .map(|number| number as u8)
                };
                let numbers: Vec<_> = view.ships().iter().map(number).collect();
                let logits = network.forward(&inputs);
                let ships = logits.chunks(5).zip(&numbers);
                self.logits = ships
                    .map(|(logits, numbers)| numbers.map(|number| logits[usize::from(number)]))
                    .collect();
                (bytes, numbers)
            }
            Network::Board(network) => {
                let scores = network
                    .assess(state, self.me)
                    .into_iter()
                    .flat_map(|assessment| assessment.scores);
                self.logits = scores
                    .map(|scores| Action::MOVES.map(|action| scores[action as usize]))
                    .collect();
                let numbers = Action::MOVES.map(|action| view.orientation().action(action) as u8);
                (Vec::new(), vec![numbers; view.ships().len()])
            }
        };
        // The position seeds the draws, so that they are the same in-process and over the protocol.
        let seed = (state.halite_left() as u64) << 24 ^ u64::from(state.turn()) << 4;
        let mut rng = Rng::with_seed(seed ^ u64::from(self.me.0));
        // The best of logits plus Gumbel noise is a draw from their softmax.
        let mut noisy =
            |logit: f32| logit - libm::logf(-libm::logf(rng.f32().max(f32::MIN_POSITIVE)));
        let draws = self
            .logits
            .iter()
            .map(|logits| Scores { moves: logits.map(&mut noisy), construct: 0.0 });
        let scores: Vec<_> = draws.collect();
        let drawn = |(scores, numbers): (&Scores, [u8; 5])| {
            let ways = scores.moves.into_iter().zip(numbers);
            ways.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |best| best.1)
        };
        let actions = scores.iter().zip(numbers).map(drawn).collect();
        Decision {
            observations,
            actions,
            commands: self.policy.rules.commands(state, self.me, &scores, None),
        }
    }
}

impl Bot for PolicyBot {
    fn play(&mut self, state: &State) -> Vec<Command> {
        self.decide(state).commands
    }

    fn thoughts(&self, state: &State) -> Vec<Thought> {
        let ships = state.player(self.me).ships.iter().zip(&self.logits);
        let thoughts = ships.map(|(ship, &logits)| {
            let ways = Direction::ALL.into_iter().zip(softmax(logits));
            let ways: Vec<_> =
                ways.map(|(way, chance)| format!("{way} {:.0}%", 100.0 * chance)).collect();
            let text = format!("ship {}: {}", ship.id, ways.join(", "));
            Thought::new(ship.cell, Topic::Ship, text).about(ship.id)
        });
        thoughts.collect()
    }
}
