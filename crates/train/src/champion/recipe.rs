//! The recipe: everything that determines a run.

use std::{collections::BTreeMap, path::Path};

use saltern_bots::BuiltIn;
use saltern_formats::files;
use saltern_game::{Setup, State};
use serde::{Deserialize, Serialize};

use super::error::{Error, require};

const VERSION: u32 = 1;
/// Smaller seeds are left for evaluation.
pub(super) const FIRST_TRAINING_SEED: u32 = 65_536;

/// The contents of a file like `recipes/champion.toml`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    version: u32,
    /// The seed of the first weights, the maps and every draw.
    pub seed: u32,
    /// The hash that the result is known to have.
    #[serde(skip_serializing)]
    pub sha256: Option<String>,
    /// `revision-5`, `champion` or `champion@FILE`, to go on from its networks and parameters, or
    /// `zeros` for no corrections and the default parameters.
    pub start: String,
    #[serde(default)]
    pub(super) parameters: toml::Table,
    pub(super) network: Network,
    /// The games, and how they are learned from.
    pub training: Training,
    pub(super) matches: Matches,
    pub(super) tuning: Tuning,
    /// The duels that follow the training.
    #[serde(default)]
    pub retuning: Retuning,
    #[serde(default)]
    pub(super) result: toml::Table,
}

/// The sizes of the hidden layers.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Network {
    pub policy: Vec<usize>,
    pub critic: Vec<usize>,
}

/// The table `[training]` of a recipe.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Training {
    /// The games in which the network learns, over which the rates fall to a tenth.
    pub games: u32,
    pub(super) games_per_round: u32,
    pub(super) games_per_checkpoint: u32,
    pub(super) players: Vec<usize>,
    pub(super) sizes: Vec<usize>,
    /// Without it, games have the contest's length.
    pub(super) turns: Option<u32>,
    pub(super) policy_rate: f32,
    pub(super) critic_rate: f32,
    pub(super) critic_steps: u32,
    pub(super) critic_memory: usize,
    pub(super) pool_period: u32,
    pub(super) pool: Vec<String>,
    pub(super) pool_share: f32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Matches {
    pub validation_duels: u16,
    pub final_duels: u16,
    pub final_games_of_four: u16,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Tuning {
    pub rate: f64,
    pub steps: BTreeMap<String, f64>,
    #[serde(default)]
    pub four_player_steps: BTreeMap<String, f64>,
}

/// The table `[retuning]` of a recipe.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Retuning {
    /// Its duels.
    pub games: u32,
    pub(super) rate: f64,
    pub(super) steps: BTreeMap<String, f64>,
}

impl Recipe {
    /// The text of the recipe that Saltern ships with.
    pub const SHIPPED: &str = include_str!("../../../../recipes/champion.toml");

    /// Reads a recipe's file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = files::read_settings(path).map_err(|cause| Error::in_file(path, cause))?;
        Self::parse(&text).map_err(|cause| Error::in_file(path, cause))
    }

    /// Reads a recipe's text.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let recipe: Self = toml::from_str(text).map_err(Error::input)?;
        recipe.check().map(|()| recipe)
    }

    /// The rounds of the training and the retuning together.
    pub(super) fn rounds(&self) -> u32 {
        let retuning = self.retuning.games.div_ceil(self.training.games_per_round);
        self.training.rounds().saturating_add(retuning)
    }

    fn check(&self) -> Result<(), Error> {
        let Self { network, training, matches, tuning, retuning, .. } = self;
        let steps =
            [&tuning.steps, &tuning.four_player_steps, &retuning.steps].map(BTreeMap::values);
        let is_share = |value: f32| (0.0..=1.0).contains(&value);
        let are_layers = |sizes: &[usize]| {
            sizes.len() <= 8 && sizes.iter().all(|units| (1..=1024).contains(units))
        };
        let match_sizes =
            [matches.validation_duels, matches.final_duels, matches.final_games_of_four];
        for (holds, demand) in [
            (self.version == VERSION, "this Saltern reads only recipes of `version` 1"),
            (
                are_layers(&network.policy) && are_layers(&network.critic),
                "a network has up to 8 hidden layers, of 1 to 1024 units each",
            ),
            ((1..=1024).contains(&training.games_per_round), "`games_per_round` must be 1 to 1024"),
            (
                ![training.games, training.games_per_checkpoint, training.pool_period].contains(&0),
                "`games`, `games_per_checkpoint` and `pool_period` must be at least 1",
            ),
            (
                matches!(training.players[..], [2] | [4] | [2, 4] | [4, 2]),
                "`players` must be [2], [4] or [2, 4]",
            ),
            (
                !training.sizes.is_empty()
                    && training.sizes.iter().all(|size| (8..=128).contains(size)),
                "`sizes` must list sides from 8 to 128",
            ),
            (
                training.turns.is_none_or(|turns| (1..=1000).contains(&turns)),
                "`turns` must be 1 to 1000",
            ),
            (
                [training.policy_rate, training.critic_rate, training.pool_share]
                    .into_iter()
                    .all(is_share),
                "`policy_rate`, `critic_rate` and `pool_share` must be 0 to 1",
            ),
            (
                (1..=500_000).contains(&training.critic_memory),
                "`critic_memory` must be 1 to 500000",
            ),
            (matches.validation_duels > 0, "`validation_duels` must be at least 1"),
            (match_sizes.iter().all(|&games| games <= 10_000), "a match has at most 10000 games"),
            (
                steps
                    .into_iter()
                    .flatten()
                    .chain([&tuning.rate, &retuning.rate])
                    .all(|value| (0.0..1e6).contains(value)),
                "each `rate` of a tuning, and each step, must be 0 to 1000000",
            ),
        ] {
            require(holds, demand)?;
        }
        let mut formats = training.sizes.iter().flat_map(|&size| [(2, size), (4, size)]);
        formats.try_for_each(|format| training.opening(format, 0).map(drop))?;
        training.pool_bots().map(drop)
    }
}

impl Training {
    /// The rounds in which the network learns.
    pub(super) fn rounds(&self) -> u32 {
        self.games.div_ceil(self.games_per_round)
    }

    /// The number of players and the size of the games of a round.
    pub(super) fn format(&self, round: u32) -> (usize, usize) {
        let (round, counts) = (round as usize, self.players.len());
        (self.players[round % counts], self.sizes[round / counts % self.sizes.len()])
    }

    /// The same for a round of the retuning.
    pub(super) fn duel(&self, round: u32) -> (usize, usize) {
        (2, self.sizes[round as usize % self.sizes.len()])
    }

    /// Whether bots of the pool take every other seat in this round.
    pub(super) fn has_pool(&self, round: u32) -> bool {
        round.is_multiple_of(self.pool_period)
    }

    pub(super) fn opening(
        &self,
        (players, size): (usize, usize),
        seed: u32,
    ) -> Result<State, Error> {
        let mut setup = Setup::standard(size, players, seed).map_err(Error::input)?;
        if let Some(turns) = self.turns {
            setup.constants = setup.constants.with_turn_limit(turns);
        }
        State::new(setup).map_err(Error::input)
    }

    pub(super) fn pool_bots(&self) -> Result<Vec<BuiltIn>, Error> {
        let missing = |name| Error::input(format!("`pool` has {name:?}, which is no built-in bot"));
        self.pool.iter().map(|name| BuiltIn::named(name).ok_or_else(|| missing(name))).collect()
    }
}
