//! House bots and yardsticks, as entrants with versions.

use saltern_arena::{Result, require};
use saltern_bots::BuiltIn;
use saltern_stats::rating::Rating;
use sha2::{Digest, Sha256};

use crate::{
    class::Class,
    context::Context,
    identity::clean_name,
    store::{BUILT_IN, Entrant, Origin, Role, Status, StoredRecord, Version},
    time::Time,
};

pub(crate) struct BuiltIns<'a>(pub &'a Context);

/// A hash of all that decides a built-in bot's play.
pub(crate) fn digest(bot: &BuiltIn) -> Result<Vec<u8>> {
    let values: Vec<_> = bot.parameters().iter().map(|parameter| parameter.value).collect();
    digest_with(&serde_json::to_string(&(bot.name(), bot.revision(), values))?, bot)
}

/// A hash of `description`, and of the bot's weights if they are from a file.
pub(crate) fn digest_with(description: &str, bot: &BuiltIn) -> Result<Vec<u8>> {
    let mut hash = Sha256::new().chain_update(description);
    for file in bot.weights_files() {
        hash.update(std::fs::read(file)?);
    }
    Ok(hash.finalize().to_vec())
}

/// The built-in bot among `entrants` that has this name.
pub(crate) fn named<'a>(entrants: &'a [Entrant], name: &str) -> Option<&'a Entrant> {
    entrants.iter().find(|one| one.role != Role::Entrant && one.name.eq_ignore_ascii_case(name))
}

impl BuiltIns<'_> {
    /// Adds a built-in bot for comparison, and says whether its version is new.
    pub fn add_yardstick(&self, name: &str, command: &str) -> Result<(Entrant, bool)> {
        let (Context { store, settings, .. }, name) = (self.0, clean_name(name)?);
        let is_other = settings.house.iter().any(|house| house.bot == name && name != command);
        require(!is_other, format!("`{name}` is the name of a house bot"))?;
        store.transaction(|| {
            let entrants = store.entrants()?;
            let has_name = |one: &Entrant| [&one.name, &one.alias].contains(&&name);
            let is_taken = entrants.iter().any(|one| one.role == Role::Entrant && has_name(one));
            require(!is_taken, format!("`{name}` is the name of an entrant"))?;
            let entrant = self.enter(&entrants, &name, Role::Yardstick)?;
            let entrant = Entrant { role: Role::Yardstick, withdrawn: false, ..entrant };
            store.update_entrant(&entrant)?;
            let is_new = self.update(&entrant, command)?;
            Ok((Class(self.0).known(entrant.id)?, is_new))
        })
    }

    /// Brings house bots and yardsticks into line with `league.toml` and with this Saltern's bots.
    pub fn update_all(&self) -> Result {
        let Context { store, settings, .. } = self.0;
        store.transaction(|| {
            let entrants = store.entrants()?;
            for house in &settings.house {
                self.update(&self.enter(&entrants, &house.bot, Role::House)?, &house.bot)?;
            }
            for entrant in entrants.iter().filter(|entrant| entrant.role != Role::Entrant) {
                let entrant = Class(self.0).known(entrant.id)?;
                let is_house = settings.is_house_bot(&entrant.name);
                if entrant.role == Role::House && entrant.withdrawn == is_house {
                    store.update_entrant(&Entrant { withdrawn: !is_house, ..entrant })?;
                } else if let Some(version) = entrant.active().filter(|_| !is_house) {
                    self.update(&entrant, &version.command)?;
                }
            }
            Ok(())
        })
    }

    /// Whether the file of a version's parameters or weights has changed since it was entered.
    pub fn has_changed_file(&self, version: &Version) -> Result<bool> {
        let Some((_, Some(_))) = BuiltIn::split(&version.command) else { return Ok(false) };
        let bot = self.0.settings.built_in(&version.command, &self.0.folder)?;
        Ok(digest(&bot)? != version.digest)
    }

    fn enter(&self, entrants: &[Entrant], name: &str, role: Role) -> Result<Entrant> {
        let known = named(entrants, name).map(|entrant| Ok(entrant.id));
        Class(self.0).known(known.unwrap_or_else(|| self.0.store.add_entrant(role, name, name))?)
    }

    /// Gives a bot a new version if its play has changed, and says whether it did.
    fn update(&self, entrant: &Entrant, command: &str) -> Result<bool> {
        let Context { store, settings, folder, .. } = self.0;
        let digest = digest(&settings.built_in(command, folder)?)?;
        let is_same = |version: &Version| version.digest == digest && version.command == command;
        let same = entrant.playing.clone().filter(is_same);
        let is_new = same.is_none();
        let version = match same {
            Some(version) => version,
            None => {
                let mut version = store.add_version(entrant.id, &digest, None)?;
                (version.status, version.language) = (Status::Playing, BUILT_IN.to_owned());
                version.command = command.to_owned();
                store.update_version(&version)?;
                store.put_record(&StoredRecord::new(
                    version.id,
                    Origin::Teacher,
                    Time::now(),
                    true,
                ))?;
                if let Some(previous) = &entrant.playing {
                    store.start_rating(version.id, previous)?;
                }
                store.version(version.id)?
            }
        };
        let house = settings.house.iter().find(|house| house.bot == entrant.name);
        let rating = match house.and_then(|house| house.rating) {
            Some(mean) => Rating { mean, deviation: 0.0 },
            None if version.rating.deviation == 0.0 => Rating::after(Some(version.rating)),
            None => version.rating,
        };
        if rating != version.rating {
            store.set_rating(version.id, rating)?;
        }
        Ok(is_new)
    }
}
