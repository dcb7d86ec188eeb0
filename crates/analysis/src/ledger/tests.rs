use std::time::Duration;

use saltern_formats::{Opening, Recording};
use saltern_game::{
    Command::{self, Construct, Move, Spawn},
    Constants,
    Direction::{self, East, West},
    Game, Generator, PlayerId, Setup, ShipId, State, Torus,
};

use super::{Entry::*, *};

/// Each player's entries that are not 0, apart from the start, after one turn.
fn after(setup: Setup, orders: &[&[Command]]) -> Vec<Vec<(Entry, Halite)>> {
    let mut game = Game::new(setup.into_state(), 0);
    let mut recorder = LedgerRecorder::new(game.state());
    game.step(orders);
    recorder.record(&game);
    assert!(recorder.ledgers().iter().all(Ledger::balances), "{recorder:?}");
    let entries = |ledger: &Ledger| {
        let amounts = Entry::ALL[1..].iter().map(|&entry| (entry, ledger[entry]));
        amounts.filter(|&(_, amount)| amount != 0).collect()
    };
    recorder.ledgers().iter().map(entries).collect()
}

fn row(drawing: &str) -> Setup {
    Setup::drawn_on(20, 20, 0, drawing)
}

#[test]
fn mining_inspiration_and_fuel() {
    let entries = after(row("A a/100 b:50/200 b B"), &[&[], &[Move(ShipId(1), Direction::South)]]);
    assert_eq!(entries[0], [(Mined, 25), (Bonus, 50), (Afloat, 75)]);
    assert_eq!(entries[1], [(Fuel, 20), (Afloat, 30)]);
}

#[test]
fn a_dropoff_costs_its_full_price_and_yields_its_site() {
    let entries = after(row("A a:300/700"), &[&[Construct(ShipId(0)), Spawn]]);
    assert_eq!(entries[0], [(Sites, 700), (Ships, 1000), (Dropoffs, 4000)]);
}

#[test]
fn a_wreck_at_sea_costs_both_sides_their_cargo() {
    let orders: [&[Command]; 2] = [&[Move(ShipId(0), East)], &[Move(ShipId(1), West)]];
    assert_eq!(after(row("A a:300 . b:40 B"), &orders), [[(Sunk, 300)], [(Sunk, 40)]]);
}

#[test]
fn a_wreck_on_a_structure_delivers_its_owners_cargo_and_gives_it_the_rest() {
    let orders: [&[Command]; 2] = [&[Move(ShipId(0), East)], &[Move(ShipId(1), West)]];
    assert_eq!(after(row("a:300 A b:40 B"), &orders), [[(Wrecks, 40)], [(Sunk, 40)]]);
}

#[test]
fn a_termination_forfeits_bank_and_cargo() {
    assert_eq!(after(row("A a:300 B"), &[&[Spawn, Spawn]])[0], [(Forfeited, 5300)]);
}

#[test]
fn a_capture_moves_cargo() {
    let mut setup = row("A b b a:70 b b B");
    setup.constants.capture_enabled = true;
    let entries = after(setup, &[]);
    assert_eq!(entries, [vec![(Surrendered, 70)], vec![(Captured, 70), (Afloat, 70)]]);
}

#[test]
fn a_missed_turn_does_not_balance() {
    let mut game = Game::new(row("A a/100 B").into_state(), 0);
    let mut recorder = LedgerRecorder::new(game.state());
    game.step(&[[]; 2]);
    game.step(&[[]; 2]);
    recorder.record(&game);
    assert!(!recorder.ledgers()[0].balances());
}

fn rough_opening(rng: &mut fastrand::Rng) -> Opening {
    let mut constants = Constants::default().with_turn_limit(60);
    constants.capture_enabled = rng.bool();
    constants.ships_above_for_capture = rng.u32(1..3);
    constants.new_entity_energy_cost = rng.i64(0..200);
    constants.dropoff_cost = rng.i64(0..1500);
    constants.max_energy = rng.i64(100..2000);
    constants.inspired_bonus_multiplier = rng.f64() * 4.0 - 1.0;
    let torus = Torus::new(8, 8).unwrap();
    Opening::generate(Generator::Fractal, torus, 4, 4, rng.u32(..), constants).unwrap()
}

fn rough_orders(state: &State, id: PlayerId, rng: &mut fastrand::Rng) -> Vec<Command> {
    let spawn = (rng.u8(..4) == 0).then_some(Spawn);
    let ships = state.player(id).ships.iter().map(|ship| match rng.usize(..80) {
        0 => Construct(ship.id),
        number => Move(ship.id, Direction::ALL[(number % 8).min(4)]),
    });
    ships.chain(spawn).collect()
}

#[test]
fn rough_games_balance_on_every_turn_and_agree_with_their_replays_and_statistics() {
    let mut means = MeanLedger::default();
    for seed in 0..60 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let opening = rough_opening(&mut rng);
        let mut game = Recording::new(opening);
        let mut recorder = LedgerRecorder::new(game.state());
        if seed % 5 == 0 {
            game.withdraw(PlayerId(3));
        }
        while !game.game().is_over() {
            if rng.u8(..100) == 0 {
                game.terminate(PlayerId(rng.u8(..4)));
            }
            let orders: Vec<_> =
                PlayerId::all(4).map(|id| rough_orders(game.state(), id, &mut rng)).collect();
            game.step(&orders);
            recorder.record(game.game());
            assert!(recorder.ledgers().iter().all(Ledger::balances), "seed {seed}: {recorder:?}");
        }
        let replay = game.to_replay(Duration::ZERO);
        assert_eq!(
            LedgerRecorder::of_replay(&replay).unwrap().ledgers(),
            recorder.ledgers(),
            "seed {seed}"
        );
        for (ledger, official) in recorder.ledgers().iter().zip(game.game().outcome().players) {
            assert_eq!(
                (ledger.mined, ledger.bonus, ledger.sunk),
                (official.total_mined, official.total_bonus, official.total_dropped)
            );
            means.add(ledger);
        }
    }
    assert!(Entry::ALL.iter().all(|&entry| means.mean()[entry] > 0.0), "{means:?}");
}

#[test]
fn means_divide_every_entry() {
    let ledger = |mined, bank| Ledger { mined, bank, ..Ledger::default() };
    let means: MeanLedger = [ledger(1, 10), ledger(2, 30)].iter().collect();
    assert_eq!((means.count(), means.mean().mined, means.mean().bank), (2, 1.5, 20.0));
    assert_eq!(MeanLedger::default().mean(), Ledger::default());
}

#[test]
fn keys_are_those_of_the_json() {
    let json = serde_json::to_value(Ledger::<Halite>::default()).unwrap();
    assert!(Entry::ALL.iter().all(|entry| json[entry.key()] == 0));
    assert_eq!(serde_json::from_value::<Ledger>(json).unwrap(), Ledger::default());
}
