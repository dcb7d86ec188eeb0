//! Building a hand-in, and its check game.

mod crates;
mod workspace;

use std::{
    fs::{self, File, TryLockError},
    io::ErrorKind,
    path::PathBuf,
    sync::Arc,
    thread,
    time::Duration,
};

use saltern_arena::{Job, NamedBot, Program as Bot, SavedBot};
use saltern_referee::{Sandbox, is_interrupted};
use workspace::Workspace;

use crate::{
    Error, League, LeagueEvent, Result, Status,
    hand_in::HandIn,
    language::{self, INSTALL_SCRIPT},
    runner::Listener,
    store::Version,
};

const CHECK_TURNS: u32 = 30;
const KEPT_LOG_BYTES: usize = 32 << 10;
/// How many of an entrant's working versions keep their builds, apart from those in use.
const KEPT_BUILDS: usize = 3;

/// What stands between hand-ins and this machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isolation {
    /// Each build and each bot has a sandbox.
    Sandbox,
    /// They run with the user's own rights.
    None,
}

/// Why a build ended early.
enum BuildError {
    /// The hand-in is at fault.
    Failed(Status, String),
    Error(Error),
}

impl From<String> for BuildError {
    fn from(reason: String) -> Self {
        Self::Failed(Status::BuildFailed, reason)
    }
}

impl From<Error> for BuildError {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<std::io::Error> for BuildError {
    fn from(error: std::io::Error) -> Self {
        Self::Error(error.into())
    }
}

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
        version.is_built_in() || self.product(version, isolation).exists()
    }

    fn builds(&self) -> PathBuf {
        self.folder.join("builds")
    }

    /// The file that is there once a build is whole. A sandbox's is a tar, which is unpacked only
    /// inside sandboxes. Otherwise it is an empty mark beside the bot's folder.
    fn product(&self, version: &Version, isolation: Isolation) -> PathBuf {
        let extension = if isolation == Isolation::Sandbox { "tar" } else { "done" };
        self.builds().join(format!("{}.{extension}", version.id))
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
            (version.status, version.reason) = match self.build(&mut version, isolation, &mut log) {
                Ok(()) => (Status::Playing, String::new()),
                Err(BuildError::Failed(status, reason)) => (status, reason),
                Err(BuildError::Error(error)) => return Err(error),
            };
            if version.status.is_failure() && isolation == Isolation::Sandbox {
                // The machine may be at fault, and then the version goes on waiting.
                Sandbox::check().map_err(Error::Run)?;
            }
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
    ) -> Result<(), BuildError> {
        let languages = language::all(&self.settings.languages);
        let hand_in = HandIn::unzip(self.store.hand_in(version.id)?)?;
        let hand_in = language::bot_folder(hand_in, &languages)?;
        let mut workspace = Workspace::new(self, version, isolation, &hand_in)?;
        if isolation == Isolation::Sandbox && !self.settings.build.network {
            workspace.mounts = self.offline_crates(&hand_in, log)?;
        }
        if hand_in.0.contains_key(INSTALL_SCRIPT) {
            workspace.step(INSTALL_SCRIPT, Some("bash ./install.sh"), log)?;
        }
        let language = language::detect(&workspace.files, &languages)?;
        version.language.clone_from(&language.name);
        workspace.step(
            "the compiler",
            language.build_command(&workspace.files)?.as_deref(),
            log,
        )?;
        version.command = language.run_command(&workspace.files)?;
        workspace.finish(&self.product(version, isolation))?;

        let idle = Bot::parse("idle").map_err(Error::input)?;
        let bots = [("bot", self.bot(version, isolation)?), ("idle", idle)];
        let players = bots.map(|(name, bot)| Arc::new(NamedBot::new(name, bot))).to_vec();
        let size = self.settings.games.sizes[0];
        let job = Job::new(players, size, 1, Arc::new(self.settings.rules(Some(CHECK_TURNS))));
        match job.play()?.seats.swap_remove(0).fault {
            Some(fault) => {
                Err(BuildError::Failed(Status::CheckFailed, end_of(&fault.message, KEPT_LOG_BYTES)))
            }
            None => Ok(()),
        }
    }

    fn remove_old_builds(&self, entrant: i64) -> Result {
        let mut kept: Vec<_> = self.in_use()?.iter().map(|it| it.id).collect();
        let versions = self.store.versions(entrant)?;
        let working = versions.iter().filter(|it| it.status == Status::Playing);
        kept.extend(working.take(KEPT_BUILDS).map(|it| it.id));
        kept.extend(self.store.open_requests()?.iter().map(|it| it.1));
        for version in versions.iter().filter(|it| !kept.contains(&it.id)) {
            // What cannot be removed now is tried again after the next build.
            let _ = fs::remove_file(self.product(version, Isolation::Sandbox));
            let _ = fs::remove_file(self.product(version, Isolation::None));
            let _ = fs::remove_dir_all(self.builds().join(version.id.to_string()));
        }
        Ok(())
    }

    /// A version as the arena plays it.
    pub(crate) fn bot(&self, version: &Version, isolation: Isolation) -> Result<Bot> {
        if version.is_built_in() {
            let bot = crate::entrants::built_in(&version.command, &self.folder, &self.settings)?;
            return Ok(Bot::BuiltIn(bot));
        }
        if isolation == Isolation::None {
            let folder = self.builds().join(version.id.to_string());
            return Ok(Bot::Command { line: version.command.clone(), folder });
        }
        let limits = &self.settings.limits;
        // The official kits log to these files, which an entrant can so read on the site.
        let logs = (0..4).map(|seat| ("/dev/stderr".into(), format!("/bot/bot-{seat}.log").into()));
        let mut bot = SavedBot::stored(&self.builds(), &version.command, &version.id.to_string());
        bot.sandbox = Some(Box::new(Sandbox {
            memory_mib: limits.memory_mib,
            processes: limits.processes,
            disk_mib: limits.disk_mib,
            links: logs.collect(),
            mounts: Vec::new(),
            ..self.sandbox_with(bot.archive())
        }));
        Ok(Bot::Saved(bot))
    }

    /// A sandbox whose folder starts with what the file `tar` holds.
    fn sandbox_with(&self, tar: PathBuf) -> Sandbox {
        Sandbox {
            mounts: vec![(tar, "/bot.tar".into())],
            setup: Some("tar xf /bot.tar".to_owned()),
            tools: self.settings.build.tools.clone(),
            hidden: self.folder.canonicalize().into_iter().collect(),
            ..Sandbox::default()
        }
    }
}

/// The end of a program's output, without the JVM's notice of the sandbox's options.
pub(crate) fn end_of(output: &str, bytes: usize) -> String {
    let start = (output.len().saturating_sub(bytes)..).find(|&at| output.is_char_boundary(at));
    let lines = output[start.unwrap_or(0)..].lines();
    let lines: Vec<_> =
        lines.filter(|line| !line.contains("Picked up JAVA_TOOL_OPTIONS")).collect();
    lines.join("\n")
}

fn remove_if_there(folder: &std::path::Path) -> std::io::Result<()> {
    fs::remove_dir_all(folder)
        .or_else(|it| (it.kind() == ErrorKind::NotFound).then_some(()).ok_or(it))
}
