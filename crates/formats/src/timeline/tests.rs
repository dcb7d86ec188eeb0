use std::{path::Path, time::Duration};

use saltern_game::{
    Command::{self, Move, Spawn},
    Direction::{East, West},
    Setup,
};

use super::{EventKind::*, *};
use crate::{Opening, Recording, replay::EventRecord};

/// A game of 400 turns from `drawing`, in which the players give `orders` on `turn` alone.
fn replay(drawing: &str, turn: u32, orders: [&[Command]; 2]) -> Replay {
    let mut setup = Setup::drawn_on(16, 16, 0, drawing);
    setup.halite.values_mut()[200] = 1;
    let mut game = Recording::new(Opening::from_position(setup, 1).unwrap());
    while !game.game().is_over() {
        game.step(&if game.state().turn() == turn { orders } else { [&[][..]; 2] });
    }
    game.to_replay(Duration::ZERO)
}

fn last_event(replay: &Replay) -> GameEvent {
    Timeline::new(replay).unwrap().events.pop().unwrap()
}

const MEET: [Command; 2] = [Move(ShipId(0), East), Move(ShipId(1), West)];

#[test]
fn a_pile_up_is_own_ships_moving_onto_their_structure_in_the_last_sixth() {
    let kind = |drawing, turn| last_event(&replay(drawing, turn, [&MEET, &[]])).kind;
    assert_eq!([334, 335].map(|turn| kind("a A a B", turn)), [SelfCollision, PileUp]);
    assert_eq!([kind("a . a A B", 400), kind("a B a A", 400)], [SelfCollision; 2]);
    assert_eq!(last_event(&replay("a A b B", 400, [&MEET[..1], &MEET[1..]])).kind, Collision);
}

#[test]
fn a_late_spawn_onto_an_own_ship_is_a_self_collision_with_any_engine() {
    let mut replay = replay("A/a B", 346, [&[Spawn], &[]]);
    let summary = |replay: &Replay| {
        let GameEvent { turn, kind, cell, ships, .. } = last_event(replay);
        (turn, kind, cell, Vec::from_iter(ships.iter().map(|ship| ship.is_numbered)))
    };
    assert_eq!(summary(&replay), (346, SelfCollision, Cell::new(0, 0), vec![true, true]));
    let as_in_release_1_0 =
        EventRecord::Shipwreck { cell: Cell::new(5, 5), ships: vec![ShipId(0)] };
    replay.full_frames[346].events = vec![as_in_release_1_0];
    assert_eq!(summary(&replay), (346, SelfCollision, Cell::new(0, 0), vec![true, false]));
}

#[test]
fn a_position_that_the_rules_do_not_give_is_followed_and_an_impossible_one_ends_it() {
    let mut replay = replay("A a/100 B", 0, [&[]; 2]);
    replay.full_frames[1].cells[0].production = 400;
    replay.full_frames[4].cells[0].production = -1;
    let timeline = Timeline::new(&replay).unwrap();
    let mined = timeline.ships[0].steps.iter().map(|step| step.mined);
    assert_eq!(Vec::from_iter(mined), [25, 100, 14, 0]);
    assert_eq!(timeline.changes[0], [(Cell::new(1, 0), 300)]);
    assert!(
        timeline.error.unwrap().to_string().starts_with("the position on turn 5 is impossible")
    );
}

#[test]
fn the_official_games_have_the_positions_and_the_totals_that_the_rules_give() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/conformance");
    let mut checked = 0;
    for entry in ["games", "errors"].iter().flat_map(|folder| root.join(folder).read_dir().unwrap())
    {
        let path = entry.unwrap().path();
        let Ok(replay) = Replay::read(&path) else { continue };
        let Ok(recording) = Recording::from_replay(&replay) else { continue };
        let ships = |state: &State| {
            Vec::from_iter(
                state
                    .torus()
                    .cells()
                    .filter_map(|cell| state.ship_at(cell))
                    .map(|ship| (ship.cell, ship.cargo)),
            )
        };
        let mut cursor = recording.seek(1);
        for state in positions(&replay).map(Result::unwrap) {
            assert_eq!(
                (state.halite(), ships(&state)),
                (cursor.state().halite(), ships(cursor.state())),
                "{path:?}"
            );
            cursor.advance();
        }
        let end = Playback::before(&replay, u32::MAX).unwrap();
        assert_eq!(end.state().halite(), recording.state().halite(), "{path:?}");
        let timeline = Timeline::new(&replay).unwrap();
        for (seat, official) in
            recording.state().player_ids().zip(recording.game().outcome().players)
        {
            let steps = timeline
                .ships
                .iter()
                .flat_map(|ship| &ship.steps)
                .filter(|step| step.ship.owner == seat);
            let totals =
                steps.fold((0, 0), |sums, step| (sums.0 + step.mined, sums.1 + step.bonus));
            assert_eq!(totals, (official.total_mined, official.total_bonus), "{path:?}");
            let termination = recording.termination(seat).map(|turn| turn.max(1));
            assert_eq!(replay.termination(seat), termination, "{path:?}");
        }
        checked += 1;
    }
    assert!(checked > 40, "only {checked}");
}
