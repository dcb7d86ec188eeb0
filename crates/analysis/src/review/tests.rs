use std::time::Duration;

use saltern_bots::BuiltIn;
use saltern_formats::{Opening, Recording};
use saltern_game::{
    Command::{self, Move, Spawn},
    Direction::{East, West},
    Setup, ShipId, State,
};

use super::{FindingKind::*, economy::Change, *};

/// A game from `drawing` on a map of bare cells, in which `orders` plays seat 0 and the others stay.
fn scripted(drawing: &str, turns: u32, orders: impl Fn(&State) -> Vec<Command>) -> Replay {
    let mut setup = Setup::drawn_on(16, 16, 0, drawing);
    setup.constants = setup.constants.with_turn_limit(turns);
    setup.halite.values_mut()[200] = 1;
    let mut opening = Opening::standard(16, setup.players.len(), 1).unwrap();
    (opening.state, opening.from_snapshot) = (setup.into_state(), true);
    let mut game = Recording::new(opening);
    while !game.game().is_over() {
        game.step(&[orders(game.state()), Vec::new()][..game.state().players().len()]);
    }
    game.to_replay(Duration::ZERO)
}

fn first_turn(commands: &[Command]) -> impl Fn(&State) -> Vec<Command> {
    |state| if state.turn() == 1 { commands.to_vec() } else { Vec::new() }
}

fn played(bots: [&str; 2]) -> Replay {
    let mut game = Recording::new(Opening::standard(32, 2, 3).unwrap());
    let start = |seat: u8| {
        BuiltIn::named(bots[usize::from(seat)]).unwrap().start(game.state(), PlayerId(seat))
    };
    let mut bots = [0, 1].map(start);
    while !game.game().is_over() {
        let orders = bots.each_mut().map(|bot| bot.play(game.state()));
        game.step(&orders);
    }
    game.to_replay(Duration::ZERO)
}

fn review(replay: &Replay) -> GameReview {
    GameReview::new(replay, PlayerId(0), &GameSource::new("game.hlt", 0)).unwrap()
}

fn kinds(review: &GameReview) -> Vec<FindingKind> {
    review.findings.iter().map(|finding| finding.kind).collect()
}

#[test]
fn own_ships_that_meet_are_a_fault_except_at_home_at_the_end() {
    let meet = [Move(ShipId(0), East), Move(ShipId(1), West)];
    let at_sea = review(&scripted("a:700 . a:300 A B", 20, first_turn(&meet)));
    let (finding, example) = (&at_sea.findings[0], &at_sea.findings[0].examples[0]);
    assert!(finding.kind == SelfCollision && (1000..1100).contains(&finding.cost));
    assert_eq!((example.turn, example.x, example.y, example.ship), (1, 1, 0, Some(0)));
    assert_eq!(example.command, "saltern show game.hlt --turn 1 --ship 0");
    assert_eq!(kinds(&review(&scripted("a:700 A a:300 B", 20, first_turn(&meet)))), []);
}

#[test]
fn a_trade_is_lost_only_by_the_side_that_loses_more() {
    let ram = [Move(ShipId(0), East)];
    let laden = review(&scripted("a:900 b A B", 20, first_turn(&ram)));
    assert_eq!((kinds(&laden), laden.findings[0].cost), (vec![LostTrade], 900));
    assert_eq!(kinds(&review(&scripted("a:300 b:900 A B", 20, first_turn(&ram)))), []);
}

#[test]
fn cargo_at_sea_is_charged_once() {
    let game = review(&scripted("a:800 . . A B", 20, first_turn(&[])));
    assert_eq!((kinds(&game), game.findings[0].cost), (vec![CargoAfloat], 800));
}

#[test]
fn a_termination_is_the_only_finding_and_quotes_its_error() {
    let replay = scripted("a:800 A B", 20, |state| vec![Spawn; usize::from(state.turn() == 5) * 2]);
    let mut source = GameSource::new("game.hlt", 0);
    source.errors = vec![Some("two\nspawns".to_owned())];
    let game = GameReview::new(&replay, PlayerId(0), &source).unwrap();
    let example = &game.findings[0].examples[0];
    assert_eq!((kinds(&game), example.turn, &*example.text), (vec![Terminated], 5, "two spawns"));
    assert_eq!(game.turning_points.last().unwrap().why, "it was terminated");
}

#[test]
fn an_elimination_comes_before_the_collisions_that_caused_it() {
    let game = review(&scripted("A/a B", 60, |_| vec![Spawn]));
    assert_eq!(kinds(&game), [Eliminated, SelfCollision]);
}

#[test]
fn the_model_reproduces_the_game_and_values_a_ship_less_as_it_goes_on() {
    let log = GameLog::new(&played(["novice", "priority"]), |_| {}).unwrap();
    let economy = Economy::new(&log, PlayerId(0));
    assert_eq!(economy.effect(&economy.no_change()).gain, 0.0);
    let values = [10, 150, 300, 400].map(|turn| economy.ship_value(turn).gain);
    assert!(values.is_sorted_by(|a, b| a > b) && values[0] > 1000.0 && values[3] == 0.0);
    let gift = |period: usize| {
        let mut change: Change = economy.no_change();
        change.cash[period] = 1000.0;
        economy.effect(&change).gain
    };
    assert!(gift(1) > 1000.0 && gift(45) == 1000.0, "early money buys ships");
}

#[test]
fn the_mean_of_one_game_twice_is_that_game() {
    let game = review(&played(["random", "novice"]));
    let twice = ReviewTotals::from_iter([&game, &game]).review();
    let costs =
        |findings: &[Finding]| findings.iter().map(|it| (it.kind, it.cost)).collect::<Vec<_>>();
    assert_eq!(costs(&twice.findings), costs(&game.findings));
    assert!(!game.findings.is_empty() && game.findings.is_sorted_by_key(|it| -it.cost));
}

#[test]
fn a_player_is_chosen_by_name_version_seat_or_losses() {
    let game = |names: [&str; 2]| [(names[0].to_owned(), 1), (names[1].to_owned(), 2)];
    let seat = |wanted: &str, names| PlayerChoice::Named(wanted.into()).seat(&game(names));
    assert_eq!(seat("hpt", ["hpt", "hpt #2"]), Some(PlayerId(0)));
    assert_eq!(seat("teccles", ["teccles v4", "teccles2"]), Some(PlayerId(0)));
    assert_eq!([seat("1", ["1", "b"]), seat("1", ["a", "b"])], [0, 1].map(|it| Some(PlayerId(it))));
    assert_eq!(seat("hpt", ["hpt@new.toml", "b"]), None);

    let mut count = PlayerCount::default();
    count.add(&game(["a", "b"]));
    assert_eq!(count.choice(), PlayerChoice::Loser);
    count.add(&game(["a", "b"]));
    assert_eq!(count.choice(), PlayerChoice::Named("b".into()));
    count.add(&game(["a", "c"]));
    assert_eq!(count.choice(), PlayerChoice::Named("a".into()));
}

#[test]
fn numbers_have_commas_and_small_means_a_decimal() {
    let texts = [0.4, 999.6, -1_234_567.0].map(text::thousands);
    assert_eq!(texts, ["0", "1,000", "-1,234,567"]);
    assert_eq!([3.0, 0.04, 2.26, 12.4].map(text::number), ["3", "0.04", "2.3", "12"]);
}
