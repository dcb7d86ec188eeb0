//! The encoders of the whole map.

use saltern_game::{Halite, MAX_SIDE, Player};

use super::{Side, coverage, holds};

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
/// The planes of one player, as [`paint_players`] fills them.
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
                .chain(owners.clone().flat_map(|owner| PLAYER.map(|it| format!("{owner}_{it}"))))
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
    pub fn encode(self, side: Side<'_>, planes: &mut [f32]) {
        let (state, area) = (side.state, side.state.torus().area());
        let mut rest = planes;
        let mut next = |count: usize| rest.split_off_mut(..count * area).expect("too few planes");
        let turns_left = state.turns_left() as f32 / 500.0;
        paint_halite(side, next(1));
        match self {
            Self::Pooled => {
                let me = state.player(side.me);
                let enemies = || seats(side).skip(1);
                paint_players(side, [me], next(PLAYER.len()));
                paint_players(side, enemies(), next(PLAYER.len()));
                paint_inspiration(side, next(1));
                paint_home_distance(side, next(1));
                next(1).fill(turns_left);
                next(1).fill(wealth(me.bank));
                next(1).fill(wealth(enemies().map(|it| it.bank).max().unwrap_or(0)));
                next(1).fill(enemies().count() as f32 / 3.0);
            }
            Self::Seats => {
                seats(side).for_each(|player| paint_players(side, [player], next(PLAYER.len())));
                next(1).fill(turns_left);
                seats(side).for_each(|player| next(1).fill(wealth(player.bank)));
            }
        }
        assert!(rest.is_empty(), "too many planes");
    }
}

/// A logarithm, so that the price of a ship and a final score both show. 53,600 gives 1.
fn wealth(bank: Halite) -> f32 {
    holds(bank).ln_1p() / 4.0
}

/// The players, in the seats that they appear to have from `side`, whose own is the first.
fn seats(side: Side<'_>) -> impl Iterator<Item = &Player> {
    let (players, me) = (side.state.players(), side.me.index());
    let mirrored = players.len().is_power_of_two();
    (0..players.len())
        .map(move |k| &players[if mirrored { me ^ k } else { (me + k) % players.len() }])
}

fn paint_halite(side: Side<'_>, plane: &mut [f32]) {
    let (orientation, halite) = (side.orientation, side.state.halite());
    if i32::try_from(side.state.halite_left()).is_ok() {
        // The same values, but the processor converts several at a time from 32 bits.
        orientation.lay_out(halite, plane, |amount| holds((amount as i32).into()));
    } else {
        orientation.lay_out(halite, plane, holds);
    }
}

fn paint_players<'a>(
    side: Side<'_>,
    players: impl IntoIterator<Item = &'a Player>,
    planes: &mut [f32],
) {
    planes.fill(0.0);
    let area = side.state.torus().area();
    let mut paint = |plane: usize, cell, value| {
        planes[plane * area + side.orientation.index(cell)] = value;
    };
    for player in players {
        for ship in &player.ships {
            paint(0, ship.cell, holds(ship.cargo));
            paint(1, ship.cell, 1.0);
        }
        paint(2, player.shipyard, 1.0);
        player.dropoffs.iter().for_each(|dropoff| paint(3, dropoff.cell, 1.0));
    }
}

/// 1 where a ship of the player would be inspired if the enemies stayed.
fn paint_inspiration(side: Side<'_>, plane: &mut [f32]) {
    let (torus, constants) = (side.state.torus(), side.state.constants());
    let (radius, needed) = (constants.inspiration_radius, constants.inspiration_ship_count);
    let enemies = seats(side).skip(1).flat_map(|player| &player.ships);
    let enemies = enemies.map(|ship| side.orientation.cell(ship.cell));
    if constants.inspiration_enabled {
        coverage::paint(torus, enemies, radius, needed, plane);
    } else {
        plane.fill(0.0);
    }
}

/// The moves to the player's nearest structure, over 32.
fn paint_home_distance(side: Side<'_>, plane: &mut [f32]) {
    let torus = side.state.torus();
    let apart = |a: usize, b: u8, length: usize| {
        let direct = a.abs_diff(b.into());
        direct.min(length - direct) as i32 as f32 / 32.0
    };
    plane.fill(f32::INFINITY);
    let mut across = [0.0; MAX_SIDE];
    for home in side.state.player(side.me).structures().map(|it| side.orientation.cell(it)) {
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
