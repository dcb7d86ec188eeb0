//! The review of faults that were planted in sound bots, and the fit of the costs' weights.

use std::collections::BTreeMap;

use saltern_bots::{Part, Spawning, Takeover};

use super::{faults::FAULTS, *};

/// `sound` with `fault`.
fn planted(sound: &BuiltIn, fault: &'static str) -> BuiltIn {
    let sound = match fault {
        "missing_dropoff" => sound.without_dropoffs().unwrap_or(sound.clone()),
        _ => sound.clone(),
    };
    BuiltIn::in_process(0, move |state, me| {
        Box::new(faults::Planted::new(sound.start(state, me), fault, me))
    })
}

#[test]
fn a_planted_fault_is_the_first_finding() {
    let needs_opponents = ["lost_trade", "missing_dropoff", "missed_inspiration"];
    let first = |fault| {
        let review = review(&play(
            Match { seed: 5, ..Match::default() },
            &[planted(&bot("priority"), fault)],
        ));
        let found: Vec<_> =
            review.findings.iter().map(|found| (found.kind.key(), found.cost)).collect();
        (!found.first().is_some_and(|first| fault.starts_with(first.0))).then_some((fault, found))
    };
    let faults = FAULTS.into_iter().filter(|fault| !needs_opponents.contains(fault));
    assert_eq!(faults.filter_map(first).collect::<Vec<_>>(), []);
}

#[test]
fn the_cost_of_never_getting_home_counts_the_ships_that_the_cargo_would_buy() {
    let [sound, faulty] = ["none", "never gets home"].map(|fault| {
        review(&play(Match::default(), &[planted(&bot("novice"), fault), bot("novice")]))
    });
    let gain = sound.scores[0] - faulty.scores[0];
    assert!(3 * faulty.findings[0].cost >= gain, "{gain}: {:?}", faulty.findings[0]);
}

/// The means of some duels: the lead of seat 0, and the cost of each kind of fault.
#[derive(Default)]
struct Means {
    lead: f32,
    costs: BTreeMap<FindingKind, f32>,
    own_games: Vec<saltern_bots::OwnGame>,
}

fn maps(first_seed: u32) -> impl Iterator<Item = Match> + Clone {
    (0..6).map(move |index| Match {
        seed: first_seed + index,
        size: [32, 40][index as usize % 2],
        ..Match::default()
    })
}

fn means(bots: &[BuiltIn], maps: impl Iterator<Item = Match> + Clone) -> Means {
    let (mut means, count) = (Means::default(), maps.clone().count() as f32);
    for map in maps {
        let replay = play(map, bots);
        let conduct = Conduct::new(&replay, PlayerId(0), &GameSource::default()).unwrap();
        means.lead += conduct.lead as f32 / count;
        means.own_games.push(conduct.own_game);
        for measured in review(&replay).measurements {
            *means.costs.entry(measured.cause.kind()).or_default() += measured.cost / count;
        }
    }
    means
}

impl Means {
    fn cost(&self, key: &str) -> f32 {
        self.costs.iter().filter(|(kind, _)| kind.key() == key).map(|(_, cost)| cost).sum()
    }
}

fn first_seed() -> u32 {
    std::env::var("SEED").map_or(970_500, |seed| seed.parse().unwrap())
}

/// Plants each fault in several bots, and sets the rise in its estimated cost beside the fall in lead.
#[test]
#[ignore = "a measurement, which bench/review-trials runs"]
fn fit_the_costs_of_planted_faults() {
    let (mut sums, mut counts) = (BTreeMap::<_, [f32; 2]>::new(), [0; 3]);
    for (index, name) in (0..).zip(["apprentice", "adept", "priority"]) {
        let (sound, maps) = (bot(name), maps(first_seed() + 10 * index));
        let before = means(&[planted(&sound, "none"), sound.clone()], maps.clone());
        println!("{name}: {:.0?}", before.costs);
        for fault in FAULTS.into_iter().filter(|&fault| fault != "terminated") {
            let after = means(&[planted(&sound, fault), sound.clone()], maps.clone());
            let key = fault.split(':').next().unwrap();
            let (gain, cost) = (before.lead - after.lead, after.cost(key) - before.cost(key));
            let (top, most) = after.costs.iter().max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
            println!(
                "  {fault:30} gain {gain:6.0} cost {cost:6.0}  first: {} {most:.0}",
                top.key()
            );
            let sum = sums.entry(key).or_default();
            *sum = [sum[0] + gain, sum[1] + cost];
            let passes = [true, top.key() == key, (0.5..=2.0).contains(&(cost / gain))];
            counts
                .iter_mut()
                .zip(passes)
                .for_each(|(count, passes)| *count += u32::from(passes && gain != 0.0));
        }
    }
    sums.iter().for_each(|(key, [gain, cost])| {
        println!("{key:20} multiply its weight by {:.2}", gain / cost)
    });
    let [cases, first, within] = counts;
    println!(
        "Of {cases} faults, {first} came first, and {within} cost within a factor of two of the gain."
    );
    assert!(2 * first > cases && 2 * within > cases);
}

/// Sets the costs of the three findings about fights beside what the champion gains by taking those over.
#[test]
#[ignore = "a measurement, which bench/review-trials runs"]
fn fit_the_costs_of_fights() {
    let pairs = [
        ["novice", "novice"],
        ["novice", "priority"],
        ["apprentice", "adept"],
        ["adept", "apprentice"],
        ["adept", "priority"],
        ["priority", "priority"],
        ["priority", "hpt"],
        ["hpt", "hpt"],
        ["hpt", "champion"],
    ];
    let (mut gains, mut costs, mut products, mut squares) = (0.0, 0.0, 0.0, 0.0);
    for (index, names) in (0..).zip(pairs) {
        let (bots, maps) =
            (names.map(bot), maps(first_seed() + 10 * index).map(|map| Match { size: 32, ..map }));
        let own = means(&bots, maps.clone());
        let takeover =
            |own| Some(Takeover { seat: 0, part: Part::Fights, spawning: Spawning::Champion, own });
        let taken = maps
            .zip(own.own_games.clone())
            .map(|(map, own)| Match { takeover: takeover(own), ..map });
        let gain = means(&bots, taken).lead - own.lead;
        let each = ["lost_trade", "attrition", "missed_attack"].map(|key| own.cost(key).max(0.0));
        println!(
            "{names:?}: gain {gain:.0}; lost_trade, attrition, missed_attack {each:.0?}; missed_inspiration {:.0}",
            own.cost("missed_inspiration")
        );
        (gains, costs) = (gains + gain, costs + each.iter().sum::<f32>());
        // Least squares for the weight of missed attacks, on the gain that the other two leave.
        products += (gain - each[0] - each[1]) * each[2];
        squares += each[2] * each[2];
    }
    println!("Multiply their weights by {:.2}", gains / costs);
    println!("or that of missed_attack alone by {:.2}", products / squares);
    assert!((0.5..2.0).contains(&(gains / costs)));
}
