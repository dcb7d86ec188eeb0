use std::sync::Arc;

use fastrand::Rng;
use saltern_bots::{
    BuiltIn,
    training::{Corrections, Decision, FEATURES},
};
use saltern_game::{Cell, Grid, PlayerId, Setup, Ship, ShipId, Torus};

use crate::{
    checkpoint::Checkpoint,
    credit, depletion,
    episode::{Episode, Step},
    learner::Learner,
    terms::{self, Perturbation},
};

/// A turn in which the ship `id` of `owner`, in column `x`, mines `mined`.
fn step(owner: u8, id: i64, x: u8, mined: f32) -> Step {
    let decision = Decision {
        ship: Ship::new(ShipId(id), PlayerId(owner), Cell::new(x, 0), 0),
        may_collide: false,
        position: [0.0; FEATURES],
        moves: Vec::new(),
        entropy_bonus: 0.0,
    };
    Step { decision, mined, earned: mined, reward: mined, has_sunk: false }
}

fn torus() -> Torus {
    Torus::new(32, 32).unwrap()
}

#[test]
fn halite_counts_less_if_a_friend_would_have_mined_it_and_more_if_an_enemy_would() {
    let reward = |owner, x| {
        let mut turns: Vec<_> = (0..30).map(|_| Vec::new()).collect();
        turns[0].push(step(0, 0, 0, 100.0));
        turns[20].push(step(owner, 1, x, 999.0));
        depletion::charge(&mut turns, &[1.0; 30], &Grid::filled(torus(), 0), 2);
        turns[0][0].reward.round()
    };
    assert_eq!([reward(0, 2), reward(1, 2), reward(1, 12)], [30.0, 170.0, 100.0]);
}

#[test]
fn a_move_is_judged_by_the_ships_near_it() {
    let steps = [step(0, 0, 0, 0.0), step(0, 1, 30, 0.0), step(0, 2, 16, 0.0), step(1, 3, 3, 0.0)];
    let (scores, advantages) = (vec![0.0; 3], [1.0, 10.0, 100.0, 1000.0]);
    let episode =
        Episode { torus: torus(), turns: vec![], growth: vec![], scores, has_pool: false };
    let local = credit::local_advantages(&episode, &steps, &advantages, &[0.0; 4]);
    assert_eq!([local[0], local[2]], [1.0 + 10.0 - 1000.0 / 2.0, 100.0]);
}

#[test]
fn terms_move_towards_the_seat_that_won() {
    let (start, mut rng) = (BuiltIn::named("champion").unwrap(), Rng::with_seed(1));
    let seats = [(); 2].map(|()| Perturbation::draw(&mut rng));
    let mut tuned = start.clone();
    terms::update(&mut tuned, &seats, &[110.0, 90.0], 1.0);
    let winner = seats[0].applied(&start, 2);
    let all = start.parameters().iter().zip(tuned.parameters()).zip(winner.parameters());
    let products: Vec<_> =
        all.map(|((a, b), c)| (b.value - a.value) * (c.value - a.value)).collect();
    assert!(products.iter().all(|&it| it > -1e-6) && products.iter().any(|&it| it > 1e-3));
}

#[test]
fn a_game_changes_the_network_and_the_saved_run_resumes_and_plays() {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(1));
    let start = Checkpoint::open(folder.path()).unwrap();
    let mut setup = Setup::standard(16, 2, 1).unwrap();
    setup.constants = setup.constants.with_turn_limit(150);
    let (bots, network) =
        (vec![start.champion.clone(); 2], Arc::new(Corrections(start.policy.clone())));
    let episode = Episode::play(&setup.into_state(), &bots, &network, false, &mut rng);
    let mut learner = Learner::new(start.policy.clone(), start.critic.clone());
    learner.learn(vec![learner.study(&episode, &mut rng)], 1.0, &mut rng);
    assert_ne!(*learner.policy(), start.policy);

    let mut saved = Checkpoint { round: 7, policy: learner.policy().clone(), ..start };
    saved.champion.set("site_pull.2p", 1.5).unwrap();
    saved.save(folder.path()).unwrap();
    let opened = Checkpoint::open(folder.path()).unwrap();
    assert_eq!((opened.round, &opened.policy), (7, &saved.policy));
    assert_eq!(opened.champion.parameters(), saved.champion.parameters());
    assert_eq!(
        opened.champion.weights_file(),
        Some(&*folder.path().join("corrections.safetensors"))
    );
}
