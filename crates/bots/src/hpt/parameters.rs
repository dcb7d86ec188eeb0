//! The numbers of `hpt`. Cargo is in thousandths of a hold, which is usually halite.

use saltern_game::Halite;

use crate::parameters::forms::ByFormat;

parameters! {
    /// The numbers of `hpt`.
    pub(crate) struct Parameters {
        /// Cells are scored within this distance of a ship.
        search_radius: ByFormat<u32> = ByFormat::by_size([32, 40, 48, 56, 16]), 1..=64;
        /// Each ship competes for this many of its best cells.
        choices: usize = 16, 1..=256;
        /// The radius of a cell's neighbourhood, whose cells weigh 1 / distance².
        neighbourhood_radius: u32 = 4, 1..=10;
        /// The share of the neighbourhood's mean halite that adds to a cell.
        neighbourhood_weight: f32 = 0.35, 0.0..=2.0;
        /// The turns taken off the way to a cell where a ship would be inspired.
        inspired_head_start: f32 = 1.0, 0.0..=3.0;
        /// Multiplies the halite of the other cells, so that ships do not chase only inspiration.
        uninspired_boost: ByFormat<f32> = ByFormat { two: [1.0; 5], four: [1.1; 5] }, 0.5..=3.0;
        /// The share of the mean halite around a ship that each step is taken to burn.
        travel_burn: ByFormat<f32> = ByFormat::by_size([0.025, 0.025, 0.05, 0.05, 0.075]), 0.0..=0.5;
        /// The longest stay that is considered, in turns. The author's finals bot went up to 5.
        longest_stay: ByFormat<usize> = ByFormat { two: [1; 5], four: [4; 5] }, 1..=5;

        /// A ship with this much cargo returns while the map is full.
        full_cargo: Halite = 950, 1..=1000;
        /// With more than two players, that amount falls by this much as the map empties.
        crowded_discount: f32 = 200.0, 0.0..=900.0;
        /// A ship near home returns with this much.
        doorstep_cargo: Halite = 900, 1..=1000;
        /// How near home that is.
        doorstep: u32 = 2, 0..=20;
        /// The spare turns of the final recall.
        recall_margin: ByFormat<u32> = ByFormat { two: [6, 6, 6, 6, 7], four: [14; 5] }, 0..=50;

        /// With two players, a ship avoids an enemy that carries this much less than it does.
        wary_margin: Halite = 300, -1000..=1000;
        /// A ship that is mining leaves only for an enemy that carries this much less.
        flight_margin: Halite = 400, -1000..=1000;
        /// Before this share of the game no ship moves into an enemy's reach.
        cautious_until: f32 = 0.1, 0.0..=1.0;
        /// A ship attacks an enemy that carries this much more than it does.
        attack_surplus: ByFormat<Halite> = ByFormat { two: [100; 5], four: [200; 5] }, 0..=1000;
        /// An attack needs this many more ships nearby than the enemy has.
        attack_majority: ByFormat<u32> = ByFormat { two: [1; 5], four: [2; 5] }, 0..=20;
        /// How near those ships must be.
        control_radius: u32 = 4, 1..=10;
        /// Attacks begin when the share of halite left on the map is no more than this.
        attack_below: ByFormat<f32> = ByFormat { two: [1.0; 5], four: [0.3, 0.275, 0.25, 0.225, 0.2] }, 0.0..=1.0;

        /// A map with this mean halite or less is poor.
        poor_map: f32 = 110.0, 0.0..=1000.0;
        /// A map with this mean halite or more is rich. Other maps get values in between.
        rich_map: f32 = 190.0, 0.0..=1000.0;
        /// The most dropoffs on a poor map.
        dropoffs_if_poor: ByFormat<u32> = ByFormat { two: [1, 1, 1, 6, 7], four: [0, 1, 1, 4, 5] }, 0..=30;
        /// The most dropoffs on a rich map.
        dropoffs_if_rich: ByFormat<u32> = ByFormat { two: [3, 2, 4, 6, 7], four: [1, 2, 2, 4, 5] }, 0..=30;
        /// The side of the square over which halite is averaged to find dropoff zones.
        zone_side: u32 = 8, 1..=16;
        /// The mean halite that such a square needs. It must also beat the map's mean.
        zone_halite: f32 = 156.25, 0.0..=1000.0;
        /// A ship needs this many cells of a zone within three steps to become its builder.
        zone_cells: usize = 3, 1..=25;
        /// It needs this many other ships of ours nearby, and no fewer than the enemy has.
        zone_friends: u32 = 0, 0..=20;
        /// The least distance from the shipyard to the first dropoff.
        first_spacing: ByFormat<u32> = ByFormat { two: [9, 13, 13, 13, 14], four: [10, 14, 14, 14, 15] }, 1..=64;
        /// The least distance from a later dropoff to our other structures.
        later_spacing: ByFormat<u32> = ByFormat { two: [12, 19, 19, 17, 19], four: [13, 20, 20, 18, 20] }, 1..=64;
        /// The fleet that the first dropoff needs.
        first_dropoff_ships: usize = 12, 2..=200;
        /// The fleet that later dropoffs need.
        later_dropoff_ships: usize = 23, 2..=200;
        /// The least number of turns between two dropoffs.
        dropoff_gap: u32 = 25, 0..=500;
        /// A dropoff needs more turns left than this.
        dropoff_turns: u32 = 75, 0..=500;

        /// On a poor map, ships are bought without question until this turn.
        opening_if_poor: ByFormat<u32> = ByFormat::by_size([90, 80, 50, 50, 50]), 0..=500;
        /// On a rich map, ships are bought without question until this turn.
        opening_if_rich: ByFormat<u32> = ByFormat::by_size([110, 80, 50, 50, 50]), 0..=500;
        /// The turns over which the mining of all players is averaged.
        rate_window: usize = 20, 1..=100;
        /// The average is extrapolated by its change over this many turns.
        rate_lag: usize = 9, 0..=100;
        /// A new ship must be expected to mine this multiple of its price.
        wanted_return: ByFormat<f32> = ByFormat { two: [1.0; 5], four: [1.15; 5] }, 0.0..=10.0;
        /// A new ship needs more turns left than this.
        spawn_turns: u32 = 90, 0..=500;
        /// No ship is bought with this lead over the largest other fleet.
        fleet_lead: ByFormat<usize> = ByFormat { two: [5, 5, 8, 10, 10], four: [10, 10, 13, 15, 15] }, 0..=200;
        /// No ship is bought when the share of halite left on the map is less than this.
        spawn_above: ByFormat<f32> = ByFormat { two: [0.0; 5], four: [0.28, 0.28, 0.28, 0.225, 0.225] }, 0.0..=1.0;
    }
}
