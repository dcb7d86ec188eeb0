//! Which bots sit where, on which map, in each game of a run.
//!
//! The games on one map are a group. Player counts take turns by group, then tables, then sizes.

mod ladder;
mod tables;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use ladder::Ladder;

use crate::{Pairing, plan::Settings, stats::Ratings};

/// How many groups a ladder plans beyond those counted. It is fixed, so that the pairings do not
/// depend on how many games run at a time.
const LADDER_LEAD: u64 = 16;

/// One game of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fixture {
    /// From 1.
    pub group: u64,
    pub seed: u32,
    pub size: usize,
    /// The bot in each seat, by its place in the run's list.
    pub entries: Vec<usize>,
}

/// The seed of a run's map number `index`, from 0. The step is odd, so no map comes twice, and
/// large, so that runs with nearby seeds share none.
pub fn map_seed(run_seed: u32, index: u64) -> u32 {
    run_seed.wrapping_add((index as u32).wrapping_mul(0x9E37_79B1))
}

/// How many different sets of bots meet in games of this many players.
pub(crate) fn table_count(settings: &Settings, players: usize) -> u64 {
    let bots = settings.names.len();
    let distinct = tables::distinct(bots, players, settings.format.fill);
    let is_gauntlet = settings.pairing == Pairing::Gauntlet;
    if players == 1 { 1 } else { tables::Tables::new(bots, distinct, is_gauntlet).count() }
}

pub(crate) struct Schedule {
    settings: Settings,
    seed: u32,
    ladder: Option<Ladder>,
    groups: u64,
    planned: VecDeque<Fixture>,
}

impl Schedule {
    pub fn new(settings: Settings, seed: u32) -> Self {
        let bots = settings.names.len();
        let ladder = (settings.pairing == Pairing::Ladder).then(|| Ladder::new(bots));
        let mut schedule = Self { settings, seed, ladder, groups: 0, planned: VecDeque::new() };
        let unknown = Ratings::new(bots);
        (0..LADDER_LEAD).for_each(|_| schedule.group_counted(&unknown));
        schedule
    }

    /// The next game. A ladder has none while it waits for results.
    pub fn next_fixture(&mut self) -> Option<Fixture> {
        if self.planned.is_empty() && self.ladder.is_none() {
            self.plan_group(None);
        }
        self.planned.pop_front()
    }

    /// Lets a ladder plan one more group.
    pub fn group_counted(&mut self, ratings: &Ratings) {
        if self.ladder.is_some() {
            self.plan_group(Some(ratings));
        }
    }

    fn plan_group(&mut self, ratings: Option<&Ratings>) {
        let Settings { names, pairing, format, one_game_per_seed, .. } = &self.settings;
        let (bots, counts, sizes) = (names.len(), format.players.len() as u64, &format.sizes);
        let (players, turn) =
            (format.players[(self.groups % counts) as usize], self.groups / counts);
        let distinct = tables::distinct(bots, players, format.fill);
        let (table, place, round) = match self.ladder.as_mut().zip(ratings) {
            _ if players == 1 => ((0..bots).collect(), 0, turn),
            Some((ladder, ratings)) => (ladder.choose(distinct, ratings), 0, turn),
            None => {
                let all = tables::Tables::new(bots, distinct, *pairing == Pairing::Gauntlet);
                let (place, round) = (turn % all.count(), turn / all.count());
                (all.table(place), place, round)
            }
        };
        let size = sizes[((round + place) % sizes.len() as u64) as usize];
        // Counts the rounds on this size, with a head start for each later size.
        let visit = (round / sizes.len() as u64 + round % sizes.len() as u64) as usize;
        let games: Vec<Vec<usize>> = if players == 1 {
            table.into_iter().map(|bot| vec![bot]).collect()
        } else {
            let first_is_tested = bots == 2 || *pairing == Pairing::Gauntlet;
            let (first, share) =
                if *one_game_per_seed { (visit, visit / players) } else { (0, visit) };
            let seats = tables::seat(table, players, format.fill, first_is_tested, share);
            let rotations = first..first + self.settings.group_size(players);
            rotations.map(|steps| rotated(&seats, steps)).collect()
        };
        let seed = map_seed(self.seed, self.groups);
        self.groups += 1;
        let group = self.groups;
        self.planned.extend(games.into_iter().map(|entries| Fixture {
            group,
            seed,
            size,
            entries,
        }));
    }
}

fn rotated<T: Clone>(seats: &[T], steps: usize) -> Vec<T> {
    let mut seats = seats.to_vec();
    let steps = steps % seats.len();
    seats.rotate_right(steps);
    seats
}
