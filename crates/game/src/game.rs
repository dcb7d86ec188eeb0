//! A whole game: who is still in it, when it ends, and who won.

use std::cmp::Ordering;

use arrayvec::ArrayVec;
use rand_mt::Mt;

use crate::{
    Command, Event, Halite, MAX_PLAYERS, PlayerId, PlayerStatistics, State, Turn,
    statistics::{ContactZones, StatisticsRecorder},
};

/// Whether a player is still in the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is.
    Playing,
    /// It was left with no ship and too little for one. It may go on playing, but scores 0.
    Eliminated,
    /// It failed or broke the rules, and plays no more.
    Terminated,
}

/// The end of a game.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The official `number_turns`: one more than the last turn.
    pub number_turns: u32,
    /// Ranks, scores and statistics, by seat.
    pub players: Vec<PlayerStatistics>,
}

/// A [`State`] with the referee's records.
#[derive(Clone, Debug)]
pub struct Game {
    state: State,
    turn: Turn,
    standings: Vec<Standing>,
    recorders: Vec<StatisticsRecorder>,
    zones: ContactZones,
    /// The last turn played, except that a strict abort jumps to the turn limit.
    clock: u32,
    ended_early: bool,
}

impl Game {
    /// A game from `state`. `seed` breaks complete ties.
    pub fn new(state: State, seed: u32) -> Self {
        let mut random = Mt::new(seed);
        let mut game = Self {
            turn: Turn::new(&state),
            standings: vec![Standing::Playing; state.players().len()],
            recorders: state
                .player_ids()
                .map(|id| StatisticsRecorder::new(&state, id, random.next_u32()))
                .collect(),
            zones: ContactZones::new(&state),
            clock: state.turn() - 1,
            ended_early: false,
            state,
        };
        game.state.inspire(&mut game.turn.scratch.counts);
        game.sample(game.clock);
        game
    }

    /// The position.
    #[inline]
    pub fn state(&self) -> &State {
        &self.state
    }

    /// The report of the latest turn.
    #[inline]
    pub fn last_turn(&self) -> &Turn {
        &self.turn
    }

    /// Whether a player is still in the game.
    pub fn standing(&self, id: PlayerId) -> Standing {
        self.standings[id.index()]
    }

    /// Everything credited to a player's structures so far.
    pub fn deposited(&self, id: PlayerId) -> Halite {
        self.recorders[id.index()].deposited
    }

    /// Whether the last turn has been played.
    pub fn is_over(&self) -> bool {
        self.ended_early || self.clock >= self.state.constants().max_turns
    }

    /// Puts out a player that failed to start. Call it before the first turn.
    pub fn withdraw(&mut self, id: PlayerId) {
        self.terminate(id);
        self.state.inspire(&mut self.turn.scratch.counts);
    }

    /// Puts out a player that failed to answer for the coming turn. Its ships vanish, but still
    /// inspire in that turn.
    pub fn terminate(&mut self, id: PlayerId) {
        self.standings[id.index()] = Standing::Terminated;
        self.state.remove_assets(id);
    }

    /// Plays one turn, as [`State::step`] does, and ignores the orders of terminated players.
    pub fn step(&mut self, orders: &[impl AsRef<[Command]>]) -> &Turn {
        let seats = orders.iter().zip(&self.standings);
        let orders: ArrayVec<&[Command], MAX_PLAYERS> = seats
            .map(
                |(commands, &standing)| {
                    if standing == Standing::Terminated { &[] } else { commands.as_ref() }
                },
            )
            .collect();
        self.clock = self.state.turn();
        self.state.step(&orders, &mut self.turn);
        for (offender, _) in &self.turn.violations {
            self.standings[offender.index()] = Standing::Terminated;
        }
        for event in &self.turn.events {
            if let Event::Construct { ship, .. } = event {
                self.zones.add(ship.cell, ship.owner);
            }
        }
        StatisticsRecorder::count(&mut self.recorders, self.clock, &self.turn, &self.state);
        if self.turn.aborted {
            self.clock = self.state.constants().max_turns;
        } else {
            self.sample(self.clock);
        }
        self.ended_early = self.check_for_end();
        &self.turn
    }

    /// The ranks and statistics if the game ends here.
    pub fn outcome(&self) -> Outcome {
        let mut end = self.clone();

        end.sample(self.clock + 1);
        let mut players: Vec<_> =
            end.recorders.iter().map(|recorder| recorder.statistics.clone()).collect();
        for (player, recorder) in players.iter_mut().zip(&end.recorders) {
            player.final_production = recorder.history.last().copied().unwrap_or(0);
        }
        let mut seats: Vec<usize> = (0..players.len()).collect();
        seats.sort_by(|&a, &b| compare(&end.recorders[b], &end.recorders[a]));
        for (rank, seat) in (1..).zip(seats) {
            players[seat].rank = rank;
        }
        Outcome { number_turns: self.clock + 1, players }
    }

    fn sample(&mut self, number: u32) {
        for ((id, recorder), &standing) in
            self.state.player_ids().zip(&mut self.recorders).zip(&self.standings)
        {
            if standing == Standing::Playing {
                recorder.sample(number, id, &self.state, &self.turn.scratch.counts, &self.zones);
            } else {
                recorder.history.push(0);
            }
        }
    }

    fn check_for_end(&mut self) -> bool {
        if self.state.halite_left() == 0 {
            return self.state.ships().all(|ship| ship.cargo == 0);
        }
        let mut able = 0;
        for (id, standing) in self.state.player_ids().zip(&mut self.standings) {
            match (*standing, self.state.is_able(id)) {
                (Standing::Terminated, _) | (Standing::Eliminated, false) => {}
                (_, true) => able += 1,
                (Standing::Playing, false) => {
                    *standing = Standing::Eliminated;
                    self.recorders[id.index()].statistics.last_turn_alive = self.clock;
                }
            }
        }
        able < self.standings.len().min(2)
    }
}

/// The greater player lasted longer, or else was the richer when their banks last differed.
fn compare(a: &StatisticsRecorder, b: &StatisticsRecorder) -> Ordering {
    // After a strict abort the last turn alive lies beyond the history, which then counts whole.
    let samples = a.statistics.last_turn_alive as usize + 1;
    (a.statistics.last_turn_alive.cmp(&b.statistics.last_turn_alive))
        .then_with(|| {
            a.history.iter().take(samples).rev().cmp(b.history.iter().take(samples).rev())
        })
        .then(a.statistics.random_id.cmp(&b.statistics.random_id))
}
