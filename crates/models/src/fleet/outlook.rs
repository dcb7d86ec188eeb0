//! The bytes that `local-v3` adds to those of `local-v2`: where each move leads in the longer run,
//! and how the fleets stand. `docs/fleet.md` lists them.

use saltern_game::{Cell, Grid, Player, PlayerId, Ship, State, Torus};
use saltern_tactics::{Blur, Rings};

use super::encoder::byte;
use crate::ship::{ACTIONS, Symmetry, way_home};

const OF_MOVE: usize = 8;
const OF_SHIP: usize = 4;
const OF_PLAYER: usize = 8;
/// The bytes for one ship.
pub(super) const BYTES: usize = 5 * OF_MOVE + OF_SHIP + OF_PLAYER;

/// Enemies are counted within this distance, which is the contest's range of inspiration, and within
/// one step less and one more.
const RANGE: u32 = 4;
/// The ships within this distance are the first at a wreck.
const SUPPORT: u32 = 2;

/// What does not change in a game.
#[derive(Clone, Debug)]
pub(super) struct Outlook {
    rings: Rings,
    region: Blur,
    pull: Blur,
}

/// The ships around a cell.
#[derive(Clone, Copy, Default)]
struct Counts {
    /// The enemies within one step less than [`RANGE`], within it, and within one step more.
    enemies: [u8; 3],
    /// Our ships within [`RANGE`].
    friends: u8,
    /// The room in the holds within [`SUPPORT`], ours and the enemies', with 16 for an empty ship.
    room: [u8; 2],
}

/// One player's view of one position.
pub(super) struct Fields<'a> {
    state: &'a State,
    counts: Grid<Counts>,
    /// The mean halite around each cell, and the best cell's, less a share for each step to it.
    /// Both count the likely bonus.
    region: Grid<f32>,
    pull: Grid<f32>,
    /// The enemies that one ship of ours more or less would decide to inspire: each one's cell, its
    /// bonus, and our ships in its range.
    undecided: Vec<(Cell, f32, u32)>,
    standing: [u8; OF_PLAYER],
}

impl Outlook {
    pub fn new(torus: Torus) -> Self {
        let (region, pull) = (Blur::new(torus, 0.88, 10), Blur::new(torus, 0.82, 8));
        Self { rings: Rings::new(torus), region, pull }
    }

    pub fn fields<'a>(&self, state: &'a State, me: PlayerId) -> Fields<'a> {
        let (constants, counts) = (state.constants(), self.count(state, me));
        let bonus =
            f32::from(constants.inspiration_enabled) * constants.inspired_bonus_multiplier as f32;
        let mut worth = state.halite().map(|&halite| halite as i32 as f32 + 1.0);
        for (worth, counts) in worth.values_mut().iter_mut().zip(counts.values()) {
            let [_, in_range, beyond] = counts.enemies.map(|count| f32::from(count.min(3)));
            *worth *= 1.0 + bonus * (in_range + beyond) * (1.0 / 8.0);
        }
        let region = self.region.mean(&worth);
        // A ship will have taken the best of its own cell.
        state.ships().for_each(|ship| worth[ship.cell] *= 0.5);
        let needed = constants.inspiration_ship_count;
        let enemies = state.ships().filter(|ship| ship.owner != me).filter_map(|ship| {
            let (friends, room) =
                (u32::from(counts[ship.cell].friends), constants.max_energy - ship.cargo);
            (friends <= needed && friends + 1 >= needed).then(|| {
                let (mined, gained) = constants.mine(state.halite()[ship.cell], room.max(0), true);
                (ship.cell, (gained - mined) as f32, friends)
            })
        });
        Fields {
            state,
            undecided: enemies.collect(),
            counts,
            region,
            pull: self.pull.greatest(&worth),
            standing: standing(state, me).map(byte),
        }
    }

    fn count(&self, state: &State, me: PlayerId) -> Grid<Counts> {
        let mut counts = Grid::filled(state.torus(), Counts::default());
        let hold = state.constants().max_energy.max(1);
        for ship in state.ships() {
            let (is_enemy, room) =
                (ship.owner != me, (16 * (hold - ship.cargo).max(0) / hold) as u8);
            for (cell, _) in self.rings.within(ship.cell, SUPPORT) {
                counts[cell].room[usize::from(is_enemy)] += room;
            }
            if !is_enemy {
                self.rings.within(ship.cell, RANGE).for_each(|(cell, _)| counts[cell].friends += 1);
                continue;
            }
            for (cell, distance) in self.rings.within(ship.cell, RANGE + 1) {
                let [inner, in_range, outer] = &mut counts[cell].enemies;
                *inner += u8::from(distance < RANGE);
                *in_range += u8::from(distance <= RANGE);
                *outer += 1;
            }
        }
        counts
    }
}

impl Fields<'_> {
    /// Appends [`BYTES`] for `ship`.
    pub fn encode(&self, ship: &Ship, bytes: &mut Vec<u8>) {
        let (state, torus) = (self.state, self.state.torus());
        let symmetry = Symmetry::facing(way_home(state, ship));
        let cells = ACTIONS.map(|action| torus.step(ship.cell, symmetry.direction(action)));
        for (cell, conceded) in cells.into_iter().zip(self.concessions(ship, &cells)) {
            let Counts { enemies, room, .. } = self.counts[cell];
            let field = |values: &Grid<f32>, slope: f32| match cell == ship.cell {
                true => (values[cell] / 250.0).sqrt(),
                false => 1.0 + slope * (values[cell] / values[ship.cell] - 1.0),
            };
            bytes.extend_from_slice(&[
                enemies[0].saturating_mul(40),
                enemies[1].saturating_mul(40),
                enemies[2].saturating_mul(40),
                room[0].saturating_mul(4),
                room[1].saturating_mul(4),
                byte((conceded / 50.0).sqrt()),
                byte(field(&self.region, 25.0)),
                byte(field(&self.pull, 4.0)),
            ]);
        }
        let others = state.player_ids().filter(|&id| id != ship.owner);
        let homes = others.flat_map(|id| state.player(id).structures());
        let steps =
            |cell| homes.clone().map(|home| torus.distance(cell, home)).min().unwrap_or(0) as f32;
        // The cells north and east of a ship tell the way, since the opposite steps undo them.
        let [here, north, east] = [0, 1, 3].map(|action| steps(cells[action]));
        let towards = |there: f32| 0.5 + 0.5 * (here - there);
        bytes.extend([here / 12.0, 2.0 - here / 2.0, towards(north), towards(east)].map(byte));
        bytes.extend_from_slice(&self.standing);
    }

    /// The bonus that enemies would owe to `ship` on each of `cells`.
    fn concessions(&self, ship: &Ship, cells: &[Cell; 5]) -> [f32; 5] {
        let (torus, needed) = (self.state.torus(), self.state.constants().inspiration_ship_count);
        let mut sums = [0.0; 5];
        for &(enemy, bonus, friends) in &self.undecided {
            let distance = torus.distance(ship.cell, enemy);
            if distance <= RANGE + 1 && friends + u32::from(distance > RANGE) == needed {
                for (sum, &cell) in sums.iter_mut().zip(cells) {
                    *sum += bonus * f32::from(torus.distance(cell, enemy) <= RANGE);
                }
            }
        }
        sums
    }
}

fn standing(state: &State, me: PlayerId) -> [f32; OF_PLAYER] {
    let (player, opponents) = (state.player(me), (state.players().len() - 1).max(1) as f32);
    let lead = |amount: &dyn Fn(&Player) -> f32, floor: f32| {
        let (ours, all) = (amount(player), state.players().iter().map(amount).sum::<f32>());
        let theirs = (all - ours) / opponents;
        1.0 + 4.0 * (ours - theirs) / (ours + theirs + floor)
    };
    let (area, ships) = (state.torus().area() as f32, state.ships().count() as f32);
    [
        lead(&|player| player.ships.len() as f32, 4.0),
        lead(&|player| (player.bank + player.cargo()) as f32, 20_000.0),
        area.sqrt() / 32.0 - 0.8,
        15.0 * ships / area,
        (state.halite_left() as f32 / (ships + 1.0) / 4000.0).sqrt(),
        player.ships.len() as f32 / (15.0 * player.structures().count() as f32),
        player.bank as f32 / 3000.0,
        2.0 * state.turn() as f32 / state.constants().max_turns.max(1) as f32,
    ]
}
