//! A recorded game, ready to be played again.

use std::collections::HashMap;

use saltern_formats::{
    Opening, protocol,
    replay::{Playback, Rejection, Replay},
};
use saltern_game::{Command, Game, PlayerId, Ship, ShipId, Standing, State};

use crate::order::OfficialOrder;

/// The opening and the commands of a replay, as far as it re-simulates.
#[derive(Clone, Debug)]
pub struct History {
    opening: Opening,
    names: Vec<String>,
    failed_starts: Vec<PlayerId>,
    /// By turn and seat, with this engine's ship ids. A seat has `None` from its termination on.
    turns: Vec<Vec<Option<Vec<Command>>>>,
    recorded_ids: HashMap<ShipId, ShipId>,
    last_turn: u32,
    rejection: Option<Rejection>,
}

/// A turn of a [`History`], as the bots met it. Ships have the replay's ids.
pub(crate) struct Scene {
    pub state: State,
    /// The engine's message.
    pub frame: Vec<u8>,
    /// The answer that was played, which is unknown if it ended the player's game.
    pub commands: Option<Vec<Command>>,
}

impl History {
    /// Re-simulates `replay`. It fails only if not even the first position can be set up.
    pub fn of(replay: &Replay) -> Result<Self, Rejection> {
        let mut playback = Playback::new(replay)?;
        let seats = playback.game().state().player_ids();
        let is_out = |game: &Game, id| game.standing(id) == Standing::Terminated;
        let mut history = Self {
            opening: replay.opening()?,
            names: replay.players.iter().map(|player| player.name.clone()).collect(),
            failed_starts: seats.clone().filter(|&id| is_out(playback.game(), id)).collect(),
            turns: Vec::new(),
            recorded_ids: HashMap::new(),
            last_turn: 0,
            rejection: None,
        };
        loop {
            let ships = playback.game().state().ships();
            history.recorded_ids.extend(ships.map(|ship| (ship.id, playback.recorded_id(ship.id))));
            history.last_turn += u32::from(!playback.game().is_over());
            let advanced = playback.advance();
            if advanced != Ok(true) {
                history.rejection = advanced.err();
                return Ok(history);
            }
            let orders = seats.clone().zip(playback.orders());
            let played =
                orders.map(|(id, orders)| (!is_out(playback.game(), id)).then(|| orders.clone()));
            history.turns.push(played.collect());
        }
    }

    /// The start of the game.
    pub fn opening(&self) -> &Opening {
        &self.opening
    }

    /// The last turn whose position is known, which is 0 for a game without turns.
    pub fn last_turn(&self) -> u32 {
        self.last_turn
    }

    /// Why it stops before the replay's end, if it does.
    pub fn rejection(&self) -> Option<&Rejection> {
        self.rejection.as_ref()
    }

    /// Every byte that the engine sent to `seat`, which must be one of the game's.
    pub fn input(&self, seat: PlayerId) -> Vec<u8> {
        let mut bytes = self.greeting(seat);
        self.scenes(seat).for_each(|scene| bytes.extend(scene.frame));
        bytes
    }

    pub(crate) fn name(&self, seat: PlayerId) -> &str {
        &self.names[seat.index()]
    }

    pub(crate) fn failed_starts(&self) -> &[PlayerId] {
        &self.failed_starts
    }

    /// Whether `seat` was terminated before `turn`. On turn 1 every seat gets a new chance.
    pub(crate) fn is_out_before(&self, seat: PlayerId, turn: u32) -> bool {
        self.turns[..turn as usize - 1].last().is_some_and(|orders| orders[seat.index()].is_none())
    }

    /// Terminates the players who fail in the coming turn of `game`, and gives the others' orders.
    pub(crate) fn prepare(&self, game: &mut Game) -> Vec<Vec<Command>> {
        let recorded = &self.turns[game.state().turn() as usize - 1];
        for (id, orders) in game.state().player_ids().zip(recorded) {
            if orders.is_none() && game.standing(id) != Standing::Terminated {
                game.terminate(id);
            }
        }
        recorded.iter().map(|orders| orders.clone().unwrap_or_default()).collect()
    }

    pub(crate) fn greeting(&self, seat: PlayerId) -> Vec<u8> {
        let mut bytes = Vec::new();
        protocol::write_greeting(&mut bytes, &self.opening.state, self.opening.seed, seat);
        bytes
    }

    /// The turns that `seat` was asked to play.
    pub(crate) fn scenes(&self, seat: PlayerId) -> impl Iterator<Item = Scene> {
        let mut game = Game::new(self.opening.state.clone(), self.opening.seed);
        let mut order = OfficialOrder::new(game.state());
        self.failed_starts.iter().for_each(|&id| game.withdraw(id));
        (0..self.last_turn).map_while(move |played| {
            if played > 0 {
                let orders = self.prepare(&mut game);
                game.step(&orders);
                order.follow(&game);
            }
            (game.standing(seat) != Standing::Terminated).then(|| self.scene(&game, &order, seat))
        })
    }

    fn scene(&self, game: &Game, order: &OfficialOrder, seat: PlayerId) -> Scene {
        let recorded = |id| self.recorded_ids.get(&id).copied().unwrap_or(id);
        let mut setup = game.state().to_setup();
        let ships = setup.players.iter_mut().flat_map(|player| &mut player.ships);
        ships.for_each(|ship| ship.id = recorded(ship.id));
        // Ids that no position can have are those of a damaged replay, and ours will do.
        let state = State::new(setup).unwrap_or_else(|_| game.state().clone());

        let mut frame = Vec::new();
        let renamed = |ship: &Ship| state.ship_at(ship.cell);
        let ships = |owner| order.ships(game.state(), owner).filter_map(renamed);
        protocol::write_frame(&mut frame, &state, ships, order.marked_cells());

        let rename = |&command: &Command| match command {
            Command::Spawn => Command::Spawn,
            Command::Construct(ship) => Command::Construct(recorded(ship)),
            Command::Move(ship, direction) => Command::Move(recorded(ship), direction),
        };
        let orders =
            self.turns.get(state.turn() as usize - 1).and_then(|it| it[seat.index()].as_ref());
        Scene { commands: orders.map(|orders| orders.iter().map(rename).collect()), frame, state }
    }
}
