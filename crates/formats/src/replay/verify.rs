//! Playing a replay's commands again, and checking that the same game results.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use saltern_game::{
    Command, Dropoff, Event, Game, Generator, Grid, Halite, Player, PlayerId, Setup, Ship, ShipId,
    State,
};

use super::{EventRecord, Frame, GameStatistics, MoveRecord, Replay, ShipRecord, compare, record};
use crate::{Opening, Recording, constants};

/// Why a replay does not re-simulate.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    /// It was played under other rules, or lacks commands.
    #[error("{0}")]
    Unsupported(String),
    /// Its constants or its first position are impossible.
    #[error("its opening cannot be played: {0}")]
    Unplayable(String),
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

    /// Re-simulates the whole game, and checks its statistics too.
    pub fn verify(&self) -> Result<(), Rejection> {
        let recording = Recording::following(self, |_| {})?;
        // Earlier engines, and other people's, keep other statistics.
        if supported_version(self)? < Some([1, 2, 0]) || self.game_statistics.is_foreign {
            return Ok(());
        }
        let simulated = GameStatistics {
            execution_time: self.game_statistics.execution_time,
            ..record::game_statistics(recording.opening(), &recording.game().outcome())
        };
        compare::statistics(&self.game_statistics, &simulated)
            .map_err(|found| found.on(self.full_frames.len() - 1))
    }
}

impl Recording {
    /// The game in `replay`, every turn of which must be what the rules give.
    pub fn from_replay(replay: &Replay) -> Result<Self, Rejection> {
        let mut recording = Self::following(replay, |_| {})?;
        recording.shrink();
        Ok(recording)
    }

    /// As [`Self::from_replay`], showing `watch` the game at its start and after each turn.
    pub fn following(replay: &Replay, mut watch: impl FnMut(&Game)) -> Result<Self, Rejection> {
        let mut verifier = Verifier::new(replay)?;
        loop {
            watch(verifier.recording.game());
            if !verifier.advance()? {
                return Ok(verifier.recording);
            }
        }
    }

    /// As [`Self::from_replay`], but it reads and checks at most `turns` turns.
    pub fn from_first_turns(replay: &Replay, turns: u32) -> Result<Self, Rejection> {
        let mut verifier = Verifier::new(replay)?;
        while verifier.recording.turns() < turns && verifier.advance()? {}
        Ok(verifier.recording)
    }

    /// The game in `replay` as far as the rules give it, and why it stops early if it does. It
    /// fails only if not even the first position can be set up.
    pub fn from_replay_prefix(replay: &Replay) -> Result<(Self, Option<Rejection>), Rejection> {
        let mut verifier = Verifier::new(replay)?;
        loop {
            let sound_turns = verifier.recording.turns();
            match verifier.advance() {
                Ok(true) => {}
                Ok(false) => return Ok((verifier.recording, None)),
                Err(rejection) => {
                    let mut recording = verifier.recording.fork(sound_turns + 1);
                    recording.recorded_ids = verifier.recording.recorded_ids;
                    return Ok((recording, Some(rejection)));
                }
            }
        }
    }
}

/// Plays a replay's commands into a recording, and compares each turn with its frame.
struct Verifier<'a> {
    replay: &'a Replay,
    version: Version,
    recording: Recording,
    /// Ship ids from this engine's to the replay's, and back.
    recorded_ids: HashMap<ShipId, ShipId, RandomState>,
    own_ids: HashMap<ShipId, ShipId, RandomState>,
    orders: Vec<Vec<Command>>,
    /// For each cell, the latest turn that marked it and whose frame has not yet been found to list it.
    marks: Grid<u32>,
    /// For the replay of another engine, the halite as its frames have it so far.
    foreign_halite: Option<Grid<Halite>>,
}

/// The first three numbers of an official engine's version. Other engines have none.
type Version = Option<[u32; 3]>;

impl<'a> Verifier<'a> {
    fn new(replay: &'a Replay) -> Result<Self, Rejection> {
        let version = supported_version(replay)?;
        let mut recording = Recording::new(replay.opening()?);
        recording.names = replay.players.iter().map(|player| player.name.clone()).collect();
        let ids: HashMap<_, _, _> =
            recording.state().ships().map(|ship| (ship.id, ship.id)).collect();
        compare::banks(&replay.full_frames[0], &record::banks(recording.game()))
            .map_err(|found| found.on(0))?;
        for record in &replay.players {
            // A bot that failed to start has lost its bank and its ships, and never moves.
            let player = recording.state().player(record.player_id);
            let silent = replay.full_frames[1].moves.get(record.player_id.0).is_none();
            let lost_ships = record.entities.len() < player.ships.len();
            if silent && record.energy == 0 && (player.bank > 0 || lost_ships) {
                recording.withdraw(record.player_id);
            }
        }
        let halite = recording.state().halite();
        Ok(Self {
            replay,
            version,
            recorded_ids: ids.clone(),
            own_ids: ids,
            orders: vec![Vec::new(); replay.players.len()],
            marks: halite.map(|_| 0),
            foreign_halite: version.is_none().then(|| halite.clone()),
            recording,
        })
    }

    fn recorded_id(&self, ship: ShipId) -> ShipId {
        self.recorded_ids.get(&ship).copied().unwrap_or(UNRECORDED)
    }

    /// Plays the next turn. After the last it checks the ending, and returns false.
    fn advance(&mut self) -> Result<bool, Rejection> {
        let game = self.recording.game();
        let turn = game.state().turn() as usize;
        let frame = &self.replay.full_frames[turn];
        let last = turn + 1 == self.replay.full_frames.len();
        if !self.has_ships_of(frame) {
            let ships = record::ships(game.state(), |id| self.recorded_id(id));
            compare::ships(&frame.entities, &ships).map_err(|found| found.on(turn))?;
        }
        let ending = |over| if over { "the end of the game" } else { "another turn" };
        compare::value("full_frames", ending(last), ending(game.is_over()))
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
        self.recording.state().constants().strict_errors
            && frame.moves.iter().len() == 0
            && survivors
    }

    /// A quick test, which may fail for a frame that has the right ships.
    fn has_ships_of(&self, frame: &Frame) -> bool {
        let players = self.recording.state().players();
        let record = |&Ship { id, cell, cargo, inspired, .. }: &Ship| {
            let record = ShipRecord { energy: cargo, is_inspired: inspired, x: cell.x, y: cell.y };
            (self.recorded_id(id).0, record)
        };
        frame.entities.iter().map(|(seat, _)| seat).eq(0..players.len() as i64)
            && frame.entities.iter().zip(players).all(|((_, fleet), player)| {
                fleet.0.iter().copied().eq(player.ships.iter().map(record))
            })
    }

    fn play(&mut self, frame: &Frame) -> Result<(), compare::Difference> {
        let field = |id: PlayerId| format!("moves of player {id}");
        let mut orders = std::mem::take(&mut self.orders);
        for (id, commands) in self.recording.state().player_ids().zip(&mut orders) {
            commands.clear();
            match frame.moves.get(id.0) {
                Some(_) if self.recording.termination(id).is_some() => {
                    compare::value(&field(id), "commands", "none after its termination")?;
                }
                Some(moves) => {
                    commands.extend(moves.iter().map(|&record| self.own_command(record)))
                }
                None => self.recording.terminate(id),
            }
        }
        self.recording.step(&orders);
        self.orders = orders;
        if let Some((id, violation)) = self.recording.game().last_turn().violations.first() {
            let simulated = format!("a termination ({violation})");
            compare::value(&field(*id), "commands that were played", &simulated)?;
        }
        self.learn_ids(frame);
        let mut simulated = record::events(self.recording.game(), |id| self.recorded_id(id));
        let mut recorded = frame.events.clone();
        if self.version.is_some_and(|version| version < [1, 1, 6]) {
            drop_wrecked_spawns(&mut simulated, &mut recorded);
        }
        compare::events(recorded, simulated)?;
        // When no bot answers, the official engine repeats the cells of the turn before.
        if frame.moves.iter().len() > 0 {
            self.check_cells(frame)?;
        }
        compare::banks(frame, &record::banks(self.recording.game()))
    }

    fn check_cells(&mut self, frame: &Frame) -> Result<(), compare::Difference> {
        if self.foreign_halite.is_none() && self.has_cells_of(frame) {
            return Ok(());
        }
        let (mut recorded, mut simulated) =
            (frame.cells.clone(), record::marked_cells(self.recording.game()));
        if let Some(halite) = &mut self.foreign_halite {
            // Other people's engines do not agree on which unchanged cells to list.
            for cells in [&mut recorded, &mut simulated] {
                cells.retain(|record| record.production != halite[record.cell()]);
            }
            simulated.iter().for_each(|record| halite[record.cell()] = record.production);
        }
        compare::cells(recorded, &simulated)
    }

    /// A quick test that `frame` lists each marked cell once, with its halite, and no other.
    fn has_cells_of(&mut self, frame: &Frame) -> bool {
        let (game, marks, mut marked) = (self.recording.game(), &mut self.marks, 0);
        let (turn, halite) = (game.state().turn(), game.state().halite());
        game.last_turn().marked_cells().for_each(|cell| {
            marked += usize::from(std::mem::replace(&mut marks[cell], turn) != turn);
        });
        !game.last_turn().aborted
            && frame.cells.len() == marked
            && frame.cells.iter().all(|record| {
                std::mem::take(&mut marks[record.cell()]) == turn
                    && halite[record.cell()] == record.production
            })
    }

    fn own_command(&self, record: MoveRecord) -> Command {
        let own = |ship| self.own_ids.get(&ship).copied().unwrap_or(UNRECORDED);
        match record {
            MoveRecord::Command(command) => command.with_ship(own),
            // These rules have no such command, so this must be refused.
            MoveRecord::Deposit(_) => Command::Construct(UNRECORDED),
        }
    }

    /// Pairs each new ship with the one that the replay creates on the same cell.
    fn learn_ids(&mut self, frame: &Frame) {
        for event in self.recording.game().last_turn().events.clone() {
            let recorded = frame.events.iter().find_map(|record| match (&event, record) {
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
                self.recording.recorded_ids.extend((own != recorded).then_some((own, recorded)));
            }
        }
    }

    fn check_ending(&self, frame: &Frame) -> Result<(), compare::Difference> {
        compare::banks(frame, &record::banks(self.recording.game()))?;
        let outcome = self.recording.game().outcome();
        let simulated = record::game_statistics(self.recording.opening(), &outcome);
        compare::scores(&self.replay.game_statistics, &simulated)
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
    let impossible = |cause: &dyn std::fmt::Display| Rejection::Unplayable(cause.to_string());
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
            let same = |record: &&mut EventRecord| matches!(record, EventRecord::Shipwreck { ships: sunk, .. } if *sunk == ships);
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
