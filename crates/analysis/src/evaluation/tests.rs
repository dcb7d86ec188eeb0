use std::{env, path::PathBuf};

use fastrand::Rng;
use saltern_bots::BuiltIn;
use saltern_formats::{replay, timeline::positions};
use saltern_game::Setup;
use saltern_models::value::ValueModel;

use super::*;
use crate::review::tests::{Match, play};

fn evaluate(drawing: &str, turn: u32, banks: [Halite; 2]) -> TurnEvaluation {
    let mut setup = Setup { turn, ..Setup::drawn_on(32, 32, 100, drawing) };
    setup.players.iter_mut().zip(banks).for_each(|(player, bank)| player.bank = bank);
    TurnEvaluation::of(&setup.into_state())
}

#[test]
fn cargo_that_cannot_get_home_is_worth_nothing() {
    let laden = "A . . . . . . . . . . . a:900 a:900 a:900 a:900 . . . . B b";
    let empty = laden.replace(":900", "");
    for turn in [390, 400] {
        assert_eq!(
            evaluate(laden, turn, [20_000, 20_500]),
            evaluate(&empty, turn, [20_000, 20_500])
        );
    }
    let last = evaluate(laden, 400, [20_000, 20_050]);
    assert_eq!((last.win_chance, last.score), (vec![0.0, 1.0], vec![20_000, 20_050]));
}

#[test]
fn cargo_beside_home_counts_on_the_last_turn() {
    assert!(evaluate("A a:900 . . B b", 400, [20_000, 20_300]).win_chance[0] > 0.95);
}

#[test]
fn a_lead_that_cannot_be_made_up_decides_the_game() {
    assert_eq!(evaluate("A a:900 a:900 . B b", 385, [20_000, 45_000]).win_chance, [0.0, 1.0]);
}

#[test]
fn the_chance_does_not_jump_in_a_quiet_opening() {
    for seed in 1..4 {
        let game = Match { seed, turns: Some(50), ..Match::default() };
        let turns = evaluate_game(&play(game, &["adept", "priority"].map(bot))).unwrap();
        let steps =
            turns.windows(2).map(|pair| (pair[1].win_chance[0] - pair[0].win_chance[0]).abs());
        assert!(steps.fold(0.0, f32::max) < 0.035, "seed {seed}");
    }
}

fn bot(name: &str) -> BuiltIn {
    BuiltIn::named(name).unwrap()
}

/// Compares the evaluation with the bare network on 200 duels that it was not fitted to, and on the
/// replays in the folder `REPLAYS` if that is set.
#[test]
#[ignore = "a measurement, which bench/review-trials runs"]
fn measure_the_evaluation() {
    let mut rng = Rng::with_seed(env::var("SEED").map_or(970_402, |seed| seed.parse().unwrap()));
    // Two copies of `adept` mirror each other and tie, so that pair would test nothing.
    let neighbours = [
        ["novice", "novice"],
        ["quitter-1", "novice"],
        ["novice", "apprentice"],
        ["apprentice", "adept"],
        ["adept", "priority-late-15"],
        ["adept", "priority"],
        ["priority", "priority"],
        ["priority", "hpt"],
        ["random", "random"],
        ["adept", "champion"],
    ];
    let duels = neighbours.into_iter().cycle().take(200).map(|mut names| {
        rng.shuffle(&mut names);
        play(Match { seed: rng.u32(..), ..Match::default() }, &names.map(bot))
    });
    let decided = report("mixed duels", duels);
    if let Some(folder) = env::var_os("REPLAYS") {
        let files = replay::find(&[PathBuf::from(folder)]).unwrap();
        report("replays", files.iter().filter_map(|file| file.read()?.ok()));
    }
    assert!(decided >= 0.98);
}

/// Returns the share of the games whose last turn's chance is within 0.05 of the result.
fn report(title: &str, replays: impl Iterator<Item = Replay>) -> f32 {
    let (mut games, mut decided, mut brier) = (0.0, [0.0; 2], [[0.0; 4]; 2]);
    for replay in replays {
        let ours: Vec<_> =
            evaluate_game(&replay).unwrap().into_iter().map(|turn| turn.win_chance).collect();
        let bare = positions(&replay)
            .map(|state| ValueModel::shipped().evaluate(&state.unwrap()).win_chance);
        let (result, last) = (ours[ours.len() - 1].clone(), ours.len() - 2);
        for (way, chances) in [ours, bare.collect()].iter().enumerate() {
            let errors =
                |turn: usize| chances[turn].iter().zip(&result).map(|(chance, won)| chance - won);
            let square =
                |turn| errors(turn).map(|error| error * error).sum::<f32>() / result.len() as f32;
            (1..4).for_each(|quarter| brier[way][quarter - 1] += square(last * quarter / 4));
            brier[way][3] += (0..=last).map(square).sum::<f32>() / (last + 1) as f32;
            decided[way] += f32::from(errors(last).all(|error| error.abs() <= 0.05));
        }
        games += 1.0;
    }
    for (way, name) in ["evaluation", "bare network"].into_iter().enumerate() {
        let (decided, brier) = (decided[way], brier[way].map(|sum| sum / games));
        println!(
            "{games} {title}, {name}: {decided} decided; Brier at the quarters and overall {brier:.4?}"
        );
    }
    decided[0] / games
}
