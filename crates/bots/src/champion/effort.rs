//! More or less work than usual: a narrower search for cells, or rollouts of the strategy.

use std::ops::RangeInclusive;

use saltern_game::{Cell, Command, Direction, Game, PlayerId, Ship, State};
use saltern_models::value::ValueModel;

use super::Champion;
use crate::Bot;

parameters! {
    pub(super) struct Parameters {
        /// The budget of work. 0 is the fastest. From 2 it plays rollouts, and each step doubles
        /// their budget.
        effort: u32, 0..=4;
    }
}

/// The turns for which a variation holds.
const PERIOD: u32 = 16;
/// The work of one choice at effort 2. A bot's turn counts 1 for each ship and for each
/// [`CELLS_PER_WORK`] cells, which is about 6 µs.
const LEAST_BUDGET: usize = 20_000;
const CELLS_PER_WORK: usize = 64;
const LONGEST_ROLLOUT: u32 = 80;
/// A variation must add this share of a score to the lead, since one rollout is partly luck.
const LEAST_GAIN: f32 = 0.02;
/// Against a player who is not foreseen, the best of seven rollouts is mostly luck. So it is tried
/// again on the next turns, and its gains there must add up to this.
const CONFIRMED_GAIN: f32 = 0.1;
const TRIALS: RangeInclusive<u32> = 3..=6;

/// A way to play the coming [`PERIOD`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Variation {
    Usual,
    MoreShips,
    NoShips,
    MoreDropoffs,
    NoDropoffs,
    Bolder,
    Warier,
}

const VARIATIONS: [Variation; 6] = [
    Variation::MoreShips,
    Variation::NoShips,
    Variation::MoreDropoffs,
    Variation::NoDropoffs,
    Variation::Bolder,
    Variation::Warier,
];

impl super::Parameters {
    /// The values at their `effort`, changed by `variation`.
    pub(super) fn varied(mut self, variation: Variation) -> Self {
        if self.effort.effort == 0 {
            self.tasks.choices = self.tasks.choices.min(3);
            self.trips.stops = self.trips.stops.min(2);
            self.scoring.sight = self.scoring.sight.min(2);
            self.scoring.horizon = self.scoring.horizon.min(24);
            self.tasks.search_period = self.tasks.search_period.max(5);
            self.corrections.correction_range = self.corrections.correction_range.min(1.0);
        }
        match variation {
            Variation::Usual => {}
            Variation::MoreShips => self.outlook.spawn_weight *= 1.4,
            Variation::NoShips => self.outlook.spawn_weight = 0.0,
            Variation::MoreDropoffs => self.dropoffs.site_worth *= 2.0,
            Variation::NoDropoffs => self.dropoffs.site_worth = 0.0,
            Variation::Bolder => self.combat.trade_cost -= 400.0,
            Variation::Warier => self.combat.trade_cost += 400.0,
        }
        self
    }
}

/// Chooses among the variations by playing each on from the same position.
#[derive(Clone)]
pub(super) struct Rollouts {
    /// A champion in each other seat, which has followed the game and stands in for that player.
    rivals: Vec<Champion>,
    budget: usize,
    /// The opponents' ships, each with the cell to which its rival would have sent it.
    expected: Vec<(Ship, Cell)>,
    /// Whether one went elsewhere in this period.
    was_surprised: bool,
    /// A variation that is still on trial, and the sum of its gains.
    on_trial: Option<(Variation, f32)>,
}

impl Rollouts {
    /// `seated` gives a champion without rollouts. There are none at a low effort.
    pub fn new(
        p: &Parameters,
        state: &State,
        me: PlayerId,
        seated: impl Fn(PlayerId) -> Champion,
    ) -> Option<Self> {
        let budget = LEAST_BUDGET << p.effort.checked_sub(2)?;
        Some(Self {
            rivals: state.player_ids().filter(|&id| id != me).map(seated).collect(),
            budget,
            expected: Vec::new(),
            was_surprised: false,
            on_trial: None,
        })
    }

    /// The variation for the turn that `bot` is about to play. Call it for every turn.
    pub fn choose(&mut self, bot: &Champion, state: &State) -> Variation {
        self.was_surprised |= self.expected.drain(..).any(|(ship, cell)| {
            state.player(ship.owner).ship(ship.id).is_some_and(|it| it.cell != cell)
        });
        let chosen = match state.turn() % PERIOD {
            0 => self.nominate(bot, state),
            trials => self.confirm(bot, state, trials).unwrap_or(bot.variation),
        };
        for rival in &mut self.rivals {
            let commands = rival.play(state);
            self.expected.extend(state.player(rival.me).ships.iter().map(|ship| {
                let way = commands.iter().find_map(|command| match *command {
                    Command::Move(id, way) if id == ship.id => Some(way),
                    _ => None,
                });
                (*ship, state.torus().step(ship.cell, way.unwrap_or(Direction::Still)))
            }));
        }
        chosen
    }

    /// The best variation, if one rollout can be trusted. Else that goes on trial.
    fn nominate(&mut self, bot: &Champion, state: &State) -> Variation {
        let best = self.best(bot, state, &VARIATIONS).filter(|best| best.1 > LEAST_GAIN);
        let best = best.map(|(variation, _)| variation);
        if std::mem::take(&mut self.was_surprised) {
            self.on_trial = best.map(|variation| (variation, 0.0));
            return Variation::Usual;
        }
        best.unwrap_or(Variation::Usual)
    }

    /// The variation on trial, if it passes with this trial. It fails once it has lost on balance.
    fn confirm(&mut self, bot: &Champion, state: &State, trials: u32) -> Option<Variation> {
        let (variation, earlier) = self.on_trial.take()?;
        let gain = earlier + self.best(bot, state, &[variation])?.1;
        if TRIALS.contains(&trials) && gain > CONFIRMED_GAIN {
            return Some(variation);
        }
        self.on_trial = (gain > 0.0 && trials < *TRIALS.end()).then_some((variation, gain));
        None
    }

    /// The best of `variations` for the rest of the period, and what it adds to the usual lead.
    /// There is none if they change nothing, or if the budget does not cover those turns.
    fn best(
        &self,
        bot: &Champion,
        state: &State,
        variations: &[Variation],
    ) -> Option<(Variation, f32)> {
        let (share, turns) = (self.budget / (1 + VARIATIONS.len()), PERIOD - state.turn() % PERIOD);
        let mut usual = self.begin(bot, state, Variation::Usual);
        usual.play(turns, share);
        let after_period = usual.game.state().clone();
        if after_period.turn() < state.turn() + turns {
            return None;
        }
        usual.play(LONGEST_ROLLOUT - turns, share);
        let (usual_lead, later_turns) =
            (usual.lead(), usual.game.state().turn() - after_period.turn());
        let gain = |&variation: &Variation| {
            let mut rollout = self.begin(bot, state, variation);
            rollout.play(turns, usize::MAX);
            // Most variations change nothing at a given moment.
            (*rollout.game.state() != after_period).then(|| {
                rollout.bot.variation = Variation::Usual;
                rollout.play(later_turns, usize::MAX);
                (variation, rollout.lead() - usual_lead)
            })
        };
        variations.iter().filter_map(gain).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    fn begin(&self, bot: &Champion, state: &State, variation: Variation) -> Rollout {
        let bot = Champion { variation, ..bot.clone() };
        Rollout { game: Game::new(state.clone(), 0), bot, rivals: self.rivals.clone(), work: 0 }
    }
}

struct Rollout {
    game: Game,
    bot: Champion,
    rivals: Vec<Champion>,
    work: usize,
}

impl Rollout {
    /// Plays `turns`, or until the game ends or the work so far reaches `budget`.
    fn play(&mut self, turns: u32, budget: usize) {
        for _ in 0..turns {
            let state = self.game.state();
            let seats = state.players().len();
            self.work += state.ships().count() + seats * state.torus().area() / CELLS_PER_WORK;
            if self.game.is_over() || self.work > budget {
                return;
            }
            let mut orders: Vec<Vec<Command>> = vec![Vec::new(); seats];
            for bot in self.rivals.iter_mut().chain([&mut self.bot]) {
                orders[bot.me.index()] = bot.play(state);
            }
            self.game.step(&orders);
        }
    }

    /// The logarithm of the expected score, less the mean of the rivals'.
    fn lead(&self) -> f32 {
        let scores = ValueModel::shipped().evaluate(self.game.state()).score;
        let log_score = |bot: &Champion| libm::logf(scores[bot.me.index()] + 1000.0);
        let rivals: f32 = self.rivals.iter().map(log_score).sum();
        log_score(&self.bot) - rivals / self.rivals.len().max(1) as f32
    }
}
