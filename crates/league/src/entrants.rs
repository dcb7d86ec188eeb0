//! Taking in hand-ins and built-in bots, and managing entrants.

use std::{collections::HashSet, path::Path};

use saltern_bots::BuiltIn;
use saltern_stats::rating::Rating;
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use crate::{
    Error, League, Result, Role, Status,
    hand_in::{self, HandIn, Refusal},
    require,
    settings::{LeagueSettings, now},
    store::{BUILT_IN, Entrant, NewVersion},
};

const LONGEST_NAME: usize = 80;

/// What became of a hand-in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Receipt {
    /// Whose it is.
    pub name: String,
    /// The number of its version.
    pub version: u32,
    /// Whether it is new.
    pub added: Added,
    /// Whether it came after the deadline, and so does not count for marks or the final.
    pub late: bool,
}

/// Whether a hand-in made a new version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Added {
    /// It did, which waits for its build.
    New,
    /// It is the same as the latest version.
    Unchanged,
    /// It cannot be unpacked, for this reason. That is the version's result.
    Refused(String),
}

/// What to do with a hand-in that is the same as the latest version, and works.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeat {
    Add,
    Skip,
}

impl League {
    /// Takes in a folder, a zip or a source file, or a built-in bot as a yardstick. With `on_time` it
    /// counts as handed in by the deadline.
    pub fn add(&self, path: &Path, name: Option<&str>, on_time: bool) -> Result<Receipt> {
        let text = path.to_string_lossy();
        if !path.exists() {
            let complaint = format!("{text}: there is no such file, folder or built-in bot");
            let (bot, file) = BuiltIn::split(&text).ok_or(Error::Input(complaint))?;
            let bot = bot.name();
            let file = file.map(std::path::absolute).transpose()?;
            let command = file.map_or(bot.to_owned(), |file| format!("{bot}@{}", file.display()));
            return self.add_yardstick(name.unwrap_or(&text), &command);
        }
        let whole = std::path::absolute(path)?;
        let own_name = if path.is_dir() { whole.file_name() } else { whole.file_stem() };
        let own_name = own_name.unwrap_or_default().to_string_lossy();
        self.check_apart(path)?;
        self.accept(name.unwrap_or(&own_name), HandIn::read(path), Repeat::Add, on_time)
    }

    /// Takes in all that a folder or a course site's download holds. One that cannot be taken, since
    /// its name cannot be used, is an error in the list.
    pub fn add_each(&self, path: &Path, on_time: bool) -> Result<Vec<Result<Receipt>>> {
        self.check_apart(path)?;
        let mut receipts = Vec::new();
        let download =
            hand_in::Download::open(path).map_err(|cause| Error::in_file(path, cause))?;
        for hand_in::Submission { name, attempts, .. } in &download.submissions {
            let hand_in = download.files(&attempts[attempts.len() - 1]);
            receipts.push(match self.accept(name, hand_in, Repeat::Skip, on_time) {
                Err(error @ (Error::Run(_) | Error::Interrupted)) => return Err(error),
                receipt => receipt,
            });
        }
        require(!receipts.is_empty(), format!("{}: it holds no hand-ins", path.display()))?;
        Ok(receipts)
    }

    fn check_apart(&self, path: &Path) -> Result {
        let real = path.canonicalize().map_err(|cause| Error::in_file(path, cause))?;
        let complaint = format!("{}: the league's own folder is in it", path.display());
        require(!self.folder.canonicalize()?.starts_with(real), complaint)
    }

    pub(crate) fn accept(
        &self,
        name: &str,
        hand_in: Result<HandIn, Refusal>,
        repeat: Repeat,
        on_time: bool,
    ) -> Result<Receipt> {
        let packed = hand_in.and_then(|files| Ok((files.digest(), files.to_zip()?)));
        let (digest, zip) = match &packed {
            Ok((digest, zip)) => (digest.clone(), Some(zip.as_slice())),
            Err(refusal) => (Sha256::digest(refusal).to_vec(), None),
        };
        let closing = self.settings.closing_time();
        let at = if on_time { now().min(closing) } else { now() };
        self.store.transaction(|| {
            let entrant = self.enrol(name, Role::Entrant)?;
            let is_repeat = |status| repeat == Repeat::Skip || status == Status::Waiting;
            let same = entrant.latest.filter(|it| it.digest == digest && is_repeat(it.status));
            let (mut version, mut added) = match same {
                Some(version) => {
                    self.store.choose(&version, at)?;
                    (version, Added::Unchanged)
                }
                None => {
                    let new = NewVersion { entrant: entrant.id, digest: &digest, zip, at };
                    (self.store.add_version(&new)?, Added::New)
                }
            };
            if let Err(refusal) = &packed {
                (version.status, version.reason) = (Status::BuildFailed, refusal.clone());
                added = Added::Refused(refusal.clone());
                self.store.update_version(&version, "")?;
            } else if version.status.is_failure() {
                // The cause may have been a missing compiler, so it gets another try.
                (version.status, version.reason) = (Status::Waiting, String::new());
                self.store.update_version(&version, "")?;
            }
            let late = at > closing && added == Added::New;
            Ok(Receipt { name: entrant.name, version: version.number, added, late })
        })
    }

    /// The entrant of this name, who is added if need be.
    pub(crate) fn enrol(&self, name: &str, role: Role) -> Result<Entrant> {
        let name = clean_name(name)?;
        let is_house = self.settings.house.iter().any(|it| it.bot.eq_ignore_ascii_case(&name));
        let taken = format!("`{name}` is the name of a built-in bot here; choose another");
        require(role != Role::Entrant || !is_house, &taken)?;
        if self.store.entrant_named(&name)?.is_none() {
            self.store.add_entrant(&name, role)?;
        }
        let entrant = self.named(&name)?;
        match (role == Role::Entrant, entrant.role == Role::Entrant) {
            (true, false) => Err(Error::Input(taken)),
            (false, true) => Err(Error::Input(format!("`{name}` is the name of an entrant"))),
            _ => Ok(entrant),
        }
    }

    pub(crate) fn named(&self, name: &str) -> Result<Entrant> {
        let unknown = || Error::Input(format!("there is no entrant `{name}`"));
        self.store.entrant_named(&clean_name(name)?)?.ok_or_else(unknown)
    }

    fn add_yardstick(&self, name: &str, command: &str) -> Result<Receipt> {
        let is_other = self.settings.house.iter().any(|it| it.bot == name && it.bot != command);
        require(!is_other, format!("`{name}` is the name of a house bot"))?;
        self.store.transaction(|| {
            let mut entrant = self.enrol(name, Role::Yardstick)?;
            (entrant.role, entrant.withdrawn) = (Role::Yardstick, false);
            self.store.update_entrant(&entrant)?;
            let added = self.update_built_in(&entrant, command)?;
            let version = self.named(name)?.playing.map_or(0, |it| it.number);
            Ok(Receipt { name: entrant.name, version, added, late: false })
        })
    }

    /// Gives a built-in bot a new version if its play has changed, or its fixed rating.
    fn update_built_in(&self, entrant: &Entrant, command: &str) -> Result<Added> {
        let bot = built_in(command, &self.folder, &self.settings)?;
        let weights = bot.weights_file().map(std::fs::read).transpose()?.unwrap_or_default();
        let text = format!(
            "{} {} {:?}",
            bot.name(),
            bot.revision(),
            bot.parameters().iter().map(|it| it.value).collect::<Vec<_>>()
        );
        let digest = Sha256::new().chain_update(text).chain_update(weights).finalize();
        let same =
            entrant.playing.clone().filter(|it| it.digest == *digest && it.command == command);
        let added = if same.is_some() { Added::Unchanged } else { Added::New };
        let version = match same {
            Some(version) => version,
            None => {
                // At time 0, so that it also plays for marks after the deadline.
                let new = NewVersion { entrant: entrant.id, digest: &digest, zip: None, at: 0 };
                let mut version = self.store.add_version(&new)?;
                (version.status, version.language) = (Status::Playing, BUILT_IN.to_owned());
                version.command = command.to_owned();
                self.store.update_version(&version, "")?;
                version
            }
        };
        let house = self.settings.house.iter().find(|house| house.bot == entrant.name);
        let rating = match house.and_then(|house| house.rating) {
            Some(mean) => Rating { mean, deviation: 0.0 },
            None if version.rating.deviation == 0.0 => Rating::after(Some(version.rating)),
            None => version.rating,
        };
        if rating != version.rating {
            self.store.set_rating(version.id, rating)?;
        }
        Ok(added)
    }

    /// Brings house bots and yardsticks into line with `league.toml` and with this Saltern's bots.
    pub(crate) fn update_built_ins(&self) -> Result {
        self.store.transaction(|| {
            let mut house = HashSet::new();
            for bot in &self.settings.house {
                let entrant = self.enrol(&bot.bot, Role::House)?;
                self.update_built_in(&entrant, &bot.bot)?;
                house.insert(entrant.id);
            }
            for mut entrant in self.store.entrants(i64::MAX)? {
                let is_house = house.contains(&entrant.id);
                if entrant.role == Role::House && entrant.withdrawn == is_house {
                    entrant.withdrawn = !is_house;
                    self.store.update_entrant(&entrant)?;
                }
                if let (Role::Yardstick, false, Some(it)) =
                    (entrant.role, is_house, entrant.active())
                {
                    self.update_built_in(&entrant, &it.command)?;
                }
            }
            Ok(())
        })
    }

    /// Takes an entrant out of games, ranks and marks, or with `false` back in.
    pub fn withdraw(&self, name: &str, withdrawn: bool) -> Result {
        self.change(name, |entrant| self.store.update_entrant(&Entrant { withdrawn, ..entrant }))
    }

    /// Gives an entrant another name. Its games and its link stay its own.
    pub fn rename(&self, name: &str, new_name: &str) -> Result {
        let new_name = clean_name(new_name)?;
        self.change(name, |entrant| {
            let is_free = self.store.entrant_named(&new_name)?.is_none_or(|it| it.id == entrant.id)
                && !self.settings.house.iter().any(|it| it.bot.eq_ignore_ascii_case(&new_name));
            require(is_free, format!("the name `{new_name}` is taken"))?;
            self.store.update_entrant(&Entrant { name: new_name.clone(), ..entrant })
        })
    }

    /// Makes an earlier version the one that plays, and says whether that is too late for marks.
    pub fn revert(&self, name: &str, number: u32, on_time: bool) -> Result<bool> {
        let closing = self.settings.closing_time();
        let at = if on_time { now().min(closing) } else { now() };
        self.change(name, |entrant| {
            require(entrant.role == Role::Entrant, format!("`{name}` is a built-in bot"))?;
            let version =
                self.store.versions(entrant.id)?.into_iter().find(|it| it.number == number);
            let complaint = Error::Input(format!("`{name}` has no version {number} that works"));
            self.store
                .choose(&version.filter(|it| it.status == Status::Playing).ok_or(complaint)?, at)
        })?;
        Ok(at > closing)
    }

    fn change(&self, name: &str, change: impl FnOnce(Entrant) -> Result) -> Result {
        let is_house = self.settings.house.iter().any(|it| it.bot.eq_ignore_ascii_case(name));
        require(!is_house, format!("`{name}` is a house bot: change it in league.toml"))?;
        self.store.transaction(|| change(self.named(name)?))
    }
}

/// The bot that `NAME` or `NAME@FILE` means, where the file's path starts from `folder`.
pub(crate) fn built_in(text: &str, folder: &Path, settings: &LeagueSettings) -> Result<BuiltIn> {
    let unknown = || Error::Input(format!("there is no built-in bot `{text}`; see `saltern bots`"));
    let (mut bot, file) = BuiltIn::split(text).ok_or_else(unknown)?;
    file.map_or(Ok(()), |file| bot.load(&folder.join(file))).map_err(Error::input)?;
    let mut counts = settings.games.players.iter().chain(&[2]);
    counts.try_for_each(|&players| bot.check_players(players)).map_err(Error::input)?;
    Ok(bot)
}

/// One spelling for accents and spaces, and nothing that is invisible or reorders text.
fn clean_name(name: &str) -> Result<String> {
    let is_invisible = |letter: &char| {
        letter.is_control()
            || matches!(letter, '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let words = name.split_whitespace().collect::<Vec<_>>().join(" ");
    let name: String = words.nfc().filter(|letter| !is_invisible(letter)).collect();
    let complaint = format!("`{name}`: a name needs 1 to {LONGEST_NAME} characters");
    require((1..=LONGEST_NAME).contains(&name.chars().count()), complaint).map(|()| name)
}
