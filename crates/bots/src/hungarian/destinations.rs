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
    /// The moves to where a ship would unload.
    way_home: f32,
}

pub(super) struct CellScores<'a> {
    parameters: &'a Parameters,
    view: PlayerView<'a>,
    graph: &'a Graph<'a>,
    cells: Grid<CellYield>,
    /// The cells that may be worth a long trip, with their greatest gain, the richest first.
    richest: Vec<(Cell, f32)>,
}

impl<'a> CellScores<'a> {
    pub fn new(
        parameters: &'a Parameters,
        view: PlayerView<'a>,
        graph: &'a Graph<'a>,
        rings: &Rings,
        unload_sites: &Nearest,
    ) -> Self {
        let mut cells =
            scenarios(parameters, view, &apparent_halite(parameters, view, rings), unload_sites);
        for prey in &graph.prey {
            let mut exits = view.state.torus().neighbours(prey.cell);
            exits.sort_by_key(|&cell| unload_sites.distance(cell));
            for cell in [prey.cell, exits[2], exits[3]] {
                cells[cell].loot = cells[cell].loot.max(prey.cargo as f32);
            }
        }
        let richest = richest(&cells);
        Self { parameters, view, graph, cells, richest }
    }

    /// Offers every cell that could be among the best for `ship`.
    pub fn score(&self, ship: &Ship, paths: &mut Paths, list: &mut Shortlist) {
        let Parameters { search_radius: radius, departure_cost, far_step, .. } = *self.parameters;
        let (edges, miner) = (self.graph.edges(ship, Role::Mining(0.0)), self.miner(ship));
        let horizon = (USUAL_STEP * radius as f32).ceil();
        edges.search(horizon, paths);
        miner.offer(ship.cell, &self.cells[ship.cell], edges.staying(), list);
        for (cell, cost) in paths.settled().skip(1).take_while(|&(_, cost)| cost < horizon) {
            miner.offer(cell, &self.cells[cell], cost + departure_cost, list);
        }
        let torus = self.cells.torus();
        for &(cell, gain) in &self.richest {
            if gain <= list.floor() * (horizon + 2.0) {
                break;
            }
            if paths.cost(cell) >= horizon {
                let beyond = torus.distance(ship.cell, cell).saturating_sub(radius).max(1);
                miner.offer(cell, &self.cells[cell], horizon + far_step * beyond as f32, list);
            }
        }
    }

    fn miner(&self, ship: &Ship) -> Miner {
        let Parameters { loot_share, homeward_weight, homeward_credit, .. } = *self.parameters;
        let (cargo, room) = (ship.cargo as f32, self.view.room(ship).max(1) as f32);
        let way_home = self.cells[ship.cell].way_home;
        Miner { cargo, room, way_home, loot_share, homeward_weight, homeward_credit }
    }
}

/// What a cell's score needs to know of one ship.
struct Miner {
    cargo: f32,
    room: f32,
    way_home: f32,
    loot_share: f32,
    homeward_weight: f32,
    homeward_credit: f32,
}

impl Miner {
    /// Offers a cell at its rate, unless even a generous bound is too low for the list.
    #[inline(always)]
    fn offer(&self, cell: Cell, yields: &CellYield, travel: f32, list: &mut Shortlist) {
        let loot = self.loot_share * larger(0.0, yields.loot - self.cargo);
        let least_travel = travel * (1.0 - self.homeward_credit);
        if yields.gains[TURNS - 1] + loot > list.floor() * (least_travel + 1.0) {
            list.offer(cell, self.rate(yields, loot, travel));
        }
    }

    /// The best rate over the scenarios, with the trip home charged as far as the hold fills.
    #[inline(always)]
    fn rate(&self, yields: &CellYield, loot: f32, travel: f32) -> f32 {
        let farther = yields.way_home - self.way_home;
        let weight = [self.homeward_credit, self.homeward_weight][usize::from(farther > 0.0)];
        let per_halite = larger(weight * farther, -travel) / self.room;
        let rates = yields.gains.iter().zip(1u8..).map(|(gain, turns)| {
            let gain = if gain + loot < self.room { gain + loot } else { self.room };
            gain / (travel + f32::from(turns) + gain * per_halite)
        });
        rates.fold(0.0, larger)
    }
}

/// The quarter of the cells with the greatest gains, but at most 1,024, the richest first.
fn richest(cells: &Grid<CellYield>) -> Vec<(Cell, f32)> {
    // The bits of positive numbers sort as the numbers do, and whole numbers sort fastest.
    let key = |(cell, gain): (Cell, f32)| {
        u64::from(!gain.to_bits()) << 16 | u64::from(u16::from_be_bytes([cell.x, cell.y]))
    };
    let gains = cells.torus().cells().map(|cell| (cell, cells[cell].gains[TURNS - 1]));
    let mut keys: Vec<_> = gains.filter(|&(_, gain)| gain > 0.0).map(key).collect();
    let count = cells.values().len().div_ceil(4).min(1024);
    if keys.len() > count {
        keys.select_nth_unstable(count);
        keys.truncate(count);
    }
    keys.sort_unstable();
    let entry =
        |key: u64| (Cell::new((key >> 8) as u8, key as u8), f32::from_bits(!(key >> 16) as u32));
    keys.into_iter().map(entry).collect()
}

/// Unlike `f32::max`, this is one instruction.
#[inline]
fn larger(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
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

fn scenarios(
    parameters: &Parameters,
    view: PlayerView<'_>,
    halite: &Grid<f32>,
    unload_sites: &Nearest,
) -> Grid<CellYield> {
    let (torus, mined_shares) = (halite.torus(), view.mined_shares::<TURNS>());
    let fuel = 1.0 / view.state.constants().move_cost_ratio as f32;
    let cap = parameters.neighbour_cap;
    Grid::from_fn(torus, |cell| {
        let own = halite[cell];
        let neighbour =
            torus.neighbours(cell).into_iter().map(|next| halite[next]).fold(0.0, larger);
        let neighbour = neighbour.min(cap * own);
        let mut gains = mined_shares.map(|share| share * own);
        for here in 0..TURNS - 2 {
            let before_moving = own * (mined_shares[here] - fuel * (1.0 - mined_shares[here]));
            for (gain, share) in gains[here + 2..].iter_mut().zip(mined_shares) {
                *gain = larger(*gain, before_moving + share * neighbour);
            }
        }
        CellYield { gains, loot: 0.0, way_home: unload_sites.distance(cell) as f32 }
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
