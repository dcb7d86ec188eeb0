//! Every built-in bot in whole games, usual and strange.

use fastrand::Rng;
use saltern_bots::{BuiltIn, Kind};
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
        let dice = &mut Rng::with_seed(seed);
        let bot = with_strange_parameters(bot, dice);
        play(&bot, strange_setup(dice), |state, turn| assert_no_accident(&bot, state, turn));
    }
}

fn with_strange_parameters(mut bot: BuiltIn, dice: &mut Rng) -> BuiltIn {
    let rarity = pick(dice, &[3, 6, 30]);
    for parameter in bot.parameters().to_vec() {
        let (low, high) = parameter.range.into_inner();
        let between = low + dice.f64() * (high - low);
        let between = if parameter.kind == Kind::Real { between } else { between.round() };
        if let Some(&value) = [low, high, between].get(dice.usize(..rarity)) {
            bot.set(&parameter.name, value).unwrap();
        }
    }
    bot
}

fn pick<T: Copy>(dice: &mut Rng, choices: &[T]) -> T {
    choices[dice.usize(..choices.len())]
}

/// A game under way on any small map, with crowded fleets and odd constants.
fn strange_setup(dice: &mut Rng) -> Setup {
    let sides = [1, 2, 3, 7, 16, 29];
    let torus = Torus::new(pick(dice, &sides), pick(dice, &sides)).unwrap();
    let amounts = [0, 1, 300, 1000, 1000, 1000, 1000, 1_000_000_000];
    let constants = Constants {
        capture_enabled: dice.u8(..5) == 0,
        dropoff_cost: pick(dice, &amounts),
        extract_ratio: pick(dice, &[1, 4, 4, 1_000_000_000]),
        inspiration_enabled: dice.u8(..5) > 0,
        inspiration_radius: pick(dice, &[0, 4, 4, 256]),
        inspiration_ship_count: pick(dice, &[0, 2, 2, u32::MAX]),
        inspired_bonus_multiplier: pick(dice, &[-5.0, 2.0, 2.0, 1e6]),
        inspired_move_cost_ratio: pick(dice, &[1, 10, 10]),
        max_energy: pick(dice, &amounts),
        move_cost_ratio: pick(dice, &[1, 10, 10, 1_000_000_000]),
        new_entity_energy_cost: pick(dice, &amounts),
        strict_errors: dice.u8(..5) == 0,
        ..Constants::default().with_turn_limit(pick(dice, &[1, 30, 120]))
    };
    let richest = pick(dice, &[0, 10, 1000, 1000, 1000, 1 << 40]);
    let halite = Grid::from_fn(torus, |_| dice.i64(0..=richest));

    let mut cells: Vec<_> = torus.cells().collect();
    dice.shuffle(&mut cells);
    let (shipyards, free) = cells.split_at(pick(dice, &[1, 2, 2, 3, 4, 16]).min(cells.len()));
    let mut players: Vec<_> =
        shipyards.iter().map(|&it| Player::new(it, 5 * pick(dice, &amounts))).collect();
    for (id, &cell) in (0..dice.u32(..3)).zip(free) {
        players[0].dropoffs.push(Dropoff { id, cell });
    }
    dice.shuffle(&mut cells);
    for (id, cell) in (0..dice.i64(..60)).zip(cells) {
        let owner = PlayerId(dice.usize(..players.len()) as u8);
        let cargo = dice.i64(0..=richest.max(1000));
        players[owner.index()].ships.push(Ship::new(ShipId(id), owner, cell, cargo));
    }
    Setup { constants, halite, players, turn: dice.u32(1..=constants.max_turns) }
}
