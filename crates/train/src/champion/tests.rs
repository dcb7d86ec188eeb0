use std::{fs, path::Path};

use saltern_bots::{BuiltIn, training::FEATURES};
use saltern_env::harvest::Harvest;
use saltern_game::{Cell, PlayerId, Ship, ShipId, Torus};

use super::{
    Recipe, Run, credit,
    episode::Episode,
    exploration::Decision,
    player::Player,
    step::Step,
    terms::{self, Terms},
};

/// A turn of the ship `id` of `owner`, in column `x`.
fn step(owner: u8, id: i64, x: u8) -> Step {
    let decision = Decision {
        ship: Ship::new(ShipId(id), PlayerId(owner), Cell::new(x, 0), 0),
        may_collide: false,
        position: [0.0; FEATURES],
        moves: Vec::new(),
        entropy_bonus: 0.0,
    };
    let harvest =
        Harvest { cell: decision.ship.cell, owner: PlayerId(owner), mined: 0.0, earned: 0.0 };
    Step { decision, harvest, reward: 0.0, has_sunk: false }
}

fn torus() -> Torus {
    Torus::new(32, 32).unwrap()
}

#[test]
fn a_move_is_judged_by_the_ships_near_it() {
    let steps = [step(0, 0, 0), step(0, 1, 30), step(0, 2, 16), step(1, 3, 3)];
    let (scores, advantages) = (vec![0.0; 3], [1.0, 10.0, 100.0, 1000.0]);
    let episode =
        Episode { torus: torus(), turns: vec![], growth: vec![], scores, has_pool: false };
    let local = credit::local_advantages(&episode, &steps, &advantages, &[0.0; 4]);
    assert_eq!([local[0], local[2]], [1.0 + 10.0 - 1000.0 / 2.0, 100.0]);
}

/// The shipped recipe, with six rounds of short games, four of retuning, and a checkpoint after every second.
fn miniature() -> Recipe {
    let mut recipe = Recipe::parse(Recipe::SHIPPED).unwrap();
    let training = &mut recipe.training;
    (training.games, training.games_per_round, training.games_per_checkpoint) = (18, 3, 6);
    (training.sizes, training.turns) = (vec![16], Some(100));
    (training.critic_steps, training.critic_memory) = (2, 5000);
    (recipe.matches.validation_duels, recipe.retuning.games) = (2, 12);
    recipe
}

fn files(folder: &Path) -> [Vec<u8>; 4] {
    ["corrections.safetensors", "champion.toml", "curves.csv", "checkpoint.safetensors"]
        .map(|name| fs::read(folder.join(name)).unwrap())
}

#[test]
fn terms_move_towards_the_side_that_won() {
    let start = Player::shipped().bot;
    let mut terms = Terms::of_training(&miniature(), &start).unwrap();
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
    assert_eq!(Vec::from_iter(run.curve().iter().map(|point| point.games)), [6, 12, 18, 24, 30]);
    assert_ne!(run.sha256(), zeros);

    // What a kill during the first save leaves behind.
    fs::write(broken.path().join(".checkpoint.safetensors.tmp"), "half").unwrap();
    for _ in 0..5 {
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
    (recipe.start, recipe.training.games) = (format!("champion@{}", moves.display()), 3);
    recipe.network.policy = vec![112, 48];
    let row: Vec<_> = (0..FEATURES).map(|index| (index % 7) as f32 / 3.0 - 1.0).collect();
    let wider = Player::first(&recipe).unwrap().0.policy();
    assert_eq!(wider.head().inputs(), 48);
    assert_eq!(wider.forward(&row), Player::shipped().policy().forward(&row));
    let mut run = Run::open(recipe, &folder.path().join("run")).unwrap();
    run.next_checkpoint(drop).unwrap();
    let mut champion = BuiltIn::named("champion").unwrap();
    champion.load(run.parameter_file()).unwrap();
    assert_eq!(champion.weights_files().len(), 2);
}

#[test]
fn the_starts_are_zeros_and_the_files_of_revision_5() {
    let first = |start: &str| {
        let mut recipe = miniature();
        recipe.start = start.to_owned();
        Player::first(&recipe).unwrap().0
    };
    assert_eq!(first("zeros").policy().forward(&[0.5; FEATURES]), [0.0]);
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../recipes/revision-5/champion.toml");
    let (built_in, stored) = (first("revision-5"), first(&format!("champion@{file}")));
    assert_eq!(built_in.policy(), stored.policy());
    assert_eq!(built_in.bot.parameters(), stored.bot.parameters());
    // No value may come from the defaults, which change with each revision.
    let table: toml::Table = fs::read_to_string(file).unwrap().parse().unwrap();
    let mut names = built_in.bot.parameters().iter().filter_map(|key| key.name.split('.').next());
    assert!(names.all(|name| table.contains_key(name)));
}

#[test]
fn faults_in_a_recipe_are_named() {
    for (old, new, cause) in [
        ("version = 1", "version = 2", "`version` 1"),
        ("games_per_round = 8", "games_per_round = 0", "`games_per_round` must be"),
        ("policy_rate = 0.004", "policy_rate = nan", "`policy_rate`"),
        ("pool_share", "pool_shore", "unknown field `pool_shore`"),
        ("\"camper\"", "\"camped\"", "\"camped\", which is no built-in bot"),
        ("[network]", "[parameters]\ncorrection = 0\n[network]", "`correction` to be above 0"),
        ("\"revision-5\"", "\"hpt\"", "the start is `hpt`"),
        ("policy = [96, 32]", "policy = [8, 32]", "at least its units"),
        ("site_pull =", "site_push =", "no real parameter `site_push.2p`"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let recipe = Recipe::parse(&Recipe::SHIPPED.replace(old, new));
        let refusal = recipe.and_then(|recipe| Run::open(recipe, folder.path())).err().unwrap();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}
