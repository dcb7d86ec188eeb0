//! Making a replay of a recorded game.

use std::time::Duration;

use saltern_game::{
    Cell, Event, Game, Halite, Outcome, Player, PlayerId, Ship, ShipId, Standing, State,
};

use super::{
    CellRecord, EventRecord, Frame, GameStatistics, Keyed, MoveRecord, PlayerRecord, Replay,
    ShipRecord, StatisticsRecord, file::FILE_VERSION, wire::Location,
};
use crate::{ENGINE_VERSION, Opening, Recording, constants};

impl Recording {
    /// The replay of the turns so far. If the game is not over, see [`Self::ended_here`].
    pub fn to_replay(&self, execution_time: Duration) -> Replay {
        let (opening, mut cursor) = (self.opening(), self.seek(1));
        let players = player_records(cursor.state(), &self.names);
        let mut frames = vec![first_frame(opening)];
        let mut entities = ships(cursor.state(), |id| id);
        while cursor.advance() {
            let (game, orders) = (cursor.game(), cursor.orders());
            let mut frame =
                Frame { cells: marked_cells(game), events: events(game, |id| id), ..banks(game) };
            frame.entities = std::mem::replace(&mut entities, ships(game.state(), |id| id));
            let playing =
                game.state().player_ids().filter(|&id| game.standing(id) != Standing::Terminated);
            // When no bot answers, the official engine repeats the cells of the turn before.
            if playing.clone().next().is_none()
                && orders.iter().all(Vec::is_empty)
                && let [_, .., previous] = &frames[..]
            {
                frame.cells.clone_from(&previous.cells);
            }
            if !game.last_turn().aborted {
                let moves =
                    |id: PlayerId| orders[id.index()].iter().copied().map(MoveRecord::Command);
                frame.moves = playing.map(|id| (id.0.into(), moves(id).collect())).collect();
            }
            frames.push(frame);
        }
        frames.push(Frame { entities, ..banks(cursor.game()) });
        Replay {
            engine_version: ENGINE_VERSION.to_owned(),
            constants: constants::to_table(opening.state.constants()),
            file_version: FILE_VERSION,
            full_frames: frames,
            game_statistics: GameStatistics {
                execution_time: execution_time.as_millis() as u64,
                ..game_statistics(opening, &cursor.game().outcome())
            },
            map_generator_seed: opening.seed,
            number_of_players: opening.map_players,
            players,
            production_map: opening.production.clone(),
        }
    }
}

fn player_records(state: &State, names: &[String]) -> Vec<PlayerRecord> {
    let seats = state.player_ids().zip(state.players()).zip(names);
    let record = |((player_id, player), name): ((_, &Player), &String)| PlayerRecord {
        energy: player.bank,
        entities: player.ships.iter().map(|ship| (ship.id.0, Location(ship.cell))).collect(),
        error: None,
        factory_location: player.shipyard,
        name: name.clone(),
        player_id,
    };
    seats.map(record).collect()
}

fn first_frame(opening: &Opening) -> Frame {
    let state = &opening.state;
    let mut frame = Frame {
        deposited: by_seat(state, |_| 0),
        energy: by_seat(state, |id| state.player(id).bank),
        ..Frame::default()
    };
    if opening.from_snapshot {
        frame.cells = cell_records(state, state.torus().cells());
        for (owner, player) in state.player_ids().zip(state.players()) {
            let built = |cell| EventRecord::Construct { cell, ship: ShipId(0), owner };
            frame.events.extend(player.dropoffs.iter().map(|dropoff| built(dropoff.cell)));
            frame.events.extend(
                player.ships.iter().map(|ship| event_record(&Event::Spawn(*ship), |id| id)),
            );
        }
    }
    frame
}

/// The cells that the latest turn marked.
pub(super) fn marked_cells(game: &Game) -> Vec<CellRecord> {
    let turn = game.last_turn();
    let mut marked: Vec<Cell> = turn.marked_cells().filter(|_| !turn.aborted).collect();
    marked.sort_unstable();
    marked.dedup();
    cell_records(game.state(), marked)
}

/// The events of the latest turn, with ships renamed by `name`.
pub(super) fn events(game: &Game, name: impl Fn(ShipId) -> ShipId + Copy) -> Vec<EventRecord> {
    game.last_turn().events.iter().map(|event| event_record(event, name)).collect()
}

pub(super) fn banks(game: &Game) -> Frame {
    let state = game.state();
    let energy = by_seat(state, |id| state.player(id).bank);
    Frame { deposited: by_seat(state, |id| game.deposited(id)), energy, ..Frame::default() }
}

pub(super) fn ships(state: &State, name: impl Fn(ShipId) -> ShipId) -> Keyed<Keyed<ShipRecord>> {
    let record = |&Ship { id, cell, cargo, inspired, .. }: &Ship| {
        (name(id).0, ShipRecord { energy: cargo, is_inspired: inspired, x: cell.x, y: cell.y })
    };
    by_seat(state, |id| state.player(id).ships.iter().map(record).collect())
}

fn by_seat<T>(state: &State, value: impl Fn(PlayerId) -> T) -> Keyed<T> {
    state.player_ids().map(|id| (id.0.into(), value(id))).collect()
}

fn cell_records(state: &State, cells: impl IntoIterator<Item = Cell>) -> Vec<CellRecord> {
    cells
        .into_iter()
        .map(|cell| CellRecord { production: state.halite()[cell], x: cell.x, y: cell.y })
        .collect()
}

fn event_record(event: &Event, name: impl Fn(ShipId) -> ShipId) -> EventRecord {
    match *event {
        Event::Spawn(Ship { id, owner, cell, cargo, .. }) => {
            EventRecord::Spawn { cell, ship: name(id), owner, cargo }
        }
        Event::Construct { ship, .. } => {
            EventRecord::Construct { cell: ship.cell, ship: name(ship.id), owner: ship.owner }
        }
        Event::Shipwreck(ref wreck) => EventRecord::Shipwreck {
            cell: wreck.cell,
            ships: wreck.ships.iter().map(|ship| name(ship.id)).collect(),
        },
        Event::Capture { old, new } => EventRecord::Capture {
            cell: old.cell,
            old_ship: name(old.id),
            old_owner: old.owner,
            new_ship: name(new.id),
            new_owner: new.owner,
        },
    }
}

pub(super) fn game_statistics(opening: &Opening, outcome: &Outcome) -> GameStatistics {
    GameStatistics {
        map_total_halite: opening.total_halite(),
        number_turns: outcome.number_turns,
        player_statistics: statistics_records(outcome),
        ..GameStatistics::default()
    }
}

fn statistics_records(outcome: &Outcome) -> Vec<StatisticsRecord> {
    let seats = PlayerId::all(outcome.players.len()).zip(&outcome.players);
    seats
        .map(|(player_id, player)| StatisticsRecord {
            all_collisions: player.all_collisions,
            average_entity_distance: player.average_entity_distance,
            carried_at_end: player.carried_at_end,
            dropoff_collisions: player.dropoff_collisions,
            final_production: player.final_production,
            halite_per_dropoff: sorted(&player.halite_per_dropoff),
            interaction_opportunities: player.interaction_opportunities,
            last_turn_alive: player.last_turn_alive,
            last_turn_ship_spawn: player.last_turn_ship_spawn,
            max_entity_distance: player.max_entity_distance,
            mining_efficiency: player.mining_efficiency(),
            number_dropoffs: player.number_dropoffs,
            player_id,
            random_id: player.random_id,
            rank: player.rank,
            self_collisions: player.self_collisions,
            ships_peak: player.ships_peak,
            ships_spawned: player.ships_spawned,
            total_bonus: player.total_bonus,
            total_dropped: player.total_dropped,
            total_mined: player.total_mined,
            total_production: player.total_production,
        })
        .collect()
}

pub(super) fn sorted(totals: &[(Cell, Halite)]) -> Vec<(Cell, Halite)> {
    let mut totals = totals.to_vec();
    totals.sort_unstable();
    totals
}
