//! The encoders of the whole map.

use saltern_game::{Cell, Halite, MAX_SIDE, Player};

use super::{SeatView, coverage, in_holds};

const POOLED: [&str; 15] = [
    "halite",
    "own_cargo",
    "own_ships",
    "own_shipyard",
    "own_dropoffs",
    "enemy_cargo",
    "enemy_ships",
    "enemy_shipyards",
    "enemy_dropoffs",
    "inspiring",
    "home_distance",
    "turns_left",
    "own_bank",
    "enemy_bank",
    "opponents",
];
/// The planes of one player, as [`PlaneWriter::paint_players`] fills them.
const PLAYER: [&str; 4] = ["cargo", "ships", "shipyard", "dropoffs"];

/// A choice of planes for the whole map. They are stored plane by plane, each in reading order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BoardEncoder {
    /// `pooled-v1`: all opponents share planes, so one network serves any number of players.
    #[default]
    Pooled,
    /// `seats-v1`: planes for each player, the input of bderrett's U-Net.
    Seats,
}

impl BoardEncoder {
    /// Every encoder.
    pub const ALL: [Self; 2] = [Self::Pooled, Self::Seats];

    /// Its name and version, to be stored with weights.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pooled => "pooled-v1",
            Self::Seats => "seats-v1",
        }
    }

    /// The encoder called `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|encoder| encoder.name() == name)
    }

    /// The names of its planes in a game of `players`.
    pub fn planes(self, players: usize) -> Vec<String> {
        let owners = (0..players).map(|k| if k == 0 { "own".into() } else { format!("enemy{k}") });
        match self {
            Self::Pooled => POOLED.map(String::from).into(),
            Self::Seats => std::iter::once("halite".to_owned())
                .chain(
                    owners.clone().flat_map(|owner| PLAYER.map(|plane| format!("{owner}_{plane}"))),
                )
                .chain(["turns_left".to_owned()])
                .chain(owners.map(|owner| format!("{owner}_bank")))
                .collect(),
        }
    }

    /// Overwrites all of `planes`.
    ///
    /// # Panics
    ///
    /// Unless it has exactly one value for each plane and cell.
    pub fn encode(self, view: SeatView<'_>, planes: &mut [f32]) {
        self.update(view, planes, &mut PlaneCache::default());
    }

    /// Does what [`Self::encode`] does, but writes less where `planes` hold the turn before,
    /// from the same side, which left `cache`.
    pub fn update(self, view: SeatView<'_>, planes: &mut [f32], cache: &mut PlaneCache) {
        let (state, me) = (view.state, view.state.player(view.me));
        let homes = me.structures().count();
        let homes_before = cache.homes.replace(homes);
        let marks = &mut cache.marks;
        marks.drain(..).for_each(|mark| planes[mark] = 0.0);
        let mut writer =
            PlaneWriter { view, planes, painted: 0, is_blank: homes_before.is_none(), marks };

        let turns_left = state.turns_left() as f32 / 500.0;
        cache.halite.update(view, writer.next(1));
        match self {
            Self::Pooled => {
                let enemies = || seats(view).skip(1);
                writer.paint_players([me]);
                writer.paint_players(enemies());
                paint_inspiration(view, writer.next(1));
                let distances = writer.next(1);
                if homes_before != Some(homes) {
                    paint_home_distance(view, distances);
                }
                writer.paint_level(turns_left);
                writer.paint_level(log_bank(me.bank));
                writer
                    .paint_level(log_bank(enemies().map(|player| player.bank).max().unwrap_or(0)));
                writer.paint_level(enemies().count() as f32 / 3.0);
            }
            Self::Seats => {
                seats(view).for_each(|player| writer.paint_players([player]));
                writer.paint_level(turns_left);
                seats(view).for_each(|player| writer.paint_level(log_bank(player.bank)));
            }
        }
        assert_eq!(writer.painted, writer.planes.len(), "too many planes");
    }
}

/// What [`BoardEncoder::update`] must know of the planes that it wrote last. By default, nothing.
#[derive(Clone, Debug, Default)]
pub struct PlaneCache {
    /// The places of all ships and structures.
    marks: Vec<usize>,
    /// How many structures the player had.
    homes: Option<usize>,
    halite: HalitePlane,
}

/// The halite that the plane shows: under each ship, and in all.
#[derive(Clone, Debug, Default)]
struct HalitePlane {
    under_ships: Vec<(Cell, Halite)>,
    total: Option<Halite>,
}

impl HalitePlane {
    /// A turn takes halite only from under ships. Any other change is a spill, and shows in the total.
    fn update(&mut self, view: SeatView<'_>, plane: &mut [f32]) {
        let (halite, total) = (view.state.halite(), view.state.halite_left());
        let mut taken = 0;
        for (cell, before) in self.under_ships.drain(..).filter(|mined| halite[mined.0] != mined.1)
        {
            taken += before - halite[cell];
            plane[view.orientation.index(cell)] = in_holds(halite[cell]);
        }
        if self.total.replace(total) != Some(total + taken) {
            paint_halite(view, plane);
        }
        self.under_ships.extend(view.state.ships().map(|ship| (ship.cell, halite[ship.cell])));
    }
}

/// Planes that are painted one after another.
struct PlaneWriter<'a> {
    view: SeatView<'a>,
    planes: &'a mut [f32],
    painted: usize,
    /// If not, the planes hold the turn before, without its marks.
    is_blank: bool,
    marks: &'a mut Vec<usize>,
}

impl PlaneWriter<'_> {
    fn next(&mut self, count: usize) -> &mut [f32] {
        let start = self.painted;
        self.painted += count * self.view.state.torus().area();
        self.planes.get_mut(start..self.painted).expect("too few planes")
    }

    fn paint_level(&mut self, level: f32) {
        let is_blank = self.is_blank;
        let plane = self.next(1);
        if is_blank || plane[0] != level {
            plane.fill(level);
        }
    }

    fn paint_players<'p>(&mut self, players: impl IntoIterator<Item = &'p Player>) {
        let (view, start, is_blank) = (self.view, self.painted, self.is_blank);
        let planes = self.next(PLAYER.len());
        if is_blank {
            planes.fill(0.0);
        }
        let mut paint = |plane: usize, cell, value| {
            let mark = start + plane * view.state.torus().area() + view.orientation.index(cell);
            self.planes[mark] = value;
            self.marks.push(mark);
        };
        for player in players {
            for ship in &player.ships {
                paint(0, ship.cell, in_holds(ship.cargo));
                paint(1, ship.cell, 1.0);
            }
            paint(2, player.shipyard, 1.0);
            player.dropoffs.iter().for_each(|dropoff| paint(3, dropoff.cell, 1.0));
        }
    }
}

/// A logarithm, so that the price of a ship and a final score both show. 53,600 gives 1.
fn log_bank(bank: Halite) -> f32 {
    libm::log1pf(in_holds(bank)) / 4.0
}

/// The players, in the seats that they appear to have from `view`, whose own is the first.
fn seats(view: SeatView<'_>) -> impl Iterator<Item = &Player> {
    let (players, me) = (view.state.players(), view.me.index());
    let mirrored = players.len().is_power_of_two();
    (0..players.len())
        .map(move |k| &players[if mirrored { me ^ k } else { (me + k) % players.len() }])
}

fn paint_halite(view: SeatView<'_>, plane: &mut [f32]) {
    let (orientation, halite) = (view.orientation, view.state.halite());
    if i32::try_from(view.state.halite_left()).is_ok() {
        // The same values, but the processor converts several at a time from 32 bits.
        orientation.lay_out(halite, plane, |amount| in_holds((amount as i32).into()));
    } else {
        orientation.lay_out(halite, plane, in_holds);
    }
}

/// 1 where a ship of the player would be inspired if the enemies stayed.
fn paint_inspiration(view: SeatView<'_>, plane: &mut [f32]) {
    let (torus, constants) = (view.state.torus(), view.state.constants());
    let (radius, needed) = (constants.inspiration_radius, constants.inspiration_ship_count);
    let enemies = seats(view).skip(1).flat_map(|player| &player.ships);
    let enemies = enemies.map(|ship| view.orientation.cell(ship.cell));
    if constants.inspiration_enabled {
        coverage::paint(torus, enemies, radius, needed, plane);
    } else {
        plane.fill(0.0);
    }
}

/// The moves to the player's nearest structure, over 32.
fn paint_home_distance(view: SeatView<'_>, plane: &mut [f32]) {
    let torus = view.state.torus();
    let apart = |a: usize, b: u8, length: usize| {
        let direct = a.abs_diff(b.into());
        direct.min(length - direct) as i32 as f32 / 32.0
    };
    plane.fill(f32::INFINITY);
    let mut across = [0.0; MAX_SIDE];
    for home in view.state.player(view.me).structures().map(|cell| view.orientation.cell(cell)) {
        (0..torus.width()).for_each(|x| across[x] = apart(x, home.x, torus.width()));
        for (y, row) in plane.chunks_exact_mut(torus.width()).enumerate() {
            let down = apart(y, home.y, torus.height());
            for (best, dx) in row.iter_mut().zip(&across) {
                // Faster than `min`, which must mind NaN.
                *best = if dx + down < *best { dx + down } else { *best };
            }
        }
    }
}
