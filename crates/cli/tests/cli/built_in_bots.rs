//! Built-in bots with parameters and weights of one's own.

use saltern_models::{Weights, planes::BoardEncoder};
use serde_json::Value;

use crate::support::{Folder, Run, SALTERN, conformance, words};

fn saltern(folder: &Folder, arguments: &str) -> Run {
    folder.run(SALTERN, &words(arguments))
}

/// The smallest U-Net whose planes are those of a duel.
fn weights_for_two_players() -> Vec<u8> {
    let inputs = BoardEncoder::Seats.planes(2).len() + 1;
    let mut weights = Weights::new("unet", "seats-v1", Value::Null);
    let mut arrays = vec![("mean".to_owned(), vec![inputs]), ("scale".to_owned(), vec![inputs])];
    for (layer, shape) in [
        ("stem", vec![1, inputs, 3, 3]),
        ("down.0.0", vec![1, 1, 3, 3]),
        ("down.0.1", vec![1, 1, 3, 3]),
        ("ship.0", vec![1, inputs + 2, 5, 5]),
        ("ship.1", vec![1, 1]),
        ("actions", vec![saltern_models::planes::Action::ALL.len(), 1]),
    ] {
        arrays.extend([
            (format!("{layer}.bias"), vec![shape[0]]),
            (format!("{layer}.weight"), shape),
        ]);
    }
    for (name, shape) in arrays {
        weights = weights.with(&name, &shape, vec![0.0; shape.iter().product()]);
    }
    weights.to_bytes()
}

#[test]
fn weights_for_two_players_are_refused_in_a_game_of_four() {
    let folder = Folder::new();
    folder.write("duel.safetensors", weights_for_two_players());
    folder.write("duel.toml", "weights = 'duel.safetensors'");
    saltern(&folder, "play unet@duel.toml idle --turns 3 --no-replay --json").json();
    saltern(&folder, "play idle idle idle idle --turns 3 --replay four.hlt --json").json();
    let refusal = "duel.safetensors: the weights are for 2 players, and this game has 4";
    for command in [
        "play unet@duel.safetensors idle idle idle",
        "play unet@duel.toml idle idle idle --from four.hlt --turn 2",
        "rerun four.hlt --player 0 unet@duel.toml",
        "arena unet@duel.toml idle --players 2,4 --no-db",
        "tune unet@duel.toml --players 4",
    ] {
        saltern(&folder, command).fails(2, refusal);
    }
    let input = std::fs::File::open(conformance("protocol/four_players/player0.in")).unwrap();
    let served = folder.command(SALTERN, &["bot", "unet@duel.toml"]).stdin(input).output().unwrap();
    assert!(String::from_utf8_lossy(&served.stderr).contains(refusal));
    assert_eq!((served.status.code(), &served.stdout[..]), (Some(2), &b"unet\n"[..]));
}

#[test]
fn the_champion_plays_with_the_move_model_that_a_file_names() {
    let folder = Folder::new();
    let shipped = saltern_models::moves::SHIPPED;
    folder.write("same.safetensors", shipped);
    folder.write("same.txt", "weights = 'same.safetensors'");
    folder.write("other.safetensors", weights_for_two_players());
    let scores = |bot: &str| {
        let game = format!("play {bot} hpt --size 32 --seed 1 --turns 120 --no-replay --json");
        saltern(&folder, &game).json()["stats"].clone()
    };
    assert_eq!(scores("champion@same.txt"), scores("champion"));
    saltern(&folder, "play champion@other.safetensors idle").fails(2, "are for \"unet\"");
}
