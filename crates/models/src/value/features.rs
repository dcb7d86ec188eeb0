//! A position as one row of numbers for each player.

use libm::logf;
use saltern_game::{Halite, Player, Ship, State};

use super::Regions;

pub(super) const ENCODER: &str = "value-v1";
const OF_A_PLAYER: usize = 15;
const OF_THE_GAME: usize = 8;
/// The place of the feature that says whether there are more than two players.
const MANY_PLAYERS: usize = 5;
/// A row has the game's features, the player's, and by how much those exceed its best rival's.
/// The length of a row.
pub const FEATURES: usize = OF_THE_GAME + 2 * OF_A_PLAYER;

/// The rest of the game is forecast in this many steps.
const STEPS: usize = 6;
/// The share of what is mined that reaches the bank, without inspiration.
const BANKED: f32 = 0.75;

/// What the network is shown of a position.
#[derive(Clone, Debug)]
pub struct Encoding {
    /// [`FEATURES`] numbers for each seat.
    pub rows: Vec<f32>,
    /// For each seat, the logarithm of a first guess at its final score, which the network corrects.
    pub guesses: Vec<f32>,
}

impl Encoding {
    /// The same position, as if only these two seats were in the game.
    pub fn duel(&self, seats: [usize; 2]) -> Self {
        let rows = seats.map(|seat| &self.rows[seat * FEATURES..][..OF_THE_GAME + OF_A_PLAYER]);
        let mut duel =
            Self { rows: Vec::new(), guesses: seats.map(|seat| self.guesses[seat]).into() };
        for (own, rival) in [(rows[0], rows[1]), (rows[1], rows[0])] {
            let game = own
                .iter()
                .enumerate()
                .map(|(at, &feature)| if at == MANY_PLAYERS { 0.0 } else { feature });
            let leads = own.iter().zip(rival).skip(OF_THE_GAME).map(|(own, rival)| own - rival);
            duel.rows.extend(game.chain(leads.map(|lead| lead.clamp(-5.0, 5.0))));
        }
        duel
    }
}

/// The rows and the first guesses for a position.
pub fn encode(state: &State) -> Encoding {
    let regions = Regions::new(state);
    let forecast = forecast(state, regions.clone());
    let described = state.players().iter().zip(forecast);
    let (guesses, players): (Vec<f32>, Vec<_>) =
        described.map(|(player, mined)| of_a_player(state, &regions, player, mined)).unzip();
    let (game, mut rows) = (of_the_game(state), Vec::with_capacity(FEATURES * players.len()));
    for (seat, own) in players.iter().enumerate() {
        let rivals = (0..players.len()).filter(|&other| other != seat);
        let rival = rivals.max_by(|&a, &b| guesses[a].total_cmp(&guesses[b])).unwrap_or(seat);
        let leads = own.iter().zip(&players[rival]).map(|(own, rival)| own - rival);
        // Unusual constants give numbers far from any that the network was fitted to.
        rows.extend(
            game.into_iter().chain(*own).chain(leads).map(|feature| feature.clamp(-5.0, 5.0)),
        );
    }
    Encoding { rows, guesses }
}

/// What each player's present ships would mine until the end.
fn forecast(state: &State, mut regions: Regions) -> Vec<f32> {
    let turns = state.turns_left() as f32 / STEPS as f32;
    let fleet = |player: &Player| {
        let mut fleet = regions.fleet(player.structures());
        fleet.ship_turns = turns * player.ships.len() as f32;
        fleet
    };
    let fleets: Vec<_> = state.players().iter().map(fleet).collect();
    let mut totals = vec![0.0; fleets.len()];
    for _ in 0..STEPS {
        totals.iter_mut().zip(regions.mine(&fleets)).for_each(|(total, mined)| *total += mined);
    }
    totals
}

fn of_the_game(state: &State) -> [f32; OF_THE_GAME] {
    let (area, players) = (state.torus().area() as f32, state.players().len());
    let left = state.turns_left() as f32 / state.constants().max_turns.max(1) as f32;
    [
        2.0 * left - 1.0,
        logf((state.turns_left() as f32 + 5.0) / 100.0) / 2.0,
        logf((state.turn() as f32 + 5.0) / 100.0) / 2.0,
        logf(area / 2304.0),
        f32::from(players == 1),
        f32::from(players > 2),
        logf((state.halite_left() as f32 / area + 10.0) / 120.0),
        logf(state.ships().count() as f32 / area * 40.0 + 0.2),
    ]
}

/// The logarithm of a guess at the player's score if it mines `forecast`, and its features.
fn of_a_player(
    state: &State,
    regions: &Regions,
    player: &Player,
    forecast: f32,
) -> (f32, [f32; OF_A_PLAYER]) {
    let (constants, torus) = (state.constants(), state.torus());
    let (bank, cargo) = (player.bank as f32, player.cargo() as f32);
    let (ships, dropoffs) = (player.ships.len() as f32, player.dropoffs.len() as f32);
    let spent =
        ships * constants.new_entity_energy_cost as f32 + dropoffs * constants.dropoff_cost as f32;
    let guess = bank + cargo + BANKED * forecast + 1000.0;
    let mean =
        |value: &dyn Fn(&Ship) -> f32| player.ships.iter().map(value).sum::<f32>() / ships.max(1.0);
    let distance = |ship: &Ship| {
        player.structures().map(|home| torus.distance(ship.cell, home)).min().unwrap_or(0)
    };
    let stranded = player.ships.iter().filter(|ship| distance(ship) > state.turns_left());
    let around = |ship: &Ship| {
        let cells = torus.neighbours(ship.cell).map(|cell| state.halite()[cell]);
        (cells.iter().sum::<Halite>() + state.halite()[ship.cell]) as f32 / 5.0
    };
    let features = [
        logf(guess / 40_000.0),
        logf((bank + cargo + spent + 1000.0) / 40_000.0),
        logf((bank + cargo + 2000.0) / 20_000.0),
        2.0 * bank / guess - 0.5,
        4.0 * cargo / guess - 0.5,
        4.0 * stranded.map(|ship| ship.cargo).sum::<Halite>() as f32 / guess,
        logf((ships + 1.0) / 20.0),
        logf(dropoffs + 1.0),
        logf((regions.rate(&regions.fleet(player.structures())) + 2.0) / 15.0),
        logf((mean(&|ship| distance(ship) as f32) + 2.0) / 10.0),
        logf((mean(&around) + 20.0) / 120.0),
        2.0 * cargo / (ships * constants.max_energy as f32).max(1.0) - 0.8,
        2.0 * mean(&|ship| f32::from(ship.inspired)) - 0.5,
        2.0 * mean(&|ship| f32::from(ship.cargo * 10 >= constants.max_energy * 9)) - 0.3,
        2.0 * mean(&|ship| f32::from(state.halite()[ship.cell] < 10)) - 0.3,
    ];
    (logf(guess), features)
}
