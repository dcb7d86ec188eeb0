//! Recognising a bot again: its command, its parameters and the contents of its files.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use saltern_bots::BuiltIn;
use serde::Serialize;
use serde_json::json;

use super::{NamedBot, Outputs, Program, program::describe, sha256, watch::Fingerprints};

/// These two keys stand among the fingerprints of files.
const REVISION: &str = "its revision";
const ARCHIVE: &str = "its saved files";
/// What version 0.1.0 stored in place of a revision: a hash of the source of all built-in bots.
const FIRST_RELEASE: (&str, &str) = ("Saltern's built-in code", "4790928ff0656395");

/// One version of a bot, as it is stored. A tuning's games are looked up by its JSON, so that must
/// not change.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Identity {
    pub name: String,
    /// A shell command after any `cd` to its folder, or a built-in bot as `NAME` or `NAME@WEIGHTS`.
    pub command: String,
    /// Only a built-in bot has these.
    pub parameters: Option<BTreeMap<String, f64>>,
    #[serde(skip)]
    pub files: Arc<Fingerprints>,
}

impl Identity {
    pub fn of(bot: &NamedBot) -> Self {
        let mut files = bot.watch.as_ref().map(|watch| watch.files.clone()).unwrap_or_default();
        let (command, parameters) = match &bot.program {
            Program::BuiltIn(bot) => {
                Arc::make_mut(&mut files).insert(REVISION.into(), bot.revision().to_string());
                let (command, parameters) = describe(bot);
                (command, Some(parameters))
            }
            Program::Command { line, folder } => (after_cd(folder, line), None),
            Program::Saved(bot) => {
                Arc::make_mut(&mut files).insert(ARCHIVE.into(), bot.hash().to_owned());
                (after_cd(&bot.folder, &bot.command), None)
            }
        };
        Self { name: bot.name.clone(), command, parameters, files }
    }

    /// Brings what an earlier release stored into today's form.
    pub fn upgraded(mut self) -> Self {
        if let (Some((bot, _)), Some(stored)) =
            (BuiltIn::split(&self.command), &mut self.parameters)
        {
            // A run of `unet` with its former greedy miner must not pass for one of the network.
            let renamed = |(key, value): (String, _)| match (&*key, value) {
                ("greedy", 1.0) => Some((key, value)),
                _ => Some((bot.current_name(&key)?, value)),
            };
            *stored = std::mem::take(stored).into_iter().filter_map(renamed).collect();
        }
        // Parameters that are new since 0.1.0 have their defaults.
        if self.files.contains_key(FIRST_RELEASE.0)
            && let Some(bot) = self.built_in_bot()
        {
            self.parameters = Self::of(&bot).parameters;
        }
        let upgrade = |(key, value): (&String, &String)| match (&**key, &**value) {
            FIRST_RELEASE => (REVISION.to_owned(), "1".to_owned()),
            (key, _) if key == FIRST_RELEASE.0 => (REVISION.to_owned(), value.clone()),
            _ => (key.trim_start_matches("./").to_owned(), value.clone()),
        };
        Self { files: Arc::new(self.files.iter().map(upgrade).collect()), ..self }
    }

    /// One SHA-256 for all but its name. The `null` keeps the hashes of earlier releases.
    pub fn hash(&self) -> String {
        sha256(json!([self.command, self.parameters, self.files, null]).to_string())
    }

    /// The bot again, if it is built in and its weights are still there.
    pub fn built_in_bot(&self) -> Option<NamedBot> {
        let bot = Program::built_in(&self.command, self.parameters.as_ref()?).ok()?;
        Some(NamedBot::new(&self.name, Program::BuiltIn(bot)))
    }

    /// Whether it is a built-in bot that this Saltern has too.
    pub fn is_current_built_in(&self) -> bool {
        let bot = BuiltIn::split(&self.command).filter(|_| self.parameters.is_some());
        bot.is_some_and(|(bot, _)| self.files.get(REVISION) == Some(&bot.revision().to_string()))
    }

    /// Why `bot`, whose identity this is, cannot have the games of `earlier`, which wrote `outputs`.
    pub fn change_since(
        &self,
        bot: &NamedBot,
        earlier: &Self,
        outputs: &Outputs,
    ) -> Option<String> {
        let mut changes = Vec::new();
        changes.extend((self.command != earlier.command).then(|| "its command".to_owned()));
        let mut files = Fingerprints::clone(&earlier.files);
        for key in [REVISION, ARCHIVE] {
            changes.extend((files.remove(key).as_ref() != self.files.get(key)).then(|| key.into()));
        }
        if let (Some(new), Some(old)) = (&self.parameters, &earlier.parameters) {
            let keys = new.keys().chain(old.keys().filter(|&key| !new.contains_key(key)));
            changes.extend(keys.filter(|&key| new.get(key) != old.get(key)).cloned());
        }
        match &bot.watch {
            Some(watch) => changes.extend(watch.differences(&files, outputs)),
            None => changes.extend(files.into_keys()),
        }
        (!changes.is_empty())
            .then(|| format!("`{}` has changed ({})", self.name, in_words(changes)))
    }
}

fn after_cd(folder: &Path, line: &str) -> String {
    if folder.as_os_str().is_empty() {
        return line.to_owned();
    }
    let folder = Path::new(".").join(folder);
    format!("cd {} && {line}", saltern_formats::shell::quote(&folder.to_string_lossy()))
}

/// The first few of `items`, as text that a terminal shows and does not obey.
pub(crate) fn in_words(mut items: Vec<String>) -> String {
    if items.len() > 4 {
        let more = format!("and {} more", items.len() - 3);
        items.splice(3.., [more]);
    }
    saltern_formats::files::printable(&items.join(", "))
}
