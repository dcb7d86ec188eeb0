//! Every built-in bot in whole games, usual and strange.

use fastrand::Rng;
use saltern_bots::{Bot, BuiltIn, Kind};
use saltern_game::{
    Command, Constants, Dropoff, Game, Generator, Grid, Player, PlayerId, Setup, Ship, ShipId,
    State, Torus, Turn, Warning,
};

/// Plays `setup` to its end between copies of `bot`, and shows each turn to `watch`.
fn play(bot: &BuiltIn, setup: Setup, mut watch: impl FnMut(&State, &Turn)) -> Game {
    let mut game = Game::new(setup.into_state(), 0);
    let mut bots: Vec<_> =
        game.state().player_ids().map(|id| bot.start(game.state(), id)).collect();
    while !game.is_over() {
        let state = game.state();
        let orders: Vec<Vec<Command>> = bots.iter_mut().map(|bot| bot.play(state)).collect();
        if state.turn() % 16 == 1 {
            let thoughts = bots[0].thoughts(state);
            assert!(thoughts.iter().all(|thought| state.torus().contains(thought.cell)));
        }
        game.step(&orders);
        assert_eq!(game.last_turn().violations, [], "{} broke a rule", bot.name());
        watch(game.state(), game.last_turn());
    }
    game
}

fn assert_no_accident(bot: &BuiltIn, state: &State, turn: &Turn) {
    for (player, warning) in &turn.warnings {
        let at_home = |cell| state.structure_at(cell) == Some(*player);
        let meant = matches!(warning, Warning::SelfCollision { cell, .. } if at_home(*cell));
        assert!(meant, "{} before turn {}: {warning}", bot.name(), state.turn());
    }
}

fn plays_every_contest_format(name: &str) {
    let bot = BuiltIn::named(name).unwrap();
    for (size, players) in [32, 40, 48, 56, 64].into_iter().flat_map(|size| [(size, 2), (size, 4)])
    {
        let mut setup = Setup::standard(size, players, size as u32).unwrap();
        // The large maps are cut short to spare the suite; they still reach every phase.
        if size > 32 {
            setup.constants = setup.constants.with_turn_limit(200);
        }
        let game = play(&bot, setup, |state, turn| assert_no_accident(&bot, state, turn));
        for id in game.state().player_ids() {
            assert!(game.deposited(id) > 10_000, "{name} hardly mined on {size}");
        }
    }
}

#[test]
fn champion_plays_every_contest_format() {
    plays_every_contest_format("champion");
}

#[test]
fn hungarian_plays_every_contest_format() {
    plays_every_contest_format("hungarian");
}

#[test]
fn hpt_plays_every_contest_format() {
    plays_every_contest_format("hpt");
}

#[test]
fn priority_plays_every_contest_format() {
    plays_every_contest_format("priority");
}

#[test]
fn unet_plays_every_contest_format() {
    plays_every_contest_format("unet");
}

#[test]
fn fleet_plays_every_contest_format() {
    plays_every_contest_format("fleet");
}

#[test]
fn a_game_repeats_exactly() {
    for bot in BuiltIn::all() {
        let mut setup = Setup::standard(32, 2, 9).unwrap();
        setup.constants = setup.constants.with_turn_limit(150);
        let [first, second] = [(); 2].map(|()| play(&bot, setup.clone(), |_, _| {}));
        assert!(first.state() == second.state(), "{}", bot.name());
    }
}

#[test]
fn the_largest_game_is_played() {
    let (torus, constants) =
        (Torus::new(256, 256).unwrap(), Constants::default().with_turn_limit(3));
    let map = Generator::Basic.generate(torus, 16, 1, &constants).unwrap();
    for bot in BuiltIn::all() {
        let game = play(&bot, Setup::on(&map, constants, 16).unwrap(), |_, _| {});
        assert_eq!(game.state().turn(), 4);
    }
}

#[test]
fn strange_games_with_strange_parameters_are_played_by_the_rules() {
    for (bot, seed) in BuiltIn::all().flat_map(|bot| (0..150).map(move |seed| (bot.clone(), seed)))
    {
        let rng = &mut Rng::with_seed(seed);
        let bot = with_strange_parameters(bot, rng);
        play(&bot, strange_setup(rng), |state, turn| assert_no_accident(&bot, state, turn));
    }
}

fn with_strange_parameters(mut bot: BuiltIn, rng: &mut Rng) -> BuiltIn {
    let rarity = pick(rng, &[3, 6, 30]);
    for parameter in bot.parameters().to_vec() {
        let (low, high) = parameter.range.into_inner();
        let between = low + rng.f64() * (high - low);
        let between = if parameter.kind == Kind::Real { between } else { between.round() };
        if let Some(&value) = [low, high, between].get(rng.usize(..rarity)) {
            bot.set(&parameter.name, value).unwrap();
        }
    }
    bot
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// A game under way on any small map, with crowded fleets and odd constants.
fn strange_setup(rng: &mut Rng) -> Setup {
    let sides = [1, 2, 3, 7, 16, 29];
    let torus = Torus::new(pick(rng, &sides), pick(rng, &sides)).unwrap();
    let amounts = [0, 1, 300, 1000, 1000, 1000, 1000, 1_000_000_000];
    let constants = Constants {
        capture_enabled: rng.u8(..5) == 0,
        dropoff_cost: pick(rng, &amounts),
        extract_ratio: pick(rng, &[1, 4, 4, 1_000_000_000]),
        inspiration_enabled: rng.u8(..5) > 0,
        inspiration_radius: pick(rng, &[0, 4, 4, 256]),
        inspiration_ship_count: pick(rng, &[0, 2, 2, u32::MAX]),
        inspired_bonus_multiplier: pick(rng, &[-5.0, 2.0, 2.0, 1e6]),
        inspired_move_cost_ratio: pick(rng, &[1, 10, 10]),
        max_energy: pick(rng, &amounts),
        move_cost_ratio: pick(rng, &[1, 10, 10, 1_000_000_000]),
        new_entity_energy_cost: pick(rng, &amounts),
        strict_errors: rng.u8(..5) == 0,
        ..Constants::default().with_turn_limit(pick(rng, &[1, 30, 120]))
    };
    let richest = pick(rng, &[0, 10, 1000, 1000, 1000, 1 << 40]);
    let halite = Grid::from_fn(torus, |_| rng.i64(0..=richest));

    let mut cells: Vec<_> = torus.cells().collect();
    rng.shuffle(&mut cells);
    let (shipyards, free) = cells.split_at(pick(rng, &[1, 2, 2, 3, 4, 16]).min(cells.len()));
    let mut players: Vec<_> =
        shipyards.iter().map(|&shipyard| Player::new(shipyard, 5 * pick(rng, &amounts))).collect();
    for (id, &cell) in (0..rng.u32(..3)).zip(free) {
        players[0].dropoffs.push(Dropoff { id, cell });
    }
    rng.shuffle(&mut cells);
    for (id, cell) in (0..rng.i64(..60)).zip(cells) {
        let owner = PlayerId(rng.usize(..players.len()) as u8);
        let cargo = rng.i64(0..=richest.max(1000));
        players[owner.index()].ships.push(Ship::new(ShipId(id), owner, cell, cargo));
    }
    Setup { constants, halite, players, turn: rng.u32(1..=constants.max_turns) }
}

/// Corrections without any worth would win 15 of 20 duels only once in 48 times.
#[test]
fn the_champion_wins_duels_by_its_corrections() {
    let corrected = BuiltIn::named("champion").unwrap();
    let mut plain = corrected.clone();
    plain.set("correction", 0.0).unwrap();
    let wins = |seed: &u32| {
        let (mut game, seat) =
            (Game::new(Setup::standard(32, 2, *seed).unwrap().into_state(), 0), *seed as usize % 2);
        let bot = |id: PlayerId| if id.index() == seat { &corrected } else { &plain };
        let mut bots = [0, 1].map(PlayerId).map(|id| bot(id).start(game.state(), id));
        while !game.is_over() {
            let orders = bots.each_mut().map(|bot| bot.play(game.state()));
            game.step(&orders);
        }
        game.outcome().players[seat].rank == 1
    };
    assert!((1..=20).filter(wins).count() >= 15);
}

#[test]
fn a_fork_plays_on_as_the_original_does() {
    for bot in BuiltIn::all() {
        let mut setup = Setup::standard(32, 2, 9).unwrap();
        setup.constants = setup.constants.with_turn_limit(180);
        let mut game = Game::new(setup.into_state(), 0);
        let mut bots = [0, 1].map(|seat| bot.start(game.state(), PlayerId(seat)));
        let play = |game: &mut Game, bots: &mut [Box<dyn Bot>; 2], turns: u32| -> Vec<_> {
            let turn = |_| {
                let orders = bots.each_mut().map(|bot| bot.play(game.state()));
                game.step(&orders);
                orders
            };
            (0..turns).map(turn).collect()
        };
        play(&mut game, &mut bots, 120);
        let (mut forked_game, mut forks) = (game.clone(), bots.clone());
        // The originals go first, so that anything mutable that a fork shared would have changed.
        let orders = play(&mut game, &mut bots, 60);
        assert!(play(&mut forked_game, &mut forks, 60) == orders, "{}", bot.name());
    }
}
