//! A champion with its own parameters and networks.

use std::{path::Path, sync::Arc};

use saltern_bots::{
    BuiltIn,
    training::{Corrections, FEATURES, Networks, Trainable},
};
use saltern_game::{PlayerId, State};
use saltern_models::{Weights, network::Mlp};

use super::{
    error::{Error, require},
    recipe::Recipe,
};
use crate::network::{random, with_zero_head};

#[derive(Clone)]
pub(super) struct Player {
    /// Only its parameters count.
    pub bot: BuiltIn,
    pub networks: Networks,
}

impl Player {
    pub fn shipped() -> Self {
        let bot = BuiltIn::named("champion").expect("it is built in");
        Self { bot, networks: Networks::default() }
    }

    /// The player that a run of `recipe` starts from, and the file of its own move model, if any.
    pub fn first(recipe: &Recipe) -> Result<(Self, Option<Weights>), Error> {
        let (mut player, mut moves) = (Self::shipped(), None);
        if let Some(start) = &recipe.start {
            let named = BuiltIn::split(start).filter(|(bot, _)| bot.name() == "champion");
            let demand =
                || format!("the start is `{start}`, but must be champion or champion@FILE");
            if let (_, Some(file)) = named.ok_or_else(|| Error::input(demand()))? {
                player.bot.load_from(Path::new(""), file).map_err(Error::input)?;
            }
        }
        require(!recipe.parameters.contains_key("weights"), "name weights in `start`")?;
        player.bot.read_table(&recipe.parameters, Path::new("")).map_err(Error::input)?;
        let mut parameters = player.bot.parameters().iter();
        require(
            parameters.all(|key| !key.name.starts_with("correction.") || key.value == 1.0),
            "training needs the parameter `correction` to be 1",
        )?;
        for file in player.bot.weights_files() {
            let blame = |cause| Error::in_file(file, cause);
            let weights = Weights::read(file).map_err(blame)?;
            player.networks = player.networks.with(&weights).map_err(blame)?;
            if weights.model() == "moves" {
                moves = Some(weights);
            }
        }
        if recipe.start.is_none() {
            let sizes = [&[FEATURES], &recipe.network.policy[..], &[1]].concat();
            player = player.with_policy(with_zero_head(random(&sizes, recipe.seed.into())));
        }
        Ok((player, moves))
    }

    pub fn policy(&self) -> Mlp {
        self.networks.corrections().0.clone()
    }

    pub fn with_policy(mut self, policy: Mlp) -> Self {
        self.networks.corrections = Some(Arc::new(Corrections(policy)));
        self
    }

    pub fn start(&self, state: &State, me: PlayerId) -> Trainable {
        Trainable::new(self.bot.parameters(), self.networks.clone(), state, me)
    }
}
