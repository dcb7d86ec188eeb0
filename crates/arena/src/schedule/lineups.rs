//! Which bots share a game.

use std::collections::VecDeque;

use saltern_stats::rating::Rating;

/// The swaps that are tried for each seat of a pass.
const SWAPS_PER_SEAT: usize = 300;

/// An endless sequence of lineups: sets of `size` bots, out of some that are numbered from 0.
///
/// It is cut from one ordering of all the bots after another, so at any point the bots have played
/// equally often, give or take one lineup. A *pass* is the fewest lineups that make it exact.
#[derive(Clone, Debug)]
pub struct Lineups {
    bots: usize,
    size: usize,
    /// After this many passes, pairs meet one pass earlier than they would.
    shift_every: u64,
    passes: u64,
    /// How often each two bots have met, in the lineups planned so far.
    meetings: Vec<Vec<f64>>,
    planned: VecDeque<Vec<usize>>,
}

impl Lineups {
    /// For `size` from 1 to `bots`. If passes take turns among `formats` kinds of game, every pair
    /// meets in each.
    pub fn new(bots: usize, size: usize, formats: u64) -> Self {
        let shift_every = lcm(passes_to_meet(bots, size), formats);
        let meetings = vec![vec![0.0; bots]; bots];
        Self { bots, size, shift_every, passes: 0, meetings, planned: VecDeque::new() }
    }

    /// The next lineup, in rising order, and the number of its pass from 0. Bots meet as evenly as
    /// they can, or with `ratings` those whose results teach the most.
    pub fn next(&mut self, ratings: Option<&[Rating]>) -> (Vec<usize>, u64) {
        if self.planned.is_empty() {
            self.plan_pass(ratings);
        }
        let mut lineup = self.planned.pop_front().expect("a pass has a lineup");
        lineup.sort_unstable();
        (lineup, self.passes - 1)
    }

    fn plan_pass(&mut self, ratings: Option<&[Rating]>) {
        let length = pass_length(self.bots, self.size) as usize * self.size;
        let order = if self.size == 2 { self.circle() } else { (0..self.bots).collect() };
        let mut seats: Vec<usize> = order.into_iter().cycle().take(length).collect();
        seats.chunks(self.size).for_each(|lineup| self.count_meetings(lineup));
        if (2..self.bots).contains(&self.size) && (self.size > 2 || ratings.is_some()) {
            self.improve(&mut seats, ratings);
        }
        self.planned.extend(seats.chunks(self.size).map(<[usize]>::to_vec));
        self.passes += 1;
    }

    /// Bot 0, and then the others in a zigzag around a circle, which turns with each pass. Taken in
    /// pairs this is the circle method for an even number of bots. For an odd number it is taken
    /// twice, and is one of Walecki's Hamiltonian cycles. Either way no pair repeats before all met.
    fn circle(&self) -> Vec<usize> {
        let others = self.bots - 1;
        let turn = (self.passes + self.passes / self.shift_every) % passes_to_meet(self.bots, 2);
        let offset = |step: usize| if step % 2 == 1 { step.div_ceil(2) } else { others - step / 2 };
        let zigzag = (0..others).map(|step| 1 + (turn as usize + offset(step)) % others);
        [0].into_iter().chain(zigzag).collect()
    }

    /// Local search: swaps two bots within one ordering, unless that raises the cost.
    fn improve(&mut self, seats: &mut [usize], ratings: Option<&[Rating]>) {
        let (bots, size, mut rng) = (self.bots, self.size, fastrand::Rng::with_seed(self.passes));
        for _ in 0..SWAPS_PER_SEAT.min(10 * bots) * seats.len() {
            let from = rng.usize(..seats.len());
            let to = from - from % bots + rng.usize(..bots);
            let lineups = [from, to].map(|seat| seat - seat % size..seat - seat % size + size);
            if seats[lineups[0].clone()].contains(&seats[to])
                || seats[lineups[1].clone()].contains(&seats[from])
            {
                continue;
            }
            let mut swap = |seats: &mut [usize]| {
                let mut change = 0.0;
                for (seat, lineup, new) in [(from, &lineups[0], to), (to, &lineups[1], from)] {
                    for other in lineup.clone().filter(|&other| other != seat) {
                        change += self.meet(seats[seat], seats[other], -1.0, ratings);
                        change += self.meet(seats[new], seats[other], 1.0, ratings);
                    }
                }
                seats.swap(from, to);
                change
            };
            if swap(seats) > 1e-9 {
                swap(seats);
            }
        }
    }

    fn count_meetings(&mut self, lineup: &[usize]) {
        for (place, &a) in lineup.iter().enumerate() {
            lineup[..place].iter().for_each(|&b| _ = self.meet(a, b, 1.0, None));
        }
    }

    /// Adds to the meetings of two bots, and returns the change in the cost.
    ///
    /// The sum of squared meetings is least when they are even. With ratings, a game's Fisher
    /// information is p(1 − p), and is worth less for a pair that has often met.
    fn meet(&mut self, a: usize, b: usize, count: f64, ratings: Option<&[Rating]>) -> f64 {
        let (before, after) = (self.meetings[a][b], self.meetings[a][b] + count);
        (self.meetings[a][b], self.meetings[b][a]) = (after, after);
        match ratings.map(|ratings| ratings[a].chance(ratings[b])) {
            Some(chance) => chance * (1.0 - chance) * (before.sqrt() - after.sqrt()),
            None => after * after - before * before,
        }
    }
}

/// The lineups in a pass.
pub(super) fn pass_length(bots: usize, size: usize) -> u64 {
    lcm(bots as u64, size as u64) / size as u64
}

/// The fewest passes in which every two bots can meet.
pub(super) fn passes_to_meet(bots: usize, size: usize) -> u64 {
    let meetings_each = pass_length(bots, size) * (size * (size - 1)) as u64 / bots as u64;
    if meetings_each == 0 { 1 } else { (bots as u64 - 1).div_ceil(meetings_each) }
}

pub(super) fn lcm(a: u64, b: u64) -> u64 {
    (1..=b).map(|times| a * times).find(|multiple| multiple.is_multiple_of(b)).unwrap_or(a)
}
