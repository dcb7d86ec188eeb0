//! Building a hand-in into a saved bot, and its check game.
//!
//! There are three kinds of end: a bot, a verdict on the hand-in, and an [`Error`], which is the
//! machine's and says nothing about the hand-in.

mod crates;
mod find;
mod machine;
mod output;
#[cfg(all(test, target_os = "linux"))]
mod tests;
mod workspace;

use std::{path::PathBuf, sync::Arc};

pub(crate) use output::end_of;
use saltern_arena::{Job, JobSettings, NamedBot, Program, SavedBot};
use saltern_referee::Sandbox;
use serde::{Deserialize, Serialize};
use workspace::Workspace;

use crate::{
    Error, Result,
    hand_in::{HandIn, Refusal},
    language::{self, INSTALL_SCRIPT, Language, extension, split_path},
    settings::{BotLimits, BuildSettings},
};

pub(crate) const CHECK_TURNS: u32 = 30;

/// What stands between hand-ins and this machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isolation {
    /// Each build and each bot has a sandbox.
    Sandbox,
    /// They run with the user's own rights.
    None,
}

pub(crate) struct Builder<'a> {
    pub settings: &'a BuildSettings,
    pub limits: &'a BotLimits,
    /// The teacher's own.
    pub languages: &'a [Language],
    pub isolation: Isolation,
    /// The folder of the built bots' archives. All in it can be made again.
    pub store: PathBuf,
    /// A folder that no sandbox shows.
    pub hidden: PathBuf,
}

/// What came of a hand-in.
#[derive(Clone, Debug)]
pub(crate) struct Build {
    /// Empty if no bot was found, as `main_file` is.
    pub language: String,
    /// The path in the hand-in of the file that was taken as the bot.
    pub main_file: String,
    /// What its author and the teacher should look at, even if it plays.
    pub notes: Vec<String>,
    pub log: String,
    pub outcome: Result<BuiltBot, Refusal>,
}

/// What finds a built bot again in the store.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct BuiltBot {
    pub command: String,
    /// Where the command runs, from the top of the archive.
    pub folder: String,
    pub hash: String,
    /// What a sandbox made is never unpacked outside one.
    pub sandboxed: bool,
    /// The installed program that starts it.
    pub runtime: Option<String>,
}

/// Why a build ended early.
enum Stop {
    Verdict(Refusal),
    Machine(Error),
}

impl From<Refusal> for Stop {
    fn from(reason: Refusal) -> Self {
        Self::Verdict(reason)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Machine(error)
    }
}

impl From<std::io::Error> for Stop {
    fn from(error: std::io::Error) -> Self {
        Self::Machine(error.into())
    }
}

/// The path and language of each main file in a hand-in, the shallowest first.
pub(crate) fn main_files(hand_in: &HandIn, own_languages: &[Language]) -> Vec<(String, String)> {
    let files: Vec<_> = hand_in.0.keys().cloned().collect();
    let found = find::main_files(&files, &language::all(own_languages));
    found.iter().map(|file| (file.path.to_owned(), file.language.name.clone())).collect()
}

impl Builder<'_> {
    /// Builds the bot in `hand_in`, or the one with this `main_file` if it holds several.
    pub fn build(&self, hand_in: &HandIn, main_file: Option<&str>) -> Result<Build> {
        let (language, log, notes) = (String::new(), String::new(), Vec::new());
        let outcome = Err(Refusal::new());
        let mut build = Build { language, main_file: String::new(), notes, log, outcome };
        let wanted = main_file.filter(|path| !path.is_empty());
        build.outcome = match self.make(hand_in, wanted, &mut build) {
            Ok(bot) => Ok(bot),
            Err(Stop::Verdict(reason)) => Err(reason),
            Err(Stop::Machine(error)) => return Err(error),
        };
        Ok(build)
    }

    fn make(
        &self,
        hand_in: &HandIn,
        wanted: Option<&str>,
        build: &mut Build,
    ) -> Result<BuiltBot, Stop> {
        let languages = language::all(self.languages);
        let mut files = hand_in.clone();
        let paths: Vec<_> = hand_in.0.keys().cloned().collect();
        let before = find::choose(&paths, &languages, wanted);
        let folder = wanted.or(before.as_ref().ok().map(|main| main.path));
        let script = find::install_script(&paths, folder.map(|path| split_path(path).0));
        if script.is_none() {
            before.clone()?;
        }
        let mut rename = |path: &str, usual: String| {
            let bytes = files.0.remove(path).unwrap_or_default();
            files.0.insert(usual, bytes);
        };
        // The main file's own name, and the one that it has in the build.
        let renamed = before.ok().map(|main| (main.path, main.usual_path()));
        renamed.iter().for_each(|(path, usual)| rename(path, usual.clone()));
        script.iter().for_each(|path| rename(path, split_path(path).0.to_owned() + INSTALL_SCRIPT));
        build.notes.extend(mend_text(&mut files));

        let mut workspace = Workspace::new(self, &files)?;
        let crates = crates::provide(self, hand_in, &mut build.log)?;
        workspace.mounts = crates.clone().unwrap_or_default();
        let mut install_failure = None;
        if let Some(script) = script {
            self.require_tools("install.sh", &["bash".to_owned()], None)?;
            // The contest goes on whatever the script's status is.
            install_failure = workspace.install(split_path(script).0, &mut build.log)?;
            if install_failure.is_some() {
                let network = if self.is_offline() { " (builds have no network)" } else { "" };
                build
                    .notes
                    .push(format!("install.sh failed{network}: its output is in the build's log"));
            }
        }

        let paths = workspace.files.clone();
        let usual = renamed.as_ref().map(|(_, usual)| usual.as_str());
        let main = find::choose(&paths, &languages, wanted.and(usual).or(wanted))
            .map_err(|refusal| install_failure.unwrap_or(refusal))?;
        let own_name = renamed.as_ref().filter(|_| usual == Some(main.path));
        own_name.map_or(main.path, |(path, _)| path).clone_into(&mut build.main_file);
        build.language.clone_from(&main.language.name);
        let others = find::other_bots(&paths, &languages, main);
        let unused = [others.clone(), hand_in.zips_with_bots()].concat();
        if !unused.is_empty() {
            let (used, unused) = (&build.main_file, find::list(&unused));
            build.notes.push(format!("it holds several bots: `{used}` is used, and not {unused}"));
        }

        let (language, folder) = (main.language, main.folder());
        self.require_tools(&language.name, &language.tools(), language.packages.as_deref())?;
        if let Some(line) = language.build_command(&find::sources(&paths, main, &others))?
            && let Some(failure) = workspace.compile(folder, &line, language, &mut build.log)?
        {
            self.check_tools_start(&language.tools())?;
            crates?;
            let is_cut_off = language.downloads && self.is_offline();
            let hint = "\nBuilds have no network here. The teacher can set `network = true`";
            let hint = if is_cut_off { hint } else { "" };
            return Err(format!("the build of `{}` {failure}{hint}", build.main_file).into());
        }
        let built = workspace.files.iter().filter_map(|path| path.strip_prefix(folder));
        let command = language.run_command(&built.collect::<Vec<_>>())?;
        Ok(BuiltBot {
            command,
            folder: workspace.inside(folder).to_owned(),
            hash: workspace.finish()?,
            sandboxed: self.isolation == Isolation::Sandbox,
            runtime: language.runtime(),
        })
    }

    /// The bot as the arena plays it, under today's limits.
    pub fn bot(&self, built: &BuiltBot) -> SavedBot {
        let mut bot = SavedBot::stored(&self.store, &built.command, &built.hash);
        bot.folder = built.folder.clone().into();
        if built.sandboxed {
            let sandbox = self.sandbox(built.runtime.clone());
            // The official kits log to these files, which an entrant can so read on the site.
            let log = |seat| sandbox.folder.join(&bot.folder).join(format!("bot-{seat}.log"));
            let links = (0..4).map(|seat| ("/dev/stderr".into(), log(seat))).collect();
            let BotLimits { memory_mib, processes, disk_mib, .. } = *self.limits;
            let sandbox = Sandbox { memory_mib, processes, disk_mib, links, ..sandbox };
            bot.sandbox = Some(Box::new(sandbox));
        }
        bot
    }

    /// Whether it can play now. If not, building it again gives a bot or names what is missing.
    pub fn is_built(&self, built: &BuiltBot) -> bool {
        built.sandboxed == (self.isolation == Isolation::Sandbox)
            && SavedBot::stored(&self.store, "", &built.hash).is_stored()
            && built.runtime.iter().all(|program| self.has_tool(program))
    }

    /// Plays a game against an idle bot, and says why the bot failed in it, if it did.
    pub fn check(
        &self,
        built: &BuiltBot,
        size: usize,
        rules: JobSettings,
    ) -> Result<Option<String>> {
        let idle = Program::parse("idle").map_err(Error::input)?;
        let bots = [("bot", Program::Saved(self.bot(built))), ("idle", idle)];
        let players = bots.map(|(name, bot)| Arc::new(NamedBot::new(name, bot))).to_vec();
        let result = Job::new(players, size, 1, Arc::new(rules)).play()?;
        let Some(fault) = &result.seats[0].fault else { return Ok(None) };
        self.check_can_play(built)?;
        Ok(Some(end_of(&fault.message, output::KEPT_BYTES)))
    }

    /// A sandbox that shows the teacher's tools and the installations of these programs.
    fn sandbox(&self, programs: impl IntoIterator<Item = String>) -> Sandbox {
        Sandbox {
            tools: self.settings.tools.clone(),
            programs: programs.into_iter().collect(),
            hidden: vec![self.hidden.clone()],
            ..Sandbox::default()
        }
    }

    fn is_offline(&self) -> bool {
        self.isolation == Isolation::Sandbox && !self.settings.network
    }
}

/// Gives scripts Unix line ends, and Java's sources the plain UTF-8 that `javac` insists on. It
/// returns a note on each file that lost letters.
fn mend_text(files: &mut HandIn) -> Vec<String> {
    let mut notes = Vec::new();
    for (path, bytes) in &mut files.0 {
        let (extension, start) = (extension(path), bytes.strip_prefix("\u{feff}".as_bytes()));
        let is_script = extension == "sh" || start.unwrap_or(bytes).starts_with(b"#!");
        if !is_script && extension != "java" {
            continue;
        }
        let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
        // A script may carry binary data after its text.
        if has_errors && is_script {
            continue;
        } else if has_errors {
            notes.push(format!("`{path}` is read without its accented letters: save it as UTF-8"));
        }
        *bytes = text.replace("\r\n", "\n").into_bytes();
    }
    notes.truncate(3);
    notes
}
