//! Chances that a player let pass: attacks, and inspired cells. They are found in the positions.

use saltern_game::{Cell, Grid, PlayerId, Ship, ShipId, State};
use saltern_tactics::{Rings, enemies, inspiration};

use super::{finding::Example, text::thousands};

/// Ships within this distance of a wreck are taken to share it.
const SALVAGE_RADIUS: u32 = 3;
/// An attack counts if it would gain this share of a hold.
const LEAST_PRIZE: f32 = 0.3;
/// An enemy ship counts as a missed prize once in this many turns.
const PRIZE_TURNS: u32 = 30;
/// No wreck is picked up and brought home in fewer turns.
const SALVAGE_TURNS: u32 = 20;
/// How far a ship is expected to go for inspiration, and how long it would mine there.
const SIGHT: u32 = 3;
const STAY: f32 = 3.0;
/// An inspired cell is missed if it would give this multiple of what the ship gains.
const CLEARLY_BETTER: f32 = 1.5;

/// A chance that one ship did not take.
pub(super) struct Missed {
    pub turn: u32,
    pub ship: Ship,
    /// The halite that it would have gained.
    pub value: f32,
    /// The enemy's cargo, or the halite on the inspired cell.
    halite: i64,
    target: Cell,
    /// It was a chance only if this ship of this player then stayed on this cell.
    stayer: (PlayerId, ShipId, Cell),
}

/// Is shown every position of a game, and collects what one player missed.
pub(super) struct Opportunities {
    me: PlayerId,
    rings: Option<Rings>,
    pub attacks: Vec<Missed>,
    pub inspiration: Vec<Missed>,
    /// The chances of the last position, which the next one confirms or not.
    open_attacks: Vec<Missed>,
    open_inspiration: Vec<Missed>,
}

impl Opportunities {
    pub fn new(me: PlayerId) -> Self {
        let [attacks, inspiration, open_attacks, open_inspiration] = Default::default();
        Self { me, rings: None, attacks, inspiration, open_attacks, open_inspiration }
    }

    pub fn add(&mut self, state: &State) {
        let stayed = |missed: &Missed| {
            let (owner, id, cell) = missed.stayer;
            state.player(owner).ship(id).is_some_and(|ship| ship.cell == cell)
        };
        self.inspiration.extend(self.open_inspiration.drain(..).filter(stayed));
        for missed in self.open_attacks.drain(..).filter(stayed) {
            let mut recent =
                self.attacks.iter().rev().take_while(|old| old.turn + PRIZE_TURNS > missed.turn);
            if recent.all(|old| old.stayer.1 != missed.stayer.1) {
                self.attacks.push(missed);
            }
        }
        let ships = state.player(self.me).ships.iter().filter(|ship| state.can_move(ship));
        if state.turns_left() < SALVAGE_TURNS
            || ships.clone().next().is_none()
            || enemies(state, self.me).next().is_none()
        {
            return;
        }
        let rings = &*self.rings.get_or_insert_with(|| Rings::new(state.torus()));
        self.open_attacks.extend(ships.clone().filter_map(|ship| best_attack(state, rings, ship)));
        let inspired = inspiration(state, rings, self.me);
        self.open_inspiration
            .extend(ships.filter_map(|ship| better_cell(state, rings, &inspired, ship)));
    }
}

/// The ramming of a neighbour that would add most to the lead, apart from the two ships themselves.
fn best_attack(state: &State, rings: &Rings, ship: &Ship) -> Option<Missed> {
    let (hold, rivals) = (state.constants().max_energy as f32, (state.players().len() - 1) as f32);
    let neighbours =
        state.torus().neighbours(ship.cell).into_iter().filter_map(|cell| state.ship_at(cell));
    let prizes = neighbours.filter(|enemy| enemy.owner != ship.owner && enemy.cargo > ship.cargo);
    let attacks = prizes.map(|enemy| {
        let near = rings
            .between(enemy.cell, 1, SALVAGE_RADIUS)
            .filter_map(|(cell, _)| state.ship_at(cell));
        let (mut ours, mut all) = (0.0, 0.0);
        for other in near.filter(|other| other.id != ship.id) {
            let room = (1.0 - other.cargo as f32 / hold).max(0.0);
            (ours, all) = (ours + f32::from(other.owner == ship.owner) * room, all + room);
        }
        let (share, spill) = ((ours + 0.25) / (all + 0.5), (ship.cargo + enemy.cargo) as f32);
        let value = share * spill - ship.cargo as f32
            + (enemy.cargo as f32 - (1.0 - share) * spill) / rivals;
        let stayer = (enemy.owner, enemy.id, enemy.cell);
        Missed {
            turn: state.turn(),
            ship: *ship,
            value,
            halite: enemy.cargo,
            target: enemy.cell,
            stayer,
        }
    });
    attacks
        .max_by(|a, b| a.value.total_cmp(&b.value))
        .filter(|attack| attack.value > LEAST_PRIZE * hold)
}

/// A safe cell nearby that only inspiration makes clearly better than staying.
fn better_cell(state: &State, rings: &Rings, inspired: &Grid<bool>, ship: &Ship) -> Option<Missed> {
    let constants = state.constants();
    if ship.inspired || 10 * ship.cargo > 7 * constants.max_energy {
        return None;
    }
    let fraction = 1.0 / constants.extract_ratio as f32;
    let (gain, factor) = (
        fraction * state.halite()[ship.cell] as f32,
        1.0 + constants.inspired_bonus_multiplier as f32,
    );
    let share = 1.0 - (1.0 - fraction).powi(STAY as i32);
    let is_safe = |cell| {
        let mut around =
            state.torus().neighbours(cell).into_iter().filter_map(|cell| state.ship_at(cell));
        state.ship_at(cell).is_none() && around.all(|other| other.owner == ship.owner)
    };
    let near = rings.between(ship.cell, 1, SIGHT).filter(|&(cell, _)| inspired[cell]);
    let rates = near
        .map(|(cell, steps)| (cell, share * state.halite()[cell] as f32 / (steps as f32 + STAY)));
    let better = rates.filter(|&(cell, rate)| {
        rate < gain && factor * rate > CLEARLY_BETTER * gain && is_safe(cell)
    });
    let (target, rate) = better.max_by(|a, b| a.1.total_cmp(&b.1))?;
    let (value, stayer) = (factor * rate - gain, (ship.owner, ship.id, ship.cell));
    Some(Missed {
        turn: state.turn(),
        ship: *ship,
        value,
        halite: state.halite()[target],
        target,
        stayer,
    })
}

impl Missed {
    pub fn attack_example(&self, cost: f32) -> Example {
        let [own, theirs] = [self.ship.cargo, self.halite].map(|cargo| thousands(cargo as f32));
        let (id, target) = (self.ship.id, self.target);
        let text =
            format!("ship {id} with {own} could ram an enemy that stays at {target} with {theirs}");
        Example::new(self.turn, self.ship.cell, Some(id), cost, text)
    }

    pub fn inspiration_example(&self) -> Example {
        let (id, halite, target) = (self.ship.id, self.halite, self.target);
        let text = format!(
            "ship {id} mines uninspired, though a safe cell of {halite} at {target} is inspired"
        );
        Example::new(self.turn, self.ship.cell, Some(id), self.value, text)
    }
}
