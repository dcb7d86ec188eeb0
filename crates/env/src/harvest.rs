//! What halite is worth to its player's lead, given when and where it is mined.
//!
//! Early halite buys ships. Halite that our fleet would have mined anyway is no gain, and halite that
//! an opponent would have mined counts twice. Without that a network learns to mine at home, and loses.

use saltern_game::{Cell, Grid, Halite, MAX_PLAYERS, PlayerId, ShipFlows};
use saltern_tactics::Rings;

/// While money buys ships, cargo loses this share of its worth with each turn afloat. It is the
/// rate at which fleets grow.
pub const INTEREST: f32 = 0.015;

/// Who profits from a cell is judged by the earnings within this distance, from this many turns
/// later. Earlier ones are in the advantages.
const RADIUS: u32 = 4;
const DELAY: usize = 10;
/// The share of halite's worth that is left after the turns of hauling it.
const NET_SHARE: f32 = 0.7;

/// What one ship took in one turn.
#[derive(Clone, Copy, Debug)]
pub struct Harvest {
    /// Where it began the turn.
    pub cell: Cell,
    /// Its player.
    pub owner: PlayerId,
    /// The halite that it took off its cell.
    pub mined: f32,
    /// That with any bonus, less fuel.
    pub earned: f32,
}

impl From<ShipFlows> for Harvest {
    fn from(flows: ShipFlows) -> Self {
        let (mined, earned) = (flows.mined as f32, (flows.gain() - flows.fuel) as f32);
        Self { cell: flows.ship.cell, owner: flows.ship.owner, mined, earned }
    }
}

/// For each turn, what a unit of halite grows to by the end, from the interest of each.
pub fn growth(interests: &[f32]) -> Vec<f32> {
    let mut growth: Vec<_> = interests.iter().map(|interest| 1.0 + interest).collect();
    (1..growth.len()).rev().for_each(|turn| growth[turn - 1] *= growth[turn]);
    growth
}

/// For each harvest of each turn, what its halite would later have added to its player's lead.
/// `left` is the map at the end.
pub fn depletion(
    turns: &[Vec<Harvest>],
    growth: &[f32],
    left: &Grid<Halite>,
    players: usize,
) -> Vec<Vec<f32>> {
    let rings = Rings::new(left.torus());
    let around = |cell| rings.within(cell, RADIUS).map(|(cell, _)| cell);
    let mut halite = Grid::from_fn(left.torus(), |centre| {
        1.0 + around(centre).map(|cell| left[cell] as f32).sum::<f32>()
    });
    let mut earnings = Grid::filled(left.torus(), [0.0; MAX_PLAYERS]);
    let mut costs = vec![Vec::new(); turns.len()];
    for turn in (0..turns.len()).rev() {
        for later in turns.get(turn + DELAY).into_iter().flatten() {
            for cell in around(later.cell) {
                halite[cell] += later.mined;
                earnings[cell][later.owner.index()] += growth[turn + DELAY] * later.earned;
            }
        }
        let cost = |&Harvest { cell, owner, mined, .. }| {
            let ours = earnings[cell][owner.index()];
            let theirs = (earnings[cell].iter().sum::<f32>() - ours) / (players - 1).max(1) as f32;
            mined * NET_SHARE * (ours - theirs) / (growth[turn] * halite[cell])
        };
        costs[turn] = turns[turn].iter().map(cost).collect();
    }
    costs
}

#[cfg(test)]
mod tests {
    use saltern_game::Torus;

    use super::*;

    #[test]
    fn halite_counts_less_if_a_friend_would_have_mined_it_and_more_if_an_enemy_would() {
        let harvest = |owner, x, mined| Harvest {
            cell: Cell::new(x, 0),
            owner: PlayerId(owner),
            mined,
            earned: mined,
        };
        let cost = |owner, x| {
            let mut turns = vec![Vec::new(); 30];
            turns[0].push(harvest(0, 0, 100.0));
            turns[20].push(harvest(owner, x, 999.0));
            let left = Grid::filled(Torus::new(32, 32).unwrap(), 0);
            depletion(&turns, &[1.0; 30], &left, 2)[0][0].round()
        };
        assert_eq!([cost(0, 2), cost(1, 2), cost(1, 12)], [70.0, -70.0, 0.0]);
    }
}
