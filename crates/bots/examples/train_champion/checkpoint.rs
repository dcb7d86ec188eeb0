//! The files of a run. `champion@FOLDER/champion.toml` plays its result.

use std::path::Path;

use anyhow::{Context, Result};
use saltern_bots::{
    BuiltIn,
    training::{Corrections, FEATURES},
};
use saltern_formats::files;
use saltern_models::{
    Weights,
    network::{Adam, Mlp},
};

const POLICY: &str = "corrections.safetensors";
const CRITIC: &str = "critic.safetensors";
const PARAMETERS: &str = "champion.toml";

pub struct Checkpoint {
    /// The rounds that have been played.
    pub round: u32,
    pub policy: Mlp,
    pub critic: Mlp,
    pub champion: BuiltIn,
}

impl Checkpoint {
    /// The run in `folder`, or a new one if that is empty or missing.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut champion = BuiltIn::named("champion").expect("it is built in");
        let named = || folder.display().to_string();
        std::fs::create_dir_all(folder).with_context(named)?;
        if folder.read_dir().with_context(named)?.next().is_none() {
            let random = |sizes: &[usize]| Adam::new(sizes, 1).network().clone().with_zero_head();
            let (policy, critic) = (random(&[FEATURES, 48, 16, 1]), random(&[FEATURES, 64, 32, 2]));
            return Ok(Self { round: 0, policy, critic, champion });
        }
        champion.load(&folder.join(PARAMETERS))?;
        let read = |name: &str, outputs| -> Result<(Mlp, u32)> {
            let path = folder.join(name);
            let named = || path.display().to_string();
            let weights = Weights::read(&path).with_context(named)?;
            let round = weights.training()["rounds"].as_u64().context("it has no count of rounds");
            Ok((
                Mlp::read(&weights, FEATURES, outputs).with_context(named)?,
                round.with_context(named)? as u32,
            ))
        };
        let ((policy, round), (critic, _)) = (read(POLICY, 1)?, read(CRITIC, 2)?);
        Ok(Self { round, policy, critic, champion })
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        let training = serde_json::json!({ "made_by": "train_champion", "rounds": self.round });
        let policy = self.policy.store(Corrections::empty_file(training.clone()));
        let critic = self.critic.store(Weights::new("critic", policy.encoder(), training));
        let mut text = format!("weights = \"{POLICY}\"\n");
        let defaults = BuiltIn::named("champion").expect("it is built in");
        for (ours, default) in self.champion.parameters().iter().zip(defaults.parameters()) {
            if ours != default {
                text += &format!("{} = {:.4}\n", ours.name, ours.value);
            }
        }
        for (name, bytes) in
            [(CRITIC, critic.to_bytes()), (POLICY, policy.to_bytes()), (PARAMETERS, text.into())]
        {
            let path = folder.join(name);
            files::replace(&path, &bytes).with_context(|| path.display().to_string())?;
        }
        Ok(())
    }
}
