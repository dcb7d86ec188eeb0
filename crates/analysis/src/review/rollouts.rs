//! What dropoffs would have been worth to a bot that built none, by playing on both ways.
//!
//! The coarse model knows nothing of queues at a shipyard, or of the fuel for long hauls, and so
//! finds only a fifth of this loss.

use saltern_bots::BuiltIn;
use saltern_game::{Cell, Game, PlayerId, State};

use super::{
    Reviewer,
    cause::Cause,
    finding::{Example, Measurement},
    text::thousands,
};

/// The bots that play on, each with the setting that stops it from building. They are quick, and of
/// two designs, so that neither one's habits decide.
const STAND_INS: [(&str, &str, f64); 2] =
    [("adept", "ships_per_structure", 200.0), ("priority", "most_structures", 1.0)];
/// The share of the game after which they take over.
pub(super) const TAKEOVER: f32 = 0.2;

struct Rollout {
    score: f32,
    dropoffs: Vec<(u32, Cell)>,
}

impl Reviewer<'_> {
    /// The stand-ins' gain, in proportion to the player's own score.
    pub(super) fn dropoffs_by_rollouts(&self, state: &State) -> Measurement {
        let (mut with, mut without, mut sites) = (0.0, 0.0, Vec::new());
        for (name, parameter, value) in STAND_INS {
            let builder = BuiltIn::named(name).expect("a built-in bot");
            let mut abstainer = builder.clone();
            abstainer.set(parameter, value).expect("one of its parameters");
            // An opponent builds if it did so in the game.
            let play_on = |builds: bool| {
                self.play_on(state, |id| {
                    let built = !self.log.players[id.index()].dropoffs.is_empty();
                    if built || builds && id == self.me { &builder } else { &abstainer }
                })
            };
            let building = play_on(true);
            with += building.score;
            without +=
                if building.dropoffs.is_empty() { building.score } else { play_on(false).score };
            sites = std::cmp::max_by_key(sites, building.dropoffs, Vec::len);
        }
        let score = self.player().banks.last().map_or(0.0, |&bank| bank as f32);
        let gain = (with - without) * score / without.max(STAND_INS.len() as f32 * score).max(1.0);
        let (each, all) = (gain / sites.len().max(1) as f32, thousands(gain));
        let example = |&(turn, cell): &(u32, Cell)| {
            let text = format!("a bot that plays on builds here, and its dropoffs gain {all}");
            Example::new(turn.min(self.log.turns), cell, None, each, text)
        };
        let distances = sites.len() as f32 * self.mean_haul();
        Measurement::new(
            Cause::MissingDropoff,
            gain,
            distances,
            sites.iter().map(example).collect(),
        )
    }

    fn play_on<'a>(&self, state: &State, bot_of: impl Fn(PlayerId) -> &'a BuiltIn) -> Rollout {
        let mut bots: Vec<_> = state.player_ids().map(|id| bot_of(id).start(state, id)).collect();
        let (mut game, mut dropoffs) = (Game::new(state.clone(), 0), Vec::new());
        while !game.is_over() {
            let orders: Vec<_> = bots.iter_mut().map(|bot| bot.play(game.state())).collect();
            let turn = game.state().turn();
            game.step(&orders);
            let built = game.state().player(self.me).dropoffs.iter().skip(dropoffs.len());
            dropoffs.extend(built.map(|dropoff| (turn, dropoff.cell)));
        }
        Rollout { score: game.state().player(self.me).bank as f32, dropoffs }
    }
}
