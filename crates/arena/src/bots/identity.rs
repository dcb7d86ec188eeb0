//! Recognising a bot again: its command, its parameters and the contents of its files.

use std::{collections::BTreeMap, path::Path};

use saltern_bots::BuiltIn;
use serde::Serialize;
use serde_json::json;

use super::{NamedBot, Outputs, files::Fingerprints, sha256};
use crate::{Entrant, Error, error::Result};

/// These two keys stand among the fingerprints of files.
const REVISION: &str = "its revision";
const DOUBT: &str = "(doubt)";
/// What version 0.1.0 stored in place of a revision: a hash of the source of all built-in bots.
const FIRST_RELEASE: (&str, &str) = ("Saltern's built-in code", "4790928ff0656395");

/// A bot as it is stored. A tuning's games are looked up by this form, so it must not change.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Description {
    pub name: String,
    /// A shell command after any `cd` to its folder, or a built-in bot as `NAME` or `NAME@WEIGHTS`.
    pub command: String,
    /// Only a built-in bot has these.
    pub parameters: Option<BTreeMap<String, f64>>,
}

impl Description {
    pub fn of(NamedBot { name, entrant, .. }: &NamedBot) -> Self {
        let (command, parameters) = match entrant {
            Entrant::BuiltIn(bot) => {
                let weights = bot.weights_file().map(|file| format!("@{}", file.display()));
                let values = bot.parameters().iter().map(|it| (it.name.clone(), it.value));
                (format!("{entrant}{}", weights.unwrap_or_default()), Some(values.collect()))
            }
            Entrant::Command(command) => {
                let folder = command.folder.as_ref().map(|folder| Path::new(".").join(folder));
                let cd = folder.map(|it| {
                    format!("cd {} && ", saltern_formats::shell::quote(&it.to_string_lossy()))
                });
                (cd.unwrap_or_default() + &command.line, None)
            }
        };
        Self { name: name.clone(), command, parameters }
    }

    /// The bot again, if it is built in and its weights are still there.
    pub fn built_in_player(&self) -> Option<NamedBot> {
        let bot = built_in(&self.command, self.parameters.as_ref()?).ok()?;
        Some(NamedBot::new(&self.name, Entrant::BuiltIn(bot)))
    }
}

pub(super) fn built_in(command: &str, parameters: &BTreeMap<String, f64>) -> Result<BuiltIn> {
    let Entrant::BuiltIn(mut bot) = Entrant::parse(command).map_err(Error::input)? else {
        return Err(Error::input(format!("there is no built-in bot `{command}`")));
    };
    parameters.iter().try_for_each(|(key, &value)| bot.set(key, value)).map_err(Error::input)?;
    Ok(bot)
}

/// One version of a bot.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Identity {
    pub description: Description,
    pub files: Fingerprints,
}

impl Identity {
    pub fn of(player: &NamedBot) -> Self {
        let watch = player.watch.as_ref();
        let mut files = watch.map(|watch| watch.fingerprints()).unwrap_or_default();
        files.extend(watch.and_then(|watch| watch.doubt()).map(|doubt| (DOUBT.to_owned(), doubt)));
        if let Entrant::BuiltIn(bot) = &player.entrant {
            files.insert(REVISION.to_owned(), bot.revision().to_string());
        }
        Self { description: Description::of(player), files }
    }

    /// Brings what version 0.1.0 stored into today's form.
    pub fn stored(mut description: Description, files: Fingerprints) -> Self {
        let upgrade = |(key, value): (String, String)| match (&*key, &*value) {
            FIRST_RELEASE => (REVISION.to_owned(), "1".to_owned()),
            (key, _) if key == FIRST_RELEASE.0 => (REVISION.to_owned(), value),
            _ => (key.trim_start_matches("./").to_owned(), value),
        };
        // Some parameters have been renamed since.
        if files.contains_key(FIRST_RELEASE.0)
            && let Some(player) = description.built_in_player()
        {
            description = Description::of(&player);
        }
        Self { description, files: files.into_iter().map(upgrade).collect() }
    }

    /// One SHA-256 for all but its name. A bot in doubt never has the same one twice.
    pub fn hash(&self) -> String {
        let Description { command, parameters, .. } = &self.description;
        let salt = self.doubt().map(|_| fastrand::u64(..));
        sha256(json!([command, parameters, self.files, salt]).to_string())
    }

    /// Why its files may not be all.
    pub fn doubt(&self) -> Option<&str> {
        self.files.get(DOUBT).map(String::as_str)
    }

    /// Whether it is a built-in bot that this Saltern has too.
    pub fn is_current_built_in(&self) -> bool {
        let Description { command, parameters, .. } = &self.description;
        let bot = BuiltIn::named(command.split('@').next().unwrap_or_default());
        let revision = bot.filter(|_| parameters.is_some()).map(|bot| bot.revision().to_string());
        revision.is_some() && revision.as_ref() == self.files.get(REVISION)
    }

    /// Why `player`, whose identity this is, cannot have the games of `earlier`, which wrote `outputs`.
    pub fn change_since(
        &self,
        player: &NamedBot,
        earlier: &Self,
        outputs: &Outputs,
    ) -> Option<String> {
        let (new, old) = (&self.description, &earlier.description);
        let mut changes = Vec::new();
        changes.extend((new.command != old.command).then(|| "its command".to_owned()));
        changes.extend(
            (self.files.get(REVISION) != earlier.files.get(REVISION)).then(|| REVISION.to_owned()),
        );
        if let (Some(new), Some(old)) = (&new.parameters, &old.parameters) {
            let keys = new.keys().chain(old.keys().filter(|&key| !new.contains_key(key)));
            changes.extend(keys.filter(|&key| new.get(key) != old.get(key)).cloned());
        }
        let mut files = earlier.files.clone();
        files.retain(|key, _| key != REVISION && key != DOUBT);
        match &player.watch {
            Some(watch) => changes.extend(watch.differences(&files, outputs)),
            None => changes.extend(files.into_keys()),
        }
        match self.doubt().or(earlier.doubt()) {
            _ if !changes.is_empty() => {
                Some(format!("`{}` has changed ({})", new.name, in_words(changes)))
            }
            doubt => doubt.map(|doubt| format!("`{}` may have changed ({doubt})", new.name)),
        }
    }
}

/// The first few of `items`, as text that a terminal shows and does not obey.
pub(crate) fn in_words(mut items: Vec<String>) -> String {
    if items.len() > 4 {
        let more = format!("and {} more", items.len() - 3);
        items.splice(3.., [more]);
    }
    saltern_formats::files::printable(&items.join(", "))
}
