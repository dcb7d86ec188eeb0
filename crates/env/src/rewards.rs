//! What a turn was worth to a player, and to each of its ships.

use std::str::FromStr;

use saltern_game::{Event, Game, Halite, PlayerId, Ship, ShipId};

/// What a player is paid for.
#[derive(Clone, Copy, Debug)]
pub enum Reward {
    /// The change in the bank.
    Bank,
    /// The halite that reached the bank, with nothing taken off for what was bought.
    Deposit,
    /// At the end, from 1 for the winner evenly down to -1.
    Rank,
}

/// What a ship is paid for.
#[derive(Clone, Copy, Debug)]
pub enum ShipReward {
    /// What it mined, less what it burned or sank with.
    Gain,
    /// What it brought to the bank.
    Deposit,
}

/// What came into a ship's hold in one turn, and what left it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShipFlows {
    /// With any bonus, and the cell under a new dropoff.
    pub mined: Halite,
    /// As fuel.
    pub burned: Halite,
    /// By sinking away from home, or by capture.
    pub lost: Halite,
    /// Into its owner's bank.
    pub deposited: Halite,
}

impl FromStr for Reward {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "bank" => Ok(Self::Bank),
            "deposit" => Ok(Self::Deposit),
            "rank" => Ok(Self::Rank),
            _ => Err(format!("reward is {name:?}, but must be bank, deposit or rank")),
        }
    }
}

impl FromStr for ShipReward {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "gain" => Ok(Self::Gain),
            "deposit" => Ok(Self::Deposit),
            _ => Err(format!("ship_reward is {name:?}, but must be gain or deposit")),
        }
    }
}

impl Reward {
    /// For the latest turn, before which the bank held `bank`. `rank` is given at the end.
    pub fn of(self, game: &Game, me: PlayerId, bank: Halite, rank: Option<u32>) -> f64 {
        let opponents = game.state().players().len() as f64 - 1.0;
        match (self, rank) {
            (Self::Bank, _) => (game.state().player(me).bank - bank) as f64,
            (Self::Deposit, _) => {
                let credits = game.last_turn().credits.iter().filter(|it| it.owner == me);
                credits.map(|credit| credit.amount).sum::<Halite>() as f64
            }
            (Self::Rank, Some(rank)) if opponents > 0.0 => {
                1.0 - 2.0 * f64::from(rank - 1) / opponents
            }
            (Self::Rank, _) => 0.0,
        }
    }
}

impl ShipReward {
    /// The reward for a turn with these flows.
    pub fn of(self, flows: ShipFlows) -> Halite {
        match self {
            Self::Gain => flows.mined - flows.burned - flows.lost,
            Self::Deposit => flows.deposited,
        }
    }
}

impl ShipFlows {
    /// Those of the latest turn, for each of `fleet`: the ships that `me` had before it.
    pub fn all(game: &Game, me: PlayerId, fleet: &[Ship]) -> Vec<Self> {
        let (state, turn) = (game.state(), game.last_turn());
        let mut all = vec![Self::default(); fleet.len()];
        let mut add = |id: ShipId, mined, lost, deposited| {
            if let Ok(index) = fleet.binary_search_by_key(&id, |ship| ship.id) {
                all[index].mined += mined;
                all[index].lost += lost;
                all[index].deposited += deposited;
            }
        };
        turn.harvests.iter().for_each(|it| add(it.ship, it.amount, 0, 0));
        turn.deposits.iter().for_each(|it| add(it.ship, 0, 0, it.amount));
        for event in &turn.events {
            match event {
                Event::Construct { ship, site } => add(ship.id, *site, 0, ship.cargo + site),
                Event::Shipwreck(wreck) if state.structure_at(wreck.cell) == Some(me) => {
                    wreck.ships.iter().for_each(|ship| add(ship.id, 0, 0, ship.cargo));
                }
                Event::Shipwreck(wreck) => {
                    wreck.ships.iter().for_each(|ship| add(ship.id, 0, ship.cargo, 0));
                }
                Event::Capture { old, .. } => add(old.id, 0, old.cargo, 0),
                Event::Spawn(_) => {}
            }
        }
        // Both lists go by ascending id.
        let mut afloat = state.player(me).ships.iter().peekable();
        for (before, flows) in fleet.iter().zip(&mut all) {
            let cargo = afloat.next_if(|ship| ship.id == before.id).map_or(0, |ship| ship.cargo);
            flows.burned = before.cargo + flows.mined - flows.lost - flows.deposited - cargo;
        }
        all
    }
}
