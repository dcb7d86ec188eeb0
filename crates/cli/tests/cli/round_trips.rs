//! Snapshots and replays of random games come back as they went.

use proptest::{prelude::*, test_runner::RngSeed};
use saltern_arena::Program;
use saltern_bots::BuiltIn;
use saltern_formats::{
    Opening,
    replay::{Encoding, Replay},
    snapshot::Snapshot,
};
use saltern_game::{Constants, Generator, Torus};
use saltern_referee::{GameOptions, Report, play};

fn random_game(opening: &Opening) -> Report {
    let random = Program::BuiltIn(BuiltIn::named("random").unwrap());
    let bots = vec![
        saltern_arena::Seating::new([&random]).unwrap().contestants.remove(0);
        opening.state.players().len()
    ];
    let mut options = GameOptions::default();
    options.record = true;
    play(opening, &bots, &options, &mut ()).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn snapshots_and_replays_round_trip(seed: u32, width in 4..20usize, height in 4..20usize, players in 1..=16usize, capture_enabled: bool) {
        let constants = Constants { capture_enabled, new_entity_energy_cost: 300, ..Constants::default() }.with_turn_limit(40);
        let opening = Opening::generate(Generator::Fractal, Torus::new(width, height)?, players, players, seed, constants)?;
        let first = random_game(&opening);

        let read: Snapshot = first.snapshot.to_string().parse()?;
        prop_assert_eq!(read.to_string(), first.snapshot.to_string());
        let reopened = read.open(players, constants)?;
        prop_assert_eq!(reopened.state.halite(), &first.snapshot.halite);
        for ship in first.snapshot.players.iter().flat_map(|player| &player.ships) {
            let same = reopened.state.ship_at(ship.cell).map(|it| (it.owner, it.cargo, it.inspired));
            prop_assert_eq!(same, Some((ship.owner, ship.cargo, ship.inspired)));
        }

        for replay in [first.replay.unwrap(), random_game(&reopened).replay.unwrap()] {
            for encoding in [Encoding::Zstd, Encoding::Json] {
                prop_assert!(Replay::from_bytes(&replay.to_bytes(encoding))? == replay);
            }
            replay.verify()?;
        }
    }

    #[test]
    fn a_changed_digit_never_causes_a_panic(place: prop::sample::Index, digits in "-?[0-9]{1,19}") {
        let replay = random_game(&Opening::generate(Generator::Fractal, Torus::new(4, 4)?, 2, 2, 1, Constants::default().with_turn_limit(8))?).replay.unwrap();
        let mut json = String::from_utf8(replay.to_bytes(Encoding::Json))?;
        let index = *place.get(&json.match_indices(|letter: char| letter.is_ascii_digit()).map(|it| it.0).collect::<Vec<_>>());
        json.replace_range(index..=index, &digits);
        let verdict = std::panic::catch_unwind(|| Replay::from_bytes(json.as_bytes()).map(|replay| replay.verify()).is_ok());
        prop_assert!(verdict.is_ok());
    }
}
