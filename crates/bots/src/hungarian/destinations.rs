//! What each cell is worth to each ship, in halite per turn.

use saltern_game::{Cell, Grid, Halite, Ship};
use saltern_tactics::{Nearest, Paths, Rings, Shortlist, Targets, inspiration};

use super::{Parameters, Role, graph::Graph};
use crate::{intent::Intent, view::PlayerView};

/// The longest scenario, in turns.
const TURNS: usize = 5;
/// About what a step costs, with fuel and traffic.
const USUAL_STEP: f32 = 1.2;

#[derive(Clone, Copy)]
struct CellYield {
    /// The most that 1 to [`TURNS`] turns yield, on the cell and its best neighbour.
    gains: [f32; TURNS],
    /// The cargo of the richest prey that a ship here would hit or cut off.
    loot: f32,
}

pub(super) struct CellScores<'a> {
    parameters: &'a Parameters,
    view: PlayerView<'a>,
    graph: &'a Graph<'a>,
    unload_sites: &'a Nearest,
    cells: Grid<CellYield>,
    /// The cells that may be worth a long trip, with their greatest gain, the richest first.
    richest: Vec<(Cell, f32)>,
    homeward_weight: f32,
    homeward_credit: f32,
}

impl<'a> CellScores<'a> {
    pub fn new(
        parameters: &'a Parameters,
        view: PlayerView<'a>,
        graph: &'a Graph<'a>,
        rings: &Rings,
        unload_sites: &'a Nearest,
    ) -> Self {
        let mut cells = scenarios(parameters, view, &apparent_halite(parameters, view, rings));
        for prey in &graph.prey {
            let mut exits = view.state.torus().neighbours(prey.cell);
            exits.sort_by_key(|&cell| unload_sites.distance(cell));
            for cell in [prey.cell, exits[2], exits[3]] {
                cells[cell].loot = cells[cell].loot.max(prey.cargo as f32);
            }
        }
        let mut richest = Shortlist::new(cells.values().len().div_ceil(4).min(1024));
        cells.torus().cells().for_each(|cell| richest.offer(cell, cells[cell].gains[TURNS - 1]));
        let mut richest = richest.best().to_vec();
        richest.sort_unstable_by_key(|&(cell, gain)| (!gain.to_bits(), cell));
        let homeward_weight = parameters.homeward_weight;
        let homeward_credit = parameters.homeward_credit;
        Self {
            parameters,
            view,
            graph,
            unload_sites,
            cells,
            richest,
            homeward_weight,
            homeward_credit,
        }
    }

    /// Offers every cell that could be among the best for `ship`.
    pub fn score(&self, ship: &Ship, paths: &mut Paths, list: &mut Shortlist) {
        let (view, radius) = (self.view, self.parameters.search_radius);
        let edges = self.graph.edges(ship, Role::Mining(0.0));
        let horizon = (USUAL_STEP * radius as f32).ceil();
        let visit = |cell, cost| {
            if cell == ship.cell {
                self.offer(ship, cell, edges.staying(), list);
            } else if cost < horizon {
                self.offer(ship, cell, cost + self.parameters.departure_cost, list);
            }
            cost < horizon
        };
        paths.search([ship.cell], |from, to| edges.cost(from, to), visit);
        for &(cell, gain) in &self.richest {
            if gain <= list.floor() * (horizon + 2.0) {
                break;
            }
            if paths.cost(cell) >= horizon {
                let beyond = view.distance(ship.cell, cell).saturating_sub(radius).max(1);
                self.offer(ship, cell, horizon + self.parameters.far_step * beyond as f32, list);
            }
        }
    }

    /// The best rate over the scenarios, with the trip home charged as far as the hold fills.
    #[inline]
    fn offer(&self, ship: &Ship, cell: Cell, travel: f32, list: &mut Shortlist) {
        let (p, CellYield { gains, loot }) = (self.parameters, &self.cells[cell]);
        let loot = p.loot_share * (loot - ship.cargo as f32).max(0.0);
        let least_travel = travel * (1.0 - self.homeward_credit);
        if gains[TURNS - 1] + loot <= list.floor() * (least_travel + 1.0) {
            return;
        }
        let room = self.view.room(ship).max(1) as f32;
        let farther =
            self.unload_sites.distance(cell) as f32 - self.unload_sites.distance(ship.cell) as f32;
        let weight = if farther > 0.0 { self.homeward_weight } else { self.homeward_credit };
        let per_halite = (weight * farther).max(-travel) / room;
        let rates = gains.iter().zip(1u8..).map(|(gain, turns)| {
            let gain = (gain + loot).min(room);
            gain / (travel + f32::from(turns) + gain * per_halite)
        });
        list.offer(cell, rates.fold(0.0, |best, rate| if rate > best { rate } else { best }));
    }
}

/// The halite of each cell, less what an enemy on it will take, and more where it is inspired.
fn apparent_halite(parameters: &Parameters, view: PlayerView<'_>, rings: &Rings) -> Grid<f32> {
    let mut halite = view.state.halite().map(|&halite| halite as f32);
    for enemy in view.enemies() {
        halite[enemy.cell] = (halite[enemy.cell] - parameters.occupied_markdown).max(0.0);
    }
    let (inspired, bonus) = (inspiration(view.state, rings, view.me), parameters.inspiration);
    for (halite, &inspired) in halite.values_mut().iter_mut().zip(inspired.values()) {
        *halite *= if inspired { bonus } else { 1.0 };
    }
    halite
}

fn scenarios(parameters: &Parameters, view: PlayerView<'_>, halite: &Grid<f32>) -> Grid<CellYield> {
    let (torus, mined_shares) = (halite.torus(), view.mined_shares::<TURNS>());
    let fuel = 1.0 / view.state.constants().move_cost_ratio as f32;
    let cap = parameters.neighbour_cap;
    Grid::from_fn(torus, |cell| {
        let own = halite[cell];
        let neighbour = torus.neighbours(cell).into_iter().map(|it| halite[it]).fold(0.0, f32::max);
        let neighbour = neighbour.min(cap * own);
        let mut gains = mined_shares.map(|share| share * own);
        for here in 0..TURNS - 2 {
            let before_moving = own * (mined_shares[here] - fuel * (1.0 - mined_shares[here]));
            for (gain, share) in gains[here + 2..].iter_mut().zip(mined_shares) {
                *gain = gain.max(before_moving + share * neighbour);
            }
        }
        CellYield { gains, loot: 0.0 }
    })
}

/// Sends each defender at its own enemy: a rich one near the structure that it defends. With no
/// enemy worth the ship, it keeps its mining destination.
pub(super) fn post_defenders(
    view: PlayerView<'_>,
    homes: &Nearest,
    targets: &mut Targets,
    intents: &mut [Intent<Role>],
) {
    let defends = |intent: &&mut Intent<Role>| intent.role == Role::Defending;
    targets.clear();
    for Intent { ship, .. } in intents.iter_mut().filter(defends) {
        targets.add(|list| {
            for enemy in view.enemies() {
                let way = view.distance(ship.cell, enemy.cell)
                    + view.distance(homes.site(ship.cell), enemy.cell);
                let surplus: Halite = enemy.cargo - ship.cargo;
                list.offer(enemy.cell, surplus as f32 / (way + 1).pow(2) as f32);
            }
        });
    }
    for (intent, chosen) in intents.iter_mut().filter(defends).zip(targets.chosen()) {
        intent.target = chosen.map_or(intent.target, |(cell, _)| cell);
    }
}
