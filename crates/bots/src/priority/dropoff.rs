//! Building dropoffs on rich ground, and drawing ships to them.

use saltern_game::{Cell, Grid, Halite, ShipId, State, Torus};
use saltern_tactics::Kernel;

use super::{Parameters, Status, TurnInputs};
use crate::intent::Intent;

/// Below this much halite on the map, every sum is exact in an `f32`, in whatever order it is added.
const EXACT_SUMS_BELOW: Halite = 1 << 23;

#[derive(Clone)]
pub(super) struct DropoffPlanner {
    /// The next dropoff's site and builder.
    plan: Option<(Cell, ShipId)>,
    site_sum: Kernel,
    area_sum: Kernel,
    /// The map when sites were last sought, and its sums by `site_sum`.
    known_sums: Option<(Grid<Halite>, Grid<f32>)>,
}

/// What the bank must hold when a builder is on its site.
pub(super) fn price(state: &State, builder: &Intent<Status>) -> Halite {
    (state.constants().dropoff_cost - state.halite()[builder.target] - builder.ship.cargo).max(0)
}

impl DropoffPlanner {
    pub fn new(parameters: &Parameters, torus: Torus) -> Self {
        let sum = |radius| Kernel::diamond(torus, radius, |_| 1.0);
        Self {
            plan: None,
            site_sum: sum(parameters.site_radius),
            area_sum: sum(parameters.settling_radius),
            known_sums: None,
        }
    }

    pub fn site(&self) -> Option<Cell> {
        self.plan.map(|(site, _)| site)
    }

    /// Keeps or makes a plan if a dropoff is due, and gives the intent of its builder.
    pub fn appoint_builder(
        &mut self,
        inputs: TurnInputs<'_>,
        intents: &mut [Intent<Status>],
    ) -> Option<Intent<Status>> {
        let (p, view) = (inputs.parameters, inputs.view);
        let structures = 1 + view.player().dropoffs.len();
        let due = structures < p.most_structures
            && view.ships().len() >= p.ships_per_structure * structures
            && view.progress() < p.dropoffs_until;
        let stands = |&(site, ship): &(Cell, ShipId)| {
            view.player().ship(ship).is_some() && is_free(inputs, site)
        };
        self.plan =
            if due { self.plan.filter(stands).or_else(|| self.make_plan(inputs)) } else { None };
        let (site, builder) = self.plan?;
        let intent = intents.iter_mut().find(|intent| intent.ship.id == builder)?;
        intent.role = if intent.ship.cell == site {
            Status::BuildDropoff
        } else {
            Status::GoingToBuildDropoff
        };
        intent.target = site;
        Some(*intent)
    }

    /// The halite around each cell. Sites are often sought turn after turn, in which few cells change.
    fn site_sums(&mut self, state: &State) -> Grid<f32> {
        let (now, is_exact) = (state.halite(), state.halite_left() < EXACT_SUMS_BELOW);
        let sums = match self.known_sums.take().filter(|_| is_exact) {
            Some((before, mut sums)) => {
                let pairs = before.values().iter().zip(now.values()).enumerate();
                for (index, (old, new)) in pairs.filter(|(_, (old, new))| old != new) {
                    self.site_sum.stamp(&mut sums, now.torus().cell(index), (new - old) as f32);
                }
                sums
            }
            None => self.site_sum.apply(&now.map(|&halite| halite as f32)),
        };
        self.known_sums = is_exact.then(|| (now.clone(), sums.clone()));
        sums
    }

    fn make_plan(&mut self, inputs: TurnInputs<'_>) -> Option<(Cell, ShipId)> {
        let (p, view) = (inputs.parameters, inputs.view);
        let sums = self.site_sums(view.state);
        let rich = |&cell: &Cell| {
            sums[cell] >= p.site_halite && inputs.homes.distance(cell) >= p.site_spacing
        };
        let mut sites: Vec<Cell> = view.state.torus().cells().filter(rich).collect();
        sites.sort_by(|&a, &b| sums[b].total_cmp(&sums[a]));
        sites.into_iter().find_map(|site| {
            let builder = view.ships().iter().min_by_key(|ship| view.distance(ship.cell, site))?;
            (view.distance(builder.cell, site) <= p.site_range && is_free(inputs, site))
                .then_some((site, builder.id))
        })
    }

    /// Sends miners from poor ground to each dropoff, built or planned, that can feed more ships.
    pub fn draw_miners(&self, inputs: TurnInputs<'_>, intents: &mut [Intent<Status>]) {
        let (p, view) = (inputs.parameters, inputs.view);
        let ground = |cell| self.area_sum.at(cell, |cell| view.state.halite()[cell] as f32);
        let mut free: Vec<_> = intents
            .iter_mut()
            .filter(|intent| {
                matches!(intent.role, Status::Mine | Status::LeaveAnywhere)
                    && view.load(&intent.ship) <= p.settler_cargo
            })
            .map(|intent| (intent, None))
            .collect();
        let dropoffs = view.player().dropoffs.iter().map(|dropoff| dropoff.cell);
        for site in self.site().into_iter().chain(dropoffs.rev()) {
            let (halite, (settled, _)) = (ground(site), inputs.sides_near(site, p.settling_radius));
            let mut places = ((halite / p.halite_per_settler) as usize).saturating_sub(settled);
            free.sort_by_key(|(intent, _)| view.distance(intent.ship.cell, site));
            free.retain_mut(|(intent, own_ground)| {
                let cell = intent.ship.cell;
                let drawn = places > 0
                    && view.distance(cell, site) > p.settling_radius
                    && p.settling_ratio * *own_ground.get_or_insert_with(|| ground(cell)) < halite;
                if drawn {
                    (intent.target, places) = (site, places - 1);
                }
                !drawn
            });
        }
    }
}

/// Whether nothing is built on `site`, and the enemies around it do not outnumber us too far.
fn is_free(inputs: TurnInputs<'_>, site: Cell) -> bool {
    let p = inputs.parameters;
    let (ours, theirs) = inputs.sides_near(site, p.site_radius);
    inputs.view.state.structure_at(site).is_none()
        && (theirs <= p.site_enemies || ours as f32 >= p.site_friends * theirs as f32)
}
