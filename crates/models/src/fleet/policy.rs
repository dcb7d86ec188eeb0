//! A network that was trained by reinforcement, together with the rules that it was trained under.

use std::sync::Arc;

use fastrand::Rng;
use saltern_game::{Command, Direction, PlayerId, State};
use saltern_kit::{Bot, Thought, Topic};

use super::{
    BYTES, Encoder, FleetRules, NAME, Scores, on_map,
    outlook::{self, Outlook},
};
use crate::{
    Weights, WeightsError,
    network::{Dense, Mlp, softmax},
    planes::{Action, BoardEncoder, SeatView},
    unet::UNet,
};

/// The bytes that the network of `fleet` sees of one ship.
pub const POLICY_BYTES: usize = BYTES + outlook::BYTES;
/// Each encoder with its number of bytes. The later one only adds to the end.
const ENCODERS: [(&str, usize); 2] = [("local-v3", POLICY_BYTES), (NAME, BYTES)];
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
    /// In training, a critic reads the last hidden layer.
    Local(Mlp, Option<Dense>),
    Board(Box<UNet>),
}

impl Policy {
    /// The policy in a weights file of `fleet`, or in one of `unet` that has rules.
    pub fn new(weights: &Weights) -> Result<Self, WeightsError> {
        let network = if weights.model() == "unet" {
            Network::Board(Box::new(UNet::new(weights)?))
        } else {
            let (_, bytes) = ENCODERS[weights.check("fleet", &ENCODERS.map(|(name, _)| name))?];
            let network = Mlp::read(weights, bytes, 5)?.with_inputs(POLICY_BYTES);
            let critic = Dense::linear(weights, "critic", network.head().inputs(), Some(1)).ok();
            Network::Local(network, critic)
        };
        let rules = weights.rules().ok_or_else(|| WeightsError::damaged("they have no rules"))?;
        let rules = serde::Deserialize::deserialize(rules).map_err(WeightsError::damaged)?;
        Ok(Self { network, rules })
    }

    /// The rules that it plays by.
    pub fn rules(&self) -> &FleetRules {
        &self.rules
    }

    /// Whether it has the inputs for a game of so many players.
    pub fn plays(&self, players: usize) -> bool {
        !matches!(&self.network, Network::Board(network) if !network.plays(players))
    }

    /// The encoder of its planes, if it sees the whole board.
    pub fn board_encoder(&self) -> Option<BoardEncoder> {
        match &self.network {
            Network::Local(..) => None,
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
    /// If the weights have a critic: the chance of each ship's action, and the ship's value.
    pub estimates: Vec<[f32; 2]>,
    /// The player's commands.
    pub commands: Vec<Command>,
}

/// A policy in one seat of one game.
#[derive(Clone, Debug)]
pub struct PolicyBot {
    policy: Arc<Policy>,
    me: PlayerId,
    encoder: Encoder,
    outlook: Outlook,
    /// Each ship's latest, by the map's directions.
    logits: Vec<[f32; 5]>,
}

impl PolicyBot {
    /// Before its first turn.
    pub fn new(policy: Arc<Policy>, state: &State, me: PlayerId) -> Self {
        let outlook = Outlook::new(state.torus());
        Self { policy, me, encoder: Encoder::default(), outlook, logits: Vec::new() }
    }

    /// [`POLICY_BYTES`] for each of the player's ships.
    pub fn observe(&mut self, state: &State) -> Vec<u8> {
        let (near, ships) = (self.encoder.encode(state, self.me), &state.player(self.me).ships);
        let (fields, mut bytes) =
            (self.outlook.fields(state, self.me), Vec::with_capacity(ships.len() * POLICY_BYTES));
        for (ship, near) in ships.iter().zip(near.chunks(BYTES)) {
            bytes.extend_from_slice(near);
            fields.encode(ship, &mut bytes);
        }
        bytes
    }

    /// Draws each ship's move from the network's chances, and applies the rules.
    pub fn decide(&mut self, state: &State) -> Decision {
        let (view, policy, mut values) =
            (SeatView::of(state, self.me), self.policy.clone(), Vec::new());
        // For each ship and each of the map's directions, the number of the network's action.
        let (observations, numbers): (_, Vec<[u8; 5]>) = match &policy.network {
            Network::Local(network, critic) => {
                let bytes = self.observe(state);
                let inputs: Vec<_> =
                    bytes.iter().map(|&byte| f32::from(byte) * INPUT_SCALE).collect();
                let number = |ship| {
                    on_map(state, ship, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0])
                        .moves
                        .map(|number| number as u8)
                };
                let numbers: Vec<_> = view.ships().iter().map(number).collect();
                let features = network.activations(&inputs).pop().unwrap_or(inputs);
                let logits = network.head().forward(&features);
                values.extend(critic.iter().flat_map(|critic| critic.forward(&features)));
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
        let drawn = |scores: &Scores| {
            (0..5).max_by(|&a, &b| scores.moves[a].total_cmp(&scores.moves[b])).unwrap_or(0)
        };
        let ways: Vec<_> = scores.iter().map(drawn).collect();
        let estimates = values.into_iter().zip(&self.logits).zip(&ways);
        Decision {
            observations,
            actions: numbers.iter().zip(&ways).map(|(numbers, &way)| numbers[way]).collect(),
            estimates: estimates
                .map(|((value, &logits), &way)| [softmax(logits)[way], value])
                .collect(),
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
