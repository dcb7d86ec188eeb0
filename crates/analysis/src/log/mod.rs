//! What every ship did in every turn of a game. The activity figures and the review read this.

mod recorder;
mod surroundings;
mod time;

use saltern_formats::{
    replay::Replay,
    timeline::{EventKind, Playback, PositionError},
};
use saltern_game::{Cell, Halite, PlayerId, Ship, ShipId, State};
pub(crate) use time::{Delay, TimeUse, Waste};

/// A whole game.
pub(crate) struct GameLog {
    pub start: State,
    /// The turns that were played.
    pub turns: u32,
    pub players: Vec<PlayerLog>,
    pub collisions: Vec<Collision>,
}

#[derive(Default)]
pub(crate) struct PlayerLog {
    pub ships: Vec<ShipLog>,
    /// The ships that it bought, with the turn.
    pub spawns: Vec<(u32, ShipId)>,
    pub dropoffs: Vec<Construction>,
    /// Its bank before each turn, and at the end.
    pub banks: Vec<Halite>,
    /// Its ships at the end.
    pub survivors: Vec<Ship>,
    pub exit: Option<Exit>,
}

/// How a player went out of the game, and in which turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Terminated(u32),
    Eliminated(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct Construction {
    pub turn: u32,
    pub ship: ShipId,
    pub cell: Cell,
    /// The price of the dropoff, less the halite that lay on its cell.
    pub price: Halite,
}

pub(crate) struct Collision {
    pub turn: u32,
    pub kind: EventKind,
    pub cell: Cell,
    /// The owner of the structure on the cell.
    pub host: Option<PlayerId>,
    /// The ships, with their cargo before the turn.
    pub ships: Vec<Ship>,
    /// By seat, what was gained from the spilled cargo, inspiration included.
    pub recovered: Vec<Halite>,
}

pub(crate) struct ShipLog {
    pub id: ShipId,
    pub turns: Vec<ShipTurn>,
}

/// One turn of one ship.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShipTurn {
    pub turn: u32,
    /// Where it began the turn, with its cargo, the halite under it and its distance from home.
    pub cell: Cell,
    pub cargo: Halite,
    pub halite: Halite,
    pub home_distance: u32,
    pub inspired: bool,
    pub can_move: bool,
    /// Where it ended the turn.
    pub to: Cell,
    /// What its cell lost, and what its hold gained.
    pub mined: Halite,
    pub gain: Halite,
    pub fuel: Halite,
    pub delivered: Halite,
    /// For each of `Direction::CARDINAL`: whether it leads nearer home, and whether another ship is
    /// there before or after the turn.
    pub homeward: [bool; 4],
    pub occupied: [bool; 4],
    /// Whether an enemy ship is within two moves.
    pub enemy_near: bool,
    /// Whether an enemy ship stands on the nearest own structure.
    pub home_blocked: bool,
    /// The halite a turn that it could gain by going to mine the best free cell nearby.
    pub alternative: f32,
}

impl ShipTurn {
    pub fn moved(&self) -> bool {
        self.to != self.cell
    }
}

impl GameLog {
    pub fn ship_price(&self) -> f32 {
        self.start.constants().new_entity_energy_cost as f32
    }

    /// The log of `replay`. `watch` is shown the position before each turn, and the last.
    pub fn new(replay: &Replay, mut watch: impl FnMut(&State)) -> Result<Self, PositionError> {
        let mut playback = Playback::new(replay)?;
        let mut recorder = recorder::LogRecorder::new(playback.state());
        loop {
            watch(playback.state());
            recorder.add_position(playback.state());
            if !playback.advance()? {
                break;
            }
            recorder.add_turn(&playback);
        }
        let mut log = recorder.finish(playback.state());
        for (seat, player) in log.start.player_ids().zip(&mut log.players) {
            let eliminated = replay.elimination(seat).map(Exit::Eliminated);
            player.exit = eliminated.or(replay.termination(seat).map(Exit::Terminated));
        }
        Ok(log)
    }

    /// Whether a collision is the last return of `player`.
    pub fn is_pile_up(&self, collision: &Collision, player: PlayerId) -> bool {
        collision.kind == EventKind::PileUp && collision.host == Some(player)
    }
}

impl PlayerLog {
    pub fn ship_turns(&self) -> impl Iterator<Item = &ShipTurn> + Clone {
        self.ships.iter().flat_map(|ship| &ship.turns)
    }
}

impl Collision {
    pub fn ships_of(&self, player: PlayerId) -> impl Iterator<Item = &Ship> + Clone {
        self.ships.iter().filter(move |ship| ship.owner == player)
    }

    pub fn cargo_of(&self, player: PlayerId) -> Halite {
        self.ships_of(player).map(|ship| ship.cargo).sum()
    }

    pub fn cargo(&self) -> Halite {
        self.ships.iter().map(|ship| ship.cargo).sum()
    }
}
