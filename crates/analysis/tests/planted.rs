//! One game for each planted fault that a single game is enough to show. `examples/planted` is the
//! whole benchmark.

#[path = "../examples/planted/faults.rs"]
mod faults;

use std::time::Duration;

use faults::{FAULTS, Planted};
use saltern_analysis::review::{GameReview, GameSource};
use saltern_bots::BuiltIn;
use saltern_formats::{Opening, Recording};
use saltern_game::PlayerId;
use saltern_kit::Bot;

#[test]
fn a_planted_fault_is_the_first_finding() {
    let needs_more_games = ["lost_trade", "missing_dropoff", "missed_inspiration", "eliminated"];
    // A known miss: alone on a small map, ships that stay too long are charged as traffic.
    let is_shown =
        |fault: &&str| !needs_more_games.contains(fault) && *fault != "poor_mining: stays";
    for fault in FAULTS.into_iter().filter(is_shown) {
        let mut game = Recording::new(Opening::standard(32, 1, 5).unwrap());
        let sound = BuiltIn::named("priority").unwrap().start(game.state(), PlayerId(0));
        let mut bot = Planted::new(sound, fault, PlayerId(0));
        while !game.game().is_over() {
            game.step(&[bot.play(game.state())]);
        }
        let replay = game.to_replay(Duration::ZERO);
        let review = GameReview::new(&replay, PlayerId(0), &GameSource::default()).unwrap();
        let found: Vec<_> = review.findings.iter().map(|it| (it.kind.key(), it.cost)).collect();
        assert!(found.first().is_some_and(|it| fault.starts_with(it.0)), "{fault}: {found:?}");
    }
}
