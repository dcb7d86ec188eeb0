//! A [`Board`] as text.

use std::{
    collections::HashMap,
    fmt::{self, Display, Formatter},
};

use comfy_table::{Table, presets};
use saltern_formats::{files::printable, timeline::EventKind};

use super::{Board, BoardEvent, BoardRemark, BoardShip};

impl Display for Board<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.turn, self.last_turn) {
            (turn, last) if turn > last => writeln!(f, "The end, after turn {last}\n")?,
            (turn, last) => writeln!(f, "Turn {turn} of {last}, before its orders are played\n")?,
        }
        self.write_players(f)?;
        self.write_grid(f)?;
        let structures = self.structures.iter().map(|structure| {
            let (owner, kind) = (letter(structure.owner), structure.kind);
            format!("The {kind} of {owner} is at ({}, {}).", structure.x, structure.y)
        });
        write_paragraph(f, structures)?;
        self.write_ships(f)?;
        write_paragraph(f, self.events.iter().map(event))?;
        write_paragraph(f, self.remarks.iter().map(remark))?;
        write_paragraph(f, self.history().into_iter())
    }
}

impl Board<'_> {
    fn write_players(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let rows = self.players.iter().map(|player| {
            [
                letter(player.seat).to_string(),
                player.seat.to_string(),
                printable(player.name),
                player.bank.to_string(),
                player.ships.to_string(),
                player.cargo.to_string(),
                format!("{:.0}%", 100.0 * player.win_chance),
                if player.spawns { "yes" } else { "no" }.to_owned(),
            ]
        });
        writeln!(
            f,
            "{}\n",
            table(["", "seat", "bot", "bank", "ships", "cargo", "chance", "spawns"], rows)
        )
    }

    fn write_grid(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let ships: HashMap<_, _> = self.ships.iter().map(|ship| ((ship.x, ship.y), ship)).collect();
        let structures = self.structures.iter();
        let owners: HashMap<_, _> = structures.map(|site| ((site.x, site.y), site.owner)).collect();
        let heading = |x: &u8| match x % 5 {
            _ if self.is_close => format!("{x:>7}"),
            0 => format!("{x:<10}"),
            _ => String::new(),
        };
        writeln!(f, "    {}", self.columns.iter().map(heading).collect::<String>().trim_end())?;
        for (&y, halite) in self.rows.iter().zip(&self.halite) {
            let cells = self.columns.iter().zip(halite).map(|(&x, &halite)| {
                let ship = ships
                    .get(&(x, y))
                    .map(|ship| format!("{}{}", letter(ship.owner), symbol(ship.order)));
                let ground = match owners.get(&(x, y)) {
                    Some(&owner) => letter(owner).to_ascii_uppercase().to_string(),
                    None if self.is_close => halite.to_string(),
                    None if halite < 100 => ".".to_owned(),
                    None => (halite / 100).min(9).to_string(),
                };
                match self.is_close {
                    true => format!("{:>7}", ship.unwrap_or_default() + &ground),
                    false => format!("{:<2}", ship.unwrap_or(ground)),
                }
            });
            writeln!(f, "{y:>3} {}", cells.collect::<String>().trim_end())?;
        }
        let halite =
            if self.is_close { "Numbers are halite" } else { "A digit is halite in hundreds" };
        writeln!(f, "\n{halite}. a is a ship, and A a structure, of the first player.")?;
        writeln!(f, "A ship's order follows it: ^ north, v south, > east, < west, * stay, ! build.")
    }

    fn write_ships(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let row = |ship: &BoardShip| {
            let under = self.structures.iter().find(|site| (site.x, site.y) == (ship.x, ship.y));
            let is_stuck = !ship.can_move && !matches!(ship.order, "stay" | "construct");
            let notes = [
                under.map(|site| format!("on the {} of {}", site.kind, letter(site.owner))),
                ship.inspired.then(|| "inspired".to_owned()),
                is_stuck.then(|| "cannot pay for the move".to_owned()),
            ];
            [
                ship.id.to_string(),
                letter(ship.owner).to_string(),
                format!("({}, {})", ship.x, ship.y),
                ship.cargo.to_string(),
                ship.halite.to_string(),
                ship.order.to_owned(),
                notes.into_iter().flatten().collect::<Vec<_>>().join(", "),
            ]
        };
        let headings = ["ship", "of", "at", "cargo", "under it", "order", ""];
        let ships = (!self.ships.is_empty()).then(|| table(headings, self.ships.iter().map(row)));
        write_paragraph(f, ships.into_iter())
    }

    /// The orders of the ship in focus, with this turn's in brackets.
    fn history(&self) -> Option<String> {
        let (ship, orders) = self.history.as_ref()?;
        let (first, last) = (orders.first()?.0, orders.last()?.0);
        let symbols = orders.iter().map(|&(turn, order)| match symbol(order) {
            symbol if turn == self.turn => format!("[{symbol}]"),
            symbol => symbol.to_string(),
        });
        Some(format!(
            "Ship {ship}, turns {first} to {last}: {}",
            symbols.collect::<Vec<_>>().join(" ")
        ))
    }
}

fn event(BoardEvent { kind, x, y, ships }: &BoardEvent) -> String {
    let ids = ships.iter().map(i64::to_string).collect::<Vec<_>>().join(" and ");
    match kind {
        EventKind::Spawn => format!("Ship {ids} is bought at ({x}, {y})."),
        EventKind::Dropoff => format!("Ship {ids} becomes a dropoff at ({x}, {y})."),
        EventKind::Capture => format!("Ship {ids} is captured at ({x}, {y})."),
        _ if ships.len() == 1 => format!("Ship {ids} and a new ship sink at ({x}, {y})."),
        _ => format!("Ships {ids} sink at ({x}, {y})."),
    }
}

fn remark(BoardRemark { seat, x, y, message, .. }: &BoardRemark<'_>) -> String {
    let author = seat.map(|seat| format!(" of {}", letter(seat))).unwrap_or_default();
    format!("Remark{author} at ({x}, {y}): {}", printable(&message.replace('\n', " ")))
}

/// Writes an empty line and then `lines`, if there are any.
fn write_paragraph(f: &mut Formatter<'_>, lines: impl Iterator<Item = String>) -> fmt::Result {
    let mut lines = lines.enumerate();
    lines.try_for_each(|(index, line)| writeln!(f, "{}{line}", if index == 0 { "\n" } else { "" }))
}

fn symbol(order: &str) -> char {
    match order {
        "north" => '^',
        "south" => 'v',
        "east" => '>',
        "west" => '<',
        "construct" => '!',
        _ => '*',
    }
}

fn letter(seat: u8) -> char {
    char::from(b'a' + seat)
}

fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(headings).add_rows(rows);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    table.trim_fmt()
}
