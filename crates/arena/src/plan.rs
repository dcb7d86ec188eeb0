//! What a run is asked to play.

use std::collections::BTreeMap;

use saltern_stats::Sprt;
use serde::{Deserialize, Serialize};

use crate::{
    Error, JobSettings, NamedBot,
    bots::Identity,
    error::{Result, require},
};

const MAX_BOTS: usize = 256;

/// What a run is asked to play.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The bots. The first is the one that a gauntlet and a sequential test are about.
    pub bots: Vec<NamedBot>,
    /// Who meets whom.
    pub pairing: Pairing,
    /// How many of the first bots are compared in a paired run. The last of them is the baseline.
    pub variants: usize,
    /// The kinds of game.
    pub format: Format,
    /// Whether a map gets one game, with seats taken in turn, in place of one for each rotation.
    pub one_game_per_seed: bool,
    /// The test that ends the run.
    pub sprt: Option<Sprt>,
    /// The games in all. `None` is no limit.
    pub games: Option<u64>,
    /// The seed of the first map. `None` is that of the run to be resumed, or else a random one.
    pub seed: Option<u32>,
}

impl Plan {
    /// A round robin of 100 two-player games on all the contest's sizes.
    pub fn new(bots: Vec<NamedBot>) -> Self {
        Self {
            bots,
            pairing: Pairing::RoundRobin,
            variants: 2,
            format: Format::default(),
            one_game_per_seed: false,
            sprt: None,
            games: Some(100),
            seed: None,
        }
    }

    pub(crate) fn settings(&self) -> Result<RunSettings> {
        let count = self.bots.len();
        require((1..=MAX_BOTS).contains(&count), format!("there must be 1 to {MAX_BOTS} bots"))?;
        require(
            count > 1 || self.format.players == [1],
            "one bot can only play alone: add another",
        )?;
        require(count > 1 || self.sprt.is_none(), "a sequential test needs two bots")?;
        require(
            self.pairing != Pairing::Paired
                || ((2..count).contains(&self.variants) && !self.format.players.contains(&1)),
            "two or more versions are compared against at least one opponent, in games of 2 or 4 players",
        )?;
        require(
            self.variants == 2 || self.sprt.is_none(),
            "a sequential test compares two versions: give --games to compare more",
        )?;
        self.format.check()?;
        self.sprt.as_ref().map_or(Ok(()), Sprt::check).map_err(Error::Input)?;
        let twins = self.twins();
        let is_unchanged = self.sprt.is_none() && (count <= 2 || self.format.players == [1]);
        Ok(RunSettings {
            names: self.bots.iter().map(|bot| bot.name.clone()).collect(),
            pairing: self.pairing,
            variants: self.variants,
            format: self.format.clone(),
            one_game_per_seed: self.one_game_per_seed,
            sprt: self.sprt,
            twins,
            revision: if self.pairing == Pairing::Ladder && count > 2 {
                2
            } else {
                u32::from(!is_unchanged)
            },
        })
    }

    /// Each built-in bot that repeats an earlier one in all but its name, and the first of those.
    fn twins(&self) -> BTreeMap<usize, usize> {
        let unnamed = |bot: &NamedBot| Identity { name: String::new(), ..Identity::of(bot) };
        let bots: Vec<_> = self.bots.iter().map(unnamed).collect();
        let built_in = bots.iter().enumerate().filter(|(_, bot)| bot.parameters.is_some());
        built_in
            .filter_map(|(place, bot)| {
                Some((place, bots[..place].iter().position(|earlier| earlier == bot)?))
            })
            .collect()
    }
}

/// What two commands must share to be the same run. It is stored, so a new field needs a default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RunSettings {
    pub names: Vec<String>,
    pub pairing: Pairing,
    #[serde(default = "two")]
    pub variants: usize,
    pub format: Format,
    pub one_game_per_seed: bool,
    pub sprt: Option<Sprt>,
    /// Built-in bots that are the same as an earlier one, by their places in `names`.
    #[serde(default)]
    pub twins: BTreeMap<usize, usize>,
    /// Raised for the runs whose schedule or stopping rule changes, so that none resumes under another.
    #[serde(default)]
    pub revision: u32,
}

fn two() -> usize {
    2
}

impl RunSettings {
    /// Whether the run asks how good its first bot is, and not which is best.
    pub fn is_about_first_bot(&self) -> bool {
        self.names.len() <= 2 || self.fixed_bots() > 0 || self.sprt.is_some()
    }

    /// How many of the first bots play on every map.
    pub fn fixed_bots(&self) -> usize {
        match self.pairing {
            Pairing::RoundRobin | Pairing::Ladder => 0,
            Pairing::Gauntlet => 1,
            Pairing::Paired => self.variants,
        }
    }

    /// In a paired run, the variant with which those before it are compared.
    pub fn baseline(&self) -> Option<usize> {
        (self.pairing == Pairing::Paired).then(|| self.variants - 1)
    }

    /// The games on one map.
    pub fn group_size(&self, players: usize) -> usize {
        let rotations = if self.one_game_per_seed { 1 } else { players };
        if players == 1 { self.names.len() } else { rotations * self.fixed_bots().max(1) }
    }
}

/// Who meets whom. With two bots, each is a match head to head.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pairing {
    /// Everyone meets everyone equally often.
    RoundRobin,
    /// The first bot is in every game.
    Gauntlet,
    /// Everyone plays equally often, against those whose ratings are closest.
    Ladder,
    /// The first bots, which are variants of one, never meet. Each plays the others, on the same maps and in the same seats.
    Paired,
}

/// How bots fill four seats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fill {
    /// As many different bots as there are. Two bots play two and two.
    Even,
    /// One bot against three copies of another.
    OneVsRest,
}

/// The kinds of game in a run, which are played in turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Format {
    /// The numbers of players: 1, 2 or 4.
    pub players: Vec<usize>,
    /// The sides of the maps.
    pub sizes: Vec<usize>,
    /// How bots fill four seats.
    pub fill: Fill,
    /// The constants and time limits.
    pub rules: JobSettings,
}

impl Default for Format {
    fn default() -> Self {
        let sizes = vec![32, 40, 48, 56, 64];
        Self { players: vec![2], sizes, fill: Fill::Even, rules: JobSettings::default() }
    }
}

impl Format {
    /// Refuses player counts and sizes that cannot be played.
    pub fn check(&self) -> Result {
        require(!self.players.is_empty() && !self.sizes.is_empty(), "there is no kind of game")?;
        for &players in &self.players {
            let complaint = format!("a game has 1, 2 or 4 players, not {players}");
            require([1, 2, 4].contains(&players), complaint)?;
            for &size in &self.sizes {
                self.rules.opening(size, players, 0)?;
            }
        }
        Ok(())
    }
}
