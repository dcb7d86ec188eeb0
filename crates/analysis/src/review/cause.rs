//! The faults that a review knows, and its words for them.

use saltern_bots::Part;
use serde::{Serialize, Serializer};

use super::text::{number, thousands};

/// Declares each kind once, with its key and its title.
macro_rules! kinds {
    ($($variant:ident $key:literal $title:literal,)*) => {
        /// A kind of fault.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum FindingKind {
            $(#[doc = $title] $variant,)*
        }

        impl FindingKind {
            /// Its name in JSON.
            pub const fn key(self) -> &'static str {
                match self { $(Self::$variant => $key,)* }
            }

            /// Its name for people.
            pub const fn title(self) -> &'static str {
                match self { $(Self::$variant => $title,)* }
            }
        }
    };
}

kinds! {
    SelfCollision "self_collision" "Sinks its own ships",
    LostTrade "lost_trade" "Loses by collisions with enemies",
    Attrition "attrition" "Is worn down by trades of ships",
    MissedAttack "missed_attack" "Passes up good attacks",
    CargoAfloat "cargo_afloat" "Ends with cargo at sea",
    EarlyRecall "early_recall" "Ends its mining too soon",
    LateShips "late_ships" "Buys ships that cannot repay their price",
    TooFewShips "too_few_ships" "Buys too few ships",
    BadDropoff "bad_dropoff" "Builds dropoffs that do not repay",
    MissingDropoff "missing_dropoff" "Hauls far without a dropoff",
    IdleShips "idle_ships" "Leaves ships idle",
    Traffic "traffic" "Ships are stuck, or go to and fro",
    Blockaded "blockaded" "Lets an enemy block its home",
    EarlyReturn "early_return" "Comes home with light loads",
    PoorMining "poor_mining" "Mines poorly",
    MissedInspiration "missed_inspiration" "Passes up inspiration",
    Terminated "terminated" "Is terminated",
    Eliminated "eliminated" "Runs out of ships and money",
}

impl FindingKind {
    /// What its measured cost is multiplied by, so that it matches the gain of mending the fault in
    /// experiments. `bench/review-trials costs` fits these.
    pub(super) const fn weight(self) -> f32 {
        match self {
            Self::MissedAttack => 0.5,
            Self::Traffic => 0.7,
            Self::SelfCollision | Self::IdleShips => 0.8,
            Self::PoorMining => 0.9,
            Self::BadDropoff | Self::MissedInspiration => 1.2,
            Self::LateShips => 1.3,
            Self::EarlyReturn => 1.6,
            _ => 1.0,
        }
    }

    /// The part of a bot's play that it belongs to, if it has one.
    pub const fn part(self) -> Option<Part> {
        Some(match self {
            Self::IdleShips | Self::PoorMining | Self::MissedInspiration => Part::Mining,
            Self::Traffic | Self::Blockaded | Self::EarlyReturn => Part::Hauling,
            Self::LostTrade | Self::Attrition | Self::MissedAttack => Part::Fights,
            Self::LateShips | Self::TooFewShips => Part::Spawns,
            Self::BadDropoff | Self::MissingDropoff => Part::Dropoffs,
            Self::CargoAfloat | Self::EarlyRecall => Part::Ending,
            Self::SelfCollision | Self::Terminated | Self::Eliminated => return None,
        })
    }
}

impl Serialize for FindingKind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.key())
    }
}

/// A fault that is measured on its own. Some kinds have several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    SelfCollision,
    LostTrade,
    Attrition,
    MissedAttack,
    CargoAfloat,
    EarlyRecall,
    LateShips,
    TooFewShips,
    BadDropoff,
    MissingDropoff,
    Idle,
    Blocked,
    Backtrack,
    Detour,
    Blockaded,
    BlockadedAtTheEnd,
    EarlyReturn,
    PoorCell,
    LeftRichCell,
    PassedRichCell,
    Fuel,
    MissedInspiration,
    Terminated,
    Eliminated,
}

impl Cause {
    pub fn kind(self) -> FindingKind {
        match self {
            Self::SelfCollision => FindingKind::SelfCollision,
            Self::LostTrade => FindingKind::LostTrade,
            Self::Attrition => FindingKind::Attrition,
            Self::MissedAttack => FindingKind::MissedAttack,
            Self::CargoAfloat => FindingKind::CargoAfloat,
            Self::EarlyRecall => FindingKind::EarlyRecall,
            Self::LateShips => FindingKind::LateShips,
            Self::TooFewShips => FindingKind::TooFewShips,
            Self::BadDropoff => FindingKind::BadDropoff,
            Self::MissingDropoff => FindingKind::MissingDropoff,
            Self::Idle => FindingKind::IdleShips,
            Self::Blocked | Self::Backtrack | Self::Detour => FindingKind::Traffic,
            Self::Blockaded | Self::BlockadedAtTheEnd => FindingKind::Blockaded,
            Self::EarlyReturn => FindingKind::EarlyReturn,
            Self::PoorCell | Self::LeftRichCell | Self::PassedRichCell | Self::Fuel => {
                FindingKind::PoorMining
            }
            Self::MissedInspiration => FindingKind::MissedInspiration,
            Self::Terminated => FindingKind::Terminated,
            Self::Eliminated => FindingKind::Eliminated,
        }
    }

    /// A sentence on how often it happens, from a measurement's `count` and `amount` for one game.
    pub fn describe(self, count: f32, amount: f32) -> String {
        let (n, total) = (number(count), thousands(amount));
        let each = thousands(amount / count.max(f32::MIN_POSITIVE));
        let share = format!("{:.0}%", 100.0 * count);
        match self {
            Self::SelfCollision => {
                format!("Collisions of its own ships: {n} a game, with {total} of cargo in all.")
            }
            Self::LostTrade => format!(
                "Collisions in which it loses more cargo than its opponents, after both have picked \
                 up what they could: {n} a game, losing {each} more each."
            ),
            Self::Attrition => format!(
                "Enemies sink {n} of the {total} ships that it buys in a game. Each trade leaves it \
                 a smaller share of all ships."
            ),
            Self::MissedAttack => format!(
                "Laden enemies that stood beside a lighter ship, with its own side near the wreck: \
                 {n} a game, worth about {each} each."
            ),
            Self::BlockadedAtTheEnd => format!(
                "Ships that an enemy on their home keeps out until the game is over: {n} a game, \
                 holding {total}."
            ),
            Self::CargoAfloat => {
                format!("Laden ships at sea after the last turn: {n} a game, holding {total}.")
            }
            Self::EarlyRecall => format!(
                "Ships sunk at home with time for more mining: {n} a game, {each} turns before the \
                 end on average."
            ),
            Self::LateShips => format!(
                "Ships bought too late to repay their price: {n} a game, adding {each} each."
            ),
            Self::TooFewShips => format!(
                "More ships that would repay their price: {n} a game, from money left in the bank."
            ),
            Self::BadDropoff => format!(
                "Dropoffs that save less than they cost: {n} a game, receiving {each} each."
            ),
            Self::MissingDropoff => format!(
                "More dropoffs that would repay their price: {n} a game. Its ships mine {each} \
                 moves from home on average."
            ),
            Self::Idle => format!(
                "Ships stand where they gain nothing {n} times a game, and lose {total} turns."
            ),
            Self::Blocked => {
                format!("Ships are held up on their way {n} times a game, and lose {total} turns.")
            }
            Self::Backtrack => {
                format!("Ships go to and fro {n} times a game, and lose {total} turns.")
            }
            Self::Detour => {
                format!("Ships go a long way round {n} times a game, and lose {total} turns.")
            }
            Self::PassedRichCell => {
                format!(
                    "It sails over rich cells with room in the hold, {n} times a game, and loses {total} turns."
                )
            }
            Self::Blockaded => format!(
                "Ships wait for an enemy to leave their home {n} times a game, and lose {total} turns."
            ),
            Self::EarlyReturn => format!("Light trips: {n} a game, with {each} of cargo each."),
            Self::PoorCell => format!(
                "It stays on poor cells with richer ones near, {n} times a game, and loses {total} turns."
            ),
            Self::LeftRichCell => {
                format!("It leaves rich cells too soon, {n} times a game, and loses {total} turns.")
            }
            Self::Fuel => format!("It burns its cargo as fuel: {total}% of what it mines."),
            Self::MissedInspiration => {
                format!("It leaves or passes up a safe, inspired cell {n} times a game.")
            }
            Self::Terminated => format!(
                "It crashed, timed out or gave an illegal order in {share} of its games, and so \
                 scored 0 there."
            ),
            Self::Eliminated => format!(
                "It was left with no ship and too little for one in {share} of its games, and so \
                 scored 0 there."
            ),
        }
    }

    pub fn advice(self) -> &'static str {
        match self {
            Self::SelfCollision => {
                "Give each ship its own next cell before sending any order. Ships that stay or \
                 cannot pay to move choose first, and a spawn needs the shipyard clear."
            }
            Self::LostTrade => {
                "Keep laden ships off the cells that a lighter enemy can reach, and accept a \
                 collision only where your ships are nearer to pick up the cargo."
            }
            Self::Attrition => {
                "With the smaller fleet, or with more than two players, even an equal trade is a \
                 loss. Keep light ships out of an enemy's reach too, and match its fleet early."
            }
            Self::MissedAttack => {
                "Ram a mining enemy that carries much more than your ship does, if your ships with \
                 room outnumber its own within three moves. Then pick up the wreck."
            }
            Self::CargoAfloat => {
                "Send each ship home when its distance plus a few turns reaches the turns left, \
                 and let ships collide on your structure then: their cargo still counts."
            }
            Self::EarlyRecall => {
                "Recall each ship by its own distance from home. A structure admits four ships a \
                 turn, so the margin need only be a quarter of the ships that use it."
            }
            Self::LateShips => {
                "Stop buying when a new ship would bring in less than its price: weigh the turns \
                 left and the halite left for each ship afloat, the enemy's included."
            }
            Self::TooFewShips => {
                "Buy a ship whenever you can pay for it, while there are enough turns and halite \
                 left for it to earn its price. Money in the bank earns nothing."
            }
            Self::BadDropoff => {
                "Build only on rich ground 12 or more moves from your other structures, with ships \
                 nearby and at least a quarter of the game left."
            }
            Self::MissingDropoff => {
                "At about 15 ships for each structure, save for a dropoff on the richest ground 12 \
                 or more moves from home, and send ships there before it is built."
            }
            Self::Idle => {
                "Give every ship a target on every turn. When nothing is near, look farther, and \
                 send a full ship home."
            }
            Self::Blocked => {
                "Choose all moves together, so that ships can swap places and follow one another, \
                 and let a ship leave a structure before others enter it."
            }
            Self::Backtrack | Self::Detour => {
                "Let a ship keep its target until another is clearly better, and once it turns \
                 home, keep it going. A blocked ship should swap or wait, not step back."
            }
            Self::Blockaded | Self::BlockadedAtTheEnd => {
                "Ignore an enemy on your own structure, and move onto it: the cargo of both ships \
                 goes to you."
            }
            Self::EarlyReturn => {
                "Return with about 900 or more. A lighter load pays only from close to home, to \
                 afford an early ship, or at the end."
            }
            Self::PoorCell => {
                "Compare instead of using a fixed threshold: leave when a cell nearby gives more \
                 halite a turn, travel included. That is one about three times as rich."
            }
            Self::LeftRichCell => {
                "A move gains nothing and burns a tenth of the cell, so stay about three turns, \
                 until a cell nearby is about three times as rich as what is left."
            }
            Self::PassedRichCell => {
                "Let a ship stop on its way wherever a turn of mining gains more than a turn at \
                 its target would. Crossing a rich cell also burns a tenth of it."
            }
            Self::Fuel => {
                "A move burns a tenth of the cell that it leaves. Mine a cell down before leaving \
                 it, and of the shortest ways home take the one over the barest cells."
            }
            Self::MissedInspiration => {
                "Count a cell three times when two enemy ships are within four moves of it, both \
                 in choosing targets and in deciding whether to stay."
            }
            Self::Terminated => {
                "Mend this first: `saltern rerun` feeds the bot the same game again. Count a spawn \
                 and a dropoff against the same bank, and give each ship one order."
            }
            Self::Eliminated => {
                "Avoid collisions while the fleet is small, and keep the price of a ship in the \
                 bank when the last ones are in danger."
            }
        }
    }
}
