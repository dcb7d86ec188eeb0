//! The games in which candidates are tried.

use std::sync::Arc;

use saltern_arena::{Format, Job, Player, Rules, map_seed};

/// A game, and whom it judges.
pub(super) struct Bout {
    pub job: Job,
    /// Each candidate in it, by its place in the round, with its seats.
    pub sides: Vec<(usize, Vec<usize>)>,
}

/// A tuning's maps, numbered from 0. Player counts take turns, then sizes, opponents and seats.
pub(super) struct Circuit {
    format: Format,
    rules: Arc<Rules>,
    seed: u32,
    /// At least one.
    pool: Vec<Arc<Player>>,
}

impl Circuit {
    pub fn new(format: &Format, seed: u32, pool: Vec<Arc<Player>>) -> Self {
        Self { format: format.clone(), rules: Arc::new(format.rules.clone()), seed, pool }
    }

    /// A map's player count and size.
    pub fn format(&self, map: u64) -> (usize, usize) {
        self.place(map).0
    }

    /// Every candidate gets the same seat and the same opponents on a map.
    pub fn against_pool(&self, map: u64, candidate: usize, player: &Arc<Player>) -> Bout {
        let ((players, _), visit) = self.place(map);
        let opponents = self.pool.iter().cycle().skip(visit % self.pool.len());
        let mut seats: Vec<_> = opponents.take(players - 1).cloned().collect();
        let seat = visit / self.pool.len() % players;
        seats.insert(seat, player.clone());
        Bout { job: self.job(map, seats), sides: vec![(candidate, vec![seat])] }
    }

    /// The candidates share the seats.
    pub fn duel(&self, map: u64, candidates: &[Arc<Player>]) -> Bout {
        let ((players, _), visit) = self.place(map);
        let mut sides: Vec<usize> =
            (0..players).map(|seat| candidates.len() * seat / players).collect();
        sides.rotate_right(visit % players);
        let seats_of = |side| (side, (0..players).filter(|&seat| sides[seat] == side).collect());
        let seats = sides.iter().map(|&side| candidates[side].clone()).collect();
        Bout { job: self.job(map, seats), sides: (0..candidates.len()).map(seats_of).collect() }
    }

    /// The format, and a count of the visits to it with a head start for each later size.
    fn place(&self, map: u64) -> ((usize, usize), usize) {
        let Format { players, sizes, .. } = &self.format;
        let (count, turn) = (map as usize % players.len(), map as usize / players.len());
        let size = turn % sizes.len();
        ((players[count], sizes[size]), turn / sizes.len() + size)
    }

    fn job(&self, map: u64, players: Vec<Arc<Player>>) -> Job {
        let (size, seed) = (self.format(map).1, map_seed(self.seed, map));
        Job::new(players, size, seed, self.rules.clone())
    }
}
