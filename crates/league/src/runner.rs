//! Playing a league's games on an executor.

use std::{
    collections::{HashMap, VecDeque},
    ops::ControlFlow,
    time::{Duration, Instant},
};

use fastrand::Rng;
use saltern_arena::{Error, Executor, GameResult, Job, Result, Work, require};
use saltern_referee::is_interrupted;
use saltern_stats::rating::games_between_fits;

use crate::{
    builder::Isolation,
    builds::Builds,
    built_ins::BuiltIns,
    class::Class,
    context::Context,
    events::{LeagueEvent, Listener},
    finals::{FinalState, FinalTable, Finals},
    fixture::{Event, Fixture, Purpose},
    ids::VersionId,
    marks::Marks,
    matchmaking::{self, Candidate, PLACEMENT_GAMES},
    queue::Queue,
    store::{Entrant, random_seed},
};

/// How often the settings and the games that are due are read again.
const REFRESH: Duration = Duration::from_secs(1);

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

/// Builds a league's versions and plays its games.
#[derive(Clone, Copy)]
pub struct Runner<'a> {
    pub(crate) context: &'a Context,
    pub(crate) isolation: Isolation,
    pub(crate) listener: Listener<'a>,
}

impl Runner<'_> {
    /// Builds and checks all that waits, on all cores. What this machine cannot build is reported,
    /// and goes on waiting.
    pub fn build_all(&self) -> Result {
        Queue::new(self.isolation, self.listener).build_all(self.context)
    }

    /// Plays games, and builds what is handed in meanwhile.
    pub fn run(&self, until: Until, executor: &mut dyn Executor) -> Result {
        BuiltIns(self.context).update_all()?;
        let queue = Queue::new(self.isolation, self.listener);
        if let Until::Games(_) = until {
            queue.build_all(self.context)?;
        }
        let mut schedule = Schedule::new(self, &queue, Some(until))?;
        queue.build_during(self.context, || schedule.play(executor).and(schedule.fit_ratings(1)))
    }

    /// Plays the games that the final lacks, and returns its table and how many they were. The first
    /// call begins it. A `seed` begins a new one, unless it is that of a final that lacks games.
    pub fn play_final(
        &self,
        seed: Option<u64>,
        executor: &mut dyn Executor,
    ) -> Result<(FinalTable, usize)> {
        let (context, Context { store, calendar, .. }) = (self.context, self.context);
        if let Some(deadline) = calendar.deadline {
            let complaint = format!("the deadline, {}, is yet to come", calendar.show(deadline));
            require(calendar.has_passed(), complaint)?;
            store.draw_hidden_seed()?;
        }
        let queue = Queue::new(self.isolation, self.listener);
        queue.build_all(context)?;
        let (finals, entrants) = (Finals(context), Class(context).all()?);
        let finalists =
            entrants.iter().filter(|one| one.marked_version().or(one.awaited()).is_some());
        require(
            finalists.count() >= 2,
            "a final needs two entrants whose bots work and were on time",
        )?;
        store.transaction(|| {
            let is_over = matches!(finals.state(&entrants)?, FinalState::Over(_));
            match (store.last_final()?, seed) {
                (Some(_), None) => Ok(()),
                (Some(last), Some(seed)) if last.seed == seed && !is_over => Ok(()),
                _ => store.add_final(seed.map_or_else(random_seed, Ok)?).map(drop),
            }
        })?;
        if let FinalState::Over(table) = finals.state(&entrants)? {
            return Ok((table, 0));
        }
        let missing = finals.count(&entrants)?;
        let count = missing.len();
        let mut schedule = Schedule::new(self, &queue, None)?;
        schedule.due = missing.into();
        schedule.play(executor)?;
        finals.count(&entrants)?;
        let entrants = Class(context).all()?;
        match finals.state(&entrants)? {
            FinalState::Over(table) => Ok((table, count)),
            _ => Err(why_unfinished(&entrants)),
        }
    }
}

fn why_unfinished(entrants: &[Entrant]) -> Error {
    let unbuilt = entrants.iter().find_map(|student| {
        let version = student.awaited().or(student.marked_version())?;
        let (name, cause) = (student.name_and_id(), &version.league_error);
        (!cause.is_empty()).then(|| format!("the bot of {name} cannot be built here: {cause}"))
    });
    let cause = unbuilt.unwrap_or("the marked versions have changed meanwhile".to_owned());
    Error::Run(format!("the final is not over, since {cause}. Repeat the command to go on"))
}

/// Decides which game is next, and stores the results.
struct Schedule<'a> {
    /// Its own, since it picks up changed settings.
    context: Context,
    isolation: Isolation,
    listener: Listener<'a>,
    queue: &'a Queue<'a>,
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
    ranked_played: u64,
    others_played: u64,
    rng: Rng,
}

impl<'a> Schedule<'a> {
    fn new(runner: &Runner<'a>, queue: &'a Queue<'a>, until: Option<Until>) -> Result<Self> {
        Ok(Self {
            context: runner.context.reopen()?,
            isolation: runner.isolation,
            listener: runner.listener,
            queue,
            until,
            due: VecDeque::new(),
            refreshed: None,
            bad_settings: None,
            out: HashMap::new(),
            tickets: 0,
            ranked_begun: 0,
            ranked_played: 0,
            others_played: 0,
            rng: Rng::new(),
        })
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
        let store = &self.context.store;
        if store.ranked_games()? < store.fitted_games()? + games {
            return Ok(());
        }
        let entrants = Class(&self.context).all()?;
        let in_play = entrants.iter().filter(|one| one.games > 0).filter_map(Entrant::active);
        store.fit_ratings(&in_play.map(|version| version.id).collect::<Vec<_>>())
    }

    fn refresh(&mut self) -> Result {
        self.queue.check()?;
        let mistake =
            self.context.reload().and_then(|()| BuiltIns(&self.context).update_all()).err();
        if let Some(error) = mistake.as_ref().filter(|_| mistake != self.bad_settings) {
            (self.listener)(LeagueEvent::BadSettings(error));
        }
        self.bad_settings = mistake;
        let Context { store, settings, calendar, .. } = &self.context;
        if calendar.has_passed() {
            store.draw_hidden_seed()?;
        }
        let is_out = |event| self.out.values().any(|out| out.event == Some(event));
        let mut requests = store.open_requests()?;
        requests.retain(|request| !is_out(Event::Request(request.id)));
        let requests = requests.into_iter().map(|request| {
            let mut versions = vec![request.version, request.opponent];
            self.rng.shuffle(&mut versions);
            let (purpose, event) = (Purpose::Requested, Some(Event::Request(request.id)));
            let (size, seed) = (request.size, self.rng.u32(..1 << 31));
            Fixture { purpose, event, versions, size, seed, rules: settings.rules() }
        });
        self.due = requests.chain(Marks::missing_games(&self.context)?).collect();
        self.due.retain(|due| self.out.values().all(|out| out != due));
        self.refreshed = Some(Instant::now());
        Ok(())
    }

    fn next_fixture(&mut self) -> Result<Option<Fixture>> {
        let Some(until) = self.until else { return Ok(self.due.pop_front()) };
        if self.refreshed.is_none_or(|time| time.elapsed() >= REFRESH) {
            self.refresh()?;
        }
        let is_request = self.due.front().is_some_and(|due| due.purpose == Purpose::Requested);
        if is_request || matches!(until, Until::Games(most) if self.ranked_begun >= most) {
            return Ok(self.due.pop_front());
        }
        let (versions, pool) = self.pool()?;
        let fewest = pool.iter().filter(|one| one.needs_rating()).map(|one| one.games).min();
        let (games, rules) = (&self.context.settings.games, self.context.settings.rules());
        let is_placed = fewest >= Some(PLACEMENT_GAMES);
        let is_resting = until == Until::InterruptedWithRests && fewest >= Some(games.enough);
        if is_resting || is_placed && !self.due.is_empty() {
            return Ok(self.due.pop_front());
        }
        let counts = games.players.iter().copied().filter(|&count| count <= pool.len());
        let players = self.rng.choice(counts.collect::<Vec<_>>()).unwrap_or(2);
        let Some(seats) = matchmaking::choose(&pool, players, &mut self.rng) else {
            return Ok(self.due.pop_front());
        };
        Ok(Some(Fixture {
            purpose: Purpose::Ranked,
            event: None,
            versions: seats.into_iter().map(|index| versions[index]).collect(),
            size: games.sizes[self.rng.usize(..games.sizes.len())],
            seed: self.rng.u32(..1 << 31),
            rules,
        }))
    }

    /// The versions that can play ranked games.
    fn pool(&self) -> Result<(Vec<VersionId>, Vec<Candidate>)> {
        let mut begun = HashMap::<VersionId, u64>::new();
        let ranked = self.out.values().filter(|out| out.purpose == Purpose::Ranked);
        ranked.flat_map(|out| &out.versions).for_each(|&id| *begun.entry(id).or_default() += 1);
        let (entrants, builds) = (Class(&self.context).all()?, self.builds());
        let versions = entrants.iter().filter_map(Entrant::active);
        let candidates = versions.filter(|version| builds.is_built(version)).map(|version| {
            let games = version.games + begun.get(&version.id).unwrap_or(&0);
            (version.id, Candidate { rating: version.rating, games })
        });
        Ok(candidates.unzip())
    }

    fn builds(&self) -> Builds<'_> {
        Builds::new(&self.context, self.isolation)
    }

    fn store(&mut self, fixture: &Fixture, played: &GameResult) -> Result {
        let Context { store, settings, .. } = &self.context;
        self.builds().check_starts(fixture, played)?;
        store.add_game(fixture, played, u64::from(settings.site.replays_mib) << 20)?;
        if fixture.purpose == Purpose::Ranked {
            self.fit_ratings(games_between_fits(store.ranked_games()?))?;
            self.ranked_played += 1;
        } else {
            self.others_played += 1;
        }
        (self.listener)(LeagueEvent::Played(self.ranked_played, self.others_played));
        Ok(())
    }
}

impl Work for Schedule<'_> {
    fn take(&mut self) -> Result<Option<(u64, Job)>> {
        while let Some(fixture) = self.next_fixture()? {
            let Some(job) = self.builds().job(&fixture)? else { continue };
            self.tickets += 1;
            self.ranked_begun += u64::from(fixture.purpose == Purpose::Ranked);
            self.out.insert(self.tickets, fixture);
            return Ok(Some((self.tickets, job)));
        }
        Ok(None)
    }

    fn finish(&mut self, ticket: u64, played: GameResult) -> Result<ControlFlow<()>> {
        // An executor that retries may report a game twice.
        if let Some(fixture) = self.out.remove(&ticket) {
            self.store(&fixture, &played)?;
        }
        Ok(ControlFlow::Continue(()))
    }
}
