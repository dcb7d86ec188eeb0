//! The sparring bots: opponents for duels that play as no sensible bot would, to expose weak spots.

use saltern_game::{Cell, Command, Direction, Player, PlayerId, Ship, ShipId, State};
use saltern_tactics::{MoveCosts, MoveSolver};

use crate::{Bot, definition::Definition, hpt::Hpt, parameters::ParameterSet};

parameters! {
    /// The sparring bots have nothing to set.
    pub(crate) struct Parameters {}
}

/// Declares bots that differ only in the way that they are started.
macro_rules! sparring_bots {
    ($($bot:ident($inner:ty), $name:literal, $summary:literal, $start:expr;)*) => {$(
        #[derive(Clone)]
        pub(crate) struct $bot($inner);

        impl Definition for $bot {
            const NAME: &str = $name;
            const REVISION: u32 = 1;
            const SUMMARY: &str = concat!("Sparring: ", $summary);
            type Parameters = Parameters;

            fn start(_: &Parameters, state: &State, me: PlayerId) -> Self {
                let start: fn(&State, PlayerId) -> $inner = $start;
                Self(start(state, me))
            }
        }

        impl Bot for $bot {
            fn play(&mut self, state: &State) -> Vec<Command> {
                self.0.play(state)
            }
        }
    )*};
}

sparring_bots! {
    Kamikaze(Chasers), "kamikaze", "spends its bank on ships that ram, from turn 2",
        |_, me| Chasers { me, first_turn: 2 };
    LateKamikaze(Chasers), "late-kamikaze", "spends its bank on ships that ram, from turn 12",
        |_, me| Chasers { me, first_turn: 12 };
    Rammer(Saboteurs), "rammer", "hpt, with three ships that chase laden enemies",
        |state, me| Saboteurs::new(state, me, 3, richest_enemy);
    Camper(Saboteurs), "camper", "hpt, with four ships around the enemy's shipyard",
        |state, me| Saboteurs::new(state, me, 4, shipyard_entrance);
    Squatter(Saboteurs), "squatter", "hpt, with one ship on the enemy's shipyard",
        |state, me| Saboteurs::new(state, me, 1, |_, enemy, _, _| enemy.shipyard);
    Mirror(Copier), "mirror", "repeats the enemy's moves on its own half, a turn late",
        |_, me| Copier { me, pairs: Vec::new() };
}

fn opponent(state: &State, me: PlayerId) -> &Player {
    &state.players()[(me.index() + 1) % state.players().len()]
}

/// The costs of heading for `target`, over the cells with less halite.
fn towards(state: &State, ship: &Ship, target: Cell) -> MoveCosts {
    let fuel = |cell| if cell == target { 0.0 } else { state.halite()[cell] as f32 / 2000.0 };
    MoveCosts::by_cell(state, ship, |cell| state.torus().distance(cell, target) as f32 + fuel(cell))
}

fn can_spawn(state: &State, me: PlayerId) -> bool {
    state.player(me).bank >= state.constants().new_entity_energy_cost
}

/// Spends its bank on ships that ram the nearest enemy. It buys them later than its opponent, and
/// so wins if both lose their last ship with empty banks.
#[derive(Clone)]
struct Chasers {
    me: PlayerId,
    first_turn: u32,
}

impl Chasers {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let chase = |ship: &Ship| {
            let enemies = opponent(state, self.me).ships.iter().map(|enemy| enemy.cell);
            let nearest = enemies.min_by_key(|&cell| state.torus().distance(ship.cell, cell));
            towards(state, ship, nearest.unwrap_or(ship.cell))
        };
        let costs: Vec<_> = state.player(self.me).ships.iter().map(chase).collect();
        let spawns = state.turn() >= self.first_turn && can_spawn(state, self.me);
        MoveSolver::default().commands(state, self.me, &costs, spawns)
    }
}

/// Where a saboteur goes, given the opponent, its ship and its number among the saboteurs.
type Goal = fn(&State, &Player, &Ship, usize) -> Cell;

fn richest_enemy(state: &State, enemy: &Player, ship: &Ship, _: usize) -> Cell {
    let score =
        |prey: &&Ship| prey.cargo / i64::from(2 + state.torus().distance(ship.cell, prey.cell));
    enemy.ships.iter().max_by_key(score).map_or(enemy.shipyard, |enemy| enemy.cell)
}

fn shipyard_entrance(state: &State, enemy: &Player, _: &Ship, number: usize) -> Cell {
    state.torus().neighbours(enemy.shipyard)[number]
}

/// `hpt`, except that its newest ships, up to a third of the fleet, pursue a [`Goal`].
#[derive(Clone)]
struct Saboteurs {
    me: PlayerId,
    miners: Hpt,
    most: usize,
    goal: Goal,
    ships: Vec<ShipId>,
}

impl Saboteurs {
    fn new(state: &State, me: PlayerId, most: usize, goal: Goal) -> Self {
        let defaults = <Hpt as Definition>::Parameters::defaults();
        let miners = Hpt::start(&ParameterSet::for_game(&defaults, state), state, me);
        Self { me, miners, most, goal, ships: Vec::new() }
    }

    fn play(&mut self, state: &State) -> Vec<Command> {
        let (player, planned) = (state.player(self.me), self.miners.play(state));
        self.ships.retain(|&id| player.ship(id).is_some());
        if self.ships.len() < self.most.min(player.ships.len() / 3) {
            let newest = player.ships.iter().rfind(|ship| !self.ships.contains(&ship.id));
            self.ships.extend(newest.map(|ship| ship.id));
        }
        let (mut costs, mut builds) = (Vec::new(), Vec::new());
        for ship in &player.ships {
            let number = self.ships.iter().position(|&id| id == ship.id);
            let target =
                match (number, planned.iter().find(|command| command.ship() == Some(ship.id))) {
                    (Some(number), _) => (self.goal)(state, opponent(state, self.me), ship, number),
                    (None, Some(&Command::Move(_, way))) => state.torus().step(ship.cell, way),
                    (None, Some(&build)) => {
                        builds.push(build);
                        continue;
                    }
                    (None, None) => ship.cell,
                };
            costs.push(towards(state, ship, target));
        }
        let spawns = planned.contains(&Command::Spawn);
        [MoveSolver::default().commands(state, self.me, &costs, spawns), builds].concat()
    }
}

/// Repeats the opponent's game a turn late, on its own half of the symmetric map.
#[derive(Clone)]
struct Copier {
    me: PlayerId,
    /// Each of our ships, and the enemy that it follows.
    pairs: Vec<(ShipId, ShipId)>,
}

impl Copier {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let (player, enemy) = (state.player(self.me), opponent(state, self.me));
        let reflect = |cell: Cell| Cell::new((state.torus().width() - 1) as u8 - cell.x, cell.y);
        self.pairs.retain(|pair| player.ship(pair.0).is_some() && enemy.ship(pair.1).is_some());
        let site = enemy.dropoffs.iter().map(|dropoff| reflect(dropoff.cell));
        let builder = site.filter(|&site| state.structure_at(site).is_none()).find_map(|site| {
            player
                .ships
                .iter()
                .find(|ship| ship.cell == site && state.construct_cost(ship) <= player.bank)
        });
        let mut costs = Vec::new();
        for ship in player.ships.iter().filter(|&ship| Some(ship) != builder) {
            let free =
                enemy.ships.iter().find(|model| self.pairs.iter().all(|pair| pair.1 != model.id));
            if self.pairs.iter().all(|pair| pair.0 != ship.id) {
                self.pairs.extend(free.map(|model| (ship.id, model.id)));
            }
            let model = self
                .pairs
                .iter()
                .find(|pair| pair.0 == ship.id)
                .and_then(|pair| enemy.ship(pair.1));
            let mut moves =
                towards(state, ship, model.map_or(ship.cell, |model| reflect(model.cell)));
            // A ship that has caught up must mine, so no other may push it aside.
            moves.costs[Direction::Still as usize] -= 0.1;
            costs.push(moves);
        }
        let spawns =
            builder.is_none() && can_spawn(state, self.me) && costs.len() < enemy.ships.len();
        let mut commands = MoveSolver::default().commands(state, self.me, &costs, spawns);
        commands.extend(builder.map(|ship| Command::Construct(ship.id)));
        commands
    }
}
