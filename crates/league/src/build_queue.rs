//! Which versions to build next, and storing their verdicts.

use std::{
    fs::{self, File, TryLockError},
    path::PathBuf,
    thread,
    time::Duration,
};

use saltern_arena::Program as Bot;
use saltern_referee::is_interrupted;

use crate::{
    Error, Isolation, League, LeagueEvent, Result, Status,
    builder::{Builder, BuiltBot, CHECK_TURNS},
    hand_in::HandIn,
    runner::Listener,
    store::Version,
};

/// How many of an entrant's working versions keep their builds, apart from those in use.
const KEPT_BUILDS: usize = 3;

impl League {
    /// Builds and checks all that waits, on all cores. It waits for builds that another process has
    /// begun.
    pub fn build_all(&self, isolation: Isolation, listener: Listener<'_>) -> Result {
        let is_done = |league: &Self| Ok(league.unbuilt(isolation)?.is_empty());
        self.with_builders(isolation, listener, &is_done, || Ok(()))
    }

    /// Runs `work` beside threads that build until `is_done`.
    pub(crate) fn with_builders(
        &self,
        isolation: Isolation,
        listener: Listener<'_>,
        is_done: &(dyn Fn(&Self) -> Result<bool> + Sync),
        work: impl FnOnce() -> Result,
    ) -> Result {
        // Two at least, so that one hanging build does not hold up the rest.
        let count = thread::available_parallelism().map_or(2, usize::from).clamp(2, 8);
        let leagues = (0..count).map(|_| self.reopen()).collect::<Result<Vec<_>>>()?;
        let build = |mut league: Self| {
            while !is_done(&league)? {
                let _ = league.reload();
                if is_interrupted() {
                    return Err(Error::Interrupted);
                } else if !league.build_next(isolation, listener)? {
                    // Together they look for work eight times a second.
                    thread::park_timeout(Duration::from_millis(125 * count as u64));
                }
            }
            Ok(())
        };
        thread::scope(|scope| {
            let builders = leagues.into_iter().map(|league| {
                scope.spawn(|| {
                    build(league).inspect_err(|it| listener(LeagueEvent::BuilderStopped(it)))
                })
            });
            let builders: Vec<_> = builders.collect();
            let outcome = work();
            builders.iter().for_each(|builder| builder.thread().unpark());
            builders.into_iter().fold(outcome, |all, builder| {
                all.and(builder.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            })
        })
    }

    /// The versions that wait, and those in use whose builds are gone.
    fn unbuilt(&self, isolation: Isolation) -> Result<Vec<Version>> {
        let mut versions = self.store.waiting_versions()?;
        versions.extend(self.in_use()?.into_iter().filter(|it| !self.is_built(it, isolation)));
        Ok(versions)
    }

    /// The versions that ranked games, marks or an unfinished final may need.
    fn in_use(&self) -> Result<Vec<Version>> {
        let mut versions = self.finalists()?;
        for time in [Some(i64::MAX), self.settings.deadline].into_iter().flatten() {
            versions
                .extend(self.store.entrants(time)?.iter().filter_map(|it| it.active().cloned()));
        }
        versions.retain(|version| version.status == Status::Playing);
        Ok(versions)
    }

    pub(crate) fn is_built(&self, version: &Version, isolation: Isolation) -> bool {
        version.is_built_in()
            || self.built(version).is_some_and(|bot| self.builder(isolation).is_built(&bot))
    }

    fn builds(&self) -> PathBuf {
        self.folder.join("builds")
    }

    fn built(&self, version: &Version) -> Option<BuiltBot> {
        serde_json::from_str(&version.command).ok()
    }

    fn builder(&self, isolation: Isolation) -> Builder<'_> {
        let settings = &self.settings;
        Builder {
            settings: &settings.build,
            limits: &settings.limits,
            languages: &settings.languages,
            isolation,
            store: self.builds(),
            hidden: self.folder.clone(),
        }
    }

    /// Builds one version whose entrant has no build under way, and says whether there was one.
    fn build_next(&self, isolation: Isolation, listener: Listener<'_>) -> Result<bool> {
        for candidate in self.unbuilt(isolation)? {
            fs::create_dir_all(self.builds())?;
            let lock = File::create(self.builds().join(format!("{}.lock", candidate.entrant)))?;
            match lock.try_lock() {
                Err(TryLockError::WouldBlock) => continue,
                taken => taken.map_err(std::io::Error::from)?,
            }
            let mut version = self.store.version(candidate.id)?;
            let is_lost = version.status == Status::Playing && !self.is_built(&version, isolation);
            if version.status != Status::Waiting && !is_lost {
                continue;
            }
            let mut log = String::new();
            (version.status, version.reason) = self.build(&mut version, isolation, &mut log)?;
            self.store.update_version(&version, &log)?;
            self.remove_old_builds(version.entrant)?;
            let name = self.store.entrant(version.entrant)?.map(|it| it.name).unwrap_or_default();
            listener(LeagueEvent::Built(&name, &(&version).into()));
            return Ok(true);
        }
        Ok(false)
    }

    fn build(
        &self,
        version: &mut Version,
        isolation: Isolation,
        log: &mut String,
    ) -> Result<(Status, String)> {
        let builder = self.builder(isolation);
        let hand_in = HandIn::unzip(self.store.hand_in(version.id)?).map_err(Error::Run)?;
        let build = builder.build(&hand_in, None)?;
        (version.language, *log) = (build.language, build.log);
        let bot = match build.outcome {
            Ok(bot) => bot,
            Err(reason) => return Ok((Status::BuildFailed, reason)),
        };
        version.command = serde_json::to_string(&bot)?;
        let (size, rules) = (self.settings.games.sizes[0], self.settings.rules(Some(CHECK_TURNS)));
        Ok(match builder.check(&bot, size, rules)? {
            Some(reason) => (Status::CheckFailed, reason),
            None => (Status::Playing, String::new()),
        })
    }

    fn remove_old_builds(&self, entrant: i64) -> Result {
        let mut kept: Vec<_> = self.in_use()?.iter().map(|it| it.id).collect();
        let versions = self.store.versions(entrant)?;
        let working = versions.iter().filter(|it| it.status == Status::Playing);
        kept.extend(working.take(KEPT_BUILDS).map(|it| it.id));
        kept.extend(self.store.open_requests()?.iter().map(|it| it.1));
        let archive = |version: &Version| {
            Some(self.builder(Isolation::None).bot(&self.built(version)?).archive())
        };
        let kept: Vec<_> =
            kept.iter().filter_map(|&id| archive(&self.store.version(id).ok()?)).collect();
        for archive in versions.iter().filter_map(archive).filter(|path| !kept.contains(path)) {
            // What cannot be removed now is tried again after the next build.
            let _ = fs::remove_file(archive);
        }
        Ok(())
    }

    /// A version as the arena plays it.
    pub(crate) fn bot(&self, version: &Version, isolation: Isolation) -> Result<Bot> {
        if version.is_built_in() {
            let bot = crate::entrants::built_in(&version.command, &self.folder, &self.settings)?;
            return Ok(Bot::BuiltIn(bot));
        }
        let bot = self.built(version).ok_or(Error::Run("a version is not built".to_owned()))?;
        Ok(Bot::Saved(self.builder(isolation).bot(&bot)))
    }
}
