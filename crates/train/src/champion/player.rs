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
use crate::network::{random, widened, with_zero_head};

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
        match (recipe.start.as_str(), BuiltIn::split(&recipe.start)) {
            ("zeros", _) => {
                let sizes = [&[FEATURES], &recipe.network.policy[..], &[1]].concat();
                player = player.with_policy(with_zero_head(random(&sizes, recipe.seed.into())));
            }
            ("revision-5", _) => player = Self::revision_5(),
            (_, Some((bot, file))) if bot.name() == "champion" => {
                let load = |file| player.bot.load_from(Path::new(""), file);
                file.map(load).transpose().map_err(Error::input)?;
            }
            (start, _) => {
                let choices = "zeros, revision-5, champion or champion@FILE";
                return Err(Error::input(format!("the start is `{start}`, but must be {choices}")));
            }
        }
        require(!recipe.parameters.contains_key("weights"), "name weights in `start`")?;
        player.bot.read_table(&recipe.parameters, Path::new("")).map_err(Error::input)?;
        let mut parameters = player.bot.parameters().iter();
        require(
            parameters.all(|key| !key.name.starts_with("correction.") || key.value > 0.0),
            "training needs the parameter `correction` to be above 0",
        )?;
        let mut own = Networks::default();
        for file in player.bot.weights_files() {
            let blame = |cause| Error::in_file(file, cause);
            let weights = Weights::read(file).map_err(blame)?;
            own = own.with(&weights).map_err(blame)?;
            if weights.model() == "moves" {
                moves = Some(weights);
            }
        }
        player.networks =
            Networks { corrections: own.corrections.or(player.networks.corrections), ..own };
        let wider = widened(&player.policy(), &recipe.network.policy, recipe.seed.into());
        let refusal =
            "`policy` must have the layers of the start's network, and at least its units";
        Ok((player.with_policy(wider.ok_or_else(|| Error::input(refusal))?), moves))
    }

    /// The champion of `recipes/revision-5`, which an installed Saltern has too.
    fn revision_5() -> Self {
        let text = include_str!("../../../../recipes/revision-5/champion.toml");
        let bytes = include_bytes!("../../../../recipes/revision-5/corrections.safetensors");
        let (Self { mut bot, networks }, mut table) =
            (Self::shipped(), text.parse::<toml::Table>().expect("the tests read it"));
        table.remove("weights");
        bot.read_table(&table, Path::new("")).expect("the tests read it");
        let networks = Weights::from_bytes(bytes).and_then(|file| networks.with(&file));
        Self { bot, networks: networks.expect("the tests read it") }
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
