//! The champion taking over one part of another bot's play. `docs/review.md` defines the parts.
//!
//! Both see every position and give all their orders. Two bots that steer one ship in turn pull it
//! different ways, so a ship changes hands only when its errand ends, or for a turn in a fight.

use std::collections::BTreeSet;

use saltern_game::{Cell, Command, Direction, Grid, Halite, PlayerId, Ship, ShipId, State};
use saltern_tactics::{MoveCosts, MoveSolver};
use serde::{Deserialize, Serialize};

use crate::{
    BuiltIn,
    champion::{Appraisal, Champion, ShipAppraisal},
    steering,
    view::PlayerView,
};

/// What it costs to hold back one of the bot's ships, and to send it another way, in holds.
const HOLD_BACK: f32 = 0.1;
const DIVERT: f32 = 0.15;
/// A ship is in a fight if a collision is expected to cost or gain this many holds. The bot's order
/// is a mistake in that fight if its risk exceeds that of the champion's by as much.
const MISTAKE: f32 = 0.03;
/// Picking up a wreck is part of a fight for this many turns.
const SALVAGE_TURNS: u32 = 10;
/// [`Spawning::More`] and [`Spawning::Fewer`] change the number of ships by this share.
const FLEET_CHANGE: f32 = 0.3;
/// A dropoff of the bot's own game is sought from this many turns before its time there, and until
/// this many after.
const SITE_LEAD: u32 = 8;
const SITE_PATIENCE: u32 = 60;

/// A part of a bot's play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// Steering a ship from a structure until it is laden.
    Mining,
    /// Steering a laden ship until it has unloaded.
    Hauling,
    /// Avoiding bad collisions with enemies, and seeking good ones.
    Fights,
    /// Buying ships.
    Spawns,
    /// Building dropoffs.
    Dropoffs,
    /// Everything in the last turns.
    Ending,
}

impl Part {
    /// Every part.
    pub const ALL: [Self; 6] =
        [Self::Mining, Self::Hauling, Self::Fights, Self::Spawns, Self::Dropoffs, Self::Ending];

    /// Its name, in text and in JSON.
    pub const fn key(self) -> &'static str {
        ["mining", "hauling", "fights", "spawns", "dropoffs", "ending"][self as usize]
    }

    /// How many last turns of the game in `state` are its [ending](Self::Ending).
    pub fn ending_turns(state: &State) -> u32 {
        let side = state.torus().width().midpoint(state.torus().height());
        (side as u32).min(state.constants().max_turns / 4)
    }
}

/// How ships are bought when [`Part::Spawns`] is taken over. The champion's rule suits a strong miner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spawning {
    /// By the champion's rule.
    #[default]
    Champion,
    /// As the bot does, and then 30% more.
    More,
    /// As the bot does, but 30% fewer.
    Fewer,
}

/// What the bot did when it played the same map alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct OwnGame {
    /// The cargo from which its ships usually turned home.
    pub load: Halite,
    /// The turns on which it bought ships.
    pub spawns: Vec<u32>,
    /// The turn, column and row of each of its dropoffs.
    pub dropoffs: Vec<(u32, u8, u8)>,
}

/// What the champion is to take over in one game.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Takeover {
    /// The bot's seat.
    pub seat: u8,
    /// The part.
    pub part: Part,
    /// For [`Part::Spawns`].
    pub spawning: Spawning,
    /// The bot's own game on this map.
    pub own: OwnGame,
}

/// A [`Takeover`] in the course of its game.
pub struct RunningTakeover {
    takeover: Takeover,
    champion: Champion,
    /// Whether the bot has given other orders than the champion yet.
    has_differed: bool,
    /// The ships that are on their way to unload.
    hauling: BTreeSet<ShipId>,
    /// The ships whose order to build was refused. The bot would keep them waiting on the site.
    stranded: BTreeSet<ShipId>,
    /// The halite of the last turn, and the cells on which cargo has lately spilled, with the turn.
    halite: Grid<Halite>,
    spills: Vec<(Cell, u32)>,
    bought: usize,
    solver: MoveSolver,
}

/// One turn: the position, the bot's orders, and the champion's view.
struct Turn<'a> {
    view: PlayerView<'a>,
    orders: &'a [Command],
    champion: &'a Appraisal,
    hold: f32,
}

impl Takeover {
    /// Begins in `state`.
    pub fn start(&self, state: &State) -> RunningTakeover {
        RunningTakeover {
            takeover: self.clone(),
            champion: Champion::with_settings(champion().parameters(), state, PlayerId(self.seat)),
            has_differed: false,
            hauling: BTreeSet::new(),
            stranded: BTreeSet::new(),
            halite: state.halite().clone(),
            spills: Vec::new(),
            bought: 0,
            solver: MoveSolver::default(),
        }
    }
}

fn champion() -> BuiltIn {
    BuiltIn::named("champion").expect("a built-in bot")
}

impl RunningTakeover {
    /// Replaces some of the `commands` that `seat` gave in `state`. Other seats' commands, and
    /// illegal ones, stay as they are.
    pub fn amend(&mut self, state: &State, seat: PlayerId, commands: &mut Vec<Command>) {
        if seat.0 != self.takeover.seat || !state.violations(seat, commands).is_empty() {
            return;
        }
        let mut appraisal = self.champion.appraise(state);
        if !self.has_differed && appraisal.commands != *commands {
            self.has_differed = true;
            // Otherwise the champion would send ships to a dropoff that nobody is going to build.
            if self.takeover.part != Part::Dropoffs {
                let settings = champion().without_dropoffs().expect("it has the setting");
                self.champion = Champion::with_settings(settings.parameters(), state, seat);
                appraisal = self.champion.appraise(state);
            }
        }
        let (view, hold) = (PlayerView { state, me: seat }, state.constants().max_energy as f32);
        let turn = Turn { view, orders: commands, champion: &appraisal, hold };
        self.follow_errands(&turn);
        self.follow_spills(state);
        let is_ending = state.turns_left() <= Part::ending_turns(state);
        if self.has_differed || self.takeover.spawning != Spawning::Champion {
            match (self.takeover.part, is_ending) {
                (Part::Ending, true) => *commands = appraisal.commands,
                (Part::Ending, false) | (Part::Mining | Part::Hauling | Part::Fights, true) => {}
                _ => *commands = self.merge(&turn, is_ending),
            }
        }
        self.bought += usize::from(commands.contains(&Command::Spawn));
    }

    fn follow_errands(&mut self, turn: &Turn) {
        for ship in turn.view.ships() {
            let is_homebound = turn.appraisal(ship).is_some_and(|ship| ship.is_homebound);
            if turn.view.is_home(ship.cell) {
                self.hauling.remove(&ship.id);
                self.stranded.remove(&ship.id);
            } else if is_homebound || ship.cargo >= self.takeover.own.load {
                self.hauling.insert(ship.id);
            }
            if self.takeover.part == Part::Dropoffs && turn.builds(ship) {
                self.stranded.insert(ship.id);
            }
        }
    }

    fn follow_spills(&mut self, state: &State) {
        self.spills.retain(|&(_, turn)| state.turn() < turn + SALVAGE_TURNS);
        let spilled =
            state.torus().cells().filter(|&cell| state.halite()[cell] > self.halite[cell]);
        self.spills.extend(spilled.map(|cell| (cell, state.turn())));
        self.halite.clone_from(state.halite());
    }

    /// The orders of both, made into one set in which no ship is sunk that the bot would not sink.
    fn merge(&mut self, turn: &Turn, is_ending: bool) -> Vec<Command> {
        let (view, state, me) = (turn.view, turn.view.state, turn.view.me);
        let may_build = self.takeover.part != Part::Dropoffs;
        let mut builders: Vec<_> =
            view.ships().iter().filter(|ship| may_build && turn.builds(ship)).collect();
        let site = self.site(turn).filter(|_| builders.is_empty() && !is_ending);
        let settler = site.and_then(|site| turn.settler(site));
        builders.extend(settler.filter(|ship| {
            Some(ship.cell) == site && state.construct_cost(ship) <= view.player().bank
        }));
        let price: Halite = builders.iter().map(|ship| state.construct_cost(ship)).sum();
        let savings = site.filter(|_| builders.is_empty()).map_or(0, |site| turn.site_price(site));
        let spare = view.player().bank - price - savings;
        let spawns = self.wants_ship(turn) && spare >= state.constants().new_entity_energy_cost;

        let sailing = view.ships().iter().filter(|ship| !builders.contains(ship));
        let taken = |ship: &Ship| match site {
            Some(site) if Some(ship) == settler => Some(turn.towards(ship, site)),
            // The bot may be keeping its shipyard clear for a ship that it does not get.
            _ if turn.spawns() && !spawns && self.is_about_to_unload(turn, ship) => {
                turn.appraisal(ship).map(|appraisal| appraisal.moves)
            }
            _ if is_ending => None,
            _ => self.champions_moves(turn, ship),
        };
        let fleet: Vec<_> = sailing.map(|ship| (ship, taken(ship))).collect();
        let built = builders.iter().map(|ship| Command::Construct(ship.id));
        let built_as_ordered =
            view.ships().iter().all(|ship| turn.builds(ship) == builders.contains(&ship));
        if built_as_ordered && spawns == turn.spawns() && fleet.iter().all(|ship| ship.1.is_none())
        {
            return turn.orders.to_vec();
        }

        // Mending the bot's own collisions would be credited to whichever part is tried.
        let left_to_bot = fleet.iter().filter(|(_, moves)| moves.is_none());
        let mut cells: Vec<_> = left_to_bot.map(|(ship, _)| turn.destination(ship)).collect();
        cells.sort_unstable_by_key(|&cell| state.torus().index(cell));
        let wrecks: Vec<_> =
            cells.windows(2).filter(|pair| pair[0] == pair[1]).map(|pair| pair[0]).collect();
        let (mut commands, mut costs) = (Vec::from_iter(built), Vec::new());
        for (ship, moves) in fleet {
            if moves.is_none() && wrecks.contains(&turn.destination(ship)) {
                commands.push(Command::Move(ship.id, turn.way(ship, turn.orders)));
                continue;
            }
            let mut moves = moves.unwrap_or_else(|| turn.as_ordered(ship));
            for (way, cost) in Direction::ALL.into_iter().zip(&mut moves.costs) {
                let is_wreck = wrecks.contains(&state.torus().step(ship.cell, way));
                *cost += f32::from(is_wreck) * 10.0 * turn.hold;
            }
            costs.push(moves);
        }
        let spawns = spawns && !wrecks.contains(&view.player().shipyard);
        commands.extend(self.solver.commands(state, me, &costs, spawns));
        commands
    }

    fn is_about_to_unload(&self, turn: &Turn, ship: &Ship) -> bool {
        self.hauling.contains(&ship.id)
            && turn.view.distance(ship.cell, turn.view.player().shipyard) == 1
    }

    /// The champion's costs for a ship, if it steers that ship in this turn.
    fn champions_moves(&self, turn: &Turn, ship: &Ship) -> Option<MoveCosts> {
        let (appraisal, is_hauling) = (turn.appraisal(ship)?, self.hauling.contains(&ship.id));
        let [ordered, advised] =
            [turn.orders, &turn.champion.commands].map(|orders| turn.way(ship, orders) as usize);
        let risks = appraisal.risks;
        let is_mistake = risks[ordered] - risks[advised] > MISTAKE * turn.hold;
        // Mistakes in fights are left to the bot, or mending them would be credited to these parts too.
        let is_taken = match self.takeover.part {
            Part::Mining => !is_hauling && !is_mistake,
            Part::Hauling => is_hauling && (!is_mistake || turn.is_near_home(ship)),
            Part::Fights => {
                let is_at_stake = risks.iter().any(|risk| risk.abs() > MISTAKE * turn.hold);
                is_at_stake || self.spills.iter().any(|&(cell, _)| cell == appraisal.target)
            }
            // A bot that builds no dropoffs may not know how to use one.
            Part::Dropoffs => {
                let shows_way = self.takeover.own.dropoffs.is_empty() && is_hauling;
                self.stranded.contains(&ship.id) || shows_way && turn.is_nearer_a_dropoff(ship)
            }
            Part::Spawns | Part::Ending => false,
        };
        is_taken.then_some(appraisal.moves)
    }

    /// Where a dropoff is to be built next. A bot cannot send a ship to its site while the champion
    /// steers that ship or spends the money, so the dropoffs of its own game are then built for it.
    fn site(&self, turn: &Turn) -> Option<Cell> {
        let state = turn.view.state;
        match self.takeover.part {
            Part::Dropoffs => turn.champion.site,
            Part::Fights | Part::Ending => None,
            Part::Mining | Part::Hauling | Part::Spawns => {
                let missing = self.takeover.own.dropoffs.iter();
                let mut missing = missing.skip(turn.view.player().dropoffs.len());
                missing.find_map(|&(time, x, y)| {
                    let turns = time.saturating_sub(SITE_LEAD)..time + SITE_PATIENCE;
                    let site = Cell::new(x, y);
                    let is_free = state.structure_at(site).is_none();
                    (turns.contains(&state.turn()) && is_free).then_some(site)
                })
            }
        }
    }

    fn wants_ship(&self, turn: &Turn) -> bool {
        let own = &self.takeover.own.spawns;
        let change = (FLEET_CHANGE * own.len() as f32).ceil() as usize;
        match (self.takeover.part, self.takeover.spawning) {
            (Part::Spawns, Spawning::Champion) => turn.champion.spawns,
            (Part::Spawns, Spawning::More) => {
                let has_stopped = own.last().is_none_or(|&last| turn.view.state.turn() > last);
                turn.spawns() || has_stopped && self.bought < own.len() + change.max(1)
            }
            (Part::Spawns, Spawning::Fewer) => turn.spawns() && self.bought + change < own.len(),
            // The bot has set money aside for a dropoff that it does not get.
            (Part::Dropoffs, _) if turn.view.ships().iter().any(|ship| turn.builds(ship)) => {
                turn.spawns() || own.last().is_some_and(|&last| turn.view.state.turn() <= last)
            }
            _ => turn.spawns(),
        }
    }
}

impl<'a> Turn<'a> {
    fn appraisal(&self, ship: &Ship) -> Option<&'a ShipAppraisal> {
        let ships = &self.champion.ships;
        Some(&ships[ships.binary_search_by_key(&ship.id, |other| other.moves.ship.id).ok()?])
    }

    fn spawns(&self) -> bool {
        self.orders.contains(&Command::Spawn)
    }

    fn builds(&self, ship: &Ship) -> bool {
        self.orders.contains(&Command::Construct(ship.id))
    }

    /// The way that `orders` move `ship`.
    fn way(&self, ship: &Ship, orders: &[Command]) -> Direction {
        match orders.iter().find(|order| order.ship() == Some(ship.id)) {
            Some(&Command::Move(_, way)) if self.view.state.can_move(ship) => way,
            _ => Direction::Still,
        }
    }

    /// Where the bot sends `ship`.
    fn destination(&self, ship: &Ship) -> Cell {
        self.view.state.torus().step(ship.cell, self.way(ship, self.orders))
    }

    /// Costs under which `ship` follows the bot's order, unless another ship needs that cell more.
    fn as_ordered(&self, ship: &Ship) -> MoveCosts {
        let ordered = self.way(ship, self.orders);
        let risks = self.appraisal(ship).map_or([0.0; 5], |ship| ship.risks);
        let costs = Direction::ALL.map(|way| match way {
            _ if way == ordered => 0.0,
            Direction::Still => HOLD_BACK * self.hold + risks[way as usize].max(0.0),
            _ => DIVERT * self.hold + risks[way as usize].max(0.0),
        });
        MoveCosts { ship: *ship, costs, may_stack: false }
    }

    /// Costs under which `ship` goes to `site` and waits there.
    fn towards(&self, ship: &Ship, site: Cell) -> MoveCosts {
        let risks = self.appraisal(ship).map_or([0.0; 5], |ship| ship.risks);
        let progress = steering::progress(self.view, ship, site);
        let costs =
            std::array::from_fn(|way| DIVERT * self.hold * progress[way] + risks[way].max(0.0));
        MoveCosts { ship: *ship, costs, may_stack: false }
    }

    /// What the bank must hold for a dropoff on `site`, if the ship brings half a hold.
    fn site_price(&self, site: Cell) -> Halite {
        let (state, constants) = (self.view.state, self.view.state.constants());
        (constants.dropoff_cost - state.halite()[site] - constants.max_energy / 2).max(0)
    }

    /// The ship that is to build on `site`, once half of the money is there.
    fn settler(&self, site: Cell) -> Option<&'a Ship> {
        let nearest =
            self.view.ships().iter().min_by_key(|ship| self.view.distance(ship.cell, site));
        nearest.filter(|_| 2 * self.view.player().bank >= self.site_price(site))
    }

    /// Whether `ship` is about to unload. Entering a blocked structure is then a matter of hauling.
    fn is_near_home(&self, ship: &Ship) -> bool {
        self.view.player().structures().any(|home| self.view.distance(ship.cell, home) <= 1)
    }

    fn is_nearer_a_dropoff(&self, ship: &Ship) -> bool {
        let (player, distance) = (self.view.player(), |cell| self.view.distance(ship.cell, cell));
        player.dropoffs.iter().any(|dropoff| distance(dropoff.cell) < distance(player.shipyard))
    }
}
