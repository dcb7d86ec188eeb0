//! Examples from recorded games, and fitting the machine to them.

use fastrand::Rng;
use libsvm_rs::{SvmModel, SvmNode, SvmParameter, SvmProblem};
use saltern_formats::{
    Recording,
    replay::{Rejection, Replay},
};
use saltern_game::{Command, Direction, PlayerId, Ship, State};
use saltern_models::{
    checksum,
    ship::{Symmetry, way_home},
    svm::{FEATURES, Features, Svm, encode},
};

use super::settings::{Settings, Stage};

/// An even sample of the moves that teachers made, each turned or mirrored at random.
#[derive(Clone, Debug)]
pub(super) struct Examples {
    /// In random order, so that any first part is a sample too.
    pub(super) kept: Vec<(Features, Direction)>,
    limit: usize,
    seen: usize,
    rng: Rng,
}

impl Examples {
    /// Room for `limit` moves.
    pub fn new(limit: usize, seed: u64) -> Self {
        Self { kept: Vec::new(), limit, seen: 0, rng: Rng::with_seed(seed) }
    }

    /// Samples the first `turns` turns of a game, or nothing if they do not re-simulate.
    pub fn add(
        &mut self,
        replay: &Replay,
        teachers: &[PlayerId],
        turns: u32,
    ) -> Result<(), Rejection> {
        let recording = Recording::from_first_turns(replay, turns)?;
        let (mut cursor, mut found) = (recording.seek(1), Vec::new());
        loop {
            let state = cursor.state().clone();
            if !cursor.advance() {
                break;
            }
            for ship in state.ships().filter(|ship| teachers.contains(&ship.owner)) {
                let mut orders = cursor.orders()[ship.owner.index()].iter();
                let made = match orders.find(|order| order.ship() == Some(ship.id)) {
                    Some(&Command::Move(_, way)) => way,
                    Some(_) => continue,
                    None => Direction::Still,
                };
                if is_instructive(&state, ship, made) {
                    let symmetry = Symmetry::random(&mut self.rng);
                    let label =
                        Direction::ALL.into_iter().find(|&seen| symmetry.direction(seen) == made);
                    found.extend(label.map(|label| (encode(&state, ship, symmetry), label)));
                }
            }
        }
        found.into_iter().for_each(|example| self.offer(example));
        Ok(())
    }

    /// Reservoir sampling, joined with the inside-out shuffle.
    pub(super) fn offer(&mut self, example: (Features, Direction)) {
        self.seen += 1;
        let place = self.rng.u64(..self.seen as u64) as usize;
        if self.seen <= self.limit {
            self.kept.push(example);
            self.kept.swap(place, self.seen - 1);
        } else if place < self.limit {
            self.kept[place] = example;
        }
    }

    /// How many moves it holds.
    pub fn count(&self) -> usize {
        self.kept.len()
    }

    /// A hash of the moves that it holds.
    pub fn fingerprint(&self) -> String {
        let bytes = |(features, way): &(Features, Direction)| {
            (*features).into_iter().flat_map(f32::to_le_bytes).chain([*way as u8])
        };
        checksum([self.kept.iter().flat_map(bytes).collect::<Vec<_>>()])
    }

    /// The machine for the first `count` moves. `None` if they are all of one kind.
    pub fn fit(&self, count: usize, settings: &Settings) -> Option<Svm> {
        let model = self.solve(count, settings)?;
        let rows = 0..model.sv.len();
        let mut vectors = vec![0.0; rows.len() * FEATURES];
        for (vector, nodes) in vectors.chunks_mut(FEATURES).zip(&model.sv) {
            nodes.iter().for_each(|node| vector[node.index as usize - 1] = node.value as f32);
        }
        let classes = model.label.iter().map(|&label| Direction::ALL[label as usize]);
        let coefficients =
            rows.flat_map(|row| model.sv_coef.iter().map(move |column| column[row] as f32));
        Some(Svm {
            gamma: settings.gamma as f32,
            classes: classes.zip(model.n_sv.iter().copied()).collect(),
            vectors,
            coefficients: coefficients.collect(),
            thresholds: model.rho.iter().map(|&rho| rho as f32).collect(),
        })
    }

    pub(super) fn solve(&self, count: usize, settings: &Settings) -> Option<SvmModel> {
        let &Settings { cost, gamma, stay_weight, .. } = settings;
        let examples = &self.kept[..count.min(self.count())];
        let counts =
            Direction::ALL.map(|way| examples.iter().filter(|(_, made)| *made == way).count());
        let present: Vec<_> = (0..).zip(counts).filter(|&(_, count)| count > 0).collect();
        if present.len() < 2 {
            return None;
        }
        // Every kind of move weighs the same in all, however rare it is, before `stay_weight`.
        let even = examples.len() as f64 / present.len() as f64;
        let factor = |label| if label == Direction::Still as i32 { stay_weight } else { 1.0 };
        let weight = |&(label, count): &(i32, usize)| (label, factor(label) * even / count as f64);
        let weight = present.iter().map(weight).collect();
        let problem = SvmProblem {
            labels: examples.iter().map(|&(_, made)| f64::from(made as u8)).collect(),
            instances: examples.iter().map(|(features, _)| sparse(features)).collect(),
        };
        libsvm_rs::set_quiet(true);
        let settings = SvmParameter { gamma, c: cost, weight, ..SvmParameter::default() };
        Some(libsvm_rs::train::svm_train(&problem, &settings))
    }

    /// How well `machine` predicts these moves, having been fitted to `moves` others.
    pub fn score(&self, machine: &Svm, moves: usize) -> Stage {
        let mut tallies = [(0.0, 0.0); 5];
        for (features, made) in &self.kept {
            let (hits, count) = &mut tallies[*made as usize];
            *hits += f64::from(machine.classify(features) == *made);
            *count += 1.0;
        }
        let recalls: Vec<f64> = tallies
            .iter()
            .filter(|(_, count)| *count > 0.0)
            .map(|(hits, count)| hits / count)
            .collect();
        Stage {
            moves,
            support_vectors: machine.support_vectors(),
            accuracy: tallies.iter().map(|(hits, _)| hits).sum::<f64>()
                / self.count().max(1) as f64,
            balanced_accuracy: recalls.iter().sum::<f64>() / recalls.len().max(1) as f64,
        }
    }
}

/// A ship without fuel had no choice. The way home is left to a rule, and as the features lack the
/// cargo, it would only teach ships to leave good cells.
fn is_instructive(state: &State, ship: &Ship, made: Direction) -> bool {
    let ((dx, dy), (east, south)) = (way_home(state, ship), made.offset());
    let is_laden = 2 * ship.cargo > state.constants().max_energy;
    state.can_move(ship) && !(is_laden && dx * east + dy * south > 0)
}

pub(super) fn sparse(features: &Features) -> Vec<SvmNode> {
    let present = (1..).zip(features).filter(|&(_, &value)| value != 0.0);
    present.map(|(index, &value)| SvmNode { index, value: value.into() }).collect()
}
