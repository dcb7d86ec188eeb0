//! A tuning while it is played: the rounds of the search, and then the check.

use std::{collections::VecDeque, ops::ControlFlow, sync::Arc};

use super::{
    Tuner, TuningEvent, TuningResults,
    objective::mean,
    schedule::{CandidateGame, TuningSchedule},
    search::{ChanceSearches, Search},
};
use saltern_arena::{GameResult, GameSequence, Job, NamedBot, Result, Trial};

/// Candidates that are compared on the same maps. Its games are numbered map by map.
struct Round {
    candidates: Vec<Arc<NamedBot>>,
    first_map: u64,
    games: u64,
    is_duel: bool,
}

pub(super) struct TuningRun<'a> {
    tuner: &'a mut Tuner,
    watch: &'a mut (dyn FnMut(TuningEvent<'_>) + Send),
    schedule: TuningSchedule,
    search: Box<dyn Search>,
    chance: ChanceSearches,
    /// The rounds that are not yet counted. The first is number `told`, from 0.
    open: VecDeque<Round>,
    told: u64,
    /// The round and the game in it that are planned next.
    next: (u64, u64),
    /// The games counted in the first open round, and each candidate's total over them.
    counted: u64,
    totals: Vec<f64>,
    ended: u64,
    pub results: TuningResults,
}

impl<'a> TuningRun<'a> {
    pub fn new(tuner: &'a mut Tuner, watch: &'a mut (dyn FnMut(TuningEvent<'_>) + Send)) -> Self {
        let start = tuner.space.player(&tuner.space.start());
        let pool = if tuner.opponents.is_empty() { vec![start] } else { tuner.opponents.clone() };
        let mut run = Self {
            schedule: TuningSchedule::new(&tuner.settings.format, tuner.seed, pool),
            search: tuner.settings.search(tuner.seed.into()),
            chance: ChanceSearches::new(|seed| tuner.settings.search(seed)),
            results: TuningResults::new(tuner),
            tuner,
            watch,
            open: VecDeque::new(),
            told: 0,
            next: (0, 0),
            counted: 0,
            totals: Vec::new(),
            ended: 0,
        };
        (0..run.search.lead()).for_each(|_| run.open_round());
        run
    }

    /// Rounds open as others are counted, so no candidate depends on how many games run at a time.
    fn open_round(&mut self) {
        let Tuner { settings, space, check, .. } = &*self.tuner;
        let number = self.told + self.open.len() as u64;
        let first_map = number * settings.maps_per_round;
        if number < settings.rounds {
            let points = self.search.ask(self.schedule.format(first_map));
            self.chance.ask(self.schedule.format(first_map));
            let candidates = points.iter().map(|point| space.player(&space.round(point))).collect();
            let (games, is_duel) = (settings.games_per_round(), settings.is_duel());
            self.open.push_back(Round { candidates, first_map, games, is_duel });
        } else if self.open.is_empty() && number < settings.rounds + check {
            // The check is a round for each map, and these maps come after all of the search's.
            let mut candidates = vec![space.player(self.results.found())];
            candidates.extend(settings.par().is_none().then(|| space.player(&space.start())));
            let games = candidates.len() as u64;
            self.open.extend((first_map..first_map + check).map(|first_map| Round {
                candidates: candidates.clone(),
                first_map,
                games,
                is_duel: false,
            }));
        }
    }

    fn close_round(&mut self) {
        let (settings, totals) = (&self.tuner.settings, std::mem::take(&mut self.totals));
        if self.told < settings.rounds {
            let fitnesses: Vec<f64> =
                totals.iter().map(|total| total / settings.maps_per_round as f64).collect();
            self.search.tell(&fitnesses);
            self.chance.tell(&fitnesses);
            let values = self.tuner.space.round(&self.search.best());
            let drifts = self.chance.drifts(&self.tuner.space);
            self.results.add_round(self.counted, values, drifts, mean(fitnesses.into_iter()));
        } else {
            self.results.check.add(totals[0], settings.par().unwrap_or_else(|| totals[1]));
        }
        self.open.pop_front();
        (self.told, self.counted) = (self.told + 1, 0);
        self.open_round();
    }
}

impl GameSequence for TuningRun<'_> {
    type Fixture = CandidateGame;
    type Outcome = Trial;

    fn plan(&mut self) -> Option<CandidateGame> {
        let (number, game) = self.next;
        let round = self.open.get((number - self.told) as usize)?;
        self.next = if game + 1 == round.games { (number + 1, 0) } else { (number, game + 1) };
        if round.is_duel {
            return Some(self.schedule.duel(round.first_map + game, &round.candidates));
        }
        let count = round.candidates.len() as u64;
        let (map, candidate) = (round.first_map + game / count, (game % count) as usize);
        Some(self.schedule.against_pool(map, candidate, &round.candidates[candidate]))
    }

    fn recall(&mut self, _: u64, game: &CandidateGame) -> Result<Option<Trial>> {
        let trial = self.tuner.trials.get(&game.job)?;
        self.ended += u64::from(trial.is_some());
        Ok(trial)
    }

    fn job(&self, game: &CandidateGame) -> Job {
        game.job.clone()
    }

    fn store(&mut self, number: u64, game: &CandidateGame, played: GameResult) -> Result<Trial> {
        let trial = self.tuner.trials.insert(&game.job, &played)?;
        for fault in played.faults() {
            (self.watch)(TuningEvent::Fault { game: number, message: &fault.message });
        }
        self.ended += 1;
        (self.watch)(TuningEvent::Progress { ended: self.ended, results: &self.results });
        Ok(trial)
    }

    fn count(&mut self, game: CandidateGame, trial: Trial) -> ControlFlow<()> {
        let Round { candidates, games, .. } = &self.open[0];
        self.totals.resize(candidates.len(), 0.0);
        for &(candidate, seat) in &game.judged {
            self.totals[candidate] += self.tuner.settings.objective.fitness(&trial, seat);
        }
        self.results.faults += trial.seats.iter().filter(|seat| seat.failed).count() as u64;
        self.counted += 1;
        if self.counted == *games {
            self.close_round();
        }
        ControlFlow::Continue(())
    }
}
