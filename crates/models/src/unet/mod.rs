//! Running the U-Net that `python -m saltern.train unet` trains. `docs/unet.md` draws it.

mod buffer;
mod feature_map;

use saltern_game::{PlayerId, State};

use self::{
    buffer::Buffer,
    feature_map::{FeatureMap, Stack},
};
use crate::{
    Weights, WeightsError,
    network::{Dense, sigmoid},
    planes::{Action, BoardEncoder, SeatView},
};

/// The sides of the filters of the U, and of the one that looks around a ship.
const KERNEL: usize = 3;
const SHIP_KERNEL: usize = 5;

/// A U-Net on the torus, of the depth and the widths that its file gives.
#[derive(Clone, Debug)]
pub struct UNet {
    encoder: BoardEncoder,
    /// The mean of each input, and the factor on what is left.
    mean: Vec<f32>,
    scale: Vec<f32>,
    stem: Dense,
    down: Vec<[Dense; 2]>,
    /// From the bottom upwards.
    up: Vec<Dense>,
    ship: [Dense; 2],
    actions: Dense,
    heads: Option<HeadLayers>,
}

#[derive(Clone, Debug)]
struct HeadLayers {
    site: Dense,
    board: Dense,
    verdict: Dense,
}

/// What the network makes of one player's position.
#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    /// For each of its ships, the logit of each [`Action`], with directions as on the map.
    pub scores: Vec<[f32; Action::ALL.len()]>,
    /// Absent if the network was trained without them.
    pub heads: Option<Heads>,
}

/// What the network says beyond moves.
#[derive(Clone, Debug, PartialEq)]
pub struct Heads {
    /// For each ship, the chance that the teacher would soon build a dropoff close by.
    pub sites: Vec<f32>,
    /// The chance that the teacher would buy a ship, if it could pay.
    pub spawn: f32,
}

impl UNet {
    /// The network in a weights file.
    pub fn new(file: &Weights) -> Result<Self, WeightsError> {
        let encoder = file.check("unet", &BoardEncoder::ALL.map(BoardEncoder::name))?;
        let ([inputs], mean) = file.array("mean", [None])?;
        let (_, scale) = file.array("scale", [Some(inputs)])?;
        let filter = |name: &str, inputs| Dense::convolution(file, name, inputs, KERNEL);

        let stem = filter("stem", inputs)?;
        let (mut width, mut down) = (stem.outputs(), Vec::new());
        while down.is_empty() || file.has_layer(&format!("down.{}.0", down.len())) {
            let first = filter(&format!("down.{}.0", down.len()), width)?;
            let second = filter(&format!("down.{}.1", down.len()), first.outputs())?;
            width = second.outputs();
            down.push([first, second]);
        }
        let (bottom, mut up) = (width, Vec::new());
        for [_, skip] in down.iter().rev().skip(1) {
            let layer = filter(&format!("up.{}", up.len()), skip.outputs() + width)?;
            width = layer.outputs();
            up.push(layer);
        }

        let near =
            Dense::convolution(file, "ship.0", inputs + stem.outputs() + width, SHIP_KERNEL)?;
        let hidden = Dense::linear(file, "ship.1", near.outputs(), None)?;
        let actions = Dense::linear(file, "actions", hidden.outputs(), Some(Action::ALL.len()))?;
        let heads = file.has_layer("site").then(|| {
            let site = Dense::linear(file, "site", hidden.outputs(), Some(1))?;
            let board = Dense::linear(file, "board", inputs + bottom, None)?;
            // Earlier files have a second output here, which is ignored.
            let verdict = Dense::linear(file, "verdict", board.outputs(), None)?;
            Ok(HeadLayers { site, board, verdict })
        });
        let (encoder, ship, heads) =
            (BoardEncoder::ALL[encoder], [near, hidden], heads.transpose()?);
        let (mean, scale) = (mean.into(), scale.into());
        Ok(Self { encoder, mean, scale, stem, down, up, ship, actions, heads })
    }

    /// The encoder of its planes.
    pub fn encoder(&self) -> BoardEncoder {
        self.encoder
    }

    /// Whether it has the inputs for a game of so many players.
    pub fn plays(&self, players: usize) -> bool {
        self.encoder.planes(players).len() + 1 == self.mean.len()
    }

    /// Nothing, unless it [`plays`](Self::plays) this game.
    pub fn assess(&self, state: &State, me: PlayerId) -> Option<Assessment> {
        let view = SeatView::of(state, me);
        let input = self.input(state, view)?;
        let stem = input.convolved(&self.stem);
        let mut levels: Vec<FeatureMap> = Vec::new();
        for [first, second] in &self.down {
            levels.push(levels.last().unwrap_or(&stem).pooled().convolved(first).convolved(second));
        }
        let mut decoded = levels.pop()?;
        let summary = [input.mean(), decoded.mean()].concat();
        for (skip, layer) in levels.iter().rev().zip(&self.up) {
            decoded = Stack { fine: &[skip], coarse: Some(&decoded) }.convolved(layer);
        }

        // The last layers are convolutions too, but only the cells of ships need their answers.
        let (top, orientation) =
            (Stack { fine: &[&input, &stem], coarse: Some(&decoded) }, view.orientation());
        let mut patches = Buffer::empty();
        for cell in view.ships().iter().map(|ship| orientation.cell(ship.cell)) {
            top.copy(
                (cell.x.into(), cell.y.into()),
                SHIP_KERNEL / 2,
                (SHIP_KERNEL, SHIP_KERNEL),
                &mut patches,
            );
        }
        let features = self.ship[1].relu(&self.ship[0].relu(&patches));
        let scores = self.actions.forward(&features);
        let on_map =
            |seen: &[f32]| Action::ALL.map(|action| seen[orientation.action(action) as usize]);
        Some(Assessment {
            scores: scores.chunks_exact(Action::ALL.len()).map(on_map).collect(),
            heads: self.heads.as_ref().map(|heads| heads.apply(&features, &summary)),
        })
    }

    /// The encoder's planes and the root of its first, the halite, all standardised.
    fn input(&self, state: &State, view: SeatView<'_>) -> Option<FeatureMap> {
        let (torus, count) = (state.torus(), self.mean.len() - 1);
        if !self.plays(state.players().len()) {
            return None;
        }
        let mut planes = Buffer::zeros((count + 1) * torus.area());
        let (encoded, roots) = planes.split_at_mut(count * torus.area());
        self.encoder.encode(view, encoded);
        roots.iter_mut().zip(encoded).for_each(|(root, halite)| *root = halite.sqrt());
        for ((plane, mean), scale) in
            planes.chunks_exact_mut(torus.area()).zip(&self.mean).zip(&self.scale)
        {
            plane.iter_mut().for_each(|raw| *raw = (*raw - mean) * scale);
        }
        Some(FeatureMap::from_planes(torus.width(), torus.height(), &planes))
    }
}

impl HeadLayers {
    fn apply(&self, ships: &[f32], summary: &[f32]) -> Heads {
        let verdict = self.verdict.forward(&self.board.relu(summary));
        Heads {
            sites: self.site.forward(ships).into_iter().map(sigmoid).collect(),
            spawn: sigmoid(verdict[0]),
        }
    }
}
