use std::{path::Path, time::Duration};

use saltern_game::Direction;

use super::*;
use crate::replay::Replay;

/// They have wrecks, dropoffs, captures, snapshots and terminations.
fn official_games() -> impl Iterator<Item = (String, Replay, Recording)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../testdata/conformance");
    let folders = ["games", "errors", "cli"].map(|folder| root.join(folder).read_dir().unwrap());
    folders.into_iter().flatten().filter_map(|entry| {
        let path = entry.unwrap().path();
        let replay = Replay::read(&path).ok()?;
        let recording = Recording::from_replay(&replay).ok()?;
        Some((path.display().to_string(), replay, recording))
    })
}

#[test]
fn random_access_gives_the_positions_of_playing_through() {
    let (mut turns, mut terminations) = (0, 0);
    for (name, _, recording) in official_games() {
        let mut cursor = recording.seek(1);
        for turn in 1..=recording.turns() {
            assert_eq!(recording.state_before(turn).as_ref(), Some(cursor.state()), "{name}");
            assert!(cursor.advance());
        }
        assert!(cursor.game().is_over() && !cursor.advance(), "{name}");
        assert_eq!(recording.state_before(0), None);
        assert_eq!(recording.state_before(recording.turns() + 1), None);
        turns += recording.turns();
        terminations += recording.terminations.iter().flatten().count();
    }
    assert!(turns > 1000 && terminations > 10, "{turns} turns, {terminations} terminations");
}

#[test]
fn a_fork_that_gets_the_same_commands_ends_as_the_replay_does() {
    for (name, replay, recording) in official_games() {
        let middle = recording.turns() / 2 + 1;
        let (mut fork, mut cursor) = (recording.fork(middle), recording.seek(middle));
        while cursor.advance() {
            for seat in fork.state().player_ids() {
                if recording.is_terminated_by(seat, fork.turns() + 1) {
                    fork.terminate(seat);
                }
            }
            fork.step(cursor.orders());
        }
        let again = fork.to_replay(Duration::ZERO);
        assert_eq!(again.verify(), Ok(()), "{name}");
        let statistics = |replay: Replay| {
            let players = replay.game_statistics.player_statistics.into_iter();
            Vec::from_iter(
                players.map(|player| (player.rank, player.final_production, player.total_mined)),
            )
        };
        assert_eq!(statistics(again), statistics(replay), "{name}");
    }
}

#[test]
fn any_command_is_kept_as_given_and_an_illegal_one_terminates() {
    let ids = [0, 31, 32, 4095, 4096, -1, i64::MAX, i64::MIN].map(ShipId);
    let moves = ids.into_iter().flat_map(|id| Direction::ALL.map(|way| Command::Move(id, way)));
    let given: Vec<_> = moves.chain(ids.map(Command::Construct)).chain([Command::Spawn]).collect();
    let mut recording = Recording::new(Opening::standard(8, 2, 1).unwrap());
    recording.step(&[&[], &given[..]]);
    assert_eq!(Vec::from_iter(recording.commands(1, PlayerId(1))), given);
    assert_eq!([0, 1].map(|seat| recording.termination(PlayerId(seat))), [None, Some(1)]);
    assert_eq!(recording.seek(2).state(), recording.state());
}

#[test]
fn an_unfinished_game_can_be_ended_or_stored_to_go_on() {
    let mut recording = Recording::new(Opening::standard(8, 1, 1).unwrap());
    recording.step(&[[Command::Spawn]]);
    assert_eq!(recording.ended_here().to_replay(Duration::ZERO).verify(), Ok(()));
    let stored = recording.to_replay(Duration::ZERO);
    assert_eq!(Recording::from_first_turns(&stored, 1).unwrap().state(), recording.state());
}
