//! Playing a league's games on an executor.

use std::{
    collections::{HashMap, VecDeque},
    ops::ControlFlow,
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use fastrand::Rng;
use saltern_arena::{Executor, GameResult, Job, Work};
use saltern_referee::{Sandbox, is_interrupted};
use saltern_stats::rating::games_between_fits;

use crate::{
    Attempt, Error, Isolation, League, Result,
    fixture::Fixture,
    matchmaking::{self, Candidate, PLACEMENT_GAMES},
};

/// How often the settings and the games that are due are read again.
const REFRESH: Duration = Duration::from_secs(1);

/// Something that happened while a league ran.
#[derive(Clone, Copy, Debug)]
pub enum LeagueEvent<'a> {
    /// This entrant's version was built and checked, or failed.
    Built(&'a str, &'a Attempt),
    /// A game ended. These are the counts of this run's games, ranked and other.
    Played(u64, u64),
    /// `league.toml` has this mistake, and the earlier settings still hold.
    BadSettings(&'a Error),
    /// A builder met this error, which ends the run.
    BuilderStopped(&'a Error),
}

pub(crate) type Listener<'a> = &'a (dyn Fn(LeagueEvent<'_>) + Sync);

/// When a run ends, apart from Ctrl-C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// After this many ranked games, and all that marks and requests need.
    Games(u64),
    /// Never.
    Interrupted,
    /// Never, but it rests while every version has enough games.
    InterruptedWithRests,
}

impl League {
    /// Plays games, and builds what is handed in meanwhile.
    pub fn run(
        &self,
        isolation: Isolation,
        until: Until,
        executor: &mut dyn Executor,
        listener: Listener<'_>,
    ) -> Result {
        self.update_built_ins()?;
        if let Until::Games(_) = until {
            self.build_all(isolation, listener)?;
        }
        let (is_over, failure) = (AtomicBool::new(false), Mutex::new(None));
        let failure = || failure.lock().unwrap_or_else(PoisonError::into_inner);
        let relay = |event: LeagueEvent<'_>| match event {
            LeagueEvent::BuilderStopped(error) => *failure() = Some(error.clone()),
            _ => listener(event),
        };
        let check = || failure().take().map_or(Ok(()), Err);
        let mut runner = Runner::new(self.reopen()?, isolation, listener, Some(until));
        runner.check = &check;
        self.with_builders(isolation, &relay, &|_| Ok(is_over.load(Ordering::Relaxed)), || {
            let _stop_builders = SetOnDrop(&is_over);
            let outcome = runner.play(executor);
            outcome.and(runner.fit_ratings(1))
        })
    }

    /// Plays just `fixtures`.
    pub(crate) fn play(
        &self,
        fixtures: Vec<Fixture>,
        isolation: Isolation,
        executor: &mut dyn Executor,
        listener: Listener<'_>,
    ) -> Result {
        let mut runner = Runner::new(self.reopen()?, isolation, listener, None);
        runner.due = fixtures.into();
        runner.play(executor)
    }
}

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

struct Runner<'a> {
    league: League,
    isolation: Isolation,
    listener: Listener<'a>,
    /// Gives an error that ends the run.
    check: &'a (dyn Fn() -> Result + Sync),
    /// `None` plays only what `due` starts with.
    until: Option<Until>,
    /// Unranked games: requests first, then those for marks.
    due: VecDeque<Fixture>,
    refreshed: Option<Instant>,
    bad_settings: Option<Error>,
    /// The games being played, by ticket.
    out: HashMap<u64, Fixture>,
    tickets: u64,
    ranked_begun: u64,
    /// Ranked and other.
    played: (u64, u64),
    rng: Rng,
}

impl<'a> Runner<'a> {
    fn new(
        league: League,
        isolation: Isolation,
        listener: Listener<'a>,
        until: Option<Until>,
    ) -> Self {
        Self {
            league,
            isolation,
            listener,
            check: &|| Ok(()),
            until,
            due: VecDeque::new(),
            refreshed: None,
            bad_settings: None,
            out: HashMap::new(),
            tickets: 0,
            ranked_begun: 0,
            played: (0, 0),
            rng: Rng::new(),
        }
    }

    fn play(&mut self, executor: &mut dyn Executor) -> Result {
        loop {
            executor.execute(self)?;
            match self.until {
                _ if is_interrupted() => return Err(Error::Interrupted),
                Some(Until::Games(games)) if self.ranked_begun < games => {
                    let complaint = "no ranked game can be played: it needs two bots that work, \
                                     one of them without a fixed rating";
                    return Err(Error::Run(complaint.to_owned()));
                }
                None | Some(Until::Games(_)) => return Ok(()),
                _ => self.fit_ratings(1)?,
            }
            std::thread::sleep(REFRESH / 2);
        }
    }

    /// Fits the ratings if at least `games` have been played since the last fit.
    fn fit_ratings(&self, games: u64) -> Result {
        let store = &self.league.store;
        if store.unfitted_games()? >= games { store.fit_ratings() } else { Ok(()) }
    }

    fn refresh(&mut self) -> Result {
        (self.check)()?;
        let mistake = self.league.reload().and_then(|()| self.league.update_built_ins()).err();
        if let Some(error) = mistake.as_ref().filter(|_| mistake != self.bad_settings) {
            (self.listener)(LeagueEvent::BadSettings(error));
        }
        self.bad_settings = mistake;
        let league = &self.league;
        let requests =
            league.store.open_requests()?.into_iter().map(|(id, version, house, size)| {
                let mut versions = vec![version, house];
                self.rng.shuffle(&mut versions);
                let (key, seed) = (Some(format!("request/{id}")), self.rng.u32(..1 << 31));
                Fixture { key, versions, size, seed, turns: league.settings.games.turns }
            });
        self.due = requests.chain(league.unplayed_for_marks()?).collect();
        self.due.retain(|due| self.out.values().all(|out| out.key != due.key));
        self.refreshed = Some(Instant::now());
        Ok(())
    }

    fn next_fixture(&mut self) -> Result<Option<Fixture>> {
        let Some(until) = self.until else { return Ok(self.due.pop_front()) };
        if self.refreshed.is_none_or(|time| time.elapsed() >= REFRESH) {
            self.refresh()?;
        }
        let is_request =
            |due: &Fixture| due.key.as_ref().is_some_and(|it| it.starts_with("request/"));
        if self.due.front().is_some_and(is_request) {
            return Ok(self.due.pop_front());
        }
        let (versions, pool) = self.pool()?;
        let fewest = pool.iter().filter(|it| it.needs_rating()).map(|it| it.games).min();
        let games = &self.league.settings.games;
        let wants_ranked = match until {
            _ if !self.due.is_empty() && fewest >= Some(PLACEMENT_GAMES) => false,
            Until::Games(most) => self.ranked_begun < most,
            Until::Interrupted => true,
            Until::InterruptedWithRests => fewest < Some(games.enough),
        };
        let counts = games.players.iter().copied().filter(|&count| count <= pool.len());
        let players = self.rng.choice(counts.collect::<Vec<_>>()).unwrap_or(2);
        let seats = wants_ranked.then(|| matchmaking::choose(&pool, players, &mut self.rng));
        let Some(seats) = seats.flatten() else { return Ok(self.due.pop_front()) };
        Ok(Some(Fixture {
            key: None,
            versions: seats.into_iter().map(|index| versions[index]).collect(),
            size: games.sizes[self.rng.usize(..games.sizes.len())],
            seed: self.rng.u32(..1 << 31),
            turns: games.turns,
        }))
    }

    /// The versions that can play ranked games.
    fn pool(&self) -> Result<(Vec<i64>, Vec<Candidate>)> {
        let mut begun = HashMap::<i64, u64>::new();
        let ranked = self.out.values().filter(|out| out.key.is_none());
        ranked.flat_map(|out| &out.versions).for_each(|&id| *begun.entry(id).or_default() += 1);
        let entrants = self.league.store.entrants(i64::MAX)?;
        let versions = entrants.iter().filter_map(|entrant| entrant.active());
        let built = versions.filter(|version| self.league.is_built(version, self.isolation));
        let candidates = built.map(|version| {
            let games = version.games + begun.get(&version.id).unwrap_or(&0);
            (version.id, Candidate { rating: version.rating, games })
        });
        Ok(candidates.unzip())
    }

    fn next_job(&mut self) -> Result<Option<(u64, Job)>> {
        while let Some(fixture) = self.next_fixture()? {
            if let Some(job) = self.league.job(&fixture, self.isolation)? {
                self.tickets += 1;
                self.ranked_begun += u64::from(fixture.key.is_none());
                self.out.insert(self.tickets, fixture);
                return Ok(Some((self.tickets, job)));
            }
        }
        Ok(None)
    }

    fn store(&mut self, fixture: &Fixture, played: &GameResult) -> Result {
        // A sandbox that can no longer start is no bot's fault.
        if self.isolation == Isolation::Sandbox
            && played.faults().any(|it| it.message.contains("bwrap:"))
        {
            Sandbox::check().map_err(Error::Run)?;
        }
        let store = &self.league.store;
        store.add_game(fixture, played, u64::from(self.league.settings.site.replays_mib) << 20)?;
        self.fit_ratings(games_between_fits(store.ranked_games()?))?;
        *if fixture.key.is_none() { &mut self.played.0 } else { &mut self.played.1 } += 1;
        (self.listener)(LeagueEvent::Played(self.played.0, self.played.1));
        Ok(())
    }
}

impl Work for Runner<'_> {
    fn take(&mut self) -> saltern_arena::Result<Option<(u64, Job)>> {
        self.next_job()
    }

    fn finish(
        &mut self,
        ticket: u64,
        played: GameResult,
    ) -> saltern_arena::Result<ControlFlow<()>> {
        // An executor that retries may report a game twice.
        if let Some(fixture) = self.out.remove(&ticket) {
            self.store(&fixture, &played)?;
        }
        Ok(ControlFlow::Continue(()))
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// Sends games and results as text and reports each twice, as a cluster may.
    struct Remote;

    impl Executor for Remote {
        fn execute(&mut self, work: &mut dyn Work) -> saltern_arena::Result {
            while let Some((ticket, job)) = work.take()? {
                let job: Job = serde_json::from_str(&serde_json::to_string(&job).unwrap()).unwrap();
                let played = serde_json::to_string(&job.play()?).unwrap();
                for _ in 0..2 {
                    assert!(
                        work.finish(ticket, serde_json::from_str(&played).unwrap())?.is_continue()
                    );
                }
            }
            Ok(())
        }
    }

    #[test]
    fn a_game_that_is_sent_to_a_worker_keeps_its_sandbox_and_counts_once() {
        let folder = tempfile::tempdir().unwrap();
        let (root, bot) = (folder.path().join("league"), folder.path().join("ada"));
        let settings =
            "version = 1\ngames = { sizes = [8], turns = 5 }\nhouse = [{ bot = 'idle' }]";
        let script = "#!/bin/sh\npwd >&2; echo bot; yes '' | head -99; cat >/dev/null";
        for (folder, file, text) in [(&root, "league.toml", settings), (&bot, "MyBot", script)] {
            std::fs::create_dir(folder)
                .and_then(|()| std::fs::write(folder.join(file), text))
                .unwrap();
        }
        let league = League::create(&root).unwrap();
        league.add(&bot, None, false).unwrap();
        league.run(Isolation::Sandbox, Until::Games(2), &mut Remote, &|_| {}).unwrap();
        let ada = league.named("ada").unwrap();
        assert_eq!(ada.games, 2);
        assert!(league.store.log(2, ada.id).unwrap().unwrap().contains("\n/bot\n"));
    }
}
