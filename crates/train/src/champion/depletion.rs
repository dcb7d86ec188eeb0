//! What a ship's mining takes from the ships that come later.
//!
//! Halite that our fleet would have mined anyway is no gain, and halite that an opponent would have
//! mined counts twice. Without this the network learns to mine at home, and loses.

use saltern_game::{Grid, Halite, MAX_PLAYERS};
use saltern_tactics::Rings;

use super::step::Step;

/// Who profits from a cell is judged by the earnings within this distance, from this many turns
/// later. Earlier ones are in the advantages.
const RADIUS: u32 = 4;
const DELAY: usize = 10;
/// The share of halite's worth that is left after the turns of hauling it.
const NET_SHARE: f32 = 0.7;

/// Takes off each reward what the halite mined would later have added to its player's lead.
/// `growth` is the episode's, and `left` is the map at the end.
pub(super) fn charge(turns: &mut [Vec<Step>], growth: &[f32], left: &Grid<Halite>, players: usize) {
    let rings = Rings::new(left.torus());
    let around = |cell| rings.within(cell, RADIUS).map(|(cell, _)| cell);
    let mut halite = Grid::from_fn(left.torus(), |centre| {
        1.0 + around(centre).map(|cell| left[cell] as f32).sum::<f32>()
    });
    let mut earnings = Grid::filled(left.torus(), [0.0; MAX_PLAYERS]);
    for turn in (0..turns.len()).rev() {
        for step in turns.get(turn + DELAY).into_iter().flatten() {
            for cell in around(step.decision.ship.cell) {
                halite[cell] += step.mined;
                earnings[cell][step.decision.ship.owner.index()] +=
                    growth[turn + DELAY] * step.earned;
            }
        }
        for step in &mut turns[turn] {
            let ship = step.decision.ship;
            let ours = earnings[ship.cell][ship.owner.index()];
            let theirs = (earnings[ship.cell].iter().sum::<f32>() - ours) / (players - 1) as f32;
            step.reward -=
                step.mined * NET_SHARE * (ours - theirs) / (growth[turn] * halite[ship.cell]);
        }
    }
}
