//! The experiments, on bots whose faults are known. `bench/review-trials` runs the ignored measurements.

mod staged;

use saltern_arena::{Format, NamedBot, Program, Threads};
use saltern_bots::{Bot, BuiltIn, Part, Spawning};
use saltern_game::{Cell, Command, PlayerId, ShipId, State};
use saltern_review::{Experiments, Session};
use saltern_stats::{Estimate, Mean};
use staged::Mend;

/// The games for each map with which the experiments stop after their first round.
const FIRST_ROUND: usize = 8;

fn bot(name: &str, settings: &str) -> BuiltIn {
    let mut bot = BuiltIn::named(name).unwrap();
    bot.read_toml(settings).unwrap();
    bot
}

fn named(bot: BuiltIn) -> NamedBot {
    NamedBot::new(bot.name(), Program::BuiltIn(bot))
}

fn session(bot: BuiltIn, size: usize, turns: u32, seed: u32) -> Session<'static> {
    let mut format = Format { sizes: vec![size], ..Format::default() };
    format.rules.constants = format.rules.constants.with_turn_limit(turns);
    Session::new(named(bot), format, seed, Box::new(Threads::default())).unwrap()
}

fn experiments(
    mut session: Session,
    opponent: &str,
    maps: usize,
    games_per_map: usize,
) -> Experiments {
    let folder = tempfile::tempdir().unwrap();
    let climb = session.climb(Some(named(bot(opponent, ""))), maps, folder.path()).unwrap();
    session.experiments(&climb, games_per_map).unwrap()
}

fn gain(results: &Experiments, part: Part) -> i64 {
    results.parts.iter().find(|result| result.part == part).unwrap().gain
}

#[test]
fn handing_a_part_of_the_champion_to_the_champion_changes_nothing() {
    let results = experiments(session(bot("champion", ""), 16, 120, 1), "adept", 2, 16);
    let figures = results
        .parts
        .iter()
        .map(|part| (part.gain, part.low, part.high, part.games, part.habits.len()));
    assert_eq!(figures.collect::<Vec<_>>(), [(0, Some(0), Some(0), 2, 0); 6]);
}

#[test]
fn light_loads_make_hauling_the_best_part_and_show_in_its_habits() {
    let results = experiments(
        session(bot("apprentice", "full_cargo = 200"), 24, 160, 1),
        "idle",
        2,
        FIRST_ROUND,
    );
    let best = &results.parts[0];
    assert!(
        best.part == Part::Hauling && results.parts.is_sorted_by_key(|part| -part.gain),
        "{results:?}"
    );
    let load = best.habits.iter().find(|habit| habit.habit == "load").unwrap();
    assert!(load.bot < 400.0 && load.champion > 2.0 * load.bot, "{load:?}");
    assert!(load.example.as_ref().unwrap().text.contains("turns home with 2"), "{load:?}");
}

#[test]
fn a_bot_that_buys_ships_to_the_end_is_told_to_buy_fewer() {
    let results =
        experiments(session(bot("novice", "spawn_until = 1"), 16, 160, 1), "idle", 2, FIRST_ROUND);
    assert!(
        results.parts[0].part == Part::Spawns && results.parts[0].spawning != Some(Spawning::More),
        "{results:?}"
    );
}

/// `novice`, which panics if a ship is not where it was sent.
#[derive(Clone)]
struct Strict(Box<dyn Bot>, PlayerId, Vec<(ShipId, Cell)>);

impl Bot for Strict {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let player = state.player(self.1);
        for &(id, cell) in &self.2 {
            assert!(player.ship(id).is_none_or(|ship| ship.cell == cell), "a ship is astray");
        }
        let commands = self.0.play(state);
        let moves = commands.iter().filter_map(|command| match *command {
            Command::Move(id, way) => Some((id, state.torus().step(player.ship(id)?.cell, way))),
            _ => None,
        });
        self.2 = moves.collect();
        commands
    }
}

#[test]
fn a_bot_that_fails_on_orders_that_it_did_not_give_gets_a_note() {
    let strict = BuiltIn::in_process(0, |state, me| {
        Box::new(Strict(bot("novice", "").start(state, me), me, Vec::new()))
    });
    let results = experiments(session(strict, 16, 60, 1), "idle", 2, FIRST_ROUND);
    assert!(
        results.parts.iter().all(|result| result.part != Part::Mining)
            && gain(&results, Part::Fights) == 0
    );
    let note = &results.notes[0];
    assert!(
        note.starts_with("mining has no figure") && note.contains("a ship is astray"),
        "{note}"
    );
}

fn seed(default: u32) -> u32 {
    std::env::var("SEED").map_or(default, |seed| seed.parse().unwrap())
}

fn list(results: &Experiments) -> String {
    let parts = results
        .parts
        .iter()
        .map(|part| format!("{} {} ({})", part.part.key(), part.gain, part.games));
    parts.collect::<Vec<_>>().join(", ")
}

/// The lead of `bot` over `adept` on each of 24 maps that the review does not see.
fn leads(bot: BuiltIn) -> Vec<f64> {
    let (folder, adept) = (tempfile::tempdir().unwrap(), named(self::bot("adept", "")));
    let climb = session(bot, 32, 400, seed(970_610) + 1).climb(Some(adept), 24, folder.path());
    climb.unwrap().leads().collect()
}

#[test]
#[ignore = "a measurement"]
fn the_top_part_of_a_staged_bot_holds_its_best_mend() {
    let mut passes = 0;
    for stage in 0..Mend::ALL.len() {
        let (made, left) = Mend::ALL.split_at(stage);
        let before = leads(staged::with(made));
        let measure = |&mend: &Mend| {
            let (after, mut mean) =
                (leads(staged::with(&[made, &[mend]].concat())), Mean::default());
            (1..)
                .zip(after.iter().zip(&before))
                .for_each(|(map, (after, before))| mean.add(map, after - before));
            (mend, mean.estimate())
        };
        let mends: Vec<(Mend, Estimate)> = left.iter().map(measure).collect();
        let results =
            experiments(session(staged::with(made), 32, 400, seed(970_610)), "adept", 5, 10);
        let best =
            mends.iter().map(|mend| mend.1).max_by(|a, b| a.mean.total_cmp(&b.mean)).unwrap();
        let holds = mends.iter().any(|(mend, gain)| {
            mend.part() == results.parts[0].part && Some(gain.mean) >= best.low
        });
        let mends: Vec<_> =
            mends.iter().map(|(mend, gain)| format!("{mend:?} {}", gain.signed(0))).collect();
        println!(
            "stage {stage}: {holds}\n  mends: {}\n  parts: {}",
            mends.join(", "),
            list(&results)
        );
        passes += u32::from(holds);
    }
    assert!(passes >= 4, "{passes} stages of 5");
}

#[test]
#[ignore = "a measurement"]
fn the_gain_of_a_spoiled_part_rises_most() {
    let cases: [(_, _, &[_]); 3] = [
        (
            "adept",
            "adept",
            &[
                (Part::Mining, "patience = 20\nsight = 3"),
                (Part::Hauling, "full_cargo = 300"),
                (Part::Spawns, "spawn_until = 0.1"),
            ],
        ),
        (
            "hpt",
            "priority",
            &[
                (Part::Fights, "wary_margin = 1000\nflight_margin = 1000\nattack_below = 0"),
                (
                    Part::Dropoffs,
                    "dropoffs_if_poor = 8\ndropoffs_if_rich = 8\nzone_halite = 0\nfirst_spacing = 2\nlater_spacing = 2\nlater_dropoff_ships = 12",
                ),
                (Part::Hauling, "full_cargo = 300\ndoorstep_cargo = 300"),
            ],
        ),
        (
            "hungarian",
            "priority",
            &[
                (Part::Mining, "departure_cost = 10\ninspiration = 1"),
                (Part::Spawns, "spawn_until = 0.1\nmatch_median_until = 0"),
            ],
        ),
    ];
    let mut passes = 0;
    for (name, opponent, spoils) in cases {
        let review = |settings| {
            experiments(
                session(bot(name, settings), 32, 400, seed(970_700)),
                opponent,
                4,
                FIRST_ROUND,
            )
        };
        let sound = review("");
        println!("{name}: {}", list(&sound));
        for &(part, settings) in spoils {
            let spoiled = review(settings);
            let risen =
                Part::ALL.into_iter().max_by_key(|&part| gain(&spoiled, part) - gain(&sound, part));
            println!(
                "  {} spoiled, {} rose most: {}",
                part.key(),
                risen.unwrap().key(),
                list(&spoiled)
            );
            passes += u32::from(risen == Some(part));
        }
    }
    assert!(passes >= 7, "{passes} cases of 8");
}
