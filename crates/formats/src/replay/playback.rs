//! Playing a replay's commands again, and checking that the same game results.

use std::collections::HashMap;

use saltern_game::{
    Command, Dropoff, Event, Game, Generator, Player, PlayerId, Setup, Ship, ShipId, Standing,
    State,
};

use super::{EventRecord, Frame, GameStatistics, MoveRecord, Replay, compare, record};
use crate::{Opening, constants};

/// Why a replay does not re-simulate.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// It was played under other rules, or lacks commands.
    #[error("{0}")]
    Unsupported(String),
    /// It records something that the rules do not give.
    #[error("turn {turn}, {field}: the replay has {recorded}, and the rules give {simulated}")]
    Mismatch {
        /// The first frame that differs.
        turn: usize,
        /// The first field that differs.
        field: String,
        /// Its value in the replay.
        recorded: String,
        /// Its value when the commands are played again.
        simulated: String,
    },
}

impl Replay {
    /// The start of the game. A replay does not name its generator, so this says fractal.
    pub fn opening(&self) -> Result<Opening, Rejection> {
        supported_version(self)?;
        Ok(Opening {
            state: first_state(self)?,
            seed: self.map_generator_seed,
            generator: Generator::Fractal,
            map_players: self.number_of_players,
            production: self.production_map.clone(),
            from_snapshot: !self.full_frames[0].cells.is_empty(),
        })
    }

    /// Re-simulates the whole game.
    pub fn verify(&self) -> Result<(), Rejection> {
        let mut playback = Playback::new(self)?;
        while playback.advance()? {}
        Ok(())
    }
}

/// A replay being re-simulated and checked, turn by turn.
///
/// Other builds of the official engine number ships differently, so ids in [`Self::game`] are this
/// engine's; [`Self::recorded_id`] translates.
#[derive(Clone, Debug)]
pub struct Playback<'a> {
    replay: &'a Replay,
    version: Version,
    game: Game,
    orders: Vec<Vec<Command>>,
    recorded_ids: HashMap<ShipId, ShipId>,
    own_ids: HashMap<ShipId, ShipId>,
}

/// The first three numbers of an official engine's version. Other engines have none.
type Version = Option<[u32; 3]>;

impl<'a> Playback<'a> {
    /// The start of the game.
    pub fn new(replay: &'a Replay) -> Result<Self, Rejection> {
        let version = supported_version(replay)?;
        let state = first_state(replay)?;
        let ids: HashMap<_, _> = state.ships().map(|ship| (ship.id, ship.id)).collect();
        let orders = vec![Vec::new(); replay.players.len()];
        let mut game = Game::new(state, replay.map_generator_seed);
        compare::banks(&replay.full_frames[0], &record::banks(&game))
            .map_err(|found| found.on(0))?;
        for player in &replay.players {
            // A bot that failed to start has lost its bank and its ships, and never moves.
            let silent = replay.full_frames[1].moves.get(player.player_id.0).is_none();
            let bank = game.state().player(player.player_id).bank;
            let lost_ships =
                player.entities.len() < game.state().player(player.player_id).ships.len();
            if silent && player.energy == 0 && (bank > 0 || lost_ships) {
                game.withdraw(player.player_id);
            }
        }
        Ok(Self { replay, version, game, orders, recorded_ids: ids.clone(), own_ids: ids })
    }

    /// The game so far.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Each seat's commands in the latest turn.
    pub fn orders(&self) -> &[Vec<Command>] {
        &self.orders
    }

    /// The replay's number for a ship of [`Self::game`].
    pub fn recorded_id(&self, ship: ShipId) -> ShipId {
        self.recorded_ids.get(&ship).copied().unwrap_or(UNRECORDED)
    }

    /// Plays the next turn. After the last it checks the ending, and returns false.
    pub fn advance(&mut self) -> Result<bool, Rejection> {
        let turn = self.game.state().turn() as usize;
        let frame = &self.replay.full_frames[turn];
        let last = turn + 1 == self.replay.full_frames.len();
        let ships = record::ships(self.game.state(), |id| self.recorded_id(id));
        compare::ships(&frame.entities, &ships).map_err(|found| found.on(turn))?;
        let ending = |over| if over { "the end of the game" } else { "another turn" };
        compare::value("full_frames", ending(last), ending(self.game.is_over()))
            .map_err(|found| found.on(turn))?;
        if last {
            return self.check_ending(frame).map(|()| false).map_err(|found| found.on(turn));
        }
        if self.was_aborted(turn) {
            let reason =
                format!("strict errors aborted it on turn {turn}, whose commands are not recorded");
            return Err(Rejection::Unsupported(reason));
        }
        self.play(frame).map(|()| true).map_err(|found| found.on(turn))
    }

    /// A frame without moves is an abort, unless every player was terminated and left with nothing.
    fn was_aborted(&self, turn: usize) -> bool {
        let [frame, end] = &self.replay.full_frames[turn..] else { return false };
        let survivors = end.entities.iter().any(|(_, fleet)| fleet.iter().len() > 0)
            || !frame.events.is_empty();
        self.game.state().constants().strict_errors && frame.moves.iter().len() == 0 && survivors
    }

    fn play(&mut self, frame: &Frame) -> Result<(), compare::Difference> {
        for id in self.game.state().player_ids() {
            let moves = frame.moves.get(id.0);
            let field = format!("moves of player {id}");
            if self.game.standing(id) == Standing::Terminated && moves.is_some() {
                compare::value(&field, "commands", "none after its termination")?;
            }
            self.orders[id.index()] =
                moves.into_iter().flatten().map(|&record| self.own_command(record)).collect();
            if let Some(violation) =
                self.game.state().violations(id, &self.orders[id.index()]).first()
            {
                compare::value(
                    &field,
                    "commands that were played",
                    &format!("a termination ({violation})"),
                )?;
            }
        }
        for id in self.game.state().player_ids().filter(|id| frame.moves.get(id.0).is_none()) {
            if self.game.standing(id) != Standing::Terminated {
                self.game.terminate(id);
            }
        }
        let halite_before = self.version.is_none().then(|| self.game.state().halite().clone());
        self.game.step(&self.orders);
        self.learn_ids(frame);
        let mut simulated = record::turn_frame(&self.game, |id| self.recorded_id(id));
        let mut recorded_events = frame.events.clone();
        if self.version.is_some_and(|version| version < [1, 1, 6]) {
            drop_wrecked_spawns(&mut simulated.events, &mut recorded_events);
        }
        compare::events(recorded_events, simulated.events.clone())?;
        let mut recorded_cells = frame.cells.clone();
        if let Some(before) = halite_before {
            // Other people's engines do not agree on which unchanged cells to list.
            for cells in [&mut recorded_cells, &mut simulated.cells] {
                cells.retain(|record| record.production != before[record.cell()]);
            }
        }
        // When no bot answers, the official engine repeats the cells of the turn before.
        if frame.moves.iter().len() > 0 {
            compare::cells(recorded_cells, &simulated.cells)?;
        }
        compare::banks(frame, &simulated)
    }

    fn own_command(&self, record: MoveRecord) -> Command {
        let own = |ship| self.own_ids.get(&ship).copied().unwrap_or(UNRECORDED);
        match record {
            MoveRecord::Command(Command::Spawn) => Command::Spawn,
            MoveRecord::Command(Command::Construct(ship)) => Command::Construct(own(ship)),
            MoveRecord::Command(Command::Move(ship, direction)) => {
                Command::Move(own(ship), direction)
            }
            // These rules have no such command, so this must be refused.
            MoveRecord::Deposit(_) => Command::Construct(UNRECORDED),
        }
    }

    /// Pairs each new ship with the one that the replay creates on the same cell.
    fn learn_ids(&mut self, frame: &Frame) {
        for event in &self.game.last_turn().events {
            let recorded = frame.events.iter().find_map(|record| match (event, record) {
                (Event::Spawn(new), &EventRecord::Spawn { cell, ship, .. })
                | (
                    Event::Capture { new, .. },
                    &EventRecord::Capture { cell, new_ship: ship, .. },
                ) => (cell == new.cell).then_some((new.id, ship)),
                _ => None,
            });
            if let Some((own, recorded)) =
                recorded.filter(|(_, recorded)| !self.own_ids.contains_key(recorded))
            {
                self.recorded_ids.insert(own, recorded);
                self.own_ids.insert(recorded, own);
            }
        }
    }

    fn check_ending(&self, frame: &Frame) -> Result<(), compare::Difference> {
        compare::banks(frame, &record::banks(&self.game))?;
        let (recorded, outcome) = (&self.replay.game_statistics, self.game.outcome());
        let simulated = GameStatistics {
            execution_time: recorded.execution_time,
            map_total_halite: self
                .replay
                .production_map
                .values()
                .iter()
                .fold(0, |sum, cell| cell.saturating_add(sum)),
            number_turns: outcome.number_turns,
            player_statistics: record::statistics_records(&outcome),
        };
        // Earlier engines, and other people's, keep other statistics.
        if self.version >= Some([1, 2, 0]) {
            compare::statistics(recorded, &simulated)
        } else {
            compare::scores(recorded, &simulated)
        }
    }
}

/// Stands for a ship that only one side of the comparison knows.
const UNRECORDED: ShipId = ShipId(-1);

fn supported_version(replay: &Replay) -> Result<Version, Rejection> {
    let name = replay.engine_version.escape_debug();
    let mut numbers = replay.engine_version.split('.').map_while(|part| part.parse().ok());
    let version = numbers
        .next()
        .map(|major| [major, numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)]);
    let reason = if replay.engine_version.is_empty() {
        "a prototype of the engine played it, under other rules".to_owned()
    } else if !constants::missing_from(&replay.constants).is_empty() {
        format!(
            "engine {name} had other rules: fewer constants, no inspiration and a command to deposit"
        )
    } else if matches!(version, Some([0, ..])) {
        format!(
            "engine {name} had other rules: a cell lost its whole share even to a ship without room"
        )
    } else {
        return Ok(version);
    };
    Err(Rejection::Unsupported(reason))
}

fn first_state(replay: &Replay) -> Result<State, Rejection> {
    let impossible = |cause: &dyn std::fmt::Display| {
        Rejection::Unsupported(format!("it cannot be played: {cause}"))
    };
    let constants = replay.constants().map_err(|cause| impossible(&cause))?;
    let frame = &replay.full_frames[0];
    let mut halite = replay.production_map.clone();
    let mut players = Vec::new();
    for (id, record) in PlayerId::all(replay.players.len()).zip(&replay.players) {
        halite[record.factory_location] = 0;
        // Only a snapshot, which lists every cell, may start with another bank.
        let bank = frame.energy.get(id.0).filter(|_| !frame.cells.is_empty());
        players.push(Player::new(
            record.factory_location,
            bank.copied().unwrap_or(constants.initial_energy),
        ));
    }
    for record in &frame.cells {
        halite[record.cell()] = record.production;
    }
    let mut dropoff_ids = 0..;
    for event in &frame.events {
        match *event {
            EventRecord::Spawn { cell, ship, owner, cargo } => {
                players[owner.index()].ships.push(Ship::new(ship, owner, cell, cargo));
            }
            EventRecord::Construct { cell, owner, .. } => {
                players[owner.index()]
                    .dropoffs
                    .extend(dropoff_ids.next().map(|id| Dropoff { id, cell }));
            }
            _ => {}
        }
    }
    State::new(Setup { constants, halite, players, turn: 1 }).map_err(|cause| impossible(&cause))
}

/// Before 1.1.6 a spawn onto a ship made no ship: the wreck has the old one alone, and in 1.0 it
/// has the wrong cell.
fn drop_wrecked_spawns(simulated: &mut Vec<EventRecord>, recorded: &mut [EventRecord]) {
    for event in simulated.iter_mut() {
        let EventRecord::Shipwreck { ships, .. } = event else { continue };
        if ships.contains(&UNRECORDED) {
            ships.retain(|&ship| ship != UNRECORDED);
            let ships = ships.clone();
            let same = |record: &&mut EventRecord| matches!(record, EventRecord::Shipwreck { ships: it, .. } if *it == ships);
            recorded.iter_mut().filter(same).for_each(|record| record.clone_from(event));
        }
    }
    let wrecked: Vec<_> = simulated
        .iter()
        .filter(|event| matches!(event, EventRecord::Shipwreck { .. }))
        .map(EventRecord::cell)
        .collect();
    simulated.retain(|event| !matches!(event, EventRecord::Spawn { ship: UNRECORDED, cell, .. } if wrecked.contains(cell)));
}
