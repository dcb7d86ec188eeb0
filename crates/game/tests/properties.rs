//! What must hold in every game, checked on random play under random constants.

use fastrand::Rng;
use proptest::{prelude::*, test_runner::RngSeed};
use saltern_game::{
    Command, Constants, Direction, Event, Fate, Generator, Halite, PlayerId, Setup, Ship, ShipId,
    State, Torus, Turn,
};

fn random_state(dice: &mut Rng) -> State {
    let constants = Constants {
        new_entity_energy_cost: dice.i64(0..100),
        dropoff_cost: dice.i64(0..2000),
        max_energy: dice.i64(1..1500),
        inspiration_radius: dice.u32(0..10),
        inspiration_ship_count: dice.u32(0..5),
        inspired_bonus_multiplier: dice.f64() * 3.0,
        inspired_extract_ratio: dice.i64(1..6),
        inspired_move_cost_ratio: dice.i64(5..20),
        capture_enabled: dice.bool(),
        ships_above_for_capture: dice.u32(0..4),
        ..Constants::default()
    };
    loop {
        let (torus, players) =
            (Torus::new(dice.usize(1..20), dice.usize(1..20)).unwrap(), dice.usize(1..=16));
        let generator =
            dice.choice([Generator::Fractal, Generator::BlurTile, Generator::Basic]).unwrap();
        if let Ok(map) = generator.generate(torus, players, dice.u32(..), &constants) {
            return State::new(Setup::on(&map, constants, players).unwrap()).unwrap();
        }
    }
}

/// Mostly legal, in any order.
fn random_commands(state: &State, id: PlayerId, dice: &mut Rng) -> Vec<Command> {
    let ships = state.player(id).ships.iter();
    let mut commands: Vec<_> = ships
        .map(|ship| match dice.u8(..80) {
            0 if state.structure_at(ship.cell).is_none() => Command::Construct(ship.id),
            _ => Command::Move(ship.id, dice.choice(Direction::ALL).unwrap()),
        })
        .collect();
    commands.extend((dice.bool() && state.player(id).bank > 100).then_some(Command::Spawn));
    if dice.u8(..200) == 0 {
        let ship = ShipId(dice.i64(-1..20));
        commands.extend(dice.choice([
            Command::Spawn,
            Command::Construct(ship),
            Command::Move(ship, Direction::Still),
        ]));
    }
    dice.shuffle(&mut commands);
    commands
}

fn all_halite(state: &State) -> Halite {
    let owned: Halite = state.players().iter().map(|player| player.bank + player.cargo()).sum();
    owned + state.halite().values().iter().sum::<Halite>()
}

/// Inspiration as the rules define it.
fn is_inspired(state: &State, ship: &Ship) -> bool {
    let (torus, radius) = (state.torus(), state.constants().inspiration_radius as i32);
    let square = (-radius..=radius)
        .flat_map(|dx| (-radius..=radius).map(move |dy| torus.shift(ship.cell, dx, dy)));
    let near = square.filter(|&cell| torus.distance(cell, ship.cell) <= radius as u32);
    let enemies =
        near.filter(|&cell| state.ship_at(cell).is_some_and(|other| other.owner != ship.owner));
    enemies.count() as u32 >= state.constants().inspiration_ship_count
}

/// Plays a random game, and shows `check` each turn's start, orders, report and end.
fn each_turn(seed: u64, check: impl Fn(&State, &[Vec<Command>], &Turn, &State)) {
    let mut dice = Rng::with_seed(seed);
    let mut state = random_state(&mut dice);
    let mut turn = Turn::new(&state);
    for _ in 0..50 {
        let before = state.clone();
        let orders: Vec<_> =
            state.player_ids().map(|id| random_commands(&state, id, &mut dice)).collect();
        state.step(&orders, &mut turn);
        check(&before, &orders, &turn, &state);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn halite_is_conserved(seed: u64) {
        each_turn(seed, |before, _, turn, after| {
            let offenders = before.player_ids().filter(|id| turn.violations.iter().any(|found| found.0 == *id));
            let forfeited: Halite = offenders.map(|id| before.player(id).bank + before.player(id).cargo()).sum();
            let prices = turn.events.iter().map(|event| match event {
                Event::Spawn(_) => before.constants().new_entity_energy_cost,
                Event::Construct { .. } => before.constants().dropoff_cost,
                _ => 0,
            });
            let gained: Halite = turn.flows.iter().map(|flows| flows.bonus - flows.fuel).sum();
            assert_eq!(all_halite(after), all_halite(before) + gained - prices.sum::<Halite>() - forfeited);
            assert_eq!(after.halite_left(), after.halite().values().iter().sum());
        });
    }

    #[test]
    fn the_flows_of_each_ship_account_for_its_cargo_and_for_its_players_totals(seed: u64) {
        each_turn(seed, |before, _, turn, after| {
            for id in before.player_ids() {
                assert!(turn.ships(id).map(|flows| flows.ship).eq(before.player(id).ships.iter().copied()));
                for flows in turn.ships(id) {
                    let left = flows.ship.cargo + flows.gain() + flows.site - flows.fuel - flows.deposited - flows.lost;
                    let survivor = after.player(id).ship(flows.ship.id).map(|ship| (ship.cell, ship.cargo));
                    assert_eq!(survivor.is_some(), flows.fate == Fate::Afloat);
                    assert_eq!(survivor.unwrap_or((flows.to, 0)), (flows.to, left), "{flows:?}");
                }
                let sums = turn.ships(id).fold((0, 0, 0), |sums, flows| (sums.0 + flows.mined, sums.1 + flows.bonus, sums.2 + flows.fuel));
                let totals = turn.flows[id.index()];
                assert_eq!(sums, (totals.mined, totals.bonus, totals.fuel));
            }
        });
    }

    #[test]
    fn no_two_ships_share_a_cell(seed: u64) {
        each_turn(seed, |_, _, _, state| {
            assert!(state.ships().all(|ship| state.ship_at(ship.cell) == Some(ship)));
            assert_eq!(state.torus().cells().filter_map(|cell| state.ship_at(cell)).count(), state.ships().count());
            assert!(state.players().iter().all(|player| player.bank >= 0 && player.ships.is_sorted_by_key(|ship| ship.id)));
        });
    }

    #[test]
    fn shortcuts_agree_with_the_plain_rules(seed: u64) {
        each_turn(seed, |before, orders, turn, after| {
            assert!(after.ships().all(|ship| ship.inspired == is_inspired(after, ship)));
            let violations = |id: PlayerId| before.violations(id, &orders[id.index()]).into_iter().map(move |found| (id, found));
            assert_eq!(turn.violations, before.player_ids().flat_map(violations).collect::<Vec<_>>());
        });
    }
}
