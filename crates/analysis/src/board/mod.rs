//! Turns of a replay, as text for a terminal and as JSON.

mod text;

use std::ops::RangeInclusive;

use saltern_formats::{
    flog::{Flog, Remark},
    replay::{Frame, MoveRecord, Replay},
    timeline::{EventKind, GameEvent, Playback, PositionError},
};
use saltern_game::{Cell, Command, Halite, PlayerId, ShipId, State};
use serde::Serialize;

use crate::{decisions::Orders, evaluation::TurnEvaluation};

/// A close view reaches this far from its centre.
const RADIUS: usize = 6;
/// A ship's orders are listed for this many turns before and after.
const HISTORY: u32 = 12;
/// The most turns that are shown at once, and the most cells of their maps. A contest game fits whole.
const MOST_TURNS: usize = 1000;
const MOST_CELLS: usize = 1 << 21;

/// Why turns cannot be shown.
#[derive(Clone, Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum BoardError {
    #[error("there is no turn {turn}: it has turns 1 to {last}, and {} is its end", last + 1)]
    Turn { turn: u32, last: u32 },
    #[error("at most {0} turns of this map are shown at once")]
    TooManyTurns(usize),
    #[error("there is no ship {ship} on turn {turn}: {reason}")]
    Ship { ship: ShipId, turn: u32, reason: String },
    #[error("{0} is not on its map")]
    Cell(Cell),
    #[error(transparent)]
    Position(#[from] PositionError),
}

/// What to look at closely. With neither, the whole map is shown.
#[derive(Clone, Copy, Debug, Default)]
pub struct Focus {
    /// A ship, whose orders are listed too. The view follows it unless `around` is given.
    pub ship: Option<ShipId>,
    /// The middle of the view.
    pub around: Option<Cell>,
}

/// The position before a turn, with what was ordered in it. It displays as text, and `docs/viewer.md`
/// describes its JSON.
#[derive(Debug, Serialize)]
pub struct Board<'a> {
    turn: u32,
    players: Vec<BoardPlayer<'a>>,
    /// The x of each column in view, and the y of each row.
    columns: Vec<u8>,
    rows: Vec<u8>,
    halite: Vec<Vec<Halite>>,
    structures: Vec<BoardStructure>,
    ships: Vec<BoardShip>,
    events: Vec<BoardEvent>,
    remarks: Vec<BoardRemark<'a>>,
    #[serde(skip)]
    last_turn: u32,
    #[serde(skip)]
    is_close: bool,
    /// The ship in focus, with its orders around this turn.
    #[serde(skip)]
    history: Option<(ShipId, Vec<(u32, &'static str)>)>,
}

#[derive(Debug, Serialize)]
struct BoardPlayer<'a> {
    seat: u8,
    name: &'a str,
    bank: Halite,
    ships: usize,
    cargo: Halite,
    win_chance: f32,
    spawns: bool,
}

#[derive(Debug, Serialize)]
struct BoardStructure {
    owner: u8,
    x: u8,
    y: u8,
    kind: &'static str,
}

#[derive(Debug, Serialize)]
struct BoardShip {
    id: i64,
    owner: u8,
    x: u8,
    y: u8,
    cargo: Halite,
    halite: Halite,
    inspired: bool,
    can_move: bool,
    order: &'static str,
}

#[derive(Debug, Serialize)]
struct BoardEvent {
    kind: EventKind,
    x: u8,
    y: u8,
    ships: Vec<i64>,
}

#[derive(Debug, Serialize)]
struct BoardRemark<'a> {
    seat: Option<u8>,
    x: u8,
    y: u8,
    message: &'a str,
    topic: &'a str,
}

/// A board for each of `turns`, with the remarks of `flogs`. A ship in focus is shown while it is afloat.
pub fn boards<'a>(
    replay: &'a Replay,
    turns: RangeInclusive<u32>,
    focus: Focus,
    flogs: &'a [Flog],
) -> Result<Vec<Board<'a>>, BoardError> {
    let (first, last, torus) = (*turns.start(), replay.turns(), replay.production_map.torus());
    let most = MOST_TURNS.min(MOST_CELLS / torus.area());
    if let Some(turn) =
        [first, *turns.end()].into_iter().find(|turn| !(1..=last + 1).contains(turn))
    {
        return Err(BoardError::Turn { turn, last });
    } else if turns.clone().count() > most {
        return Err(BoardError::TooManyTurns(most));
    } else if let Some(cell) = focus.around.filter(|&cell| !torus.contains(cell)) {
        return Err(BoardError::Cell(cell));
    }
    let (mut playback, mut boards) = (Playback::before(replay, first)?, Vec::new());
    for _ in turns {
        let state = playback.state().clone();
        let events = if playback.advance()? { playback.events() } else { &[] };
        let spawned = events.iter().flat_map(|event| &event.ships).map(|involved| &involved.ship);
        let followed = state.ships().chain(spawned).find(|ship| Some(ship.id) == focus.ship);
        if focus.ship.is_none() || followed.is_some() {
            let mut board =
                Board::new(replay, &state, focus.around.or(followed.map(|ship| ship.cell)));
            board.add_events(events);
            flogs.iter().for_each(|flog| {
                board.add_remarks(flog, focus.ship, followed.map(|ship| ship.cell))
            });
            board.history = focus.ship.map(|ship| (ship, history(replay, ship, state.turn())));
            boards.push(board);
        }
    }
    match focus.ship.filter(|_| boards.is_empty()) {
        Some(ship) => {
            Err(BoardError::Ship { ship, turn: first, reason: absence(replay, ship, first)? })
        }
        None => Ok(boards),
    }
}

impl<'a> Board<'a> {
    fn new(replay: &'a Replay, state: &State, centre: Option<Cell>) -> Self {
        let (torus, frame) = (state.torus(), &replay.full_frames[state.turn() as usize]);
        let (columns, rows) = (
            axis(centre.map(|cell| cell.x), torus.width()),
            axis(centre.map(|cell| cell.y), torus.height()),
        );
        let row = |&y: &u8| columns.iter().map(|&x| state.halite()[Cell::new(x, y)]).collect();
        let (players, structures, ships, events, remarks, history) = Default::default();
        let (turn, last_turn, is_close) = (state.turn(), replay.turns(), centre.is_some());
        let halite = rows.iter().map(row).collect();
        let mut board = Self {
            turn,
            players,
            columns,
            rows,
            halite,
            structures,
            ships,
            events,
            remarks,
            last_turn,
            is_close,
            history,
        };
        for (id, win_chance) in state.player_ids().zip(TurnEvaluation::of(state).win_chance) {
            let (player, orders) = (state.player(id), Orders::new(commands(frame, id)));
            board.players.push(BoardPlayer {
                seat: id.0,
                name: &replay.players[id.index()].name,
                bank: player.bank,
                ships: player.ships.len(),
                cargo: player.cargo(),
                win_chance,
                spawns: commands(frame, id).any(|command| command == Command::Spawn),
            });
            board.add_assets(state, id, &orders);
        }
        board
    }

    fn shows(&self, cell: Cell) -> bool {
        !self.is_close || self.columns.contains(&cell.x) && self.rows.contains(&cell.y)
    }

    fn add_assets(&mut self, state: &State, owner: PlayerId, orders: &Orders) {
        let player = state.player(owner);
        for cell @ Cell { x, y } in player.structures() {
            let kind = if cell == player.shipyard { "shipyard" } else { "dropoff" };
            self.structures.extend(self.shows(cell).then_some(BoardStructure {
                owner: owner.0,
                x,
                y,
                kind,
            }));
        }
        for ship in &player.ships {
            self.ships.extend(self.shows(ship.cell).then(|| BoardShip {
                id: ship.id.0,
                owner: owner.0,
                x: ship.cell.x,
                y: ship.cell.y,
                cargo: ship.cargo,
                halite: state.halite()[ship.cell],
                inspired: ship.inspired,
                can_move: state.can_move(ship),
                order: orders.of(Some(ship.id)),
            }));
        }
    }

    fn add_events(&mut self, events: &[GameEvent]) {
        for &GameEvent { kind, cell: cell @ Cell { x, y }, ref ships, .. } in events {
            let ids = ships
                .iter()
                .filter(|involved| involved.is_numbered)
                .map(|involved| involved.ship.id.0);
            self.events.extend(self.shows(cell).then(|| BoardEvent {
                kind,
                x,
                y,
                ships: ids.collect(),
            }));
        }
    }

    /// Adds the remarks on the cells in view. With a `ship`, which is on `cell`, it adds those about it.
    fn add_remarks(&mut self, flog: &'a Flog, ship: Option<ShipId>, cell: Option<Cell>) {
        for remark @ Remark { cell: Cell { x, y }, message, topic, .. } in
            flog.remarks_on(self.turn)
        {
            let is_wanted = match ship.zip(cell) {
                Some((ship, cell)) => remark.is_about(ship, cell),
                None => self.shows(remark.cell) && remark.is_listed(),
            };
            let seat = flog.seat.map(|seat| seat.0);
            self.remarks.extend(is_wanted.then_some(BoardRemark { seat, x, y, message, topic }));
        }
    }
}

/// The coordinates in view along a side of the map.
fn axis(centre: Option<u8>, side: usize) -> Vec<u8> {
    let span = match centre.map(usize::from) {
        Some(centre) if side > 2 * RADIUS => centre + side - RADIUS..centre + side + RADIUS + 1,
        _ => 0..side,
    };
    span.map(|coordinate| (coordinate % side) as u8).collect()
}

fn commands(frame: &Frame, player: PlayerId) -> impl Iterator<Item = Command> {
    frame.moves.get(player.0).into_iter().flatten().copied().filter_map(MoveRecord::command)
}

/// The orders of `ship` in the turns around `now`.
fn history(replay: &Replay, ship: ShipId, now: u32) -> Vec<(u32, &'static str)> {
    let orders =
        (now.saturating_sub(HISTORY)..=replay.turns().min(now + HISTORY)).filter_map(|turn| {
            let frame = &replay.full_frames[turn as usize];
            let own = commands(frame, frame.owner_of(ship)?)
                .filter(|command| command.ship() == Some(ship));
            Some((turn, Orders::new(own).of(Some(ship))))
        });
    orders.collect()
}

/// Why `ship` is in no position of `turn`.
fn absence(replay: &Replay, ship: ShipId, turn: u32) -> Result<String, PositionError> {
    let mut frames = (0..).zip(&replay.full_frames);
    let Some((first, _)) =
        frames.find(|(_, frame)| frame.owner_of(ship).is_some() || frame.wrecks(ship))
    else {
        return Ok("the game has no such ship".to_owned());
    };
    let last =
        first + frames.take_while(|(_, frame)| frame.owner_of(ship).is_some()).count() as u32;
    if first > turn {
        return Ok(format!("it first appears on turn {first}"));
    }
    let mut playback = Playback::before(replay, last)?;
    playback.advance()?;
    let mut events = playback.events().iter().rev();
    let end = events.find(|event| event.ships.iter().any(|involved| involved.ship.id == ship));
    Ok(match end.map(|event| (event.kind, event.cell)) {
        Some((EventKind::Dropoff, cell)) => format!("it became a dropoff at {cell} on turn {last}"),
        Some((EventKind::Capture, cell)) => format!("it was captured at {cell} on turn {last}"),
        Some((_, cell)) => format!("it sank at {cell} on turn {last}"),
        None => format!("its player was terminated on turn {last}"),
    })
}
