//! The generators against maps from the official engine.

use std::path::PathBuf;

use saltern_game::{Constants, Generator, Torus, default_size};
use sha2::{Digest, Sha256};

fn rows(file: &str) -> Vec<Vec<String>> {
    let own = || PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../testdata/conformance");
    let folder = std::env::var_os("SALTERN_CONFORMANCE").map_or_else(own, PathBuf::from);
    let text = std::fs::read_to_string(folder.join(file)).unwrap();
    let rows: Vec<_> =
        text.lines().skip(1).map(|line| line.split('\t').map(str::to_owned).collect()).collect();
    assert!(!rows.is_empty());
    rows
}

#[test]
fn maps_match_to_the_bit() {
    for row in rows("maps.tsv") {
        let [seed, width, height, players] =
            [1, 2, 3, 4].map(|column| row[column].parse::<usize>().unwrap());
        let torus = Torus::new(width, height).unwrap();
        let constants = Constants::default().for_game(torus, seed as u32);
        let map = Generator::named(&row[0])
            .unwrap()
            .generate(torus, players, seed as u32, &constants)
            .unwrap();
        let cells: Vec<_> = map.halite.values().iter().map(ToString::to_string).collect();
        let shipyards: Vec<_> =
            map.shipyards[..players].iter().map(|cell| format!("{},{}", cell.x, cell.y)).collect();
        let total: i64 = map.halite.values().iter().sum();
        let hash = format!("{:x}", Sha256::digest(cells.join(" ")));
        assert_eq!(
            [constants.max_turns.to_string(), total.to_string(), shipyards.join(" "), hash],
            row[5..],
            "{row:?}"
        );
    }
}

#[test]
fn seeds_select_the_official_sizes() {
    for row in rows("default_sizes.tsv") {
        assert_eq!(default_size(row[0].parse().unwrap()).to_string(), row[1], "seed {}", row[0]);
    }
}
