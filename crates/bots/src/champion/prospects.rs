//! Valuing cells by the turns that a ship would need to fill its hold there and come home.

use saltern_game::{Cell, Ship, Torus};
use saltern_tactics::Shortlist;

use super::{Scene, combat::Combat, ground::Ground, parameters::Style, rules::Rules};

/// The most turns that a ship is expected to mine one cell.
const LONGEST_STAY: i32 = 12;
/// The turns that every trip is charged, however short.
const OVERHEAD: f32 = 7.0;

/// The best stay after each length of journey.
#[derive(Clone, Debug)]
pub(super) struct Journeys(Vec<Journey>);

#[derive(Clone, Copy, Debug)]
struct Journey {
    /// The turns that the journey and the stay count for.
    turns: f32,
    /// The share of the cell that the stay mines.
    share: f32,
    /// How far today's inspiration can be trusted on arrival.
    trust: f32,
}

impl Journeys {
    pub fn new(style: &Style, rules: Rules, torus: Torus) -> Self {
        let journey = |distance: usize| {
            let travel = style.travel_weight * libm::powf(distance as f32, style.travel_power);
            let stays = (1..=LONGEST_STAY).scan(1.0, |left, turns| {
                *left *= 1.0 - rules.bite;
                Some((turns as f32, 1.0 - *left))
            });
            let rate = |(turns, share): &(f32, f32)| share / (travel + turns);
            let (stay, share) =
                stays.max_by(|a, b| rate(a).total_cmp(&rate(b))).unwrap_or_default();
            let trust = libm::powf(style.persistence, distance as f32 + 0.5 * (stay - 1.0));
            Journey { turns: travel + stay, share, trust }
        };
        Self((0..=(torus.width() + torus.height()) / 2).map(journey).collect())
    }

    pub fn trust(&self, turns: usize) -> f32 {
        self.0.get(turns).map_or(0.0, |journey| journey.trust)
    }
}

/// A real or imagined ship in search of a cell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seeker {
    pub cell: Cell,
    cargo: f32,
    /// What it can still fill, given its hold and the time left.
    pub room: f32,
    /// Where it was heading, and so where it adds to the crowd itself.
    heading: Option<Cell>,
}

/// What a cell offers one ship.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prospect {
    /// Turns until the ship is home and full.
    pub turns: f32,
    /// Turns for each unit of halite while it fills.
    pub slowness: f32,
}

pub(super) struct Prospects<'a> {
    pub scene: Scene<'a>,
    pub combat: &'a Combat,
    pub ground: Ground,
    /// The halite per turn that a ship earns, hauling included.
    pub turn_value: f32,
}

impl Prospects<'_> {
    pub fn seeker(&self, ship: &Ship, heading: Option<Cell>) -> Seeker {
        Seeker { heading, ..self.seeker_at(ship.cell, ship.cargo as f32) }
    }

    fn seeker_at(&self, cell: Cell, cargo: f32) -> Seeker {
        let Scene { seat, style, rules, .. } = self.scene;
        let time = (seat.state.turns_left() as f32 - self.ground.home[cell]).max(1.0);
        let room = (rules.hold - cargo).min(style.last_trip * self.turn_value * time).max(1.0);
        Seeker { cell, cargo, room, heading: None }
    }

    /// The turns for each unit of halite on a whole trip from `home`.
    pub fn trip_slowness(&self, home: Cell) -> Option<f32> {
        let (seeker, mut least) = (self.seeker_at(home, 0.0), f32::INFINITY);
        self.each(seeker, |_, turns| least = least.min(turns));
        least.is_finite().then(|| least.max(1.0) / seeker.room)
    }

    /// Offers the cells worth a thought, scored by the halite per turn of the whole trip.
    pub fn offer(&self, seeker: Seeker, shortlist: &mut Shortlist) {
        let spent = self.spent(seeker);
        self.each(seeker, |cell, turns| {
            let (load, turns) = (seeker.cargo + seeker.room, turns + spent);
            if load > shortlist.floor() * turns {
                shortlist.offer(cell, load / turns);
            }
        });
    }

    /// Blends a score from [`Self::offer`] with the turns that its trip took when played out.
    pub fn revise(&self, seeker: Seeker, score: f32, trip_turns: f32) -> f32 {
        let (load, weight) = (seeker.cargo + seeker.room, self.scene.style.trip_weight);
        load / ((1.0 - weight) * load / score + weight * (trip_turns + self.spent(seeker)))
    }

    /// The turns of the trip so far, and enough more to keep every total positive.
    fn spent(&self, seeker: Seeker) -> f32 {
        seeker.cargo / self.turn_value
            + self.scene.style.site_pull * self.scene.style.home_weight
            + OVERHEAD
    }

    #[inline]
    fn each(&self, seeker: Seeker, mut visit: impl FnMut(Cell, f32)) {
        let Scene { seat, style, tools, .. } = self.scene;
        let time = seat.state.turns_left() as f32 - 1.0 - style.recall_margin as f32;
        let mut consider = |cell: Cell, distance: u32| {
            if distance as f32 + self.ground.home[cell] <= time {
                visit(cell, self.judge(seeker, cell, distance).turns);
            }
        };
        tools.rings.within(seeker.cell, style.sight).for_each(|(cell, far)| consider(cell, far));
        for &cell in &self.ground.landmarks {
            let distance = seat.distance(seeker.cell, cell);
            if distance > style.sight && distance <= style.horizon {
                consider(cell, distance);
            }
        }
    }

    #[inline(always)]
    pub fn judge(&self, seeker: Seeker, cell: Cell, distance: u32) -> Prospect {
        let Scene { seat, style, rules, tools } = self.scene;
        let (ground, journey) = (&self.ground, tools.journeys.0[distance as usize]);
        let steps = distance as f32;
        // Mining also saves fuel. The cost of leaving the present cell is the same in every plan.
        let share = journey.share * (ground.worth(cell, journey.trust) + rules.toll);
        let gain = if distance == 0 {
            style.inertia * share * seat.state.halite()[cell] as f32
        } else {
            let fuel = (steps - 1.0) * ground.fuel[cell].min(self.ground.fuel[seeker.cell]);
            (share - style.exit_fuel * rules.toll) * ground.halite[cell] - fuel
        };
        let gain =
            gain + style.hunting * self.combat.loot[cell].at(seeker.cargo).max(0.0) * journey.trust;
        let here = (journey.turns / gain.max(0.1)).max((steps + 1.0) / seeker.room);
        let around = self.surroundings(seeker, cell);
        let slowness = here + style.area_weight * (around - here);
        let danger =
            style.wariness * journey.trust * self.combat.danger[cell].at(seeker.cargo).min(0.0);
        let turns = style.home_weight * ground.home[cell] + style.step_weight * steps;
        Prospect { turns: turns + seeker.room * slowness - danger / self.turn_value, slowness }
    }

    /// The turns that a unit of halite takes around `cell`, among the other ships there.
    #[inline(always)]
    pub fn surroundings(&self, seeker: Seeker, cell: Cell) -> f32 {
        let Scene { seat, style, tools, .. } = self.scene;
        let own = seeker.heading.map_or(0.0, |it| tools.crowd.weight(seat.distance(it, cell)));
        self.ground.slowness[cell] * (1.0 + style.crowding * (self.ground.crowd[cell] - own))
    }

    /// The turns that mining on would add to going home now.
    pub fn delay(&self, seeker: Seeker, prospect: Prospect) -> f32 {
        prospect.turns - self.scene.style.home_weight * self.ground.home[seeker.cell]
    }

    /// What a turn of mining on `cell` would be worth next turn.
    pub fn next_bite(&self, cell: Cell) -> f32 {
        let ground = &self.ground;
        self.scene.rules.bite * ground.halite[cell] * ground.worth_now[cell]
    }

    /// What `ship` gains by mining where it is, the fuel saved included.
    pub fn bite(&self, ship: &Ship) -> f32 {
        let Scene { seat, rules, .. } = self.scene;
        let (halite, room) = (seat.state.halite()[ship.cell], seat.room(ship));
        let (mined, gained) = seat.state.constants().mine(halite, room, ship.inspired);
        (mined as f32 * self.ground.worth_now[ship.cell]).min(gained.max(room) as f32)
            + rules.toll * mined as f32
    }
}
