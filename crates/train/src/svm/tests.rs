use fastrand::Rng;
use saltern_game::Direction;
use saltern_models::svm::{FEATURES, Svm};

use super::{examples::sparse, *};

const SETTINGS: &Settings = &Settings {
    teachers: Vec::new(),
    games: 0,
    turns: 0,
    moves: 0,
    cost: 4.0,
    gamma: 1.0,
    stay_weight: 1.0,
    seed: 0,
};

/// The move is the greatest of the first five features, and staying is much the commonest.
fn examples(count: usize, seed: u64) -> Examples {
    let (mut examples, mut rng) = (Examples::new(count, seed), Rng::with_seed(seed));
    for _ in 0..2 * count {
        let mut features = [0.0; FEATURES];
        features[..5].fill_with(|| rng.f32());
        features[4] *= 2.0;
        let best = (0..5).max_by(|&a, &b| features[a].total_cmp(&features[b])).unwrap();
        examples.offer((features, Direction::ALL[best]));
    }
    examples
}

#[test]
fn a_stored_machine_answers_as_libsvm_does() {
    let (training, fresh) = (examples(300, 1), examples(300, 2));
    let bytes = training.fit(300, SETTINGS).unwrap().to_weights(Value::Null).to_bytes();
    let machine = Svm::new(&Weights::from_bytes(&bytes).unwrap()).unwrap();
    let original = training.solve(300, SETTINGS).unwrap();
    for (features, _) in &fresh.kept {
        let label = libsvm_rs::predict::predict(&original, &sparse(features));
        assert_eq!(machine.classify(features), Direction::ALL[label as usize]);
    }
    assert!(fresh.score(&machine, 300).balanced_accuracy > 0.8);
}

#[test]
fn one_kind_of_move_teaches_nothing() {
    assert!(examples(10, 1).fit(1, SETTINGS).is_none());
}
