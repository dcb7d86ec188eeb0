//! A genetic algorithm: tournament selection, uniform crossover, mutation and one elite.

use fastrand::Rng;

use super::{Point, Search, ranking};
use crate::tuner::space::Dimension;

const TOURNAMENT: usize = 4;
/// The share of its range by which a mutation shifts a gene at most.
const SHIFT: f64 = 1.0 / 7.0;

pub(crate) struct Genetic {
    genes: Vec<Dimension>,
    /// The chance that a gene mutates. Half of the mutations shift it, and half draw it anew.
    mutation: f64,
    /// The first is the elite.
    population: Vec<Point>,
    rng: Rng,
}

impl Genetic {
    /// Begins with the starting point, and others from all over the ranges.
    pub fn new(genes: &[Dimension], size: usize, mutation: f64, mut rng: Rng) -> Self {
        let mut population = vec![genes.iter().map(|gene| gene.start).collect()];
        population.resize_with(size, || genes.iter().map(|gene| draw(gene, &mut rng)).collect());
        Self { genes: genes.to_vec(), mutation, population, rng }
    }

    fn child(&mut self, ranking: &[usize]) -> Point {
        let rng = &mut self.rng;
        let parents = [(); 2].map(|()| {
            let winner = (0..TOURNAMENT).map(|_| rng.usize(..ranking.len())).min();
            &self.population[ranking[winner.unwrap_or(0)]]
        });
        let inherit = |(index, gene): (usize, &Dimension)| {
            let (value, chance) = (parents[usize::from(rng.bool())][index], rng.f64());
            if chance < self.mutation / 2.0 {
                let reach = ((gene.high - gene.low) * SHIFT).max(f64::from(gene.whole));
                (value + (2.0 * rng.f64() - 1.0) * reach).clamp(gene.low, gene.high)
            } else if chance < self.mutation {
                draw(gene, rng)
            } else {
                value
            }
        };
        self.genes.iter().enumerate().map(inherit).collect()
    }
}

fn draw(gene: &Dimension, rng: &mut Rng) -> f64 {
    gene.low + rng.f64() * (gene.high - gene.low)
}

impl Search for Genetic {
    fn ask(&mut self, _: (usize, usize)) -> Vec<Point> {
        self.population.clone()
    }

    fn tell(&mut self, fitnesses: &[f64]) {
        let ranking = ranking(fitnesses);
        let mut next = vec![self.population[ranking[0]].clone()];
        next.resize_with(ranking.len(), || self.child(&ranking));
        self.population = next;
    }

    fn best(&self) -> Point {
        self.population[0].clone()
    }
}
