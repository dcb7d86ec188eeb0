//! The map as a graph whose edges cost turns: one for the step, more for fuel, traffic and threat.

use saltern_game::{Cell, Direction, Grid, Ship, Torus};
use saltern_tactics::{MoveCosts, Paths};

use super::{Parameters, Role};
use crate::{
    Thought, Topic,
    intent::{Intent, thought},
    view::PlayerView,
};

/// A path may be this many steps longer than the distance that it covers.
const DETOUR: u32 = 6;
/// A ship idling on a structure keeps others from unloading.
const BLOCKING_COST: f32 = 5.0;

/// The parts of the edge costs at one cell. A threat `2^((ours - theirs) / doubling)` splits into
/// a factor for each cargo, so one table serves the graphs of all ships.
#[derive(Clone, Copy, Default)]
struct Node {
    leaving: f32,
    traffic: f32,
    threat_floor: f32,
    threat_per_factor: f32,
}

pub(super) struct Graph<'a> {
    parameters: &'a Parameters,
    view: PlayerView<'a>,
    nodes: Grid<Node>,
    /// The enemies in friendly territory, if fights are allowed.
    pub prey: Vec<Ship>,
}

/// The graph as one ship sees it.
pub(super) struct Edges<'a> {
    graph: &'a Graph<'a>,
    origin: Cell,
    nodes: &'a [Node],
    torus: Torus,
    threat_ahead: f32,
    cargo_factor: f32,
    /// 0 for a ship with nothing to lose, and else 1.
    threat_weight: f32,
}

impl<'a> Graph<'a> {
    pub fn new(parameters: &'a Parameters, view: PlayerView<'a>) -> Self {
        let state = view.state;
        let per_halite = 1.0 / state.constants().move_cost_ratio as f32;
        let fuel_per_turn = parameters.fuel_per_turn;
        let leaving = |halite: f32| 1.0 + (halite * per_halite) as u32 as f32 / fuel_per_turn;
        let mut nodes = state
            .halite()
            .map(|&halite| Node { leaving: leaving(halite as f32), ..Node::default() });
        state.ships().for_each(|ship| nodes[ship.cell].traffic = parameters.traffic_cost);
        let mut graph = Self { parameters, view, nodes, prey: Vec::new() };
        graph.add_threats();
        graph
    }

    fn add_threats(&mut self) {
        let (p, view) = (self.parameters, self.view);
        let peace = view.has_over_two_players() && view.progress() < p.peace_until;
        let ahead = view.opponents().all(|other| other.ships.len() < view.ships().len());
        let threat_scale = match (peace, ahead) {
            (true, _) => p.threat_in_peace,
            (false, false) => p.threat_when_behind,
            (false, true) => 1.0,
        };
        let light = view.ships().iter().filter(|ship| view.load(ship) < p.light_cargo);
        let light: Vec<Cell> = light.map(|ship| ship.cell).collect();
        let enemies: Vec<Cell> = view.enemies().map(|ship| ship.cell).collect();
        for enemy in view.enemies() {
            // Yielding to a ship at our door would let it blockade us.
            let neighbours = view.state.torus().neighbours(enemy.cell);
            if view.is_home(enemy.cell) || neighbours.into_iter().any(|cell| view.is_home(cell)) {
                continue;
            }
            let friendly = second_nearest(view, &light, enemy.cell)
                < second_nearest(view, &enemies, enemy.cell);
            let weight = threat_scale * if friendly { 1.0 } else { p.threat_abroad };
            let per_factor = weight / self.cargo_factor(enemy);
            self.nodes[enemy.cell].threat_floor += weight * p.threat_floor;
            self.nodes[enemy.cell].threat_per_factor += per_factor * p.threat_on_enemy;
            view.reach(enemy)
                .skip(1)
                .for_each(|cell| self.nodes[cell].threat_per_factor += per_factor);
            if friendly && !peace {
                self.prey.push(*enemy);
            }
        }
    }

    fn cargo_factor(&self, ship: &Ship) -> f32 {
        libm::exp2f(self.view.load(ship) as f32 / self.parameters.threat_doubling)
    }

    pub fn edges(&self, ship: &Ship, role: Role) -> Edges<'_> {
        let threat_weight = if role == Role::Defending { 0.0 } else { 1.0 };
        Edges {
            graph: self,
            origin: ship.cell,
            nodes: self.nodes.values(),
            torus: self.nodes.torus(),
            threat_ahead: self.parameters.threat_ahead,
            cargo_factor: self.cargo_factor(ship),
            threat_weight,
        }
    }

    /// Leaves in `paths` the cost to the ship's target from its cell and from those beside it.
    pub fn search_back(&self, intent: &Intent<Role>, paths: &mut Paths) {
        let (torus, edges) = (self.nodes.torus(), self.edges(&intent.ship, intent.role));
        let (origin, target) = (intent.ship.cell, intent.target);
        let longest = torus.distance(origin, target) + DETOUR;
        let step = |nearer, farther| {
            let length = torus.distance(origin, farther) + torus.distance(farther, target);
            edges.cost(farther, nearer) + [0.0, f32::INFINITY][usize::from(length > longest)]
        };
        let mut enough = f32::INFINITY;
        paths.search([target], step, |cell, cost| {
            if cell == origin {
                enough = cost + 1.0;
            }
            cost <= enough
        });
    }

    /// Prices each move at its edge and the shortest path from there on.
    pub fn ship_costs(&self, intent: &Intent<Role>, paths: &mut Paths) -> MoveCosts {
        self.search_back(intent, paths);
        let Intent { ship, role, target } = intent;
        let edges = self.edges(ship, *role);
        let onward = |cell| paths.cost(cell) - paths.cost(ship.cell);
        let mut ship_costs = MoveCosts::by_cell(self.view.state, ship, |cell| {
            edges.cost(ship.cell, cell) + onward(cell)
        });
        let wasted = match (self.view.is_home(ship.cell), *target == ship.cell) {
            (true, _) => BLOCKING_COST,
            (false, true) => 0.0,
            (false, false) => 1.0,
        };
        ship_costs.costs[Direction::Still as usize] = wasted + edges.staying();
        ship_costs.stacking(*role == Role::Recalled)
    }

    pub fn dangers(&self) -> Vec<Thought> {
        let threatened =
            self.nodes.torus().cells().filter(|&cell| self.nodes[cell].threat_per_factor > 0.0);
        let remark = |cell| {
            let cargo =
                -libm::log2f(self.nodes[cell].threat_per_factor) * self.parameters.threat_doubling;
            thought(
                cell,
                Topic::Danger,
                format!("worth a detour with cargo over {:.0}", cargo.max(0.0)),
            )
        };
        threatened.map(remark).collect()
    }
}

impl Edges<'_> {
    #[inline]
    pub fn cost(&self, from: Cell, to: Cell) -> f32 {
        let [leaving, entering] = [from, to].map(|cell| &self.nodes[self.torus.index(cell)]);
        let plain = leaving.leaving + entering.traffic;
        if entering.threat_per_factor + entering.threat_floor == 0.0 {
            return plain;
        }
        let share = if self.torus.distance(self.origin, to) > 1 { self.threat_ahead } else { 1.0 };
        plain + share * self.threat(to)
    }

    /// Leaves in `paths` the cost of each cell that the ship can reach for less than `horizon`.
    pub fn search(&self, horizon: f32, paths: &mut Paths) {
        paths.search([self.origin], |from, to| self.cost(from, to), |_, cost| cost < horizon);
    }

    /// The threat to the ship if it stays.
    pub fn staying(&self) -> f32 {
        self.graph.parameters.threat_when_staying * self.threat(self.origin)
    }

    #[inline]
    fn threat(&self, cell: Cell) -> f32 {
        let node = &self.nodes[self.torus.index(cell)];
        self.threat_weight * (node.threat_floor + self.cargo_factor * node.threat_per_factor)
    }
}

/// The nearest ship of each side would sink in a collision, so the second decides who salvages.
fn second_nearest(view: PlayerView<'_>, ships: &[Cell], cell: Cell) -> u32 {
    let distances = ships.iter().map(|&ship| view.distance(ship, cell));
    distances
        .fold((u32::MAX, u32::MAX), |(first, second), distance| {
            (first.min(distance), second.min(first.max(distance)))
        })
        .1
}
