use std::collections::VecDeque;

use fastrand::Rng;

use super::*;
use crate::tuner::space::Dimension;

const FORMAT: (usize, usize) = (2, 32);

fn dimensions(count: usize) -> Vec<Dimension> {
    let (name, formats) = (String::new(), vec![FORMAT]);
    let (low, high, start, step) = (0.0, 10.0, 2.0, 0.1);
    vec![Dimension { name, low, high, start, step, chosen: true, whole: false, formats }; count]
}

/// The answer after some rounds, each told as late as the search allows.
fn climb(search: &mut dyn Search, rounds: u64, mut fitness: impl FnMut(&[f64]) -> f64) -> Point {
    let mut open: VecDeque<_> = (0..search.lead()).map(|_| search.ask(FORMAT)).collect();
    for _ in 0..rounds {
        let fitnesses: Vec<f64> =
            open.pop_front().unwrap().iter().map(|point| fitness(point)).collect();
        search.tell(&fitnesses);
        open.push_back(search.ask(FORMAT));
    }
    search.best()
}

fn loss(point: &[f64]) -> f64 {
    point.iter().map(|x| (x - 6.0).powi(2)).sum()
}

#[test]
fn each_method_finds_a_peak_through_noise() {
    let space = dimensions(8);
    for seed in 0..10 {
        let rng = || Rng::with_seed(seed);
        let searches: [(Box<dyn Search>, u64); 4] = [
            (Box::new(Spsa::new(&space, 500, 2, 1, 1.0, rng())), 500),
            (Box::new(Spsa::new(&space, 1000, 1, 1, 1.0, rng())), 1000),
            (Box::new(Cmaes::new(&space, 20, rng())), 100),
            (Box::new(Genetic::new(&space, 20, 0.125, rng())), 100),
        ];
        for (method, (mut search, rounds)) in searches.into_iter().enumerate() {
            let mut noise = Rng::with_seed(seed + 100);
            let best = climb(&mut *search, rounds, |point| 3.0 * normal(&mut noise) - loss(point));
            // The start loses 128.
            assert!(loss(&best) < 6.0, "method {method}, seed {seed}: {best:?}");
        }
    }
}

#[test]
fn spsa_tunes_sixty_parameters_when_one_game_says_little() {
    let space: Vec<_> =
        dimensions(60).into_iter().map(|it| Dimension { start: 4.5, ..it }).collect();
    let (mut spsa, mut noise) =
        (Spsa::new(&space, 4000, 1, 1, 1.0, Rng::with_seed(1)), Rng::with_seed(2));
    // The start loses 13.5, and a game's noise is 5.
    let best = climb(&mut spsa, 4000, |point| 5.0 * normal(&mut noise) - 0.1 * loss(point));
    assert!(0.1 * loss(&best) < 1.5, "{}", 0.1 * loss(&best));
}

#[test]
fn spsa_leaves_alone_what_has_no_effect_in_a_format() {
    let mut space = dimensions(2);
    space[1].formats = vec![(4, 32)];
    let best =
        climb(&mut Spsa::new(&space, 400, 1, 2, 1.0, Rng::with_seed(1)), 200, |it| -loss(it));
    assert!((best[0] - 6.0).abs() < 0.5 && best[1] == 2.0, "{best:?}");
}

#[test]
fn cmaes_learns_a_narrow_slanted_valley_and_reaches_a_bound() {
    let valley = |point: &[f64]| {
        -loss(&point[..1]) - point.windows(2).map(|it| 1e4 * (it[0] - it[1]).powi(2)).sum::<f64>()
    };
    let best = climb(&mut Cmaes::new(&dimensions(5), 10, Rng::with_seed(1)), 200, valley);
    assert!(loss(&best) < 1e-3, "{best:?}");
    let best =
        climb(&mut Cmaes::new(&dimensions(2), 10, Rng::with_seed(1)), 60, |it| it[0] - it[1]);
    assert!(best[0] > 9.99 && best[1] < 0.01, "{best:?}");
}
