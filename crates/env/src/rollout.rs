//! Whole games of a policy, played by the very bot that its weights make, and recorded for PPO.

use std::sync::Arc;

use saltern_game::{Command, Event, Game, Grid, Halite, PlayerId, Ship, ShipId, State};
use saltern_models::{
    fleet::{Policy, PolicyBot},
    planes::SeatView,
};

use crate::{
    Episode,
    harvest::{self, Harvest, INTEREST},
};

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
    /// The bonus that enemies would not have earned without it in their range, divided by the
    /// number of opponents.
    pub conceded: Halite,
    /// What the halite that it mined would later have added to its player's lead.
    pub depletion: Halite,
    /// The interest on its cargo, while its player buys ships.
    pub interest: Halite,
    /// Its fleet's size, in percent of the mean opponent's.
    pub fleet_percent: u32,
    /// The place of its next step, if it has one.
    pub next: Option<usize>,
    /// Its player.
    pub seat: PlayerId,
    /// Its board, and its y and x on that. For a network that sees the board, that is one of
    /// [`Rollout::boards`]. Otherwise it is the map, and all steps of a turn share it.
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
    /// For each step, as [`Decision::estimates`](saltern_models::fleet::Decision::estimates).
    pub estimates: Vec<[f32; 2]>,
}

/// A learner in a game that is being recorded.
struct Seat {
    id: PlayerId,
    bot: PolicyBot,
    /// Its ships in the latest turn, and the place of the first one's step.
    ships: Vec<ShipId>,
    first: usize,
}

impl Rollout {
    /// Plays `episode` to its end, with `policy` in each learner's seat.
    pub fn play(policy: &Arc<Policy>, episode: &mut Episode) -> Self {
        let (mut rollout, mut harvests, mut interests) = (Self::default(), Vec::new(), Vec::new());
        let bot = |id| PolicyBot::new(policy.clone(), episode.state(), id);
        let seat = |id| Seat { id, bot: bot(id), ships: Vec::new(), first: 0 };
        let mut seats: Vec<_> = episode.learners().map(seat).collect();
        while !episode.recording.game().is_over() {
            for seat in &mut seats {
                let commands = rollout.decide(policy, episode.state(), seat);
                episode.order(seat.id, commands);
            }
            episode.step();
            let game = episode.recording.game();
            let (conceded, state) = (concessions(game), game.state());
            let flows = state.player_ids().flat_map(|id| game.last_turn().ships(id));
            harvests.push(flows.map(Harvest::from).collect());
            let buyers = state.player_ids().filter(|&id| policy.rules().wants_ship(state, id));
            interests.push(INTEREST * buyers.count() as f32 / state.players().len() as f32);
            for seat in &seats {
                let ships = game.last_turn().ships(seat.id);
                for (step, flows) in rollout.steps[seat.first..].iter_mut().zip(ships) {
                    step.deposited = flows.deposited;
                    step.traded_for = traded_for(game, &flows.ship);
                    step.conceded = conceded[flows.ship.cell];
                }
            }
        }
        rollout.charge_depletion(episode, &harvests, &harvest::growth(&interests));
        rollout
    }

    /// Adds a step for each of the seat's ships, with what is known before the turn.
    fn decide(&mut self, policy: &Policy, state: &State, seat: &mut Seat) -> Vec<Command> {
        let (decision, view) = (seat.bot.decide(state), SeatView::of(state, seat.id));
        let (mut board, mut orientation) = (state.turn() as usize, None);
        if let Some(encoder) = policy.board_encoder().filter(|_| !view.ships().is_empty()) {
            let size = encoder.planes(state.players().len()).len() * state.torus().area();
            (board, orientation) = (self.boards.len() / size, Some(view.orientation()));
            self.boards.resize((board + 1) * size, 0.0);
            encoder.encode(view, &mut self.boards[board * size..]);
        }
        let (ours, opponents) = (view.ships().len(), (state.players().len() - 1).max(1));
        let theirs = state.ships().count() - ours;
        let fleet_percent = (100 * opponents * (ours + 1) / (theirs + opponents)) as u32;
        let interest = INTEREST * f32::from(policy.rules().wants_ship(state, seat.id));
        let before = std::mem::replace(&mut seat.first, self.steps.len());
        for (ship, action) in view.ships().iter().zip(decision.actions) {
            if let Ok(index) = seat.ships.binary_search(&ship.id) {
                self.steps[before + index].next = Some(self.steps.len());
            }
            let built = decision.commands.contains(&Command::Construct(ship.id));
            let is_free = state.can_move(ship) && !built;
            let at = orientation.map_or(ship.cell, |orientation| orientation.cell(ship.cell));
            self.steps.push(ShipStep {
                turn: state.turn(),
                is_free,
                action: if is_free { action } else { 0 },
                built,
                cargo: ship.cargo,
                deposited: 0,
                traded_for: None,
                conceded: 0,
                depletion: 0,
                interest: (interest * ship.cargo as f32 + 0.5) as Halite,
                fleet_percent,
                next: None,
                seat: seat.id,
                cell: [board, at.y.into(), at.x.into()],
            });
        }
        seat.ships = view.ships().iter().map(|ship| ship.id).collect();
        self.observations.extend(decision.observations);
        self.estimates.extend(decision.estimates);
        decision.commands
    }

    fn charge_depletion(&mut self, episode: &Episode, harvests: &[Vec<Harvest>], growth: &[f32]) {
        let (left, players) = (episode.state().halite(), episode.state().players().len());
        let costs = harvest::depletion(harvests, growth, left, players);
        let all = harvests.iter().flatten().zip(costs.iter().flatten());
        let own = all.filter(|(harvest, _)| episode.learners().any(|id| id == harvest.owner));
        self.steps
            .iter_mut()
            .zip(own)
            .for_each(|(step, (_, cost))| step.depletion = cost.round() as Halite);
    }
}

/// [`ShipStep::conceded`] in the latest turn, on the cell where each ship began it.
fn concessions(game: &Game) -> Grid<Halite> {
    let (state, constants) = (game.state(), game.state().constants());
    let flows = || state.player_ids().flat_map(|id| game.last_turn().ships(id));
    let ships: Vec<_> = flows().map(|flows| (flows.ship.cell, flows.ship.owner)).collect();
    let (mut conceded, opponents) = (Grid::filled(state.torus(), 0), state.players().len() - 1);
    for miner in flows().filter(|flows| flows.bonus > 0) {
        let in_range = ships.iter().filter(|&&(cell, owner)| {
            (owner != miner.ship.owner)
                & (state.torus().distance(cell, miner.ship.cell) <= constants.inspiration_radius)
        });
        if in_range.clone().count() == constants.inspiration_ship_count as usize {
            in_range.for_each(|&(cell, _)| conceded[cell] += miner.bonus / opponents as Halite);
        }
    }
    conceded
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
