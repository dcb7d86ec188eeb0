//! What each of a ship's five moves costs it, in halite.

use saltern_game::{Cell, Direction, Grid, Ship};
use saltern_tactics::Paths;

use super::{Scene, Survey, ground::zip, prospects::Prospects};

/// How many steps ahead a miner compares its ways.
const DEPTH: usize = 5;
/// The share of a hold that the ways home are charted for.
const LADEN: f32 = 0.9;
/// A step off the way home costs at most this many turns.
const WORST_DETOUR: f32 = 4.0;
/// The weight of a cell's own cost when a miner steps aside onto it.
const ASIDE: f32 = 0.3;
/// The turns charged for standing on a home, in the way of others.
const LOITERING: f32 = 3.0;

/// Fills `paths` with the turns from each cell to one of `homes`, each of which has a handicap.
/// It goes as far as the ships that are on their way.
pub(super) fn chart_ways_home(
    survey: &Survey,
    paths: &mut Paths,
    homes: &[(Cell, f32)],
    travellers: &[Cell],
    turn_value: f32,
) {
    let Scene { seat, style, rules, .. } = survey.scene;
    let (fuel, fear) = (style.homeward_fuel * rules.toll, style.homeward_fear);
    let per_halite = 1.0 / (turn_value + 0.005 * rules.hold);
    let laden = LADEN * rules.hold;
    let mut steps = zip(&survey.halite, &survey.combat.danger, |halite, danger| {
        1.0 + per_halite * (fuel * halite - fear * danger.at(laden).min(0.0))
    });
    seat.state.ships().for_each(|ship| steps[ship.cell] += style.homeward_traffic);
    for &(home, handicap) in homes {
        steps.torus().neighbours(home).into_iter().for_each(|door| steps[door] += handicap);
    }
    let mut awaited = Grid::filled(steps.torus(), false);
    travellers.iter().for_each(|&cell| awaited[cell] = true);
    let (mut waiting, mut limit) = (travellers.len(), f32::INFINITY);
    paths.search(
        homes.iter().map(|home| home.0),
        |_, cell| steps[cell],
        |cell, cost| {
            waiting -= usize::from(awaited[cell]);
            if waiting == 0 {
                limit = limit.min(cost + 1.0);
            }
            cost < limit
        },
    );
}

/// The costs for a ship that follows [`chart_ways_home`], and values a turn at `haste`.
pub(super) fn homeward(paths: &Paths, cells: &[Cell; 5], haste: f32, bite: f32) -> [f32; 5] {
    let turns = cells.map(|cell| paths.cost(cell));
    let least = turns[..4].iter().copied().fold(f32::INFINITY, f32::min);
    // The present cell's danger is in its cost, but waiting loses just the one turn.
    let mut costs = turns.map(|turns| haste * (turns - least).min(WORST_DETOUR));
    costs[Direction::Still as usize] = haste - bite;
    costs
}

/// The costs for a ship that heads for `target`, and could earn `rate` a turn when it gets there.
pub(super) fn outward(
    survey: &Survey,
    prospects: &Prospects,
    ship: &Ship,
    target: Cell,
    rate: f32,
) -> [f32; 5] {
    let Scene { seat, style, rules, .. } = survey.scene;
    let torus = seat.state.torus();
    let passing = |cell: Cell| {
        let danger = survey.combat.danger[cell].at(ship.cargo as f32).min(0.0);
        let surplus = (prospects.next_bite(cell) - rate).max(0.0);
        let traffic = if seat.state.ship_at(cell).is_some() { style.traffic * rate } else { 0.0 };
        rules.toll * seat.state.halite()[cell] as f32 - style.gleaning * surplus + traffic
            - style.outward_fear * danger
    };
    let bite = prospects.bite(ship);
    let detour = |way| rate * style.detour + ASIDE * passing(torus.step(ship.cell, way));
    let mut costs = Direction::ALL.map(detour);
    if target == ship.cell {
        costs = costs.map(|cost| cost + bite - rate);
        costs = costs.map(|cost| cost.max(0.1));
        costs[Direction::Still as usize] = 0.0;
        return costs;
    }
    let (dx, dy) = torus.offset(ship.cell, target);
    let (across, down) = (dx.unsigned_abs() as usize, dy.unsigned_abs() as usize);
    // The cheapest way on from each cell of the rectangle between the two, as far as DEPTH.
    let mut onward = [[f32::INFINITY; DEPTH + 2]; DEPTH + 2];
    for x in (0..=across.min(DEPTH)).rev() {
        for y in (0..=down.min(DEPTH - x)).rev() {
            let cell = torus.shift(ship.cell, dx.signum() * x as i32, dy.signum() * y as i32);
            onward[x][y] = match (x, y) {
                end if end == (across, down) => 0.0,
                _ if x + y == DEPTH => passing(cell),
                _ => passing(cell) + onward[x + 1][y].min(onward[x][y + 1]),
            };
        }
    }
    // The longer axis first keeps more ways open.
    let lean = style.long_axis * rate * (across as f32 - down as f32) / (across + down) as f32;
    let (sideways, lengthways) = (onward[1][0] - lean, onward[0][1] + lean);
    let least = sideways.min(lengthways);
    let ways = [
        (if dx > 0 { Direction::East } else { Direction::West }, sideways),
        (if dy > 0 { Direction::South } else { Direction::North }, lengthways),
    ];
    for (way, cost) in ways.into_iter().filter(|(_, cost)| cost.is_finite()) {
        costs[way as usize] = (cost - least).min(costs[way as usize]);
    }
    costs[Direction::Still as usize] = match seat.is_home(ship.cell) {
        true => LOITERING * rate,
        false => style.haste * rate - bite,
    };
    costs
}
