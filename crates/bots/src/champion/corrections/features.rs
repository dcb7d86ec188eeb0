//! What the network sees of a game, a ship and one of its moves.
//!
//! Nothing depends on the direction itself, so the corrections share the map's symmetries. Halite
//! is counted in turns of the fleet's earnings. Each feature is scaled to spread over about −1 to
//! 1, and then squashed, so that an odd game cannot give a wild correction.

use saltern_game::{Cell, Direction, Player};
use saltern_tactics::Nearest;

use super::{
    Shortlisted,
    surroundings::{self, Surroundings},
};
use crate::champion::{
    context::greater, orders::Options, role::Role, scoring::Scorer, tasks::TaskPlanner,
};

/// Each version with its number of features, the latest first. Weights name the version that they
/// were fitted to, and a new one only adds features at the end.
pub(super) const ENCODERS: [(&str, usize); 2] =
    [("corrections-v2", FEATURES), ("corrections-v1", OF_GAME + OF_SHIP + OF_MOVE)];
const OF_GAME: usize = 9;
const OF_SHIP: usize = 22;
const OF_MOVE: usize = 36;
const OF_STANDING: usize = 6;
const OF_TARGET: usize = 4;
/// The number of the network's inputs.
pub const FEATURES: usize =
    OF_GAME + OF_SHIP + OF_MOVE + OF_STANDING + OF_TARGET + surroundings::OF_MOVE;

/// The network's inputs for one move.
pub type Features = [f32; FEATURES];

pub(super) struct Encoder<'a> {
    scorer: &'a Scorer<'a>,
    tasks: &'a TaskPlanner,
    enemy_homes: &'a Nearest,
    /// The turns that a unit of halite is worth.
    turns: f32,
    /// The share of a hold that it takes.
    holds: f32,
    /// The enemies in range that inspire.
    needed: f32,
    game: [f32; OF_GAME],
    standing: [f32; OF_STANDING],
    surroundings: Surroundings<'a>,
}

pub(super) fn flag(is_set: bool) -> f32 {
    f32::from(u8::from(is_set))
}

impl<'a> Encoder<'a> {
    pub fn new(
        scorer: &'a Scorer,
        tasks: &'a TaskPlanner,
        enemy_homes: &'a Nearest,
        turn_value: f32,
        surroundings: Surroundings<'a>,
    ) -> Self {
        let (view, factors) = (scorer.turn.view, scorer.turn.factors);
        let (state, forecasts) = (view.state, scorer.cells.forecasts);
        let game = [
            flag(view.has_over_two_players()) - 0.5,
            2.0 * view.progress() - 1.0,
            20.0 / (state.turns_left() as f32 + 5.0),
            turn_value / factors.usual_turn_value() - 1.0,
            forecasts.outlook.ship_value / factors.ship_cost.max(1.0) - 1.0,
            flag(forecasts.outlook.wants_ship) - 0.5,
            15.0 * state.ships().count() as f32 / state.torus().area() as f32 - 1.0,
            forecasts.combat.trade / factors.ship_cost.max(1.0),
            3.0 * forecasts.outlook.depletion - 2.0,
        ];
        let needed = state.constants().inspiration_ship_count as f32;
        Self {
            scorer,
            tasks,
            enemy_homes,
            turns: 1.0 / turn_value,
            holds: 1.0 / factors.hold,
            needed,
            game,
            standing: standing(scorer),
            surroundings,
        }
    }

    /// Adds a row for each of the shortlisted moves.
    pub fn encode(
        &mut self,
        options: &Options,
        costs: &[f32; 5],
        Shortlisted { ways, unit, .. }: &Shortlisted,
        rows: &mut Vec<Features>,
    ) {
        let ship = self.of_ship(options, *unit);
        let alternatives = self.tasks.alternatives(self.scorer.turn.view, options.intent);
        let target = self.of_target(options);
        self.surroundings.look_around(&options.intent.ship);
        for &way in ways {
            let regret = (costs[way] - costs[ways[0]]) / unit;
            let step = self.of_move(options, way, ways[0], regret, alternatives[way]);
            let around = self.surroundings.of_move(&options.intent.ship, options.cells[way]);
            let (mut row, mut first) = ([0.0; FEATURES], 0);
            for part in [&self.game[..], &ship, &step, &self.standing, &target, &around] {
                row[first..][..part.len()].copy_from_slice(part);
                first += part.len();
            }
            row.iter_mut().for_each(|raw| *raw /= 0.5 + 0.25 * raw.abs());
            rows.push(row);
        }
    }

    fn of_target(&self, Options { intent, .. }: &Options) -> [f32; OF_TARGET] {
        let (dx, dy) = self.scorer.turn.view.state.torus().offset(intent.ship.cell, intent.target);
        [
            0.4 * dx.abs().min(dy.abs()) as f32 - 0.3,
            0.3 * self.scorer.next_yield(intent.target) * self.turns - 0.7,
            self.surroundings.region(intent.ship.cell) - 1.2,
            self.surroundings.region(intent.target) - 1.2,
        ]
    }

    fn of_ship(&self, options: &Options, unit: f32) -> [f32; OF_SHIP] {
        let (scorer, intent, ship) = (self.scorer, options.intent, &options.intent.ship);
        let (view, cells, forecasts) = (scorer.turn.view, scorer.cells, scorer.cells.forecasts);
        let (rate, delays) = match intent.role {
            Role::Mining { rate } => (rate * self.turns - 1.0, 0),
            Role::Returning { delays } => (0.0, delays),
            Role::Recalled { .. } => (0.0, 0),
        };
        let (at, room) = (view.state.torus().index(ship.cell), view.room(ship) as f32);
        [
            2.0 * ship.cargo as f32 * self.holds - 1.0,
            1.0 / (1.0 + 20.0 * room * self.holds),
            flag(intent.role.is_homebound()),
            flag(matches!(intent.role, Role::Recalled { .. })),
            0.2 * f32::from(delays),
            rate,
            0.2 * view.distance(ship.cell, intent.target) as f32 - 0.5,
            flag(ship.cell == intent.target),
            0.15 * cells.home_steps.values()[at] - 1.0,
            0.5 * scorer.own_yield(ship) * self.turns - 0.5,
            scorer.turn.factors.mining_fraction * scorer.turn.halite.values()[at] * self.turns
                - 0.7,
            flag(ship.inspired) - 0.5,
            forecasts.inspiration.later.values()[at] - 0.5,
            0.3 * forecasts.combat.friends.values()[at] - 0.8,
            0.3 * forecasts.combat.enemies.values()[at] - 0.8,
            self.turns / cells.turns_per_halite.values()[at] - 1.0,
            0.7 * cells.crowd.values()[at] - 1.0,
            options.risks[Direction::Still as usize].chance,
            unit * self.turns - 0.25,
            flag(options.came_from == ship.cell) - 0.5,
            flag(view.is_home(ship.cell)),
            0.12 * self.enemy_homes.distance(ship.cell) as f32 - 1.0,
        ]
    }

    /// `regret` is the move's cost over that of the `cheapest`, in the network's unit.
    fn of_move(
        &self,
        options: &Options,
        way: usize,
        cheapest: usize,
        regret: f32,
        alternative: f32,
    ) -> [f32; OF_MOVE] {
        let (scorer, intent, ship) = (self.scorer, options.intent, &options.intent.ship);
        let (view, cells, forecasts) = (scorer.turn.view, scorer.cells, scorer.cells.forecasts);
        let (torus, cell, risk) = (view.state.torus(), options.cells[way], options.risks[way]);
        let (at, here) = (torus.index(cell), torus.index(ship.cell));
        let change = |values: &[f32]| values[at] - values[here];
        let other = |cell: Cell| view.state.ship_at(cell).filter(|occupant| occupant.id != ship.id);
        let (mut best_beside, mut all_beside, mut beside) = (0.0, 0.0, [0.0; 2]);
        for next in torus.neighbours(cell) {
            let halite = scorer.next_yield(next) * self.turns;
            (best_beside, all_beside) = (greater(best_beside, halite), all_beside + halite);
            if let Some(other) = other(next) {
                beside[usize::from(other.owner != ship.owner)] += 1.0;
            }
        }
        let occupant = other(cell);
        let [inner, in_range, outer, staying] = forecasts.inspiration.enemies.values()[at];
        let over_needed = |count: f32| (count - self.needed + 0.5).clamp(-1.5, 2.5) * 0.5;
        let (cargo, speed) = (ship.cargo as f32, cells.turns_per_halite.values());
        let halite = scorer.turn.factors.mining_fraction * scorer.turn.halite.values()[at];
        let is_still = way == Direction::Still as usize;
        [
            flag(is_still),
            0.2 * regret - 0.5,
            0.5 * (options.route[way] - options.route[cheapest]) * self.turns,
            5.0 * risk.cost * self.holds,
            3.0 * options.concessions[way] * self.turns,
            0.5 * (view.distance(cell, intent.target) as f32
                - view.distance(ship.cell, intent.target) as f32),
            0.5 * change(cells.home_steps.values()),
            alternative,
            flag(view.is_home(cell)),
            halite * self.turns - 0.7,
            0.5 * halite * cells.worth_now.values()[at] * self.turns - 0.5,
            0.4 * best_beside - 0.8,
            0.15 * all_beside - 0.7,
            flag(occupant.is_some_and(|other| other.owner == ship.owner)),
            flag(occupant.is_some_and(|other| other.owner != ship.owner)),
            occupant.map_or(0.0, |other| 2.0 * other.cargo as f32 * self.holds - 1.0),
            0.5 * beside[0],
            0.7 * beside[1],
            2.0 * risk.chance,
            5.0 * risk.gain * self.holds,
            2.0 * risk.enemy_cargo * self.holds,
            2.0 * forecasts.combat.danger.values()[at].at(cargo) * self.holds,
            2.0 * greater(forecasts.combat.loot.values()[at].at(cargo), 0.0) * self.holds,
            over_needed(inner),
            over_needed(in_range),
            over_needed(outer),
            over_needed(staying),
            5.0 * change(forecasts.inspiration.later.values()),
            3.0 * change(forecasts.inspiration.conceded.values()) * self.turns,
            2.0 * change(forecasts.combat.friends.values()),
            2.0 * change(forecasts.combat.enemies.values()),
            6.0 * (speed[here] / speed[at] - 1.0),
            1.5 * change(cells.crowd.values()),
            self.tasks.claimed_soon(ship.id, cell),
            flag(cell == options.came_from && !is_still),
            0.5 * (self.enemy_homes.distance(cell) as f32
                - self.enemy_homes.distance(ship.cell) as f32),
        ]
    }
}

/// How we stand against the mean opponent, and what our money is for.
fn standing(scorer: &Scorer) -> [f32; OF_STANDING] {
    let (view, factors) = (scorer.turn.view, scorer.turn.factors);
    let lead = |amount: &dyn Fn(&Player) -> f32, floor: f32| {
        let theirs = view.opponents().map(amount).sum::<f32>() * factors.opponent_weight;
        (amount(view.player()) - theirs) / (amount(view.player()) + theirs + floor)
    };
    [
        6.0 * lead(&|player| player.ships.len() as f32, 4.0),
        6.0 * lead(&|player| (player.bank + player.cargo()) as f32, 20.0 * factors.hold),
        (view.state.torus().area() as f32).sqrt() / 20.0 - 2.4,
        0.03 * view.ships().len() as f32 - 1.0,
        0.4 * view.player().structures().count() as f32 - 1.0,
        (view.player().bank as f32 / factors.dropoff_cost.max(1.0)).min(1.5) - 0.7,
    ]
}
