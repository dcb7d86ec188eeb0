//! Adding up the ledgers of a game, turn by turn.

use saltern_formats::{
    Recording,
    replay::{EventRecord, Rejection, Replay},
};
use saltern_game::{Event, Game, Standing, State};

use super::Ledger;

/// Every player's [`Ledger`], kept turn by turn.
#[derive(Clone, Debug)]
pub struct LedgerRecorder {
    ledgers: Vec<Ledger>,
    terminated: Vec<bool>,
}

impl LedgerRecorder {
    /// The ledgers of a game that starts from `state`.
    pub fn new(state: &State) -> Self {
        let ledgers = state.players().iter().map(|player| {
            let (bank, afloat) = (player.bank, player.cargo());
            Ledger { start: bank + afloat, afloat, bank, ..Ledger::default() }
        });
        Self { ledgers: ledgers.collect(), terminated: vec![false; state.players().len()] }
    }

    /// The ledgers at the end of a replay that re-simulates.
    pub fn of_replay(replay: &Replay) -> Result<Self, Rejection> {
        Ok(Self::follow(replay, |_| {})?.0)
    }

    /// As [`Self::of_replay`], with the game. It shows `watch` the start and then the end of each turn.
    pub fn follow(
        replay: &Replay,
        mut watch: impl FnMut(&Self),
    ) -> Result<(Self, Recording), Rejection> {
        let mut recorder = Self { ledgers: Vec::new(), terminated: Vec::new() };
        let recording = Recording::following(replay, |game| {
            if game.state().turn() == 1 {
                recorder = Self::new(game.state());
                recorder.add_failed_starts(replay, game);
            } else {
                recorder.record(game);
            }
            watch(&recorder);
        })?;
        Ok((recorder, recording))
    }

    /// Adds the turn that `game` just played. Call it once after every turn.
    pub fn record(&mut self, game: &Game) {
        let (state, turn) = (game.state(), game.last_turn());
        for (id, flows) in state.player_ids().zip(&turn.flows) {
            let ledger = &mut self.ledgers[id.index()];
            // A termination comes first in a turn, so it takes what the last turn left.
            if game.standing(id) == Standing::Terminated && !self.terminated[id.index()] {
                self.terminated[id.index()] = true;
                ledger.forfeited += ledger.bank + ledger.afloat;
            }
            ledger.mined += flows.mined;
            ledger.bonus += flows.bonus;
            ledger.fuel += flows.fuel;
            (ledger.bank, ledger.afloat) = (state.player(id).bank, state.player(id).cargo());
        }
        turn.events.iter().for_each(|event| self.add_event(event, game));
    }

    /// The ledgers so far, by seat.
    pub fn ledgers(&self) -> &[Ledger] {
        &self.ledgers
    }

    fn add_event(&mut self, event: &Event, game: &Game) {
        let state = game.state();
        match event {
            Event::Spawn(ship) => {
                self.ledgers[ship.owner.index()].ships += state.constants().new_entity_energy_cost;
            }
            Event::Construct { ship, site } => {
                let ledger = &mut self.ledgers[ship.owner.index()];
                ledger.dropoffs += state.constants().dropoff_cost;
                ledger.sites += site;
            }
            Event::Shipwreck(wreck) => {
                let ships = wreck
                    .ships
                    .iter()
                    .filter_map(|ship| game.last_turn().ship(ship.owner, ship.id));
                for flows in ships {
                    self.ledgers[flows.ship.owner.index()].sunk += flows.lost;
                    if let Some(host) = state.structure_at(wreck.cell) {
                        self.ledgers[host.index()].wrecks += flows.lost;
                    }
                }
            }
            Event::Capture { old, new } => {
                self.ledgers[old.owner.index()].surrendered += old.cargo;
                self.ledgers[new.owner.index()].captured += new.cargo;
            }
        }
    }

    /// A recording begins after these players lost everything. The first frame has what they had.
    fn add_failed_starts(&mut self, replay: &Replay, game: &Game) {
        let first = &replay.full_frames[0];
        for id in game.state().player_ids().filter(|&id| game.standing(id) == Standing::Terminated)
        {
            let cargoes = first.events.iter().filter_map(|event| match *event {
                EventRecord::Spawn { owner, cargo, .. } => (owner == id).then_some(cargo),
                _ => None,
            });
            let had = cargoes.chain(first.energy.get(id.0).copied()).sum();
            self.ledgers[id.index()] = Ledger { start: had, forfeited: had, ..Ledger::default() };
        }
    }
}
