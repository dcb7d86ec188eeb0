//! `league.toml`.

use std::{
    collections::{BTreeMap, HashSet},
    ops::RangeInclusive,
    path::{Path, PathBuf},
};

use saltern_arena::{Error, Result, require, sha256};
use saltern_bots::BuiltIn;
use saltern_formats::Opening;
use serde::{Deserialize, Deserializer, de};

use crate::{
    fixture::{FinalFormats, Rules},
    language::Language,
    time::Deadline,
};

const VERSION: i64 = 1;

/// The settings of a new league, with the house bots' measured ratings.
pub(crate) fn template() -> String {
    let rated = BuiltIn::all().filter_map(|bot| Some((bot.name(), bot.rating()?)));
    rated.fold(include_str!("league.toml").to_owned(), |text, (name, rating)| {
        text.replace(&format!("\"rating of {name}\""), &format!("{rating:.0}"))
    })
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LeagueSettings {
    #[serde(rename = "version")]
    _version: i64,
    #[serde(default = "default_title")]
    pub title: String,
    /// What the front page says of the contest.
    #[serde(default)]
    pub description: String,
    /// As it was written. The calendar has its instant.
    #[serde(default, deserialize_with = "read_deadline")]
    pub deadline: Option<Deadline>,
    pub address: Option<String>,
    /// The full path of the studio's files, if the site serves them.
    pub studio: Option<PathBuf>,
    #[serde(default)]
    pub games: GameSettings,
    #[serde(default)]
    pub limits: BotLimits,
    #[serde(default)]
    pub build: BuildSettings,
    #[serde(default)]
    pub site: SiteLimits,
    #[serde(default)]
    pub house: Vec<HouseBot>,
    #[serde(default, rename = "final")]
    pub finals: FinalSettings,
    #[serde(default)]
    pub marks: Vec<MarkRule>,
    #[serde(default)]
    pub languages: Vec<Language>,
    /// A hash of the settings that can change a version's verdict.
    #[serde(skip)]
    pub build_rules: String,
}

fn default_title() -> String {
    "Halite league".to_owned()
}

/// Declares a table whose keys all have defaults.
macro_rules! table {
    ($name:ident { $($key:ident: $kind:ty = $default:expr),* $(,)? }) => {
        #[derive(Clone, Debug, PartialEq, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct $name {
            $(pub $key: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }
    };
}

table!(GameSettings {
    players: Vec<usize> = vec![2, 4],
    sizes: Vec<usize> = vec![32, 40, 48, 56, 64],
    turns: Option<u32> = None,
    enough: u64 = 1000,
});

table!(BotLimits {
    turn_ms: u64 = 2000,
    memory_mib: u64 = 1024,
    processes: u64 = 128,
    disk_mib: u64 = 64,
});

table!(BuildSettings {
    seconds: u64 = 600,
    memory_mib: u64 = 2048,
    network: bool = false,
    crates: BTreeMap<String, String> = BTreeMap::new(),
    tools: Vec<PathBuf> = Vec::new(),
});

table!(SiteLimits {
    uploads_per_hour: u32 = 10,
    uploads_mib: u32 = 200,
    requests_per_hour: u32 = 20,
    replays_mib: u32 = 1024,
    backups: usize = 3,
});

table!(FinalSettings { maps: usize = 5 });

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HouseBot {
    /// `NAME` or `NAME@FILE`, which is also its name in the league.
    pub bot: String,
    pub rating: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct MarkRule {
    pub name: String,
    pub points: f64,
    #[serde(flatten)]
    pub goal: Goal,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Goal {
    Solo {
        size: usize,
        seeds: Vec<u32>,
        score: i64,
    },
    Beat {
        bot: String,
        games: u64,
        win_rate: f64,
    },
    Rank {
        #[serde(default)]
        last: f64,
    },
}

impl LeagueSettings {
    /// Reads the settings of the league in `folder`.
    pub fn parse(text: &str, folder: &Path) -> Result<Self> {
        let table: toml::Table = text.parse().map_err(Error::input)?;
        if let Some(version) = table.get("version").and_then(toml::Value::as_integer) {
            let complaint = format!("it has version {version}, but this Saltern reads {VERSION}");
            require(version == VERSION, complaint)?;
        }
        let mut settings: Self = toml::from_str(text).map_err(Error::input)?;
        settings.check()?;
        settings
            .house
            .iter()
            .try_for_each(|house| settings.built_in(&house.bot, folder).map(drop))?;
        if let Some(studio) = &mut settings.studio {
            *studio = folder.join(&studio);
            require(studio.is_dir(), format!("`studio`: there is no folder {}", studio.display()))?;
        }
        let tables = ["limits", "build", "languages"].map(|name| table.get(name));
        settings.build_rules = sha256(serde_json::to_string(&(tables, settings.games.sizes[0]))?);
        Ok(settings)
    }

    fn check(&self) -> Result {
        let Self { games, limits, build, .. } = self;
        let is_format =
            !games.players.is_empty() && games.players.iter().all(|n| [2, 4].contains(n));
        require(is_format, "`players` must hold 2, 4 or both")?;
        require(!games.sizes.is_empty(), "`sizes` is empty")?;
        for &size in &games.sizes {
            games.players.iter().try_for_each(|&players| check_size(size, players))?;
        }
        within("turns", games.turns.unwrap_or(1).into(), 1..=100_000)?;
        within("turn_ms", limits.turn_ms, 1..=3_600_000)?;
        within("memory_mib", limits.memory_mib, 16..=1 << 20)?;
        within("memory_mib", build.memory_mib, 16..=1 << 20)?;
        within("processes", limits.processes, 8..=10_000)?;
        within("disk_mib", limits.disk_mib, 1..=1 << 20)?;
        within("seconds", build.seconds, 1..=86_400)?;
        within("maps", self.finals.maps as u64, 1..=1000)?;
        for tool in &build.tools {
            let complaint = format!("`tools`: {} is not the full path of a folder", tool.display());
            require(tool.is_absolute() && tool.is_dir(), complaint)?;
        }
        let mut names = HashSet::new();
        for HouseBot { bot, rating } in &self.house {
            require(names.insert(bot), format!("`{bot}` is a house bot twice"))?;
            let is_sound = rating.is_none_or(|rating| rating.abs() <= 10_000.0);
            require(is_sound, format!("the rating of `{bot}` must be from -10000 to 10000"))?;
        }
        self.marks.iter().try_for_each(|rule| {
            let refuse = |cause| Error::Input(format!("mark `{}`: {cause}", rule.name));
            self.check_rule(rule).map_err(refuse)
        })
    }

    fn check_rule(&self, rule: &MarkRule) -> Result {
        require((0.0..=1e6).contains(&rule.points), "`points` must be from 0 to 1000000")?;
        let namesakes = self.marks.iter().filter(|other| other.name == rule.name);
        require(namesakes.count() == 1, "two rules have this name")?;
        match &rule.goal {
            Goal::Solo { size, seeds, .. } => {
                require((1..=1000).contains(&seeds.len()), "it needs 1 to 1000 `seeds`")?;
                check_size(*size, 1)
            }
            Goal::Beat { bot, games, win_rate } => {
                let is_house = self.house.iter().any(|house| house.bot == *bot);
                require(is_house, format!("`{bot}` is not under [[house]]"))?;
                require((0.0..=1.0).contains(win_rate), "`win_rate` must be from 0 to 1")?;
                within("games", *games, 1..=1000)
            }
            Goal::Rank { last } => {
                require((0.0..=rule.points).contains(last), "`last` must be from 0 to `points`")
            }
        }
    }

    /// What games are played under.
    pub(crate) fn rules(&self) -> Rules {
        let BotLimits { turn_ms, memory_mib, processes, disk_mib } = self.limits;
        Rules { turns: self.games.turns, turn_ms, memory_mib, processes, disk_mib }
    }

    pub(crate) fn final_formats(&self) -> FinalFormats {
        let GameSettings { players, sizes, .. } = self.games.clone();
        FinalFormats { players, sizes, maps: self.finals.maps }
    }

    /// The bot that `NAME` or `NAME@FILE` means, where the file's path starts from `folder`.
    pub(crate) fn built_in(&self, text: &str, folder: &Path) -> Result<BuiltIn> {
        let unknown = format!("there is no built-in bot `{text}`; see `saltern bots`");
        let (mut bot, file) = BuiltIn::split(text).ok_or(Error::Input(unknown))?;
        file.map_or(Ok(()), |file| bot.load_from(folder, file)).map_err(Error::input)?;
        let mut counts = self.games.players.iter().chain(&[2]);
        counts.try_for_each(|&players| bot.check_players(players)).map_err(Error::input)?;
        Ok(bot)
    }

    pub(crate) fn is_house_bot(&self, name: &str) -> bool {
        self.house.iter().any(|house| house.bot.eq_ignore_ascii_case(name))
    }
}

fn within(key: &str, value: u64, range: RangeInclusive<u64>) -> Result {
    let complaint = format!("`{key}` must be from {} to {}", range.start(), range.end());
    require(range.contains(&value), complaint)
}

fn check_size(size: usize, players: usize) -> Result {
    let refuse = |cause| Error::Input(format!("size {size}: {cause}"));
    Opening::standard(size, players, 0).map(drop).map_err(refuse)
}

fn read_deadline<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Deadline>, D::Error> {
    let text = match toml::Value::deserialize(from)? {
        toml::Value::Datetime(time) => time.to_string(),
        toml::Value::String(text) => text,
        _ => String::new(),
    };
    Deadline::parse(&text).map(Some).map_err(de::Error::custom)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<LeagueSettings> {
        LeagueSettings::parse(text, Path::new("."))
    }

    #[test]
    fn the_template_holds_the_defaults_and_its_examples_are_valid() {
        let text = template();
        let (template, bare) = (parse(&text).unwrap(), parse("version = 1"));
        let tables =
            |all: LeagueSettings| (all.games, all.limits, all.site, all.finals, all.build.seconds);
        assert_eq!(tables(template), tables(bare.unwrap()));

        let is_example = |line: &&str| line.starts_with("[[") || line.contains(" = ");
        let lines =
            text.lines().map(|line| line.strip_prefix("# ").filter(is_example).unwrap_or(line));
        let lines = lines.filter(|line| !line.starts_with("studio"));
        let settings = parse(&lines.collect::<Vec<_>>().join("\n")).unwrap();
        assert_eq!((settings.marks.len(), settings.languages.len()), (3, 1));
        for house in &settings.house {
            assert_eq!(house.rating, BuiltIn::named(&house.bot).unwrap().rating().map(f64::round));
        }
        let deadline = settings.deadline.unwrap().instant(&jiff::tz::TimeZone::UTC);
        assert_eq!(deadline.millis(), 1_909_065_600_000);
    }

    #[test]
    fn mistakes_are_named() {
        let solo = "[[marks]]\nname = 'a'\npoints = 1\nkind = 'solo'\nsize = 32\nscore = 1\n";
        for (text, complaint) in [
            ("version = 2\nnew = 1".to_owned(), "it has version 2"),
            ("version = 1\n[limits]\nmemory = 1".to_owned(), "unknown field `memory`"),
            ("version = 1\n[games]\nplayers = [3]".to_owned(), "`players` must hold"),
            ("version = 1\n[games]\nsizes = [999]".to_owned(), "size 999"),
            ("version = 1\nstudio = 'none'".to_owned(), "`studio`: there is no folder"),
            ("version = 1\ndeadline = '01/02/2030'".to_owned(), "a deadline looks like"),
            (format!("version = 1\n{solo}seeds = []"), "mark `a`: it needs 1 to 1000"),
            (format!("version = 1\n{solo}seeds = [1]\nseed = 1"), "unknown field `seed`"),
        ] {
            let error = parse(&text).unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
