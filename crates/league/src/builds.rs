//! The builds of a league's versions: which are needed, and what a build's end means for a version.
//!
//! A verdict is the student's, and is stored. A failure of the machine is the league's, and leaves
//! the version as it was. The archives in `builds/` are a cache.

use std::{cell::RefCell, collections::HashSet, fs, sync::Arc};

use saltern_arena::{Error, GameResult, Job, Keep, NamedBot, Program, Result};

use crate::{
    builder::{Build, Builder, BuiltBot, CHECK_TURNS, Isolation, main_files},
    class::Class,
    context::Context,
    fixture::{Fixture, Rules},
    hand_in::HandIn,
    ids::EntrantId,
    store::{Entrant, Status, Version},
};

/// How many of an entrant's working versions keep their builds, apart from those in use.
const KEPT_BUILDS: usize = 3;

pub(crate) struct Builds<'a> {
    context: &'a Context,
    pub builder: Builder<'a>,
    /// Looking for an installed program is slow, and most of a class shares one.
    found_runtimes: RefCell<HashSet<Option<String>>>,
}

impl<'a> Builds<'a> {
    pub fn new(context: &'a Context, isolation: Isolation) -> Self {
        let Context { settings, folder, .. } = context;
        let builder = Builder {
            settings: &settings.build,
            limits: &settings.limits,
            languages: &settings.languages,
            isolation,
            store: folder.join("builds"),
            hidden: folder.clone(),
        };
        Self { context, builder, found_runtimes: RefCell::default() }
    }

    pub fn is_built(&self, version: &Version) -> bool {
        let Some(built) = version.built() else { return version.is_built_in() };
        let mut found = self.found_runtimes.borrow_mut();
        let runtime = built.runtime.clone().filter(|_| !found.contains(&built.runtime));
        let is_built = self.builder.is_built(&BuiltBot { runtime, ..built.clone() });
        found.extend(is_built.then(|| built.runtime.clone()));
        is_built
    }

    /// Whether a version needs a verdict, or works and has lost its build.
    pub fn needs_build(&self, version: &Version) -> bool {
        let is_lost = || !self.is_built(version) || !version.league_error.is_empty();
        version.status == Status::Waiting || version.status == Status::Playing && is_lost()
    }

    /// The versions that wait, and those in use whose builds are gone.
    pub fn unbuilt(&self) -> Result<Vec<Version>> {
        let store = &self.context.store;
        let mut versions =
            store.snapshot(|| Ok([store.waiting_versions()?, self.in_use()?].concat()))?;
        let mut seen = HashSet::new();
        versions.retain(|version| seen.insert(version.id) && self.needs_build(version));
        Ok(versions)
    }

    /// The versions that ranked games, marks or requests may need.
    fn in_use(&self) -> Result<Vec<Version>> {
        let (store, entrants) = (&self.context.store, Class(self.context).all()?.into_iter());
        let playing =
            entrants.filter(|entrant| !entrant.withdrawn).flat_map(Entrant::into_candidates);
        let requested = store.open_requests()?.into_iter().map(|open| store.version(open.version));
        playing.map(Ok).chain(requested).collect()
    }

    /// Builds and checks a version, and stores and returns what came of it.
    pub fn build(&self, version: Version) -> Result<Version> {
        let zip = self.context.store.files(version.id)?.unwrap_or_default();
        let outcome = HandIn::unzip(zip).map_err(Error::Run).and_then(|hand_in| {
            let build =
                self.builder.build(&hand_in, self.main_file(&version, &hand_in).as_deref())?;
            let fault = match &build.outcome {
                Ok(built) if version.status == Status::Waiting => self.check(built)?,
                _ => None,
            };
            Ok((build, fault))
        });
        self.record(version, outcome)
    }

    /// The file that must be taken as the bot, if that is settled.
    fn main_file(&self, version: &Version, hand_in: &HandIn) -> Option<String> {
        if version.status != Status::Playing && !version.is_picked {
            return None;
        } else if !version.source.is_empty() {
            return Some(version.source.clone());
        }
        // Saltern 0.2.0 stored only the language, and took the shallowest file of it.
        let mut files = main_files(hand_in, self.builder.languages).into_iter();
        files.find(|(_, language)| *language == version.language).map(|(path, _)| path)
    }

    fn check(&self, built: &BuiltBot) -> Result<Option<String>> {
        let settings = &self.context.settings;
        let rules = Rules { turns: Some(CHECK_TURNS), ..settings.rules() };
        self.builder.check(built, settings.games.sizes[0], rules.job_settings())
    }

    /// Stores a build with the fault of its check game, or the league's error.
    pub fn record(
        &self,
        mut version: Version,
        outcome: Result<(Build, Option<String>)>,
    ) -> Result<Version> {
        let Context { store, settings, .. } = self.context;
        let (has_worked, mut log) = (version.status == Status::Playing, None);
        version.league_error.clear();
        match outcome {
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            Err(error) => version.league_error = error.to_string(),
            Ok((Build { outcome: Err(reason), .. }, _)) if has_worked => {
                version.league_error = format!("it was built before, and now {reason}");
            }
            Ok((Build { outcome: Ok(built), main_file, .. }, _)) if has_worked => {
                version.set_built(Some(&built))?;
                version.source = main_file;
            }
            Ok((build, fault)) => {
                version.set_built(build.outcome.as_ref().ok())?;
                (version.status, version.reason) = match (build.outcome, fault) {
                    (Err(reason), _) => (Status::BuildFailed, reason),
                    (Ok(_), Some(reason)) => (Status::CheckFailed, reason),
                    (Ok(_), None) => (Status::Playing, String::new()),
                };
                (version.language, version.notes, log) =
                    (build.language, build.notes, Some(build.log));
                version.build_rules = Some(settings.build_rules.clone());
                if !version.is_picked {
                    version.source = build.main_file;
                }
            }
        }
        store.transaction(|| {
            // It may have been given to another row of the class while it was built.
            version.entrant = store.version(version.id)?.entrant;
            if let Some(log) = log {
                store.set_build_log(version.id, &log)?;
                if let Some(previous) = Class(self.context).known(version.entrant)?.playing {
                    store.start_rating(version.id, &previous)?;
                }
            }
            store.update_version(&version)
        })?;
        self.remove_old_builds(version.entrant).map(|()| version)
    }

    fn remove_old_builds(&self, entrant: EntrantId) -> Result {
        let (works, mut old): (Vec<_>, Vec<_>) =
            (self.context.store.versions(entrant)?.into_iter())
                .partition(|version| version.status == Status::Playing);
        old.extend_from_slice(works.get(KEPT_BUILDS..).unwrap_or_default());
        let archive = |version: &Version| Some(self.builder.bot(&version.built()?).archive());
        let old: Vec<_> = old.iter().filter_map(archive).filter(|path| path.exists()).collect();
        if old.is_empty() {
            return Ok(());
        }
        // Equal hand-ins share an archive.
        let kept = self.in_use()?.into_iter().chain(works.into_iter().take(KEPT_BUILDS));
        let kept = kept.filter(|version| version.status == Status::Playing);
        let kept: HashSet<_> = kept.filter_map(|version| archive(&version)).collect();
        for path in old.iter().filter(|path| !kept.contains(*path)) {
            // What cannot be removed now is tried again after the next build.
            let _ = fs::remove_file(path);
        }
        Ok(())
    }

    /// `None` while a version's build is missing.
    pub fn job(&self, fixture: &Fixture) -> Result<Option<Job>> {
        let Context { store, settings, folder, .. } = self.context;
        let mut players = Vec::new();
        for &id in &fixture.versions {
            let version = store.version(id)?;
            let program = match &version.built() {
                _ if !self.is_built(&version) => return Ok(None),
                Some(built) => Program::Saved(self.builder.bot(built)),
                None => Program::BuiltIn(settings.built_in(&version.command, folder)?),
            };
            let alias = store.entrant(version.entrant)?.map(|entrant| entrant.alias);
            players.push(Arc::new(NamedBot::new(alias.unwrap_or_default(), program)));
        }
        let rules = Arc::new(fixture.rules.job_settings());
        let mut job = Job::new(players, fixture.size, fixture.seed, rules);
        (job.keep, job.keep_logs, job.play_after_failed_start) = (vec![Keep::All], true, true);
        Ok(Some(job))
    }

    /// Fails if a bot did not start because of this machine. Such a game must not be stored.
    pub fn check_starts(&self, fixture: &Fixture, played: &GameResult) -> Result {
        for (&id, finish) in fixture.versions.iter().zip(&played.seats) {
            if finish.fault.as_ref().is_some_and(|fault| fault.turn == 0)
                && let Some(built) = self.context.store.version(id)?.built()
            {
                self.builder.check_can_play(&built)?;
                let bot = self.builder.bot(&built);
                if let Err(cause) = bot.verify() {
                    let _ = fs::remove_file(bot.archive());
                    return Err(Error::Run(format!("{cause}; the next run builds it again")));
                }
            }
        }
        Ok(())
    }
}
