use std::collections::{BTreeMap, BTreeSet};

use super::*;
use crate::NamedBot;

fn plan(bots: usize, pairing: Pairing, players: &[usize], fill: Fill) -> Plan {
    let mut plan = Plan::new(vec![NamedBot::parse("./bot").unwrap(); bots]);
    (plan.pairing, plan.format.players, plan.format.fill) = (pairing, players.to_vec(), fill);
    plan.format.sizes = vec![8, 10, 12, 14, 16];
    plan
}

fn settings(bots: usize, pairing: Pairing, players: usize, fill: Fill) -> RunSettings {
    let mut settings = plan(bots, pairing, &[players], fill).settings().unwrap();
    settings.format.sizes = vec![32];
    settings
}

fn spread(counts: impl IntoIterator<Item = usize> + Clone) -> usize {
    counts.clone().into_iter().max().unwrap() - counts.into_iter().min().unwrap()
}

/// How often each two different bots are in a game.
fn meetings(bots: usize, games: &[Fixture]) -> Vec<usize> {
    let mut counts = vec![vec![0; bots]; bots];
    for game in games {
        let lineup = BTreeSet::from_iter(game.entries.clone());
        lineup.iter().for_each(|&a| lineup.iter().for_each(|&b| counts[a][b] += 1));
    }
    (0..bots).flat_map(|a| counts[a][..a].to_vec()).collect()
}

fn fixtures(settings: RunSettings, games: usize) -> Vec<Fixture> {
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
        (4, Paired, 2, Even, "AC BC CA CB AD BD DA DB"),
        (3, Paired, 4, Even, "ACCC BCCC CACC CBCC"),
    ] {
        let games = fixtures(settings(bots, pairing, players, fill), expected.split(' ').count());
        let letters =
            |game: &Fixture| game.entries.iter().map(|&n| char::from(b'A' + n as u8)).collect();
        assert_eq!(games.iter().map(letters).collect::<Vec<String>>().join(" "), expected);
    }
}

#[test]
fn by_default_every_bot_plays_every_format_equally_often() {
    use {Fill::*, Pairing::*};
    for (bots, pairing, players, fill, expected) in [
        (2, RoundRobin, &[2][..], Even, 100),
        (3, RoundRobin, &[2], Even, 120),
        (46, RoundRobin, &[2], Even, 2070),
        (13, RoundRobin, &[4], Even, 260),
        (30, RoundRobin, &[2, 4], Even, 2250),
        (7, RoundRobin, &[1, 4], OneVsRest, 385),
        (12, Gauntlet, &[2, 4], Even, 330),
        (5, Paired, &[2], Even, 120),
    ] {
        let plan = plan(bots, pairing, players, fill);
        assert_eq!(default_games(&plan), Ok(Some(expected as u64)), "{bots} bots");
        let settings = plan.settings().unwrap();
        let fixed = settings.fixed_bots();
        let mut formats = BTreeMap::new();
        for game in fixtures(settings, expected) {
            let counts = formats.entry((game.entries.len(), game.size)).or_insert(vec![0; bots]);
            BTreeSet::from_iter(game.entries).into_iter().for_each(|bot| counts[bot] += 1);
        }
        assert_eq!(formats.len(), players.len() * 5);
        for counts in formats.values() {
            assert_eq!(spread(counts[fixed..].to_vec()), 0, "{bots} bots: {counts:?}");
        }
    }
}

#[test]
fn after_any_number_of_maps_bots_have_played_and_met_evenly() {
    for (players, most_meetings_apart) in [(2, 1), (4, 3)] {
        for bots in (5..=17).chain([30, 46]) {
            let mut settings = settings(bots, Pairing::RoundRobin, players, Fill::Even);
            settings.one_game_per_seed = true;
            let (games, mut played) = (fixtures(settings, 150), vec![0; bots]);
            for (count, game) in (1..).zip(&games) {
                game.entries.iter().for_each(|&bot| played[bot] += 1);
                assert_eq!(BTreeSet::from_iter(&game.entries).len(), players);
                assert!(spread(played.clone()) <= 1, "{bots} bots after {count} games");
                let apart = spread(meetings(bots, &games[..count]));
                assert!(apart <= most_meetings_apart, "{bots} bots after {count} games: {apart}");
            }
        }
    }
}

#[test]
fn in_a_round_every_pair_meets_on_every_size_on_a_map_of_its_own() {
    for bots in [6, 11] {
        let settings = plan(bots, Pairing::RoundRobin, &[2], Fill::Even).settings().unwrap();
        let maps = groups_per_round(&settings) as usize;
        assert_eq!(maps, bots * (bots - 1) / 2 * 5);
        let games = fixtures(settings, 2 * maps);
        assert_eq!(
            BTreeSet::from_iter(games.iter().map(|game| (&game.entries, game.size))).len(),
            2 * maps
        );
        assert_eq!(BTreeSet::from_iter(games.iter().map(|game| game.seed)).len(), maps);
        assert_eq!(games[0].seed, 42);
    }
}

#[test]
fn bots_take_turns_at_playing_alone_against_three() {
    let mut seats = [0; 7];
    for game in fixtures(settings(7, Pairing::RoundRobin, 4, Fill::OneVsRest), 4 * 42) {
        game.entries.iter().for_each(|&bot| seats[bot] += 1);
    }
    // A turn as the three is worth eight seats more than one alone.
    assert!(spread(seats) <= 16, "{seats:?}");
}

#[test]
fn identical_bots_never_play_the_same_game_twice() {
    let mut plan = plan(2, Pairing::RoundRobin, &[2, 4], Fill::Even);
    let maps = |plan: &Plan| {
        let games = fixtures(plan.settings().unwrap(), 12);
        BTreeSet::from_iter(games.iter().map(|game| game.seed)).len()
    };
    assert_eq!(maps(&plan), 4, "a shell command may play differently each time");
    plan.bots.fill(NamedBot::parse("random").unwrap());
    assert_eq!(maps(&plan), 12);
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
    let (mut pairs, mut rng) = (Vec::new(), fastrand::Rng::with_seed(1));
    let (mut close, mut games) = (0, [0; 6]);
    for number in 0..1000 {
        let [a, b] = schedule.next_fixture().unwrap().entries[..] else { panic!() };
        let won = rng.f64() < 1.0 / (1.0 + f64::exp(strengths[b] - strengths[a]));
        pairs.push(rating::Pair { a, b, weight: 1.0, won: won.into() });
        close += usize::from(a / 2 == b / 2);
        [a, b].into_iter().for_each(|bot| games[bot] += 1);
        if number % 2 == 1 {
            schedule.group_counted(|| rating::fit_field(&[None; 6], &pairs));
        }
    }
    // A round robin would give these three pairs 200 games.
    assert!(close > 500 && games.iter().all(|&count| count >= 332), "{close} {games:?}");
}
