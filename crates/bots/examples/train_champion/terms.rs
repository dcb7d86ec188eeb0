//! SPSA on the choices that are too few, and too slow to pay, for a ship's own rewards to judge.

use fastrand::Rng;
use saltern_bots::BuiltIn;

/// Each parameter, and how far it is moved either way. A step should cost about 0.1% of a score.
const STEPS: [(&str, f64); 34] = [
    ("spawn_weight", 0.1),
    ("spawn_size_exponent", 0.2),
    ("spawn_by_progress", 0.3),
    ("spawn_by_depletion", 0.15),
    ("spawn_by_lead", 0.6),
    ("first_site_ships", 2.0),
    ("next_site_ships", 2.0),
    ("site_worth", 0.06),
    ("site_size_exponent", 0.3),
    ("site_by_progress", 0.3),
    ("site_by_dropoffs", 0.08),
    ("site_by_mean_halite", 0.12),
    ("site_decay", 0.05),
    ("site_spacing", 1.0),
    ("site_reach", 2.0),
    ("site_inspiration", 0.1),
    ("site_enemy_weight", 0.15),
    ("site_presence", 0.25),
    ("site_fleet_share", 0.06),
    ("site_pull", 1.2),
    ("site_reserve", 0.35),
    ("foresight", 0.1),
    ("late_foresight", 0.08),
    ("home_weight", 0.15),
    ("late_home_weight", 0.15),
    ("crowding", 0.05),
    ("late_crowding", 0.03),
    ("area_weight", 0.06),
    ("late_area_weight", 0.04),
    ("late_patience", 0.1),
    ("full_cargo", 0.025),
    ("trade_cost", 60.0),
    ("ship_worth", 0.2),
    ("late_ship_worth", 0.15),
];
/// The steps that a parameter moves for a lead of a whole score.
const RATE: f64 = 0.12;
/// A rout says no more about the parameters than this lead does.
const LARGEST_LEAD: f64 = 0.15;

/// For each of [`STEPS`], 1 or -1.
pub struct Perturbation([f64; STEPS.len()]);

impl Perturbation {
    pub fn draw(rng: &mut Rng) -> Self {
        Self(STEPS.map(|_| if rng.bool() { 1.0 } else { -1.0 }))
    }

    pub fn applied(&self, champion: &BuiltIn, players: usize) -> BuiltIn {
        let mut bot = champion.clone();
        shift(&mut bot, players, self.0);
        bot
    }
}

/// Moves `champion` towards the `seats` that scored more than the others.
pub fn update(champion: &mut BuiltIn, seats: &[Perturbation], scores: &[f32], rate: f32) {
    let mean = (scores.iter().sum::<f32>() / scores.len() as f32).max(1.0);
    let lead = |score: f32| f64::from(score / mean - 1.0).clamp(-LARGEST_LEAD, LARGEST_LEAD);
    let steps = std::array::from_fn(|index| {
        let slope: f64 = seats.iter().zip(scores).map(|(seat, &it)| seat.0[index] * lead(it)).sum();
        RATE * f64::from(rate) * slope
    });
    shift(champion, seats.len(), steps);
}

fn shift(bot: &mut BuiltIn, players: usize, steps: [f64; STEPS.len()]) {
    for ((name, length), steps) in STEPS.into_iter().zip(steps) {
        let key = format!("{name}.{players}p");
        let now = bot.parameters().iter().find(|it| it.name == key).expect("the champion has it");
        let value = (now.value + length * steps).clamp(*now.range.start(), *now.range.end());
        bot.set(&key, value).expect("it is in range");
    }
}
