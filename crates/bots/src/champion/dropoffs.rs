//! Where a dropoff would repay its price, and how to have the money there in time.

use saltern_game::{Cell, Ship};
use saltern_tactics::Nearest;

use super::{Scene, Survey, ground::zip};

/// The cells that a dropoff serves: those within seven steps.
const CATCHMENT: f32 = 113.0;
/// The ships that a fleet may lose without giving up the site that it has planned.
const FLEET_SLACK: f32 = 2.0;
/// The share of a cargo that is left after the fuel for the way home.
const DELIVERED: f32 = 0.9;
/// With no ship on its way, the builder is taken to come with this share of a hold, having spent
/// this share of the usual turns on filling it.
const BUILDER_CARGO: f32 = 0.8;
const BUILDER_DELAY: f32 = 0.3;

/// The site whose saving in haulage most exceeds its price, if any does.
pub(super) fn choose_site(
    survey: &Survey,
    homes: &Nearest,
    planned: Option<Cell>,
    turn_value: f32,
) -> Option<Cell> {
    let Survey { scene, outlook, inspiration, combat, halite } = survey;
    let Scene { seat, style, rules, tools } = *scene;
    let (state, torus) = (seat.state, seat.state.torus());
    let (ships, built) = (seat.ships().len() as f32, seat.player().dropoffs.len() as f32);
    let slack = if planned.is_some() { FLEET_SLACK } else { 0.0 };
    if ships + slack < style.first_site_ships + built * style.next_site_ships {
        return None;
    }
    let richness = tools.catchment.mean(&zip(halite, &inspiration.later, |halite, chance| {
        halite * (1.0 + style.site_inspiration * rules.bonus * chance)
    }));
    let time = (state.turns_left() as f32 - style.site_idle_turns).max(0.0);
    let capacity = style.site_fleet_share * ships * turn_value * time;
    // Money is dearer while ships still repay it several times.
    let interest = libm::powf((outlook.ship_value / rules.ship_cost).max(1.0), style.site_interest);
    // The turns saved will be worth less than today's, and the less so the less today's are.
    let worth = style.site_worth * (turn_value * rules.usual_turn()).sqrt();
    let worth = worth * libm::powf((torus.area() as f32).sqrt() / 40.0, style.site_size_zeal);
    let rivals: Vec<Cell> = seat.opponents().flat_map(|it| it.structures()).collect();
    let profit = |cell: Cell| {
        let distance = homes.distance(cell) as f32;
        let saved = distance.min(style.site_reach) - style.site_spacing;
        if saved <= 0.0 || state.structure_at(cell).is_some() {
            return 0.0;
        }
        let (friends, foes) = (combat.friends[cell], combat.foes[cell]);
        let share = (friends + 1.0) / (friends + 1.0 + style.site_shyness * foes);
        let presence = 1.0 + style.site_presence * (friends / (friends + 1.0) - 0.5);
        let harvest = (CATCHMENT * richness[cell] * share).min(capacity) * presence;
        let trek = 1.0 - style.site_trek * (distance - style.site_reach).max(0.0);
        let turns = 2.0 * saved * trek * harvest / rules.hold;
        let loyalty = planned.map_or(0.0, |site| tools.catchment.weight(seat.distance(site, cell)));

        let saving = turns * worth * (1.0 + style.site_loyalty * loyalty);
        let price = rules.dropoff_cost + rules.ship_cost - state.halite()[cell] as f32;
        if saving <= interest * price {
            return 0.0;
        }
        let nearest = rivals.iter().map(|&it| seat.distance(it, cell)).min().unwrap_or(u32::MAX);
        saving * (nearest as f32 / style.site_berth).min(1.0) - interest * price
    };
    let profits = torus.cells().map(|cell| (cell, profit(cell)));
    profits.filter(|it| it.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0)
}

/// The money that will be spare when the first ship reaches `site`. It is negative if too little.
/// `homebound` are the ships on their way to unload, and `homes` the structures that stand.
pub(super) fn surplus<'a>(
    scene: Scene,
    site: Cell,
    homes: &Nearest,
    homebound: impl Iterator<Item = &'a Ship> + Clone,
    turn_value: f32,
) -> f32 {
    let (seat, rules) = (scene.seat, scene.rules);
    let builds = |ship: &Ship| seat.distance(ship.cell, site) < homes.distance(ship.cell);
    let builder = homebound.clone().filter(|ship| builds(ship));
    let builder = builder.map(|ship| (seat.distance(ship.cell, site) as f32, ship.cargo as f32));
    let (wait, cargo) = builder.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_else(|| {
        let ready = |ship: &Ship| {
            seat.distance(ship.cell, site) as f32
                + BUILDER_DELAY * seat.room(ship) as f32 / turn_value
        };
        (seat.ships().iter().map(ready).fold(f32::MAX, f32::min), BUILDER_CARGO * rules.hold)
    });
    let due = homebound.filter(|ship| !builds(ship) && homes.distance(ship.cell) as f32 <= wait);
    let deposits: f32 = due.map(|ship| DELIVERED * ship.cargo as f32).sum();
    let on_site = seat.state.halite()[site] as f32 + cargo;
    seat.player().bank as f32 + deposits + on_site - rules.dropoff_cost
}
