//! Faults that can be planted in any bot, by changing what it sees or overruling its orders.

use fastrand::Rng;
use saltern_bots::Bot;
use saltern_game::{Cell, Command, Direction, PlayerId, Setup, Ship, ShipId, State};
use saltern_tactics::{MoveCosts, MoveSolver, Nearest};

/// Each fault's name, which begins with the kind of finding that it should lead to.
pub const FAULTS: [&str; 15] = [
    "self_collision",
    "lost_trade",
    "cargo_afloat",
    "late_ships",
    "too_few_ships",
    "bad_dropoff",
    "missing_dropoff",
    "idle_ships",
    "traffic: to and fro",
    "traffic: never follows a ship",
    "early_return",
    "poor_mining: stays",
    "poor_mining: leaves",
    "missed_inspiration",
    "terminated",
];

/// A sound bot with one fault.
#[derive(Clone)]
pub struct Planted {
    bot: Box<dyn Bot>,
    fault: &'static str,
    me: PlayerId,
    rng: Rng,
    /// The ships that the fault has taken over, and those that mined in the last turn.
    marked: Vec<ShipId>,
    mined: Vec<ShipId>,
}

impl Planted {
    pub fn new(bot: Box<dyn Bot>, fault: &'static str, me: PlayerId) -> Self {
        Self { bot, fault, me, rng: Rng::with_seed(1), marked: Vec::new(), mined: Vec::new() }
    }

    /// The position as the bot is shown it, if that is not the true one.
    fn illusion(&self, state: &State) -> Option<State> {
        let change: fn(&mut Setup) = match self.fault {
            "cargo_afloat" if state.turns_left() < 60 => |setup| setup.constants.max_turns += 100,
            "missed_inspiration" => |setup| setup.constants.inspiration_enabled = false,
            "too_few_ships" if state.player(self.me).ships.len() >= 12 => {
                |setup| setup.players.iter_mut().for_each(|player| player.bank = 0)
            }
            _ => return None,
        };
        let mut setup = state.to_setup();
        change(&mut setup);
        State::new(setup).ok()
    }

    /// The cell to which the fault sends `ship`, in place of the `chosen` one.
    fn overrule(&mut self, state: &State, ship: &Ship, chosen: Cell, home: Cell) -> Option<Cell> {
        let (torus, halite) = (state.torus(), state.halite());
        let neighbours = torus.neighbours(ship.cell);
        let is_mining = ship.cargo < 900 && ship.cell != home && state.turns_left() > 40;
        match self.fault {
            "lost_trade" if ship.cargo > 400 && state.turn() > 100 && ship.id.0 % 3 == 0 => {
                let is_light =
                    |other: &Ship| other.owner != self.me && other.cargo + 300 < ship.cargo;
                let near = state.ships().filter(|other| torus.distance(other.cell, ship.cell) <= 2);
                let enemy = near.copied().find(is_light)?;
                neighbours.into_iter().min_by_key(|&cell| torus.distance(cell, enemy.cell))
            }
            "never gets home" if ship.cargo > 0 && chosen == home => {
                neighbours.into_iter().max_by_key(|&cell| torus.distance(cell, home))
            }
            "idle_ships" => {
                let is_idle =
                    state.turn() > 100 && ship.id.0 % 5 == 0 && torus.distance(ship.cell, home) > 3;
                (is_idle && ship.cargo < 200 && self.mark(ship) || self.marked.contains(&ship.id))
                    .then_some(ship.cell)
                    .filter(|_| state.turns_left() > 40)
            }
            "traffic: to and fro" if chosen != ship.cell && state.turns_left() > 40 => {
                let (dx, dy) = torus.offset(ship.cell, chosen);
                (self.rng.u8(..8) == 0).then(|| torus.shift(ship.cell, -dx, -dy))
            }
            "traffic: never follows a ship" if state.turns_left() > 40 => {
                let is_taken = state.ship_at(chosen).is_some() && self.rng.u8(..8) > 0;
                is_taken.then_some(ship.cell)
            }
            "early_return" => {
                self.marked.retain(|&id| id != ship.id || ship.cell != home);
                let returns =
                    ship.cargo >= 350 && self.mark(ship) || self.marked.contains(&ship.id);
                let is_clear = |&cell: &Cell| {
                    let mut near = torus.neighbours(cell).into_iter().chain([cell]);
                    near.all(|cell| state.ship_at(cell).is_none_or(|other| other.owner == self.me))
                };
                let ways = neighbours.into_iter().filter(is_clear);
                let nearer =
                    ways.filter(|&way| torus.distance(way, home) < torus.distance(ship.cell, home));
                nearer.min_by_key(|&cell| halite[cell]).filter(|_| returns)
            }
            "poor_mining: stays" if is_mining && self.mined.contains(&ship.id) => {
                (halite[ship.cell] > 10).then_some(ship.cell)
            }
            "poor_mining: leaves" if is_mining && self.mined.contains(&ship.id) => {
                let free = neighbours.into_iter().filter(|&cell| state.ship_at(cell).is_none());
                free.max_by_key(|_| self.rng.u32(..)).filter(|_| chosen == ship.cell)
            }
            _ => None,
        }
    }

    fn mark(&mut self, ship: &Ship) -> bool {
        if !self.marked.contains(&ship.id) {
            self.marked.push(ship.id);
        }
        true
    }

    /// Whether the fault buys a ship, where the bot `wants` one or not.
    fn spawns(&self, state: &State, wants: bool) -> bool {
        let progress = state.turn() * 100 / state.constants().max_turns;
        match self.fault {
            "late_ships" if (75..93).contains(&progress) => state.turn().is_multiple_of(4),
            "cargo_afloat" if progress > 80 => false,
            _ => wants,
        }
    }

    /// Sends one ship onto the cell where another of ours will be.
    fn collide(&self, state: &State, commands: &mut Vec<Command>) {
        let player = state.player(self.me);
        for ship in player.ships.iter().filter(|ship| state.can_move(ship)) {
            let others = player.ships.iter().filter(|other| other.id != ship.id);
            let cells: Vec<_> = others.map(|other| destination(state, other, commands)).collect();
            let hits = |way: &Direction| cells.contains(&state.torus().step(ship.cell, *way));
            if let Some(way) = Direction::CARDINAL.into_iter().find(hits) {
                commands.retain(|command| command.ship() != Some(ship.id));
                return commands.push(Command::Move(ship.id, way));
            }
        }
    }
}

impl Bot for Planted {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let illusion = self.illusion(state);
        let orders = self.bot.play(illusion.as_ref().unwrap_or(state));
        let (player, turn, homes) =
            (state.player(self.me), state.turn(), Nearest::homes(state, self.me));
        let mut builder =
            player.ships.iter().find(|other| orders.contains(&Command::Construct(other.id)));
        if self.fault == "bad_dropoff"
            && turn > 240
            && turn.is_multiple_of(30)
            && state.turns_left() > 40
        {
            builder =
                player.ships.iter().find(|other| (1..=3).contains(&homes.distance(other.cell)));
        }
        builder = builder.filter(|other| state.construct_cost(other) <= player.bank);

        let mut fleet = Vec::new();
        for ship in player.ships.iter().filter(|ship| Some(*ship) != builder) {
            let chosen = destination(state, ship, &orders);
            let forced = self.overrule(state, ship, chosen, homes.site(ship.cell));
            let cost = |cell| match cell {
                _ if Some(cell) == forced => -2.0,
                _ if cell == chosen => 0.0,
                _ if cell == ship.cell => 1.0,
                _ => 3.0,
            };
            let piles = state.turns_left() < 40 && chosen == homes.site(ship.cell);
            fleet.push(MoveCosts::by_cell(state, ship, cost).stacking(piles));
        }
        let bank = player.bank - builder.map_or(0, |ship| state.construct_cost(ship));
        let spawns = self.spawns(state, orders.contains(&Command::Spawn)) && bank >= 1000;
        let mut commands = MoveSolver::default().commands(state, self.me, &fleet, spawns);
        match self.fault {
            "self_collision" if turn.is_multiple_of(40) && turn > 60 && state.turns_left() > 80 => {
                self.collide(state, &mut commands);
            }
            "terminated" if turn == 200 => commands.extend([Command::Spawn; 2]),
            _ => {}
        }
        commands.extend(
            builder
                .filter(|other| commands.iter().all(|order| order.ship() != Some(other.id)))
                .map(|other| Command::Construct(other.id)),
        );
        let is_stay =
            |ship: &&Ship| destination(state, ship, &commands) == ship.cell && state.can_move(ship);
        self.mined = player.ships.iter().filter(is_stay).map(|ship| ship.id).collect();
        commands
    }
}

fn destination(state: &State, ship: &Ship, commands: &[Command]) -> Cell {
    match commands.iter().find(|command| command.ship() == Some(ship.id)) {
        Some(&Command::Move(_, way)) if state.can_move(ship) => state.torus().step(ship.cell, way),
        _ => ship.cell,
    }
}
