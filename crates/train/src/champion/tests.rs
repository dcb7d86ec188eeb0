use std::{fs, path::Path};

use saltern_bots::{BuiltIn, training::FEATURES};
use saltern_game::{Cell, Grid, PlayerId, Ship, ShipId, Torus};

use super::{
    Recipe, Run, credit, depletion,
    episode::Episode,
    exploration::Decision,
    player::Player,
    step::Step,
    terms::{self, Terms},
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

/// The shipped recipe, with six rounds of short games and a checkpoint after every second.
fn miniature() -> Recipe {
    let mut recipe = Recipe::parse(Recipe::SHIPPED).unwrap();
    let training = &mut recipe.training;
    (training.games, training.games_per_round, training.games_per_checkpoint) = (18, 3, 6);
    (training.sizes, training.turns) = (vec![16], Some(100));
    (training.critic_steps, training.critic_memory) = (2, 5000);
    recipe.matches.validation_duels = 2;
    recipe
}

fn files(folder: &Path) -> [Vec<u8>; 4] {
    ["corrections.safetensors", "champion.toml", "curves.csv", "checkpoint.safetensors"]
        .map(|name| fs::read(folder.join(name)).unwrap())
}

#[test]
fn terms_move_towards_the_side_that_won() {
    let start = Player::shipped().bot;
    let mut terms = Terms::new(&miniature(), &start).unwrap();
    let winner = terms.ask(&start, (2, 16)).swap_remove(1);
    terms.tell(&[terms::margin(&[90.0, 110.0]), 0.0, 0.0]);
    let tuned = terms.best(&start);
    let all = start.parameters().iter().zip(tuned.parameters()).zip(winner.parameters());
    let products: Vec<_> =
        all.map(|((a, b), c)| (b.value - a.value) * (c.value - a.value)).collect();
    assert!(products.iter().all(|&product| product >= 0.0));
    assert!(products.iter().filter(|&&product| product > 0.0).count() > 30);
}

#[test]
fn a_run_gives_the_same_files_on_any_threads_and_when_it_is_resumed() {
    let (whole, broken) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let threads = |count| rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap();
    let mut run = Run::open(miniature(), whole.path()).unwrap();
    let zeros = run.sha256();
    threads(1).install(|| while run.next_checkpoint(drop).unwrap().is_some() {});
    assert_eq!(Vec::from_iter(run.curve().iter().map(|point| point.games)), [6, 12, 18]);
    assert_ne!(run.sha256(), zeros);

    // What a kill during the first save leaves behind.
    fs::write(broken.path().join(".checkpoint.safetensors.tmp"), "half").unwrap();
    for _ in 0..3 {
        let mut run = Run::open(miniature(), broken.path()).unwrap();
        threads(3).install(|| run.next_checkpoint(drop).unwrap().unwrap());
        // A kill just after the checkpoint leaves the files that follow from it missing.
        fs::remove_file(broken.path().join("corrections.safetensors")).unwrap();
    }
    assert!(
        Run::open(miniature(), broken.path()).unwrap().next_checkpoint(drop).unwrap().is_none()
    );
    assert!(files(whole.path()) == files(broken.path()));

    let mut champion = BuiltIn::named("champion").unwrap();
    champion.load(run.parameter_file()).unwrap();
    assert_eq!(champion.weights_files(), [whole.path().join("corrections.safetensors")]);

    let mut other = miniature();
    other.seed += 1;
    let refusal = Run::open(other, whole.path()).err().unwrap().to_string();
    assert!(refusal.contains("made with another recipe"), "{refusal}");
}

#[test]
fn a_run_goes_on_from_a_champion_with_its_own_move_model() {
    let folder = tempfile::tempdir().unwrap();
    let moves = folder.path().join("own.safetensors");
    fs::write(&moves, saltern_models::moves::SHIPPED).unwrap();
    let mut recipe = miniature();
    (recipe.start, recipe.training.games) = (Some(format!("champion@{}", moves.display())), 3);
    assert_eq!(Player::first(&recipe).unwrap().0.policy(), Player::shipped().policy());
    let mut run = Run::open(recipe, &folder.path().join("run")).unwrap();
    run.next_checkpoint(drop).unwrap();
    let mut champion = BuiltIn::named("champion").unwrap();
    champion.load(run.parameter_file()).unwrap();
    assert_eq!(champion.weights_files().len(), 2);
}

#[test]
fn faults_in_a_recipe_are_named() {
    for (old, new, cause) in [
        ("version = 1", "version = 2", "`version` 1"),
        ("games_per_round = 8", "games_per_round = 0", "`games_per_round` must be"),
        ("policy_rate = 0.0015", "policy_rate = nan", "`policy_rate`"),
        ("pool_share", "pool_shore", "unknown field `pool_shore`"),
        ("\"camper\"", "\"camped\"", "\"camped\", which is no built-in bot"),
        ("rank_focus = 0", "correction = 0", "`correction` to be 1"),
        ("site_pull =", "site_push =", "no real parameter `site_push.2p`"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let recipe = Recipe::parse(&Recipe::SHIPPED.replace(old, new));
        let refusal = recipe.and_then(|recipe| Run::open(recipe, folder.path())).err().unwrap();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}
