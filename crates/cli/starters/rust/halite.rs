//! The game as a bot sees it, and the talk with the engine. You should not need to change this.

#![allow(dead_code, reason = "the starter does not use all of it yet")]

use std::{
    fmt,
    fs::File,
    io::{Write, stdin},
    sync::{Arc, OnceLock},
};

/// `x` grows to the east, and `y` to the south.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub x: i32,
    pub y: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Stay,
    North,
    South,
    East,
    West,
}

impl Direction {
    pub const ALL: [Self; 5] = [Self::Stay, Self::North, Self::South, Self::East, Self::West];
}

#[derive(Clone, Copy, Debug)]
pub enum Command {
    Spawn,
    /// Turns the ship with this id into a dropoff.
    Construct(i32),
    Move(i32, Direction),
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LETTERS: [char; 5] = ['o', 'n', 's', 'e', 'w'];
        match *self {
            Self::Spawn => write!(f, "g"),
            Self::Construct(ship) => write!(f, "c {ship}"),
            Self::Move(ship, way) => write!(f, "m {ship} {}", LETTERS[way as usize]),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Ship {
    pub id: i32,
    pub cell: Cell,
    pub cargo: i32,
}

#[derive(Clone, Debug)]
pub struct Player {
    pub shipyard: Cell,
    pub bank: i32,
    pub ships: Vec<Ship>,
    pub dropoffs: Vec<Cell>,
}

#[derive(Clone, Debug)]
pub struct Game {
    pub width: i32,
    pub height: i32,
    pub turn: i32,
    pub players: Vec<Player>,
    pub seat: usize,
    pub max_turns: i32,
    pub ship_cost: i32,
    pub dropoff_cost: i32,
    pub hold: i32,
    move_cost_ratio: i32,
    rows: Vec<Vec<i32>>,
    flog: Arc<OnceLock<File>>,
}

impl Game {
    pub fn me(&self) -> &Player {
        &self.players[self.seat]
    }

    /// This turn included.
    pub fn turns_left(&self) -> i32 {
        self.max_turns - self.turn + 1
    }

    pub fn halite(&self, cell: Cell) -> i32 {
        self.rows[cell.y as usize][cell.x as usize]
    }

    /// The map wraps at every edge.
    pub fn shift(&self, cell: Cell, dx: i32, dy: i32) -> Cell {
        let x = (cell.x + dx).rem_euclid(self.width);
        let y = (cell.y + dy).rem_euclid(self.height);
        Cell { x, y }
    }

    pub fn step(&self, cell: Cell, direction: Direction) -> Cell {
        let (dx, dy) = [(0, 0), (0, -1), (0, 1), (1, 0), (-1, 0)][direction as usize];
        self.shift(cell, dx, dy)
    }

    pub fn distance(&self, a: Cell, b: Cell) -> i32 {
        let (dx, dy) = ((a.x - b.x).abs(), (a.y - b.y).abs());
        dx.min(self.width - dx) + dy.min(self.height - dy)
    }

    pub fn can_move(&self, ship: &Ship) -> bool {
        ship.cargo >= self.halite(ship.cell) / self.move_cost_ratio
    }

    /// Writes a remark about a cell to seat-N.flog, for `saltern view --flog`.
    pub fn log(&self, Cell { x, y }: Cell, text: &str) {
        let separator = if self.flog.get().is_some() { ',' } else { '[' };
        let create = || File::create(format!("seat-{}.flog", self.seat)).expect("a new f-log");
        let text = text.replace('\\', "\\\\").replace('"', "\\\"");
        let (turn, text) = (self.turn, text.replace(char::is_control, " "));
        let remark =
            format!("{separator}\n{{\"t\":{turn},\"x\":{x},\"y\":{y},\"msg\":\"{text}\"}}");
        let mut file = self.flog.get_or_init(create);
        file.write_all(remark.as_bytes()).expect("room on the disk");
    }

    fn read_start() -> Option<Self> {
        let constants = line()?;
        let constant = |name: &str| {
            let (_, rest) = constants.split_once(&format!("\"{name}\":"))?;
            rest.split([',', '}']).next()?.trim().parse().ok()
        };
        let [count, seat] = numbers()?;
        let mut players = Vec::new();
        for _ in 0..count {
            let [_, x, y] = numbers()?;
            players.push(Player {
                shipyard: Cell { x, y },
                bank: 0,
                ships: Vec::new(),
                dropoffs: Vec::new(),
            });
        }
        let [width, height] = numbers()?;
        Some(Self {
            width,
            height,
            turn: 0,
            players,
            seat: seat as usize,
            max_turns: constant("MAX_TURNS")?,
            ship_cost: constant("NEW_ENTITY_ENERGY_COST")?,
            dropoff_cost: constant("DROPOFF_COST")?,
            hold: constant("MAX_ENERGY")?,
            move_cost_ratio: constant("MOVE_COST_RATIO")?,
            rows: (0..height).map(|_| row()).collect::<Option<_>>()?,
            flog: Arc::default(),
        })
    }

    fn read_turn(&mut self) -> Option<()> {
        [self.turn] = numbers()?;
        for _ in 0..self.players.len() {
            let [seat, ships, dropoffs, bank] = numbers()?;
            let player = &mut self.players[seat as usize];
            player.bank = bank;
            player.ships.clear();
            for _ in 0..ships {
                let [id, x, y, cargo] = numbers()?;
                let cell = Cell { x, y };
                player.ships.push(Ship { id, cell, cargo });
            }
            player.ships.sort_by_key(|ship| ship.id);
            player.dropoffs.clear();
            for _ in 0..dropoffs {
                let [_, x, y] = numbers()?;
                player.dropoffs.push(Cell { x, y });
            }
        }
        let [changes] = numbers()?;
        for _ in 0..changes {
            let [x, y, amount] = numbers()?;
            self.rows[y as usize][x as usize] = amount;
        }
        Some(())
    }
}

/// Answers each turn with the commands from `play`, until the game ends. The engine reads stdout,
/// so print anything else with `eprintln!`.
pub fn run(name: &str, mut play: impl FnMut(&Game) -> Vec<Command>) {
    let mut game = Game::read_start().expect("an engine's greeting: run me with `saltern play`");
    println!("{name}");
    while game.read_turn().is_some() {
        let commands: Vec<_> = play(&game).iter().map(Command::to_string).collect();
        println!("{}", commands.join(" "));
    }
}

fn line() -> Option<String> {
    stdin().lines().next()?.ok()
}

fn row() -> Option<Vec<i32>> {
    let line = line()?;
    let words = line.split_whitespace();
    words.map(|word| word.parse().ok()).collect()
}

fn numbers<const N: usize>() -> Option<[i32; N]> {
    row()?.try_into().ok()
}
