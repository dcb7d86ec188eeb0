//! Weights that a release wrote still open.

use std::path::{Path, PathBuf};

use safetensors::SafeTensors;
use saltern_models::{Weights, moves, ship::QNetwork, svm, unet::UNet};

fn released(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../testdata/released/7ac0e2e/learning")
        .join(name)
}

fn read(name: &str) -> Weights {
    Weights::read(&released(name)).unwrap()
}

#[test]
fn each_kind_opens_as_its_model() {
    QNetwork::new(&read("dqn/weights.safetensors")).unwrap();
    svm::Svm::new(&read("svm.safetensors")).unwrap();
    assert!(UNet::new(&read("unet/weights.safetensors")).unwrap().plays(4));
    assert!(UNet::new(&read("ppo/weights.safetensors")).unwrap().plays(2));
}

#[test]
fn a_move_model_in_json_keeps_each_number_in_its_place() {
    let weights = read("moves.json");
    moves::MoveModel::new(&weights).unwrap();
    let json: serde_json::Value =
        serde_json::from_slice(&std::fs::read(released("moves.json")).unwrap()).unwrap();
    let stored = |row: usize, unit: usize| json["weights"][row][unit].as_f64().unwrap() as f32;
    let array = |name| weights.array(name, [None; 2]).unwrap().1;
    assert_eq!(array("layers.0.weight")[5 * 28 + 3], stored(3, 5));
    assert_eq!(array("head.weight")[7], stored(29, 7));
}

#[test]
fn weights_that_the_library_saves_again_are_the_same() {
    for name in ["dqn/weights.safetensors", "unet/weights.safetensors", "svm.safetensors"] {
        for bytes in [std::fs::read(released(name)).unwrap(), read(name).to_bytes()] {
            let metadata = SafeTensors::read_metadata(&bytes).unwrap().1.metadata().clone();
            let tensors = SafeTensors::deserialize(&bytes).unwrap().tensors();
            let again = safetensors::serialize(tensors, metadata).unwrap();
            assert_eq!(Weights::from_bytes(&again).unwrap(), read(name));
        }
    }
}
