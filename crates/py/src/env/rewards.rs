//! What a turn was worth to a player, and to each of its ships.

use std::str::FromStr;

use pyo3::PyErr;
use saltern_game::{Event, Game, Halite, PlayerId, Ship, ShipId};

use crate::convert::invalid;

#[derive(Clone, Copy)]
pub(super) enum Reward {
    /// The change in the bank.
    Bank,
    /// The halite that reached the bank, with nothing taken off for what was bought.
    Deposit,
    /// At the end, from 1 for the winner evenly down to -1.
    Rank,
}

#[derive(Clone, Copy)]
pub(super) enum ShipReward {
    /// What the ship mined, less what it burned or sank with.
    Gain,
    /// What it brought to the bank.
    Deposit,
}

impl FromStr for Reward {
    type Err = PyErr;

    fn from_str(name: &str) -> Result<Self, PyErr> {
        match name {
            "bank" => Ok(Self::Bank),
            "deposit" => Ok(Self::Deposit),
            "rank" => Ok(Self::Rank),
            _ => Err(invalid(format!("reward is {name:?}, but must be bank, deposit or rank"))),
        }
    }
}

impl FromStr for ShipReward {
    type Err = PyErr;

    fn from_str(name: &str) -> Result<Self, PyErr> {
        match name {
            "gain" => Ok(Self::Gain),
            "deposit" => Ok(Self::Deposit),
            _ => Err(invalid(format!("ship_reward is {name:?}, but must be gain or deposit"))),
        }
    }
}

impl Reward {
    /// For the latest turn, before which the bank held `bank`. `rank` is given at the end.
    pub fn of(self, game: &Game, me: PlayerId, bank: Halite, rank: Option<u32>) -> f64 {
        match self {
            Self::Bank => (game.state().player(me).bank - bank) as f64,
            Self::Deposit => {
                let credits = game.last_turn().credits.iter().filter(|it| it.owner == me);
                credits.map(|credit| credit.amount).sum::<Halite>() as f64
            }
            Self::Rank => rank.map_or(0.0, |rank| rank_value(rank, game.state().players().len())),
        }
    }
}

/// A player alone has beaten nobody, and gets 0.
fn rank_value(rank: u32, players: usize) -> f64 {
    let others = players as f64 - 1.0;
    if players == 1 { 0.0 } else { 1.0 - 2.0 * f64::from(rank - 1) / others }
}

impl ShipReward {
    /// Calls `pay` with the parts of each reward for the latest turn, before which the player's
    /// ships were `fleet`.
    pub fn share(
        self,
        game: &Game,
        me: PlayerId,
        fleet: &[Ship],
        mut pay: impl FnMut(&Ship, Halite),
    ) {
        let (state, turn) = (game.state(), game.last_turn());
        let mut credit = |id: ShipId, amount| {
            if let Ok(index) = fleet.binary_search_by_key(&id, |ship| ship.id) {
                pay(&fleet[index], amount);
            }
        };
        turn.deposits.iter().for_each(|deposit| credit(deposit.ship, deposit.amount));
        for event in &turn.events {
            match event {
                Event::Construct { ship, site } => credit(ship.id, ship.cargo + site),
                Event::Shipwreck(wreck) if state.structure_at(wreck.cell) == Some(me) => {
                    wreck.ships.iter().for_each(|ship| credit(ship.id, ship.cargo));
                }
                _ => {}
            }
        }
        if let Self::Gain = self {
            // Both lists go by ascending id.
            let mut afloat = state.player(me).ships.iter().peekable();
            for before in fleet {
                let now = afloat.next_if(|ship| ship.id == before.id);
                pay(before, now.map_or(0, |ship| ship.cargo) - before.cargo);
            }
        }
    }
}
