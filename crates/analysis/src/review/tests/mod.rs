mod faults;
mod planted;

use std::time::Duration;

use saltern_bots::{BuiltIn, Takeover};
use saltern_formats::{Opening, Recording};
use saltern_game::{
    Command::{self, Move, Spawn},
    Direction::{self, East, West},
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

/// A map, and the terms on which it is played.
#[derive(Clone)]
pub(crate) struct Match {
    pub seed: u32,
    pub size: usize,
    /// The turn after which the game is broken off.
    pub turns: Option<u32>,
    pub takeover: Option<Takeover>,
}

impl Default for Match {
    fn default() -> Self {
        Self { seed: 3, size: 32, turns: None, takeover: None }
    }
}

pub(crate) fn play(terms: Match, bots: &[BuiltIn]) -> Replay {
    let mut game = Recording::new(Opening::standard(terms.size, bots.len(), terms.seed).unwrap());
    let seats = game.state().player_ids().zip(bots);
    let mut bots: Vec<_> = seats.map(|(id, bot)| bot.start(game.state(), id)).collect();
    let mut takeover = terms.takeover.map(|takeover| takeover.start(game.state()));
    while !game.game().is_over() && Some(game.turns()) != terms.turns {
        let mut orders: Vec<_> = bots.iter_mut().map(|bot| bot.play(game.state())).collect();
        takeover
            .iter_mut()
            .for_each(|takeover| takeover.amend(game.state(), PlayerId(0), &mut orders[0]));
        game.step(&orders);
    }
    game.to_replay(Duration::ZERO)
}

fn bot(name: &str) -> BuiltIn {
    BuiltIn::named(name).unwrap()
}

fn played(names: [&str; 2]) -> Replay {
    play(Match::default(), &names.map(bot))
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
    assert!(
        finding.kind == SelfCollision
            && (1000.0..1100.0).contains(&(finding.cost as f32 / SelfCollision.weight()))
    );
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
fn the_collisions_that_cause_an_elimination_come_before_it() {
    let game = review(&scripted("A/a B", 60, |_| vec![Spawn]));
    assert_eq!(kinds(&game), [SelfCollision, Eliminated]);
}

#[test]
fn no_cost_exceeds_the_halite_that_there_is() {
    let game = review(&scripted("A/a B", 100_000, |_| vec![Spawn]));
    assert!(game.findings.iter().map(|finding| finding.cost).sum::<Halite>() <= 5001);
}

#[test]
fn a_fleet_that_is_traded_away_is_told_of_attrition_first() {
    let worn_down =
        review(&play(Match { seed: 3, ..Match::default() }, &["hpt", "champion"].map(bot)));
    assert_eq!(worn_down.scores[0], 0, "the fleet must be traded away");
    assert_eq!(worn_down.findings[0].kind, Attrition, "{:?}", worn_down.findings);
}

#[test]
fn a_laden_enemy_that_is_left_alone_among_our_ships_is_a_missed_attack() {
    let surrounded = review(&scripted("a a b:900 a a . . A . . B", 30, first_turn(&[])));
    assert_eq!(kinds(&surrounded), [MissedAttack]);
    let example = &surrounded.findings[0].examples[0];
    assert!(example.text.ends_with("an enemy that stays at (2, 0) with 900"), "{example:?}");
    assert_eq!(
        kinds(&review(&scripted("a:600 b:900 b b . . A . . B", 30, first_turn(&[])))),
        [CargoAfloat]
    );
}

#[test]
fn cargo_that_an_enemy_on_the_shipyard_keeps_out_is_blockaded() {
    let game = review(&scripted("a:800 A/b a:700 . . . B", 20, first_turn(&[])));
    assert_eq!((kinds(&game), game.findings[0].per_game), (vec![Blockaded], 2.0));
}

#[test]
fn ships_that_block_each_other_for_good_are_traffic() {
    let drawing = format!("A a . a:750 a:750 . . B\n{}", "300 ".repeat(8));
    let game = review(&scripted(&drawing, 200, first_turn(&[Move(ShipId(0), East)])));
    let cost = |kind| {
        game.measurements
            .iter()
            .filter(|found| found.cause.kind() == kind)
            .map(|found| found.count)
            .sum::<f32>()
    };
    assert_eq!([cost(Traffic), cost(IdleShips)], [3.0, 0.0]);
}

#[test]
fn a_game_that_is_broken_off_has_no_faults_of_its_end() {
    let game = review(&play(Match { turns: Some(60), ..Match::default() }, &["adept"; 2].map(bot)));
    assert!(!kinds(&game).iter().any(|kind| [CargoAfloat, LateShips, TooFewShips].contains(kind)));
    assert!(game.notes[0].starts_with("It ended early, on turn 60 of 400"), "{:?}", game.notes);
    assert!(
        game.turning_points.iter().all(|point| point.after > 0.0 && !point.why.contains("home"))
    );
}

#[test]
fn a_ship_that_passes_over_home_has_not_turned_home() {
    let early_returns = |cargo: Halite, onward: Direction| {
        let way = |state: &State| match state.turn() {
            1..=3 => vec![Move(ShipId(0), East)],
            4..=6 => vec![Move(ShipId(0), onward)],
            _ => Vec::new(),
        };
        let replay = scripted(&format!("90/a:{cargo} . . A . . 90"), 100, way);
        let time = TimeUse::of(&GameLog::new(&replay, |_| {}).unwrap(), PlayerId(0));
        time.delays.iter().filter(|delay| delay.waste == crate::log::Waste::EarlyReturn).count()
    };
    assert_eq!(
        [early_returns(300, West), early_returns(300, East), early_returns(29, West)],
        [1, 0, 0]
    );
}

#[test]
fn a_ship_that_flees_is_not_blamed_for_the_inspiration_that_it_leaves() {
    let missed = |drawing: &str| {
        let game = review(&scripted(drawing, 60, first_turn(&[Move(ShipId(0), West)])));
        game.measurements
            .iter()
            .find(|measured| measured.cause.kind() == MissedInspiration)
            .unwrap()
            .count
    };
    assert_eq!([missed("A . 800/a:100 . . b b B"), missed("A . 800/a:100 b b . . B")], [1.0, 0.0]);
}

#[test]
fn the_gap_is_set_beside_the_findings_and_the_ledger() {
    let game = review(&played(["novice", "priority"]));
    let summary = ReviewTotals::from_iter([&game]).review();
    let (gap, costs) =
        (game.scores[1] - game.scores[0], game.findings.iter().map(|finding| finding.cost));
    let share = (costs.sum::<Halite>() as f64 / gap as f64).min(1.0);
    assert!(summary.gap.gap == Some(gap) && (summary.gap.explained.unwrap() - share).abs() < 0.006);
    let lines = &summary.gap.ledger_differences;
    assert!(lines.len() == 4 && lines.is_sorted_by_key(|line| -line.effect.abs()));
    assert!(summary.to_string().contains("behind its opponents. The findings"));
}

#[test]
fn neither_a_solo_game_nor_a_tie_is_a_win() {
    for drawing in ["A", "A B"] {
        let game = review(&scripted(drawing, 5, first_turn(&[])));
        assert_eq!(ReviewTotals::from_iter([&game]).review().wins, 0, "{drawing}");
    }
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
    assert!(gift(1) > 1000.0 && gift(28) == 1000.0, "early money buys ships");
}

#[test]
fn the_mean_of_one_game_twice_is_that_game() {
    let game = review(&played(["random", "novice"]));
    let twice = ReviewTotals::from_iter([&game, &game]).review();
    let costs = |findings: &[Finding]| {
        findings.iter().map(|found| (found.kind, found.cost)).collect::<Vec<_>>()
    };
    assert_eq!(costs(&twice.findings), costs(&game.findings));
    assert!(!game.findings.is_empty() && game.findings.is_sorted_by_key(|found| -found.cost));
}

#[test]
fn a_player_is_chosen_by_name_version_seat_or_losses() {
    let game = |names: [&str; 2]| [(names[0].to_owned(), 1), (names[1].to_owned(), 2)];
    let seat = |wanted: &str, names| PlayerChoice::Named(wanted.into()).seat(&game(names));
    assert_eq!(seat("hpt", ["hpt", "hpt #2"]), Some(PlayerId(0)));
    assert_eq!(seat("teccles", ["teccles v4", "teccles2"]), Some(PlayerId(0)));
    assert_eq!(
        [seat("1", ["1", "b"]), seat("1", ["a", "b"])],
        [0, 1].map(|seat| Some(PlayerId(seat)))
    );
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
