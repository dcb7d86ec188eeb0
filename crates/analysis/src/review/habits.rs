//! How a player behaves, in figures that can be set beside those of a better player.

use saltern_bots::{OwnGame, Part};
use saltern_formats::replay::Replay;
use saltern_game::{Cell, Halite, PlayerId, ShipId};
use serde::Serialize;

use super::{Example, GameSource, text::number};
use crate::{
    PositionError,
    evaluation::TurnEvaluation,
    log::{GameLog, ShipTurn},
};

const MOST_DIFFERENCES: usize = 3;
/// Two figures differ if the gap is this share of the larger.
const LEAST_DIFFERENCE: f32 = 0.12;
/// A ship is taken to turn home from this share of the median load.
const TURNING_LOAD: f32 = 0.95;

/// Declares each habit with its part, its key, the gap below which two figures count as equal, the
/// words for a figure, and those for one case.
macro_rules! habits {
    ($($variant:ident $part:ident $key:literal $least:literal $figure:literal $case:literal,)*) => {
        #[derive(Clone, Copy)]
        enum Habit { $($variant,)* }

        const HABITS: &[Description] = &[$(
            Description { part: Part::$part, key: $key, least: $least, figure: $figure, case: $case },
        )*];
    };
}

struct Description {
    part: Part,
    key: &'static str,
    least: f32,
    figure: &'static str,
    case: &'static str,
}

habits! {
    LeavesAt Mining "leaves_at" 5.0 "The halite left in a cell when a ship moves on"
        "leaves a cell that it has mined to {}",
    MiningGain Mining "mining_gain" 3.0 "The gain in a turn of mining" "stays to gain {}",
    Inspired Mining "inspired_percent" 5.0 "The percentage of mining turns that are inspired" "",
    Search Mining "moves_between_cells" 0.3 "The moves from one mined cell to the next"
        "begins to mine after {} moves",
    Load Hauling "load" 20.0 "The cargo with which a ship turns home" "turns home with {}",
    Burned Hauling "burned_on_the_way_home" 10.0 "The halite burned on the way home"
        "turns home, and will burn {} on the way",
    Delay Hauling "turns_lost_on_the_way_home" 0.5 "The turns by which the way home exceeds the distance"
        "turns home, and will take {} turns more than the distance",
    Collisions Fights "collisions" 1.0 "The collisions with enemies in a game" "",
    OwnCargo Fights "cargo_in_collisions" 30.0 "The cargo with which a ship collides"
        "collides, carrying {}",
    EnemyCargo Fights "enemy_cargo_in_collisions" 30.0 "The enemy's cargo in a collision"
        "collides with an enemy that carries {}",
    Recovered Fights "recovered_after_collisions" 30.0 "The halite picked up from a wreck"
        "collides, and its side picks up {}",
    Ships Spawns "ships_bought" 1.0 "The ships bought in a game" "",
    LastShip Spawns "last_purchase" 5.0 "The turn of the last purchase" "it buys its last ship",
    Dropoffs Dropoffs "dropoffs_built" 0.3 "The dropoffs built in a game" "",
    FirstDropoff Dropoffs "first_dropoff" 5.0 "The turn of the first dropoff" "becomes the first dropoff",
    Distance Dropoffs "distance_from_home" 0.5 "The distance from home at which a ship turns back"
        "turns home from a distance of {}",
    Afloat Ending "cargo_afloat" 100.0 "The cargo at sea after the last turn" "",
    LastGain Ending "gained_in_the_ending" 100.0 "The halite mined in the last turns" "",
    Finish Ending "turns_left_unused" 1.0 "The turns left when a ship sinks at home"
        "sinks at home with {} turns left",
}

/// What an experiment needs to know of one player's game.
pub struct Conduct {
    /// Its score less the mean of its opponents'. In a game that ended early, those who were left
    /// count with the score that the evaluation expected of them.
    pub lead: f64,
    /// Its loads and purchases.
    pub own_game: OwnGame,
    /// Its habits.
    pub habits: Habits,
}

/// A player's habits over any number of games. They can be collected from those of each game.
#[derive(Clone, Debug)]
pub struct Habits(Vec<Tally>);

#[derive(Clone, Debug, Default)]
struct Tally {
    sum: f64,
    count: usize,
    /// From the first game with any cases, one at the first and one at the third quartile.
    examples: Option<[Example; 2]>,
}

/// A habit that changed when the champion took over.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct HabitDifference {
    /// Its name in JSON.
    pub habit: &'static str,
    /// The bot's mean.
    pub bot: f32,
    /// The mean in the games in which its part was taken over.
    pub champion: f32,
    /// Both figures in a sentence.
    pub text: String,
    /// A typical case from the bot's own games, on the side on which it differs.
    pub example: Option<Example>,
}

/// One case of a habit, with where it can be seen.
type Sample = (f32, u32, Cell, Option<ShipId>);

impl Conduct {
    /// That of the player in `seat`.
    pub fn new(
        replay: &Replay,
        seat: PlayerId,
        source: &GameSource,
    ) -> Result<Self, PositionError> {
        let (last_turn, mut expected) = (replay.full_frames.len().saturating_sub(2) as u32, None);
        let log = GameLog::new(replay, |state| {
            if state.turn() == last_turn && state.turns_left() > 1 {
                expected = Some(TurnEvaluation::of(state).score);
            }
        })?;
        let results = replay.game_statistics.player_statistics.iter().enumerate();
        let scores = results.map(|(index, result)| match &expected {
            Some(expected) if log.players[index].exit.is_none() => expected[index] as f64,
            _ => result.final_production as f64,
        });
        let scores: Vec<_> = scores.collect();
        let (own, rivals) = (scores[seat.index()], (scores.len() - 1).max(1) as f64);

        let (mut samples, player) = (samples(&log, seat), &log.players[seat.index()]);
        samples.iter_mut().for_each(|samples| samples.sort_by(|a, b| a.0.total_cmp(&b.0)));
        let loads = &samples[Habit::Load as usize];
        let usual = loads.get(loads.len() / 2).map(|load| (TURNING_LOAD * load.0) as Halite);
        let tally = |(habit, samples): (_, &Vec<_>)| Tally::new(habit, samples, source);
        Ok(Self {
            lead: own - (scores.iter().sum::<f64>() - own) / rivals,
            own_game: OwnGame {
                load: usual.unwrap_or(log.start.constants().max_energy),
                spawns: player.spawns.iter().map(|&(turn, _)| turn).collect(),
                dropoffs: player
                    .dropoffs
                    .iter()
                    .map(|built| (built.turn, built.cell.x, built.cell.y))
                    .collect(),
            },
            habits: Habits(HABITS.iter().zip(&samples).map(tally).collect()),
        })
    }
}

/// By habit, its cases in one game.
fn samples(log: &GameLog, me: PlayerId) -> Vec<Vec<Sample>> {
    let (player, mut all) = (&log.players[me.index()], vec![Vec::new(); HABITS.len()]);
    let (limit, shipyard) = (log.start.constants().max_turns, log.start.player(me).shipyard);
    let ending = limit - Part::ending_turns(&log.start);
    for ship in &player.ships {
        let mut add = |habit: Habit, value: Halite, at: &ShipTurn| {
            all[habit as usize].push((value as f32, at.turn, at.cell, Some(ship.id)));
        };
        let turns = &ship.turns[..ship.turns.partition_point(|turn| turn.turn <= ending)];
        for trip in turns.split_inclusive(|turn| turn.delivered > 0) {
            let peak = trip.iter().enumerate().max_by_key(|(_, turn)| turn.cargo);
            let turning = peak.filter(|_| trip.last().is_some_and(|turn| turn.delivered > 0));
            let (outward, homeward) = trip.split_at(turning.map_or(trip.len(), |peak| peak.0));
            let mut last_mined = None;
            for (index, turn) in outward.iter().enumerate() {
                let since = last_mined.map(|last: usize| index - last - 1);
                if turn.gain > 0 {
                    add(Habit::MiningGain, turn.gain, turn);
                    add(Habit::Inspired, 100 * Halite::from(turn.inspired), turn);
                    since
                        .filter(|&moves| moves > 0)
                        .inspect(|&moves| add(Habit::Search, moves as Halite, turn));
                    last_mined = Some(index);
                } else if turn.moved() && since == Some(0) {
                    add(Habit::LeavesAt, turn.halite, turn);
                }
            }
            if let Some(first) = homeward.first() {
                add(Habit::Load, first.cargo, first);
                add(Habit::Distance, first.home_distance.into(), first);
                add(Habit::Burned, homeward.iter().map(|turn| turn.fuel).sum(), first);
                add(
                    Habit::Delay,
                    (homeward.len() as Halite - Halite::from(first.home_distance)).max(0),
                    first,
                );
            }
        }
    }

    let mut add = |habit: Habit, value: Halite, turn, cell, ship| {
        all[habit as usize].push((value as f32, turn, cell, ship));
    };
    let mut fights = 0;
    for collision in &log.collisions {
        let (turn, cell, cargo) = (collision.turn, collision.cell, collision.cargo_of(me));
        let Some(ship) = collision.ships_of(me).next().map(|ship| ship.id) else { continue };
        if log.is_pile_up(collision, me) {
            add(Habit::Finish, (limit - turn).into(), turn, cell, Some(ship));
        } else if collision.ships.iter().any(|ship| ship.owner != me) {
            fights += 1;
            add(Habit::OwnCargo, cargo, turn, cell, Some(ship));
            add(Habit::EnemyCargo, collision.cargo() - cargo, turn, cell, Some(ship));
            add(Habit::Recovered, collision.recovered[me.index()], turn, cell, Some(ship));
        }
    }
    if let Some(&(turn, _)) = player.spawns.last() {
        add(Habit::LastShip, turn.into(), turn, shipyard, None);
    }
    if let Some(first) = player.dropoffs.first() {
        add(Habit::FirstDropoff, first.turn.into(), first.turn, first.cell, Some(first.ship));
    }
    let last_turns = player.ship_turns().filter(|turn| turn.turn > ending);
    for (habit, total) in [
        (Habit::Collisions, fights),
        (Habit::Ships, player.spawns.len() as Halite),
        (Habit::Dropoffs, player.dropoffs.len() as Halite),
        (Habit::Afloat, player.survivors.iter().map(|ship| ship.cargo).sum()),
        (Habit::LastGain, last_turns.map(|turn| turn.gain).sum()),
    ] {
        add(habit, total, log.turns, shipyard, None);
    }
    all
}

impl Tally {
    /// `samples` rise in value.
    fn new(habit: &Description, samples: &[Sample], source: &GameSource) -> Self {
        let example = |quartile: usize| {
            let (value, turn, cell, ship) = samples[samples.len() * quartile / 4];
            let who = ship.map(|ship| format!("ship {ship} ")).unwrap_or_default();
            let text = who + &habit.case.replace("{}", &number(value));
            let mut example = Example::new(turn, cell, ship, 0.0, text);
            source.label(&mut example);
            example
        };
        Self {
            sum: samples.iter().map(|sample| f64::from(sample.0)).sum(),
            count: samples.len(),
            examples: (!samples.is_empty() && !habit.case.is_empty()).then(|| [1, 3].map(example)),
        }
    }

    fn mean(&self) -> Option<f32> {
        (self.count > 0).then(|| ((100.0 * self.sum / self.count as f64).round() / 100.0) as f32)
    }
}

impl Habits {
    /// Counts the games of `other` too.
    pub fn add(&mut self, other: &Self) {
        for (tally, other) in self.0.iter_mut().zip(&other.0) {
            (tally.sum, tally.count) = (tally.sum + other.sum, tally.count + other.count);
            tally.examples = tally.examples.take().or_else(|| other.examples.clone());
        }
    }

    /// The habits of `part` that differ most in the games of `taken_over`.
    pub fn differences(&self, taken_over: &Self, part: Part) -> Vec<HabitDifference> {
        let tallies = HABITS.iter().zip(self.0.iter().zip(&taken_over.0));
        let differences =
            tallies.filter(|(habit, _)| habit.part == part).filter_map(|(habit, (own, other))| {
                let (bot, champion) = (own.mean()?, other.mean()?);
                ((bot - champion).abs() >= habit.least).then(|| HabitDifference {
                    habit: habit.key,
                    bot,
                    champion,
                    text: format!(
                        "{}: {} by itself, and {} when taken over.",
                        habit.figure,
                        number(bot),
                        number(champion)
                    ),
                    example: own
                        .examples
                        .as_ref()
                        .map(|examples| examples[usize::from(bot > champion)].clone()),
                })
            });
        let size = |habit: &HabitDifference| {
            (habit.bot - habit.champion).abs() / habit.bot.max(habit.champion)
        };
        let mut differences: Vec<_> =
            differences.filter(|habit| size(habit) >= LEAST_DIFFERENCE).collect();
        differences.sort_by(|a, b| size(b).total_cmp(&size(a)));
        differences.truncate(MOST_DIFFERENCES);
        differences
    }
}

impl Default for Habits {
    fn default() -> Self {
        Self(vec![Tally::default(); HABITS.len()])
    }
}

impl<'a> FromIterator<&'a Habits> for Habits {
    fn from_iter<I: IntoIterator<Item = &'a Habits>>(games: I) -> Self {
        let mut all = Self::default();
        games.into_iter().for_each(|game| all.add(game));
        all
    }
}
