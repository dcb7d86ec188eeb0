//! Following a replay turn by turn.

use saltern_game::{
    Command, Constants, Dropoff, Halite, Player, PlayerId, Setup, Ship, ShipId, State, Turn,
};

use super::{GameEvent, event::EventReader};
use crate::replay::{EventRecord, Frame, MoveRecord, Replay};

/// A replay's frames hold a position that the rules do not allow.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the position on turn {turn} is impossible: {cause}")]
pub struct PositionError {
    turn: u32,
    cause: String,
}

/// A place in a replay, which moves forward a turn at a time.
///
/// It plays each turn's commands, which gives the flows of the ships. Where the result is not the
/// recorded one, as under other rules or with other ids, it goes on from the recorded position.
#[derive(Clone, Debug)]
pub struct Playback<'a> {
    recorded: RecordedPosition<'a>,
    state: State,
    last_turn: Turn,
    orders: Vec<Vec<Command>>,
    events: Vec<GameEvent>,
}

/// The position that the frames give. It has no ships, since the coming frame lists them whole.
#[derive(Clone, Debug)]
struct RecordedPosition<'a> {
    frames: &'a [Frame],
    setup: Setup,
    halite_left: Halite,
}

/// A copy of the position before each turn of `replay`, and then of the one at its end.
pub fn positions(replay: &Replay) -> impl Iterator<Item = Result<State, PositionError>> {
    let mut playback = Some(Playback::new(replay));
    std::iter::from_fn(move || {
        Some(playback.take()?.map(|mut current| {
            let state = current.state().clone();
            playback = current.advance().map(|has_more| has_more.then_some(current)).transpose();
            state
        }))
    })
}

impl<'a> Playback<'a> {
    /// The start of `replay`.
    pub fn new(replay: &'a Replay) -> Result<Self, PositionError> {
        Self::before(replay, 1)
    }

    /// The position before `turn`, or the nearer end of `replay`. The earlier turns are not played.
    pub fn before(replay: &'a Replay, turn: u32) -> Result<Self, PositionError> {
        let mut recorded = RecordedPosition::first(replay);
        (1..turn.min(replay.turns() + 1)).for_each(|_| recorded.advance());
        let state = recorded.to_state()?;
        let (last_turn, orders) = (Turn::new(&state), vec![Vec::new(); replay.players.len()]);
        Ok(Self { recorded, state, last_turn, orders, events: Vec::new() })
    }

    /// The position before the coming turn.
    #[inline]
    pub fn state(&self) -> &State {
        &self.state
    }

    /// What the rules give for the latest turn, with the flows of each ship. The ships of a player who
    /// gave no answer have none.
    #[inline]
    pub fn last_turn(&self) -> &Turn {
        &self.last_turn
    }

    /// The frame of the latest turn.
    pub fn frame(&self) -> &'a Frame {
        &self.recorded.frames[self.state.turn() as usize - 1]
    }

    /// The events of the latest turn.
    pub fn events(&self) -> &[GameEvent] {
        &self.events
    }

    /// Plays the next turn, or returns false if there is none. After an error it must not be used.
    pub fn advance(&mut self) -> Result<bool, PositionError> {
        let turn = self.state.turn();
        let [frame, _, ..] = &self.recorded.frames[turn as usize..] else { return Ok(false) };
        for (seat, orders) in self.state.player_ids().zip(&mut self.orders) {
            orders.clear();
            match frame.moves.get(seat.0) {
                Some(moves) => orders.extend(moves.iter().copied().filter_map(MoveRecord::command)),
                None => self.state.remove_assets(seat),
            }
        }
        self.state.step(&self.orders, &mut self.last_turn);
        self.recorded.advance();
        if !self.recorded.is(&self.state) {
            self.state = self.recorded.to_state()?;
        }
        let reader = EventReader { turn, frame, flows: &self.last_turn, after: &self.state };
        self.events.clear();
        self.events.extend(frame.events.iter().map(|record| reader.read(record)));
        Ok(true)
    }
}

impl<'a> RecordedPosition<'a> {
    fn first(replay: &'a Replay) -> Self {
        let mut halite = replay.production_map.clone();
        replay.players.iter().for_each(|record| halite[record.factory_location] = 0);
        let halite_left = halite.values().iter().fold(0, |sum, &cell| cell.wrapping_add(sum));
        let players = replay.players.iter().map(|record| Player::new(record.factory_location, 0));
        let setup =
            Setup { constants: constants(replay), halite, players: players.collect(), turn: 0 };
        let mut first = Self { frames: &replay.full_frames, setup, halite_left };
        first.advance();
        // The first frame still has the bank of a bot that failed to start.
        let seats = first.setup.players.iter_mut().zip(&replay.players);
        seats.for_each(|(player, record)| player.bank = record.energy);
        first
    }

    /// Applies the coming frame, which has the cells, the banks and the dropoffs after its turn.
    fn advance(&mut self) {
        let Setup { halite, players, turn, .. } = &mut self.setup;
        let frame = &self.frames[*turn as usize];
        *turn += 1;
        for record in &frame.cells {
            let before = std::mem::replace(&mut halite[record.cell()], record.production);
            self.halite_left =
                self.halite_left.wrapping_sub(before).wrapping_add(record.production);
        }
        frame.energy.iter().for_each(|(seat, &bank)| players[seat as usize].bank = bank);
        for event in &frame.events {
            if let EventRecord::Construct { cell, owner, .. } = *event {
                let id = players.iter().map(|player| player.dropoffs.len() as u32).sum();
                players[owner.index()].dropoffs.push(Dropoff { id, cell });
            }
        }
    }

    fn fleet(&self, owner: PlayerId) -> impl Iterator<Item = Ship> + use<'a> {
        let fleet = self.frames[self.setup.turn as usize].entities.get(owner.0).into_iter();
        let records = fleet.flat_map(|fleet| fleet.iter());
        records.map(move |(id, record)| Ship::new(ShipId(id), owner, record.cell(), record.energy))
    }

    fn to_state(&self) -> Result<State, PositionError> {
        let mut setup = self.setup.clone();
        for (owner, player) in PlayerId::all(setup.players.len()).zip(&mut setup.players) {
            player.ships.extend(self.fleet(owner));
        }
        let turn = setup.turn;
        State::new(setup).map_err(|cause| PositionError { turn, cause: cause.to_string() })
    }

    /// Whether `state` is this position, given that the two were the same a turn ago.
    fn is(&self, state: &State) -> bool {
        let is_same_player = |(id, recorded): (PlayerId, &Player)| {
            let player = state.player(id);
            let ships = player.ships.iter().map(|&ship| Ship { inspired: false, ..ship });
            player.bank == recorded.bank
                && player.structures().eq(recorded.structures())
                && self.fleet(id).eq(ships)
        };
        let mut cells = self.frames[self.setup.turn as usize - 1].cells.iter();
        state.halite_left() == self.halite_left
            && cells.all(|record| state.halite()[record.cell()] == record.production)
            && state.player_ids().zip(&self.setup.players).all(is_same_player)
    }
}

/// The constants of `replay`, or the usual ones if no game can be played with those.
pub(super) fn constants(replay: &Replay) -> Constants {
    let constants = replay.constants().ok().filter(|constants| constants.check().is_ok());
    let constants = constants.unwrap_or_default();
    // The engines that had no inspiration had no constant for it.
    let inspiration_enabled =
        constants.inspiration_enabled && replay.constants.contains_key("INSPIRATION_ENABLED");
    Constants { inspiration_enabled, ..constants }
}
