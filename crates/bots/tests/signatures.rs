//! Pins the play of every built-in bot, as Stockfish's `bench` number does.
//!
//! A signature is a hash of all the commands in a few games between copies of a bot.
//! `signatures.txt` has one for each revision, so a bot cannot play otherwise under the same one.

use saltern_bots::BuiltIn;

#[test]
fn every_bot_plays_as_its_revision_did() {
    let pinned: Vec<&str> = include_str!("signatures.txt").lines().collect();
    let mut complaints = Vec::new();
    for bot in BuiltIn::all() {
        let (name, revision, signature) = (bot.name(), bot.revision(), bot.signature());
        let lines = pinned.iter().filter_map(|line| line.strip_prefix(&format!("{name} ")));
        let lines: Vec<&str> = lines.collect();
        let revisions =
            lines.iter().map(|line| line.split(' ').next().unwrap().parse::<usize>().unwrap());
        assert!(revisions.eq(1..=lines.len()), "{name} needs one line for each revision, in order");
        if lines.last() != Some(&&*format!("{revision} {signature}")) {
            let next = lines.len() + 1;
            complaints
                .push(format!("set its REVISION to {next} and add: {name} {next} {signature}"));
        }
    }
    assert!(
        complaints.is_empty(),
        "A bot does not play as signatures.txt says. If that is meant, say why in the commit, and\n{}",
        complaints.join("\n")
    );
}
