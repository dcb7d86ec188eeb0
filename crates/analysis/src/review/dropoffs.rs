//! Dropoffs that should not have been built, or should have been, judged by the trips that were made.

use saltern_game::Cell;

use super::{
    Reviewer,
    cause::Cause,
    finding::{Example, Measurement},
    text::thousands,
};
use crate::log::Construction;

/// A dropoff gains this multiple of the travel that it saves on the trips that were made, since it
/// also saves fuel and queueing, and opens ground that was too far.
const WIDER_GAIN: f32 = 2.0;
/// The best dropoffs lie in a broad optimum, so one is called bad only if it repays less than this share.
const BAD_DROPOFF: f32 = 0.6;
/// The percentages of the game at which a new dropoff is tried, and the most sites tried.
const TIMES: [u32; 4] = [20, 33, 46, 60];
const SITES: usize = 40;
const MOST_NEW_DROPOFFS: usize = 4;

/// A delivery, from the cell on which the ship last mined.
#[derive(Clone, Copy)]
struct Haul {
    turn: u32,
    cell: Cell,
    distance: u32,
    to: Cell,
    load: f32,
    /// What one move less each way would be worth.
    step_value: f32,
}

impl Reviewer<'_> {
    fn hauls(&self) -> Vec<Haul> {
        let hold = self.log.start.constants().max_energy.max(1) as f32;
        let trips = self
            .player()
            .ships
            .iter()
            .flat_map(|ship| ship.turns.split_inclusive(|turn| turn.delivered > 0));
        let hauls = trips.filter_map(|trip| {
            let (end, from) = (
                trip.last().filter(|end| end.delivered > 0)?,
                trip.iter().max_by_key(|turn| turn.cargo)?,
            );
            let (load, distance) =
                (end.delivered as f32, self.log.start.torus().distance(from.cell, end.to));
            let step_value = WIDER_GAIN * 2.0 * load / hold * self.economy.turn_value(from.turn);
            Some(Haul { turn: from.turn, cell: from.cell, distance, to: end.to, load, step_value })
        });
        hauls.collect()
    }

    /// What a dropoff costs on `turn`: its price, and the ship.
    fn outlay(&self, turn: u32, price: f32) -> f32 {
        let mut change = self.economy.no_change();
        change.cash[self.economy.period_of(turn)] += price;
        self.economy.add_ships(&mut change, turn, 1.0);
        self.economy.effect(&change).lead()
    }

    /// Dropoffs are taken away newest first, so of two that serve the same ground one is kept.
    pub(super) fn bad_dropoffs(&self) -> Measurement {
        let (start, hauls) = (&self.log.start, self.hauls());
        let mut kept: Vec<_> =
            self.player().dropoffs.iter().map(|dropoff| (dropoff.turn, dropoff.cell)).collect();
        let (mut examples, mut received) = (Vec::new(), 0.0);
        for &Construction { turn, ship, cell, price } in self.player().dropoffs.iter().rev() {
            let saving = |haul: &Haul| {
                let others = kept.iter().filter(|other| other.0 <= haul.turn && other.1 != cell);
                let homes = start.player(self.me).structures().chain(others.map(|other| other.1));
                let distance = homes.map(|home| start.torus().distance(home, haul.cell)).min();
                distance.unwrap_or(0).saturating_sub(haul.distance) as f32 * haul.step_value
            };
            let served = hauls.iter().filter(|haul| haul.to == cell);
            let (saved, outlay) =
                (served.clone().map(saving).sum::<f32>(), self.outlay(turn, price as f32));
            if saved < BAD_DROPOFF * outlay {
                let delivered: f32 = served.map(|haul| haul.load).sum();
                let text = format!(
                    "a dropoff for {} and a ship receives {}",
                    thousands(price as f32),
                    thousands(delivered)
                );
                examples.push(Example::new(turn, cell, Some(ship), outlay - saved, text));
                kept.retain(|other| other.1 != cell);
                received += delivered;
            }
        }
        let cost = examples.iter().map(|example| example.cost as f32).sum();
        Measurement::new(Cause::BadDropoff, cost, received, examples)
    }

    /// Adds the best dropoff, and then the next best, for as long as each repays.
    pub(super) fn missing_dropoffs(&self) -> Measurement {
        let (torus, mut hauls) = (self.log.start.torus(), self.hauls());
        let mean_distance =
            hauls.iter().map(|haul| haul.distance as f32).sum::<f32>() / hauls.len().max(1) as f32;
        let price = self.log.start.constants().dropoff_cost as f32;
        let times = TIMES.map(|percent| 1 + self.log.turns * percent / 100);
        let times = times.map(|turn| (turn, self.outlay(turn, price)));
        let sites: Vec<_> =
            hauls.iter().step_by(hauls.len() / SITES + 1).map(|haul| haul.cell).collect();
        let mut examples = Vec::new();
        while examples.len() < MOST_NEW_DROPOFFS {
            let gain = |site: Cell, turn: u32| {
                let later = hauls.iter().filter(|haul| haul.turn > turn);
                let steps =
                    |haul: &Haul| haul.distance.saturating_sub(torus.distance(haul.cell, site));
                later.map(|haul| steps(haul) as f32 * haul.step_value).sum::<f32>()
            };
            let trials = sites.iter().flat_map(|&site| {
                times.map(|(turn, outlay)| (gain(site, turn) - outlay, turn, site))
            });
            let best = trials.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > 0.0);
            let Some((gain, turn, site)) = best else { break };
            for haul in hauls.iter_mut().filter(|haul| haul.turn > turn) {
                haul.distance = haul.distance.min(torus.distance(haul.cell, site));
            }
            let text = "a dropoff here would have shortened the later trips most".to_owned();
            examples.push(Example::new(turn, site, None, gain, text));
        }
        let cost = examples.iter().map(|example| example.cost as f32).sum();
        Measurement::new(
            Cause::MissingDropoff,
            cost,
            examples.len() as f32 * mean_distance,
            examples,
        )
    }
}
