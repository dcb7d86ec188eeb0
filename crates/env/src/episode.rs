//! One game, with learners in some seats and bots in the others.

use std::sync::Arc;

use saltern_bots::BuiltIn;
use saltern_formats::Recording;
use saltern_game::{Command, Player, PlayerId, State};
use saltern_kit::Bot;
use saltern_models::{fleet::Encoder, planes::PlaneCache};

type StartBot = dyn Fn(&State, PlayerId) -> Box<dyn Bot> + Send + Sync;

/// What starts a bot in any number of games.
#[derive(Clone)]
pub struct Opponent(Arc<StartBot>);

impl Opponent {
    /// `start` makes the bot for a game's first position and a seat.
    pub fn new(start: impl Fn(&State, PlayerId) -> Box<dyn Bot> + Send + Sync + 'static) -> Self {
        Self(Arc::new(start))
    }

    /// The bot for seat `me` of a game that begins in `state`.
    pub fn start(&self, state: &State, me: PlayerId) -> Box<dyn Bot> {
        self.0(state, me)
    }
}

impl From<BuiltIn> for Opponent {
    fn from(bot: BuiltIn) -> Self {
        Self::new(move |state, me| bot.start(state, me))
    }
}

/// A game under way. Its bots give their own commands, and the caller gives the others'.
pub struct Episode {
    pub(crate) recording: Recording,
    pub(crate) learners: Vec<LearnerSeat>,
    /// By seat, for the coming turn.
    pub(crate) orders: Vec<Vec<Command>>,
    bots: Vec<(PlayerId, Box<dyn Bot>)>,
}

/// A seat that is observed and rewarded.
pub(crate) struct LearnerSeat {
    pub id: PlayerId,
    /// What it had before the latest turn.
    pub before: Player,
    /// How many of its actions were dropped in that turn.
    pub illegal: u32,
    /// What its row of the board's arrays holds: the planes, and the cells that show ships.
    pub shown: Option<(PlaneCache, Vec<usize>)>,
    /// The memories of its ships.
    pub encoder: Encoder,
}

impl Episode {
    /// Goes on from the end of `recording`. `opponents` goes by seat, and each first follows the
    /// turns so far.
    pub fn new(
        recording: Recording,
        opponents: &[Option<Opponent>],
        learners: &[PlayerId],
    ) -> Self {
        let first = &recording.opening().state;
        let seats = first.player_ids().zip(opponents);
        let mut bots: Vec<_> = seats
            .filter_map(|(id, opponent)| Some((id, opponent.as_ref()?.start(first, id))))
            .collect();
        let learner = |&id: &PlayerId| LearnerSeat {
            id,
            before: recording.state().player(id).clone(),
            illegal: 0,
            shown: None,
            encoder: Encoder::default(),
        };
        let mut learners: Vec<_> = learners.iter().map(learner).collect();
        let mut cursor = recording.seek(1);
        for _ in 0..recording.turns() {
            bots.iter_mut().for_each(|(_, bot)| drop(bot.play(cursor.state())));
            learners
                .iter_mut()
                .for_each(|learner| learner.encoder.follow(cursor.state(), learner.id));
            cursor.advance();
        }
        Self { learners, orders: vec![Vec::new(); first.players().len()], bots, recording }
    }

    /// The game so far.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// The position before the coming turn.
    pub fn state(&self) -> &State {
        self.recording.state()
    }

    /// The learners' seats.
    pub fn learners(&self) -> impl Iterator<Item = PlayerId> {
        self.learners.iter().map(|learner| learner.id)
    }

    /// Sets the commands of a seat without a bot, for the coming turn.
    pub fn order(&mut self, seat: PlayerId, commands: Vec<Command>) {
        self.orders[seat.index()] = commands;
    }

    /// Plays a turn.
    pub fn step(&mut self) {
        let state = self.recording.state();
        self.learners
            .iter_mut()
            .for_each(|learner| learner.before.clone_from(state.player(learner.id)));
        for (id, bot) in &mut self.bots {
            self.orders[id.index()] = bot.play(state);
        }
        self.recording.step(&self.orders);
        self.orders.iter_mut().for_each(Vec::clear);
    }
}
