//! Trainings on what a release wrote.

use std::path::{Path, PathBuf};

use saltern_formats::replay::Replay;
use saltern_models::{Weights, moves::MoveModel};
use saltern_train::{moves, svm};

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../testdata/released/7ac0e2e/learning")
        .join(name)
}

fn read(name: &str) -> Weights {
    Weights::read(&released(name)).unwrap()
}

fn games() -> impl Iterator<Item = (String, Replay)> {
    let names = (0..3).map(|seed| format!("{seed}.hlt"));
    names.map(|name| (name.clone(), Replay::read(&released("games").join(name)).unwrap()))
}

/// Resuming compares a hash of the examples, so this holds the encoder `compass-v1` too.
#[test]
fn a_training_of_svm_resumes() {
    let mut training = svm::Training::new(svm::Settings {
        teachers: Vec::new(),
        games: 50,
        turns: 150,
        moves: 16,
        cost: 1.0,
        gamma: 1.0 / 78.0,
        stay_weight: 3.0,
        seed: 1,
    });
    games().for_each(|(name, replay)| training.add(&name, &replay).unwrap());
    training.resume(&read("svm.safetensors"));
    assert_eq!(training.curve.last().map(|stage| stage.moves), Some(16));
    assert!(training.next_stage().is_none());
}

#[test]
fn a_move_model_learns_and_its_weights_open() {
    let mut training =
        moves::MoveTraining::new(moves::MoveTrainingSettings { epochs: 30, percent: 100, seed: 1 });
    assert!(training.epochs().is_err());
    games().for_each(|(_, replay)| training.add(&replay).unwrap());
    let (weights, score) = training.epochs().unwrap().last().unwrap();
    assert!(score.loss < 1.3, "{score:?}");
    MoveModel::new(&Weights::from_bytes(&weights.to_bytes()).unwrap()).unwrap();
}
