use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::{Fill, Format};

fn settings(bots: usize, pairing: Pairing, players: usize, fill: Fill) -> Settings {
    let format = Format { players: vec![players], sizes: vec![32], fill, ..Format::default() };
    let names = vec![String::new(); bots];
    Settings { names, pairing, format, one_game_per_seed: false, sprt: None }
}

fn fixtures(settings: Settings, games: usize) -> Vec<Fixture> {
    let mut schedule = Schedule::new(settings, 42);
    (0..games).map(|_| schedule.next_fixture().unwrap()).collect()
}

#[test]
fn seats_are_filled_and_rotated() {
    use {Fill::*, Pairing::*};
    for (bots, pairing, players, fill, expected) in [
        (2, RoundRobin, 2, Even, "AB BA AB BA"),
        (2, RoundRobin, 4, Even, "AABB BAAB BBAA ABBA"),
        (2, RoundRobin, 4, OneVsRest, "ABBB BABB BBAB BBBA ABBB"),
        (3, Gauntlet, 2, Even, "AB BA AC CA AB"),
        (3, Gauntlet, 4, Even, "ABCC CABC CCAB BCCA ACBB"),
        (3, Gauntlet, 4, OneVsRest, "ABBB BABB BBAB BBBA ACCC"),
        (4, RoundRobin, 4, Even, "ABCD DABC CDAB BCDA"),
        (3, RoundRobin, 1, Even, "A B C A"),
    ] {
        let games = fixtures(settings(bots, pairing, players, fill), expected.split(' ').count());
        let letters =
            |it: &Fixture| it.entries.iter().map(|&n| char::from(b'A' + n as u8)).collect();
        assert_eq!(games.iter().map(letters).collect::<Vec<String>>().join(" "), expected);
    }
}

#[test]
fn a_round_robin_gives_every_table_every_size_once_on_a_map_of_its_own() {
    let mut settings = settings(6, Pairing::RoundRobin, 4, Fill::Even);
    settings.format.sizes = vec![32, 40, 48];
    let games = fixtures(settings, 15 * 3 * 4);
    let table = |it: &Fixture| (it.entries.iter().copied().collect::<BTreeSet<_>>(), it.size);
    assert_eq!(games.iter().map(table).collect::<BTreeSet<_>>().len(), 45);
    assert_eq!(games.iter().map(|it| it.seed).collect::<BTreeSet<_>>().len(), 45);
    assert_eq!(games[0].seed, 42);
}

#[test]
fn with_one_game_per_seed_each_size_sees_each_seat_equally_often() {
    for sizes in [vec![32, 40], vec![32, 40, 48, 56, 64]] {
        let mut settings = settings(2, Pairing::RoundRobin, 4, Fill::OneVsRest);
        (settings.format.sizes, settings.one_game_per_seed) = (sizes.clone(), true);
        let mut counts = BTreeMap::new();
        for game in fixtures(settings, sizes.len() * 8) {
            let seat = game.entries.iter().position(|&entry| entry == 0);
            *counts.entry((game.size, seat)).or_insert(0) += 1;
        }
        assert_eq!(counts.into_values().collect::<Vec<_>>(), vec![2; sizes.len() * 4]);
    }
}

#[test]
fn a_ladder_spends_its_games_on_close_pairs_and_forgets_nobody() {
    let strengths = [0.0, 0.1, 6.0, 6.1, 12.0, 12.1];
    let mut schedule = Schedule::new(settings(6, Pairing::Ladder, 2, Fill::Even), 1);
    let (mut ratings, mut dice) = (Ratings::new(6), fastrand::Rng::with_seed(1));
    let (mut close, mut games) = (0, [0; 6]);
    for number in 0..1000 {
        let [a, b] = schedule.next_fixture().unwrap().entries[..] else { panic!() };
        let won = dice.f64() < 1.0 / (1.0 + f64::exp(strengths[b] - strengths[a]));
        ratings.update(&[(a, f64::from(!won)), (b, f64::from(won))]);
        close += usize::from(a / 2 == b / 2);
        [a, b].into_iter().for_each(|bot| games[bot] += 1);
        if number % 2 == 1 {
            schedule.group_counted(&ratings);
        }
    }
    // A round robin would give these three pairs 200 games.
    assert!(close > 500 && games.iter().all(|&count| count > 200), "{close} {games:?}");
}
