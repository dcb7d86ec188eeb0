//! The policy gradient, and the critic that steadies it.

use fastrand::Rng;
use saltern_bots::training::Features;
use saltern_models::network::{Adam, Gradient, Mlp};

use crate::{
    credit,
    episode::{Episode, is_of_pool},
};

const POLICY_RATE: f32 = 0.0015;
/// A shorter trace has less noise, and relies more on the critic. The long one trains the critic,
/// and judges moves that may collide, since a spill takes many turns to recover.
const SHORT_TRACE: f32 = 0.88;
const LONG_TRACE: f32 = 0.96;
/// At 1, the best logits would be the moves' true values over the softmax's temperature.
const ENTROPY_WEIGHT: f32 = 0.8;
/// How far the mean of the policy moves towards the latest one in each round.
const MEAN_GAIN: f32 = 0.02;
/// The halite that an output of 1 of the critic stands for.
const VALUE_UNIT: f32 = 300.0;
const LEAST_NOISE: f32 = 0.25;
/// An early decision counts as its halite grows, up to this.
const HIGHEST_IMPORTANCE: f32 = 4.0;
const CRITIC_RATE: f32 = 0.002;
/// The critic learns from a memory of some hundred games, since one game is all of one map.
const MEMORY: usize = 400_000;
const REMEMBERED_PER_GAME: usize = 3_000;
const CRITIC_STEPS: usize = 16;
const CRITIC_BATCH: usize = 512;

/// A ship's position, and the critic's two targets: its value, and the noise in its advantage.
type Example = (Features, [f32; 2]);

pub struct Learner {
    policy: Adam,
    /// A running mean of the policy, which has less of the noise of the latest rounds.
    pub mean_policy: Mlp,
    critic: Adam,
    memory: Vec<Example>,
    /// Since the last report: the decisions, and the sum of their squared advantages.
    tally: (f64, f64),
}

/// What one game teaches.
pub struct Lesson {
    gradient: Gradient,
    values: Vec<Example>,
    tally: (f64, f64),
}

impl Learner {
    pub fn new(policy: Mlp, critic: Mlp) -> Self {
        let (mean_policy, critic) = (policy.clone(), Adam::resume(critic));
        let policy = Adam::resume(policy);
        Self { policy, mean_policy, critic, memory: Vec::new(), tally: (0.0, 0.0) }
    }

    pub fn policy(&self) -> &Mlp {
        self.policy.network()
    }

    pub fn critic(&self) -> &Mlp {
        self.critic.network()
    }

    pub fn study(&self, episode: &Episode, rng: &mut Rng) -> Lesson {
        let estimates = episode.turns.iter().map(|steps| {
            let rows: Vec<_> = steps.iter().map(|it| it.decision.position).collect();
            let outputs = self.critic().forward(rows.as_flattened());
            outputs.chunks(2).map(|it| (it[0] * VALUE_UNIT, it[1])).unzip()
        });
        let (values, noises): (Vec<Vec<f32>>, Vec<Vec<f32>>) = estimates.unzip();
        let [short, long] =
            [SHORT_TRACE, LONG_TRACE].map(|trace| credit::advantages(episode, &values, trace));
        let count: usize = episode.turns.iter().map(Vec::len).sum();
        let gradient = Gradient::zero(self.policy());
        let mut lesson = Lesson { gradient, values: Vec::new(), tally: (0.0, 0.0) };
        for (turn, steps) in episode.turns.iter().enumerate() {
            let local = credit::local_advantages(episode, steps, &short[turn], &long[turn]);
            let importance = episode.growth[turn].min(HIGHEST_IMPORTANCE);
            let (mut rows, mut slopes) = (Vec::new(), Vec::new());
            for (index, decision) in steps.iter().map(|it| &it.decision).enumerate() {
                if episode.has_pool && is_of_pool(decision.ship.owner) {
                    continue;
                }
                let gain = local[index] + ENTROPY_WEIGHT * decision.entropy_bonus;
                // Quiet positions say more about a move than battles do.
                let weight = importance / (VALUE_UNIT * noises[turn][index].max(LEAST_NOISE));
                for (row, slope) in &decision.moves {
                    rows.push(*row);
                    slopes.push(-slope * gain * weight);
                }
                if rng.usize(..count) < REMEMBERED_PER_GAME {
                    let targets = [values[turn][index] + long[turn][index], local[index].abs()];
                    lesson.values.push((decision.position, targets.map(|it| it / VALUE_UNIT)));
                }
                lesson.tally = (lesson.tally.0 + 1.0, lesson.tally.1 + f64::from(gain * gain));
            }
            lesson
                .gradient
                .add(self.policy(), rows.as_flattened(), |it| it.copy_from_slice(&slopes));
        }
        lesson
    }

    pub fn learn(&mut self, lessons: Vec<Lesson>, rate: f32, rng: &mut Rng) {
        let mut gradient = Gradient::zero(self.policy());
        for lesson in lessons {
            gradient.merge(&lesson.gradient);
            self.tally = (self.tally.0 + lesson.tally.0, self.tally.1 + lesson.tally.1);
            for example in lesson.values {
                match self.memory.len() < MEMORY {
                    true => self.memory.push(example),
                    false => self.memory[rng.usize(..MEMORY)] = example,
                }
            }
        }
        // Both start slowly, while the memory holds few games and Adam has seen few gradients.
        let rate = rate * (4.0 * self.memory.len() as f32 / MEMORY as f32).min(1.0);
        self.policy.apply(&gradient, POLICY_RATE * rate);
        self.mean_policy.approach(self.policy.network(), MEAN_GAIN);
        for _ in 0..CRITIC_STEPS {
            let draw = |_| self.memory[rng.usize(..self.memory.len())];
            let (rows, targets): (Vec<_>, Vec<[f32; 2]>) = (0..CRITIC_BATCH).map(draw).unzip();
            self.critic.step(rows.as_flattened(), CRITIC_RATE * rate, |outputs| {
                outputs
                    .iter_mut()
                    .zip(targets.as_flattened())
                    .for_each(|(output, target)| *output -= target);
            });
        }
    }

    pub fn report(&mut self) -> String {
        let (decisions, squares) = std::mem::take(&mut self.tally);
        format!(
            "{decisions} more decisions, with a noise of {:.0} halite",
            (squares / decisions).sqrt()
        )
    }
}
