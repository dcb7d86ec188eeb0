//! The figures that the official engine keeps about each player.

use crate::{
    Cell, Event, Grid, Halite, Player, PlayerId, State, Turn,
    inspiration::{CONTACT_RADIUS, InspirationCounts, enemies_in_radius},
};

/// One player's statistics, under the official names. A "sampled" figure is taken before the first
/// turn, after each turn and once more at the end, for as long as the player is in the game.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlayerStatistics {
    /// The place, from 1. Places are never shared.
    pub rank: u32,
    /// The score: the final bank, or 0 for a player that went out.
    pub final_production: Halite,
    /// The last tie-break.
    pub random_id: u32,
    /// The latest sample at which the player had a ship or could afford one.
    pub last_turn_alive: u32,
    /// The cargo afloat at that sample.
    pub carried_at_end: Halite,
    /// Everything credited to its structures, sampled.
    pub total_production: Halite,
    /// The same for each structure, the shipyard first.
    pub halite_per_dropoff: Vec<(Cell, Halite)>,
    /// Its dropoffs, sampled.
    pub number_dropoffs: u32,
    /// Its largest fleet.
    pub ships_peak: u32,
    /// The farthest that a ship was from the shipyard.
    pub max_entity_distance: u32,
    /// The mean of that distance, rounded down.
    pub average_entity_distance: u32,
    /// How often a ship was within 2 of an enemy ship or structure.
    pub interaction_opportunities: u64,
    /// Halite taken from cells.
    pub total_mined: Halite,
    /// Halite gained beyond that, by inspiration.
    pub total_bonus: Halite,
    /// Ships bought.
    pub ships_spawned: u32,
    /// The turn of the latest, or 0.
    pub last_turn_ship_spawn: u32,
    /// Ships wrecked.
    pub all_collisions: u32,
    /// Those wrecked on an own structure.
    pub dropoff_collisions: u32,
    /// Those wrecked together with another own ship.
    pub self_collisions: u32,
    /// The cargo of ships wrecked away from own structures.
    pub total_dropped: Halite,
}

impl PlayerStatistics {
    /// Halite credited for each unit mined.
    pub fn mining_efficiency(&self) -> f64 {
        if self.total_mined == 0 {
            0.0
        } else {
            self.total_production as f64 / self.total_mined as f64
        }
    }
}

/// For each cell, a bit for each player that has a structure within [`CONTACT_RADIUS`].
#[derive(Clone, Debug)]
pub(crate) struct ContactZones(Grid<u16>);

impl ContactZones {
    pub fn new(state: &State) -> Self {
        let mut zones = Self(Grid::filled(state.torus(), 0));
        for id in state.player_ids() {
            state.player(id).structures().for_each(|cell| zones.add(cell, id));
        }
        zones
    }

    pub fn add(&mut self, structure: Cell, owner: PlayerId) {
        let (torus, radius) = (self.0.torus(), CONTACT_RADIUS as i32);
        for dy in -radius..=radius {
            for dx in dy.abs() - radius..=radius - dy.abs() {
                self.0[torus.shift(structure, dx, dy)] |= 1 << owner.0;
            }
        }
    }

    /// How many ships of `player` are near an enemy structure, or on a cell that `meets_ship`.
    #[inline]
    fn contacts(&self, player: &Player, id: PlayerId, meets_ship: impl Fn(Cell) -> bool) -> u64 {
        let is_in_contact = |cell| meets_ship(cell) | (self.0[cell] & !(1 << id.0) != 0);
        player.ships.iter().map(|ship| u64::from(is_in_contact(ship.cell))).sum()
    }
}

/// A player's statistics while they are being kept.
#[derive(Clone, Debug)]
pub(crate) struct StatisticsRecorder {
    pub statistics: PlayerStatistics,
    pub deposited: Halite,
    /// The bank at each sample, indexed by turn.
    pub history: Vec<Halite>,
    /// Unlike the sampled copy, this goes on after the player is out.
    per_structure: Vec<(Cell, Halite)>,
    distance_sum: u64,
    distance_count: u64,
}

impl StatisticsRecorder {
    pub fn new(state: &State, id: PlayerId, random_id: u32) -> Self {
        let mut history = Vec::with_capacity(state.constants().max_turns as usize + 2);
        history.resize(state.turn() as usize - 1, 0);
        Self {
            statistics: PlayerStatistics { random_id, ..PlayerStatistics::default() },
            deposited: 0,
            history,
            per_structure: state.player(id).structures().map(|cell| (cell, 0)).collect(),
            distance_sum: 0,
            distance_count: 0,
        }
    }

    /// Adds turn `number`, which led to `state`, to the running totals of all players.
    pub fn count(recorders: &mut [Self], number: u32, turn: &Turn, state: &State) {
        for (recorder, flows) in recorders.iter_mut().zip(&turn.flows) {
            recorder.statistics.total_mined += flows.mined;
            recorder.statistics.total_bonus += flows.bonus;
        }
        for event in &turn.events {
            match event {
                Event::Spawn(ship) => {
                    let statistics = &mut recorders[ship.owner.index()].statistics;
                    statistics.ships_spawned += 1;
                    statistics.last_turn_ship_spawn = number;
                }
                Event::Construct { ship, .. } => {
                    recorders[ship.owner.index()].per_structure.push((ship.cell, 0))
                }
                Event::Shipwreck(wreck) => {
                    for ship in &wreck.ships {
                        let statistics = &mut recorders[ship.owner.index()].statistics;
                        let own_ships =
                            wreck.ships.iter().filter(|other| other.owner == ship.owner).count();
                        statistics.all_collisions += 1;
                        statistics.self_collisions += u32::from(own_ships > 1);
                        if state.structure_at(wreck.cell) == Some(ship.owner) {
                            statistics.dropoff_collisions += 1;
                        } else {
                            statistics.total_dropped += ship.cargo;
                        }
                    }
                }
                Event::Capture { .. } => {}
            }
        }
        for credit in &turn.credits {
            let recorder = &mut recorders[credit.owner.index()];
            recorder.deposited += credit.amount;
            if let Some((_, total)) =
                recorder.per_structure.iter_mut().find(|(cell, _)| *cell == credit.cell)
            {
                *total += credit.amount;
            }
        }
    }

    /// Takes sample `number` of a player that is in the game.
    pub fn sample(
        &mut self,
        number: u32,
        id: PlayerId,
        state: &State,
        ships: &InspirationCounts,
        zones: &ContactZones,
    ) {
        let (player, statistics) = (state.player(id), &mut self.statistics);
        self.history.push(player.bank);
        let (torus, enemies) = (state.torus(), ships.enemies_of(id));
        let (mut cargo, mut farthest, mut distances) = (0, 0, 0);
        for ship in &player.ships {
            let distance = torus.distance(ship.cell, player.shipyard);
            farthest = distance.max(farthest);
            distances += u64::from(distance);
            cargo += ship.cargo;
        }
        let contacts = match enemies {
            Some(enemies) => zones.contacts(player, id, |cell| enemies.in_contact(cell)),
            None => zones.contacts(player, id, |cell| {
                enemies_in_radius(state, cell, id, CONTACT_RADIUS as u32) > 0
            }),
        };
        statistics.max_entity_distance = statistics.max_entity_distance.max(farthest);
        statistics.interaction_opportunities += contacts;
        self.distance_sum += distances;
        self.distance_count += player.ships.len() as u64;
        if state.is_able(id) {
            (statistics.last_turn_alive, statistics.carried_at_end) = (number, cargo);
        }
        statistics.total_production = self.deposited;
        statistics.halite_per_dropoff.clone_from(&self.per_structure);
        statistics.number_dropoffs = player.dropoffs.len() as u32;
        statistics.ships_peak = statistics.ships_peak.max(player.ships.len() as u32);
        statistics.average_entity_distance =
            self.distance_sum.checked_div(self.distance_count).unwrap_or(0) as u32;
    }
}
