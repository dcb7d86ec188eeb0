//! Adding up the ledgers of a game, turn by turn.

use saltern_formats::{
    Recording,
    replay::{EventRecord, Rejection, Replay},
};
use saltern_game::{Event, Game, Standing, State, Wreck};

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
        Self::follow(replay, |_| {})
    }

    /// As [`Self::of_replay`], showing `watch` the start and then the end of each turn.
    pub fn follow(replay: &Replay, mut watch: impl FnMut(&Self)) -> Result<Self, Rejection> {
        let recording = Recording::from_replay(replay)?;
        let mut cursor = recording.seek(1);
        let mut recorder = Self::new(cursor.game().state());
        recorder.add_failed_starts(replay, cursor.game());
        watch(&recorder);
        while cursor.advance() {
            recorder.record(cursor.game());
            watch(&recorder);
        }
        Ok(recorder)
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
        turn.events.iter().for_each(|event| self.add_event(event, state));
    }

    /// The ledgers so far, by seat.
    pub fn ledgers(&self) -> &[Ledger] {
        &self.ledgers
    }

    fn add_event(&mut self, event: &Event, state: &State) {
        match event {
            Event::Spawn(ship) => {
                self.ledgers[ship.owner.index()].ships += state.constants().new_entity_energy_cost;
            }
            Event::Construct { ship, site } => {
                let ledger = &mut self.ledgers[ship.owner.index()];
                ledger.dropoffs += state.constants().dropoff_cost;
                ledger.sites += site;
            }
            Event::Shipwreck(wreck) => self.add_wreck(wreck, state),
            Event::Capture { old, new } => {
                self.ledgers[old.owner.index()].surrendered += old.cargo;
                self.ledgers[new.owner.index()].captured += new.cargo;
            }
        }
    }

    /// Cargo that sinks on its owner's structure has been delivered, as in the final pile-up.
    fn add_wreck(&mut self, wreck: &Wreck, state: &State) {
        let host = state.structure_at(wreck.cell);
        for ship in wreck.ships.iter().filter(|ship| Some(ship.owner) != host) {
            self.ledgers[ship.owner.index()].sunk += ship.cargo;
            if let Some(host) = host {
                self.ledgers[host.index()].wrecks += ship.cargo;
            }
        }
    }

    /// A cursor begins after these players lost everything. The first frame has what they had.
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
