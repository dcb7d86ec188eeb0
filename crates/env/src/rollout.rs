//! Whole games of a policy, played by the very bot that its weights make, and recorded for PPO.

use std::sync::Arc;

use saltern_game::{Command, Event, Game, Halite, Ship, ShipId};
use saltern_models::{
    fleet::{Policy, PolicyBot},
    planes::SeatView,
};

use crate::Episode;

/// What one ship did in one turn.
#[derive(Clone, Copy, Debug)]
pub struct ShipStep {
    /// The turn of the game, from 1.
    pub turn: u32,
    /// Whether its move was its own choice: it had the fuel, and did not become a dropoff.
    pub is_free: bool,
    /// The action that it drew, as the network numbers them.
    pub action: u8,
    /// Whether the rules made it a dropoff.
    pub built: bool,
    /// Its cargo before the turn.
    pub cargo: Halite,
    /// What it brought to the bank.
    pub deposited: Halite,
    /// In a duel, the cargo of the enemy that sank with it.
    pub traded_for: Option<Halite>,
    /// The place of its next step, if it has one.
    pub next: Option<usize>,
    /// For a network that sees the board: which of the boards it saw, and its y and x on that.
    pub cell: [usize; 3],
}

/// All that the learners of one game saw and did.
#[derive(Clone, Debug, Default)]
pub struct Rollout {
    /// By turn, then by seat, then by id.
    pub steps: Vec<ShipStep>,
    /// The bytes that each step saw, unless the network sees the board.
    pub observations: Vec<u8>,
    /// If it does, the planes of each turn and seat with a ship.
    pub boards: Vec<f32>,
}

impl Rollout {
    /// Plays `episode` to its end, with `policy` in each learner's seat.
    pub fn play(policy: &Arc<Policy>, episode: &mut Episode) -> Self {
        let mut rollout = Self::default();
        // With each bot, its ships in the latest turn and the place of the first one's step.
        let bot = |id| (id, PolicyBot::new(policy.clone(), id), Vec::<ShipId>::new(), 0);
        let mut seats: Vec<_> = episode.learners.iter().map(|learner| bot(learner.id)).collect();
        while !episode.recording.game().is_over() {
            for (id, bot, ships, first) in &mut seats {
                let (state, steps) = (episode.recording.state(), &mut rollout.steps);
                let (decision, view) = (bot.decide(state), SeatView::of(state, *id));
                let mut board = 0;
                if let Some(encoder) = policy.board_encoder().filter(|_| !view.ships().is_empty()) {
                    let size = encoder.planes(state.players().len()).len() * state.torus().area();
                    board = rollout.boards.len() / size;
                    rollout.boards.resize((board + 1) * size, 0.0);
                    encoder.encode(view, &mut rollout.boards[board * size..]);
                }
                let before = std::mem::replace(first, steps.len());
                for (ship, action) in view.ships().iter().zip(decision.actions) {
                    if let Ok(index) = ships.binary_search(&ship.id) {
                        steps[before + index].next = Some(steps.len());
                    }
                    let built = decision.commands.contains(&Command::Construct(ship.id));
                    let (is_free, at) =
                        (state.can_move(ship) && !built, view.orientation().cell(ship.cell));
                    steps.push(ShipStep {
                        turn: state.turn(),
                        is_free,
                        action: if is_free { action } else { 0 },
                        built,
                        cargo: ship.cargo,
                        deposited: 0,
                        traded_for: None,
                        next: None,
                        cell: [board, at.y.into(), at.x.into()],
                    });
                }
                *ships = view.ships().iter().map(|ship| ship.id).collect();
                rollout.observations.extend(decision.observations);
                episode.order(*id, decision.commands);
            }
            episode.step();
            for (learner, &(.., first)) in episode.learners.iter().zip(&seats) {
                let game = episode.recording.game();
                let ships = game.last_turn().ships(learner.id);
                for (step, flows) in rollout.steps[first..].iter_mut().zip(ships) {
                    (step.deposited, step.traded_for) =
                        (flows.deposited, traded_for(game, &flows.ship));
                }
            }
        }
        rollout
    }
}

/// Among more players a trade mostly helps the others, and on a structure its owner takes all.
fn traded_for(game: &Game, ship: &Ship) -> Option<Halite> {
    game.last_turn().events.iter().find_map(|event| {
        let (Event::Shipwreck(wreck), state) = (event, game.state()) else { return None };
        let is_trade = state.players().len() == 2
            && state.structure_at(wreck.cell).is_none()
            && wreck.ships.iter().any(|sunk| sunk.id == ship.id);
        wreck
            .ships
            .iter()
            .find(|sunk| is_trade && sunk.owner != ship.owner)
            .map(|enemy| enemy.cargo)
    })
}
