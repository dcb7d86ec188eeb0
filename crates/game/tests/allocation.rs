//! A turn does not allocate.

use saltern_game::{Command, Direction, Setup, State, Turn};

#[test]
fn a_fresh_clone_plays_a_whole_game_without_allocating() {
    let mut setup = Setup::standard(32, 4, 5).unwrap();
    setup.players.iter_mut().for_each(|player| player.bank = 1_000_000);
    let original = State::new(setup).unwrap();
    let (mut state, mut turn, mut rng) =
        (original.clone(), Turn::new(&original), fastrand::Rng::with_seed(1));
    let mut events = 0;
    while state.turns_left() > 0 {
        let mut command = |ship: &saltern_game::Ship| match rng.u16(..500) {
            0 if state.structure_at(ship.cell).is_none() => Command::Construct(ship.id),
            _ => Command::Move(ship.id, rng.choice(Direction::ALL).unwrap()),
        };
        let orders = state
            .players()
            .iter()
            .map(|player| player.ships.iter().map(&mut command).chain([Command::Spawn]).collect());
        let orders: Vec<Vec<Command>> = orders.collect();
        assert_eq!(allocation_counter::measure(|| state.step(&orders, &mut turn)).count_total, 0);
        events += turn.events.len();
    }
    assert!(events > 2000, "the game had only {events} events");
    assert_eq!(allocation_counter::measure(|| state.clone_from(&original)).count_total, 0);
    assert_eq!(state, original);
}
