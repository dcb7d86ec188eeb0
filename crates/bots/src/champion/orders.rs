//! Turning tasks into commands: what to buy, and one matching of all ships to their next cells.

use saltern_game::{Cell, Command, Direction};
use saltern_tactics::Wish;

use super::{Mind, Scene, Survey, dropoffs, prospects::Prospects, routes, tasks::Role};
use crate::intent::Intent;

/// With fewer turns left, a ship unloads at the nearest home, whatever the mining there.
const LAST_TRIP_TURNS: u32 = 60;
/// For a recalled ship, the weight of the cheapest way against that of the shortest.
const RECALL_THRIFT: f32 = 0.1;

impl Mind {
    pub(super) fn command(
        &mut self,
        survey: &Survey,
        prospects: &Prospects,
        homes: &[(Cell, f32)],
    ) -> Vec<Command> {
        let Scene { seat, style, rules, .. } = survey.scene;
        let homebound = self.intents.iter().filter(|it| it.role.is_homebound()).map(|it| &it.ship);
        let surplus = self.planned.map_or(f32::INFINITY, |site| {
            dropoffs::surplus(survey.scene, site, &self.homes, homebound.clone(), self.turn_value)
        });
        let builder = self.planned.and_then(|site| seat.state.ship_at(site)).filter(|ship| {
            ship.owner == seat.me && seat.state.construct_cost(ship) <= seat.player().bank
        });
        let bank =
            seat.player().bank - builder.map_or(0, |it| seat.state.construct_cost(it).max(0));
        let spawns = bank as f32 >= rules.ship_cost
            && (builder.is_some() || surplus >= rules.ship_cost * style.site_reserve)
            && survey.outlook.wants_ship(survey.scene);

        let open = homes.iter().filter(|home| {
            Some(home.0) != self.planned || surplus >= -style.site_credit * rules.hold
        });
        let best = homes.iter().map(|home| home.1).fold(f32::INFINITY, f32::min);
        let choosy =
            if seat.state.turns_left() > LAST_TRIP_TURNS { style.home_choice } else { 0.0 };
        let handicap = |slowness: f32| choosy * (1.0 - best / slowness);
        let open: Vec<_> = open.map(|&(home, slowness)| (home, handicap(slowness))).collect();
        let travellers: Vec<Cell> = homebound.map(|ship| ship.cell).collect();
        routes::chart_ways_home(survey, &mut self.paths, &open, &travellers, self.turn_value);

        let sailing = self.intents.iter().filter(|it| Some(it.ship.id) != builder.map(|it| it.id));
        let wishes: Vec<Wish> =
            sailing.map(|intent| self.wish(survey, prospects, intent)).collect();
        let mut commands = self.traffic.commands(seat.state, seat.me, &wishes, spawns);
        commands.extend(builder.map(|ship| Command::Construct(ship.id)));
        commands
    }

    fn wish(&self, survey: &Survey, prospects: &Prospects, intent: &Intent<Role>) -> Wish {
        let (scene, Intent { ship, role, target }) = (survey.scene, intent);
        let (style, torus) = (scene.style, scene.seat.state.torus());
        let cells = Direction::ALL.map(|way| torus.step(ship.cell, way));
        let mut costs = match *role {
            Role::Mining { rate } => routes::outward(survey, prospects, ship, *target, rate + 1.0),
            Role::Raiding => cells.map(|cell| scene.seat.distance(cell, *target) as f32),
            Role::Returning { .. } if Some(ship.cell) == self.planned => {
                cells.map(|cell| if cell == ship.cell { 0.0 } else { 2.0 * self.turn_value })
            }
            Role::Returning { delays } => {
                let haste = style.homeward_haste * (1.0 + style.impatience * f32::from(delays));
                routes::homeward(&self.paths, &cells, haste * self.turn_value, prospects.bite(ship))
            }
            Role::Recalled { spare } => {
                let haste = ship.cargo as f32 * style.recall_haste / (1 + spare.max(0)) as f32;
                let ways = routes::homeward(&self.paths, &cells, RECALL_THRIFT * haste, 0.0);
                std::array::from_fn(|way| {
                    ways[way] + haste * self.homes.distance(cells[way]) as f32
                })
            }
        };
        if survey.combat.is_exposed[ship.cell] {
            for (cost, &cell) in costs.iter_mut().zip(&cells) {
                *cost += survey.combat.risk(scene, ship, cell);
            }
        }
        survey.inspiration.charge(scene, ship, &cells, &mut costs);
        Wish { ship: *ship, costs, piles: matches!(role, Role::Recalled { .. } | Role::Raiding) }
    }
}
