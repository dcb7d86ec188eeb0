//! What other programs and later releases rely on.

use saltern_arena::{
    Arena, ArenaEvent, Error, Executor, GameResult, Job, NamedBot, Pairing, Plan, Storage, Threads,
    Work,
};
use serde::{Serialize, de::DeserializeOwned};

/// The worst cluster: it takes all it can, sends everything as text, and answers in any order, twice.
struct Cluster(fastrand::Rng);

fn sent<T: Serialize + DeserializeOwned>(message: &T) -> T {
    serde_json::from_str(&serde_json::to_string(message).unwrap()).unwrap()
}

impl Executor for Cluster {
    fn execute(&mut self, work: &mut dyn Work) -> Result<(), Error> {
        let mut out: Vec<(u64, Job)> = Vec::new();
        loop {
            while let Some((ticket, job)) = work.take()? {
                out.push((ticket, sent(&job)));
            }
            if out.is_empty() {
                return Ok(());
            }
            let (ticket, job) = out.swap_remove(self.0.usize(..out.len()));
            let played: GameResult = job.play()?;
            let _ = work.finish(ticket, sent(&played))?;
            if work.finish(ticket, played)?.is_break() {
                return Ok(());
            }
        }
    }
}

#[test]
fn a_cluster_gets_the_results_of_one_thread() {
    let results = |executor: &mut dyn Executor| {
        let bots = ["random", "idle", "random"].map(|name| NamedBot::parse(name).unwrap());
        let mut plan = Plan::new(bots.into());
        (plan.pairing, plan.seed, plan.games) = (Pairing::Ladder, Some(3), Some(140));
        (plan.format.players, plan.format.sizes) = (vec![1, 2, 4], vec![8]);
        plan.format.rules.constants = plan.format.rules.constants.with_turn_limit(40);
        let mut arena = Arena::open(plan, Storage::default()).unwrap();
        let mut summary = serde_json::to_value(arena.play(executor, &mut |_| {}).unwrap()).unwrap();
        for bot in summary["bots"].as_array_mut().unwrap() {
            bot.as_object_mut().unwrap().retain(|key, _| !key.ends_with("_ms"));
        }
        summary
    };
    let expected = results(&mut Threads::new(1));
    assert_eq!(expected["games"], 140);
    assert_eq!(results(&mut Cluster(fastrand::Rng::with_seed(1))), expected);
}

#[test]
fn the_running_score_includes_the_game_that_has_just_ended() {
    let mut plan = Plan::new(["idle", "random"].map(|name| NamedBot::parse(name).unwrap()).into());
    (plan.one_game_per_seed, plan.seed, plan.games) = (true, Some(1), Some(2));
    let mut lines = Vec::new();
    let mut watch = |event: ArenaEvent<'_>| {
        if let ArenaEvent::Progress { ended, tally } = event {
            lines.push((ended, tally.headline().split(',').next().unwrap().to_owned()));
        }
    };
    Arena::open(plan, Storage::default()).unwrap().play(&mut Threads::new(1), &mut watch).unwrap();
    assert_eq!(lines, [(1, "idle: won 1 of 1".into()), (2, "idle: won 2 of 2".into())]);
}
