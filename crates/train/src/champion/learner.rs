//! The policy gradient, and the critic that steadies it.

use fastrand::Rng;
use saltern_bots::training::{FEATURES, Features};
use saltern_models::{Weights, WeightsError, network::Mlp};

use super::{
    credit,
    episode::{Episode, is_of_pool},
    recipe::Training,
};
use crate::network::{Adam, Gradient, Shampoo, numbers, numbers_mut, restore, store};

/// A lower λ gives less noise, and relies more on the critic. The high one trains the critic, and
/// judges moves that may collide, since a spill takes many turns to recover.
const LOW_LAMBDA: f32 = 0.88;
const HIGH_LAMBDA: f32 = 0.96;
/// At 1, the best logits would be the moves' true values over the softmax's temperature.
const ENTROPY_WEIGHT: f32 = 0.8;
/// How far the mean of the policy moves towards the latest one in each round.
const MEAN_GAIN: f32 = 0.01;
/// The halite that an output of 1 of the critic stands for.
const VALUE_UNIT: f32 = 300.0;
const LEAST_NOISE: f32 = 0.25;
/// An early decision counts as its halite grows, up to this.
const HIGHEST_IMPORTANCE: f32 = 4.0;
/// The critic learns from a memory of many games, since one game is all of one map.
const REMEMBERED_PER_GAME: usize = 3_000;
const CRITIC_BATCH: usize = 512;

/// A ship's position, and the critic's two targets: its value, and the noise in its advantage.
type Example = (Features, [f32; 2]);

pub(super) struct Learner {
    policy: Shampoo,
    /// A running mean of the policy, which has less of the noise of the latest rounds.
    pub mean_policy: Mlp,
    critic: Adam,
    memory: Vec<Example>,
}

/// What is learned from one game.
pub(super) struct Batch {
    gradient: Gradient,
    examples: Vec<Example>,
    pub decisions: u64,
    /// The sum over the decisions, in halite².
    pub squared_advantages: f64,
}

impl Learner {
    pub fn new(policy: Mlp, critic: Mlp) -> Self {
        let mean_policy = policy.clone();
        Self {
            policy: Shampoo::new(policy),
            mean_policy,
            critic: Adam::new(critic),
            memory: Vec::new(),
        }
    }

    pub fn policy(&self) -> &Mlp {
        self.policy.network()
    }

    pub fn batch(&self, episode: &Episode, rng: &mut Rng) -> Batch {
        let estimates = episode.turns.iter().map(|steps| {
            let rows: Vec<_> = steps.iter().map(|step| step.decision.position).collect();
            let outputs = self.critic.network().forward(rows.as_flattened());
            outputs.chunks(2).map(|pair| (pair[0] * VALUE_UNIT, pair[1])).unzip()
        });
        let (values, noises): (Vec<Vec<f32>>, Vec<Vec<f32>>) = estimates.unzip();
        let [short, long] =
            [LOW_LAMBDA, HIGH_LAMBDA].map(|lambda| credit::advantages(episode, &values, lambda));
        let count: usize = episode.turns.iter().map(Vec::len).sum();
        let gradient = Gradient::zero(self.policy());
        let mut batch =
            Batch { gradient, examples: Vec::new(), decisions: 0, squared_advantages: 0.0 };
        for (turn, steps) in episode.turns.iter().enumerate() {
            let local = credit::local_advantages(episode, steps, &short[turn], &long[turn]);
            let importance = episode.growth[turn].min(HIGHEST_IMPORTANCE);
            let (mut rows, mut deltas) = (Vec::new(), Vec::new());
            for (index, decision) in steps.iter().map(|step| &step.decision).enumerate() {
                if episode.has_pool && is_of_pool(decision.ship.owner) {
                    continue;
                }
                let advantage = local[index] + ENTROPY_WEIGHT * decision.entropy_bonus;
                // Quiet positions say more about a move than battles do.
                let weight = importance / (VALUE_UNIT * noises[turn][index].max(LEAST_NOISE));
                for (row, gradient) in &decision.moves {
                    rows.push(*row);
                    deltas.push(-gradient * advantage * weight);
                }
                if rng.usize(..count) < REMEMBERED_PER_GAME {
                    let targets = [values[turn][index] + long[turn][index], local[index].abs()];
                    batch
                        .examples
                        .push((decision.position, targets.map(|halite| halite / VALUE_UNIT)));
                }
                batch.decisions += 1;
                batch.squared_advantages += f64::from(advantage * advantage);
            }
            let rows = rows.as_flattened();
            batch.gradient.add(self.policy(), rows, |outputs| outputs.copy_from_slice(&deltas));
        }
        batch
    }

    /// One round's updates. `decay` multiplies the rates.
    pub fn train(&mut self, batches: &[Batch], settings: &Training, decay: f32, rng: &mut Rng) {
        let (mut gradient, capacity) = (Gradient::zero(self.policy()), settings.critic_memory);
        for batch in batches {
            gradient.merge(&batch.gradient);
            for &example in &batch.examples {
                match self.memory.len() < capacity {
                    true => self.memory.push(example),
                    false => self.memory[rng.usize(..capacity)] = example,
                }
            }
        }
        if self.memory.is_empty() {
            return;
        }
        // Both start slowly, while the memory holds few games and the optimisers have seen few gradients.
        let decay = decay * (4.0 * self.memory.len() as f32 / capacity as f32).min(1.0);
        self.policy.apply(&gradient, settings.policy_rate * decay);
        let means = numbers_mut(&mut self.mean_policy).zip(numbers(self.policy.network()));
        means.for_each(|(mean, latest)| *mean += MEAN_GAIN * (latest - *mean));
        for _ in 0..settings.critic_steps {
            let draw = |_| self.memory[rng.usize(..self.memory.len())];
            let (rows, targets): (Vec<_>, Vec<[f32; 2]>) = (0..CRITIC_BATCH).map(draw).unzip();
            self.critic.step(rows.as_flattened(), settings.critic_rate * decay, |outputs| {
                let pairs = outputs.iter_mut().zip(targets.as_flattened());
                pairs.for_each(|(output, target)| *output -= target);
            });
        }
    }

    pub fn is_finite(&self) -> bool {
        numbers(self.policy())
            .chain(numbers(self.critic.network()))
            .all(|number| number.is_finite())
    }

    /// `file`, with all of its state added.
    pub fn store(&self, file: Weights) -> Weights {
        let file = store(file, "mean_policy", numbers(&self.mean_policy));
        let rows =
            self.memory.iter().flat_map(|(position, targets)| position.iter().chain(targets));
        self.critic.store(self.policy.store(file, "policy"), "critic").with(
            "memory",
            &[self.memory.len(), FEATURES + 2],
            rows.copied().collect(),
        )
    }

    /// Takes the state that [`Self::store`] added, for a memory of `examples`.
    pub fn restore(&mut self, file: &Weights, examples: usize) -> Result<(), WeightsError> {
        self.policy.restore(file, "policy")?;
        self.critic.restore(file, "critic")?;
        restore(file, "mean_policy", numbers_mut(&mut self.mean_policy))?;
        let (_, rows) = file.array("memory", [Some(examples), Some(FEATURES + 2)])?;
        let example = |row: &[f32]| {
            (std::array::from_fn(|index| row[index]), [row[FEATURES], row[FEATURES + 1]])
        };
        self.memory = rows.chunks(FEATURES + 2).map(example).collect();
        Ok(())
    }

    /// The examples in the critic's memory.
    pub fn examples(&self) -> usize {
        self.memory.len()
    }
}
