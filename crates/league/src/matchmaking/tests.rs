//! Simulated leagues, whose games follow the Bradley–Terry model.

use saltern_stats::rating::{self, Pair, Prior};

use super::*;

const ENTRANTS: usize = 40;
/// Every pair, from both sides.
const ROUND_ROBIN: usize = ENTRANTS * (ENTRANTS - 1);

struct Simulation {
    strengths: Vec<f64>,
    pool: Vec<Candidate>,
    pairs: Vec<Pair>,
    rng: Rng,
}

impl Simulation {
    /// Strengths are normal, with the deviation `spread`.
    fn new(spread: f64, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut normal = || (0..12).map(|_| rng.f64()).sum::<f64>() - 6.0;
        let strengths = (0..ENTRANTS).map(|_| 1000.0 + spread * normal()).collect();
        let pool = vec![Candidate { rating: Rating::after(None), games: 0 }; ENTRANTS];
        Self { strengths, pool, pairs: Vec::new(), rng }
    }

    fn play(&mut self, a: usize, b: usize) {
        let [first, second] =
            [a, b].map(|seat| Rating { mean: self.strengths[seat], deviation: 0.0 });
        let won = f64::from(self.rng.f64() < first.chance(second));
        let mut ratings = [self.pool[a].rating, self.pool[b].rating];
        rating::update(&mut ratings, &[Pair { a: 0, b: 1, weight: 1.0, won }]);
        for (index, rating) in [a, b].into_iter().zip(ratings) {
            self.pool[index] = Candidate { rating, games: self.pool[index].games + 1 };
        }
        self.pairs.push(Pair { a, b, weight: 1.0, won });
    }

    fn fit(&mut self) {
        let mut ratings: Vec<_> = self.pool.iter().map(|one| one.rating).collect();
        rating::fit(&mut ratings, &vec![Prior::First; self.pool.len()], &self.pairs);
        self.pool.iter_mut().zip(ratings).for_each(|(one, rating)| one.rating = rating);
    }

    fn league(&mut self, games: usize) -> &mut Self {
        let mut unfitted = 0;
        for _ in 0..games {
            let seats = choose(&self.pool, 2, &mut self.rng).unwrap();
            self.play(seats[0], seats[1]);
            unfitted += 1;
            if unfitted >= rating::games_between_fits(self.pairs.len() as u64) {
                self.fit();
                unfitted = 0;
            }
        }
        self.fit();
        self
    }

    fn round_robin(&mut self) -> &mut Self {
        let pairs = (0..ENTRANTS).flat_map(|a| (0..ENTRANTS).map(move |b| (a, b)));
        pairs.filter(|(a, b)| a != b).for_each(|(a, b)| self.play(a, b));
        self.fit();
        self
    }

    /// The percentage of pairs in the wrong order. A tie, as of equal points, counts half.
    fn error(&self) -> f64 {
        let pairs = (0..ENTRANTS).flat_map(|a| (0..ENTRANTS).map(move |b| (a, b)));
        let ordered = pairs.filter(|&(a, b)| self.strengths[a] > self.strengths[b]);
        let wrong = ordered.map(|(a, b)| self.pool[b].rating.mean - self.pool[a].rating.mean);
        let wrong = wrong.map(|lead| if lead.abs() < 0.5 { 0.5 } else { f64::from(lead > 0.0) });
        200.0 * wrong.sum::<f64>() / ROUND_ROBIN as f64
    }

    /// The percentage of entrants whose interval holds their strength.
    fn coverage(&self) -> f64 {
        let truths = self.pool.iter().map(|one| one.rating).zip(&self.strengths);
        let inside = truths
            .filter(|(rating, truth)| (rating.mean - **truth).abs() <= 2.0 * rating.deviation);
        100.0 * inside.count() as f64 / ENTRANTS as f64
    }
}

#[test]
fn a_league_ranks_better_than_a_round_robin_of_as_many_games() {
    let total = |play: fn(&mut Simulation) -> f64| {
        (0..6).map(|seed| play(&mut Simulation::new(600.0, seed))).sum::<f64>()
    };
    assert!(
        total(|field| field.league(ROUND_ROBIN).error())
            < 0.85 * total(|field| field.round_robin().error())
    );
}

#[test]
fn a_latecomer_plays_first_catches_up_and_meets_its_equals() {
    let mut league = Simulation::new(600.0, 1);
    league.league(1000).strengths.push(1400.0);
    league.pool.push(Candidate { rating: Rating::after(None), games: 0 });
    assert_eq!(league.league(10).pool[ENTRANTS].games, PLACEMENT_GAMES);
    assert!(league.league(150).pool[ENTRANTS].games >= 30);
    let gaps = league.pairs[1000..]
        .iter()
        .map(|pair| (league.strengths[pair.a] - league.strengths[pair.b]).abs());
    // Between two entrants drawn at random, half of the gaps are over 570.
    assert!(gaps.filter(|&gap| gap < 300.0).count() > 110);
}

#[test]
fn house_bots_alone_have_no_games() {
    let house = Candidate { rating: Rating { mean: 0.0, deviation: 0.0 }, games: 0 };
    assert_eq!(choose(&[house; 4], 2, &mut Rng::with_seed(0)), None);
}

/// The figures of docs/league.md.
#[test]
#[ignore = "a benchmark"]
fn compare_with_a_round_robin() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, count) = (number("FIRST_SEED", 100_000), number("LEAGUES", 400));
    println!(
        "spread: % of pairs misordered by a round robin, by a league in half the games; % covered"
    );
    for spread in [200.0, 400.0, 600.0, 800.0] {
        let run = |seed| {
            let mut league = Simulation::new(spread, seed);
            league.league(ROUND_ROBIN / 2);
            [Simulation::new(spread, seed).round_robin().error(), league.error(), league.coverage()]
        };
        let runs: Vec<_> = (first..first + count).map(run).collect();
        let summary = |column: usize| {
            let mean = runs.iter().map(|run| run[column]).sum::<f64>() / count as f64;
            let squares: f64 = runs.iter().map(|run| (run[column] - mean).powi(2)).sum();
            format!("{mean:.2} ± {:.2}", 2.0 * squares.sqrt() / count as f64)
        };
        println!("{spread}: {}, {}; {}", summary(0), summary(1), summary(2));
    }
}
