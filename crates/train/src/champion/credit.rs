//! What each decision gained for its player.
//!
//! A game's result is one noisy number for 50,000 decisions. A move changes little beyond the next
//! turns of the ships around it, so those alone judge it.

use super::{episode::Episode, step::Step};

const DISCOUNT: f32 = 0.99;
/// The weight of a ship by its distance. A move can change the inspiration of one 5 steps away.
const NEARNESS: [f32; 7] = [1.0, 1.0, 1.0, 1.0, 1.0, 0.9, 0.4];
/// The usual reward is the mean over so many turns before and after.
const WINDOW: usize = 10;

/// For each step, how much more its ship went on to earn than the critic's `values` expected.
/// `lambda` is the λ of generalised advantage estimation (Schulman and others, 2016).
pub(super) fn advantages(episode: &Episode, values: &[Vec<f32>], lambda: f32) -> Vec<Vec<f32>> {
    let totals: Vec<f32> =
        episode.turns.iter().map(|steps| steps.iter().map(|step| step.reward).sum()).collect();
    let mut advantages = vec![Vec::new(); episode.turns.len()];
    for (turn, steps) in episode.turns.iter().enumerate().rev() {
        // Values are over the usual reward, so that a lost turn costs the same at any distance.
        let window = turn.saturating_sub(WINDOW)..(turn + WINDOW + 1).min(totals.len());
        let count: usize = episode.turns[window.clone()].iter().map(Vec::len).sum();
        let usual = totals[window].iter().sum::<f32>() / count.max(1) as f32;
        let key = |step: &Step| (step.decision.ship.owner, step.decision.ship.id);
        let advantage = |(step, value): (&Step, &f32)| {
            let next = episode.turns.get(turn + 1).filter(|_| !step.has_sunk);
            let ahead = match next.map(|next| next.binary_search_by_key(&key(step), key)) {
                Some(Ok(index)) => values[turn + 1][index] + lambda * advantages[turn + 1][index],
                // It becomes a dropoff, which its moves did not decide.
                Some(Err(_)) => return 0.0,
                None => 0.0,
            };
            step.reward - usual + DISCOUNT * ahead - value
        };
        advantages[turn] = steps.iter().zip(&values[turn]).map(advantage).collect();
    }
    advantages
}

/// For each of the `steps` of one turn, the advantages of the ships around it: those of its own
/// player, less those of the mean opponent. They are the `long` ones if it may collide.
pub(super) fn local_advantages(
    episode: &Episode,
    steps: &[Step],
    short: &[f32],
    long: &[f32],
) -> Vec<f32> {
    let enemy_weight = -1.0 / (episode.scores.len() - 1) as f32;
    let ships: Vec<_> =
        steps.iter().map(|step| (step.decision.ship.cell, step.decision.ship.owner)).collect();
    let seen: Vec<_> =
        steps.iter().map(|step| if step.decision.may_collide { long } else { short }).collect();
    let mut sums: Vec<_> =
        seen.iter().enumerate().map(|(index, advantages)| advantages[index]).collect();
    for (index, &(cell, owner)) in ships.iter().enumerate() {
        for (other, &(other_cell, other_owner)) in ships[..index].iter().enumerate() {
            if let Some(nearness) = NEARNESS.get(episode.torus.distance(cell, other_cell) as usize)
            {
                let weight = nearness * if other_owner == owner { 1.0 } else { enemy_weight };
                sums[index] += weight * seen[index][other];
                sums[other] += weight * seen[other][index];
            }
        }
    }
    sums
}
