//! `unet`: bderrett's design, which took 39th place. `docs/unet.md` explains it.
//!
//! A network that learned from replays gives each ship a logit for each move. Rules send ships
//! home and keep them apart, and decide on purchases unless the network's heads do.

mod enemies;
mod homeward;
mod parameters;
mod purchases;
#[cfg(test)]
mod tests;

use std::{fmt, sync::Arc};

use fastrand::Rng;
use saltern_game::{Command, Direction, Halite, PlayerId, Ship, State};
use saltern_models::{
    Weights, WeightsError,
    planes::Action,
    unet::{Assessment, UNet},
};
use saltern_tactics::{MoveCosts, MoveSolver};

use self::{enemies::Enemies, homeward::Homeward, parameters::Parameters};
use crate::{
    Bot, Thought, Topic,
    definition::TrainedDefinition,
    intent::{self, Intent, thought},
    view::PlayerView,
};

/// What each move in [`Direction::ALL`] costs a ship. One unit is a factor of e in its chance.
type Costs = [f32; 5];

/// The network's action for each move in [`Direction::ALL`].
const MOVES: [Action; 5] = [Action::North, Action::South, Action::East, Action::West, Action::Stay];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Mining,
    Returning,
    Recalled,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Mining => "mining",
            Self::Returning => "returning",
            Self::Recalled => "recalled",
        })
    }
}

#[derive(Clone)]
pub(crate) struct UnetBot {
    parameters: Parameters,
    network: Arc<UNet>,
    me: PlayerId,
    first_halite: Halite,
    rng: Rng,
    homeward: Homeward,
    solver: MoveSolver,
    /// The latest turn's, with an intent for each ship by id.
    intents: Vec<Intent<Role>>,
    assessment: Option<Assessment>,
}

impl TrainedDefinition for UnetBot {
    const NAME: &str = "unet";
    const REVISION: u32 = 3;
    const SUMMARY: &str = "bderrett's 39th place: a U-Net that learned its moves from replays";
    const WEIGHTS: &[u8] = include_bytes!("../../data/unet.safetensors");
    type Parameters = Parameters;
    type Model = UNet;

    fn model(weights: &Weights) -> Result<UNet, WeightsError> {
        UNet::new(weights)
    }

    fn plays(network: &UNet, players: usize) -> bool {
        network.plays(players)
    }

    fn start(parameters: &Parameters, network: Arc<UNet>, state: &State, me: PlayerId) -> Self {
        Self {
            parameters: parameters.clone(),
            network,
            me,
            first_halite: state.halite_left(),
            // Seeded by the map, so that the same game is played in-process and over the protocol.
            rng: Rng::with_seed((state.halite_left() as u64) << 4 ^ u64::from(me.0)),
            homeward: Homeward::new(state.torus()),
            solver: MoveSolver::default(),
            intents: Vec::new(),
            assessment: None,
        }
    }
}

impl Bot for UnetBot {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let view = PlayerView { state, me: self.me };
        self.assessment = self.network.assess(state, self.me);
        self.homeward.search(view, &self.parameters);
        let recalls = self.homeward.recalls(view, self.parameters.spare_turns);
        let ships = view.ships().iter().zip(recalls);
        self.intents = ships.map(|(ship, recalled)| self.intent(view, ship, recalled)).collect();

        let heads = self.assessment.as_ref().and_then(|assessment| assessment.heads.as_ref());
        let purchases = purchases::decide(view, &self.parameters, self.first_halite, heads);
        let mut move_costs = self.move_costs(view);
        move_costs.retain(|ship_costs| Some(ship_costs.ship.id) != purchases.builder);
        let mut commands = self.solver.commands(state, self.me, &move_costs, purchases.spawn);
        commands.extend(purchases.builder.map(Command::Construct));
        commands
    }

    fn thoughts(&self, state: &State) -> Vec<Thought> {
        let ways = self.intents.iter().map(|intent| (intent, self.homeward.way(intent.ship.cell)));
        let homebound = ways.filter(|(intent, _)| intent.role != Role::Mining);
        let mut thoughts: Vec<_> =
            homebound.flat_map(|(intent, way)| intent.thoughts(way)).collect();
        for (index, Intent { ship, role, .. }) in self.intents.iter().enumerate() {
            if *role == Role::Mining {
                let text = format!("ship {}: {role}, {}", ship.id, self.describe_chances(index));
                thoughts.push(thought(ship.cell, Topic::Ship, text));
            }
        }
        if let Some(heads) =
            self.assessment.as_ref().and_then(|assessment| assessment.heads.as_ref())
        {
            let text = format!("spawn {:.0}%", 100.0 * heads.spawn);
            thoughts.push(thought(state.player(self.me).shipyard, Topic::Target, text));
        }
        thoughts
    }
}

impl UnetBot {
    fn intent(&self, view: PlayerView<'_>, ship: &Ship, recalled: bool) -> Intent<Role> {
        let (state, before) = (view.state, intent::role_of(&self.intents, ship));
        let (_, gain) =
            state.constants().mine(state.halite()[ship.cell], view.room(ship), ship.inspired);
        let fills =
            view.load(&Ship { cargo: ship.cargo + gain, ..*ship }) >= self.parameters.full_cargo;
        let role = if recalled || before == Some(Role::Recalled) {
            Role::Recalled
        } else if !view.is_home(ship.cell) && (fills || before == Some(Role::Returning)) {
            Role::Returning
        } else {
            Role::Mining
        };
        let home = self.homeward.way(ship.cell).last().unwrap_or(ship.cell);
        Intent { ship: *ship, role, target: home }
    }

    fn move_costs(&mut self, view: PlayerView<'_>) -> Vec<MoveCosts> {
        let p = &self.parameters;
        let scores = self.assessment.as_ref().map(|assessment| &assessment.scores);
        let enemies = Enemies::new(view, p);

        let ship_costs = |(index, Intent { ship, role, .. }): (usize, &Intent<Role>)| {
            let logits = scores
                .map_or([0.0; 5], |scores| MOVES.map(|action| scores[index][action as usize]));
            let detours = || self.homeward.detours(view, p, ship);
            let mut costs = match role {
                Role::Mining => sample(logits, p.temperature, &mut self.rng),
                Role::Returning => {
                    let (detours, haste) = (detours(), p.haste);
                    std::array::from_fn(|way| haste * detours[way] - p.homeward_trust * logits[way])
                }
                Role::Recalled => detours().map(|turns| p.recall_haste * turns),
            };
            enemies.charge(ship, *role == Role::Mining, &mut costs);
            MoveCosts { ship: *ship, costs, may_stack: *role == Role::Recalled }
        };
        self.intents.iter().enumerate().map(ship_costs).collect()
    }

    /// The chances that the network gives the moves of the ship at `index`.
    fn describe_chances(&self, index: usize) -> String {
        let Some(assessment) = &self.assessment else { return String::new() };
        let odds = MOVES.map(|action| libm::expf(assessment.scores[index][action as usize]));
        let percent = 100.0 / odds.iter().sum::<f32>();
        let ways = Direction::ALL.iter().zip(odds);
        ways.map(|(way, odds)| format!("{way} {:.0}%", percent * odds))
            .collect::<Vec<_>>()
            .join(", ")
    }
}

/// Costs whose cheapest is a draw from the softmax of `logits`, and whose next cheapest is a draw
/// from the moves that remain (the Gumbel-max trick).
fn sample(logits: [f32; 5], temperature: f32, rng: &mut Rng) -> Costs {
    logits.map(|logit| {
        temperature * libm::logf(-libm::logf(rng.f32().max(f32::MIN_POSITIVE))) - logit
    })
}
