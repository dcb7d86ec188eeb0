//! The games in which candidates are tried.

use std::sync::Arc;

use saltern_arena::{Format, Job, JobSettings, NamedBot, map_seed};

/// A game, and whom it judges.
pub(super) struct CandidateGame {
    pub job: Job,
    /// Each candidate in it, by its place in the round, with its seat.
    pub judged: Vec<(usize, usize)>,
}

/// A tuning's maps, numbered from 0. Player counts take turns, then sizes, opponents and seats.
pub(super) struct TuningSchedule {
    format: Format,
    rules: Arc<JobSettings>,
    seed: u32,
    /// At least one.
    pool: Vec<Arc<NamedBot>>,
}

impl TuningSchedule {
    pub fn new(format: &Format, seed: u32, pool: Vec<Arc<NamedBot>>) -> Self {
        Self { format: format.clone(), rules: Arc::new(format.rules.clone()), seed, pool }
    }

    /// A map's player count and size.
    pub fn format(&self, map: u64) -> (usize, usize) {
        self.place(map).0
    }

    /// Every candidate gets the same seat and the same opponents on a map.
    pub fn against_pool(
        &self,
        map: u64,
        candidate: usize,
        player: &Arc<NamedBot>,
    ) -> CandidateGame {
        let ((players, _), visit) = self.place(map);
        let opponents = self.pool.iter().cycle().skip(visit % self.pool.len());
        let mut seats: Vec<_> = opponents.take(players - 1).cloned().collect();
        let seat = visit / self.pool.len() % players;
        seats.insert(seat, player.clone());
        CandidateGame { job: self.job(map, seats), judged: vec![(candidate, seat)] }
    }

    /// Each candidate has one seat, and the pool's first bot has any others.
    pub fn duel(&self, map: u64, candidates: &[Arc<NamedBot>]) -> CandidateGame {
        let ((players, _), visit) = self.place(map);
        let mut seats = candidates.to_vec();
        seats.resize(players, self.pool[0].clone());
        seats.rotate_right(visit % players);
        let judged = (0..candidates.len())
            .map(|candidate| (candidate, (candidate + visit) % players))
            .collect();
        CandidateGame { job: self.job(map, seats), judged }
    }

    /// The format, and a count of the visits to it with a head start for each later size.
    fn place(&self, map: u64) -> ((usize, usize), usize) {
        let Format { players, sizes, .. } = &self.format;
        let (count, turn) = (map as usize % players.len(), map as usize / players.len());
        let size = turn % sizes.len();
        ((players[count], sizes[size]), turn / sizes.len() + size)
    }

    fn job(&self, map: u64, players: Vec<Arc<NamedBot>>) -> Job {
        let (size, seed) = (self.format(map).1, map_seed(self.seed, map));
        Job::new(players, size, seed, self.rules.clone())
    }
}

#[cfg(test)]
mod tests {
    use saltern_arena::NamedBot;

    use super::*;

    #[test]
    fn no_candidate_has_two_seats_in_self_play() {
        let player = |name| Arc::new(NamedBot::parse(name).unwrap());
        let mut format = Format::default();
        (format.players, format.sizes) = (vec![2, 4], vec![32]);
        let schedule = TuningSchedule::new(&format, 1, vec![player("idle")]);
        for map in 0..8 {
            let game = schedule.duel(map, &[player("./first"), player("./second")]);
            let job = serde_json::to_value(&game.job).unwrap();
            let names: Vec<_> =
                job["players"].as_array().unwrap().iter().map(|player| &player["name"]).collect();
            let judged: Vec<_> = game.judged.iter().map(|judged| names[judged.1]).collect();
            assert_eq!(judged, ["./first", "./second"]);
            assert_eq!(names.iter().filter(|&&name| name != "idle").count(), 2);
        }
    }
}
