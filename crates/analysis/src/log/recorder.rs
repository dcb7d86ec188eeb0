//! Making a [`GameLog`] while a replay is played back.

use saltern_formats::timeline::{EventKind, GameEvent, Playback};
use saltern_game::{Fate, Grid, Halite, Ship, ShipFlows, ShipId, State};
use saltern_tactics::Nearest;

use super::{
    Collision, Construction, GameLog, PlayerLog, ShipLog, ShipTurn,
    surroundings::{SIGHT, STAY, Surroundings},
};

pub(super) struct LogRecorder {
    log: GameLog,
    homes: Vec<Nearest>,
    surroundings: Surroundings,
    /// The share of a cell that a stay gains, less the fuel for leaving it.
    stay_share: f32,
    /// By seat, what is known of each ship's turn before it is played.
    begun: Vec<Vec<ShipTurn>>,
    /// For a cell, the collision that last spilled on it, and how much of that still lies there.
    spills: Grid<(usize, Halite)>,
}

impl LogRecorder {
    pub fn new(start: &State) -> Self {
        let (players, constants) =
            (start.player_ids().map(|_| PlayerLog::default()), start.constants());
        let left = libm::powf(1.0 - 1.0 / constants.extract_ratio as f32, STAY as f32);
        Self {
            log: GameLog {
                start: start.clone(),
                turns: 0,
                players: players.collect(),
                collisions: Vec::new(),
            },
            homes: start.player_ids().map(|id| Nearest::homes(start, id)).collect(),
            surroundings: Surroundings::new(start),
            stay_share: 1.0 - left - left / constants.move_cost_ratio as f32,
            begun: vec![Vec::new(); start.players().len()],
            spills: Grid::filled(start.torus(), (0, 0)),
        }
    }

    /// Notes the position before a turn, or the one at the end.
    pub fn add_position(&mut self, state: &State) {
        // Where nothing is near, a ship can still go to an average cell farther away.
        let far_rate =
            state.halite_left() as f32 / state.torus().area() as f32 / (SIGHT + STAY) as f32;
        for (seat, player) in state.players().iter().enumerate() {
            self.log.players[seat].banks.push(player.bank);
            self.homes[seat].update(player.structures().map(|cell| (cell, 0)));
            let homes = &self.homes[seat];
            let begin = |ship: &Ship| {
                let (around, home_distance) =
                    (self.surroundings.around(ship.cell), homes.distance(ship.cell));
                let on_home = state.ship_at(homes.site(ship.cell));
                ShipTurn {
                    turn: state.turn(),
                    cell: ship.cell,
                    cargo: ship.cargo,
                    halite: state.halite()[ship.cell],
                    home_distance,
                    inspired: ship.inspired,
                    can_move: state.can_move(ship),
                    homeward: state
                        .torus()
                        .neighbours(ship.cell)
                        .map(|cell| homes.distance(cell) < home_distance),
                    occupied: around.occupied(),
                    enemy_near: around.has_enemy_near(ship.owner),
                    home_blocked: on_home.is_some_and(|other| other.owner != ship.owner),
                    alternative: self.stay_share * around.best_rate().max(far_rate),
                    ..ShipTurn::default()
                }
            };
            self.begun[seat].clear();
            self.begun[seat].extend(player.ships.iter().map(begin));
        }
    }

    /// Adds the turn that `playback` has just played.
    pub fn add_turn(&mut self, playback: &Playback<'_>) {
        let after = playback.state();
        self.log.turns = after.turn() - 1;
        playback.events().iter().for_each(|event| self.add_event(event, playback));
        self.surroundings.update(after, playback.frame().cells.iter().map(|record| record.cell()));
        for id in after.player_ids() {
            let mut place = 0;
            for (index, flows) in playback.last_turn().ships(id).enumerate() {
                if !matches!(flows.fate, Fate::Afloat | Fate::Sunk) {
                    continue;
                }
                self.recover_spill(&flows);
                let turn = self.finished(self.begun[id.index()][index], &flows);
                let ships = &mut self.log.players[id.index()].ships;
                place = place_of(flows.ship.id, ships, place);
                ships[place].turns.push(turn);
                place += 1;
            }
        }
    }

    pub fn finish(mut self, end: &State) -> GameLog {
        for (log, player) in self.log.players.iter_mut().zip(end.players()) {
            log.survivors.clone_from(&player.ships);
        }
        self.log
    }

    fn add_event(&mut self, event: &GameEvent, playback: &Playback<'_>) {
        let &GameEvent { turn, kind, cell, beneficiary: host, .. } = event;
        let ships = event.ships.iter().map(|involved| involved.ship);
        if kind.is_wreck() {
            let (ships, recovered) = (ships.collect(), vec![0; self.log.players.len()]);
            let mut collision = Collision { turn, kind, cell, host, ships, recovered };
            match host {
                Some(host) => collision.recovered[host.index()] = collision.cargo(),
                None => self.spills[cell] = (self.log.collisions.len(), collision.cargo()),
            }
            return self.log.collisions.push(collision);
        }
        for Ship { id, owner, .. } in ships {
            let player = &mut self.log.players[owner.index()];
            if kind == EventKind::Spawn {
                player.spawns.push((turn, id));
            } else if kind == EventKind::Dropoff {
                let site = playback.last_turn().ship(owner, id).map_or(0, |flows| flows.site);
                let price = self.log.start.constants().dropoff_cost - site;
                player.dropoffs.push(Construction { turn, ship: id, cell, price });
            }
        }
    }

    #[inline]
    fn finished(&self, begun: ShipTurn, flows: &ShipFlows) -> ShipTurn {
        let now = self.surroundings.around(begun.cell).occupied();
        let neighbours = self.log.start.torus().neighbours(begun.cell);
        let is_own_way = |way: usize| (flows.fate == Fate::Afloat) & (neighbours[way] == flows.to);
        ShipTurn {
            to: flows.to,
            mined: flows.mined,
            gain: flows.gain(),
            fuel: flows.fuel,
            delivered: flows.deposited,
            occupied: std::array::from_fn(|way| {
                begun.occupied[way] | (now[way] & !is_own_way(way))
            }),
            ..begun
        }
    }

    fn recover_spill(&mut self, flows: &ShipFlows) {
        let (collision, left) = &mut self.spills[flows.to];
        let taken = flows.mined.min(*left);
        if taken > 0 {
            let gained = taken as f64 * flows.gain() as f64 / flows.mined as f64;
            self.log.collisions[*collision].recovered[flows.ship.owner.index()] += gained as Halite;
            *left -= taken;
        }
    }
}

/// The place of a ship's log among `ships`, which go by id. It is made if it is missing, and is usually
/// at `expected` or just past the logs of a few lost ships.
fn place_of(id: ShipId, ships: &mut Vec<ShipLog>, expected: usize) -> usize {
    if let Some(skipped) = ships[expected..].iter().take(8).position(|ship| ship.id == id) {
        return expected + skipped;
    }
    ships.binary_search_by_key(&id, |ship| ship.id).unwrap_or_else(|place| {
        ships.insert(place, ShipLog { id, turns: Vec::new() });
        place
    })
}
