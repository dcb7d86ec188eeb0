//! Which bots sit where, on which map, in each game of a run.
//!
//! The games on one map are a group. Player counts take turns by group. Each count has its own
//! [`Lineups`], and the size changes with each pass of them, so every bot plays every format as often.

mod lineups;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

pub use lineups::Lineups;
use lineups::{lcm, pass_length, passes_to_meet};
use saltern_stats::rating::{self, Rating};

use crate::{
    error::Result,
    plan::{Fill, Pairing, Plan, RunSettings},
};

/// How many groups a ladder plans beyond those counted. It is fixed, so that the pairings do not
/// depend on how many games run at a time.
const LADDER_LEAD: u64 = 16;
/// By default a run has at least this many games,
const FEWEST_GAMES: u64 = 100;
/// whole rounds if one has at most this many,
const LONGEST_ROUND: u64 = 600;
/// and otherwise as many, up to about this, as let all bots meet.
const MOST_GAMES_TO_MEET: u64 = 2000;
/// How far apart in the sequence of seeds the maps of one group lie, if it has several.
const SPARE_MAPS: u64 = 1 << 30;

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

/// The games to play if none are asked for: a number at which every bot has played every format
/// equally often. A ladder and a sequential test have no limit.
pub fn default_games(plan: &Plan) -> Result<Option<u64>> {
    let settings = plan.settings()?;
    let (counts, sizes) = (&settings.format.players, settings.format.sizes.len() as u64);
    let turn: u64 = counts.iter().map(|&players| settings.group_size(players) as u64).sum();
    let round = groups_per_round(&settings) / counts.len() as u64 * turn;
    let shapes = || counts.iter().map(|&players| lineup_shape(&settings, players));
    let games = if round <= LONGEST_ROUND {
        FEWEST_GAMES.next_multiple_of(round)
    } else {
        let passes = shapes().map(|(bots, size)| pass_length(bots, size)).fold(1, lcm);
        let to_meet = shapes().map(lineups_to_meet).max().unwrap_or(1) * turn;
        to_meet.clamp(FEWEST_GAMES, MOST_GAMES_TO_MEET).next_multiple_of(passes * sizes * turn)
    };
    Ok((plan.pairing != Pairing::Ladder && plan.sprt.is_none()).then_some(games))
}

/// The groups after which the first bot has played every opponent in every format equally often.
pub(crate) fn groups_per_round(settings: &RunSettings) -> u64 {
    let lineups = settings.format.players.iter().map(|&players| {
        let (bots, size) = lineup_shape(settings, players);
        let is_in_all = settings.fixed_bots() > 0;
        if is_in_all { pass_length(bots, size) } else { lineups_to_meet((bots, size)) }
    });
    lineups.fold(1, lcm) * (settings.format.players.len() * settings.format.sizes.len()) as u64
}

fn lineups_to_meet((bots, size): (usize, usize)) -> u64 {
    pass_length(bots, size) * passes_to_meet(bots, size)
}

/// How many bots take turns, and how many of them share a map.
fn lineup_shape(settings: &RunSettings, players: usize) -> (usize, usize) {
    let fixed = settings.fixed_bots();
    let bots = settings.names.len() - fixed;
    let different = if settings.format.fill == Fill::OneVsRest { 2 } else { players };
    (bots, if players == 1 { bots } else { bots.min(different - fixed.min(1)) })
}

pub(crate) struct Schedule {
    settings: RunSettings,
    seed: u32,
    /// For each player count.
    lineups: Vec<Lineups>,
    /// How often each bot has filled the spare seats of a game, for each size and last for all.
    fillings: Vec<Vec<u64>>,
    groups: u64,
    planned: VecDeque<Fixture>,
}

impl Schedule {
    pub fn new(settings: RunSettings, seed: u32) -> Self {
        let (bots, sizes) = (settings.names.len(), settings.format.sizes.len());
        let shapes =
            settings.format.players.iter().map(|&players| lineup_shape(&settings, players));
        let lineups = shapes.map(|(bots, size)| Lineups::new(bots, size, sizes as u64)).collect();
        let fillings = vec![vec![0; bots]; sizes + 1];
        let mut schedule =
            Self { settings, seed, lineups, fillings, groups: 0, planned: VecDeque::new() };
        (0..LADDER_LEAD)
            .for_each(|_| schedule.group_counted(|| rating::fit_field(&vec![None; bots], &[])));
        schedule
    }

    /// The next game. A ladder has none while it waits for results.
    pub fn next_fixture(&mut self) -> Option<Fixture> {
        if self.planned.is_empty() && self.settings.pairing != Pairing::Ladder {
            self.plan_group(None);
        }
        self.planned.pop_front()
    }

    /// Lets a ladder plan one more group.
    pub fn group_counted(&mut self, ratings: impl FnOnce() -> Vec<Rating>) {
        if self.settings.pairing == Pairing::Ladder {
            self.plan_group(Some(&ratings()));
        }
    }

    fn plan_group(&mut self, ratings: Option<&[Rating]>) {
        let format = &self.settings.format;
        let (count, sizes) = (self.groups as usize % format.players.len(), format.sizes.len());
        let (lineup, pass) = self.lineups[count].next(ratings);
        let (players, turn) = (format.players[count], pass as usize % sizes);
        let size = format.sizes[turn];
        let games: Vec<Vec<usize>> = if players == 1 {
            (0..self.settings.names.len()).map(|bot| vec![bot]).collect()
        } else {
            let seats = self.seat(lineup, players, turn);
            // Counts the passes on this size, with a head start for each later size.
            self.rotations(&seats, pass as usize / sizes + turn)
        };
        for (game, entries) in games.iter().enumerate() {
            // Identical bots would play the same game again, so a repeat gets a map of its own.
            // Solo and paired games are compared with each other, and must share theirs.
            let is_compared = players == 1 || self.settings.pairing == Pairing::Paired;
            let repeats =
                games[..game].iter().filter(|earlier| !is_compared && self.same(earlier, entries));
            let seed = map_seed(self.seed, self.groups + repeats.count() as u64 * SPARE_MAPS);
            let (group, entries) = (self.groups + 1, entries.clone());
            self.planned.push_back(Fixture { group, seed, size, entries });
        }
        self.groups += 1;
    }

    /// The seats before any rotation, on the size with the index `size`.
    fn seat(&mut self, lineup: Vec<usize>, players: usize, size: usize) -> Vec<usize> {
        let RunSettings { names, format, pairing, .. } = &self.settings;
        let fixed = self.settings.fixed_bots();
        let mut seats: Vec<usize> = lineup.into_iter().map(|bot| bot + fixed).collect();
        seats.splice(..0, 0..fixed.min(1));
        if seats.len() == players {
            return seats;
        }
        if seats.len() == 2 && format.fill == Fill::Even && *pairing != Pairing::Paired {
            // Rotated, this order gives both neighbouring and opposite corners.
            return vec![seats[0], seats[0], seats[1], seats[1]];
        }
        // Bots take turns at filling the spare seats, except that a bot under test has only one.
        let (first, all) = (usize::from(fixed > 0 || names.len() == 2), format.sizes.len());
        let turns = |&seat: &usize| [size, all].map(|row| self.fillings[row][seats[seat]]);
        let filler = (first..seats.len()).rev().min_by_key(turns).unwrap_or(first);
        let filler = seats.remove(filler);
        [size, all].into_iter().for_each(|row| self.fillings[row][filler] += 1);
        seats.resize(players, filler);
        seats
    }

    /// The games on a map. If it gets only one rotation, `visit` says which.
    fn rotations(&self, seats: &[usize], visit: usize) -> Vec<Vec<usize>> {
        let steps = if self.settings.one_game_per_seed { visit..visit + 1 } else { 0..seats.len() };
        let versions = 0..self.settings.fixed_bots().max(1);
        let games = steps.flat_map(|step| versions.clone().map(move |version| (step, version)));
        let game = |(step, version)| {
            let seats = seats.iter().map(|&bot| if bot == 0 { version } else { bot });
            let mut seats: Vec<usize> = seats.collect();
            let step = step % seats.len();
            seats.rotate_right(step);
            seats
        };
        games.map(game).collect()
    }

    fn same(&self, a: &[usize], b: &[usize]) -> bool {
        let original = |bot: &usize| *self.settings.twins.get(bot).unwrap_or(bot);
        a.iter().map(original).eq(b.iter().map(original))
    }
}
