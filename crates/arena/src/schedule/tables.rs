//! The sets of bots that can share a game, and how a set fills the seats.

use crate::Fill;

/// How many different bots are in a game.
pub(super) fn distinct(bots: usize, players: usize, fill: Fill) -> usize {
    players.min(bots).min(if fill == Fill::OneVsRest { 2 } else { usize::MAX })
}

/// The seats before any rotation. Where one bot has more seats than another, that goes round with
/// `turn`, except that a bot under test has only one.
pub(super) fn seat(
    mut table: Vec<usize>,
    players: usize,
    fill: Fill,
    first_is_tested: bool,
    turn: usize,
) -> Vec<usize> {
    if table.len() == players {
        return table;
    }
    if table.len() == 2 && fill == Fill::Even {
        // Rotated, this order gives both neighbouring and opposite corners.
        return vec![table[0], table[0], table[1], table[1]];
    }
    let sharing = &mut table[usize::from(first_is_tested)..];
    sharing.rotate_left(turn % sharing.len());
    table.resize(players, table[table.len() - 1]);
    table
}

/// Every set of `size` bots, or in a gauntlet those with the first, without listing them.
pub(super) struct Tables {
    /// 1 in a gauntlet, else 0.
    fixed: usize,
    bots: usize,
    size: usize,
}

impl Tables {
    pub fn new(bots: usize, size: usize, gauntlet: bool) -> Self {
        let fixed = usize::from(gauntlet);
        Self { fixed, bots: bots - fixed, size: size - fixed }
    }

    pub fn count(&self) -> u64 {
        choose(self.bots, self.size)
    }

    /// Steps through the sets by the golden ratio, so that a part of a round is spread over all bots.
    pub fn table(&self, place: u64) -> Vec<usize> {
        let count = self.count();
        let stride = ((count as f64 * 0.618) as u64..).find(|&it| gcd(it, count) == 1).unwrap_or(1);
        // The combinatorial number system: a rank is a sum of binomials, one for each member.
        let mut rank = place * stride % count;
        let mut table = Vec::new();
        for left in (1..=self.size).rev() {
            let member = (0..self.bots).rfind(|&it| choose(it, left) <= rank).unwrap_or(0);
            rank -= choose(member, left);
            table.push(member + self.fixed);
        }
        table.extend(0..self.fixed);
        table.reverse();
        table
    }
}

fn choose(n: usize, k: usize) -> u64 {
    (0..k).fold(1, |ways, i| ways * n.saturating_sub(i) as u64 / (i as u64 + 1))
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
