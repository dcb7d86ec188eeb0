//! What a turn was worth to a player, and to each of its ships.

use std::str::FromStr;

use saltern_game::{Game, Halite, PlayerId, ShipFlows};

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
    /// What it mined, with any bonus and the cell under a new dropoff, less what it burned or sank with.
    Gain,
    /// What it brought to the bank.
    Deposit,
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
                let credits = game.last_turn().credits.iter().filter(|credit| credit.owner == me);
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
            Self::Gain => flows.gain() + flows.site - flows.fuel - flows.lost,
            Self::Deposit => flows.deposited,
        }
    }
}
