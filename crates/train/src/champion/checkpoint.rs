//! The files of a run. `champion@FOLDER/champion.toml` plays its result.
//!
//! The checkpoint is one file, which is replaced whole. The others follow from it, so a kill at any
//! moment does no harm.

use std::{
    fs,
    path::{Path, PathBuf},
};

use saltern_bots::{BuiltIn, training::Corrections};
use saltern_formats::output::{Guard, Kind, Output};
use saltern_models::{Weights, moves};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::error::{Error, require};

const MODEL: &str = "champion-checkpoint";
/// It stands in the place of an encoder's name, and rises when the layout changes.
const LAYOUT: &str = "checkpoint-v2";
const CORRECTIONS_FILE: &str = "corrections.safetensors";
const MOVES_FILE: &str = "moves.safetensors";
const HEADING: &str = "# Written by `saltern train champion`. Use as champion@FILE.\n";

const CHECKPOINT: Kind =
    Kind { name: "checkpoint", recognises: |head| Weights::begins(head, MODEL) };
const PARAMETERS: Kind =
    Kind { name: "result of a training", recognises: |head| head.starts_with(HEADING.as_bytes()) };
const CURVES: Kind = Kind {
    name: "file of learning curves",
    recognises: |head| head.starts_with(b"games,decisions,"),
};

/// The figures of one checkpoint.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The games so far.
    pub games: u32,
    /// The decisions that were learned from since the checkpoint before.
    pub decisions: u64,
    /// The root mean square of their advantages, in halite.
    pub advantage_deviation: f64,
    /// The percentage of the validation duels that it won against the shipped champion.
    pub validation_wins: f64,
    /// Its mean margin in them, in percent.
    pub validation_margin: f64,
}

/// What a checkpoint holds beside its arrays.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The recipe, with a hash of the player that it starts from.
    pub inputs: Value,
    pub rounds: u32,
    pub examples: usize,
    pub curve: Vec<Point>,
}

impl Progress {
    /// A checkpoint without arrays yet.
    pub fn to_file(&self) -> Weights {
        Weights::new(MODEL, LAYOUT, serde_json::json!(self))
    }
}

pub(super) struct Folder {
    checkpoint: Output,
    corrections: Output,
    moves: Output,
    parameters: Output,
    curves: Output,
}

impl Folder {
    /// Claims the files of a run that reads `inputs`.
    pub fn claim(path: &Path, inputs: &[PathBuf]) -> Result<Self, Error> {
        require(!path.is_file(), format!("{} is a file, and a folder is needed", path.display()))?;
        fs::create_dir_all(path).map_err(|cause| Error::in_file(path, cause))?;
        let mut guard = Guard::new(inputs);
        let mut claim = |name, kind| guard.claim(&path.join(name), kind).map_err(Error::input);
        let folder = Self {
            checkpoint: claim("checkpoint.safetensors", CHECKPOINT)?,
            corrections: claim(CORRECTIONS_FILE, Corrections::OUTPUT)?,
            moves: claim(MOVES_FILE, moves::OUTPUT)?,
            parameters: claim("champion.toml", PARAMETERS)?,
            curves: claim("curves.csv", CURVES)?,
        };
        for file in [folder.corrections.path(), folder.moves.path()] {
            let refusal =
                format!("{} has no checkpoint, and would be written over", file.display());
            require(folder.checkpoint.path().exists() || !file.exists(), refusal)?;
        }
        Ok(folder)
    }

    pub fn parameter_file(&self) -> &Path {
        self.parameters.path()
    }

    pub fn blame(&self, cause: impl std::fmt::Display) -> Error {
        Error::in_file(self.checkpoint.path(), cause)
    }

    /// The checkpoint, if there is one.
    pub fn read(&self) -> Result<Option<(Progress, Weights)>, Error> {
        if !self.checkpoint.path().exists() {
            return Ok(None);
        }
        let file = Weights::read(self.checkpoint.path()).map_err(|cause| self.blame(cause))?;
        file.check(MODEL, &[LAYOUT]).map_err(|cause| self.blame(cause))?;
        let progress = Progress::deserialize(file.training()).map_err(|cause| self.blame(cause))?;
        Ok(Some((progress, file)))
    }

    pub fn save(&self, checkpoint: &Weights) -> Result<(), Error> {
        Ok(self.checkpoint.write(&checkpoint.to_bytes())?)
    }

    /// Writes the files that follow from the checkpoint.
    pub fn publish(
        &self,
        champion: &BuiltIn,
        corrections: &Weights,
        moves: Option<&Weights>,
        curve: &[Point],
    ) -> Result<(), Error> {
        self.corrections.write(&corrections.to_bytes())?;
        moves.iter().try_for_each(|weights| self.moves.write(&weights.to_bytes()))?;
        let files = &[CORRECTIONS_FILE, MOVES_FILE][..1 + usize::from(moves.is_some())];
        let mut text = format!("{HEADING}weights = {}\n", toml::Value::from(files.to_vec()));
        // Every value is listed, since the network suits these and not later defaults.
        for parameter in champion.parameters() {
            text += &format!("{parameter}\n");
        }
        self.parameters.write(text.as_bytes())?;
        let mut table = csv::Writer::from_writer(Vec::new());
        curve.iter().try_for_each(|point| table.serialize(point)).map_err(Error::input)?;
        Ok(self.curves.write(&table.into_inner().map_err(Error::input)?)?)
    }
}
