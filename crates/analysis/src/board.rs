//! One turn of a replay, drawn as text.

use std::fmt::{self, Display, Formatter};

use comfy_table::presets;
use saltern_formats::{
    files::printable,
    replay::{EventRecord, Frame, MoveRecord, Replay},
};
use saltern_game::{Cell, Command, Direction, PlayerId, Ship, ShipId, State};

use crate::{PositionError, evaluation::TurnEvaluation, positions::positions};

/// A close view reaches this far from its centre.
const RADIUS: usize = 6;
/// A ship's orders are listed for this many turns before and after.
const HISTORY: u32 = 12;

/// Why a turn cannot be drawn.
#[derive(Clone, Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages explain the variants")]
pub enum BoardError {
    #[error("there is no turn {turn}: it has turns 1 to {last}, and {} is its end", last + 1)]
    Turn { turn: u32, last: u32 },
    #[error("there is no ship {ship} on turn {turn}")]
    Ship { ship: ShipId, turn: u32 },
    #[error("{0} is not on its map")]
    Cell(Cell),
    #[error(transparent)]
    Position(#[from] PositionError),
}

/// The position before a turn, with the orders that were given in it. It displays as text.
pub struct TextBoard<'a> {
    replay: &'a Replay,
    frame: &'a Frame,
    state: State,
    ship: Option<ShipId>,
    centre: Option<Cell>,
}

impl<'a> TextBoard<'a> {
    /// The whole map on `turn`, or a close view of the cell `around`, or else of `ship`.
    pub fn new(
        replay: &'a Replay,
        turn: u32,
        ship: Option<ShipId>,
        around: Option<Cell>,
    ) -> Result<Self, BoardError> {
        let last = replay.full_frames.len() as u32 - 2;
        let state = turn.checked_sub(1).and_then(|index| positions(replay).nth(index as usize));
        let state = state.ok_or(BoardError::Turn { turn, last })??;
        if let Some(cell) = around.filter(|&cell| !state.torus().contains(cell)) {
            return Err(BoardError::Cell(cell));
        }
        let frame = &replay.full_frames[turn as usize];
        let locate = |wanted| {
            let is_its_spawn =
                |it: &&_| matches!(**it, EventRecord::Spawn { ship, .. } if ship == wanted);
            let bought = frame.events.iter().find(is_its_spawn).map(EventRecord::cell);
            let afloat = state.ships().find(|ship| ship.id == wanted).map(|ship| ship.cell);
            afloat.or(bought).ok_or(BoardError::Ship { ship: wanted, turn })
        };
        let centre = around.or(ship.map(locate).transpose()?);
        Ok(Self { replay, frame, state, ship, centre })
    }

    /// The columns and the rows in view.
    fn view(&self) -> [Vec<u8>; 2] {
        let torus = self.state.torus();
        let axis = |centre: Option<u8>, side: usize| match centre {
            Some(centre) if side > 2 * RADIUS => {
                let first = usize::from(centre) + side - RADIUS;
                (first..=first + 2 * RADIUS).map(|it| (it % side) as u8).collect()
            }
            _ => (0..side).map(|it| it as u8).collect(),
        };
        [
            axis(self.centre.map(|cell| cell.x), torus.width()),
            axis(self.centre.map(|cell| cell.y), torus.height()),
        ]
    }

    fn players(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (evaluation, mut table) = (TurnEvaluation::of(&self.state), table());
        table.set_header(["", "seat", "bot", "bank", "ships", "cargo", "chance", "spawns"]);
        for (id, player) in self.state.player_ids().zip(self.state.players()) {
            let spawns = commands(self.frame, id).any(|command| command == Command::Spawn);
            table.add_row([
                letter(id).to_string(),
                id.to_string(),
                printable(&self.replay.players[id.index()].name),
                player.bank.to_string(),
                player.ships.len().to_string(),
                player.cargo().to_string(),
                format!("{:.0}%", 100.0 * evaluation.win_chance[id.index()]),
                if spawns { "yes" } else { "no" }.to_owned(),
            ]);
        }
        writeln!(f, "{}\n", padded(table))
    }

    fn grid(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let ([columns, rows], is_close) = (self.view(), self.centre.is_some());
        let width = if is_close { 7 } else { 2 };
        let heading = |x: &u8| match x % 5 {
            _ if is_close => format!("{x:>width$}"),
            0 => format!("{x:<10}"),
            _ => String::new(),
        };
        writeln!(f, "    {}", columns.iter().map(heading).collect::<String>().trim_end())?;
        for y in rows {
            let cells = columns.iter().map(|&x| match self.cell(Cell::new(x, y)) {
                text if is_close => format!("{text:>width$}"),
                text => format!("{text:<width$}"),
            });
            writeln!(f, "{y:>3} {}", cells.collect::<String>().trim_end())?;
        }
        let halite = if is_close { "Numbers are halite" } else { "A digit is halite in hundreds" };
        writeln!(f, "\n{halite}. a is a ship, and A a structure, of the first player.")?;
        writeln!(f, "A ship's order follows it: ^ north, v south, > east, < west, * stay, ! build.")
    }

    fn cell(&self, cell: Cell) -> String {
        let (halite, is_close) = (self.state.halite()[cell], self.centre.is_some());
        let ship = self.state.ship_at(cell).map(|ship| {
            format!("{}{}", letter(ship.owner), symbol(order(self.frame, ship.owner, ship.id)))
        });
        let ground = match self.state.structure_at(cell) {
            Some(owner) => letter(owner).to_ascii_uppercase().to_string(),
            None if is_close => halite.to_string(),
            None if halite < 100 => ".".to_owned(),
            None => (halite / 100).min(9).to_string(),
        };
        if is_close { ship.unwrap_or_default() + &ground } else { ship.unwrap_or(ground) }
    }

    fn ships(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [columns, rows] = self.view();
        let is_in_view =
            |ship: &&Ship| columns.contains(&ship.cell.x) && rows.contains(&ship.cell.y);
        let mut table = table();
        table.set_header(["ship", "of", "at", "cargo", "under it", "order", ""]);
        for ship in self.state.ships().filter(is_in_view) {
            let order = order(self.frame, ship.owner, ship.id);
            let is_stuck =
                order.is_some_and(|it| it != Direction::Still) && !self.state.can_move(ship);
            let remarks = [(ship.inspired, "inspired"), (is_stuck, "cannot pay for the move")];
            table.add_row([
                ship.id.to_string(),
                letter(ship.owner).to_string(),
                ship.cell.to_string(),
                ship.cargo.to_string(),
                self.state.halite()[ship.cell].to_string(),
                order.map_or("build".to_owned(), |direction| direction.to_string()),
                remarks.iter().filter(|it| it.0).map(|it| it.1).collect::<Vec<_>>().join(", "),
            ]);
        }
        if table.is_empty() { Ok(()) } else { writeln!(f, "\n{}", padded(table)) }
    }

    fn events(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [columns, rows] = self.view();
        let is_in_view =
            |it: &&EventRecord| columns.contains(&it.cell().x) && rows.contains(&it.cell().y);
        for (index, event) in self.frame.events.iter().filter(is_in_view).enumerate() {
            let text = match event {
                EventRecord::Spawn { ship, .. } => format!("Ship {ship} is bought"),
                EventRecord::Construct { ship, .. } => format!("Ship {ship} becomes a dropoff"),
                EventRecord::Capture { old_ship, .. } => format!("Ship {old_ship} is captured"),
                EventRecord::Shipwreck { ships, .. } => {
                    let ships: Vec<_> = ships.iter().map(ShipId::to_string).collect();
                    format!("Ships {} sink", ships.join(" and "))
                }
            };
            writeln!(f, "{}{text} at {}.", if index == 0 { "\n" } else { "" }, event.cell())?;
        }
        Ok(())
    }

    /// The ship's orders around this turn, whose own is in brackets.
    fn history(&self, f: &mut Formatter<'_>, ship: ShipId) -> fmt::Result {
        let (now, frames) = (self.state.turn(), &self.replay.full_frames);
        let turns = now.saturating_sub(HISTORY)..(now + HISTORY + 1).min(frames.len() as u32 - 1);
        let orders = turns.filter_map(|turn| {
            let frame = &frames[turn as usize];
            let (owner, _) =
                frame.entities.iter().find(|(_, fleet)| fleet.get(ship.0).is_some())?;
            let symbol = symbol(order(frame, PlayerId(owner as u8), ship));
            Some((turn, if turn == now { format!("[{symbol}]") } else { symbol.to_string() }))
        });
        let (turns, symbols): (Vec<u32>, Vec<String>) = orders.unzip();
        let (Some(first), Some(last)) = (turns.first(), turns.last()) else { return Ok(()) };
        writeln!(f, "\nShip {ship}, turns {first} to {last}: {}", symbols.join(" "))
    }
}

impl Display for TextBoard<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (turn, last) = (self.state.turn(), self.replay.full_frames.len() as u32 - 2);
        match turn {
            _ if turn > last => writeln!(f, "The end, after turn {last}\n")?,
            _ => writeln!(f, "Turn {turn} of {last}, before its orders are played\n")?,
        }
        self.players(f)?;
        self.grid(f)?;
        self.ships(f)?;
        self.events(f)?;
        self.ship.map_or(Ok(()), |ship| self.history(f, ship))
    }
}

fn commands(frame: &Frame, player: PlayerId) -> impl Iterator<Item = Command> {
    frame.moves.get(player.0).into_iter().flatten().filter_map(|record| match *record {
        MoveRecord::Command(command) => Some(command),
        MoveRecord::Deposit(_) => None,
    })
}

/// Where a ship was told to go, or `None` if it was told to build.
fn order(frame: &Frame, owner: PlayerId, ship: ShipId) -> Option<Direction> {
    match commands(frame, owner).find(|command| command.ship() == Some(ship)) {
        Some(Command::Move(_, direction)) => Some(direction),
        Some(_) => None,
        None => Some(Direction::Still),
    }
}

fn symbol(order: Option<Direction>) -> char {
    order.map_or('!', |direction| ['^', 'v', '>', '<', '*'][direction as usize])
}

fn letter(player: PlayerId) -> char {
    char::from(b'a' + player.0)
}

fn table() -> comfy_table::Table {
    let mut table = comfy_table::Table::new();
    table.load_style(presets::NOTHING);
    table
}

fn padded(mut table: comfy_table::Table) -> String {
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}
