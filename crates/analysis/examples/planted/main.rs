//! Tests the review on faults whose cost is known.
//!
//! Each fault is planted in a sound bot, which then plays the sound one. The review must put that
//! fault first, at a cost within a factor of two of what the bot lost against its own sound score
//! on the same maps.
//!
//!     cargo run --release -p saltern-analysis --example planted -- FIRST_SEED GAMES SIZE PLAYERS BOT...

mod faults;

use std::{error::Error, time::Duration};

use faults::{FAULTS, Planted};
use saltern_analysis::review::{GameReview, GameSource, Review, ReviewTotals};
use saltern_bots::BuiltIn;
use saltern_formats::{Opening, Recording};
use saltern_game::PlayerId;
use saltern_kit::Bot;

/// The parameter that keeps each design from building dropoffs.
const NO_DROPOFFS: [(&str, &str, f64); 4] = [
    ("adept", "ships_per_structure", 200.0),
    ("priority", "most_structures", 1.0),
    ("hpt", "first_dropoff_ships", 200.0),
    ("champion", "site_worth", 0.0),
];

struct Games {
    seeds: std::ops::Range<u32>,
    size: usize,
    players: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [first, count, size, players, bots @ ..] = &arguments[..] else {
        return Err("usage: planted FIRST_SEED GAMES SIZE PLAYERS BOT...".into());
    };
    let (first, count): (u32, u32) = (first.parse()?, count.parse()?);
    let games =
        Games { seeds: first..first + count, size: size.parse()?, players: players.parse()? };
    let (mut cases, mut tops, mut within, mut both) = (0, 0, 0, 0);
    for name in bots {
        let bot = BuiltIn::named(name).ok_or("no such bot")?;
        let sound = games.review(&bot, "none")?;
        println!("{name} scores {}, with: {}", sound.mean_score, list(&sound));
        for fault in FAULTS {
            let review = games.review(&bot, fault)?;
            let is_planted = |key: &str| fault.split(':').next() == Some(key);
            let place = review.findings.iter().position(|it| is_planted(it.kind.key()));
            let cost = place.map_or(0, |place| review.findings[place].cost);
            let loss = sound.mean_score - review.mean_score;
            let ratio = cost as f64 / loss as f64;
            cases += 1;
            tops += u32::from(place == Some(0));
            within += u32::from((0.5..=2.0).contains(&ratio));
            both += u32::from(place == Some(0) && (0.5..=2.0).contains(&ratio));
            let top = if place == Some(0) { "first" } else { "NOT FIRST" };
            println!(
                "  {fault:30} loss {loss:6} cost {cost:6} ratio {ratio:5.2} {top:9} {}",
                list(&review)
            );
        }
    }
    println!(
        "Of {cases} faults, {tops} came first, {within} cost within a factor of two, {both} did both."
    );
    Ok(())
}

fn list(review: &Review) -> String {
    let findings = review.findings.iter().take(4);
    findings.map(|it| format!("{} {}", it.kind.key(), it.cost)).collect::<Vec<_>>().join(", ")
}

impl Games {
    fn review(&self, sound: &BuiltIn, fault: &'static str) -> Result<Review, Box<dyn Error>> {
        let (mut totals, mut faulty) = (ReviewTotals::default(), sound.clone());
        if fault == "missing_dropoff" {
            let setting = NO_DROPOFFS.iter().find(|it| it.0 == sound.name());
            let &(_, parameter, value) =
                setting.ok_or("this bot's dropoffs cannot be turned off")?;
            faulty.set(parameter, value)?;
        }
        for seed in self.seeds.clone() {
            let mut game = Recording::new(Opening::standard(self.size, self.players, seed)?);
            let me = PlayerId((seed as usize % self.players) as u8);
            let start = |id| -> Box<dyn Bot> {
                if id == me {
                    Box::new(Planted::new(faulty.start(game.state(), id), fault, id))
                } else {
                    sound.start(game.state(), id)
                }
            };
            let mut bots: Vec<_> = game.state().player_ids().map(start).collect();
            while !game.game().is_over() {
                let orders: Vec<_> = bots.iter_mut().map(|bot| bot.play(game.state())).collect();
                game.step(&orders);
            }
            let replay = game.to_replay(Duration::ZERO);
            totals.add(&GameReview::new(&replay, me, &GameSource::default())?);
        }
        Ok(totals.review())
    }
}
