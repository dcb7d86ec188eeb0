use fastrand::Rng;

use super::*;

/// The maps of a round with the default sizes.
const ROUND: u64 = 5;

/// Draws the observation number `index` of a bot whose capped mean is `mean`.
type Model = Box<dyn Fn(&mut Rng, f64, u64) -> f64>;

/// Nearly normal, with a deviation of 1, and within ±3.
fn noise(rng: &mut Rng) -> f64 {
    (0..3).map(|_| rng.f64() * 2.0 - 1.0).sum()
}

fn win(rng: &mut Rng, mean: f64) -> f64 {
    f64::from(rng.f64() < 0.5 + mean) - 0.5
}

/// A share of the maps ends at ±200%. The usual result is set so that the capped mean is `mean`.
fn margins(deviation: f64, collapses: f64, side: f64) -> Model {
    let cap = MARGIN_CAP / 100.0;
    Box::new(move |rng, mean, _| {
        let usual = (mean - collapses * side * cap) / (1.0 - collapses);
        let room = cap - usual.abs();
        let result = usual + (deviation * noise(rng)).clamp(-room, room);
        if rng.f64() < collapses { 2.0 * side } else { result }
    })
}

fn cases() -> Vec<(String, Sprt, Model)> {
    let (wins, margin) = (Sprt::new(Measure::Wins), Sprt::new(Measure::Margin));
    let mut cases: Vec<(String, Sprt, Model)> = Vec::new();
    for deviation in [3.0, 6.0] {
        cases.push((
            format!("Margins of ±{deviation}%"),
            margin,
            margins(deviation / 100.0, 0.0, 0.0),
        ));
        for (side, who) in [(-1.0, "it"), (1.0, "its opponent")] {
            for share in [1.0, 2.0, 10.0] {
                let name =
                    format!("Margins of ±{deviation}%, and {who} collapses on {share}% of maps");
                cases.push((name, margin, margins(deviation / 100.0, share / 100.0, side)));
            }
        }
    }
    let by_size = |rng: &mut Rng, mean: f64, index: u64| {
        mean + 0.06 * (2.0 - (index % ROUND) as f64) + 0.02 * noise(rng)
    };
    cases.push(("Margins of ±2%, from +12% to -12% by the size".into(), margin, Box::new(by_size)));
    let pairs = |rng: &mut Rng, mean, _| win(rng, mean).midpoint(win(rng, mean));
    let ties = |rng: &mut Rng, mean, _| if rng.f64() < 0.9 { 0.0 } else { win(rng, mean / 0.1) };
    cases.push(("Wins, single games".into(), wins, Box::new(|rng, mean, _| win(rng, mean))));
    cases.push(("Wins, pairs of games".into(), wins, Box::new(pairs)));
    cases.push(("Wins, pairs that the seat decides 9 times in 10".into(), wins, Box::new(ties)));
    let strict = Sprt { bounds: [0.0, 150.0], alpha: 0.01, ..wins };
    cases.push(("Wins, `--bounds 0,150 --alpha 0.01`".into(), strict, Box::new(pairs)));
    cases
}

/// The share of `runs` tests that pass, and their mean length.
fn simulate(test: Sprt, model: &Model, gain: f64, runs: u32) -> (f64, f64) {
    let (mut rng, mean) = (Rng::with_seed(1), test.mean_at(gain));
    let (mut passes, mut maps) = (0, 0);
    for _ in 0..runs {
        let mut evidence = Evidence::new(test, false);
        while evidence.verdict == Verdict::Undecided {
            (0..ROUND).for_each(|index| evidence.observe(model(&mut rng, mean, index)));
            evidence.end_round();
        }
        passes += u32::from(evidence.verdict == Verdict::Passed);
        maps += evidence.observations;
    }
    (f64::from(passes) / f64::from(runs), maps as f64 / f64::from(runs))
}

/// Checks both error rates of every case, allowing some standard errors of the simulation.
fn check_error_rates(runs: u32, standard_errors: f64) {
    for (name, test, model) in cases() {
        let [(false_passes, low_maps), (passes, high_maps)] =
            test.bounds.map(|gain| simulate(test, &model, gain, runs));
        let errors = [false_passes, 1.0 - passes].map(|rate| format!("{:.1}%", rate * 100.0));
        println!("| {name} | {} | {:.0} |", errors.join(" | "), low_maps.midpoint(high_maps));
        let allowed =
            |rate: f64| rate + standard_errors * (rate * (1.0 - rate) / f64::from(runs)).sqrt();
        assert!(
            false_passes <= allowed(test.alpha) && 1.0 - passes <= allowed(test.beta),
            "{name}"
        );
    }
}

#[test]
fn errors_keep_to_the_stated_rates() {
    check_error_rates(400, 2.0);
}

#[test]
#[ignore = "takes minutes; prints the table of docs/statistics.md"]
fn errors_keep_to_the_stated_rates_in_many_runs() {
    check_error_rates(20_000, 0.0);
}

#[test]
fn a_test_ends_between_its_bounds_and_soon_far_beyond_them() {
    let (test, model) = (Sprt::new(Measure::Margin), margins(0.06, 0.0, 0.0));
    let [midway, far] = [0.5, 8.0].map(|gain| simulate(test, &model, gain, 200));
    assert!((0.35..0.65).contains(&midway.0) && midway.1 < 500.0, "{midway:?}");
    assert!(far.0 == 1.0 && far.1 < 25.0, "{far:?}");
    let twins: Model = Box::new(|_, _, _| 0.0);
    assert_eq!(simulate(Sprt::new(Measure::Wins), &twins, 0.0, 1).0, 0.0);
}

#[test]
fn the_wealth_follows_its_formula_and_a_collapse_counts_as_the_cap() {
    let mut evidence = Evidence::new(Sprt::new(Measure::Margin), false);
    [0.1, -2.0, 0.2, 0.2].into_iter().for_each(|value| evidence.observe(value));
    let stake = 0.8 * 0.01 / (0.05f64.powi(2) + 0.01f64.powi(2));
    let wealth = (1.0 + 0.1 * stake) * (1.0 - 0.2 * stake) * (1.0 + 0.2 * stake).powi(2);
    assert!((evidence.llr - wealth.ln()).abs() < 1e-12 && evidence.capped == 1);
}
