use saltern_game::{Cell, Command, Direction, PlayerId, Setup, ShipId, State, Turn};

use super::*;

const POSITION: &str = "
    100  A          a:300/50  .        .   .      B  200
    .    a:5/900    .         b:700    .   b:20   .  .
    .    A+/a       .         .        .   .      .  B+
";

fn position() -> State {
    Setup::drawn_on(8, 12, 0, POSITION).into_state()
}

fn encoded(encoder: BoardEncoder, view: SeatView<'_>) -> Vec<f32> {
    let count = encoder.planes(view.state.players().len()).len();
    let mut planes = vec![f32::NAN; count * view.state.torus().area()];
    encoder.encode(view, &mut planes);
    planes
}

/// A plane's cells that are not 0, as `(x, y, value)`.
fn marks(encoder: BoardEncoder, view: SeatView<'_>, name: &str) -> Vec<(u8, u8, f32)> {
    let torus = view.state.torus();
    let names = encoder.planes(view.state.players().len());
    let first = names.iter().position(|plane| plane == name).unwrap() * torus.area();
    let cells = torus.cells().zip(encoded(encoder, view).split_off(first));
    cells.filter(|&(_, value)| value != 0.0).map(|(cell, value)| (cell.x, cell.y, value)).collect()
}

/// Weights depend on every one of these values. A change here needs a new name.
#[test]
fn version_1_of_the_board_planes() {
    let state = position();
    let view = SeatView::of(&state, PlayerId(1));
    for (pooled, seats, expected) in [
        ("halite", "halite", &[(0, 0, 0.2), (5, 0, 0.05), (7, 0, 0.1), (6, 1, 0.9)][..]),
        ("own_cargo", "own_cargo", &[(2, 1, 0.02), (4, 1, 0.7)]),
        ("own_ships", "own_ships", &[(2, 1, 1.0), (4, 1, 1.0)]),
        ("own_shipyard", "own_shipyard", &[(1, 0, 1.0)]),
        ("own_dropoffs", "own_dropoffs", &[(0, 2, 1.0)]),
        ("enemy_cargo", "enemy1_cargo", &[(5, 0, 0.3), (6, 1, 0.005)]),
        ("enemy_ships", "enemy1_ships", &[(5, 0, 1.0), (6, 1, 1.0), (6, 2, 1.0)]),
        ("enemy_shipyards", "enemy1_shipyard", &[(6, 0, 1.0)]),
        ("enemy_dropoffs", "enemy1_dropoffs", &[(6, 2, 1.0)]),
    ] {
        assert_eq!(marks(BoardEncoder::Pooled, view, pooled), expected, "{pooled}");
        assert_eq!(marks(BoardEncoder::Seats, view, seats), expected, "{seats}");
    }

    let mut setup = state.to_setup();
    setup.players[0].bank = 53_598;
    let state = setup.into_state();
    let view = SeatView::of(&state, PlayerId(1));
    for (encoder, name, expected) in [
        (BoardEncoder::Pooled, "turns_left", 0.8),
        (BoardEncoder::Pooled, "own_bank", 0.44794),
        (BoardEncoder::Pooled, "enemy_bank", 1.0),
        (BoardEncoder::Pooled, "opponents", 0.33333),
        (BoardEncoder::Seats, "turns_left", 0.8),
        (BoardEncoder::Seats, "own_bank", 0.44794),
        (BoardEncoder::Seats, "enemy1_bank", 1.0),
    ] {
        let plane = marks(encoder, view, name);
        assert_eq!(plane.len(), state.torus().area());
        assert!(plane.iter().all(|mark| (mark.2 - expected).abs() < 1e-5), "{name}");
    }
    assert_eq!([2, 4].map(|players| BoardEncoder::Seats.planes(players).len()), [12, 22]);
}

#[test]
fn the_derived_planes_agree_with_the_rules() {
    let state = position();
    let torus = state.torus();
    for ship in state.ships() {
        let view = SeatView::of(&state, ship.owner);
        let planes = encoded(BoardEncoder::Pooled, view);
        let at = |plane: usize, cell| planes[plane * torus.area() + view.orientation.index(cell)];
        assert_eq!(at(9, ship.cell), f32::from(ship.inspired));
        for cell in torus.cells() {
            let homes = state.player(ship.owner).structures();
            let distance = homes.map(|home| torus.distance(cell, home)).min().unwrap();
            assert_eq!(at(10, cell), distance as f32 / 32.0);
        }
    }
    assert!(state.ships().any(|ship| ship.inspired) && state.ships().any(|ship| !ship.inspired));
}

#[test]
fn every_seat_sees_the_same_game_while_all_act_alike() {
    for players in [2, 4] {
        let mut state = Setup::standard(32, players, 5).unwrap().into_state();
        let (mut turn, mut rng) = (Turn::new(&state), fastrand::Rng::with_seed(1));
        for _ in 0..40 {
            let actions: Vec<_> = (0..32 * 32).map(|_| Action::ALL[rng.usize(..5)]).collect();
            let mut orders = vec![Vec::new(); players];
            for (id, commands) in state.player_ids().zip(&mut orders) {
                let (view, first) = (SeatView::of(&state, id), SeatView::of(&state, PlayerId(0)));
                for encoder in BoardEncoder::ALL {
                    assert_eq!(encoded(encoder, view), encoded(encoder, first));
                }
                let spawn = state.turn() % 9 == 1;
                view.command(|cell| actions[state.torus().index(cell)], spawn, commands);
            }
            state.step(&orders, &mut turn);
        }
        assert!(state.ships().count() >= players);
    }
}

#[test]
fn an_augmentation_moves_planes_and_actions_together() {
    let state = position();
    let (torus, mut rng) = (state.torus(), fastrand::Rng::with_seed(2));
    for round in 0..40 {
        let mut augmentation = || Augmentation {
            mirror_x: rng.bool(),
            mirror_y: rng.bool(),
            shift_x: rng.u8(..),
            shift_y: rng.u8(..),
        };
        let before = SeatView::of(&state, PlayerId(round % 2)).augmented(augmentation());
        let augmentation = augmentation();
        let after = before.augmented(augmentation);
        let moved = |Cell { x, y }| {
            let x = if augmentation.mirror_x { 7 - x } else { x };
            let y = if augmentation.mirror_y { 11 - y } else { y };
            torus.shift(Cell::new(x, y), augmentation.shift_x.into(), augmentation.shift_y.into())
        };
        let [old, new] = [before, after].map(|view| encoded(BoardEncoder::Pooled, view));
        for (old, new) in old.chunks(torus.area()).zip(new.chunks(torus.area())) {
            assert!(
                torus.cells().all(|cell| old[torus.index(cell)] == new[torus.index(moved(cell))])
            );
        }
        let (start, orientation) = (Cell::new(2, 0), after.orientation);
        for (action, direction) in Action::ALL[1..].iter().zip(Direction::CARDINAL) {
            let seen = Direction::CARDINAL[orientation.action(*action) as usize - 1];
            let end = orientation.cell(torus.step(start, direction));
            assert_eq!(torus.step(orientation.cell(start), seen), end);
        }
    }
}

#[test]
fn illegal_actions_are_masked_and_dropped() {
    let state = position();
    let view = SeatView::of(&state, PlayerId(0));
    let mut mask = vec![true; 6 * 96];
    view.mask(&mut mask);
    let legal = |x: usize, y: usize| {
        Action::ALL.map(|action| u8::from(mask[action as usize * 96 + y * 8 + x]))
    };
    assert_eq!(legal(2, 0), [1, 1, 1, 1, 1, 1]);
    assert_eq!(legal(1, 1), [1, 0, 0, 0, 0, 1], "no fuel");
    assert_eq!(legal(1, 2), [1, 1, 1, 1, 1, 0], "on a dropoff");
    assert_eq!(legal(3, 1), [1, 0, 0, 0, 0, 0], "an enemy");

    let north = |ship| Command::Move(ShipId(ship), Direction::North);
    for (action, expected, illegal) in [
        (Action::North, vec![north(0), north(4), Command::Spawn], 1),
        (Action::Construct, vec![Command::Construct(ShipId(0)), Command::Spawn], 2),
    ] {
        let mut commands = Vec::new();
        assert_eq!(view.command(|_| action, true, &mut commands), illegal);
        assert_eq!(commands, expected);
        assert!(state.violations(PlayerId(0), &commands).is_empty());
    }
}

#[test]
fn version_1_of_the_window() {
    for (width, height) in [(8, 12), (32, 32), (64, 40)] {
        let state = Setup::drawn_on(width, height, 30, POSITION).into_state();
        let ship = state.ship_at(Cell::new(2, 0)).unwrap();
        let [halite, cargo, home] = window::encode(&state, ship);
        assert_eq!((halite[16][16], cargo[16][16], home[16][15]), (0.05, 0.3, 1.0));
        for (x, y) in (0..33).flat_map(|x| (0..33).map(move |y| (x, y))) {
            let cell = state.torus().shift(ship.cell, x as i32 - 16, y as i32 - 16);
            assert_eq!(halite[y][x], in_holds(state.halite()[cell]));
            assert_eq!(cargo[y][x], state.ship_at(cell).map_or(0.0, |ship| in_holds(ship.cargo)));
            assert_eq!(home[y][x], f32::from(state.structure_at(cell) == Some(ship.owner)));
        }
    }
}
