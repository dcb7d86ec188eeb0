//! The ships, the structures and the events of a timeline, in the form that the page reads.

use saltern_formats::{
    replay::MoveRecord,
    timeline::{EventKind, GameEvent, ShipHistory, ShipStep, Timeline},
};
use saltern_game::{Halite, Torus};
use serde::Serialize;

/// One ship. Its lists have an item for each moment from `first` on; `orders`, `mined` and `bonus`
/// are about the turn that follows that moment.
#[derive(Serialize)]
pub(super) struct PageShip {
    id: i64,
    owner: u8,
    first: u32,
    cells: Vec<usize>,
    cargo: Vec<Halite>,
    /// `0` or `1`.
    inspired: String,
    /// The protocol's letter: a direction, `c`, or the old `d`.
    orders: String,
    mined: Vec<Halite>,
    bonus: Vec<Halite>,
    /// The moments at which it took its last step home, with what it delivered.
    deliveries: Vec<(u32, Halite)>,
    /// The place of the event that ended it.
    fate: Option<usize>,
}

/// Something that happened in the turn after `moment`.
#[derive(Serialize)]
pub(super) struct PageEvent {
    kind: EventKind,
    moment: u32,
    cell: usize,
    beneficiary: Option<u8>,
    ships: Vec<InvolvedShip>,
}

#[derive(Serialize)]
struct InvolvedShip {
    id: Option<i64>,
    owner: u8,
    cargo: Halite,
}

#[derive(Serialize)]
pub(super) struct Structure {
    owner: u8,
    cell: usize,
    /// The first moment at which it stands.
    since: u32,
    shipyard: bool,
}

/// The ships, and every event but the spawns.
pub(super) fn ships_and_events(timeline: &Timeline) -> (Vec<PageShip>, Vec<PageEvent>) {
    let torus = timeline.start.torus();
    let events =
        timeline.events.iter().enumerate().filter(|(_, event)| event.kind != EventKind::Spawn);
    let (places, events): (Vec<_>, _) =
        events.map(|(place, event)| (place, page_event(event, torus))).unzip();
    let ship = |history: &ShipHistory| {
        page_ship(history, history.fate.and_then(|fate| places.binary_search(&fate).ok()), torus)
    };
    (timeline.ships.iter().map(ship).collect(), events)
}

fn page_ship(history: &ShipHistory, fate: Option<usize>, torus: Torus) -> PageShip {
    let (steps, first) = (|| history.steps.iter(), history.first_turn - 1);
    let delivery =
        |(moment, step): (u32, &ShipStep)| (step.delivered > 0).then_some((moment, step.delivered));
    PageShip {
        id: history.steps[0].ship.id.0,
        owner: history.steps[0].ship.owner.0,
        first,
        cells: steps().map(|step| torus.index(step.ship.cell)).collect(),
        cargo: steps().map(|step| step.ship.cargo).collect(),
        inspired: steps().map(|step| if step.ship.inspired { '1' } else { '0' }).collect(),
        orders: steps().map(|step| step.order.map_or('o', MoveRecord::letter)).collect(),
        mined: steps().map(|step| step.mined).collect(),
        bonus: steps().map(|step| step.bonus).collect(),
        deliveries: (first..).zip(steps()).filter_map(delivery).collect(),
        fate,
    }
}

fn page_event(event: &GameEvent, torus: Torus) -> PageEvent {
    let ships = event.ships.iter().map(|involved| InvolvedShip {
        id: involved.is_numbered.then_some(involved.ship.id.0),
        owner: involved.ship.owner.0,
        cargo: involved.cargo,
    });
    PageEvent {
        kind: event.kind,
        moment: event.turn - 1,
        cell: torus.index(event.cell),
        beneficiary: event.beneficiary.map(|player| player.0),
        ships: ships.collect(),
    }
}

/// The shipyards by seat, and then the dropoffs by age.
pub(super) fn structures(timeline: &Timeline) -> Vec<Structure> {
    let (start, mut all) = (&timeline.start, Vec::new());
    let mut add = |owner, cell, since, shipyard| {
        all.push(Structure { owner, cell: start.torus().index(cell), since, shipyard });
    };
    let players = || (0..).zip(start.players());
    players().for_each(|(seat, player)| add(seat, player.shipyard, 0, true));
    for (seat, player) in players() {
        player.dropoffs.iter().for_each(|dropoff| add(seat, dropoff.cell, 0, false));
    }
    for event in &timeline.events {
        if let (EventKind::Dropoff, Some(owner)) = (event.kind, event.beneficiary) {
            add(owner.0, event.cell, event.turn, false);
        }
    }
    all
}
