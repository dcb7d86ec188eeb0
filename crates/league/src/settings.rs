//! `league.toml`.

use std::{
    collections::{BTreeMap, HashSet},
    ops::RangeInclusive,
    path::PathBuf,
};

use jiff::{Timestamp, civil, tz::TimeZone};
use saltern_arena::JobSettings;
use saltern_formats::Opening;
use serde::{Deserialize, Deserializer, de};

use crate::{Error, Result, language::Language, require};

pub(crate) const TEMPLATE: &str = include_str!("league.toml");
const VERSION: i64 = 1;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LeagueSettings {
    #[serde(rename = "version")]
    _version: i64,
    #[serde(default = "default_title")]
    pub title: String,
    /// In milliseconds since 1970, as all of a league's times.
    #[serde(default, deserialize_with = "read_deadline")]
    pub deadline: Option<i64>,
    pub address: Option<String>,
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
});

table!(FinalSettings { maps: u64 = 5 });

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
    pub fn parse(text: &str) -> Result<Self> {
        let table: toml::Table = text.parse().map_err(Error::input)?;
        if let Some(version) = table.get("version").and_then(toml::Value::as_integer) {
            let complaint = format!("it has version {version}, but this Saltern reads {VERSION}");
            require(version == VERSION, complaint)?;
        }
        let settings: Self = toml::from_str(text).map_err(Error::input)?;
        settings.check().map(|()| settings)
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
        within("maps", self.finals.maps, 1..=1000)?;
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
            self.check_rule(rule).map_err(|it| Error::Input(format!("mark `{}`: {it}", rule.name)))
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

    /// The rules of a game of `turns`, or of the usual length.
    pub fn rules(&self, turns: Option<u32>) -> JobSettings {
        let turn_timeout_ms = Some(self.limits.turn_ms);
        let mut rules = JobSettings { turn_timeout_ms, ..JobSettings::default() };
        if let Some(turns) = turns {
            rules.constants = rules.constants.with_turn_limit(turns);
        }
        rules
    }

    /// The moment whose versions count for marks and the final.
    pub fn closing_time(&self) -> i64 {
        self.deadline.unwrap_or(i64::MAX)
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

fn read_deadline<'de, D: Deserializer<'de>>(from: D) -> Result<Option<i64>, D::Error> {
    let text = match toml::Value::deserialize(from)? {
        toml::Value::Datetime(time) => time.to_string(),
        toml::Value::String(text) => text,
        _ => String::new(),
    };
    let local = || {
        let mut time: civil::DateTime = text.parse()?;
        if !text.contains(':') {
            time = time.date().at(23, 59, 59, 999_000_000);
        }
        time.to_zoned_datetime(TimeZone::system()).map(|time| time.timestamp())
    };
    let complaint = |_| de::Error::custom("a deadline looks like 2030-06-30T18:00:00+02:00");
    let time: Timestamp = text.parse().or_else(|_| local()).map_err(complaint)?;
    Ok(Some(time.as_millisecond()))
}

pub(crate) fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

/// A time in this machine's zone.
pub(crate) fn show_time(milliseconds: i64) -> String {
    let time = Timestamp::from_millisecond(milliseconds).unwrap_or_default();
    time.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M %Z").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_template_holds_the_defaults_and_its_examples_are_valid() {
        let (template, bare) =
            (LeagueSettings::parse(TEMPLATE).unwrap(), LeagueSettings::parse("version = 1"));
        let tables =
            |it: LeagueSettings| (it.games, it.limits, it.site, it.finals, it.build.seconds);
        assert_eq!(tables(template), tables(bare.unwrap()));

        let is_example = |line: &&str| line.starts_with("[[") || line.contains(" = ");
        let lines =
            TEMPLATE.lines().map(|it| it.strip_prefix("# ").filter(is_example).unwrap_or(it));
        let settings = LeagueSettings::parse(&lines.collect::<Vec<_>>().join("\n")).unwrap();
        assert_eq!((settings.marks.len(), settings.languages.len()), (3, 1));
        assert_eq!(settings.deadline, Some(1_909_065_600_000));
    }

    #[test]
    fn mistakes_are_named() {
        let solo = "[[marks]]\nname = 'a'\npoints = 1\nkind = 'solo'\nsize = 32\nscore = 1\n";
        for (text, complaint) in [
            ("version = 2\nnew = 1".to_owned(), "it has version 2"),
            ("version = 1\n[limits]\nmemory = 1".to_owned(), "unknown field `memory`"),
            ("version = 1\n[games]\nplayers = [3]".to_owned(), "`players` must hold"),
            ("version = 1\n[games]\nsizes = [999]".to_owned(), "size 999"),
            ("version = 1\ndeadline = '01/02/2030'".to_owned(), "a deadline looks like"),
            (format!("version = 1\n{solo}seeds = []"), "mark `a`: it needs 1 to 1000"),
            (format!("version = 1\n{solo}seeds = [1]\nseed = 1"), "unknown field `seed`"),
        ] {
            let error = LeagueSettings::parse(&text).unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
