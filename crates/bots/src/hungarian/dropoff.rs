//! The planned dropoff: a site that ships use before it exists, and that drifts until it does.

use saltern_game::{Cell, Halite, Ship, Torus};
use saltern_tactics::{Kernel, Nearest};

use super::{Parameters, Role};
use crate::{intent::Intent, view::PlayerView};

#[derive(Clone)]
pub(super) struct DropoffPlan {
    pub site: Option<Cell>,
    density: Kernel,
}

/// What decides the worth of a site.
struct SiteCriteria<'a> {
    parameters: &'a Parameters,
    view: PlayerView<'a>,
    homes: &'a Nearest,
    intents: &'a [Intent<Role>],
}

impl DropoffPlan {
    pub fn new(parameters: &Parameters, torus: Torus) -> Self {
        let radius = parameters.density_radius;
        let density = Kernel::diamond(torus, radius, |distance| (radius + 1 - distance) as f32);
        Self { site: None, density: density.mean() }
    }

    /// Plans a dropoff, moves the plan by at most a step, or gives it up.
    pub fn update(
        &mut self,
        parameters: &Parameters,
        view: PlayerView<'_>,
        homes: &Nearest,
        intents: &[Intent<Role>],
    ) {
        let (state, criteria) = (view.state, SiteCriteria { parameters, view, homes, intents });
        let fleet = parameters.first_dropoff_ships
            + parameters.next_dropoff_ships * view.player().dropoffs.len();
        if view.ships().len() < fleet || view.progress() >= parameters.dropoffs_until {
            self.site = None;
        } else if let Some(site) = self.site.filter(|&site| state.structure_at(site).is_none()) {
            let arriving = |it: &Intent<Role>| {
                it.role == Role::Returning && view.distance(it.ship.cell, site) <= 2
            };
            // It holds still for a builder that is about to arrive.
            let steps =
                if intents.iter().any(arriving) && view.enemy_at(site).is_none() { 0 } else { 4 };
            let cells = state.torus().neighbours(site).into_iter().take(steps).chain([site]);
            let density = |cell| self.density.at(cell, |cell| state.halite()[cell] as f32);
            self.site = criteria.best(cells.map(|cell| (cell, density(cell))));
        } else {
            let density = self.density.apply(&state.halite().map(|&halite| halite as f32));
            self.site = criteria.best(state.torus().cells().map(|cell| (cell, density[cell])));
        }
    }

    /// The ship that builds the dropoff in this turn.
    pub fn builder<'a>(&self, view: PlayerView<'a>) -> Option<&'a Ship> {
        let ship = view.state.ship_at(self.site?)?;
        (ship.owner == view.me && view.state.construct_cost(ship) <= view.player().bank)
            .then_some(ship)
    }

    /// The part of the bank that the dropoff needs, given the cargo that arrives before its builder.
    /// If even the whole bank will not do, ships bound for the site are sent to real structures.
    pub fn reserve_funds(
        &self,
        parameters: &Parameters,
        view: PlayerView<'_>,
        homes: &Nearest,
        intents: &mut [Intent<Role>],
    ) -> Halite {
        let Some(site) = self.site else { return 0 };
        let returning = || intents.iter().filter(|intent| intent.role == Role::Returning);
        let way = |intent: &Intent<Role>| view.distance(intent.ship.cell, intent.target);
        let first = returning().filter(|intent| intent.target == site).min_by_key(|it| way(it));
        let (turns, cargo) = first
            .map_or((u32::MAX, view.state.constants().max_energy / 2), |it| {
                (way(it), it.ship.cargo)
            });
        let sooner = returning().filter(|intent| intent.target != site && way(intent) <= turns);
        let mut income: Halite = sooner.map(|intent| intent.ship.cargo).sum();
        if first.is_none() {
            let mining = intents.iter().filter(|intent| intent.role != Role::Returning);
            let afloat: Halite = mining.map(|intent| intent.ship.cargo).sum();
            income += (parameters.cargo_trust * afloat as f32) as Halite;
        }
        // A tenth of what is on its way may be burned as fuel.
        let needed = view.state.constants().dropoff_cost
            - view.state.halite()[site]
            - (cargo + income) * 9 / 10;
        if needed > view.player().bank {
            let mut bound: Vec<_> = intents
                .iter_mut()
                .filter(|it| it.role == Role::Returning && it.target == site)
                .collect();
            bound.sort_by_key(|intent| homes.distance(intent.ship.cell));
            let mut lacking = needed - view.player().bank;
            for intent in bound {
                if lacking > 0 {
                    lacking -= intent.ship.cargo;
                    intent.target = homes.site(intent.ship.cell);
                }
            }
        }
        needed.max(0)
    }
}

impl SiteCriteria<'_> {
    /// The best of some cells, each given with its halite density. The last wins a tie.
    fn best(&self, cells: impl Iterator<Item = (Cell, f32)>) -> Option<Cell> {
        let (p, state) = (self.parameters, self.view.state);
        let least = p.density_at_start + p.density_growth * self.view.progress();
        let (spacing, most_bonus) =
            (p.dropoff_spacing, (1.0 + p.site_bonus) * (1.0 + p.site_bonus));
        let mut best = (None, 0.0);
        for (cell, density) in cells {
            if density >= least
                && density * most_bonus >= best.1
                && self.homes.distance(cell) >= spacing
                && state.structure_at(cell).is_none()
                && self.has_users(cell)
                && let Some(worth) = self.bonus(cell).map(|bonus| bonus * density)
                && worth >= best.1
            {
                best = (Some(cell), worth);
            }
        }
        best.0
    }

    fn has_users(&self, site: Cell) -> bool {
        let nearer = |it: &&Intent<Role>| {
            self.view.distance(it.target, site) < self.homes.distance(it.target)
        };
        let wanted = self.parameters.dropoff_customers;
        self.intents.iter().filter(nearer).take(wanted).count() == wanted
    }

    /// The factor for contested ground and a good distance, or `None` where enemies outnumber us.
    fn bonus(&self, site: Cell) -> Option<f32> {
        let (p, view) = (self.parameters, self.view);
        let weight =
            |ship: &Ship| (p.control_radius + 1).saturating_sub(view.distance(ship.cell, site));
        let ours: u32 = view.ships().iter().map(weight).sum();
        let theirs: u32 = view.enemies().map(weight).sum();
        let contested = theirs as f32 / ours.max(1) as f32;
        let off = (self.homes.distance(site) as f32 / p.ideal_spacing - 1.0).abs();
        let bonus =
            (1.0 + p.site_bonus * contested) * (1.0 + p.site_bonus * (1.0 - 2.0 * off).max(0.0));
        (ours >= theirs).then_some(bonus)
    }
}
